package gles

import (
	"cmp"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/protocol/glstream"
)

// framebuffer is a framebuffer object or, with the name 0, a context's view of a surface.
type framebuffer struct {
	object
	attachments [attachments]attachment
	drawn       uint8    // a bit for each colour attachment that is a draw buffer
	source      int      // the colour attachment that is the read buffer, or -1
	surface     *surface // or nil
}

func newFramebuffer() *framebuffer { return &framebuffer{drawn: 1} }

func (f *framebuffer) free(s *Session) {
	assign(s, &f.surface, nil)
	for i := range f.attachments {
		f.attachments[i].set(s, attachment{})
	}
}

func (c *context) framebuffer(target uint32) *framebuffer {
	if target == gl.READ_FRAMEBUFFER {
		return c.read
	}
	return c.draw
}

func (c *context) bindFramebuffer(target, name uint32) {
	f := c.framebuffers.bind(c.Session, name, 2*objectBytes, newFramebuffer)
	if target != gl.READ_FRAMEBUFFER {
		assign(c.Session, &c.draw, cmp.Or(f, c.defaultDraw))
	}
	if target != gl.DRAW_FRAMEBUFFER {
		assign(c.Session, &c.read, cmp.Or(f, c.defaultRead))
	}
}

func (c *context) unbindFramebuffer(f *framebuffer) {
	unbind(c.Session, f, c.defaultDraw, &c.draw)
	unbind(c.Session, f, c.defaultRead, &c.read)
}

func (f *framebuffer) status() uint32 {
	if f.name == 0 && f.surface == nil {
		return gl.FRAMEBUFFER_UNDEFINED
	}
	samples, mixed := -1, false
	for i := range f.attachments {
		a := &f.attachments[i]
		if a.texture == nil && a.renderbuffer == nil {
			continue
		}
		if f.name != 0 && !a.isComplete(i) || a.image().store == nil {
			return gl.FRAMEBUFFER_INCOMPLETE_ATTACHMENT
		}
		n := a.image().samples()
		samples, mixed = n, mixed || samples >= 0 && samples != n
	}
	depth, stencil := f.attachments[depthAttachment].image(), f.attachments[stencilAttachment].image()
	switch {
	case samples < 0:
		return gl.FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT
	case mixed:
		return gl.FRAMEBUFFER_INCOMPLETE_MULTISAMPLE
	case depth.mipImage != nil && stencil.mipImage != nil && depth != stencil:
		return gl.FRAMEBUFFER_UNSUPPORTED
	}
	return gl.FRAMEBUFFER_COMPLETE
}

func (f *framebuffer) checkComplete() {
	require(f.status() == gl.FRAMEBUFFER_COMPLETE, invalidFramebuffer)
}

// checkFramebufferStatus also asks the driver, which may refuse what the specification allows.
func (c *context) checkFramebufferStatus(target uint32) uint32 {
	f := c.framebuffer(target)
	c.result.lasting = true
	if status := f.status(); status != gl.FRAMEBUFFER_COMPLETE {
		return status
	}
	images := f.realImages((*storage).real)
	c.real.read.bind(&images)
	if gl.CheckFramebufferStatus(gl.READ_FRAMEBUFFER) != gl.FRAMEBUFFER_COMPLETE {
		return gl.FRAMEBUFFER_UNSUPPORTED
	}
	return gl.FRAMEBUFFER_COMPLETE
}

// realImages returns the attachments of a complete framebuffer.
func (f *framebuffer) realImages(find func(*storage) *realTexture) (images [attachments]realImage) {
	for i := range f.attachments {
		if im := f.attachments[i].image(); im.mipImage != nil {
			images[i] = im.in(find(im.store))
		}
	}
	return images
}

// drawInto is writeTexture for an attachment. It pauses at most once for each storage.
func (s *Session) drawInto(st *storage) *realTexture {
	t := s.writeTexture(st)
	s.client.Resources.WithholdGL(st.handle)
	t.drawn = true
	return t
}

// bindTarget prepares the real context to draw into some of the draw buffers of a complete framebuffer. A draw leaves
// out those that its program does not write, since GL would fill them with whatever the GPU has at hand.
func (c *context) bindTarget(written uint8) {
	if c.draw.surface != nil {
		c.draw.surface.changed = true
	}
	images := c.draw.realImages(c.drawInto)
	c.dev.BeforeDraw(c.real.draw.bind(&images))
	c.real.setDrawBuffers(c.draw.drawn & written)
	c.real.setRaster(&c.raster)
}

// bindSource makes some images the real read framebuffer.
func (s *Session) bindSource(color, depth, stencil attachedImage) {
	var images [attachments]realImage
	for place, im := range [attachments]attachedImage{0: color, depthAttachment: depth, stencilAttachment: stencil} {
		if im.mipImage != nil {
			images[place] = im.in(im.store.real())
		}
	}
	s.real.read.bind(&images)
}

// sourceImage returns nil if the read buffer is GL_NONE, or has no image.
func (f *framebuffer) sourceImage() *mipImage {
	if f.source < 0 {
		return nil
	}
	return f.attachments[f.source].image().mipImage
}

// samples returns 0 for an incomplete framebuffer.
func (f *framebuffer) samples() int {
	for i := range f.attachments {
		if im := f.attachments[i].image(); im.mipImage != nil && f.status() == gl.FRAMEBUFFER_COMPLETE {
			return im.samples()
		}
	}
	return 0
}

// bits returns the size of a channel. Those of colour are the first colour attachment's.
func (f *framebuffer) bits(channel int) int {
	places := f.attachments[:depthAttachment]
	if channel >= depthChannel {
		places = f.attachments[depthAttachment+channel-depthChannel:][:1]
	}
	for i := range places {
		if im := places[i].image(); im.mipImage != nil && im.format != nil {
			return im.format.bits[channel]
		}
	}
	return 0
}

// bufferName returns what glDrawBuffers and glReadBuffer call a colour attachment, or -1.
func (f *framebuffer) bufferName(place int) uint32 {
	switch {
	case place < 0:
		return gl.NONE
	case f.name == 0:
		return gl.BACK
	}
	return attachmentName(place)
}

func checkBufferName(name uint32) {
	require(name == gl.NONE || name == gl.BACK || isColorAttachment(name), invalidEnum)
}

func (c *context) drawBuffers(_ int, names []uint32) {
	require(len(names) <= glstream.DrawBuffers, invalidValue)
	for _, name := range names {
		checkBufferName(name)
	}
	require(c.draw.name != 0 || len(names) == 1, invalidOperation)
	var drawn uint8
	for i, name := range names {
		require(name == gl.NONE || name == c.draw.bufferName(i), invalidOperation)
		drawn |= uint8(btoi(name != gl.NONE)) << i
	}
	c.draw.drawn = drawn
}

func (c *context) readBuffer(name uint32) {
	checkBufferName(name)
	for place := -1; place < glstream.DrawBuffers; place++ {
		if c.read.bufferName(place) == name {
			c.read.source = place
			return
		}
	}
	panic(invalidOperation)
}

// invalidateSubFramebuffer keeps the contents, since the driver could put another client's in their place.
func (c *context) invalidateSubFramebuffer(target uint32, _ int, names []uint32, _, _, _, _ int) {
	f := c.framebuffer(target)
	for _, name := range names {
		if f.name == 0 {
			require(name == gl.COLOR || name == gl.DEPTH || name == gl.STENCIL, invalidEnum)
		} else {
			f.attachmentsNamed(name)
		}
	}
}
