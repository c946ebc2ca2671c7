package server

import (
	"cmp"
	"context"
	"image"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/gpusrv/gpusrv/internal/shrink"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// handleList is what a connection's goroutine knows of its handles, for other goroutines to list. It
// has no empty entry, and labelBytes is the cost of all its labels.
type handleList struct {
	mu         sync.Mutex
	entries    map[wire.Handle]catalogEntry
	peak       int // of entries
	labelBytes int
}

type catalogEntry struct {
	label  string
	item   resources.Item // or a scene's root; it is not a reference
	nodes  int64          // of a scene
	stream bool
}

// labelCost is what a label counts against MaxLabelBytes.
func labelCost(label string) int {
	const overhead = 64
	return len(label) + overhead*min(len(label), 1)
}

func (c *handleList) update(h wire.Handle, change func(*catalogEntry)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[h]
	c.labelBytes -= labelCost(e.label)
	change(&e)
	c.labelBytes += labelCost(e.label)
	if e != (catalogEntry{}) {
		put(&c.entries, h, e)
		return
	}
	delete(c.entries, h)
	c.entries = shrink.Map(c.entries, &c.peak)
}

// setLabel leaves the handle's label as it is if there is no room for the new one.
func (c *handleList) setLabel(h wire.Handle, label string) (err error) {
	c.update(h, func(e *catalogEntry) {
		err = wire.CheckLimit("bytes of labels", int64(c.labelBytes+labelCost(label)), wire.MaxLabelBytes)
		if err == nil {
			e.label = label
		}
	})
	return err
}

func (c *handleList) forget(h wire.Handle) {
	c.update(h, func(e *catalogEntry) { *e = catalogEntry{} })
}

// inventory returns what a connection holds, the largest first. The time is charged to the viewer.
func inventory(viewer, of *peer) []resources.Holding {
	var all []resources.Holding
	viewer.queue.Call(func() { all = of.client.Inventory() })
	all = of.handleList.complete(all, of.client.ItemBytes(resources.KindScene))
	for i := range all {
		all[i].Private = all[i].Private || of.Private
	}
	slices.SortFunc(all, func(a, b resources.Holding) int {
		return cmp.Or(cmp.Compare(b.Bytes(), a.Bytes()), cmp.Compare(a.Handle.Slot(), b.Handle.Slot()))
	})
	return all
}

// complete adds items and scenes. Scenes have nodes in common, so they divide their bytes by their sizes.
func (c *handleList) complete(all []resources.Holding, sceneBytes int64) []resources.Holding {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range all {
		if h := &all[i]; h.Private && c.entries[h.Handle].stream { // a stream is never shared, though the client has not asked for that
			h.Private, h.Target = false, false
		}
	}
	var nodes int64
	for _, e := range c.entries {
		nodes += e.nodes
	}
	for h, e := range c.entries {
		if e.item == nil {
			continue
		}
		held := resources.HoldingOf(h, e.item)
		if e.nodes > 0 {
			held.Host = sceneBytes * e.nodes / nodes
		}
		all = append(all, held)
	}
	return all
}

// describe gives nothing of a private resource but its size.
func (c *handleList) describe(h *resources.Holding) protocol.ResourceInfo {
	info := protocol.ResourceInfo{Kind: kindOf(h), Private: h.Private, Bytes: h.Bytes(), DeviceBytes: h.Device, HostBytes: h.Host, FileBytes: h.File}
	if h.Private {
		return info
	}
	if h.Handle.Kind() == wire.KindArray {
		info.Shape = []int{int(h.Len)}
	} else if h.Size != (image.Point{}) {
		info.Shape = []int{h.Size.X, h.Size.Y}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	info.Label = c.entries[h.Handle].label
	return info
}

func kindOf(h *resources.Holding) string {
	switch {
	case h.Private:
		return "private"
	case h.Target:
		return "target"
	}
	return h.Handle.Kind().String()
}

func (o observer) listResources(m *wire.ListResources) (*protocol.ResourceList, error) {
	if m.Offset < 0 || m.Count < 0 {
		return nil, wire.Errorf(protocol.CodeInvalid, "a page cannot be %d resources from %d", m.Count, m.Offset)
	}
	list := &protocol.ResourceList{Resources: []protocol.ResourceInfo{}}
	peers := o.peerTable.visibleTo(o.viewer)
	at := slices.IndexFunc(peers, func(p *peer) bool { return p.ID == m.Client })
	if at < 0 {
		return list, nil
	}
	of := peers[at]
	all := inventory(o.viewer, of)
	page := all[min(m.Offset, len(all)):]
	page = page[:min(len(page), cmp.Or(m.Count, len(page)), wire.MaxListed)]
	for i := range page {
		list.Resources = append(list.Resources, of.handleList.describe(&page[i]))
	}
	list.Total = len(all)
	o.viewer.queue.Call(func() {
		of.client.Sharers(page, func(i int, other *resources.Client) { addSharer(&list.Resources[i], other.Identity) })
	})
	return list, nil
}

// addSharer keeps the lowest IDs, in order.
func addSharer(info *protocol.ResourceInfo, other resources.Identity) {
	if info.Private || other.Private {
		return
	}
	at, _ := slices.BinarySearch(info.Sharers, other.ID)
	info.SharedWith++
	if info.Sharers == nil {
		info.Sharers = make([]uint64, 0, wire.MaxSharers+1)
	}
	info.Sharers = slices.Insert(info.Sharers, at, other.ID)[:min(info.SharedWith, wire.MaxSharers)]
}

// A client grows steadily if the least that it holds in a period rises some times, and does not
// fall in between.
const (
	growthPeriod = 500 * time.Millisecond
	growthRises  = 8
)

// growthWatch follows one client's logical bytes. It is checked after each request, so it needs no timer.
type growthWatch struct {
	began       time.Time // this period
	least, last int64     // in this period, and in the one before
	rises       int
	reported    int64
}

// steady reports growth once, and again whenever the bytes have doubled.
func (g *growthWatch) steady(bytes int64, now time.Time) bool {
	if now.Sub(g.began) < growthPeriod {
		g.least = min(g.least, bytes)
		return false
	}
	if g.least < g.last {
		g.rises = 0
	} else if g.least > g.last {
		g.rises++
	}
	g.began, g.least, g.last = now, bytes, g.least
	if g.rises < growthRises || bytes < 2*g.reported {
		return false
	}
	g.rises, g.reported = 0, bytes
	return true
}

// logHoldings gives the sums of each kind, and the largest few. The client's text is only ever
// a value, which a handler quotes.
func logHoldings(log *slog.Logger, p *peer, what string) {
	const mostNamed = 8
	all := inventory(p, p)
	if len(all) == 0 {
		return
	}
	counts, bytes := make(map[string]int), make(map[string]int64)
	for i := range all {
		counts[kindOf(&all[i])]++
		bytes[kindOf(&all[i])] += all[i].Bytes()
	}
	attrs := []slog.Attr{slog.Int("pid", p.PID), slog.String("name", p.Name), slog.Int("handles", len(all))}
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		attrs = append(attrs, slog.Group(kind, "count", counts[kind], "bytes", bytes[kind]))
	}
	for i := range all[:min(len(all), mostNamed)] {
		info := p.handleList.describe(&all[i])
		attrs = append(attrs, slog.Group("largest"+strconv.Itoa(i+1), "kind", info.Kind, "bytes", info.Bytes, "label", info.Label))
	}
	log.LogAttrs(context.Background(), slog.LevelDebug, what, attrs...)
}
