package gles

import (
	"github.com/go-gl/gl/v4.3-core/gl"
)

// rasterState is the fixed-function state that a draw depends on. Each field is what one call of GL sets.
type rasterState struct {
	enabled             capabilities
	viewport, scissor   [4]int32
	depthRange          [2]float32
	cullFace, frontFace uint32
	lineWidth           float32
	polygonOffset       [2]float32
	coverage            sampleCoverage
	stencil             [2]stencilFace // the front, then the back
	depthFunc           uint32
	depthMask           bool
	blendFunc           [4]uint32
	blendEquation       [2]uint32
	blendColor          [4]float32
	colorMask           [4]bool
}

type sampleCoverage struct {
	value  float32
	invert bool
}

type stencilFace struct {
	function, valueMask, writeMask uint32
	reference                      int32
	ops                            [3]uint32
}

type clearValues struct {
	color   [4]float32
	depth   float32
	stencil int32
}

// capabilities has a bit for each member of the table's group.
type capabilities uint32

func capability(name uint32) capabilities { return 1 << enumCapability(name) }

func (c capabilities) has(name uint32) bool { return c&capability(name) != 0 }

func defaultRasterState() rasterState {
	face := stencilFace{function: gl.ALWAYS, valueMask: ^uint32(0), writeMask: ^uint32(0), ops: [3]uint32{gl.KEEP, gl.KEEP, gl.KEEP}}
	return rasterState{
		enabled: capability(gl.DITHER), depthRange: [2]float32{0, 1}, cullFace: gl.BACK, frontFace: gl.CCW, lineWidth: 1,
		coverage: sampleCoverage{value: 1}, stencil: [2]stencilFace{face, face}, depthFunc: gl.LESS, depthMask: true,
		blendFunc: [4]uint32{gl.ONE, gl.ZERO, gl.ONE, gl.ZERO}, blendEquation: [2]uint32{gl.FUNC_ADD, gl.FUNC_ADD},
		colorMask: [4]bool{true, true, true, true},
	}
}

// saturate clamps to the range from 0 to 1. NaN becomes 0.
func saturate(x float32) float32 {
	if x > 0 {
		return min(x, 1)
	}
	return 0
}

func (c *context) setEnabled(name uint32, on bool) {
	c.raster.enabled &^= capability(name)
	if on {
		c.raster.enabled |= capability(name)
	}
}

func (c *context) viewport(x, y, width, height int) {
	c.raster.viewport = [4]int32{int32(x), int32(y), int32(min(width, c.limits.viewport)), int32(min(height, c.limits.viewport))}
}

func (c *context) scissor(x, y, width, height int) {
	c.raster.scissor = [4]int32{int32(x), int32(y), int32(width), int32(height)}
}

func (c *context) depthRangef(near, far float32) {
	c.raster.depthRange = [2]float32{saturate(near), saturate(far)}
}

func (c *context) cullFace(mode uint32) { c.raster.cullFace = mode }

func (c *context) frontFace(mode uint32) { c.raster.frontFace = mode }

func (c *context) lineWidth(width float32) { c.raster.lineWidth = width }

func (c *context) polygonOffset(factor, units float32) {
	c.raster.polygonOffset = [2]float32{factor, units}
}

func (c *context) sampleCoverage(value float32, invert bool) {
	c.raster.coverage = sampleCoverage{saturate(value), invert}
}

func (c *context) stencilFaces(faces uint32) []stencilFace {
	return c.raster.stencil[btoi(faces == gl.BACK) : 2-btoi(faces == gl.FRONT)]
}

func (c *context) stencilFuncSeparate(faces, function uint32, reference int, mask uint32) {
	for i := range c.stencilFaces(faces) {
		face := &c.stencilFaces(faces)[i]
		face.function, face.reference, face.valueMask = function, int32(reference), mask
	}
}

func (c *context) stencilOpSeparate(faces, fail, depthFail, pass uint32) {
	for i := range c.stencilFaces(faces) {
		c.stencilFaces(faces)[i].ops = [3]uint32{fail, depthFail, pass}
	}
}

func (c *context) stencilMaskSeparate(faces, mask uint32) {
	for i := range c.stencilFaces(faces) {
		c.stencilFaces(faces)[i].writeMask = mask
	}
}

func (c *context) depthFunc(function uint32) { c.raster.depthFunc = function }

func (c *context) depthMask(on bool) { c.raster.depthMask = on }

func (c *context) blendFuncSeparate(srcRGB, dstRGB, srcAlpha, dstAlpha uint32) {
	c.raster.blendFunc = [4]uint32{srcRGB, dstRGB, srcAlpha, dstAlpha}
}

func (c *context) blendEquationSeparate(rgb, alpha uint32) {
	c.raster.blendEquation = [2]uint32{rgb, alpha}
}

