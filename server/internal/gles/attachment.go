package gles

import (
	"cmp"
	"image"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/protocol/glstream"
)

// The places of a framebuffer's attachments. The colour attachments come first.
const (
	depthAttachment = glstream.DrawBuffers + iota
	stencilAttachment
	attachments
)

func attachmentName(i int) uint32 {
	switch i {
	case depthAttachment:
		return gl.DEPTH_ATTACHMENT
	case stencilAttachment:
		return gl.STENCIL_ATTACHMENT
	}
	return gl.COLOR_ATTACHMENT0 + uint32(i)
}

func isColorAttachment(name uint32) bool {
	return name >= gl.COLOR_ATTACHMENT0 && name <= gl.COLOR_ATTACHMENT31
}

// attachment has a texture, a renderbuffer or nothing.
type attachment struct {
	texture            *texture
	renderbuffer       *renderbuffer
	level, face, layer int
}

func (a *attachment) set(s *Session, to attachment) {
	assign(s, &a.texture, to.texture)
	assign(s, &a.renderbuffer, to.renderbuffer)
	*a = to
}

// attachedImage is one layer of an image. The zero value is none.
type attachedImage struct {
	*mipImage
	layer int
}

func (a *attachment) image() attachedImage {
	switch {
	case a.texture != nil:
		return attachedImage{a.texture.image(a.face, a.level), a.layer}
	case a.renderbuffer != nil:
		return attachedImage{mipImage: &a.renderbuffer.image}
	}
	return attachedImage{}
}

func (im attachedImage) bounds() image.Rectangle {
	return image.Rect(0, 0, im.size.width, im.size.height)
}

// in returns the image as a part of its real texture.
func (im attachedImage) in(t *realTexture) realImage {
	return realImage{t, im.level, im.face + im.layer}
}

// isComplete reports whether an attachment that has an image can be drawn into at a place.
func (a *attachment) isComplete(place int) bool {
	im := a.image()
	if im.store == nil || im.layer >= im.size.depth || !im.format.is(renders) {
		return false
	}
	if t := a.texture; t != nil && t.immutableLevels == 0 && a.level > t.baseLevel && !t.levels().whole {
		return false
	}
	switch place {
	case depthAttachment:
		return im.format.bits[depthChannel] > 0
	case stencilAttachment:
		return im.format.bits[stencilChannel] > 0
	}
	return im.format.isColor()
}

// attachmentsNamed returns the one or two attachments of a framebuffer object that a name stands for.
func (f *framebuffer) attachmentsNamed(name uint32) []attachment {
	switch name {
	case gl.DEPTH_ATTACHMENT:
		return f.attachments[depthAttachment:][:1]
	case gl.STENCIL_ATTACHMENT:
		return f.attachments[stencilAttachment:]
	case gl.DEPTH_STENCIL_ATTACHMENT:
		return f.attachments[depthAttachment:]
	}
	require(isColorAttachment(name), invalidEnum)
	require(name-gl.COLOR_ATTACHMENT0 < glstream.DrawBuffers, invalidOperation)
	return f.attachments[name-gl.COLOR_ATTACHMENT0:][:1]
}

func (c *context) attach(target, name uint32, to func() attachment) {
	f := c.framebuffer(target)
	places := f.attachmentsNamed(name)
	require(f.name != 0, invalidOperation)
	a := to()
	for i := range places {
		places[i].set(c.Session, a)
	}
}

func (c *context) framebufferRenderbuffer(target, name, _, renderbuffer uint32) {
	c.attach(target, name, func() attachment {
		require(renderbuffer == 0 || c.group.renderbuffers.exists(renderbuffer), invalidOperation)
		return attachment{renderbuffer: c.group.renderbuffers[renderbuffer]}
	})
}

