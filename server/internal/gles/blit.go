package gles

import (
	"math"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/protocol/glstream"
)

func (c *context) blitFramebuffer(fromX0, fromY0, fromX1, fromY1, toX0, toY0, toX1, toY1 int, mask, filter uint32) {
	require(mask&^allBuffers == 0, invalidValue)
	for _, side := range [...]int{fromX1 - fromX0, fromY1 - fromY0, toX1 - toX0, toY1 - toY0} {
		require(max(side, -side) <= math.MaxInt32, invalidValue) // which drivers would overflow on
	}
	require(filter == gl.NEAREST || mask&^gl.COLOR_BUFFER_BIT == 0, invalidOperation)
	c.read.checkComplete()
	c.draw.checkComplete()
	resolves := c.read.samples() > 0
	require(c.draw.samples() == 0 && (!resolves || [4]int{fromX0, fromY0, fromX1, fromY1} == [4]int{toX0, toY0, toX1, toY1}), invalidOperation)

	var color, depth, stencil attachedImage
	if mask&gl.COLOR_BUFFER_BIT != 0 {
		color = c.blitColor(filter, resolves)
	}
	if mask&gl.DEPTH_BUFFER_BIT != 0 {
		depth = c.blitDepthOrStencil(depthAttachment)
	}
	if mask&gl.STENCIL_BUFFER_BIT != 0 {
		stencil = c.blitDepthOrStencil(stencilAttachment)
	}
	if color.mipImage == nil && depth.mipImage == nil && stencil.mipImage == nil {
		return
	}
	c.prepareFill(math.MaxUint8)
	c.bindSource(color, depth, stencil)
	gl.BlitFramebuffer(int32(fromX0), int32(fromY0), int32(fromX1), int32(fromY1), int32(toX0), int32(toY0), int32(toX1), int32(toY1), mask, filter)
	c.checkDriver()
}

// blitColor returns the read buffer's image, if it has one, and refuses draw buffers that do not suit it.
func (c *context) blitColor(filter uint32, resolves bool) attachedImage {
	if c.read.sourceImage() == nil {
		return attachedImage{}
	}
	from := c.read.attachments[c.read.source].image()
	require(filter == gl.NEAREST || !from.format.isInteger(), invalidOperation)
	for i := range glstream.DrawBuffers {
		if to := c.draw.attachments[i].image(); to.mipImage != nil && c.draw.drawn&(1<<i) != 0 {
			require(to.format.class == from.format.class || !to.format.isInteger() && !from.format.isInteger(), invalidOperation)
			require(to != from && (!resolves || to.format.storesAs(from.format)), invalidOperation)
		}
	}
	return from
}

// blitDepthOrStencil returns the read framebuffer's image, if both framebuffers have one.
func (c *context) blitDepthOrStencil(place int) attachedImage {
	from, to := c.read.attachments[place].image(), c.draw.attachments[place].image()
	if from.mipImage == nil || to.mipImage == nil {
		return attachedImage{}
	}
	require(from != to && from.format.real == to.format.real, invalidOperation)
	return from
}
