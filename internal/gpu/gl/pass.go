package gl

import (
	"image"
	"slices"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// pass implements gpu.Pass. The device reuses a single one.
type pass struct {
	*device
	gpu.Attachments
	framebuffer, array uint32
	batch              batch
	draws              int
	changed            image.Rectangle // the union of the earlier scissors that were drawn in
	drawn              bool            // something has been drawn in the current scissor
	border             []borderStrip   // the saved border of the current scissor

	pipeline  *gpu.Pipeline // nil for the state that Draw expects
	shader    *shader
	writes    bool   // the shader writes to a buffer
	unset     []bool // for each uniform, whether it may still have another client's value
	anyUnset  bool
	mode      uint32
	indices   gpu.Range
	indexSize uint32
	reference uint8
	sampling  [wire.MaxSamplers]sampling // by unit, from firstUnit
}

// sampling is the sampler that this pass has bound to a unit, if any.
type sampling struct {
	protocol.Sampler
	known bool
}

func (d *device) BeginPass(a gpu.Attachments) gpu.Pass {
	p, first := &d.pass, d.pass.device == nil
	if first {
		p.device = d
		gl.GenFramebuffers(1, &p.framebuffer)
		gl.GenVertexArrays(1, &p.array)
		gl.PointParameteri(gl.POINT_SPRITE_COORD_ORIGIN, gl.LOWER_LEFT) // which is row 0, the top
	}
	p.Attachments, p.reference, p.draws = a, 0, 0
	p.changed, p.drawn = image.Rectangle{}, false
	clear(p.sampling[:])
	all := image.Rectangle{Max: a.Size}
	d.bindTarget(a.Color)
	d.setScissor(all)
	if a.Depth != nil { // Color stays the framebuffer that is read
		gl.BindFramebuffer(gl.DRAW_FRAMEBUFFER, p.framebuffer)
		d.bound.framebuffer = nil
		p.attach(a.Color.Texture.ID, a.Depth.ID)
	}
	if a.Samples != nil {
		p.attach(a.Samples.ID, a.Depth.ID)
		if a.Load {
			blit(all)
		}
	}
	p.SetViewport(all)
	bindLoopFlag(a.LoopFlag)
	gl.BindVertexArray(p.array)
	d.bound.program = 0
	if first && d.info.Software {
		makeDynamic()
	}
	return p
}

// makeDynamic changes the bound vertex array six times, after which Mesa no longer merges its attributes by their buffers. The code
// that llvmpipe compiles for a vertex shader then depends on the gpu.Variant alone, and so is the same in a worker.
func makeDynamic() {
	gl.UseProgram(0)
	for i := range 6 {
		if i%2 == 0 {
			gl.EnableVertexAttribArray(0)
		} else {
			gl.DisableVertexAttribArray(0)
		}
		gl.DrawArrays(gl.POINTS, 0, 0)
	}
}

// rebind binds the pass's framebuffers again, if the pass is open.
func (p *pass) rebind() {
	if p.Color.Texture == nil {
		return
	}
	p.bindTarget(p.Color)
	if p.Depth != nil {
		gl.BindFramebuffer(gl.DRAW_FRAMEBUFFER, p.framebuffer)
		p.bound.framebuffer = nil
	}
}

func (*pass) attach(color, depth uint32) {
	gl.FramebufferTexture(gl.DRAW_FRAMEBUFFER, gl.COLOR_ATTACHMENT0, color, 0)
	gl.FramebufferTexture(gl.DRAW_FRAMEBUFFER, gl.DEPTH_STENCIL_ATTACHMENT, depth, 0)
}

func blit(r image.Rectangle) {
	x, y, w, h := box(r)
	gl.BlitFramebuffer(x, y, x+w, y+h, x, y, x+w, y+h, gl.COLOR_BUFFER_BIT, gl.NEAREST)
}

// End resolves only what may have changed.
func (p *pass) End() {
	p.Use(nil)
	p.leaveScissor()
	if p.Samples != nil && !p.changed.Empty() {
		p.bindTarget(p.Color)
		p.setScissor(p.changed)
		gl.BindFramebuffer(gl.READ_FRAMEBUFFER, p.framebuffer)
		blit(p.changed)
	}
	if p.Depth != nil { // the framebuffer would keep its attachments' memory alive
		gl.BindFramebuffer(gl.FRAMEBUFFER, p.framebuffer)
		p.attach(0, 0)
		p.bound.framebuffer = nil
	}
	p.Attachments, p.bound.viewport = gpu.Attachments{}, image.Point{}
}

func (p *pass) Use(next *gpu.Pipeline) {
	p.batch.run()
	if p.pipeline == nil && next == nil {
		return
	}
	if p.pipeline != next {
		p.unbind()
		p.pipeline, p.shader = next, nil
		p.setState()
		if next == nil {
			gl.UseProgram(0)
			return
		}
		p.shader = p.shaders[next.Shader]
		p.writes = slices.ContainsFunc(next.Shader.Info.Bindings, func(b wire.Binding) bool { return b.Writes })
		gl.UseProgram(next.Shader.ID)
		p.setLayout()
	}
	p.unset, p.anyUnset = p.unset[:0], true
	for i := range p.shader.uniforms {
		p.unset = append(p.unset, p.shader.uniforms[i].changed)
	}
}

// unbind removes the pipeline's bindings, so that the next pipeline cannot read them and they keep no memory alive.
func (p *pass) unbind() {
	if p.pipeline == nil {
		return
	}
	for _, c := range p.pipeline.Columns {
		gl.DisableVertexAttribArray(uint32(c.Location))
	}
	for slot := range p.pipeline.State.Vertices {
		gl.BindVertexBuffer(uint32(slot), 0, 0, 0)
	}
	gl.BindBuffer(gl.ELEMENT_ARRAY_BUFFER, 0)
	for i, b := range p.pipeline.Shader.Info.Bindings {
		if unit := p.shader.units[i]; b.Kind >= wire.BindUniform {
			gl.BindBufferBase(blockTarget(b.Kind), unit, 0)
		} else {
			gl.ActiveTexture(gl.TEXTURE0 + unit)
			gl.BindTexture([...]uint32{gl.TEXTURE_2D, gl.TEXTURE_2D_ARRAY, gl.TEXTURE_CUBE_MAP, gl.TEXTURE_2D}[b.Kind], 0)
		}
	}
	gl.ActiveTexture(editUnit)
}

func blockTarget(kind wire.BindingKind) uint32 {
	if kind == wire.BindStorage {
		return gl.SHADER_STORAGE_BUFFER
	}
	return gl.UNIFORM_BUFFER
}

func (p *pass) SetVertices(slot int, r gpu.Range) {
	p.batch.vertices(slot, r, p.pipeline.State.Vertices[slot].Stride)
}

func (p *pass) SetIndices(r gpu.Range, bytesEach int) {
	p.indices, p.indexSize = r, uint32(bytesEach)
	p.batch.indices(r.Buffer)
}

func (p *pass) SetTexture(index int, t *gpu.Texture, s protocol.Sampler) {
	shadow := p.pipeline.Shader.Info.Bindings[index].Kind == wire.BindShadow
	if !shadow {
		s.Compare = protocol.CompareAlways
	} else if s.Compare == protocol.CompareAlways {
		s.Compare = protocol.CompareLessEqual
	}
	unit := p.shader.units[index]
	p.batch.texture(unit, targetOf(t), t.ID)
	if now := &p.sampling[unit-firstUnit]; !now.known || now.Sampler != s {
		*now = sampling{s, true}
		p.batch.sampler(unit, p.sampler(s))
	}
}

func (p *pass) SetBlock(index int, r gpu.Range) {
	p.batch.block(blockTarget(p.pipeline.Shader.Info.Bindings[index].Kind), p.shader.units[index], r)
}

func (p *pass) SetUniform(index int, data []byte) {
	u := &p.shader.uniforms[index]
	u.changed, p.unset[index] = true, false
	p.batch.uniform(u, u.words(data))
}

func (p *pass) SetViewport(r image.Rectangle) {
	p.batch.run()
	gl.Viewport(box(r))
}

func (p *pass) SetScissor(r image.Rectangle) {
	p.batch.run()
	p.leaveScissor()
	p.setScissor(r)
}

func (p *pass) leaveScissor() {
	p.restoreBorder()
	if p.drawn {
		p.changed, p.drawn = p.changed.Union(p.bound.scissor), false
	}
}

func (p *pass) SetStencil(reference uint8) {
	p.batch.run()
	p.reference = reference
	p.setState()
}

func (p *pass) ClearColor(rgba [4]float32) {
	p.drawn = true
	p.clear(func() { gl.ClearBufferfv(gl.COLOR, 0, &rgba[0]) })
}

func (p *pass) ClearDepth(depth float32, stencil uint8) {
	p.clear(func() { gl.ClearBufferfi(gl.DEPTH_STENCIL, 0, depth, int32(stencil)) })
}

// clear calls run without the pipeline's write masks, which also apply to clears.
func (p *pass) clear(run func()) {
	p.saveBorder()
	p.batch.run()
	setMasks(true, true, 0xff)
	run()
	p.setState()
}

func (p *pass) Draw(call *wire.Call, indexed bool) {
	p.saveBorder()
	if p.anyUnset {
		for i, unset := range p.unset {
			if u := &p.shader.uniforms[i]; unset {
				p.batch.uniform(u, u.initial)
				u.changed = false
			}
		}
		p.anyUnset = false
	}
	if p.writes {
		p.beforeWrites()
	}
	p.drawn, p.needsBarrier = true, true
	if indexed {
		p.batch.elements(p.mode, call, uint32(p.indices.Offset)+call.First*p.indexSize, gl.UNSIGNED_SHORT+p.indexSize-2)
	} else {
		p.batch.arrays(p.mode, call)
	}
	const batchDraws = 512 // few enough to stay in the CPU's cache, and to fit one llvmpipe scene
	p.draws++
	if p.draws%batchDraws == 0 {
		p.batch.run()
		p.throttleScenes(true)
	}
}

func (d *device) StreamRange(data []byte) gpu.Range {
	d.pass.batch.run() // the ring's fences must come after the draws that read it
	mem, r := d.stream.take(len(data))
	copy(mem, data)
	return r
}