func (c *context) framebufferTexture2D(target, name, imageTarget, texture uint32, level int) {
	c.attach(target, name, func() attachment {
		if texture == 0 {
			return attachment{}
		}
		face := enumCubeFace(imageTarget)
		require(imageTarget == gl.TEXTURE_2D || face != 0, invalidEnum)
		t := c.group.textures.generated(texture)
		require(t.target == imageTarget || t.target == gl.TEXTURE_CUBE_MAP && face != 0, invalidOperation)
		return c.textureAttachment(t, level, max(face-1, 0), 0)
	})
}

func (c *context) framebufferTextureLayer(target, name, texture uint32, level, layer int) {
	c.attach(target, name, func() attachment {
		if texture == 0 {
			return attachment{}
		}
		t := c.group.textures.generated(texture)
		require(t.target == gl.TEXTURE_3D || t.target == gl.TEXTURE_2D_ARRAY, invalidOperation)
		return c.textureAttachment(t, level, 0, layer)
	})
}

func (c *context) textureAttachment(t *texture, level, face, layer int) attachment {
	largest := c.limits.largest(t.target)
	require(level >= 0 && level < largest.levels(t.target) && layer >= 0 && layer < largest.depth, invalidValue)
	return attachment{texture: t, level: level, face: face, layer: layer}
}

// detach empties some attachments of the bound framebuffers.
func (c *context) detach(matches func(*attachment) bool) {
	for _, f := range [...]*framebuffer{c.draw, c.read} {
		for i := range f.attachments {
			if a := &f.attachments[i]; matches(a) {
				a.set(c.Session, attachment{})
			}
		}
	}
}

// queried returns the attachment that a query names.
func (f *framebuffer) queried(name uint32) *attachment {
	if place, found := map[uint32]int{gl.BACK: 0, gl.DEPTH: depthAttachment, gl.STENCIL: stencilAttachment}[name]; found {
		require(f.name == 0, invalidOperation)
		return &f.attachments[place]
	}
	places := f.attachmentsNamed(name)
	require(f.name != 0 && places[0] == places[len(places)-1], invalidOperation)
	return &places[0]
}

func (c *context) getFramebufferAttachmentParameteriv(target, place, name uint32) {
	f := c.framebuffer(target)
	a := f.queried(place)
	values := map[uint32]int{gl.FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE: gl.NONE, gl.FRAMEBUFFER_ATTACHMENT_OBJECT_NAME: 0}
	if a.image().mipImage != nil {
		values = a.parameters(f.name == 0)
	}
	v, known := values[name]
	require(known || a.image().mipImage != nil, invalidOperation)
	require(known, invalidEnum)
	require(place != gl.DEPTH_STENCIL_ATTACHMENT || name != gl.FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE, invalidOperation)
	c.result.integers(v)
	c.result.lasting = name != gl.FRAMEBUFFER_ATTACHMENT_OBJECT_NAME && place != gl.DEPTH_STENCIL_ATTACHMENT // A shape has no names.
}

func (a *attachment) parameters(ofSurface bool) map[uint32]int {
	f := cmp.Or(a.image().format, new(format))
	values := map[uint32]int{gl.FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE: int(f.class), gl.FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING: gl.LINEAR}
	if f.is(srgb) {
		values[gl.FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING] = gl.SRGB
	}
	for channel, bits := range f.bits {
		values[gl.FRAMEBUFFER_ATTACHMENT_RED_SIZE+uint32(channel)] = bits
	}
	switch {
	case ofSurface:
		values[gl.FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE] = gl.FRAMEBUFFER_DEFAULT
	case a.renderbuffer != nil:
		values[gl.FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE], values[gl.FRAMEBUFFER_ATTACHMENT_OBJECT_NAME] = gl.RENDERBUFFER, int(a.renderbuffer.name)
	default:
		values[gl.FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE], values[gl.FRAMEBUFFER_ATTACHMENT_OBJECT_NAME] = gl.TEXTURE, int(a.texture.name)
		values[gl.FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL], values[gl.FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER] = a.level, a.layer
		values[gl.FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE] = (gl.TEXTURE_CUBE_MAP_POSITIVE_X + a.face) * btoi(a.texture.target == gl.TEXTURE_CUBE_MAP)
	}
	return values
}
