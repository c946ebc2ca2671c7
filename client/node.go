package client

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"unsafe"

	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Node is a part of a scene. It has a transform, an opacity and a clip, which apply to
// all that is in it; at most one thing to show; and children, drawn after that in order.
//
// Its setters return it, so that they chain, and no errors: see [Scene.Commit]. They
// take textures, lists and fonts as those are at the time, so these can be released.
type Node struct {
	scene               *Scene
	parent              *Node
	children            []*Node
	index               int   // where it was last seen among its parent's
	misses              uint8 // children that were not where they were last seen
	removed             bool
	insertedIn, savedIn uint64 // the rounds of the history in which it was inserted, and its state was last saved
	state               nodeState
}

func errRemoved() error { return wire.Errorf(ErrHandle, "the node has been removed") }

// change runs action under mu, and defers its error.
func (n *Node) change(action func() error) *Node {
	c := n.orPlaceholder().scene.res.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.checkCaller(); err != nil {
		c.deferError(err)
	} else if n.removed {
		c.deferError(errRemoved())
	} else if err := action(); errors.Is(err, ErrLost) && n.set(wire.EditDrawing) == nil {
		n.scene.lostNodes[n] = err // The node must not go on showing what was to be replaced.
	} else {
		c.deferError(err)
	}
	return n
}

// set changes n's state, here and on the server.
func (n *Node) set(op wire.EditOp, parts ...[]byte) error {
	s, c := n.scene, n.scene.res.conn
	if err := s.edit(op, n.path(), parts...); err != nil {
		return err
	}
	s.history.saveState(n, slices.Contains(animationOps(), op))
	record := n.state.put(op, c.list.room[c.list.used-paddedSum(parts):c.list.used])
	if setsContent(op) {
		n.state.parts = c.handles.CaptureParts(op, record, n.state.parts)
		delete(s.lostNodes, n)
	}
	return nil
}

func paddedSum(parts [][]byte) (size int) {
	for _, part := range parts {
		size += padded(len(part))
	}
	return size
}

// edit records a change, whose record is the parts, each padded.
func (s *Scene) edit(op wire.EditOp, path []int, parts ...[]byte) error {
	c, size := s.res.conn, paddedSum(parts)
	if err := (&Canvas{target: s.res}).prepare(int(unsafe.Sizeof(wire.Edit{})) + binary.MaxVarintLen32*len(path) + size); err != nil {
		return err
	}
	l := &c.list
	head := extend[wire.Edit](l)
	encodedPath := l.room[l.used:l.used]
	for _, index := range path {
		encodedPath = binary.AppendUvarint(encodedPath, uint64(index))
	}
	*head = wire.Edit{Op: op, PathBytes: uint16(len(encodedPath)), Bytes: uint32(size)}
	l.addPadded(encodedPath)
	for _, part := range parts {
		l.addPadded(part)
	}
	return nil
}

// path returns the child indices from the root to n. The slice is valid until the next call.
func (n *Node) path() []int {
	s := n.scene
	s.path = s.path[:0]
	for ; n.parent != nil; n = n.parent {
		s.path = append(s.path, n.locate())
	}
	slices.Reverse(s.path)
	return s.path
}

// locate finds n among its siblings, which may have come and gone. One insertion can
// displace them all, so after a few searches it is cheaper to count them afresh.
func (n *Node) locate() int {
	const searches = 16
	p := n.parent
	if n.index < len(p.children) && p.children[n.index] == n {
		return n.index
	}
	if p.children[0] == n { // as in a queue
		n.index = 0
		return 0
	}
	p.misses++
	if p.misses < searches {
		n.index = slices.Index(p.children, n)
		return n.index
	}
	p.misses = 0
	for i, child := range p.children {
		child.index = i
	}
	return n.index
}

// Add returns a new, empty last child of n.
func (n *Node) Add() *Node { return n.Insert(-1) }

// Insert returns a new, empty child of n at an index among the children. An index that is out of range makes
// it the last.
func (n *Node) Insert(index int) *Node {
	n = n.orPlaceholder()
	s := n.scene
	child := &Node{scene: s, parent: n, removed: true}
	n.change(func() error {
		child.index = n.clampIndex(index)
		path := append(n.path(), child.index)
		err := wire.CheckLimit("scene depth", int64(len(path)), wire.MaxSceneDepth)
		if err == nil {
			err = wire.CheckLimit("nodes in a scene", int64(s.nodes)+1, wire.MaxSceneNodes)
		}
		if err == nil {
			err = s.edit(wire.EditInsert, path)
		}
		child.removed = err != nil
		if err == nil {
			child.insertedIn = s.history.round
			n.insertChild(child)
			s.nodes++
		}
		return err
	})
	return child
}

