package resources

import (
	"image"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Holding is what one handle leads to.
type Holding struct {
	Handle             wire.Handle
	Target, Private    bool
	Device, Host, File int64       // bytes, with nothing shared
	Size               image.Point // of a picture
	Len                int64       // of an array
	Item               Item        // if it is one
}

// Bytes is its size in all places.
func (h *Holding) Bytes() int64 { return h.Device + h.Host + h.File }

// Inventory lists c's handles, but for those of items and those whose creation failed.
func (c *Client) Inventory() []Holding {
	all := make([]Holding, 0, c.handles)
	for sl := range c.slots.all() {
		if sl.poison != nil {
			continue
		}
		h := Holding{Handle: sl.handle, Target: sl.target}
		sl.eachContent(func(t *content) bool {
			h.Size, h.Private = t.desc.Bounds().Size(), t.private
			if c.store.host.bytes > 0 && t.root().bodyAway() {
				h.Host += t.logical
			} else {
				h.Device += t.logical
			}
			return true
		})
		if a := sl.array; a != nil {
			h.Len, h.Private = a.Len, a.Private
			if a.Backing != nil {
				h.File = a.Bytes()
			}
		}
		if sl.handle.Kind().Unique() {
			h.Private = false // they are never shared, but not at the client's wish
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

// ItemBytes is what c is charged for one kind of item. Any goroutine may call it.
func (c *Client) ItemBytes(kind Kind) int64 {
	c.store.circles.mu.Lock()
	defer c.store.circles.mu.Unlock()
	return c.itemBytes[kind]
}

// LogicalBytes is what counts against c's quota. Any goroutine may call it.
func (c *Client) LogicalBytes() int64 { return c.logical.Load() }

// Sharers calls found once for each other client that holds some of the memory of one of
// c's holdings, with that one's index.
func (c *Client) Sharers(of []Holding, found func(i int, other *Client)) {
	n, wanted := &c.store.census, make(map[*content][]int, len(of))
	n.begin()
	n.visit++
	for i, h := range of {
		if h.Item != nil {
			for _, other := range c.store.circles.membersOf(h.Item.entry()) {
				if other != c {
					found(i, other)
				}
			}
		} else if sl := c.slots.find(h.Handle.Slot()); sl != nil && sl.handle == h.Handle {
			sl.eachContent(func(t *content) bool {
				n.count(&t.root().mark)
				wanted[t.root()] = append(wanted[t.root()], i)
				return true
			})
		}
	}
	last := make([]*Client, len(of))
	for other := range c.store.clients {
		n.visit++
		if other == c {
			continue
		}
		for t := range other.contents() {
			if root := t.root(); n.reached(&root.mark) && n.count(&root.mark) {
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

func (all *circles) membersOf(e *Entry) []*Client {
	all.mu.Lock()
	defer all.mu.Unlock()
	if e.circle == nil {
		return nil
	}
	return e.circle.members
}
