package server

import (
	"cmp"
	"image"
	"slices"
	"sync"

	"github.com/gpusrv/gpusrv/internal/shrink"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// register is what a connection's goroutine knows of its handles, for other goroutines to list.
type register struct {
	mu         sync.Mutex
	entries    map[wire.Handle]registered
	peak       int // of entries
	labelBytes int
}

type registered struct {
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

func (r *register) change(h wire.Handle, change func(*registered)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	e := r.entries[h]
	r.labelBytes -= labelCost(e.label)
	change(&e)
	r.labelBytes += labelCost(e.label)
	if e != (registered{}) {
		r.entries[h] = e
		return
	}
	delete(r.entries, h)
	r.entries = shrink.Map(r.entries, &r.peak)
}

// label leaves the handle's label as it is if there is no room for the new one.
func (r *register) label(h wire.Handle, label string) (err error) {
	r.change(h, func(e *registered) {
		err = wire.CheckLimit("bytes of labels", int64(r.labelBytes+labelCost(label)), wire.MaxLabelBytes)
		if err == nil {
			e.label = label
		}
	})
	return err
}

func (r *register) forget(h wire.Handle) { r.change(h, func(e *registered) { *e = registered{} }) }

func (c *conn) setLabel(_ uint64, m *wire.SetLabel) error {
	err := wire.CheckLabel(m.Label)
	if err == nil && !c.private {
		err = c.register.label(m.Handle, m.Label)
	}
	if err != nil {
		c.refuse(m.Handle, err)
	}
	return nil
}

// inventory returns what a connection holds, the largest first. The time is charged to c.
func (c *conn) inventory(of *conn) []resources.Holding {
	var all []resources.Holding
	c.queue.call(func() { all = of.client.Inventory() })
	all = of.register.complete(all, of.client.ItemBytes(resources.KindScene))
	for i := range all {
		all[i].Private = all[i].Private || of.private
	}
	slices.SortFunc(all, func(a, b resources.Holding) int {
		return cmp.Or(cmp.Compare(b.Bytes(), a.Bytes()), cmp.Compare(a.Handle.Slot(), b.Handle.Slot()))
	})
	return all
}

// complete adds items and scenes. Scenes have nodes in common, so they divide their bytes by their sizes.
func (r *register) complete(all []resources.Holding, sceneBytes int64) []resources.Holding {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range all {
		if h := &all[i]; h.Private && r.entries[h.Handle].stream { // it is never shared, but not at the client's wish
			h.Private, h.Target = false, false
		}
	}
	var nodes int64
	for _, e := range r.entries {
		nodes += e.nodes
	}
	for h, e := range r.entries {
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

// describe is where a private resource loses all but its size.
func (r *register) describe(h *resources.Holding) protocol.ResourceInfo {
	info := protocol.ResourceInfo{Kind: kindOf(h), Private: h.Private, Bytes: h.Bytes(), DeviceBytes: h.Device, HostBytes: h.Host, FileBytes: h.File}
	if h.Private {
		return info
	}
	if h.Handle.Kind() == wire.KindArray {
		info.Shape = []int{int(h.Len)}
	} else if h.Size != (image.Point{}) {
		info.Shape = []int{h.Size.X, h.Size.Y}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	info.Label = r.entries[h.Handle].label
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

func (c *conn) listResources(seq uint64, m *wire.ListResources) error {
	if m.Offset < 0 || m.Count < 0 {
		c.reply(seq, nil, wire.Errorf(protocol.CodeInvalid, "a page cannot be %d resources from %d", m.Count, m.Offset))
		return nil
	}
	list := protocol.ResourceList{Resources: []protocol.ResourceInfo{}}
	if of := c.byID()[m.Client]; of != nil && (of == c || !c.sandboxed) {
		all := c.inventory(of)
		page := all[min(m.Offset, len(all)):]
		page = page[:min(len(page), cmp.Or(m.Count, len(page)), wire.MaxListed)]
		for i := range page {
			list.Resources = append(list.Resources, of.register.describe(&page[i]))
		}
		list.Total = len(all)
		c.queue.call(func() {
			of.client.Sharers(page, func(i int, other *resources.Client) { addSharer(&list.Resources[i], other.Identity) })
		})
	}
	c.reply(seq, &list, nil)
	return nil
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

func (s *service) byID() map[uint64]*conn {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := make(map[uint64]*conn, len(s.greeted))
	for c := range s.greeted {
		all[c.client.ID] = c
	}
	return all
}

// newID is the clock in microseconds, or later, so that a server that is started again repeats none.
func (s *service) newID() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID = max(s.lastID+1, uint64(monotonicNanos()/1e3))
	return s.lastID
}
