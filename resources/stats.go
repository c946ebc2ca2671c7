package resources

import (
	"cmp"
	"slices"

	"github.com/gpusrv/gpusrv/internal/driver"
	"github.com/gpusrv/gpusrv/protocol"
)

// part is a body, a mesh or a cell: the unit in which clients share memory.
type part struct {
	content *content
	cell    *cell
}

// parts returns what c holds, each once, with its bytes.
func (c *Client) parts() map[part]int64 {
	parts := make(map[part]int64)
	for _, sl := range c.slots {
		t := sl.content
		if t == nil {
			continue
		}
		if _, seen := parts[part{content: t}]; seen {
			continue
		}
		parts[part{content: t}] = 0
		parts[part{content: t.root()}] = t.logical
		for _, x := range t.patches {
			parts[part{cell: x}] = cellBytes(textureShape(t.desc).Format)
		}
	}
	return parts
}

// Stats accounts for all memory. It leaves out the asking client if that holds
// nothing, and the figures that are not the store's.
func (s *Store) Stats(asking *Client) *protocol.Stats {
	const keyBytes, sampleBytes = 32, 128
	stats := &protocol.Stats{
		Totals: protocol.Totals{
			PhysicalBytes: s.physical, BudgetBytes: s.config.Budget,
			IndexBytes: s.index.Bytes() + s.hostKeys*keyBytes + int64(len(s.similar))*sampleBytes,
		},
		Clients:  []protocol.ClientStats{},
		Counters: s.counters,
	}
	held := make(map[*Client]map[part]int64)
	holders := make(map[part]int64)
	for c := range s.clients {
		if c != asking || c.handles > 0 || c.fonts > 0 {
			held[c] = c.parts()
			for p := range held[c] {
				holders[p]++
			}
		}
	}
	for c, parts := range held {
		row := protocol.ClientStats{PID: c.pid, Name: c.name, Handles: c.handles, LogicalBytes: c.logical}
		for p, bytes := range parts {
			row.ShareBytes += bytes / holders[p]
			if holders[p] == 1 {
				row.ExclusiveBytes += bytes
			}
		}
		stats.Clients = append(stats.Clients, row)
		stats.Totals.Handles += c.handles
		stats.Totals.LogicalBytes += c.logical
	}
	stats.Totals.Clients = len(held)
	slices.SortFunc(stats.Clients, func(a, b protocol.ClientStats) int {
		return cmp.Or(cmp.Compare(a.PID, b.PID), cmp.Compare(a.Name, b.Name), cmp.Compare(a.LogicalBytes, b.LogicalBytes))
	})
	s.sumKinds(stats, holders)
	return stats
}

// sumKinds fills in what is counted by content rather than by client.
func (s *Store) sumKinds(stats *protocol.Stats, held map[part]int64) {
	kinds := map[kind]*protocol.KindStats{kindTexture: {}, kindTarget: {}, kindGeometry: {PhysicalBytes: s.buffers}, kindFont: {}, kindGlyph: {PhysicalBytes: s.glyphs}}
	for c := range s.clients {
		kinds[kindFont].LogicalBytes += c.fonts
	}
	var live int64
	counted := make(map[*driver.Texture]bool)
	for p := range held {
		c := p.content
		if c == nil {
			continue
		}
		k := kinds[c.kind]
		if c.handles > 0 {
			k.Resources++
			k.LogicalBytes += int64(c.handles) * c.logical
			stats.Totals.Resources++
		}
		if c.kind == kindGeometry {
			live += c.logical
		}
		textures := []*driver.Texture{c.body.texture, c.view.Table, nil}
		if c.family != nil {
			textures[2] = c.family.sheet
		}
		for _, t := range textures {
			if t != nil && !counted[t] {
				counted[t] = true
				live += t.Bytes()
				k.PhysicalBytes += t.Bytes()
			}
		}
	}
	// Whatever is cached and is neither geometry nor glyphs is a texture.
	kinds[kindTexture].PhysicalBytes = s.physical - s.buffers - s.glyphs - kinds[kindTarget].PhysicalBytes
	stats.Totals.CachedBytes = s.physical - live
	stats.Kinds = make(map[string]protocol.KindStats)
	for name, k := range kinds {
		stats.Kinds[string(name)] = *k
	}
}
