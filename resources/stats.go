package resources

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// account is statistics in the making.
type account struct {
	*Store
	stats  *protocol.Stats
	kinds  map[Kind]*protocol.KindStats
	places map[Kind]*protocol.KindPlaces
	pages  map[*gpu.Texture]bool // of atlases, that have been counted
	live   int64                 // bytes on the device that clients keep alive
}

func (s *Store) newAccount() *account {
	a := &account{
		Store: s, kinds: make(map[Kind]*protocol.KindStats), places: make(map[Kind]*protocol.KindPlaces), pages: make(map[*gpu.Texture]bool),
		stats: &protocol.Stats{
			Totals: protocol.Totals{BudgetBytes: s.config.Budget},
			Limits: protocol.MemoryLimits{QuotaBytes: s.config.Quota, SpillBytes: s.config.Spill, ItemBytes: s.config.Items},
			Places: make([]protocol.KindPlaces, len(allRows())),
		},
	}
	for _, k := range allKinds() {
		a.kinds[k] = new(protocol.KindStats)
	}
	for i, k := range allRows() {
		a.stats.Places[i].Kind, a.places[k] = string(k), &a.stats.Places[i]
	}
	return a
}

// Stats accounts for all memory. It leaves out the asking client if that holds
// nothing, and the figures that are not the store's. The caller adds those, and
// then sets the totals' and kinds' HostBytes, and the cache's row of Places.
func (s *Store) Stats(asking *Client) *protocol.Stats {
	const keyBytes = 32
	s.Tidy()
	a := s.newAccount()
	t := &a.stats.Totals
	t.PhysicalBytes, t.DeviceBytes, t.SpilledBytes = s.physical+s.host.bytes, s.physical, s.host.bytes
	t.IndexBytes, a.stats.Counters = s.index.Bytes()+s.hostKeys*keyBytes, s.counters
	if asking != nil {
		a.stats.Counters.UploadedBytes += asking.smallUploads
	}
	clients := slices.DeleteFunc(slices.Collect(maps.Keys(s.clients)), func(c *Client) bool {
		return c == asking && c.handles == 0 && c.logical.Load() == 0
	})
	slices.SortFunc(clients, func(a, b *Client) int {
		return cmp.Or(cmp.Compare(a.PID, b.PID), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	a.sumClients(clients)
	a.sumDevice()
	a.sumHost()
	return a.stats
}

func (a *account) sumClients(clients []*Client) {
	const sampleBytes = 128
	n, totals := &a.census, &a.stats.Totals
	n.begin()
	defer n.end()
	ends := make([]int, len(clients)+1)
	for i, c := range clients {
		n.add(c, a.addContent)
		ends[i+1] = len(n.stakes)
	}
	a.stats.Clients, totals.Clients = make([]protocol.ClientStats, len(clients)), len(clients)
	rows := make(map[*Client]*protocol.ClientStats)
	for i, c := range clients {
		row := &a.stats.Clients[i]
		*row = protocol.ClientStats{ID: c.ID, PID: c.PID, Name: c.Name, Private: c.Private, Sandboxed: c.Sandboxed, Handles: c.handles, LogicalBytes: c.logical.Load()}
		for _, held := range n.stakes[ends[i]:ends[i+1]] {
			addShare(row, held.bytes, int(held.holders), held.host)
		}
		rows[c] = row
		totals.IndexBytes += int64(len(c.samples.byTile)) * sampleBytes
		totals.Handles += c.handles
		totals.LogicalBytes += row.LogicalBytes
		totals.FileBytes += c.fileBytes()
		a.kinds[KindList].LogicalBytes += c.holdings.pinCharges()
	}
	a.places[kindArray].FileBytes = totals.FileBytes
	a.sumCircles(rows)
}

func (a *account) sumCircles(rows map[*Client]*protocol.ClientStats) {
	a.circles.mu.Lock()
	defer a.circles.mu.Unlock()
	for _, shared := range a.circles.byTag {
		for _, c := range shared.members {
			if row := rows[c]; row != nil {
				addShare(row, shared.bytes, len(shared.members), true)
			}
		}
	}
	for c, row := range rows {
		addShare(row, c.textBytes, 1, true)
		for kind, bytes := range c.itemBytes {
			a.kinds[kind].LogicalBytes += bytes
		}
	}
}

func addShare(row *protocol.ClientStats, bytes int64, holders int, host bool) {
	if holders == 1 {
		row.ExclusiveBytes += bytes
	} else {
		bytes /= int64(holders)
	}
	row.ShareBytes += bytes
	if host {
		row.HostBytes += bytes
	} else {
		row.DeviceBytes += bytes
	}
}

func (c *Client) fileBytes() (bytes int64) {
	if c.backed == 0 {
		return 0
	}
	for sl := range c.slots.all() {
		if sl.array != nil && sl.array.Backing != nil {
			bytes += sl.array.Bytes()
		}
	}
	return bytes
}

// addContent counts one that is held, by content rather than by client.
func (a *account) addContent(c *content) {
	k, device, host := a.kinds[c.kind], a.allocated(c), int64(0)
	if c.handles+c.pins > 0 {
		k.Resources++
		k.LogicalBytes += int64(c.handles) * c.logical
		a.stats.Totals.Resources++
	}
	if a.host.bytes > 0 {
		host = c.hostBytes()
	}
	k.PhysicalBytes += device
	a.live += device
	row := c.kind
	if c.kind == kindGeometry && c.mesh.Desc == (wire.GeometryDesc{}) {
		row = rowBuffer
	} else if c.kind == kindGeometry {
		indices := int64(c.mesh.Vertices().Offset)
		a.place(rowIndex, min(indices, device), min(indices, host))
		row, device, host = rowVertex, max(device-indices, 0), max(host-indices, 0)
	}
	a.place(row, device, host)
}

func (a *account) place(row Kind, device, host int64) {
	cells := a.places[row]
	cells.DeviceBytes += device
	cells.HostBytes += host
}

// allocated is the bytes that c has on the device. An atlas page is its first tenant's.
func (a *account) allocated(c *content) (bytes int64) {
	if c.isBytes() && c.spilled == nil || c.kind == KindProgram {
		return c.logical
	}
	textures := [...]*gpu.Texture{c.body.texture, c.view.Table, nil, c.own[0], c.own[1]}
	if c.family != nil {
		textures[2] = c.family.sheet
	}
	if page := c.body.texture; c.body.spot.shelf != nil && a.pages[page] {
		textures[0] = nil
	} else if c.body.spot.shelf != nil {
		a.pages[page] = true
	}
	for _, t := range textures {
		if t != nil && !onHost(t) {
			bytes += t.Bytes()
		}
	}
	return bytes
}

// sumDevice adds what nobody holds.
func (a *account) sumDevice() {
	kinds := a.kinds
	kinds[kindGeometry].PhysicalBytes, kinds[KindGlyph].PhysicalBytes = a.buffers, a.glyphs
	kinds[KindProgram].PhysicalBytes, kinds[kindArray].PhysicalBytes = a.programBytes, a.pool.bytes
	// Whatever is cached and is none of those is a texture.
	kinds[kindTexture].PhysicalBytes = a.physical - a.buffers - a.glyphs - a.programBytes - a.pool.bytes - kinds[kindTarget].PhysicalBytes - kinds[kindWindow].PhysicalBytes
	a.stats.Totals.CachedBytes = a.physical - a.live
	a.place(KindGlyph, a.glyphs, 0)
	a.place(rowPool, a.workingBytes(), 0)
}

// workingBytes is the device's memory that has no content in it.
func (s *Store) workingBytes() int64 {
	bytes := s.pool.pooled + s.lent
	for b := range s.pool.used {
		if b.chunk == nil {
			bytes += int64(b.Size)
		}
	}
	for _, t := range s.scratch {
		bytes += t.Bytes()
	}
	for _, t := range s.spares {
		bytes += t.Bytes()
	}
	for _, r := range s.returned {
		bytes += r.texture.Bytes()
	}
	return bytes
}

// sumHost adds spilled content and items.
func (a *account) sumHost() {
	stats := a.stats
	spilled := map[Kind]int64{kindTexture: a.host.bytes} // with whatever is on its way
	if a.host.bytes > 0 {
		for c := range a.contents {
			if bytes := c.hostBytes(); bytes > 0 {
				spilled[kindTexture] -= bytes
				spilled[c.kind] += bytes
				stats.Totals.CachedBytes += int64(flag(!a.census.reached(&c.mark))) * bytes
			}
		}
	}
	a.catalog.mu.Lock()
	items := maps.Clone(a.catalog.kinds)
	a.catalog.mu.Unlock()
	for name, t := range items {
		a.place(name, 0, t.bytes)
	}
	stats.Kinds = make(map[string]protocol.KindStats)
	for name, k := range a.kinds {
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
