package resources

import (
	"image"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Painter is something to draw into a texture.
type Painter interface {
	// Aim tells it what it will draw into.
	Aim(wire.TextureDesc)
	// Samples reports whether it reads the texture.
	Samples(wire.Handle) bool
	// Touches calls touch with rectangles that cover all that it may change.
	Touches(bounds image.Rectangle, touch func(image.Rectangle))
	// Paint draws what falls inside area onto dst, moved by offset. It may be
	// called for several areas. It may pause between draw calls, if it then looks up
	// again all but dst and what it has borrowed.
	Paint(dst gpu.Surface, area image.Rectangle, offset image.Point) error
}

// Draw has p draw into a texture, which is a write like any other.
func (c *Client) Draw(h wire.Handle, p Painter) error {
	s := c.store
	defer s.Tidy()
	sl, err := c.lookupImage(h, false)
	if err != nil {
		return err
	}
	old := sl.content
	if old.desc.Straight {
		return wire.Errorf(protocol.CodeInvalid, "a texture with straight alpha cannot be drawn into")
	}
	if old.holders() == 1 {
		s.prefetch(old)
	}
	defer s.leave(s.occupy(old))
	p.Aim(old.desc)
	if h.Kind() == wire.KindTexture && p.Samples(h) {
		// With a second holder, the old pixels stay as they are for p to read.
		s.index.Retain(old.entry)
		c.before = *sl
		defer func() {
			c.before = slot{}
			s.release(old)
		}()
	}

	bounds := old.desc.Bounds()
	if old.standsAlone() && old.leaves == nil && !old.desc.Mipmaps && s.soleHolder(old) {
		if err := s.bring(old, false); err != nil {
			return err
		}
		defer s.unfix(s.fix(old))
		c.changing(sl, true) // the usual frame: nothing depends on which tiles change
		return p.Paint(gpu.Surface{Texture: old.body.texture}, bounds, image.Point{})
	}

	levels := levelsOf(textureShape(old.desc))
	top := newDamage(levels[0])
	var largest image.Rectangle // most draws fall within a background
	p.Touches(bounds, func(r image.Rectangle) {
		if !r.In(largest) {
			top.add(r)
			if r.Dx()*r.Dy() > largest.Dx()*largest.Dy() {
				largest = r
			}
		}
	})
	if len(top.parts) == 0 {
		return p.Paint(gpu.Surface{}, image.Rectangle{}, image.Point{}) // only for its errors
	}
	plan := spread(top, levels)
	if err := c.makeWritable(sl, change{plan: plan, draws: true, pace: pausing}); err != nil {
		return err
	}
	t := sl.content
	defer s.leave(s.occupy(t))
	if sl.target {
		s.setLeaves(t, nil)
	}
	if t.standsAlone() { // all that p is let change is hashed again, so no key rests on its reckoning
		top.add(top.around())
		plan = spread(top, levels)
		t.forgetLeaves(top)
		if err := s.bring(t, false); err != nil {
			return err
		}
		defer s.unfix(s.fix(t))
	}
	w, err := s.openWorkshop(t.desc, plan, !t.standsAlone())
	if err != nil {
		return err
	}
	defer s.closeWorkshop(w)
	err = s.paint(t, w, p)
	s.refreshMipmaps(t, w)
	return err
}

// paint draws into the damaged tiles. Where those lie apart, each block of them
// is brought together for it.
func (s *Store) paint(c *content, w workshop, p Painter) error {
	if w.blocks[0] == nil {
		return p.Paint(gpu.Surface{Texture: c.body.texture}, w.plan[0].around(), image.Point{})
	}
	var first error
	for _, b := range w.blocks[0] {
		easel := piece{w.out.Surface, b.bounds, b.bounds.Min.Mul(-1)}
		for tile := range c.sinks(w.plan[0], b) {
			s.copyPiece(easel, tile)
		}
		if err := p.Paint(easel.surface, b.bounds, easel.offset); first == nil {
			first = err
		}
		for tile := range c.sinks(w.plan[0], b) {
			s.copyPiece(tile, easel)
		}
		s.moved(pausing, 2*texels(b.bounds)*c.desc.Format.Bytes())
	}
	return first
}

// Freeze makes a target an ordinary texture, to be merged with an equal one.
func (c *Client) Freeze(h wire.Handle) error {
	sl, err := c.lookup(h, wire.KindTexture)
	if err != nil {
		return err
	}
	sl.target = false
	if t := sl.content; t.kind == kindTarget {
		t.kind = kindTexture
		c.store.unsettle(t)
	}
	return nil
}

// Filled is Freeze for a new target whose one texture has been written directly.
func (c *Client) Filled(h wire.Handle) error {
	sl, err := c.lookup(h, wire.KindTexture)
	if err != nil {
		return err
	}
	sl.content.confined = true
	if t := sl.content; t.desc.Mipmaps {
		s := c.store
		defer s.leave(s.occupy(t))
		w, err := s.openWorkshop(t.desc, t.damageTo(t.desc.Bounds()), false)
		if err != nil {
			return err
		}
		s.refreshMipmaps(t, w)
		s.closeWorkshop(w)
	}
	return c.Freeze(h)
}
