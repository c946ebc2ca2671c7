package gles

import (
	"slices"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/protocol/glstream"
)

func (c *context) getBooleanv(name uint32) { c.result.asBooleans(c.get(name)) }

func (c *context) getFloatv(name uint32) { c.result.asFloats(c.get(name)) }

func (c *context) getIntegerv(name uint32) { c.result.asIntegers(c.get(name)) }

func (c *context) getInteger64v(name uint32) { c.result.asLongs(c.get(name)) }

func (c *context) getIntegeriv(name, index uint32) { c.result.asIntegers(c.getIndexed(name, index)) }

func (c *context) getInteger64iv(name, index uint32) { c.result.asLongs(c.getIndexed(name, index)) }

func (c *context) get(name uint32) value {
	if v, found := c.limits.values[name]; found {
		c.result.lasting = true
		return v
	}
	for _, get := range [...]func(uint32) value{c.getBinding, c.getRaster, c.getStencil, c.getFramebuffer} {
		if v := get(name); v.numbers != nil {
			return v
		}
	}
	switch {
	case enumPixelStore(name) != 0:
		return valueOf(*c.pixelParameter(name))
	case enumHint(name) != 0:
		return valueOf(c.hints[enumHint(name)-1])
	case name == gl.CONTEXT_ROBUST_ACCESS:
		return truth(c.robust)
	case name == gl.RESET_NOTIFICATION_STRATEGY && c.notifies:
		return valueOf(gl.LOSE_CONTEXT_ON_RESET)
	case name == gl.RESET_NOTIFICATION_STRATEGY:
		return valueOf(gl.NO_RESET_NOTIFICATION)
	}
	panic(invalidEnum)
}

func (c *context) getBinding(name uint32) value {
	switch name {
	case gl.ELEMENT_ARRAY_BUFFER_BINDING:
		return valueOf(nameOf(c.vertexArray.indices))
	case gl.VERTEX_ARRAY_BINDING:
		return valueOf(c.vertexArray.name)
	case gl.ACTIVE_TEXTURE:
		return valueOf(gl.TEXTURE0 + c.unit)
	case gl.SAMPLER_BINDING:
		return valueOf(nameOf(c.units[c.unit].sampler))
	case gl.CURRENT_PROGRAM:
		return valueOf(nameOf(c.program))
	case gl.DRAW_FRAMEBUFFER_BINDING:
		return valueOf(c.draw.name)
	case gl.READ_FRAMEBUFFER_BINDING:
		return valueOf(c.read.name)
	case gl.RENDERBUFFER_BINDING:
		return valueOf(nameOf(c.renderbuffer))
	case gl.TRANSFORM_FEEDBACK_BINDING:
		return valueOf(c.feedback.name)
	case gl.TRANSFORM_FEEDBACK_ACTIVE:
		return truth(c.feedback.active())
	case gl.TRANSFORM_FEEDBACK_PAUSED:
		return truth(c.feedback.paused)
	}
	if i := enumBufferBinding(name); i != 0 {
		return valueOf(nameOf(c.buffers[i-1]))
	}
	if i := enumTextureBinding(name); i != 0 {
		return valueOf(c.units[c.unit].textures[i-1].name)
	}
	return value{}
}

func (c *context) getRaster(name uint32) value {
	switch s := &c.raster; name {
	case gl.VIEWPORT:
		return valueOf(s.viewport[:]...)
	case gl.SCISSOR_BOX:
		return valueOf(s.scissor[:]...)
	case gl.DEPTH_RANGE:
		return normalized(s.depthRange[:]...)
	case gl.CULL_FACE_MODE:
		return valueOf(s.cullFace)
	case gl.FRONT_FACE:
		return valueOf(s.frontFace)
	case gl.LINE_WIDTH:
		return valueOf(s.lineWidth)
	case gl.POLYGON_OFFSET_FACTOR:
		return valueOf(s.polygonOffset[0])
	case gl.POLYGON_OFFSET_UNITS:
		return valueOf(s.polygonOffset[1])
	case gl.SAMPLE_COVERAGE_VALUE:
		return valueOf(s.coverage.value)
	case gl.SAMPLE_COVERAGE_INVERT:
		return truth(s.coverage.invert)
	case gl.DEPTH_FUNC:
		return valueOf(s.depthFunc)
	case gl.DEPTH_WRITEMASK:
		return truth(s.depthMask)
	case gl.BLEND_SRC_RGB, gl.BLEND_DST_RGB, gl.BLEND_SRC_ALPHA, gl.BLEND_DST_ALPHA:
		return valueOf(s.blendFunc[enumBlendState(name)-1])
	case gl.BLEND_EQUATION_RGB:
		return valueOf(s.blendEquation[0])
	case gl.BLEND_EQUATION_ALPHA:
		return valueOf(s.blendEquation[1])
	case gl.BLEND_COLOR:
		return normalized(s.blendColor[:]...)
	case gl.COLOR_WRITEMASK:
		return truth(s.colorMask[:]...)
	case gl.COLOR_CLEAR_VALUE:
		return normalized(c.clears.color[:]...)
	case gl.DEPTH_CLEAR_VALUE:
		return normalized(c.clears.depth)
	case gl.STENCIL_CLEAR_VALUE:
		return valueOf(c.clears.stencil)
	}
	if enumCapability(name) != 0 {
		return truth(c.raster.enabled.has(name))
	}
	return value{}
}

