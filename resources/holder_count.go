package resources

import "iter"

// A census finds who holds each content. It counts in the contents themselves, since it is
// taken while frames wait, and a map would cost ten times as much.

// mark is what the latest census knows of a content or a cell.
type mark struct {
	visit   uint64 // the last that reached it: there is one for each client in each census
	holders int32
}

// stake is one client's hold on a body, a mesh, a chunk or a cell: the units in which clients share memory.
type stake struct {
	*mark
	bytes int64
	host  bool
}

// census belongs to the store, so that its memory is reused.
type census struct {
	first, visit uint64
	stakes       []stake // each client's in turn
}

func (n *census) begin() { n.first = n.visit + 1 }

// reached reports whether this census has.
func (n *census) reached(m *mark) bool { return m.visit >= n.first }

// count reports whether m is new to the client that is being visited.
func (n *census) count(m *mark) bool {
	if m.visit == n.visit {
		return false
	}
	if !n.reached(m) {
		m.holders = 0
	}
	m.visit, m.holders = n.visit, m.holders+1
	return true
}

// add appends a client's stakes, and calls found for each content that no earlier client has.
func (n *census) add(c *Client, found func(*content)) {
	n.visit++
	count := func(t *content) bool {
		fresh := n.count(&t.mark)
		if fresh && t.mark.holders == 1 {
			found(t)
		}
		return fresh
	}
	for t := range c.contents() {
		root := t.root()
		if t != root && count(t) {
			for _, x := range t.patches {
				if n.count(&x.mark) {
					n.stakes = append(n.stakes, stake{&x.mark, cellBytes(textureShape(t.desc).Format), onHost(root.family.sheet)})
				}
			}
		}
		if count(root) {
			n.stakes = append(n.stakes, stake{&root.mark, t.logical, c.store.host.bytes > 0 && root.bodyAway()})
		}
	}
}

// end lets go of the contents.
func (n *census) end() {
	clear(n.stakes)
	n.stakes = n.stakes[:0]
}

func (c *content) bodyAway() bool {
	return c.spilled != nil || onHost(c.body.texture) || onHost(c.own[0])
}

// contents yields what c holds through handles or pins, some more than once.
func (c *Client) contents() iter.Seq[*content] {
	return func(yield func(*content) bool) {
		for sl := range c.slots.all() {
			if !sl.eachContent(yield) {
				return
			}
		}
		c.holdings.contentMu.Lock()
		defer c.holdings.contentMu.Unlock()
		for t := range c.holdings.pinned {
			if !yield(t) || t.colorCopy != nil && !yield(t.colorCopy) {
				return
			}
		}
	}
}

// eachContent reports whether yield wanted all.
func (sl *slot) eachContent(yield func(*content) bool) bool {
	if sl.array != nil {
		for _, chunk := range sl.array.chunks {
			if chunk != nil && !yield(chunk) {
				return false
			}
		}
	}
	return (sl.content == nil || yield(sl.content)) && (sl.shown == nil || sl.shown.eachContent(yield))
}
