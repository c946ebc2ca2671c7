package resources

import (
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// contentReclaimer is the store's reclaimer. It frees pools first, then the cache, then held
// content by spilling it, and glyphs last, since most frames need their glyphs again.
type contentReclaimer struct {
	memory  *deviceMemory
	pool    *texturePool
	blocks  *blockPool
	atlases atlases
	glyphs  glyphAtlases
	index   *contentIndex
	spiller *spiller
}

// makeRoom spills nothing if spilling would not free enough.
func (r *contentReclaimer) makeRoom(a allocation) error {
	m := r.memory
	for _, v := range r.freeUnheld(a) {
		for _, c := range v.contents {
			if err := r.spiller.spill(c, noPause); err != nil {
				return err
			}
		}
	}
	if m.needsRoom(a) {
		r.emptyPools()
	}
	if m.needsRoom(a) && m.shortfall(a) <= m.byKind[KindGlyph] {
		r.dropGlyphs()
	}
	return wire.CheckLimit(wire.LimitBudget, m.budget+m.shortfall(a), m.budget)
}

func (r *contentReclaimer) makeRoomAhead(a allocation, mode pauseMode) {
	if mode == noPause {
		return
	}
	for _, v := range r.freeUnheld(a) {
		for _, c := range v.contents {
			if r.spiller.idleSince(c, v.last) && c.residency().device <= r.memory.hostRoom(a) {
				_ = r.spiller.spill(c, mayPause) // makeRoom tries again
			}
		}
	}
}

// freeUnheld frees what nobody holds until a fits, and returns the held content that must be spilled too.
func (r *contentReclaimer) freeUnheld(a allocation) []*spillCandidate {
	m := r.memory
	r.index.releaseRetiredPins()
	for m.needsRoom(a) && (r.blocks.dropOldest() || r.evictCached()) {
		continue
	}
	if m.shortfall(a) > 0 {
		r.emptyPools()
	}
	short, glyphs := m.shortfall(a), m.byKind[KindGlyph]
	if !m.needsRoom(a) || short > m.hostRoom(a)+r.atlases.bytes()+glyphs { // with a full host, a search is pointless
		return nil
	}
	chosen, freed := r.spiller.choose(short, m.hostRoom(a))
	if freed+glyphs < short {
		return nil
	}
	return chosen
}

func (r *contentReclaimer) evictCached() bool { return r.index.endLingering() || r.index.keys.Evict() }

func (r *contentReclaimer) emptyPools() {
	for r.blocks.dropOldest() {
		continue
	}
	for _, a := range r.atlases {
		a.freeEmptyPages()
	}
	r.pool.trim()
}

func (r *contentReclaimer) dropGlyphs() {
	for a := range r.glyphs {
		a.Clear()
	}
	r.pool.trim()
}

func (r *contentReclaimer) freeMore(bytes, hostRoom int64) bool {
	before := r.memory.used
	r.emptyPools()
	if r.memory.used >= before {
		r.index.evictAll()
		r.emptyPools()
	}
	if r.memory.used >= before {
		chosen, _ := r.spiller.choose(bytes, hostRoom)
		for _, v := range chosen {
			for _, c := range v.contents {
				_ = r.spiller.spill(c, noPause) // the caller reports the driver's refusal
			}
		}
		r.emptyPools()
	}
	if r.memory.used == before {
		r.dropGlyphs()
	}
	return r.memory.used < before
}
