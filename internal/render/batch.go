package render

import (
	"image"

	"github.com/gpusrv/gpusrv/internal/driver"
	"github.com/gpusrv/gpusrv/internal/shm"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/resources"
)

// batch is what the quads of one draw call have in common.
type batch struct {
	mesh    *resources.Mesh
	nearest bool
	view    *resources.View // of any of its textures; nil while all quads are solid
	table   bool            // tiles are looked up in the view's table
	notes   note            // the union of its quads' notes
}

// drawRun draws the quads of one command, in as few calls as keep their order.
func (p *pass) drawRun(c *command, notes []note) {
	b := batch{nearest: c.Flags&protocol.DrawNearest != 0}
	if c.Op == protocol.DrawMeshes {
		var err error
		if b.mesh, err = p.client.Mesh(c.Geometry); err != nil {
			p.fail(err)
			return
		}
	}
	empty, start := b, 0
	flush := func(end int) {
		if end > start {
			p.submit(&b, c.quads[start:end], notes[start:end])
		}
		b, start = empty, end
	}
	for i := range c.quads {
		q := &c.quads[i]
		if i-start == maxBatch {
			flush(i)
		}
		if q.Texture == 0 {
			if b.mesh != nil && b.view != nil {
				flush(i)
			}
			b.notes |= notes[i]
			continue
		}
		v, err := p.client.View(q.Texture)
		if s := &q.Source; err == nil && (s.X0 < 0 || s.Y0 < 0 || s.X0 >= s.X1 || s.Y0 >= s.Y1 || int(s.X1) > v.Size.X || int(s.Y1) > v.Size.Y) {
			err = protocol.AsError(protocol.TextureDesc{Width: v.Size.X, Height: v.Size.Y}.CheckRegion(s.Rectangle()), q.Texture)
		}
		if err != nil {
			p.fail(err)
			notes[i] |= noteSkip
			continue
		}
		notes[i] = notes[i]&^(noteSolid-1) | note(v.At.X|v.At.Y<<12)
		table := v.Table != nil && (b.mesh != nil || needsTable(v, q))
		if table && p.worthCutting(&b, v, q, notes[i]) {
			flush(i)
			p.drawInPieces(b, v, q, notes[i])
			start = i + 1
			continue
		}
		if o := b.view; o == nil {
			if b.mesh != nil {
				flush(i)
			}
		} else if o.Body != v.Body || o.Straight != v.Straight || b.table != table || table && o != v {
			flush(i)
		}
		b.view, b.table = v, table
		b.notes |= notes[i]
	}
	flush(len(c.quads))
}

// needsTable reports whether q may sample anything but a flat body.
func needsTable(v *resources.View, q *protocol.Quad) bool {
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
	set(withSoftEdges|withTint, b.mesh == nil && b.notes&noteSoft != 0)
	set(withTint, b.notes&(noteTinted|noteSolid) != 0)
	if v := b.view; v != nil {
		set(withSolids, b.notes&noteSolid != 0)
		set(withTexture, true)
		set(withNearest, b.nearest)
		set(withMipmaps, v.Levels > 1)
		set(withStraight, v.Straight)
		set(withPrecision, v.Body.Format != driver.RGBA8 && v.Body.Format != driver.R8)
		set(withTable, b.table)
		set(withSheet, b.table && v.Sheet != nil)
		set(withTiledBody, v.Tiled)
	}
	return f
}

// submit makes one draw call of quads, or of instances of the batch's mesh.
func (p *pass) submit(b *batch, quads []protocol.Quad, notes []note) {
	p.issue(b, b.features(), quads, shm.Bytes(notes), len(quads))
}

// issue streams quads and what follows them, and draws count of something.
func (p *pass) issue(b *batch, f features, quads []protocol.Quad, tail []byte, count int) {
	if p.clip.Empty() {
		return
	}
	call, uniforms := &p.call, 4
	if p.tilted > 0 {
		f |= withClips
		uniforms += 2 * p.tilted
	}
	var err error
	if call.Program, err = p.program(f); err != nil {
		p.fail(err)
		return
	}
	first := p.dev.Stream(shm.Bytes(quads), tail)
	p.uniforms[2] = [4]float32{float32(first), float32(first + 3*len(quads)), 0, float32(p.tilted)}
	call.Textures = [3]*driver.Texture{}
	if v := b.view; v != nil {
		call.Textures[0] = v.Body
		p.uniforms[2][2] = float32(v.Levels - 1)
		p.uniforms[3] = [4]float32{float32(v.Size.X), float32(v.Size.Y), 1 / float32(v.Body.Size.X), 1 / float32(v.Body.Size.Y)}
		if b.table {
			call.Textures[1], call.Textures[2], uniforms = v.Sheet, v.Table, 20+len(v.First)
			for level, tile := range v.First {
				p.uniforms[20+level][0] = float32(tile)
			}
		}
	}
	call.Uniforms = p.uniforms[:uniforms]
	if m := b.mesh; m != nil {
		call.Vertices, call.Indices, call.Count, call.Instances = m.Vertices(), m.Buffer, m.Desc.Indices, count
	} else {
		call.Vertices, call.Indices, call.Count, call.Instances = driver.Range{}, p.corners, 6*count, 1
	}
	p.dev.Draw(call)
	p.calls++
}

func pixels(r image.Rectangle) int { return r.Dx() * r.Dy() }
