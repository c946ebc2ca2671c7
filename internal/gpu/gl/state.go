package gl

import (
	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
)

func enable(capability uint32, on bool) bool {
	if on {
		gl.Enable(capability)
	} else {
		gl.Disable(capability)
	}
	return on
}

func compareOf(c protocol.Compare) uint32 {
	return [...]uint32{gl.ALWAYS, gl.NEVER, gl.LESS, gl.LEQUAL, gl.EQUAL, gl.NOTEQUAL, gl.GEQUAL, gl.GREATER}[c]
}

func setMasks(color, depth bool, stencil uint8) {
	gl.ColorMask(color, color, color, color)
	gl.DepthMask(depth)
	gl.StencilMask(uint32(stencil))
}

// setState applies the pipeline's fixed-function state or, without a pipeline, restores the defaults.
func (p *pass) setState() {
	s, sized := new(protocol.PipelineOptions), false
	if p.pipeline != nil {
		s, sized = &p.pipeline.State, p.pipeline.Shader.SizesPoints
	}
	p.mode = [...]uint32{gl.TRIANGLES, gl.TRIANGLE_STRIP, gl.TRIANGLE_FAN, gl.LINES, gl.LINE_STRIP, gl.LINE_LOOP, gl.POINTS}[s.Topology]
	enable(gl.PROGRAM_POINT_SIZE, sized)
	if s.Clockwise { // GL takes row 0 for the bottom, so it sees the mirror image
		gl.FrontFace(gl.CCW)
	} else {
		gl.FrontFace(gl.CW)
	}
	if enable(gl.CULL_FACE, s.Cull != protocol.CullNone) {
		gl.CullFace([...]uint32{protocol.CullBack: gl.BACK, protocol.CullFront: gl.FRONT}[s.Cull])
	}
	if enable(gl.DEPTH_TEST, s.DepthTest != protocol.CompareAlways || s.DepthWrite) {
		gl.DepthFunc(compareOf(s.DepthTest))
	}
	if enable(gl.POLYGON_OFFSET_FILL, s.DepthBias != 0 || s.SlopeBias != 0) {
		gl.PolygonOffset(s.SlopeBias, s.DepthBias)
	}
	var kept uint8
	if enable(gl.STENCIL_TEST, s.Stencil != nil) {
		kept = s.Stencil.Kept
		p.setStencil(gl.FRONT, s.Stencil.Front, s.Stencil.Ignored)
		p.setStencil(gl.BACK, s.Stencil.Back, s.Stencil.Ignored)
	}
	setMasks(!s.NoColor, s.DepthWrite, ^kept)

	combine := [...]uint32{gl.FUNC_ADD, gl.FUNC_SUBTRACT, gl.FUNC_REVERSE_SUBTRACT, gl.MIN, gl.MAX}
	factor := [...]uint32{
		gl.ZERO, gl.ONE, gl.SRC_COLOR, gl.ONE_MINUS_SRC_COLOR, gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA,
		gl.DST_COLOR, gl.ONE_MINUS_DST_COLOR, gl.DST_ALPHA, gl.ONE_MINUS_DST_ALPHA,
	}
	var b protocol.BlendState
	if enable(gl.BLEND, s.Blend != nil) {
		b = *s.Blend
		gl.BlendFuncSeparate(factor[b.Color.Src], factor[b.Color.Dst], factor[b.Alpha.Src], factor[b.Alpha.Dst])
	}
	gl.BlendEquationSeparate(combine[b.Color.Combine], combine[b.Alpha.Combine])
	p.bound.blend = gpu.Replace // which is true once the pass has ended
}

func (p *pass) setStencil(face uint32, s protocol.StencilFace, ignored uint8) {
	op := [...]uint32{gl.KEEP, gl.ZERO, gl.REPLACE, gl.INVERT, gl.INCR, gl.DECR, gl.INCR_WRAP, gl.DECR_WRAP}
	gl.StencilFuncSeparate(face, compareOf(s.Test), int32(p.reference), uint32(^ignored))
	gl.StencilOpSeparate(face, op[s.Fail], op[s.DepthFail], op[s.Pass])
}

func (p *pass) setLayout() {
	for _, c := range p.pipeline.Columns {
		location, scalar := uint32(c.Location), [...]uint32{
			gl.FLOAT, gl.HALF_FLOAT, gl.UNSIGNED_BYTE, gl.BYTE, gl.UNSIGNED_SHORT, gl.SHORT,
			gl.UNSIGNED_BYTE, gl.BYTE, gl.UNSIGNED_SHORT, gl.SHORT, gl.UNSIGNED_INT, gl.INT,
		}[c.Type]
		if c.Integer {
			gl.VertexAttribIFormat(location, int32(c.Count), scalar, uint32(c.Offset))
		} else {
			gl.VertexAttribFormat(location, int32(c.Count), scalar, c.Type >= protocol.Unorm8 && c.Type <= protocol.Snorm16, uint32(c.Offset))
		}
		gl.VertexAttribBinding(location, uint32(c.Slot))
		gl.EnableVertexAttribArray(location)
	}
	for slot, layout := range p.pipeline.State.Vertices {
		var divisor uint32
		if layout.PerInstance {
			divisor = 1
		}
		gl.VertexBindingDivisor(uint32(slot), divisor)
	}
}

// sampler returns the cached sampler object for s. There are at most a few thousand.
func (d *device) sampler(s protocol.Sampler) uint32 {
	id, made := d.samplers[s]
	if made {
		return id
	}
	gl.GenSamplers(1, &id)
	d.samplers[s] = id
	wrap := [...]int32{gl.CLAMP_TO_EDGE, gl.REPEAT, gl.MIRRORED_REPEAT}
	filter := [...][2]int32{{gl.LINEAR_MIPMAP_LINEAR, gl.NEAREST_MIPMAP_LINEAR}, {gl.LINEAR_MIPMAP_NEAREST, gl.NEAREST_MIPMAP_NEAREST}, {gl.LINEAR, gl.NEAREST}}
	gl.SamplerParameteri(id, gl.TEXTURE_MAG_FILTER, filter[protocol.FilterNone][s.Mag])
	gl.SamplerParameteri(id, gl.TEXTURE_MIN_FILTER, filter[s.Mip][s.Min])
	gl.SamplerParameteri(id, gl.TEXTURE_WRAP_S, wrap[s.WrapU])
	gl.SamplerParameteri(id, gl.TEXTURE_WRAP_T, wrap[s.WrapV])
	if s.Anisotropy > 1 && d.anisotropic {
		gl.SamplerParameterf(id, gl.TEXTURE_MAX_ANISOTROPY, float32(s.Anisotropy))
	}
	if s.Compare != protocol.CompareAlways {
		gl.SamplerParameteri(id, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE)
		gl.SamplerParameteri(id, gl.TEXTURE_COMPARE_FUNC, int32(compareOf(s.Compare)))
	}
	return id
}