func (c *context) blendColor(r, g, b, a float32) { c.raster.blendColor = [4]float32{r, g, b, a} }

func (c *context) colorMask(r, g, b, a bool) { c.raster.colorMask = [4]bool{r, g, b, a} }

func (c *context) clearColor(r, g, b, a float32) { c.clears.color = [4]float32{r, g, b, a} }

func (c *context) clearDepthf(depth float32) { c.clears.depth = saturate(depth) }

func (c *context) clearStencil(stencil int) { c.clears.stencil = int32(stencil) }

// hint is only remembered. The driver's hints would change what a shared program computes.
func (c *context) hint(target, mode uint32) { c.hints[enumHint(target)-1] = mode }

// setRaster gives the real context the parts of a state that it may not have.
func (r *realContext) setRaster(s *rasterState) {
	old, all := &r.raster, !r.rasterKnown
	if !all && *old == *s {
		return
	}
	for _, name := range [...]uint32{
		gl.BLEND, gl.CULL_FACE, gl.DEPTH_TEST, gl.DITHER, gl.POLYGON_OFFSET_FILL, gl.PRIMITIVE_RESTART_FIXED_INDEX,
		gl.RASTERIZER_DISCARD, gl.SAMPLE_ALPHA_TO_COVERAGE, gl.SAMPLE_COVERAGE, gl.SCISSOR_TEST, gl.STENCIL_TEST,
	} {
		if all || (old.enabled ^ s.enabled).has(name) {
			enable(name, s.enabled.has(name))
		}
	}
	r.setClipping(s.enabled)
	setGeometry(old, s, all)
	setFragments(old, s, all)
	r.raster, r.rasterKnown = *s, true
}

// setClipping enables clip distances. They are known even if the rest is not, since the device leaves them disabled.
func (r *realContext) setClipping(to capabilities) {
	const distances = 8
	for name := uint32(gl.CLIP_DISTANCE0); name < gl.CLIP_DISTANCE0+distances; name++ {
		if (r.raster.enabled ^ to).has(name) {
			enable(name, to.has(name))
		}
	}
}

func enable(name uint32, on bool) {
	if on {
		gl.Enable(name)
	} else {
		gl.Disable(name)
	}
}

func setGeometry(old, s *rasterState, all bool) {
	if all || old.viewport != s.viewport {
		gl.Viewport(s.viewport[0], s.viewport[1], s.viewport[2], s.viewport[3])
	}
	if all || old.scissor != s.scissor {
		gl.Scissor(s.scissor[0], s.scissor[1], s.scissor[2], s.scissor[3])
	}
	if all || old.depthRange != s.depthRange {
		gl.DepthRangef(s.depthRange[0], s.depthRange[1])
	}
	if all || old.cullFace != s.cullFace {
		gl.CullFace(s.cullFace)
	}
	if all || old.frontFace != s.frontFace {
		gl.FrontFace(s.frontFace)
	}
	if all || old.lineWidth != s.lineWidth {
		gl.LineWidth(s.lineWidth)
	}
	if all || old.polygonOffset != s.polygonOffset {
		gl.PolygonOffset(s.polygonOffset[0], s.polygonOffset[1])
	}
}

func setFragments(old, s *rasterState, all bool) {
	if all || old.coverage != s.coverage {
		gl.SampleCoverage(s.coverage.value, s.coverage.invert)
	}
	for i, name := range [...]uint32{gl.FRONT, gl.BACK} {
		if face := &s.stencil[i]; all || old.stencil[i] != *face {
			gl.StencilFuncSeparate(name, face.function, face.reference, face.valueMask)
			gl.StencilOpSeparate(name, face.ops[0], face.ops[1], face.ops[2])
			gl.StencilMaskSeparate(name, face.writeMask)
		}
	}
	if all || old.depthFunc != s.depthFunc {
		gl.DepthFunc(s.depthFunc)
	}
	if all || old.depthMask != s.depthMask {
		gl.DepthMask(s.depthMask)
	}
	if all || old.blendFunc != s.blendFunc {
		gl.BlendFuncSeparate(s.blendFunc[0], s.blendFunc[1], s.blendFunc[2], s.blendFunc[3])
	}
	if all || old.blendEquation != s.blendEquation {
		gl.BlendEquationSeparate(s.blendEquation[0], s.blendEquation[1])
	}
	if all || old.blendColor != s.blendColor {
		gl.BlendColor(s.blendColor[0], s.blendColor[1], s.blendColor[2], s.blendColor[3])
	}
	if all || old.colorMask != s.colorMask {
		gl.ColorMask(s.colorMask[0], s.colorMask[1], s.colorMask[2], s.colorMask[3])
	}
}
