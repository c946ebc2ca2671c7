package resources

import (
	"image"
	"maps"
	"slices"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/gpu"
)

// patchSet is the textures that are patches on one base, and the sheet that holds
// their tiles. Patches are never a base themselves, so there are no chains. Members
// share the cells that they inherit, and equal cells that one client has written.
type patchSet struct {
	members map[*texture]struct{}
	sheet   *gpu.Texture
	cells   []*cell // by slot; nil where the slot is free
	free    []int
	byKey   map[cellID]*cell
}

// cell is one tile on a sheet. It changes only while it has one reference.
type cell struct {
	slot int
	refs int
	mark visitMark
	id   cellID
}

// cellID is equal for cells that may be merged. A tile is small enough to guess, so only one client's cells are.
type cellID struct {
	tileKey // the key is zero until the cell is hashed
	writer  clientTag
}

// tileKey is a tile's place and content.
type tileKey struct {
	tile int
	key  dedupe.Key
}

func cellBytes(format gpu.Format) int64 { return int64(tileSide * tileSide * format.Bytes()) }

// root is the texture whose body t shows.
func (t *texture) root() *texture {
	if t.base != nil {
		return t.base
	}
	return t
}

// rootOf is root for content of any kind. Only textures have patches.
func rootOf(c content) content {
	if t, ok := c.(*texture); ok {
		return t.root()
	}
	return c
}

// patchSetOf returns nil unless c is a base.
func patchSetOf(c content) *patchSet {
	if t, ok := c.(*texture); ok {
		return t.patchSet
	}
	return nil
}

func (t *texture) sheet() *gpu.Texture {
	if t.patchSet == nil {
		return nil
	}
	return t.patchSet.sheet
}

// withPatches yields t, and then the textures that patch t.
func (t *texture) withPatches(yield func(*texture) bool) {
	if yield(t) && t.patchSet != nil {
		maps.Keys(t.patchSet.members)(yield)
	}
}

// held returns two of the members that somebody holds, or all of them if there are fewer.
func (p *patchSet) held() (held []*texture) {
	for m := range p.members {
		if m.entry.Refs() > 0 {
			held = append(held, m)
			if len(held) == 2 {
				break
			}
		}
	}
	return held
}

// evictCached frees the members that are only cached.
func (p *patchSet) evictCached(index *contentIndex) {
	for _, m := range slices.Collect(maps.Keys(p.members)) {
		if m.entry.Refs() == 0 {
			index.dropKeys(m)
		}
	}
}

// dropKey runs before a cell is changed or freed.
func (p *patchSet) dropKey(x *cell) {
	if p.byKey[x.id] == x {
		delete(p.byKey, x.id)
	}
	x.id.key = dedupe.Key{}
}

// newCell takes a free slot, which the caller has made sure of.
func (p *patchSet) newCell(tile int, writer clientTag) *cell {
	x := &cell{slot: p.free[len(p.free)-1], id: cellID{tileKey{tile: tile}, writer}}
	p.free, p.cells[x.slot] = p.free[:len(p.free)-1], x
	return x
}

func (p *patchSet) used() int { return len(p.cells) - len(p.free) }

// newPatches returns a reference to new patches that show the same picture as like.
func (s *textureStore) newPatches(like *texture, writer clientTag) *texture {
	base := like.root()
	if base.patchSet == nil {
		base.patchSet = &patchSet{members: make(map[*texture]struct{}), byKey: make(map[cellID]*cell)}
	}
	t := new(s.blank(like.kind, like.desc, like.private))
	t.base, t.patches = base, make(map[int]*cell)
	if like == base || like.knowsBase == writer {
		t.knowsBase = writer
	}
	for tile, shared := range like.patches {
		t.setPatch(tile, shared)
	}
	base.patchSet.members[t] = struct{}{}
	s.index.retain(base)
	s.index.add(t)
	return t
}

// setPatch makes a tile of t show a cell, or the base if the cell is nil.
func (t *texture) setPatch(tile int, to *cell) {
	set, old := t.base.patchSet, t.patches[tile]
	if to != nil {
		to.refs++
		t.patches[tile] = to
	} else {
		delete(t.patches, tile)
	}
	if old != nil {
		old.refs--
		if old.refs == 0 {
			set.dropKey(old)
			set.cells[old.slot] = nil
			set.free = append(set.free, old.slot)
		}
	}
	t.view.fresh = false
}

