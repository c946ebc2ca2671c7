package resources

import (
	"image"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// WriteTexture replaces a region with packed pixels, for this handle alone.
func (c *Client) WriteTexture(h wire.Handle, region image.Rectangle, format protocol.Format, pix []byte) error {
	s := c.store
	defer s.Tidy()
	sl, err := c.lookup(h, wire.KindTexture)
	if err != nil {
		return err
	}
	desc := sl.content.desc
	if err := desc.CheckRegion(region); err != nil {
		return err
	}
	if format != desc.Format {
		return wire.Errorf(protocol.CodeInvalid, "%v pixels cannot be written to an %v texture", format, desc.Format)
	}
	defer s.leave(s.occupy(sl.content))
	w, err := s.openWorkshop(desc, sl.content.damageTo(region), false)
	if err != nil {
		return err
	}
	defer s.closeWorkshop(w)
	if err := c.makeWritable(sl, change{plan: w.plan, replaces: region, pace: pausing}); err != nil {
		return err
	}
	defer s.leave(s.occupy(sl.content))
	c.countUpload(s.upload(sl.content, w, region, pix), len(pix) < MinSharedBytes)
	return nil
}

// change is what is about to happen to a texture.
type change struct {
	plan     []damage
	replaces image.Rectangle // old pixels inside this need not be kept
	draws    bool            // it is drawn into, which an atlas page cannot be
	pace     pace
}

// makeWritable leaves sl with content whose damaged tiles nobody else can see.
// This is copy-on-write: a sole holder keeps its content; another gets patches,
// or a whole copy where patches would be over half of one. If it fails, nothing
// has changed. The content is busy.
func (c *Client) makeWritable(sl *slot, ch change) error {
	s, old := c.store, sl.content
	sole := s.soleHolder(old)
	small := texels(ch.replaces)*old.desc.Format.Bytes() < MinSharedBytes // a draw replaces nothing
	confined := small || old.confined && ch.replaces != old.desc.Bounds()
	// Another holder of these patches could tell from its own statistics which of them are overwritten.
	revealing := confined && !sole && old.base != nil && !old.confined
	next, err := old, c.checkParting(old)
	switch {
	case err != nil:
	case sole && old.base == nil && (!ch.draws || !old.body.small):
	case !revealing && s.worthPatching(old, ch.plan):
		if !sole {
			next = c.newPatches(old)
		}
		err = s.ownTiles(next, ch, c)
		if err != nil && !sole {
			s.release(next)
		}
	default:
		next, err = s.flatCopy(old, ch)
	}
	if err != nil {
		return err
	}
	if next != old {
		c.hold(sl, next)
	}
	c.changing(sl, confined)
	next.forgetLeaves(ch.plan[0])
	return nil
}

func (c *content) forgetLeaves(top damage) {
	if c.leaves != nil {
		for tile := range top.parts {
			c.leaves[tile] = dedupe.Key{}
		}
	}
}

// worthPatching reports whether c, after the plan, is at most half patches.
// Beyond that the saving is small, and drawing is slower than from a flat copy.
func (s *Store) worthPatching(c *content, plan []damage) bool {
	if s.config.WholeCopies || c.root().body.small {
		return false
	}
	cells := len(c.patches)
	for _, d := range plan {
		for tile := range d.parts {
			if c.patches[tile] == nil {
				cells++
			}
		}
	}
	shape := textureShape(c.desc)
	return 2*int64(cells)*cellBytes(shape.Format) <= shape.Bytes()
}

// ownTiles gives c, which is patches, a cell of its own for each damaged tile.
func (s *Store) ownTiles(c *content, ch change, writer *Client) error {
	f := c.base.family
	owns := func(tile int) bool { return c.patches[tile] != nil && c.patches[tile].refs == 1 }
	missing := 0
	for _, d := range ch.plan {
		for tile := range d.parts {
			missing += flag(!owns(tile))
		}
	}
	if err := s.reserveCells(c.base, missing); err != nil {
		return err
	}
	// Before any pause, in which others could find c or take the free cells.
	defer s.leave(s.occupy(c))
	s.index.Forget(c.entry)
	c.version++
	fresh := make(map[int]*cell, missing)
	for _, d := range ch.plan {
		for tile := range d.parts {
			if owns(tile) {
				f.forget(c.patches[tile])
				c.patches[tile].id.writer = writer.tag
			} else {
				fresh[tile] = f.newCell(tile, writer)
			}
		}
	}
	var copied int64
	for _, d := range ch.plan {
		for tile := range d.parts {
			if fresh[tile] == nil {
				continue
			}
			extent := d.extent(tile)
			old := c.piece(d.level, tile, extent)
			c.setPatch(tile, fresh[tile])
			if d.index > 0 || !extent.In(ch.replaces) {
				s.copyPiece(c.piece(d.level, tile, extent), old)
				bytes := texels(extent) * c.desc.Format.Bytes()
				copied += int64(bytes)
				s.moved(ch.pace, bytes)
			}
		}
	}
	s.countCopy(copied)
	return nil
}

// flatCopy returns a copy of c with a body of its own, and one reference.
func (s *Store) flatCopy(c *content, ch change) (*content, error) {
	flat, err := s.newBody(c, ch.draws, ch.pace)
	if err != nil {
		return nil, err
	}
	defer s.leave(s.occupy(flat))
	if c.base != nil {
		s.counters.Flattenings++
	}
	if ch.replaces == c.desc.Bounds() {
		return flat, nil
	}
	for _, l := range levelsOf(textureShape(c.desc)) {
		if flat.body.tiled {
			for tile, extent := range l.tiles(l.bounds()) {
				s.copyPiece(flat.piece(l, tile, extent), c.piece(l, tile, extent))
				s.moved(ch.pace, texels(extent)*c.desc.Format.Bytes())
			}
			continue
		}
		s.copyLevel(ch.pace, c, l, func(area image.Rectangle) piece { return flat.piece(l, 0, area) })
	}
	s.countCopy(c.logical)
	s.setLeaves(flat, c.knownLeaves())
	return flat, nil
}

func (s *Store) countCopy(bytes int64) {
	if bytes > 0 {
		s.counters.Copies++
		s.counters.CopiedBytes += bytes
	}
}
