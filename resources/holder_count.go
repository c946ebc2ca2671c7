package resources

// visitMark is what the latest count knows of a content or a cell.
type visitMark struct {
	visit   uint64 // the last visit that reached it; each count has one visit for each client
	holders int32
}

// memoryShare is one client's hold on a body, a mesh, a chunk or a cell, which are the units in which clients share memory.
type memoryShare struct {
	*visitMark
	bytes int64
	host  bool
}

// holderCounter counts the clients that hold each content. It keeps the counts in the contents
// themselves, since it runs while frames wait, and a map would cost ten times as much.
type holderCounter struct {
	first, visit uint64
	shares       []memoryShare // each client's in turn; the slice is reused
}

func (n *holderCounter) begin() { n.first = n.visit + 1 }

// reached reports whether the present count has visited m.
func (n *holderCounter) reached(m *visitMark) bool { return m.visit >= n.first }

// count reports whether m is new to the client that is being visited.
func (n *holderCounter) count(m *visitMark) bool {
	if m.visit == n.visit {
		return false
	}
	if !n.reached(m) {
		m.holders = 0
	}
	m.visit, m.holders = n.visit, m.holders+1
	return true
}

// add appends a client's shares, and calls found for each content that no earlier client holds.
func (n *holderCounter) add(client *Client, found func(content)) {
	n.visit++
	count := func(c content, h *header) bool {
		fresh := n.count(&h.mark)
		if fresh && h.mark.holders == 1 {
			found(c)
		}
		return fresh
	}
	for c := range client.contents {
		if t, ok := c.(*texture); ok && t.base != nil && count(t, &t.header) {
			for _, x := range t.patches {
				if n.count(&x.mark) {
					n.shares = append(n.shares, memoryShare{&x.mark, cellBytes(t.base.sheet().Format), onHost(t.base.sheet())})
				}
			}
		}
		root := rootOf(c)
		if h := root.head(); count(root, h) {
			n.shares = append(n.shares, memoryShare{&h.mark, h.logical, client.store.spiller.isBodySpilled(root)})
		}
	}
}

// end drops the pointers into the contents.
func (n *holderCounter) end() {
	clear(n.shares)
	n.shares = n.shares[:0]
}

// contents yields what the client holds through handles or pins, some of it more than once.
func (c *handleTable) contents(yield func(content) bool) {
	for sl := range c.slots.all() {
		for held := range sl.contents {
			if !yield(held) {
				return
			}
		}
	}
	c.quota.mu.Lock()
	defer c.quota.mu.Unlock()
	for h := range c.quota.pinned {
		t, isTexture := h.entry.Value.(*texture)
		if !yield(h.entry.Value) || isTexture && t.colorCopy != nil && !yield(t.colorCopy) {
			return
		}
	}
}
