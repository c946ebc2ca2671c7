package resources

import (
	"cmp"
	"image"
	"slices"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Holding is what one handle leads to.
type Holding struct {
	Handle             wire.Handle
	Target, Private    bool
	Device, Host, File int64       // bytes, with nothing shared
	Size               image.Point // of a picture
	Len                int64       // of an array
	Item               Item        // set if the handle leads to an item
}

// Bytes is the size in all places.
func (h *Holding) Bytes() int64 { return h.Device + h.Host + h.File }

// Inventory lists c's handles, but for those of items and those whose creation failed.
func (c *Client) Inventory() []Holding {
	all := make([]Holding, 0, c.handles)
	for sl := range c.slots.all() {
		if sl.poison != nil {
			continue
		}
		h := Holding{Handle: sl.handle, Target: sl.target}
		for held := range sl.contents {
			h.Private = held.head().private
			if picture, ok := held.(interface{ size() image.Point }); ok {
				h.Size = picture.size()
			}
			if c.store.spiller.isBodySpilled(held) {
				h.Host += held.head().logical
			} else {
				h.Device += held.head().logical
			}
		}
		if a := sl.array; a != nil {
			h.Len, h.Private = a.Len, a.Private
			if a.Backing != nil {
				h.File = a.Bytes()
			}
		}
		if sl.handle.Kind().Unique() {
			h.Private = false // the client did not ask for privacy: this kind is never shared
		}
		all = append(all, h)
	}
	return all
}

// HoldingOf describes an item, without its parts. Any goroutine may call it.
func HoldingOf(h wire.Handle, item Item) Holding {
	e := item.entry()
	return Holding{Handle: h, Private: e.private, Host: e.Bytes + e.Elsewhere, Item: item}
}

// Sharers calls found once for each other client that holds some of the memory of one of
// c's holdings, with the index of that holding.
func (c *Client) Sharers(of []Holding, found func(i int, other *Client)) {
	n, wanted := &c.store.accountant.counter, make(map[*header][]int, len(of))
	n.begin()
	n.visit++
	for i, h := range of {
		if h.Item != nil {
			for _, other := range c.catalog.holders.membersOf(h.Item.entry()) {
				if other.owner != c {
					found(i, other.owner)
				}
			}
		} else if sl := c.slots.find(h.Handle.Slot()); sl != nil && sl.handle == h.Handle {
			for held := range sl.contents {
				root := rootOf(held).head()
				n.count(&root.mark)
				wanted[root] = append(wanted[root], i)
			}
		}
	}
	last := make([]*Client, len(of))
	for other := range c.store.accountant.clients {
		n.visit++
		if other == c {
			continue
		}
		for held := range other.contents {
			if root := rootOf(held).head(); n.reached(&root.mark) && n.count(&root.mark) {
				for _, i := range wanted[root] {
					if last[i] != other {
						last[i] = other
						found(i, other)
					}
				}
			}
		}
	}
}

// MemInfo lists the pool's blocks, as one client sees them.
func (c *Client) MemInfo() *protocol.MemInfo {
	p, mine := c.store.blocks, &c.store.accountant.counter
	mine.begin()
	mine.add(c, func(content) {})
	mine.end()
	info := &protocol.MemInfo{Blocks: []protocol.Block{}}
	for b := range p.used {
		if c.Sandboxed && (b.owner == nil || !mine.reached(&b.owner.mark)) {
			continue
		}
		row, total := protocol.Block{Bytes: int64(b.Size), State: "working"}, &info.InUseBytes
		if b.owner != nil {
			row.Yours = mine.reached(&b.owner.mark)
			row.State, row.Holders = "held", b.owner.handles
			if b.owner.entry.Refs() == 0 {
				row.State, total = "cached", &info.CachedBytes
			}
		}
		*total += row.Bytes
		info.Blocks = append(info.Blocks, row)
	}
	info.PeakBytes = info.InUseBytes
	if !c.Sandboxed {
		info.PooledBytes, info.PeakBytes = p.pooled, p.peak
		for shape, blocks := range p.free {
			info.Blocks = append(info.Blocks, slices.Repeat([]protocol.Block{{Bytes: int64(shape.size), State: "pooled"}}, len(blocks))...)
		}
	}
	slices.SortFunc(info.Blocks, func(a, b protocol.Block) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.State, b.State), cmp.Compare(b.Holders, a.Holders), btoi(b.Yours)-btoi(a.Yours))
	})
	info.Blocks = info.Blocks[:min(len(info.Blocks), 1<<16)]
	return info
}
