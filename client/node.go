package client

import (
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
	scene       *Scene
	parent      *Node
	children    []*Node
	index       int   // where it was last seen among its parent's
	misses      uint8 // children that were not where they were last seen
	removed     bool
	born, saved uint64 // the rounds of its scene's history in which it was inserted, and its look was
	look        look
}

func errRemoved() error { return wire.Errorf(ErrHandle, "the node has been removed") }

// change runs action under mu, and keeps its error.
func (n *Node) change(action func() error) *Node {
	c := n.orPlaceholder().scene.res.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.refusal(); err != nil {
		c.keep(err)
	} else if n.removed {
		c.keep(errRemoved())
	} else if err := action(); errors.Is(err, ErrLost) && n.set(wire.EditDrawing) == nil {
		n.setLost(err) // rather than go on showing what was to be replaced
	} else {
		c.keep(err)
	}
	return n
}

func (n *Node) setLost(err error) {
	if n.scene.lostNodes == nil {
		n.scene.lostNodes = make(map[*Node]error)
	}
	n.scene.lostNodes[n] = err
}

// set changes n's look, here and on the server.
func (n *Node) set(op wire.EditOp, parts ...[]byte) error {
	s, c := n.scene, n.scene.res.conn
	if err := s.edit(op, n.path(), parts...); err != nil {
		return err
	}
	s.history.restyling(n, slices.Contains(animations(), op))
	record := n.look.put(op, c.list.room[c.list.used-paddedSum(parts):c.list.used])
	if shows(op) {
		n.look.parts = c.captureParts(op, record, n.look.parts)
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
	if err := c.prepare(&Canvas{target: s.res}, int(unsafe.Sizeof(wire.Edit{}))+binary.MaxVarintLen32*len(path)+size); err != nil {
		return err
	}
	l := &c.list
	head := extend[wire.Edit](l)
	way := l.room[l.used:l.used]
	for _, index := range path {
		way = binary.AppendUvarint(way, uint64(index))
	}
	*head = wire.Edit{Op: op, PathBytes: uint16(len(way)), Bytes: uint32(size)}
	l.addPadded(way)
	for _, part := range parts {
		l.addPadded(part)
	}
	return nil
}

// path returns the way from the root, which lasts until the next call.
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

// Insert is Add at an index among the children. One that is out of range is the last.
func (n *Node) Insert(index int) *Node {
	n = n.orPlaceholder()
	s := n.scene
	child := &Node{scene: s, parent: n, removed: true}
	n.change(func() error {
		child.index = n.place(index)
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
			child.born = s.history.round
			n.adopt(child)
			s.nodes++
		}
		return err
	})
	return child
}

// adopt puts a child at its index.
func (n *Node) adopt(child *Node) {
	n.scene.history.restructuring(inserted, n, child.index, nil)
	n.children = slices.Insert(n.children, child.index, child)
}

func (n *Node) place(index int) int { return int(min(uint(index), uint(len(n.children)))) }

// Remove takes n, and all that is under it, out of the scene for good.
func (n *Node) Remove() {
	n.change(func() error {
		if n.parent == nil {
			return wire.Errorf(ErrInvalid, "the root cannot be removed")
		}
		err := n.scene.edit(wire.EditRemove, n.path())
		n.detach()
		n.forget()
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
	n.scene.history.restructuring(removed, p, i, n)
	if i == 0 {
		p.children[0], p.children = nil, p.children[1:]
	} else {
		p.children = slices.Delete(p.children, i, i+1)
	}
}

func (n *Node) empty() {
	for _, child := range n.children {
		child.forget()
	}
	n.scene.history.restructuring(emptied, n, 0, nil)
	n.children = nil
}

func (n *Node) forget() {
	n.empty()
	n.removed = true
	delete(n.scene.lostNodes, n)
	n.scene.nodes--
}

// MoveTo makes n a child of another node of its scene, or of the same, at an index as
// for Insert.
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
		n.parent, n.index = parent, parent.place(index)
		parent.adopt(n)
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

// SetMatrix is SetTransform in three dimensions. Its last row must be 0 0 0 1.
func (n *Node) SetMatrix(m Mat4) *Node {
	return n.change(func() error { return n.set(wire.EditTransform, shm.BytesOf(&m)) })
}

// SetOpacity makes n fainter, as a whole, by a factor from 0 to 1. Under a camera it
// applies to each mesh.
func (n *Node) SetOpacity(factor float32) *Node {
	factor = min(max(factor, 0), 1)
	return n.change(func() error { return n.set(wire.EditOpacity, shm.BytesOf(&factor)) })
}

// SetClip keeps all that is in n within r, in n's own coordinates. Under a camera it
// does nothing.
func (n *Node) SetClip(r Rect) *Node {
	return n.change(func() error { return n.set(wire.EditClip, shm.BytesOf(&r)) })
}

// Unclip undoes SetClip.
func (n *Node) Unclip() *Node { return n.change(func() error { return n.set(wire.EditClip) }) }
