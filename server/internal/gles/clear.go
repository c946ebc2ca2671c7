package gles

import (
	"math"
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/protocol/glstream"
)

const allBuffers = gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT

// prepareFill precedes a clear or a blit.
func (c *context) prepareFill(drawBuffers uint8) {
	c.draw.checkComplete()
	area := 0
	for i := range c.draw.attachments {
		if im := c.draw.attachments[i].image(); im.mipImage != nil {
			area += im.size.width * im.size.height
		}
	}
	if box := c.raster.scissor; c.raster.enabled.has(gl.SCISSOR_TEST) {
		area = min(area, int(box[2])*int(box[3]))
	}
	c.spend(&c.byteRate, area)
	c.bindTarget(drawBuffers)
}

// drawBuffersOf returns the draw buffers whose numbers are of a type. Clearing any other is undefined.
func (f *framebuffer) drawBuffersOf(kind uint32) (drawn uint8) {
	for i := range glstream.DrawBuffers {
		im := f.attachments[i].image()
		if im.mipImage == nil || im.format == nil || im.format.class == kind || kind == gl.FLOAT && !im.format.isInteger() {
			drawn |= 1 << i
		}
	}
	return drawn
}

func (c *context) clear(mask uint32) {
	require(mask&^allBuffers == 0, invalidValue)
	c.prepareFill(c.draw.drawBuffersOf(gl.FLOAT))
	v := &c.clears
	gl.ClearColor(v.color[0], v.color[1], v.color[2], v.color[3])
	gl.ClearDepthf(v.depth)
	gl.ClearStencil(v.stencil)
	gl.Clear(mask)
	c.checkDriver()
}

func (c *context) clearBuffer(buffer uint32, index int, kind uint32, words []uint32) {
	require(buffer == gl.COLOR || buffer == gl.DEPTH && kind == gl.FLOAT || buffer == gl.STENCIL && kind == gl.INT, invalidEnum)
	require(index == 0 || buffer == gl.COLOR && index > 0 && index < glstream.DrawBuffers, invalidValue)
	var value [4]uint32
	copy(value[:], words)
	if buffer == gl.DEPTH {
		value[0] = math.Float32bits(saturate(math.Float32frombits(value[0])))
	}
	c.prepareFill(c.draw.drawBuffersOf(kind))
	switch bits := unsafe.Pointer(&value); kind {
	case gl.FLOAT:
		gl.ClearBufferfv(buffer, int32(index), (*float32)(bits))
	case gl.INT:
		gl.ClearBufferiv(buffer, int32(index), (*int32)(bits))
	default:
		gl.ClearBufferuiv(buffer, int32(index), (*uint32)(bits))
	}
	c.checkDriver()
}

func (c *context) clearBufferfi(buffer uint32, index int, depth float32, stencil int) {
	require(buffer == gl.DEPTH_STENCIL, invalidEnum)
	require(index == 0, invalidValue)
	c.prepareFill(math.MaxUint8)
	gl.ClearBufferfi(buffer, 0, saturate(depth), int32(stencil))
	c.checkDriver()
}
