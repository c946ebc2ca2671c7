package resources

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gpusrv/gpusrv/internal/driver"
	"github.com/gpusrv/gpusrv/protocol"
)

// part is a body, a mesh, a cell or an item: the unit in which clients share memory.
type part struct {
	content *content
	cell    *cell
	item    *Entry
}

// parts returns what c holds, each once, with its bytes.
func (c *Client) parts() map[part]int64 {
	parts := make(map[part]int64)
	add := func(t *content) {
		if _, seen := parts[part{content: t}]; seen || t == nil {
			return
		}
		parts[part{content: t}] = 0
		parts[part{content: t.root()}] = t.logical
		for _, x := range t.patches {
			parts[part{cell: x}] = cellBytes(textureShape(t.desc).Format)
		}
	}
	for _, sl := range c.slots {
		if add(sl.content); sl.shown != nil {
			add(sl.shown.content)
		}
	}
	c.holdings.mu.Lock()
	defer c.holdings.mu.Unlock()
	for item := range c.holdings.items {
		parts[part{item: item.entry()}] = item.entry().Bytes
		if pin, ok := item.(*Pin); ok {
			add(pin.content)
		}
	}
	return parts
}

// Stats accounts for all memory. It leaves out the asking client if that holds
// nothing, and the figures that are not the store's.
func (s *Store) Stats(asking *Client) *protocol.Stats {
	const keyBytes, sampleBytes = 32, 128
	s.Tidy()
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
		if c != asking || c.handles > 0 || c.logical.Load() > 0 {
			held[c] = c.parts()
			for p := range held[c] {
				holders[p]++
			}
		}
	}
	for c, parts := range held {
		row := protocol.ClientStats{PID: c.pid, Name: c.name, Handles: c.handles, LogicalBytes: c.logical.Load()}
		for p, bytes := range parts {
			row.ShareBytes += bytes / holders[p]
			if holders[p] == 1 {
				row.ExclusiveBytes += bytes
			}
		}
		stats.Clients = append(stats.Clients, row)
		stats.Totals.Handles += c.handles
		stats.Totals.LogicalBytes += row.LogicalBytes
	}
	stats.Totals.Clients = len(held)
	slices.SortFunc(stats.Clients, func(a, b protocol.ClientStats) int {
		return cmp.Or(cmp.Compare(a.PID, b.PID), cmp.Compare(a.Name, b.Name), cmp.Compare(a.LogicalBytes, b.LogicalBytes))
	})
	s.sumKinds(stats, holders)
	return stats
}

// sumKinds fills in what is counted by content rather than by client.
func (s *Store) sumKinds(stats *protocol.Stats, holders map[part]int64) {
	kinds := make(map[Kind]*protocol.KindStats)
	for _, k := range allKinds() {
		kinds[k] = new(protocol.KindStats)
	}
	kinds[kindGeometry].PhysicalBytes, kinds[kindGlyph].PhysicalBytes = s.buffers, s.glyphs
	kinds[KindProgram].PhysicalBytes = s.programBytes
	var live int64
	counted := make(map[*driver.Texture]bool)
	for p, n := range holders {
		if e := p.item; e != nil {
			kinds[e.Kind].LogicalBytes += n * (e.Bytes + e.Elsewhere)
		}
		c := p.content
		if c == nil {
			continue
		}
		k := kinds[c.kind]
		if c.handles+c.pins > 0 {
			k.Resources++
			k.LogicalBytes += int64(c.handles) * c.logical
			stats.Totals.Resources++
		}
		if c.kind == kindGeometry || c.kind == KindProgram {
			live += c.logical
		}
		textures := []*driver.Texture{c.body.texture, c.view.Table, nil, c.own[0], c.own[1]}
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
	// Whatever is cached and is none of those is a texture.
	kinds[kindTexture].PhysicalBytes = s.physical - s.buffers - s.glyphs - s.programBytes - kinds[kindTarget].PhysicalBytes - kinds[kindWindow].PhysicalBytes
	stats.Totals.CachedBytes = s.physical - live

	s.catalog.mu.Lock()
	items := maps.Clone(s.catalog.kinds)
	s.catalog.mu.Unlock()
	stats.Kinds = make(map[string]protocol.KindStats)
	for name, k := range kinds {
		if name != KindFont { // a font's library counts its file
			k.Resources += int(items[name].count)
			stats.Totals.Resources += int(items[name].count)
		}
		k.PhysicalBytes += items[name].bytes
		stats.Totals.PhysicalBytes += items[name].bytes
		stats.Kinds[string(name)] = *k
	}
}
