package client

import (
	"iter"
	"math"
	"slices"
	"time"
	"unsafe"

	"github.com/gpusrv/gpusrv/client/internal/handle"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// history is the undo log of a scene's changes since its last commit. The nodes are the draft. A recovery
// derives the committed tree from them and the log, so a commit costs only what it changes. Conn.mu guards it.
type history struct {
	changes []change // beyond its length, room for node states
	dropped int      // changes that have been committed
	round   uint64   // commits that have been sent
}

type change struct {
	kind     changeKind
	node     *Node
	state    nodeState // the node's state before the change
	index    int       // of the child that was inserted or removed
	child    *Node     // the child that was removed
	children []*Node   // the children that were removed
}

type changeKind uint8

const (
	stateChanged changeKind = iota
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

// saveState logs n's state before a change. A node that is new in this round is in no committed tree, so it is
// logged only if it animates: commit must find its animations to start them.
func (h *history) saveState(n *Node, animates bool) {
	if n.savedIn != h.round && (n.insertedIn != h.round || animates) {
		was := &h.add(stateChanged, n).state
		*was = nodeState{append(was.edits[:0], n.state.edits...), append(was.parts[:0], n.state.parts...), n.state.started}
		n.savedIn = h.round
	}
}

// saveChildren logs a change to the children of n.
func (h *history) saveChildren(kind changeKind, n *Node, index int, child *Node) {
	if n.insertedIn == h.round || kind == emptied && len(n.children) == 0 {
		return
	}
	c := h.add(kind, n)
	c.index, c.child = index, child
	if kind == emptied {
		c.children = n.children
	}
}

// mark ends a round, and returns the position in the log for commit.
func (h *history) mark() int {
	h.round++
	return h.dropped + len(h.changes)
}

// commit forgets the changes before a mark, and starts their animations.
func (h *history) commit(mark int, now time.Duration) {
	n := max(mark-h.dropped, 0)
	for i := range n {
		c := &h.changes[i]
		for j, at := range c.node.state.started {
			if at == 0 && c.kind == stateChanged {
				c.node.state.started[j] = now
			}
		}
		clear(c.state.parts)
		*c = change{state: c.state}
	}
	for i := n; i < len(h.changes); i++ { // made by other goroutines meanwhile
		h.changes[i-n], h.changes[i] = h.changes[i], h.changes[i-n]
	}
	h.changes, h.dropped = h.changes[:len(h.changes)-n], h.dropped+n
	if len(h.changes) == 0 && cap(h.changes) > 8*max(n, 128) {
		h.changes = nil
	}
}

// treeSnapshot has the earlier state of each node that has changed. A nil one is the current tree.
type treeSnapshot map[*Node]*nodeSnapshot

type nodeSnapshot struct {
	state    *nodeState
	children []*Node
}

func (h *history) committed() treeSnapshot {
	tree := make(treeSnapshot)
	for i := len(h.changes) - 1; i >= 0; i-- {
		c := &h.changes[i]
		was := tree[c.node]
		if was == nil {
			was = &nodeSnapshot{&c.node.state, slices.Clone(c.node.children)}
			tree[c.node] = was
		}
		switch c.kind {
		case stateChanged:
			was.state = &c.state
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
func (t treeSnapshot) walk(n *Node, path []int, visit func(n *Node, state *nodeState, path []int)) {
	state, children := &n.state, n.children
	if was := t[n]; was != nil {
		state, children = was.state, was.children
	}
	visit(n, state, path)
	path = append(path, 0)
	for i, child := range children {
		path[len(path)-1] = i
		t.walk(child, path, visit)
	}
}

const editBytes = int(unsafe.Sizeof(wire.Edit{}))

// nodeState is what has been set on a node, kept so that a recovery can send it again.
type nodeState struct {
	edits   []byte           // the last edit of each kind, without its path, after handle.Table.CaptureParts
	parts   []*handle.Recipe // the recipes of the resources that the node shows
	started [2]time.Duration // the scene's age at the start of each of the node's animations, or 0
}

func animationOps() []wire.EditOp { return []wire.EditOp{wire.EditMotion, wire.EditFade} }

// setsContent reports whether an edit replaces what a node shows.
func setsContent(op wire.EditOp) bool { return op >= wire.EditDrawing }

func (state *nodeState) records() iter.Seq2[wire.EditOp, []byte] {
	return func(yield func(wire.EditOp, []byte) bool) {
		for rest := state.edits; len(rest) > 0; {
			head := shm.View[wire.Edit](rest)[0]
			rest = rest[editBytes:]
			if !yield(head.Op, rest[:head.Bytes]) {
				return
			}
			rest = rest[head.Bytes:]
		}
	}
}

// put replaces the edit of op's kind, and returns its copy of the record.
func (state *nodeState) put(op wire.EditOp, record []byte) []byte {
	from, size := 0, 0
	for old, record := range state.records() {
		if old == op || setsContent(old) && setsContent(op) {
			size = editBytes + len(record)
			break
		}
		from += editBytes + len(record)
	}
	if size != editBytes+len(record) {
		state.edits = slices.Delete(state.edits, from, from+size)
		from, size = len(state.edits), editBytes+len(record)
		state.edits = slices.Grow(state.edits, size)[:from+size]
	}
	edit := state.edits[from:][:size]
	shm.View[wire.Edit](edit)[0] = wire.Edit{Op: op, Bytes: uint32(len(record))}
	copy(edit[editBytes:], record)
	if i := slices.Index(animationOps(), op); i >= 0 {
		state.started[i] = 0
	} else if setsContent(op) {
		clear(state.parts)
		state.parts = state.parts[:0]
	}
	return edit[editBytes:]
}

// advance changes a copy of an animation's record so that it starts at the point that the animation has reached.
func (state *nodeState) advance(op wire.EditOp, record []byte, now time.Duration) {
	i := slices.Index(animationOps(), op)
	if i < 0 || len(record) == 0 || state.started[i] == 0 {
		return
	}
	t := &shm.View[wire.Timing](record)[0]
	elapsed := (now - state.started[i]).Seconds() - float64(t.Delay)
	if t.Repeat < 0 && t.Duration > 0 && elapsed > 0 { // single precision would not hold days
		elapsed = math.Mod(elapsed, 2*float64(t.Duration))
	}
	t.Delay = float32(-elapsed)
}
