package render

import (
	"cmp"
	"image"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// batch is what the quads of one draw call have in common.
type batch struct {
	mesh     *resources.Mesh
	nearest  bool
	view     *resources.View // of any of its textures; nil while all quads are solid
	table    bool            // tiles are looked up in the view's table
	notes    note            // the union of its quads' notes
	tint     [4]uint8        // if set, the colour of all of its quads unless they are noted as tinted
	paint    *paint
	pieces   bool // it is one quad, to be cut around its texture's patches
	from, to int  // the mesh's indices that are drawn; 0 and 0 for all
	// backdrop is the atlas page of a painted shape, whose view is its pattern's, or
	// else what is under a layer that the shader blends.
	backdrop *gpu.Texture
}

// drawQuads draws the quads of one command, in as few calls as keep their order. It gathers
// each batch afresh, since textures may move while it pauses.
func (p *pass) drawQuads(c *command, textures []wire.Handle) {
	var begun progress
	for done := 0; p.goOn(); {
		if done < len(textures) {
			p.client.Fetch(p.source(c, textures[done]))
		}
		b := batch{nearest: c.Flags&wire.DrawNearest != 0}
		if c.Op == wire.DrawMeshes {
			var err error
			b.mesh, err = p.mesh(c)
			if err != nil {
				p.fail(err)
				return
			}
		}
		quads := c.quads[done:min(done+maxBatch, len(c.quads))]
		if len(quads) > 0 {
			done += p.drawSome(c, &b, quads[:p.gather(c, &b, quads, textures[done:])], &begun)
		}
		if done == len(c.quads) {
			return
		}
	}
}

// gather fills b in for as many of the first quads as can be drawn together, which is at least one.
func (p *pass) gather(c *command, b *batch, quads []quad, textures []wire.Handle) int {
	p.corners.forget()
	for i := range quads {
		q := &quads[i]
		if k := p.corners.find(textures[i]); k != nil && inside(&q.Source, image.Pt(int(k.width), int(k.height))) {
			q.note = q.note&^(noteSolid-1) | note(k.x) | note(k.y)<<12
			b.notes |= q.note
			continue
		}
		if textures[i] == 0 {
			if b.mesh != nil && b.view != nil {
				return i
			}
			b.notes |= q.note
			continue
		}
		v := p.readyView(c, textures[i])
		if v == nil || !inside(&q.Source, v.Size) {
			if i > 0 && p.client.IsSpilled(p.source(c, textures[i])) { // the batch's own may have to make room for it
				return i
			}
			v = p.view(c, textures[i], q)
			if v == nil {
				q.note |= noteSkip
				continue
			}
		}
		q.note = q.note&^(noteSolid-1) | note(v.At.X|v.At.Y<<12)
		table := v.Table != nil && (b.mesh != nil || needsTable(v, q))
		if table && p.worthCutting(b, v, q) {
			if i == 0 {
				b.view, b.notes, b.pieces = v, q.note, true
			}
			return max(i, 1)
		}
		if o := b.view; o == nil {
			if b.mesh != nil && i > 0 {
				return i
			}
		} else if !alike(o, v) || b.table != table || table && o != v {
			return i
		}
		b.view, b.table = v, table
		if v.Table == nil {
			p.corners.keep(textures[i], v)
		}
		b.notes |= q.note
	}
	return len(quads)
}

// alike reports whether one draw call can sample both.
func alike(a, b *resources.View) bool {
	return a.Body == b.Body && a.Straight == b.Straight && a.Space == b.Space
}

// readyView returns nil if the texture needs view.
func (p *pass) readyView(c *command, texture wire.Handle) *resources.View {
	if c.pinned {
		return p.list.pins[texture-1].ReadyView()
	}
	return p.client.ReadyView(texture)
}

func inside(r *wire.Rect, size image.Point) bool {
	return r.X0|r.Y0 >= 0 && r.X0 < r.X1 && r.Y0 < r.Y1 && int(r.X1) <= size.X && int(r.Y1) <= size.Y
}

func (p *pass) mesh(c *command) (*resources.Mesh, error) {
	if c.pinned {
		return c.mesh.Mesh()
	}
	return p.client.Mesh(c.Object)
}

// bounds is that of a command's mesh, wherever that lies.
func (p *pass) bounds(c *command) (resources.Box, error) {
	if c.pinned {
		return c.mesh.Bounds, nil
	}
	return p.client.Bounds(c.Object)
}

func (p *pass) lookUp(texture wire.Handle, pin *resources.Pin) (*resources.View, error) {
	if pin != nil {
		return pin.View()
	}
	return p.client.View(texture)
}

// source returns a quad's texture as a handle, or else as a pin.
func (p *pass) source(c *command, texture wire.Handle) (wire.Handle, *resources.Pin) {
	if c.pinned && texture != 0 {
		return 0, p.list.pins[texture-1]
	}
	return texture, nil
}

// view returns nil, having noted why, if q cannot sample the texture.
func (p *pass) view(c *command, texture wire.Handle, q *quad) *resources.View {
	texture, pin := p.source(c, texture)
	v, err := p.lookUp(texture, pin)
	if err == nil && !inside(&q.Source, v.Size) {
		err = wire.TextureDesc{Width: v.Size.X, Height: v.Size.Y}.CheckRegion(q.Source.Rectangle())
	}
	if err != nil {
		p.fail(wire.AsError(err, texture))
		return nil
	}
	return v
}

// needsTable reports whether q may sample anything but a flat body.
func needsTable(v *resources.View, q *quad) bool {
	const fewPatches = 32 // more are not worth searching for each quad
	if v.Tiled || v.Levels > 1 || len(v.Patched) > fewPatches {
		return true
	}
	for _, patch := range v.Patched {
		if patch.Overlaps(q.Source.Rectangle()) {
			return true
		}
	}
	return false
}

func (b *batch) features() features {
	var f features
	set := func(feature features, on bool) {
		if on {
			f |= feature
		}
	}
	set(withMesh|withFilter|withTint, b.mesh != nil)
	set(withFilter, b.notes&noteFiltered != 0)
	set(withSoftEdges|withTint, b.mesh == nil && b.notes&(noteSoft|noteSlanted) != 0)
	set(withTint, b.notes&(noteTinted|noteSolid) != 0)
	set(withOneTint, b.tint != [4]uint8{} && f&withTint == 0)
	set(withBlendMode, b.backdrop != nil && b.paint == nil)
	if b.paint != nil {
		set(withSolids, true)
		set(withPattern, b.paint.Kind == wire.PaintImage)
		set(withGradient, b.paint.Kind != wire.PaintImage)
		set(withRadial, b.paint.Kind == wire.PaintRadial)
	}
	if v := b.view; v != nil {
		set(withSolids, b.notes&noteSolid != 0)
		set(withTexture, true)
		set(withNearest, b.nearest)
		set(withMipmaps, v.Levels > 1)
		set(withMask, v.Mask)
		set(withStraight, v.Straight)
		set(withPrecision, v.Body.Format != gpu.RGBA8 && v.Body.Format != gpu.R8)
		set(withTable, b.table)
		set(withSheet, b.table && v.Sheet != nil)
		set(withTiledBody, v.Tiled)
	}
	return f
}

// submit makes one draw call of quads, or of instances of the batch's mesh.
func (p *pass) submit(b *batch, quads []quad) {
	if b.pieces {
		p.drawInPieces(*b, &quads[0])
		return
	}
	p.issue(b, b.features(), shm.Bytes(quads), nil, len(quads))
}

// issue draws count quads or stamps, or one quad in count pieces.
func (p *pass) issue(b *batch, f features, records []byte, pieces []wire.Rect, count int) {
	if p.clip.Empty() {
		return
	}
	call, uniforms, extra := &p.call, 5, shm.Bytes(pieces)
	if p.tilted > 0 {
		f |= withClips
		uniforms += 2 * p.tilted
	}
	if p.mask.index != 0 {
		f |= withClipMask
		p.uniforms[uniformMask] = [4]float32{float32(p.mask.corner.X), float32(p.mask.corner.Y)}
	}
	if b.view != nil {
		p.uniforms[uniformColor][0] = float32(b.view.Space)
	}
	p.uniforms[uniformColor][1] = float32(p.space)
	if p.space != protocol.SRGB || b.view != nil && b.view.Space != p.space {
		f |= withConvert
	}
	var err error
	call.Program, err = p.program(f)
	if err != nil {
		p.fail(err)
		return
	}
	if b.paint != nil {
		extra = shm.Bytes(b.paint.stops)
	}
	first := p.dev.Stream(records, extra)
	p.uniforms[2] = [4]float32{float32(first), 0, float32(p.tilted), float32(first + len(records)/16)}
	t := b.tint
	p.uniforms[4] = [4]float32{float32(t[0]) / 0xff, float32(t[1]) / 0xff, float32(t[2]) / 0xff, float32(t[3]) / 0xff}
	call.Textures = gpu.Textures{3: b.backdrop, 4: p.mask.texture}
	if v := b.view; v != nil {
		call.Textures[0] = v.Body
		if f&withStamps != 0 {
			call.Textures[gpu.NearestBinding] = v.Body
		}
		p.uniforms[2][1] = float32(v.Levels - 1)
		p.uniforms[3] = [4]float32{float32(v.Size.X), float32(v.Size.Y), 1 / float32(v.Body.Size.X), 1 / float32(v.Body.Size.Y)}
		if b.table {
			call.Textures[1], call.Textures[2], uniforms = v.Sheet, v.Table, 21+len(v.First)
			for level, tile := range v.First {
				p.uniforms[21+level][0] = float32(tile)
			}
		}
	}
	if f >= withGradient {
		uniforms = uniformCount
	}
	call.Uniforms = p.uniforms[:uniforms]
	if m := b.mesh; m != nil {
		call.Vertices, call.Indices, call.Instances = m.Vertices(), m.Buffer, count
		call.First, call.Count = b.from, cmp.Or(b.to, m.Desc.Indices)-b.from
	} else {
		call.Vertices, call.Indices, call.First, call.Count, call.Instances = gpu.Range{}, p.indices, 0, 6*count, 1
	}
	p.dev.Draw(call)
	p.list.calls++
}

func pixels(r image.Rectangle) int { return r.Dx() * r.Dy() }
