package client

import (
	"slices"
	"time"
)

// history is how to undo a scene's changes since its last commit. The nodes are the draft, and
// this makes the committed tree of them when a new server needs it, so a commit costs only
// what it changes. Conn.mu guards it.
type history struct {
	changes []change // beyond its length, room for looks
	dropped int      // changes that have been committed
	round   uint64   // commits that have been sent
}

type change struct {
	kind     changeKind
	node     *Node
	look     look    // as it was
	index    int     // of the child that was inserted or removed
	child    *Node   // that was removed
	children []*Node // that were
}

type changeKind uint8

const (
	restyled changeKind = iota
	inserted
	removed
	emptied
)

func (h *history) add(kind changeKind, n *Node) *change {
	h.changes = slices.Grow(h.changes, 1)[:len(h.changes)+1]
	c := &h.changes[len(h.changes)-1]
	c.kind, c.node = kind, n
	return c
}

// restyling comes before a change to n's look. A node that is new in this round is in no
// committed tree, but its animations must be found when they start.
func (h *history) restyling(n *Node, animates bool) {
	if n.saved != h.round && (n.born != h.round || animates) {
		was := &h.add(restyled, n).look
		*was = look{append(was.edits[:0], n.look.edits...), append(was.parts[:0], n.look.parts...), n.look.started}
		n.saved = h.round
	}
}

// restructuring notes a change to the children of n.
func (h *history) restructuring(kind changeKind, n *Node, index int, child *Node) {
	if n.born == h.round || kind == emptied && len(n.children) == 0 {
		return
	}
	c := h.add(kind, n)
	c.index, c.child = index, child
	if kind == emptied {
		c.children = n.children
	}
}

// mark ends a round, and returns what commit takes if it succeeds.
func (h *history) mark() int {
	h.round++
	return h.dropped + len(h.changes)
}

// commit forgets the changes before a mark, and starts their animations.
func (h *history) commit(mark int, now time.Duration) {
	n := max(mark-h.dropped, 0)
	for i := range n {
		c := &h.changes[i]
		for j, at := range c.node.look.started {
			if at == 0 && c.kind == restyled {
				c.node.look.started[j] = now
			}
		}
		clear(c.look.parts)
		*c = change{look: c.look}
	}
	for i := n; i < len(h.changes); i++ { // made by other goroutines meanwhile
		h.changes[i-n], h.changes[i] = h.changes[i], h.changes[i-n]
	}
	h.changes, h.dropped = h.changes[:len(h.changes)-n], h.dropped+n
	if len(h.changes) == 0 && cap(h.changes) > 8*max(n, 128) {
		h.changes = nil
	}
}

// pastTree is how the nodes that have changed were. Nil is the tree as it is.
type pastTree map[*Node]*pastNode

type pastNode struct {
	look     *look
	children []*Node
}

func (h *history) committed() pastTree {
	tree := make(pastTree)
	for i := len(h.changes) - 1; i >= 0; i-- {
		c := &h.changes[i]
		was := tree[c.node]
		if was == nil {
			was = &pastNode{&c.node.look, slices.Clone(c.node.children)}
			tree[c.node] = was
		}
		switch c.kind {
		case restyled:
			was.look = &c.look
		case inserted:
			was.children = slices.Delete(was.children, c.index, c.index+1)
		case removed:
			was.children = slices.Insert(was.children, c.index, c.child)
		case emptied:
			was.children = slices.Clone(c.children)
		}
	}
	return tree
}

// walk visits n, whose path is given, and then all that is under it.
func (t pastTree) walk(n *Node, path []int, visit func(n *Node, l *look, path []int)) {
	l, children := &n.look, n.children
	if was := t[n]; was != nil {
		l, children = was.look, was.children
	}
	visit(n, l, path)
	path = append(path, 0)
	for i, child := range children {
		path[len(path)-1] = i
		t.walk(child, path, visit)
	}
}
