package resources

import (
	"cmp"
	"image"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Painter is something to draw into a texture.
type Painter interface {
	// SetTarget tells the painter what it will draw into.
	SetTarget(wire.TextureDesc)
	// Samples reports whether the painter reads a texture.
	Samples(wire.Handle) bool
	// Touches calls touch with rectangles that cover all that the painter may change.
	Touches(bounds image.Rectangle, touch func(image.Rectangle))
	// Paint draws what falls inside area onto dst, moved by offset. It may be
	// called for several areas. It may pause between draw calls, if it then looks up
	// again all but dst and what it has borrowed.
	Paint(dst gpu.Surface, area image.Rectangle, offset image.Point) error
}

// Draw has p draw into a texture, which is a write like any other.
func (c *textureHandles) Draw(h wire.Handle, p Painter) error {
	defer c.maintain()
	sl, err := c.lookupImage(h, false)
	if err != nil {
		return err
	}
	spiller, old := c.textures.spiller, sl.texture()
	if old.desc.Straight {
		return wire.Errorf(protocol.CodeInvalid, "a texture with straight alpha cannot be drawn into")
	}
	if old.holders() == 1 {
		spiller.prefetch(old)
	}
	defer c.index.markBusy(old).end()
	p.SetTarget(old.desc)
	if h.Kind() == wire.KindTexture && p.Samples(h) {
		// With a second holder, the old pixels stay as they are for p to read.
		c.index.retain(old)
		c.drawSource = *sl
		defer func() {
			c.drawSource = slot{}
			c.index.release(old)
		}()
	}
	if !old.standsAlone() || old.leaves != nil || old.desc.Mipmaps || !c.index.isExclusive(old) {
		return c.drawTiles(sl, p)
	}
	// This is the usual frame, in which nothing depends on which tiles change.
	if err := spiller.makeResident(old, false); err != nil {
		return err
	}
	defer c.index.lockOnDevice(old).end()
	c.beginChange(sl, true)
	return p.Paint(gpu.Surface{Texture: old.body.texture}, old.desc.Bounds(), image.Point{})
}

// drawTiles makes the tiles that p touches writable, and has p draw into them.
func (c *textureHandles) drawTiles(sl *slot, p Painter) error {
	levels := sl.texture().levels()
	top := newDamage(levels[0])
	var largest image.Rectangle // most draws fall within a background
	p.Touches(top.bounds(), func(r image.Rectangle) {
		if !r.In(largest) {
			top.add(r)
			if texels(r) > texels(largest) {
				largest = r
			}
		}
	})
	if len(top.parts) == 0 {
		return p.Paint(gpu.Surface{}, image.Rectangle{}, image.Point{}) // only for p's errors
	}
	plan := top.withMipmaps(levels)
	if err := c.makeWritable(sl, textureWrite{plan: plan, draws: true, mode: mayPause}); err != nil {
		return err
	}
	t := sl.texture()
	defer c.index.markBusy(t).end()
	if sl.target {
		c.index.setLeaves(t, nil)
	}
	if t.standsAlone() { // all that p is able to change is hashed again, so no key depends on Touches being right
		top.add(top.union())
		plan = top.withMipmaps(levels)
		t.forgetLeaves(top)
		if err := c.textures.spiller.makeResident(t, false); err != nil {
			return err
		}
		defer c.index.lockOnDevice(t).end()
	}
	w, err := c.textures.newMipScratch(t.desc, plan, !t.standsAlone())
	if err != nil {
		return err
	}
	defer w.close()
	err = w.paint(t, p)
	w.refreshMipmaps(t)
	return err
}

// paint has p draw into the damaged tiles of t. If those are stored apart, it copies each group
// of them into a scratch texture for p, and back.
func (w mipScratch) paint(t *texture, p Painter) (first error) {
	if w.groups[0] == nil {
		return p.Paint(gpu.Surface{Texture: t.body.texture}, w.plan[0].union(), image.Point{})
	}
	for _, g := range w.groups[0] {
		joined := w.out.piece(g.bounds)
		for tile := range t.piecesToWrite(w.plan[0], g) {
			w.copyPiece(joined, tile)
		}
		first = cmp.Or(first, p.Paint(joined.surface, g.bounds, joined.offset))
		for tile := range t.piecesToWrite(w.plan[0], g) {
			w.copyPiece(tile, joined)
		}
		w.clock.endBand(mayPause, 2*texels(g.bounds)*t.desc.Format.Bytes())
	}
	return first
}

// Freeze makes a target an ordinary texture, to be merged with an equal one.
func (c *textureHandles) Freeze(h wire.Handle) error {
	sl, err := c.lookup(h, wire.KindTexture)
	if err != nil {
		return err
	}
	sl.target = false
	if t := sl.texture(); t.kind == kindTarget {
		t.kind = kindTexture
		c.merger.schedule(t)
	}
	return nil
}

// FreezeWritten is Freeze for a new target whose device texture has been written directly.
func (c *textureHandles) FreezeWritten(h wire.Handle) error {
	sl, err := c.lookup(h, wire.KindTexture)
	if err != nil {
		return err
	}
	t := sl.texture()
	t.confined = true
	if t.desc.Mipmaps {
		defer c.index.markBusy(t).end()
		w, err := c.textures.newMipScratch(t.desc, damageTo(t.desc, t.desc.Bounds()), false)
		if err != nil {
			return err
		}
		w.refreshMipmaps(t)
		w.close()
	}
	return c.Freeze(h)
}
