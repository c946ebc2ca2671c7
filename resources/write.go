package resources

import (
	"image"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// WriteTexture replaces a region with packed pixels, for this handle alone.
func (c *textureHandles) WriteTexture(h wire.Handle, region image.Rectangle, format protocol.Format, pix []byte) error {
	defer c.maintain()
	sl, err := c.lookup(h, wire.KindTexture)
	if err != nil {
		return err
	}
	desc := sl.texture().desc
	if err := desc.CheckRegion(region); err != nil {
		return err
	}
	if format != desc.Format {
		return wire.Errorf(protocol.CodeInvalid, "%v pixels cannot be written to an %v texture", format, desc.Format)
	}
	defer c.index.markBusy(sl.content).end()
	w, err := c.textures.newMipScratch(desc, damageTo(desc, region), false)
	if err != nil {
		return err
	}
	defer w.close()
	if err := c.makeWritable(sl, textureWrite{plan: w.plan, replaces: region, mode: mayPause}); err != nil {
		return err
	}
	defer c.index.markBusy(sl.content).end()
	c.countUpload(c.textures.upload(sl.texture(), w, region, pix), len(pix) < MinSharedBytes)
	return nil
}

// upload writes the damaged tiles of t, which is busy, from the packed pixels of region, and returns their bytes.
func (s *textureStore) upload(t *texture, w mipScratch, region image.Rectangle, pix []byte) (bytes int) {
	top, texel := w.plan[0], t.desc.Format.Bytes()
	write := func(p piece) {
		rows, stride := rowsOf(pix, region, p.part, texel)
		s.writePixels(p.surface, p.stored(), rows, stride)
		bytes += texels(p.part) * texel
	}
	if t.base == nil && !t.body.tiled {
		for area := range s.clock.rectBands(mayPause, region, texel) {
			write(t.piece(top.level, 0, area))
		}
	} else {
		for tile, part := range top.parts {
			write(t.piece(top.level, tile, part))
			s.clock.endBand(mayPause, texels(part)*texel)
		}
	}
	w.refreshMipmaps(t)
	return bytes
}

// textureWrite describes a write or a draw that is about to change a texture.
type textureWrite struct {
	plan     []damage
	replaces image.Rectangle // old pixels inside this need not be kept
	draws    bool            // the texture is drawn into, which an atlas page cannot be
	mode     pauseMode
}

// makeWritable is copyOnWrite for the damaged tiles of a busy texture. An exclusive holder keeps its
// texture. Any other holder gets patches, or a whole copy where patches would be over half of one.
func (c *textureHandles) makeWritable(sl *slot, w textureWrite) error {
	s, old := c.textures, sl.texture()
	small := texels(w.replaces)*old.desc.Format.Bytes() < MinSharedBytes // a draw replaces nothing
	confined := small || old.confined && w.replaces != old.desc.Bounds()
	err := c.copyOnWrite(sl, confined, func(exclusive bool) (content, error) {
		// Another holder of these patches could tell from its own statistics which of them are overwritten.
		revealing := confined && !exclusive && old.base != nil && !old.confined
		switch {
		case exclusive && old.base == nil && (!w.draws || !old.body.small):
			return old, nil
		case revealing || !s.worthPatching(old, w.plan):
			return s.flatCopy(old, w)
		case exclusive:
			return old, s.ownTiles(old, w, c.tag)
		}
		next := s.newPatches(old, c.tag)
		err := s.ownTiles(next, w, c.tag)
		if err != nil {
			c.index.release(next)
		}
		return next, err
	})
	if err == nil {
		sl.texture().forgetLeaves(w.plan[0])
	}
	return err
}

// worthPatching reports whether t, after the plan, is at most half patches.
// Beyond that the saving is small, and drawing is slower than from a flat copy.
func (s *textureStore) worthPatching(t *texture, plan []damage) bool {
	if s.wholeCopies || t.root().body.small {
		return false
	}
	cells := len(t.patches)
	for _, tile := range damagedTiles(plan) {
		cells += btoi(t.patches[tile] == nil)
	}
	shape := textureShape(t.desc)
	return 2*int64(cells)*cellBytes(shape.Format) <= shape.Bytes()
}

// ownTiles gives t, which is patches, a cell of its own for each damaged tile.
func (s *textureStore) ownTiles(t *texture, w textureWrite, writer clientTag) error {
	set := t.base.patchSet
	owns := func(tile int) bool { return t.patches[tile] != nil && t.patches[tile].refs == 1 }
	missing := 0
	for _, tile := range damagedTiles(w.plan) {
		missing += btoi(!owns(tile))
	}
	if missing > len(set.free) { // a sheet grows by half, so that a cell is moved about twice in its life
		if err := s.resizeSheet(t.base, max(set.used()+missing, len(set.cells)*3/2)); err != nil {
			return err
		}
	}
	// The keys are dropped and the cells taken before any pause, in which others could find t or take the free cells.
	defer s.index.markBusy(t).end()
	s.index.dropKeys(t)
	t.version++
	fresh := make(map[int]*cell, missing)
	for _, tile := range damagedTiles(w.plan) {
		if owns(tile) {
			set.dropKey(t.patches[tile])
			t.patches[tile].id.writer = writer
		} else {
			fresh[tile] = set.newCell(tile, writer)
		}
	}
	copied := 0
	for l, tile := range damagedTiles(w.plan) {
		if fresh[tile] == nil {
			continue
		}
		old := t.wholeTile(l, tile)
		t.setPatch(tile, fresh[tile])
		if l.index > 0 || !old.part.In(w.replaces) {
			s.copyPiece(t.wholeTile(l, tile), old)
			bytes := texels(old.part) * t.desc.Format.Bytes()
			copied += bytes
			s.clock.endBand(w.mode, bytes)
		}
	}
	countCopy(s.counters, int64(copied))
	return nil
}

// flatCopy returns a reference to a copy of t that has a body of its own.
func (s *textureStore) flatCopy(t *texture, w textureWrite) (*texture, error) {
	flat, err := s.newTexture(t.kind, t.desc, t.private, w.draws, w.mode)
	if err != nil {
		return nil, err
	}
	defer s.index.markBusy(flat).end()
	if t.base != nil {
		s.counters.Flattenings++
	}
	if w.replaces == t.desc.Bounds() {
		return flat, nil
	}
	for _, l := range t.levels() {
		if !flat.body.tiled {
			s.copyLevel(w.mode, t, l, func(area image.Rectangle) piece { return flat.piece(l, 0, area) })
			continue
		}
		for tile, extent := range l.tiles(l.bounds()) {
			s.copyPiece(flat.piece(l, tile, extent), t.piece(l, tile, extent))
			s.clock.endBand(w.mode, texels(extent)*t.desc.Format.Bytes())
		}
	}
	countCopy(s.counters, t.logical)
	s.index.setLeaves(flat, t.knownLeaves())
	return flat, nil
}

func countCopy(counters *protocol.Counters, bytes int64) {
	if bytes > 0 {
		counters.Copies++
		counters.CopiedBytes += bytes
	}
}
