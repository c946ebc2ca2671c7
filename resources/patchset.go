package resources

import (
	"image"
	"maps"
	"slices"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/gpu"
)

// family is the textures that are patches on one base, and the sheet that holds
// their tiles. Patches are never a base themselves, so there are no chains, and
// members share the cells that they inherit, and equal ones that one client has written.
type family struct {
	members map[*content]struct{}
	sheet   *gpu.Texture
	cells   []*cell // by slot; nil where the slot is free
	free    []int
	byKey   map[cellID]*cell
}

// cell is one tile on a sheet. It changes only while it has one reference.
type cell struct {
	slot int
	refs int
	mark mark
	id   cellID
}

// cellID is equal for cells that may be merged. A tile is small enough to guess, so those are one client's.
type cellID struct {
	sample // its key is zero until it is hashed
	writer tag
}

// sample is a tile's place and content.
type sample struct {
	tile int
	key  dedupe.Key
}

func cellBytes(format gpu.Format) int64 { return int64(tileSide * tileSide * format.Bytes()) }

// live returns two of the members that are held, or all if there are fewer.
func (f *family) live() []*content {
	var held []*content
	for m := range f.members {
		if m.entry.Refs() > 0 {
			held = append(held, m)
			if len(held) == 2 {
				break
			}
		}
	}
	return held
}

// newPatches returns content with one reference that shows what like shows.
func (c *Client) newPatches(like *content) *content {
	s, base := c.store, like.root()
	if base.family == nil {
		base.family = &family{members: make(map[*content]struct{}), byKey: make(map[cellID]*cell)}
	}
	t := &content{kind: like.kind, private: like.private, desc: like.desc, base: base, patches: make(map[int]*cell)}
	if like == base || like.knowsBase == c.tag {
		t.knowsBase = c.tag
	}
	for tile, shared := range like.patches {
		t.setPatch(tile, shared)
	}
	base.family.members[t] = struct{}{}
	s.index.Retain(base.entry)
	return s.enter(t)
}

// setPatch makes a tile of c show a cell, or the base if that is nil.
func (c *content) setPatch(tile int, to *cell) {
	f, old := c.base.family, c.patches[tile]
	if to != nil {
		to.refs++
		c.patches[tile] = to
	} else {
		delete(c.patches, tile)
	}
	if old != nil {
		old.refs--
		if old.refs == 0 {
			f.forget(old)
			f.cells[old.slot] = nil
			f.free = append(f.free, old.slot)
		}
	}
	c.view.fresh = false
}

// forget drops a cell's key, before the cell changes or goes.
func (f *family) forget(x *cell) {
	if f.byKey[x.id] == x {
		delete(f.byKey, x.id)
	}
	x.id.key = dedupe.Key{}
}

// newCell takes a slot that reserveCells has made sure of.
func (f *family) newCell(tile int, writer *Client) *cell {
	x := &cell{slot: f.free[len(f.free)-1], id: cellID{sample{tile: tile}, writer.tag}}
	f.free, f.cells[x.slot] = f.free[:len(f.free)-1], x
	return x
}

func (f *family) used() int { return len(f.cells) - len(f.free) }

// reserveCells makes sure of n free slots on base's sheet. A sheet grows by half,
// so that a cell is moved about twice in its life.
func (s *Store) reserveCells(base *content, n int) error {
	f := base.family
	if n <= len(f.free) {
		return nil
	}
	return s.resizeSheet(base, max(f.used()+n, len(f.cells)*3/2))
}

func (s *Store) resizeSheet(base *content, slots int) error {
	f := base.family
	sheet, err := s.newTexture(gridShape(textureShape(base.desc).Format, slots))
	if err != nil {
		return err
	}
	cells := slices.DeleteFunc(f.cells, func(x *cell) bool { return x == nil })
	for slot, x := range cells {
		dst, at := gridPlace(sheet, slot)
		src, from := gridPlace(f.sheet, x.slot)
		s.copyPixels(dst, at, src, image.Rect(0, 0, tileSide, tileSide).Add(from))
		x.slot = slot
	}
	s.counters.CopiedBytes += int64(len(cells)) * cellBytes(sheet.Format)
	s.freeTexture(f.sheet)
	f.sheet, f.cells, f.free = sheet, append(cells, make([]*cell, gridSlots(sheet)-len(cells))...), nil
	for slot := len(f.cells) - 1; slot >= len(cells); slot-- {
		f.free = append(f.free, slot)
	}
	for m := range f.members {
		m.view.fresh = false
	}
	return nil
}

func (s *Store) leaveFamily(c *content) {
	for tile := range c.patches {
		c.setPatch(tile, nil)
	}
	delete(c.base.family.members, c)
	s.release(c.base)
}

func (s *Store) dissolveFamily(base *content) {
	if base.family != nil {
		s.freeTexture(base.family.sheet)
		base.family.sheet, base.family = nil, nil
	}
}

// evictFamily frees the members that are merely cached.
func (s *Store) evictFamily(base *content) {
	for _, m := range slices.Collect(maps.Keys(base.family.members)) {
		if m.entry.Refs() == 0 {
			s.index.Forget(m.entry)
		}
	}
}

func (s *Store) tidyFamilies() {
	for len(s.untidy) > 0 {
		base := s.untidy[len(s.untidy)-1]
		s.untidy = slices.Delete(s.untidy, len(s.untidy)-1, len(s.untidy))
		switch f := base.family; {
		case f == nil:
		case len(f.members) == 0:
			s.dissolveFamily(base)
			if base.writer != nil {
				s.unsettle(base) // its members kept it from being merged
			}
		case base.busy > 0: // it is looked at again afterwards
		case base.handles+base.pins == 0 && len(f.live()) == 1:
			s.fold(f.live()[0])
		case f.used() == 0:
			s.freeTexture(f.sheet)
			f.sheet, f.cells, f.free = nil, nil, nil
		case f.used() < len(f.cells)/3 && len(f.live()) > 0 && !onHost(f.sheet): // making room could evict a cached family
			_ = s.resizeSheet(base, f.used()) // with no room for that, the large one serves
		}
	}
}

// fold flattens the last holder of a base by writing its patches into the base's
// body, and taking that body over.
func (s *Store) fold(c *content) {
	base, levels := c.base, levelsOf(textureShape(c.desc))
	s.evictFamily(base)
	s.index.Forget(base.entry)
	base.unsample()
	leaves := c.knownLeaves()
	for tile := range c.patches {
		l := levelOf(levels, tile)
		s.copyPiece(base.piece(l, tile, l.extent(tile)), c.piece(l, tile, l.extent(tile)))
	}
	s.counters.Flattenings++
	s.counters.CopiedBytes += int64(len(c.patches)) * cellBytes(base.body.texture.Format)

	c.body, base.body = base.body, body{}
	s.leaveFamily(c)
	s.freeTexture(c.view.Table)
	c.base, c.patches, c.view = nil, nil, View{}
	c.version++
	s.setLeaves(c, leaves)
	for holder := range s.clients {
		if c.writer == nil && holder.holds(c) {
			holder.sample(c)
		}
	}
}
