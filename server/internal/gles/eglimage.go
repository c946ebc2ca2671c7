package gles

import (
	"slices"

	"github.com/go-gl/gl/v4.3-core/gl"
)

// checkImageSource judges the source of an EGL image by section 3.9 of EGL 1.5, and raises no GL error. It returns
// invalidOperation for a level that the texture lacks, and invalidValue for any other fault.
func (c *context) checkImageSource(target, name uint32, level, layer int) errorCode {
	if target == gl.RENDERBUFFER {
		if r := c.group.renderbuffers[name]; r == nil || r.image.samples() > 0 {
			return invalidValue
		}
		return gl.NO_ERROR
	}
	t, face := c.group.textures[name], enumCubeFace(target)
	if face != 0 {
		target = gl.TEXTURE_CUBE_MAP
	}
	if t == nil || t.target != target {
		return invalidValue
	}
	defined := func(im mipImage) bool { return im.store != nil }
	first, rest := t.images[:faces(target)], t.images[faces(target):]
	alone := level == 0 && !slices.ContainsFunc(rest, defined) && !slices.ContainsFunc(first, func(im mipImage) bool { return !defined(im) })
	switch {
	case level < 0 || level >= maxLevels:
		return invalidOperation
	case !alone && !t.isComplete(&t.sampling):
		return invalidValue
	}
	switch im := t.image(max(face-1, 0), level); {
	case !defined(*im):
		return invalidOperation
	case target == gl.TEXTURE_3D && (layer < 0 || layer >= im.size.depth):
		return invalidValue
	}
	return gl.NO_ERROR
}
