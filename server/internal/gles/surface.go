package gles

import (
	"github.com/go-gl/gl/v4.3-core/gl"
)

// surface is the buffers of an EGL surface. Row 0 is the bottom, as in any framebuffer of GL's.
type surface struct {
	object
	color, depth *renderbuffer // depth is nil if the surface has neither depth nor stencil
	resolved     *renderbuffer // nil unless the surface is multisampled
	changed      bool          // since it was last resolved
}

func (f *surface) free(s *Session) { assignAll(s, nil, &f.color, &f.depth, &f.resolved) }

// defineSurface makes a surface, or gives one another size and zeros. The formats are those of its first definition.
func (s *Session) defineSurface(id uint32, width, height int, color, depth uint32, samples int) {
	colorFormat, depthFormat := s.formats.sized[color], s.formats.sized[depth]
	expect(id != 0 && colorFormat != nil && colorFormat.class == gl.UNSIGNED_NORMALIZED && colorFormat.isColor() && !colorFormat.compressed() &&
		(depth == 0 || depthFormat != nil && !depthFormat.isColor()), "a surface that cannot be made")
	size := extent{max(width, 1), max(height, 1), 1}
	require(size.within(s.limits.largest(gl.TEXTURE_2D)) && samples >= 0 && samples <= s.limits.mostSamples(), invalidValue)
	f := s.surfaces[id]
	if f == nil {
		f = s.surfaces.add(s, id, new(surface), 4*objectBytes)
		assign(s, &f.color, new(renderbuffer))
		if depth != 0 {
			assign(s, &f.depth, new(renderbuffer))
		}
		if samples > 0 {
			assign(s, &f.resolved, new(renderbuffer))
		}
	}
	expect((f.depth != nil) == (depth != 0) && (f.resolved != nil) == (samples > 0), "a surface whose buffers change")

	f.color.free(s) // so that a surface which lacks any buffer is incomplete
	if f.depth != nil {
		s.defineTarget(f.depth, depthFormat, size, samples)
	}
	if f.resolved != nil {
		s.defineTarget(f.resolved, colorFormat, size, 0)
	}
	s.defineTarget(f.color, colorFormat, size, samples)
}

func (s *Session) destroySurface(id uint32) { s.surfaces.remove(s, id, func(*surface) {}) }

func (c *context) bindSurfaces(draw, read uint32) {
	c.defaultDraw.show(c.Session, c.surfaces[draw])
	c.defaultRead.show(c.Session, c.surfaces[read])
}

// show makes a default framebuffer that of a surface, or of none.
func (f *framebuffer) show(s *Session, to *surface) {
	if to == f.surface {
		return
	}
	f.free(s)
	assign(s, &f.surface, to)
	if to == nil {
		return
	}
	f.attachments[0].set(s, attachment{renderbuffer: to.color})
	for place, channel := range map[int]int{depthAttachment: depthChannel, stencilAttachment: stencilChannel} {
		if to.depth != nil && to.depth.image.format != nil && to.depth.image.format.bits[channel] > 0 {
			f.attachments[place].set(s, attachment{renderbuffer: to.depth})
		}
	}
}

// resolve returns the colours of a surface that has its buffers, with one sample for each pixel.
func (s *Session) resolve(f *surface) attachedImage {
	color := attachedImage{mipImage: &f.color.image}
	if f.resolved == nil {
		return color
	}
	resolved := attachedImage{mipImage: &f.resolved.image}
	if f.changed {
		f.changed = false
		s.spend(&s.pixelRate, color.size.texels())
		s.bindSource(color, attachedImage{}, attachedImage{})
		s.dev.BeforeDraw(s.real.draw.bind(&[attachments]realImage{resolved.in(s.drawInto(resolved.store))}))
		s.real.setDrawBuffers(1)
		s.real.setRaster(new(defaultRasterState()))
		width, height := int32(color.size.width), int32(color.size.height)
		gl.BlitFramebuffer(0, 0, width, height, 0, 0, width, height, gl.COLOR_BUFFER_BIT, gl.NEAREST)
		s.checkDriver()
	}
	return resolved
}
