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
	view     *resources.View // the view of any of its textures; nil while all quads are solid
	table    bool            // tiles are looked up in the view's table
	flags    quadFlags       // the union of its quads' flags
	tint     [4]uint8        // if set, the colour of all of its quads, unless flagTinted is set
	paint    *paint
	pieces   bool // it is one quad, to be cut around its texture's patches
	from, to int  // the mesh's indices that are drawn; 0 and 0 for all
	// backdrop is the atlas page of a painted shape (view is then the pattern's), or a copy of what is under a layer
	// that the shader blends.
	backdrop *gpu.Texture
}

// drawQuads draws one command's quads in as few calls as keep their order. Textures may move during a pause, so it
// gathers each batch afresh.
func (p *painter) drawQuads(c *command, textures []wire.Handle) {
	var begun progress
	for done := 0; p.checkpoint(); {
		if done < len(textures) {
			p.client.Prefetch(p.source(c, textures[done]))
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

// gather fills in b for the longest prefix of quads that one call can draw, and returns its length, which is at least
// 1.
func (p *painter) gather(c *command, b *batch, quads []quad, textures []wire.Handle) int {
	p.views.reset()
	for i := range quads {
		q := &quads[i]
		if k := p.views.find(textures[i]); k != nil && inside(&q.Source, image.Pt(int(k.width), int(k.height))) {
			q.flags = q.flags&^(flagSolid-1) | quadFlags(k.x) | quadFlags(k.y)<<12
			b.flags |= q.flags
			continue
		}
		if textures[i] == 0 {
			if b.mesh != nil && b.view != nil {
				return i
			}
			b.flags |= q.flags
			continue
		}
		v := p.readyView(c, textures[i])
		if v == nil || !inside(&q.Source, v.Size) {
			if i > 0 && p.client.IsSpilled(p.source(c, textures[i])) { // loading it may evict the batch's other textures
				return i
			}
			v = p.view(c, textures[i], q)
			if v == nil {
				q.flags |= flagSkip
				continue
			}
		}
		q.flags = q.flags&^(flagSolid-1) | quadFlags(v.At.X|v.At.Y<<12)
		table := v.Table != nil && (b.mesh != nil || needsTable(v, q))
		if table && p.shouldCut(b, v, q) {
			if i == 0 {
				b.view, b.flags, b.pieces = v, q.flags, true
			}
			return max(i, 1)
		}
		if o := b.view; o == nil {
			if b.mesh != nil && i > 0 {
				return i
			}
		} else if !sameBinding(o, v) || b.table != table || table && o != v {
			return i
		}
		b.view, b.table = v, table
		if v.Table == nil {
			p.views.put(textures[i], v)
		}
		b.flags |= q.flags
	}
	return len(quads)
}

// sameBinding reports whether one draw call can sample both views.
func sameBinding(a, b *resources.View) bool {
	return a.Body == b.Body && a.Straight == b.Straight && a.Space == b.Space
}

// readyView returns nil if the texture must be loaded or checked by view first.
func (p *painter) readyView(c *command, texture wire.Handle) *resources.View {
	if c.pinned {
		return p.list.pins[texture-1].ReadyView()
	}
	return p.client.ReadyView(texture)
}

func inside(r *wire.Rect, size image.Point) bool {
	return r.X0|r.Y0 >= 0 && r.X0 < r.X1 && r.Y0 < r.Y1 && int(r.X1) <= size.X && int(r.Y1) <= size.Y
}

func (p *painter) mesh(c *command) (*resources.Mesh, error) {
	if c.pinned {
		return c.mesh.Mesh()
	}
	return p.client.Mesh(c.Object)
}

// meshBounds returns the bounds of a command's mesh without making the mesh resident.
func (p *painter) meshBounds(c *command) (resources.Box, error) {
	if c.pinned {
		return c.mesh.Bounds, nil
	}
	return p.client.Bounds(c.Object)
}

func (p *painter) lookUp(texture wire.Handle, pin *resources.Pin) (*resources.View, error) {
	if pin != nil {
		return pin.View()
	}
	return p.client.View(texture)
}

// source returns a quad's texture as a handle, or else as a pin.
func (p *painter) source(c *command, texture wire.Handle) (wire.Handle, *resources.Pin) {
	if c.pinned && texture != 0 {
		return 0, p.list.pins[texture-1]
	}
	return texture, nil
}

// view records an error and returns nil if q cannot sample the texture.
func (p *painter) view(c *command, texture wire.Handle, q *quad) *resources.View {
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

// features returns the shader variant that draws b.
func (b *batch) features() features {
	var f features
	set := func(feature features, on bool) {
		if on {
			f |= feature
		}
	}
	set(withMesh|withFilter|withTint, b.mesh != nil)
	set(withFilter, b.flags&flagFiltered != 0)
	set(withSoftEdges|withTint, b.mesh == nil && b.flags&(flagSoft|flagSlanted) != 0)
	set(withTint, b.flags&(flagTinted|flagSolid) != 0)
	set(withOneTint, b.tint != [4]uint8{} && f&withTint == 0)
	set(withBlendMode, b.backdrop != nil && b.paint == nil)
	if b.paint != nil {
		set(withSolids, true)
		set(withPattern, b.paint.Kind == wire.PaintImage)
		set(withGradient, b.paint.Kind != wire.PaintImage)
		set(withRadial, b.paint.Kind == wire.PaintRadial)
	}
	if v := b.view; v != nil {
		set(withSolids, b.flags&flagSolid != 0)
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
func (p *painter) submit(b *batch, quads []quad) {
	if b.pieces {
		p.drawInPieces(*b, &quads[0])
		return
	}
	p.issue(b, b.features(), shm.Bytes(quads), nil, len(quads))
}

// issue draws count quads or blits, or one quad in count pieces.
func (p *painter) issue(b *batch, f features, records []byte, pieces []wire.Rect, count int) {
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
		if f&withBlits != 0 {
			call.Textures[gpu.NearestBinding] = v.Body
		}
		p.uniforms[2][1] = float32(v.Levels - 1)
		p.uniforms[uniformColor][0] = float32(v.Space)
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