// getStencil gives a mask as a signed number, so that glGetIntegerv returns all of its bits.
func (c *context) getStencil(name uint32) value {
	for i, names := range [...][7]uint32{
		{gl.STENCIL_FUNC, gl.STENCIL_REF, gl.STENCIL_VALUE_MASK, gl.STENCIL_WRITEMASK, gl.STENCIL_FAIL, gl.STENCIL_PASS_DEPTH_FAIL, gl.STENCIL_PASS_DEPTH_PASS},
		{
			gl.STENCIL_BACK_FUNC, gl.STENCIL_BACK_REF, gl.STENCIL_BACK_VALUE_MASK, gl.STENCIL_BACK_WRITEMASK,
			gl.STENCIL_BACK_FAIL, gl.STENCIL_BACK_PASS_DEPTH_FAIL, gl.STENCIL_BACK_PASS_DEPTH_PASS,
		},
	} {
		if at := slices.Index(names[:], name); at >= 0 {
			face := &c.raster.stencil[i]
			reference := min(max(face.reference, 0), 1<<c.draw.bits(stencilChannel)-1)
			return valueOf(int32([...]uint32{face.function, uint32(reference), face.valueMask, face.writeMask, face.ops[0], face.ops[1], face.ops[2]}[at]))
		}
	}
	return value{}
}

func (c *context) getFramebuffer(name uint32) value {
	switch {
	case name >= redBits && name <= stencilBits:
		return valueOf(c.draw.bits(int(name - redBits)))
	case name == gl.SAMPLES:
		return valueOf(c.draw.samples())
	case name == gl.SAMPLE_BUFFERS:
		return truth(c.draw.samples() > 0)
	case name >= gl.DRAW_BUFFER0 && name < gl.DRAW_BUFFER0+glstream.DrawBuffers && c.draw.drawn&(1<<(name-gl.DRAW_BUFFER0)) != 0:
		return valueOf(c.draw.bufferName(int(name - gl.DRAW_BUFFER0)))
	case name >= gl.DRAW_BUFFER0 && name < gl.DRAW_BUFFER0+glstream.DrawBuffers:
		return valueOf(gl.NONE)
	case name == gl.READ_BUFFER:
		return valueOf(c.read.bufferName(c.read.source))
	case name == gl.IMPLEMENTATION_COLOR_READ_FORMAT || name == gl.IMPLEMENTATION_COLOR_READ_TYPE:
		require(c.read.status() == gl.FRAMEBUFFER_COMPLETE && c.read.sourceImage() != nil, invalidOperation)
		preferred := c.read.sourceImage().format.readFormat()
		return valueOf([...]uint32{preferred.layout, preferred.kind}[btoi(name == gl.IMPLEMENTATION_COLOR_READ_TYPE)])
	}
	return value{}
}

func (c *context) getIndexed(name, index uint32) value {
	var ranges []bufferRange
	switch name {
	case gl.UNIFORM_BUFFER_BINDING, gl.UNIFORM_BUFFER_START, gl.UNIFORM_BUFFER_SIZE:
		ranges = c.blocks[:]
	case gl.TRANSFORM_FEEDBACK_BUFFER_BINDING, gl.TRANSFORM_FEEDBACK_BUFFER_START, gl.TRANSFORM_FEEDBACK_BUFFER_SIZE:
		ranges = c.feedback.ranges[:]
	default:
		panic(invalidEnum)
	}
	require(int(index) < len(ranges), invalidValue)
	switch name {
	case gl.UNIFORM_BUFFER_START, gl.TRANSFORM_FEEDBACK_BUFFER_START:
		return valueOf(ranges[index].offset)
	case gl.UNIFORM_BUFFER_SIZE, gl.TRANSFORM_FEEDBACK_BUFFER_SIZE:
		return valueOf(ranges[index].size)
	}
	return valueOf(nameOf(ranges[index].buffer))
}
