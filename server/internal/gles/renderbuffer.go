package gles

import (
	"cmp"

	"github.com/go-gl/gl/v4.3-core/gl"
)

// renderbuffer is a renderbuffer object, or one buffer of a surface.
type renderbuffer struct {
	object
	image mipImage
}

func (r *renderbuffer) free(s *Session) { s.place(&r.image, mipImage{}) }

// defineTarget gives a renderbuffer zeros, with the fewest samples that are at least as many as were asked for.
func (s *Session) defineTarget(r *renderbuffer, f *format, size extent, samples int) {
	sh := shape{target: gl.TEXTURE_2D, format: f, size: size, levels: 1}
	for _, supported := range s.limits.samples {
		if samples > 0 && supported >= samples {
			sh.target, sh.samples = gl.TEXTURE_2D_MULTISAMPLE, supported
		}
	}
	if s.define(&r.image, sh, true) {
		s.zero(&r.image)
	}
}

func (c *context) bindRenderbuffer(_, name uint32) {
	assign(c.Session, &c.renderbuffer, c.group.renderbuffers.bind(c.Session, name, objectBytes, func() *renderbuffer { return new(renderbuffer) }))
}

func (c *context) unbindRenderbuffer(r *renderbuffer) {
	unbind(c.Session, r, nil, &c.renderbuffer)
	c.detach(func(a *attachment) bool { return a.renderbuffer == r })
}

// renderable returns a format that a renderbuffer can have, and the numbers of samples that it can have them with.
func (c *context) renderable(name uint32) (*format, []int) {
	f := c.formats.sized[name]
	require(f != nil && f.is(renders), invalidEnum)
	if f.isInteger() && f.isColor() {
		return f, nil
	}
	return f, c.limits.samples
}

func (c *context) renderbufferStorageMultisample(_ uint32, samples int, name uint32, width, height int) {
	f, counts := c.renderable(name)
	size := extent{width, height, 1}
	require(size.within(c.limits.largest(gl.TEXTURE_2D)), invalidValue)
	require(c.renderbuffer != nil && (samples == 0 || len(counts) > 0 && samples <= counts[0]), invalidOperation)
	c.defineTarget(c.renderbuffer, f, size, samples)
}

func (c *context) getInternalformativ(_, format, name uint32, room int) {
	_, counts := c.renderable(format)
	require(name == gl.SAMPLES || name == gl.NUM_SAMPLE_COUNTS, invalidEnum)
	if name == gl.NUM_SAMPLE_COUNTS {
		counts = []int{len(counts)}
	}
	c.result.integers(counts[:min(len(counts), room)]...)
	c.result.lasting = true
}

func (c *context) getRenderbufferParameteriv(_, name uint32) {
	im := &cmp.Or(c.renderbuffer, new(renderbuffer)).image
	f := cmp.Or(im.format, &format{name: gl.RGBA4})
	switch {
	case name == gl.RENDERBUFFER_WIDTH:
		c.result.integers(im.size.width)
	case name == gl.RENDERBUFFER_HEIGHT:
		c.result.integers(im.size.height)
	case name == gl.RENDERBUFFER_SAMPLES:
		c.result.integers(im.samples())
	case name == gl.RENDERBUFFER_INTERNAL_FORMAT:
		c.result.integers(int(f.name))
	case name >= gl.RENDERBUFFER_RED_SIZE && name <= gl.RENDERBUFFER_STENCIL_SIZE:
		c.result.integers(f.bits[name-gl.RENDERBUFFER_RED_SIZE])
	default:
		panic(invalidEnum)
	}
	require(c.renderbuffer != nil, invalidOperation)
}