// sharePatches drops the cells of t that equal the base's tiles, as after an undo, and exchanges
// other cells for equal ones of the same writer. The keys of t's cells at level 0 are known.
func (t *texture) sharePatches(writer clientTag) {
	set, levels := t.base.patchSet, t.levels()
	differs := newDamage(levels[0])
	for _, tile := range slices.Collect(maps.Keys(t.patches)) {
		x := t.patches[tile]
		switch {
		case tile >= differs.count():
			continue
		case t.knowsBase == writer && t.base.leaves != nil && x.id.key == t.base.leaves[tile]:
			t.setPatch(tile, nil)
			continue
		case x.id.writer != writer:
		case set.byKey[x.id] == nil:
			set.byKey[x.id] = x
		default:
			t.setPatch(tile, set.byKey[x.id])
		}
		differs.parts[tile] = differs.extent(tile)
	}
	needed := differs.withMipmaps(levels)
	for tile := range t.patches {
		if _, ok := needed[levelOf(levels, tile).index].parts[tile]; !ok {
			t.setPatch(tile, nil)
		}
	}
	t.store.changedBases = append(t.store.changedBases, t.base)
}

func (s *textureStore) resizeSheet(base *texture, slots int) error {
	set := base.patchSet
	sheet, err := s.pool.take(gridShape(textureShape(base.desc).Format, slots), allocation{})
	if err != nil {
		return err
	}
	cells := slices.DeleteFunc(set.cells, func(x *cell) bool { return x == nil })
	for slot, x := range cells {
		dst, at := gridPlace(sheet, slot)
		src, from := gridPlace(set.sheet, x.slot)
		s.copyPixels(dst, at, src, image.Rect(0, 0, tileSide, tileSide).Add(from))
		x.slot = slot
	}
	s.counters.CopiedBytes += int64(len(cells)) * cellBytes(sheet.Format)
	s.pool.put(set.sheet)
	slots = int(sheet.Bytes() / cellBytes(sheet.Format))
	set.sheet, set.cells, set.free = sheet, append(cells, make([]*cell, slots-len(cells))...), nil
	for slot := slots - 1; slot >= len(cells); slot-- {
		set.free = append(set.free, slot)
	}
	for m := range set.members {
		m.view.fresh = false
	}
	return nil
}

func (t *texture) leavePatchSet() {
	for tile := range t.patches {
		t.setPatch(tile, nil)
	}
	delete(t.base.patchSet.members, t)
	t.store.index.release(t.base)
}

func (t *texture) dropPatchSet() {
	if t.patchSet != nil {
		t.store.pool.put(t.patchSet.sheet)
		t.patchSet.sheet, t.patchSet = nil, nil
	}
}

// compactPatchSets frees, folds or shrinks the patch sets of the changed bases.
func (s *textureStore) compactPatchSets() {
	for n := len(s.changedBases); n > 0; n = len(s.changedBases) {
		base := s.changedBases[n-1]
		s.changedBases = slices.Delete(s.changedBases, n-1, n)
		switch set := base.patchSet; {
		case set == nil:
		case len(set.members) == 0:
			base.dropPatchSet()
			if base.writer != nil {
				s.merger.schedule(base) // the members kept the base from being merged
			}
		case base.busy > 0: // the end of the operation lists the base again
		case base.handles+base.pins == 0 && len(set.held()) == 1:
			s.fold(set.held()[0])
		case set.used() == 0:
			s.pool.put(set.sheet)
			set.sheet, set.cells, set.free = nil, nil, nil
		case set.used() < len(set.cells)/3 && len(set.held()) > 0 && !onHost(set.sheet): // making room could evict a set that is only cached
			_ = s.resizeSheet(base, set.used()) // without room for a smaller sheet, the large one stays
		}
	}
}

// fold flattens the last holder of a base, by writing its patches into the base's body and taking that body over.
func (s *textureStore) fold(t *texture) {
	base, levels := t.base, t.levels()
	base.patchSet.evictCached(s.index)
	s.index.dropKeys(base)
	base.leaveSimilarityIndexes()
	for tile := range t.patches {
		l := levelOf(levels, tile)
		s.copyPiece(base.wholeTile(l, tile), t.wholeTile(l, tile))
	}
	s.counters.Flattenings++
	s.counters.CopiedBytes += int64(len(t.patches)) * cellBytes(base.body.texture.Format)
	t.takeBody(base, t.knownLeaves())
	for c := range s.clients {
		if t.writer == nil && c.quota.holds(t) {
			c.similar.add(t)
		}
	}
}

// takeBody replaces t's body or patches with the body of a texture that shows the same picture.
func (t *texture) takeBody(from *texture, leaves []dedupe.Key) {
	taken := from.body
	from.body = body{}
	if t.base != nil {
		t.leavePatchSet()
	} else {
		t.freeBody()
	}
	t.dropView()
	t.body, t.base, t.patches = taken, nil, nil
	t.version++
	t.store.index.setLeaves(t, leaves)
}
