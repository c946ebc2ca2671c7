package resources

import (
	"iter"
	"slices"

	"github.com/gpusrv/gpusrv/dedupe"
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

// samples finds textures by a few of their tiles. A client has only those that it has supplied
// whole, since a match tells which tiles are equal, and a tile is small enough to guess.
type samples struct {
	byTile   map[sample][]*content
	textures map[*content]struct{}
}

// sample lets c's uploads that resemble t find it. All of t's leaves are known.
func (c *Client) sample(t *content) {
	s, all := c.store, &c.samples
	if len(t.leaves) < minSimilarTiles || t.kind != kindTexture || t.body.small || !s.shareable(t) || s.config.WholeCopies {
		return
	}
	if all.textures == nil {
		*all = samples{make(map[sample][]*content), make(map[*content]struct{})}
	}
	if _, known := all.textures[t]; !known {
		all.textures[t], t.sampledBy = struct{}{}, append(t.sampledBy, c)
	}
	for at := range samplesOf(t.leaves) {
		if holders := all.byTile[at]; !slices.Contains(holders, t) {
			all.byTile[at] = append(slices.Delete(holders, 0, flag(len(holders) == holdersEach)), t)
		}
	}
}

// unsample takes c out of every client's samples, before its leaves change.
func (c *content) unsample() {
	for _, client := range c.sampledBy {
		all := &client.samples
		delete(all.textures, c)
		for at := range samplesOf(c.leaves) {
			all.byTile[at] = slices.DeleteFunc(all.byTile[at], func(o *content) bool { return o == c })
			if len(all.byTile[at]) == 0 {
				delete(all.byTile, at)
			}
		}
	}
	c.sampledBy = nil
}

func (c *Client) dropSamples() {
	for t := range c.samples.textures {
		t.sampledBy = slices.DeleteFunc(t.sampledBy, func(o *Client) bool { return o == c })
	}
	c.samples = samples{}
}

// mostSimilar returns the held texture that has the most tiles in common with p.
func (all *samples) mostSimilar(p *Picture) *content {
	var tried []*content
	var best *content
	most := 0
	for at := range samplesOf(p.Digest.leaves) {
		for _, c := range all.byTile[at] {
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

// storeAsPatches stores p as the tiles in which it differs from a texture
// that c has supplied, or returns nil if that would not pay.
func (c *Client) storeAsPatches(p *Picture) *content {
	s := c.store
	if len(p.Digest.leaves) < minSimilarTiles {
		return nil
	}
	base := c.samples.mostSimilar(p)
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
	t := c.newPatches(base)
	defer s.leave(s.occupy(t))
	w, err := s.openWorkshop(p.Desc, plan, false)
	if err == nil {
		defer s.closeWorkshop(w)
		err = s.ownTiles(t, change{plan: plan, replaces: top.bounds(), pace: pausing}, c)
	}
	if err != nil {
		s.release(t)
		return nil
	}
	c.countUpload(s.upload(t, w, top.bounds(), p.Pix), false)
	for tile := range top.parts {
		t.patches[tile].id.key = p.Digest.leaves[tile]
	}
	s.sharePatches(t, c)
	s.counters.NearHits++
	return t
}
