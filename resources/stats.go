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

// extent is the bytes of a part, and where they are.
type extent struct {
	bytes int64
	host  bool
}

// parts returns what c holds, each once, with its bytes.
func (c *Client) parts() map[part]extent {
	parts := make(map[part]extent)
	add := func(t *content) {
		if _, seen := parts[part{content: t}]; seen || t == nil {
			return
		}
		root := t.root()
		parts[part{content: t}] = extent{}
		parts[part{content: root}] = extent{t.logical, root.spilled != nil || onHost(root.body.texture) || onHost(root.own[0])}
		for _, x := range t.patches {
			parts[part{cell: x}] = extent{cellBytes(textureShape(t.desc).Format), onHost(root.family.sheet)}
		}
	}
	for sl := range c.slots.all() {
		if add(sl.content); sl.shown != nil {
			add(sl.shown.content)
		}
		if sl.array != nil {
			for _, chunk := range sl.array.chunks {
				add(chunk)
			}
		}
	}
	c.holdings.mu.Lock()
	defer c.holdings.mu.Unlock()
	for item := range c.holdings.items {
		parts[part{item: item.entry()}] = extent{item.entry().Bytes, true}
		if pin, ok := item.(*Pin); ok {
			add(pin.content)
		}
	}
	return parts
}

// Stats accounts for all memory. It leaves out the asking client if that holds
// nothing, and the figures that are not the store's. The caller adds those, and
// then sets the totals' and kinds' HostBytes.
func (s *Store) Stats(asking *Client) *protocol.Stats {
	const keyBytes, sampleBytes = 32, 128
	s.Tidy()
	stats := &protocol.Stats{
		Totals: protocol.Totals{
			PhysicalBytes: s.physical + s.host.bytes, DeviceBytes: s.physical, SpilledBytes: s.host.bytes, BudgetBytes: s.config.Budget,
			IndexBytes: s.index.Bytes() + s.hostKeys*keyBytes + int64(len(s.similar))*sampleBytes,
		},
		Limits:   protocol.MemoryLimits{QuotaBytes: s.config.Quota, SpillBytes: s.config.Spill, ItemBytes: s.config.Items},
		Clients:  []protocol.ClientStats{},
		Counters: s.counters,
	}
	held := make(map[*Client]map[part]extent)
	holders := make(map[part]int64)
	for c := range s.clients {
		if c != asking || c.handles > 0 || c.logical.Load() > 0 {
			held[c] = c.parts()
			for p := range held[c] {
				holders[p]++
			}
		}
	}
	kinds := s.sumKinds(stats, holders)
	for c, parts := range held {
		c.holdings.contentMu.Lock()
		for t, h := range c.holdings.contents {
			kinds[KindList].LogicalBytes += h.pinCharge(t)
		}
		c.holdings.contentMu.Unlock()
		row := protocol.ClientStats{PID: c.pid, Name: c.name, Handles: c.handles, LogicalBytes: c.logical.Load()}
		for p, e := range parts {
			share := e.bytes / holders[p]
			row.ShareBytes += share
			row.HostBytes += int64(flag(e.host)) * share
			if holders[p] == 1 {
				row.ExclusiveBytes += e.bytes
			}
		}
		row.DeviceBytes = row.ShareBytes - row.HostBytes
		stats.Clients = append(stats.Clients, row)
		stats.Totals.Handles += c.handles
		stats.Totals.LogicalBytes += row.LogicalBytes
	}
	stats.Totals.Clients = len(held)
	slices.SortFunc(stats.Clients, func(a, b protocol.ClientStats) int {
		return cmp.Or(cmp.Compare(a.PID, b.PID), cmp.Compare(a.Name, b.Name), cmp.Compare(a.LogicalBytes, b.LogicalBytes))
	})
	s.sumHost(stats, kinds, holders)
	return stats
}

// sumKinds counts what is on the device by content rather than by client.
func (s *Store) sumKinds(stats *protocol.Stats, holders map[part]int64) map[Kind]*protocol.KindStats {
	kinds := make(map[Kind]*protocol.KindStats)
	for _, k := range allKinds() {
		kinds[k] = new(protocol.KindStats)
	}
	kinds[kindGeometry].PhysicalBytes, kinds[kindGlyph].PhysicalBytes = s.buffers, s.glyphs
	kinds[KindProgram].PhysicalBytes, kinds[kindArray].PhysicalBytes = s.programBytes, s.pool.bytes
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
		if c.isBytes() && c.spilled == nil || c.kind == KindProgram {
			live += c.logical
		}
		textures := []*driver.Texture{c.body.texture, c.view.Table, nil, c.own[0], c.own[1]}
		if c.family != nil {
			textures[2] = c.family.sheet
		}
		for _, t := range textures {
			if t != nil && !onHost(t) && !counted[t] {
				counted[t] = true
				live += t.Bytes()
				k.PhysicalBytes += t.Bytes()
			}
		}
	}
	// Whatever is cached and is none of those is a texture.
	kinds[kindTexture].PhysicalBytes = s.physical - s.buffers - s.glyphs - s.programBytes - s.pool.bytes - kinds[kindTarget].PhysicalBytes - kinds[kindWindow].PhysicalBytes
	stats.Totals.CachedBytes = s.physical - live
	return kinds
}

// sumHost adds spilled content and items.
func (s *Store) sumHost(stats *protocol.Stats, kinds map[Kind]*protocol.KindStats, holders map[part]int64) {
	spilled := map[Kind]int64{kindTexture: s.host.bytes} // with whatever is on its way
	for c := range s.contents {
		bytes := c.hostBytes()
		spilled[kindTexture] -= bytes
		if spilled[c.kind] += bytes; holders[part{content: c}] == 0 {
			stats.Totals.CachedBytes += bytes
		}
	}
	s.catalog.mu.Lock()
	items := maps.Clone(s.catalog.kinds)
	s.catalog.mu.Unlock()
	stats.Kinds = make(map[string]protocol.KindStats)
	for name, k := range kinds {
		if name != KindFont { // a font's library counts its file
			k.Resources += int(items[name].count)
			stats.Totals.Resources += int(items[name].count)
		}
		k.DeviceBytes = k.PhysicalBytes
		k.PhysicalBytes += items[name].bytes + spilled[name]
		stats.Totals.PhysicalBytes += items[name].bytes
		stats.Kinds[string(name)] = *k
	}
}
