package resources

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
)

// The rows of the table of places that are not kinds.
const (
	rowVertex Kind = "vertex"
	rowIndex  Kind = "index"
	rowBuffer Kind = "buffer"
	rowPool   Kind = "pool"
	RowCache  Kind = "cache"
)

// accountant makes statistics from the other parts, and changes nothing in them but visit marks.
// It counts each byte once, however many clients hold it.
type accountant struct {
	memory  *deviceMemory
	pool    *texturePool
	blocks  *blockPool
	index   *contentIndex
	catalog *catalog
	quota   int64
	clients map[*Client]struct{} // those that have joined
	counter holderCounter
}

// itemized is content that reports its memory itself, through addMemory, in place of its residency.
type itemized interface{ itemize(*report) }

// report is statistics in the making.
type report struct {
	*accountant
	stats *protocol.Stats
	kinds map[Kind]*protocol.KindStats
	pages map[*gpu.Texture]bool // the atlas pages that have been counted
	live  int64                 // bytes on the device that clients keep alive
}

// newReport starts with the kinds and rows that are shown even when they are empty. Any other is added when it is first used.
func (a *accountant) newReport() *report {
	r := &report{accountant: a, kinds: make(map[Kind]*protocol.KindStats), pages: make(map[*gpu.Texture]bool), stats: &protocol.Stats{
		Totals: protocol.Totals{BudgetBytes: a.memory.budget},
		Limits: protocol.MemoryLimits{QuotaBytes: a.quota, SpillBytes: a.memory.spillLimit, ItemBytes: a.catalog.limit},
		Kinds:  make(map[string]protocol.KindStats),
	}}
	for _, k := range []Kind{kindTexture, kindTarget, kindWindow, kindGeometry, KindGlyph, KindText, KindFont, KindPath, KindList, KindProgram, KindScene, kindArray} {
		r.kind(k)
	}
	for _, k := range []Kind{
		kindTexture, KindGlyph, rowVertex, rowIndex, rowBuffer, KindProgram, kindArray, kindTarget, kindWindow,
		KindFont, KindText, KindPath, KindList, KindScene, rowPool, RowCache,
	} {
		r.row(k)
	}
	return r
}

func (r *report) kind(name Kind) *protocol.KindStats {
	k := r.kinds[name]
	if k == nil {
		k = new(protocol.KindStats)
		r.kinds[name] = k
	}
	return k
}

// row returns a row of the table of places, which is valid until the next call.
func (r *report) row(name Kind) *protocol.KindPlaces {
	for i := range r.stats.Places {
		if row := &r.stats.Places[i]; row.Kind == string(name) {
			return row
		}
	}
	r.stats.Places = append(r.stats.Places, protocol.KindPlaces{Kind: string(name)})
	return r.row(name)
}

// addMemory counts the memory of held content under a kind, and in a row of the table of places.
func (r *report) addMemory(kind, row Kind, bytes residency) {
	r.kind(kind).PhysicalBytes += bytes.device
	r.live += bytes.device
	cells := r.row(row)
	cells.DeviceBytes += bytes.device
	cells.HostBytes += bytes.host
}