// insertChild puts a child at its index.
func (n *Node) insertChild(child *Node) {
	n.scene.history.saveChildren(inserted, n, child.index, nil)
	n.children = slices.Insert(n.children, child.index, child)
}

func (n *Node) clampIndex(index int) int { return int(min(uint(index), uint(len(n.children)))) }

// Remove takes n, and all that is under it, out of the scene for good.
func (n *Node) Remove() {
	n.change(func() error {
		if n.parent == nil {
			return wire.Errorf(ErrInvalid, "the root cannot be removed")
		}
		err := n.scene.edit(wire.EditRemove, n.path())
		n.detach()
		n.markRemoved()
		return err
	})
}

// RemoveChildren removes all that is under n.
func (n *Node) RemoveChildren() {
	n.change(func() error {
		n.empty()
		return n.scene.edit(wire.EditEmpty, n.path())
	})
}

func (n *Node) detach() {
	i, p := n.locate(), n.parent
	n.scene.history.saveChildren(removed, p, i, n)
	if i == 0 {
		p.children[0], p.children = nil, p.children[1:]
	} else {
		p.children = slices.Delete(p.children, i, i+1)
	}
}

func (n *Node) empty() {
	for _, child := range n.children {
		child.markRemoved()
	}
	n.scene.history.saveChildren(emptied, n, 0, nil)
	n.children = nil
}

func (n *Node) markRemoved() {
	n.empty()
	n.removed = true
	delete(n.scene.lostNodes, n)
	n.scene.nodes--
}

// MoveTo makes n a child of a node of its scene, which may be its parent, at an index as for Insert.
func (n *Node) MoveTo(parent *Node, index int) *Node {
	return n.change(func() error {
		if parent == nil || parent.scene != n.scene || parent.removed {
			return wire.Errorf(ErrHandle, "the new parent is not in the node's scene")
		}
		depth := n.height()
		for above := parent; above != nil; above, depth = above.parent, depth+1 {
			if above == n {
				return wire.Errorf(ErrInvalid, "a node cannot be moved under itself")
			}
		}
		if err := wire.CheckLimit("scene depth", int64(depth), wire.MaxSceneDepth); err != nil {
			return err
		}
		from := slices.Clone(n.path())
		n.detach()
		n.parent, n.index = parent, parent.clampIndex(index)
		parent.insertChild(n)
		var to []uint32
		for _, step := range n.path() {
			to = append(to, uint32(step))
		}
		return n.scene.edit(wire.EditMove, from, shm.Bytes(to))
	})
}

func (n *Node) height() (levels int) {
	for _, child := range n.children {
		levels = max(levels, child.height()+1)
	}
	return levels
}

// SetTransform places n within its parent.
func (n *Node) SetTransform(t Transform) *Node { return n.SetMatrix(t.matrix().Mat4()) }

// SetMatrix places n within its parent in three dimensions. The last row of m must be 0 0 0 1.
func (n *Node) SetMatrix(m Mat4) *Node {
	return n.change(func() error { return n.set(wire.EditTransform, shm.BytesOf(&m)) })
}

// SetOpacity makes n fainter, as a whole, by a factor from 0 to 1. Under a camera it applies to each mesh.
func (n *Node) SetOpacity(factor float32) *Node {
	factor = min(max(factor, 0), 1)
	return n.change(func() error { return n.set(wire.EditOpacity, shm.BytesOf(&factor)) })
}

// SetClip keeps all that is in n within r, in n's own coordinates. Under a camera it does nothing.
func (n *Node) SetClip(r Rect) *Node {
	return n.change(func() error { return n.set(wire.EditClip, shm.BytesOf(&r)) })
}

// Unclip removes the clip that SetClip has set.
func (n *Node) Unclip() *Node { return n.change(func() error { return n.set(wire.EditClip) }) }

// Lost returns why a recovery has lost n's content, or nil: see [Texture.Lost]. Such a node shows nothing
// until it is given other content.
func (n *Node) Lost() error {
	n = n.orPlaceholder()
	n.scene.res.conn.mu.Lock()
	defer n.scene.res.conn.mu.Unlock()
	return cmp.Or(n.scene.res.conn.nilHandle, n.scene.lostNodes[n])
}

func (n *Node) orPlaceholder() *Node {
	if n == nil || n.scene == nil {
		return &nilScene("node").root
	}
	return n
}
