package resources

import (
	"iter"
	"slices"

	"github.com/gpusrv/gpusrv/internal/dedupe"
)

const (
	minSimilarTiles = 16 // smaller textures are not worth patching at upload
	// One that has half of its tiles in common with a stored texture misses all
	// of this many samples about once in 2^16 times.
	samplesEach = 16
	// Blank tiles are common to many textures; only the latest few are tried.
	holdersEach = 4
)

// samplesOf yields a few tiles, spread so as not to follow a row or column.
func samplesOf(leaves []dedupe.Key) iter.Seq[sample] {
	return func(yield func(sample) bool) {
		const golden = 0x9e3779b9 // of 2^32
		for i := range uint32(samplesEach) {
			tile := int(uint64((i+1)*golden) * uint64(len(leaves)) >> 32)
			if !yield(sample{tile, leaves[tile]}) {
				return
			}
		}
	}
}

// sample lets uploads that resemble c find it. All of c's leaves are known.
func (s *Store) sample(c *content) {
	if !s.shareable(c) || s.config.WholeCopies || c.kind != kindTexture || c.body.small || len(c.leaves) < minSimilarTiles {
		return
	}
	c.sampled = true
	for at := range samplesOf(c.leaves) {
		if holders := s.similar[at]; !slices.Contains(holders, c) {
			s.similar[at] = append(slices.Delete(holders, 0, flag(len(holders) == holdersEach)), c)
		}
	}
}

func (s *Store) unsample(c *content) {
	if !c.sampled {
		return
	}
	c.sampled = false
	for at := range samplesOf(c.leaves) {
		if s.similar[at] = slices.DeleteFunc(s.similar[at], func(o *content) bool { return o == c }); len(s.similar[at]) == 0 {
			delete(s.similar, at)
		}
	}
}

// mostSimilar returns the held texture that has the most tiles in common with p.
func (s *Store) mostSimilar(p *Picture) *content {
	var tried []*content
	var best *content
	most := 0
	for at := range samplesOf(p.Digest.leaves) {
		for _, c := range s.similar[at] {
			// Patches on a base that nobody holds would be flattened at once.
			held := c.handles > 0 || c.family != nil && len(c.family.live()) > 0
			if !held || c.desc != p.Desc || slices.Contains(tried, c) {
				continue
			}
			tried = append(tried, c)
			common := 0
			for tile, key := range c.leaves {
				common += flag(key == p.Digest.leaves[tile])
			}
			if common > most {
				best, most = c, common
			}
		}
	}
	return best
}

// storeAsPatches stores p as the tiles in which it differs from a stored
// texture, or returns nil if that would not pay.
func (s *Store) storeAsPatches(p *Picture) *content {
	if len(p.Digest.leaves) < minSimilarTiles {
		return nil
	}
	base := s.mostSimilar(p)
	if base == nil {
		return nil
	}
	levels := levelsOf(textureShape(p.Desc))
	top := newDamage(levels[0])
	for tile, key := range p.Digest.leaves {
		if key != base.leaves[tile] {
			top.parts[tile] = top.extent(tile)
		}
	}
	plan := spread(top, levels)
	if !s.worthPatching(base, plan) {
		return nil
	}
	c := s.newPatches(base)
	defer s.leave(s.occupy(c))
	w, err := s.openWorkshop(p.Desc, plan, false)
	if err == nil {
		defer s.closeWorkshop(w)
		err = s.ownTiles(c, change{plan: plan, replaces: top.bounds(), pace: pausing})
	}
	if err != nil {
		s.release(c)
		return nil
	}
	s.upload(c, w, top.bounds(), p.Pix)
	for tile := range top.parts {
		c.patches[tile].id.key = p.Digest.leaves[tile]
	}
	s.sharePatches(c)
	s.counters.NearHits++
	return c
}
