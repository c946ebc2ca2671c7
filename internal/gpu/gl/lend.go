package gl

import (
	"image"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

func (d *device) Lend() { d.pass.batch.run() }

func (d *device) BeforeDraw(newTarget bool) { d.throttleScenes(newTarget) }

// Reclaim leaves the state that a pass sets for itself, such as the depth function and the stencil operations.
func (d *device) Reclaim() {
	for _, capability := range [...]uint32{
		gl.BLEND, gl.CULL_FACE, gl.DEPTH_TEST, gl.DITHER, gl.FRAMEBUFFER_SRGB, gl.POLYGON_OFFSET_FILL, gl.PRIMITIVE_RESTART_FIXED_INDEX,
		gl.PROGRAM_POINT_SIZE, gl.RASTERIZER_DISCARD, gl.SAMPLE_ALPHA_TO_COVERAGE, gl.SAMPLE_COVERAGE, gl.STENCIL_TEST,
	} {
		gl.Disable(capability)
	}
	gl.Enable(gl.SCISSOR_TEST)
	gl.Scissor(box(d.bound.scissor))
	setMasks(true, true, 0xff)
	gl.BlendEquation(gl.FUNC_ADD)
	gl.DepthRange(0, 1)
	gl.LineWidth(1)
	gl.PointParameteri(gl.POINT_SPRITE_COORD_ORIGIN, gl.LOWER_LEFT)

	gl.PixelStorei(gl.UNPACK_ALIGNMENT, 1)
	gl.PixelStorei(gl.UNPACK_ROW_LENGTH, 0)
	gl.PixelStorei(gl.PACK_ALIGNMENT, 1)
	gl.BindBuffer(gl.PIXEL_PACK_BUFFER, 0)
	if d.info.Software {
		gl.BindBuffer(gl.PIXEL_UNPACK_BUFFER, 0)
	} else {
		gl.BindBuffer(gl.PIXEL_UNPACK_BUFFER, d.stream.buffer)
	}

	d.bound.framebuffer, d.bound.viewport, d.bound.blend, d.bound.program = nil, image.Point{}, gpu.Replace, 0
	d.hasRead = true // the borrower may have read video memory, or taken the error that tells of a reset
}