// Stats accounts for all memory. It leaves out the asking client if that holds
// nothing, and the figures that are not the store's. The caller adds those, and
// then sets the totals' and kinds' HostBytes, and the cache's row of Places.
func (s *Store) Stats(asking *Client) *protocol.Stats {
	s.Maintain()
	r := s.accountant.newReport()
	r.stats.Counters = *s.counters
	if asking != nil {
		r.stats.Counters.UploadedBytes += asking.smallUploads
	}
	clients := slices.DeleteFunc(slices.Collect(maps.Keys(r.clients)), func(c *Client) bool {
		return c == asking && c.handles == 0 && c.LogicalBytes() == 0
	})
	slices.SortFunc(clients, func(a, b *Client) int {
		return cmp.Or(cmp.Compare(a.PID, b.PID), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	r.sumClients(clients)
	r.sumDevice()
	r.sumHost()
	return r.stats
}

// OwnStats is Store.Stats as if c were the only client. All that c holds is private.
func (c *Client) OwnStats() *protocol.Stats {
	r := c.store.accountant.newReport()
	r.sumClients([]*Client{c})
	totals := &r.stats.Totals
	totals.DeviceBytes = r.live
	_, spilled := r.spilledByKind()
	for kind, k := range r.kinds {
		k.DeviceBytes = k.PhysicalBytes
		k.PhysicalBytes += spilled[kind]
		totals.SpilledBytes += spilled[kind]
		if bytes := c.ItemBytes(kind); bytes > 0 && kind != KindFont { // a font's library counts its file
			k.PhysicalBytes += bytes
			r.row(kind).HostBytes += bytes
		}
		totals.PhysicalBytes += k.PhysicalBytes
		r.stats.Kinds[string(kind)] = *k
	}
	return r.stats
}

func (r *report) sumClients(clients []*Client) {
	const bytesPerSampledTile = 128
	n, totals := &r.counter, &r.stats.Totals
	n.begin()
	defer n.end()
	ends := make([]int, len(clients)+1)
	for i, c := range clients {
		n.add(c, r.addContent)
		ends[i+1] = len(n.shares)
	}
	r.stats.Clients, totals.Clients = make([]protocol.ClientStats, len(clients)), len(clients)
	rows := make(map[*Client]*protocol.ClientStats)
	for i, c := range clients {
		row := &r.stats.Clients[i]
		*row = protocol.ClientStats{ID: c.ID, PID: c.PID, Name: c.Name, Private: c.Private, Sandboxed: c.Sandboxed, Handles: c.handles, LogicalBytes: c.LogicalBytes()}
		for _, held := range n.shares[ends[i]:ends[i+1]] {
			addShare(row, held.bytes, int(held.holders), held.host)
		}
		rows[c] = row
		totals.IndexBytes += int64(len(c.similar.byTile)) * bytesPerSampledTile
		totals.Handles += c.handles
		totals.LogicalBytes += row.LogicalBytes
		totals.FileBytes += c.fileBytes
		r.kind(KindList).LogicalBytes += c.quota.pinCharges()
	}
	r.row(kindArray).FileBytes = totals.FileBytes
	r.sumItemShares(rows)
}

// addContent counts held content once, however many clients hold it.
func (r *report) addContent(c content) {
	h := c.head()
	if h.handles+h.pins > 0 {
		k := r.kind(h.kind)
		k.Resources++
		k.LogicalBytes += int64(h.handles) * h.logical
		r.stats.Totals.Resources++
	}
	if parts, ok := c.(itemized); ok {
		parts.itemize(r)
	} else {
		r.addMemory(h.kind, h.kind, c.residency())
	}
}

func (r *report) sumItemShares(rows map[*Client]*protocol.ClientStats) {
	r.catalog.holders.mu.Lock()
	defer r.catalog.holders.mu.Unlock()
	for _, set := range r.catalog.holders.byTag {
		for _, member := range set.members {
			if row := rows[member.owner]; row != nil {
				addShare(row, set.bytes, len(set.members), true)
			}
		}
	}
	for c, row := range rows {
		addShare(row, c.textCharge, 1, true)
		for kind, bytes := range c.byKind {
			r.kind(kind).LogicalBytes += bytes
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

// sumDevice adds the device memory that nobody holds.
func (r *report) sumDevice() {
	const keyBytes = 32
	m, totals := r.memory, &r.stats.Totals
	totals.PhysicalBytes, totals.DeviceBytes, totals.SpilledBytes = m.used+m.host.bytes, m.used, m.host.bytes
	totals.IndexBytes += r.index.keys.Bytes() + r.index.leafKeys*keyBytes
	totals.CachedBytes = m.used - r.live
	for kind, bytes := range m.byKind {
		r.kind(kind).PhysicalBytes = bytes
	}
	r.kind(kindTexture).PhysicalBytes -= r.kind(kindTarget).PhysicalBytes + r.kind(kindWindow).PhysicalBytes
	r.row(KindGlyph).DeviceBytes += m.byKind[KindGlyph]
	r.row(rowPool).DeviceBytes += r.pool.workingBytes() + r.blocks.workingBytes()
}

// spilledByKind sums all spilled content, and the part of it that the counted clients hold.
func (r *report) spilledByKind() (all, held map[Kind]int64) {
	all, held = make(map[Kind]int64), make(map[Kind]int64)
	if r.memory.host.bytes > 0 {
		for h := range r.index.all {
			bytes := h.entry.Value.residency().host
			all[h.kind] += bytes
			held[h.kind] += int64(btoi(r.counter.reached(&h.mark))) * bytes
		}
	}
	return all, held
}

// sumHost adds spilled content and items.
func (r *report) sumHost() {
	totals := &r.stats.Totals
	r.catalog.mu.Lock()
	items := maps.Clone(r.catalog.kinds)
	r.catalog.mu.Unlock()
	for kind, t := range items {
		r.row(kind).HostBytes += t.bytes
		r.kind(kind) // adds a new kind of item
	}
	spilled, held := r.spilledByKind()
	moving := r.memory.host.bytes
	for kind, bytes := range spilled {
		moving -= bytes
		totals.CachedBytes += bytes - held[kind]
	}
	spilled[kindTexture] += moving // memory for an unfinished move belongs to no content yet
	for kind, k := range r.kinds {
		if kind != KindFont { // a font's library counts its file
			k.Resources += int(items[kind].count)
			totals.Resources += int(items[kind].count)
		}
		k.DeviceBytes = k.PhysicalBytes
		k.PhysicalBytes += items[kind].bytes + spilled[kind]
		totals.PhysicalBytes += items[kind].bytes
		r.stats.Kinds[string(kind)] = *k
	}
}
