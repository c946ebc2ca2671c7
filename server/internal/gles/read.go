package gles

import (
	"image"
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/protocol/glstream"
	"github.com/gpusrv/gpusrv/protocol/shm"
)

// colorSource returns the image that glReadPixels and the copies to textures read.
func (c *context) colorSource() attachedImage {
	f := c.read
	f.checkComplete()
	require(f.sourceImage() != nil && (f.name == 0 || f.samples() == 0), invalidOperation)
	if f.name == 0 {
		return c.resolve(f.surface)
	}
	return f.attachments[f.source].image()
}

// canRead reports whether glReadPixels converts a colour buffer to a pixel format.
func canRead(from *format, to pixelFormat) bool {
	if to == from.readFormat() {
		return true
	}
	switch from.class {
	case gl.INT, gl.UNSIGNED_INT:
		return to == pixelFormat{gl.RGBA_INTEGER, from.class}
	case gl.FLOAT:
		return to == pixelFormat{gl.RGBA, gl.FLOAT}
	}
	switch to {
	case pixelFormat{gl.RGBA, gl.UNSIGNED_BYTE}, pixelFormat{gl.BGRA, gl.UNSIGNED_BYTE},
		pixelFormat{gl.BGRA, gl.UNSIGNED_SHORT_4_4_4_4_REV}, pixelFormat{gl.BGRA, gl.UNSIGNED_SHORT_1_5_5_5_REV}:
		return true
	}
	return to == pixelFormat{gl.RGBA, gl.UNSIGNED_SHORT} && from.bits[redChannel] == 16
}

// checkRead returns what glReadPixels reads, and the part of its rectangle that has pixels.
func (c *context) checkRead(x, y, width, height int, to pixelFormat) (attachedImage, image.Rectangle) {
	source := c.colorSource()
	require(canRead(source.format, to), invalidOperation)
	return source, image.Rect(x, y, x+width, y+height).Intersect(source.bounds())
}

func (c *context) readToBuffer(x, y, width, height int, layout, kind uint32, offset int) {
	f := checkedPixelFormat(layout, kind)
	source, inside := c.checkRead(x, y, width, height, f)
	to := c.pack.inBuffer(c.boundBuffer(gl.PIXEL_PACK_BUFFER), offset, f, extent{width, height, 1}, 2)
	to.offset += (inside.Min.Y-y)*to.rowBytes + (inside.Min.X-x)*f.bytes()
	if c.info.Software { // which reads at once, even into a buffer
		c.awaitGPU()
	}
	c.download(source, inside, to)
}

// readRows returns as many rows as fit in the ring, leaving out the first few of those that have pixels.
func (c *context) readRows(x, y, width, height int, layout, kind, first uint32) {
	f := checkedPixelFormat(layout, kind)
	source, inside := c.checkRead(x, y, width, height, f)
	rows := &shm.View[glstream.Rows](c.result.grow(int(unsafe.Sizeof(glstream.Rows{}))))[0]
	*rows = glstream.Rows{}
	if int(first) >= inside.Dy() {
		return
	}
	to, band := packedPixels(f, extent{inside.Dx(), 1, 1}), inside
	band.Min.Y += int(first)
	band.Max.Y = min(band.Max.Y, band.Min.Y+(len(c.result.ring)-c.result.size)/to.rowBytes)
	*rows = glstream.Rows{
		X: uint32(band.Min.X - x), Y: uint32(band.Min.Y - y), Width: uint32(band.Dx()), Height: uint32(band.Dy()), More: uint32(btoi(band.Max.Y < inside.Max.Y)),
	}
	to.data = c.result.grow(band.Dy() * to.rowBytes)
	c.awaitGPU()
	c.download(source, band, to)
	c.issued = false
}
