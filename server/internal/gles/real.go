package gles

import (
	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/glstream"
)

// realContext is what is known of the real context's state, so that a command sets only what differs. All sessions use
// one vertex array, two framebuffers and the same texture units. It compares objects by their pointers, since the
// driver uses names again.
type realContext struct {
	// These are lost whenever the device has the context.
	raster      rasterState
	rasterKnown bool
	executable  *executable
	blocks      [glstream.BlockBindings]realRange
	query       *query // that is counting samples

	array      uint32
	attributes [glstream.Attributes]realAttribute
	indices    *realBuffer
	draw, read realFramebuffer
	units      [glstream.TextureUnits]realUnit
	samplers   map[sampling]uint32
	zeros      *realBuffer // for uniform blocks that have no buffer
}

type realRange struct {
	buffer       *realBuffer
	offset, size int
}

// realAttribute is the zero value for a disabled array.
type realAttribute struct {
	buffer *realBuffer
	arrayFormat
	offset, stride int
	divisor        uint32
}

type realUnit struct {
	target   uint32
	texture  *realTexture
	sampling sampling
}

type realFramebuffer struct {
	id, target uint32
	bound      bool
	attached   [attachments]realImage
	drawn      uint8 // a bit for each draw buffer that is not GL_NONE
}

// realImage is the zero value for no attachment.
type realImage struct {
	texture      *realTexture
	level, layer int
}

func newRealContext() *realContext {
	r := &realContext{samplers: make(map[sampling]uint32), draw: realFramebuffer{target: gl.DRAW_FRAMEBUFFER, drawn: 1}, read: realFramebuffer{target: gl.READ_FRAMEBUFFER}}
	gl.GenVertexArrays(1, &r.array)
	gl.GenFramebuffers(1, &r.draw.id)
	gl.GenFramebuffers(1, &r.read.id)
	return r
}

// enter sets the state that OpenGL ES has no command for.
func (r *realContext) enter() {
	gl.BindVertexArray(r.array)
	gl.Enable(gl.FRAMEBUFFER_SRGB)
	gl.PointParameteri(gl.POINT_SPRITE_COORD_ORIGIN, gl.UPPER_LEFT)
}

// leave does the borrower's part of gpu.Lender.Reclaim.
func (r *realContext) leave() {
	r.setQuery(nil)
	r.setClipping(0)
	r.raster.enabled = 0
	for i := range r.blocks {
		r.setBlock(i, realRange{})
	}
	r.rasterKnown, r.executable, r.draw.bound, r.read.bound = false, nil, false, false
}

func (r *realContext) setExecutable(e *executable) {
	if r.executable != e {
		r.executable = e
		gl.UseProgram(e.shader.ID)
		enable(gl.PROGRAM_POINT_SIZE, e.sizesPoints)
	}
}

func (r *realContext) setBlock(point int, to realRange) {
	switch old := &r.blocks[point]; {
	case *old == to:
	case to.buffer == nil:
		gl.BindBufferBase(gl.UNIFORM_BUFFER, uint32(point), 0)
	default:
		gl.BindBufferRange(gl.UNIFORM_BUFFER, uint32(point), to.buffer.id, to.offset, to.size)
	}
	r.blocks[point] = to
}

func (r *realContext) setAttribute(index int, to realAttribute) {
	old, location := r.attributes[index], uint32(index)
	if old == to {
		return
	}
	r.attributes[index] = to
	gl.BindVertexBuffer(location, to.buffer.name(), to.offset, int32(to.stride))
	if to.buffer == nil {
		gl.DisableVertexAttribArray(location)
		return
	}
	if old.buffer == nil {
		gl.EnableVertexAttribArray(location)
	}
	if old.buffer == nil || old.divisor != to.divisor {
		gl.VertexBindingDivisor(location, to.divisor)
	}
	if old.arrayFormat != to.arrayFormat && to.integer {
		gl.VertexAttribIFormat(location, int32(to.size), to.kind, 0)
	} else if old.arrayFormat != to.arrayFormat {
		gl.VertexAttribFormat(location, int32(to.size), realType(to.kind), to.normalized, 0)
	}
}

func (r *realContext) setIndices(b *realBuffer) {
	if r.indices != b {
		r.indices = b
		gl.BindBuffer(gl.ELEMENT_ARRAY_BUFFER, b.name())
	}
}

// setUnit binds a texture to one of the lent units. With none, a shader reads opaque black, as from an incomplete one.
func (r *realContext) setUnit(index int, to realUnit) {
	old, unit := &r.units[index], uint32(gpu.FirstLentUnit+index)
	if old.target != to.target || old.texture != to.texture {
		gl.ActiveTexture(gl.TEXTURE0 + unit)
		gl.BindTexture(to.target, to.texture.name())
		gl.ActiveTexture(gl.TEXTURE0 + gpu.EditUnit)
	}
	if old.sampling != to.sampling {
		gl.BindSampler(unit, r.sampler(to.sampling))
	}
	*old = to
}

// bind gives f some images, and reports whether it has changed.
func (f *realFramebuffer) bind(images *[attachments]realImage) (changed bool) {
	if !f.bound {
		f.bound, changed = true, true
		gl.BindFramebuffer(f.target, f.id)
	}
	for i, to := range images {
		if f.attached[i] != to {
			f.attached[i], changed = to, true
			to.attach(f.target, attachmentName(i))
		}
	}
	return changed
}

func (im realImage) attach(framebuffer, attachment uint32) {
	switch t := im.texture; {
	case t == nil:
		gl.FramebufferTexture(framebuffer, attachment, 0, 0)
	case t.target == gl.TEXTURE_3D || t.target == gl.TEXTURE_2D_ARRAY:
		gl.FramebufferTextureLayer(framebuffer, attachment, t.id, int32(im.level), int32(im.layer))
	default:
		gl.FramebufferTexture2D(framebuffer, attachment, t.imageTarget(im.layer), t.id, int32(im.level))
	}
}

func (r *realContext) setDrawBuffers(drawn uint8) {
	if r.draw.drawn == drawn {
		return
	}
	var names [glstream.DrawBuffers]uint32
	for i := range names {
		if drawn&(1<<i) != 0 {
			names[i] = attachmentName(i)
		}
	}
	r.draw.drawn = drawn
	gl.DrawBuffers(int32(len(names)), &names[0])
}

// forgetTexture takes a texture out of the framebuffers, which would keep its memory.
func (r *realContext) forgetTexture(t *realTexture) {
	for _, f := range [...]*realFramebuffer{&r.draw, &r.read} {
		images := f.attached
		for i := range images {
			if images[i].texture == t {
				images[i] = realImage{}
			}
		}
		if images != f.attached {
			f.bind(&images)
		}
	}
}

// forgetBuffer takes a buffer out of the vertex array, which would keep its memory.
func (r *realContext) forgetBuffer(b *realBuffer) {
	for i := range r.attributes {
		if r.attributes[i].buffer == b {
			r.setAttribute(i, realAttribute{})
		}
	}
	if r.indices == b {
		r.setIndices(nil)
	}
}
