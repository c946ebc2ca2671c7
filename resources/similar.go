package resources

import (
	"iter"
	"slices"

	"github.com/gpusrv/gpusrv/dedupe"
)

const (
	minSimilarTiles = 16 // smaller textures are not worth patching at upload
	// A texture that has half of its tiles in common with a stored one misses all
	// of this many samples about once in 2^16 times.
	sampledTiles = 16
	// Blank tiles are common to many textures, so only the latest few textures are tried.
	texturesPerTile = 4
)

// sampleTiles yields a few tiles, spread so as not to follow a row or column.
func sampleTiles(leaves []dedupe.Key) iter.Seq[tileKey] {
	return func(yield func(tileKey) bool) {
		const golden = 0x9e3779b9 // of 2^32
		for i := range uint32(sampledTiles) {
			tile := int(uint64((i+1)*golden) * uint64(len(leaves)) >> 32)
			if !yield(tileKey{tile, leaves[tile]}) {
				return
			}
		}
	}
}

// similarityIndex finds textures by a few of their tiles. It has only textures that its one client has
// supplied whole, since a match tells which tiles are equal, and a tile is small enough to guess.
type similarityIndex struct {
	byTile map[tileKey][]*texture
	listed map[*header]struct{}
}

// add lets later uploads that resemble c find it, if c is a suitable texture. All of c's leaves are known.
func (x *similarityIndex) add(c content) {
	t, ok := c.(*texture)
	if !ok || len(t.leaves) < minSimilarTiles || t.kind != kindTexture || t.body.small || !t.store.index.shareable(t) || t.store.wholeCopies {
		return
	}
	if x.listed == nil {
		*x = similarityIndex{make(map[tileKey][]*texture), make(map[*header]struct{})}
	}
	if _, known := x.listed[t.head()]; !known {
		x.listed[t.head()], t.similarIn = struct{}{}, append(t.similarIn, x)
	}
	for at := range sampleTiles(t.leaves) {
		if list := x.byTile[at]; !slices.Contains(list, t) {
			x.byTile[at] = append(slices.Delete(list, 0, btoi(len(list) == texturesPerTile)), t)
		}
	}
}

// leaveSimilarityIndexes runs before the content's leaves change.
func (h *header) leaveSimilarityIndexes() {
	for _, x := range h.similarIn {
		delete(x.listed, h)
		for at := range sampleTiles(h.leaves) {
			x.byTile[at] = slices.DeleteFunc(x.byTile[at], func(t *texture) bool { return t.head() == h })
			if len(x.byTile[at]) == 0 {
				delete(x.byTile, at)
			}
		}
	}
	h.similarIn = nil
}

func (x *similarityIndex) clear() {
	for h := range x.listed {
		h.similarIn = slices.DeleteFunc(h.similarIn, func(other *similarityIndex) bool { return other == x })
	}
	*x = similarityIndex{}
}

// mostSimilar returns the held texture that has the most tiles in common with p, or nil.
func (x *similarityIndex) mostSimilar(p *Picture) (best *texture) {
	if len(p.Digest.leaves) < minSimilarTiles {
		return nil
	}
	var tried []*texture
	most := 0
	for at := range sampleTiles(p.Digest.leaves) {
		for _, t := range x.byTile[at] {
			// Patches on a base that nobody holds would be flattened at once.
			held := t.handles > 0 || t.patchSet != nil && len(t.patchSet.held()) > 0
			if !held || t.desc != p.Desc || slices.Contains(tried, t) {
				continue
			}
			tried = append(tried, t)
			common := 0
			for tile, key := range t.leaves {
				common += btoi(key == p.Digest.leaves[tile])
			}
			if common > most {
				best, most = t, common
			}
		}
	}
	return best
}

// storeAsPatches stores p as the tiles in which it differs from a texture that the client has
// supplied, or returns nil if that would save too little.
func (c *textureHandles) storeAsPatches(p *Picture) *texture {
	s, base := c.textures, c.similar.mostSimilar(p)
	if base == nil {
		return nil
	}
	levels := base.levels()
	top := newDamage(levels[0])
	for tile, key := range p.Digest.leaves {
		if key != base.leaves[tile] {
			top.parts[tile] = top.extent(tile)
		}
	}
	plan := top.withMipmaps(levels)
	if !s.worthPatching(base, plan) {
		return nil
	}
	t := s.newPatches(base, c.tag)
	defer c.index.markBusy(t).end()
	w, err := s.newMipScratch(p.Desc, plan, false)
	if err == nil {
		defer w.close()
		err = s.ownTiles(t, textureWrite{plan: plan, replaces: top.bounds(), mode: mayPause}, c.tag)
	}
	if err != nil {
		c.index.release(t)
		return nil
	}
	c.countUpload(s.upload(t, w, top.bounds(), p.Pix), false)
	for tile := range top.parts {
		t.patches[tile].id.key = p.Digest.leaves[tile]
	}
	t.sharePatches(c.tag)
	c.counters.NearHits++
	return t
}
