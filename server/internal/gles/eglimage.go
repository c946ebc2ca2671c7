package gles

import (
	"slices"

	"github.com/go-gl/gl/v4.3-core/gl"
)

// eglImage is an image whose storage a texture or a renderbuffer of any share group can adopt. One that is redefined or
// gathered gets other storage, which orphans it as EGL says.
type eglImage struct {
	object
	image mipImage
}

func (e *eglImage) free(s *Session) { s.place(&e.image, mipImage{}) }

// createEGLImage judges the source by section 3.9 of EGL 1.5. It returns invalidOperation for a level that the texture
// lacks, invalidEnum for a source that is a sibling already, and invalidValue for any other fault.
func (c *context) createEGLImage(id, target, name uint32, level, layer int) errorCode {
	source, fault := c.eglImageSource(target, name, level, layer)
	switch {
	case source == nil:
		return fault
	case source.isSibling() && target != gl.TEXTURE_3D: // Each layer is a source of its own.
		return invalidEnum
	}
	added := c.images.add(c.Session, id, new(eglImage), objectBytes)
	if source.siblings == nil {
		source.siblings = new(1)
	}
	c.place(&added.image, *source)
	return gl.NO_ERROR
}

func (c *context) eglImageSource(target, name uint32, level, layer int) (*mipImage, errorCode) {
	if target == gl.RENDERBUFFER {
		r := c.group.renderbuffers[name]
		if r == nil || r.image.store == nil || r.image.samples() > 0 {
			return nil, invalidValue
		}
		return &r.image, gl.NO_ERROR
	}
	t, face := c.group.textures[name], enumCubeFace(target)
	if face != 0 {
		target = gl.TEXTURE_CUBE_MAP
	}
	if t == nil || t.target != target {
		return nil, invalidValue
	}
	defined := func(im mipImage) bool { return im.store != nil }
	first, rest := t.images[:faces(target)], t.images[faces(target):]
	alone := level == 0 && !slices.ContainsFunc(rest, defined) && !slices.ContainsFunc(first, func(im mipImage) bool { return !defined(im) })
	switch {
	case level < 0 || level >= maxLevels:
		return nil, invalidOperation
	case !alone && !t.isComplete(&t.sampling):
		return nil, invalidValue
	}
	im := t.image(max(face-1, 0), level)
	switch {
	case !defined(*im):
		return nil, invalidOperation
	case target == gl.TEXTURE_3D && (layer < 0 || layer >= im.size.depth):
		return nil, invalidValue
	}
	if run := t.levels(); run.exists && !run.gathered { // A draw would gather them later, and so orphan the source.
		base := t.image(0, run.base)
		c.gather(t, base.format, base.size, run.base, run.last)
	}
	return im, gl.NO_ERROR
}

func (s *Session) destroyEGLImage(id uint32) { s.images.remove(s, id, func(*eglImage) {}) }

// adoptEGLImage makes the bound renderbuffer or 2D texture a sibling. GL_OES_EGL_image lets it refuse any image.
func (c *context) adoptEGLImage(target, id uint32) {
	require(c.images[id] != nil, invalidValue)
	im := c.images[id].image
	stored := im.store.real().target
	if target == gl.RENDERBUFFER {
		require(c.renderbuffer != nil && im.format.is(renders) && (stored == gl.TEXTURE_2D || stored == gl.TEXTURE_CUBE_MAP), invalidOperation)
		c.place(&c.renderbuffer.image, im)
		return
	}
	t := c.boundTexture(gl.TEXTURE_2D)
	require(t.immutableLevels == 0 && !im.format.is(renderbufferOnly) && stored == gl.TEXTURE_2D, invalidOperation)
	t.free(c.Session)
	t.fresh = false
	c.place(t.image(0, 0), im)
}
