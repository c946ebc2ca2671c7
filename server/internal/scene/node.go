// Package scene keeps clients' scene graphs, and turns them into draw lists.
//
// A committed scene is a tree of nodes that never change, and that are items of the
// store's catalog: one client's equal subtrees are one. Edits go to a draft, which
// has copies only of the nodes on the way to them. A commit makes nodes of those.
package scene

import (
	"slices"
	"unsafe"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/render"
)

// fan is the most branches of a node. One with more children has them under plain groups,
// so that changing one of a million copies five small nodes.
const fan = 16

// look is all of a node but its children.
type look struct {
	plain
	content resources.Item // a *render.Recording, *mesh, *camera, *light or *outlet; or nil
	motion  *motion
	fade    *fade
}

// plain has no pointers and no padding, so its bytes can be hashed.
type plain struct {
	matrix  affine
	opacity float32
	clipped uint32
	clip    wire.Area
}

func group() look { return look{plain: plain{matrix: identity(), opacity: 1}} }

// node's Parts are its branches, and then any content.
type node struct {
	resources.Entry
	look
	children int32
	size     int32 // of its subtree, in the client's nodes
	height   int32
	traits   traits
	bounds   box       // of all that is in it, before its matrix and motion
	embeds   []*outlet // anywhere in it, each once
}

// traits are what is true of anything in a subtree.
type traits uint8

const (
	hasLight  traits = 1 << iota
	intrusive        // it may clear or blend with what is under it
	cropped          // its bounds follow a clip, which means nothing under a camera
)

// span returns the number of children under each full branch of a node that has n.
func span(n int) int {
	each := 1
	for each*fan < n {
		each *= fan
	}
	return each
}

func (n *node) branches() []resources.Item {
	if n.content != nil {
		return n.Parts[:len(n.Parts)-1]
	}
	return n.Parts
}

func (n *node) child(i int) *node {
	each := span(int(n.children))
	if branch := n.Parts[i/each].(*node); each > 1 {
		return branch.child(i % each)
	}
	return n.Parts[i].(*node)
}

// grouping returns the plain group that has exactly these of n's children, or nil.
func (n *node) grouping(first, count int) *node {
	for n.children > fan {
		each := span(int(n.children))
		n, first = n.Parts[first/each].(*node), first%each
		if first == 0 && int(n.children) == count {
			return n
		}
	}
	return nil
}

// find returns the node at a path, or nil.
func (n *node) find(path []int) *node {
	for _, i := range path {
		if i >= int(n.children) {
			return nil
		}
		n = n.child(i)
	}
	return n
}

// maker makes items for one client. All that it returns are references.
type maker struct {
	store  *resources.Store
	client *resources.Client // nodes are small, so it meets only its own
	key    []byte
}

// listing keys an item by some bytes and its parts.
func (m *maker) listing(tag byte, size uintptr, parts []resources.Item, data ...[]byte) resources.Listing {
	m.key = append(m.key[:0], 'S', tag, byte(len(parts)))
	for _, part := range parts {
		m.key = resources.AppendID(m.key, part)
	}
	for _, d := range data {
		m.key = append(append(m.key, byte(len(d))), d...)
	}
	return resources.Listing{Kind: resources.KindScene, Key: m.client.Confine(dedupe.Sum(m.key)), Bytes: int64(size), Parts: parts}
}

// node takes over the references to its branches.
func (m *maker) node(l *look, children int, branches []resources.Item) *node {
	n, parts := &node{look: *l, children: int32(children), size: 1, bounds: nowhere()}, branches
	if l.content != nil {
		parts = append(slices.Clip(parts), l.content)
	}
	for _, item := range branches {
		b, grouping := item.(*node), int32(0)
		if children > fan {
			grouping = 1
		}
		n.size, n.height, n.traits = n.size+b.size-grouping, max(n.height, b.height+1-grouping), n.traits|b.traits
		n.bounds = n.bounds.union(b.outerBounds())
		n.embeds = merged(n.embeds, b.embeds)
	}
	n.addContent()
	if l.clipped != 0 {
		n.bounds, n.traits = n.bounds.within(areaBox(l.clip)), n.traits|cropped
	}
	var moving, fading []byte
	if l.motion != nil {
		moving = shm.BytesOf(l.motion)
	}
	if l.fade != nil {
		fading = shm.BytesOf(l.fade)
	}
	size := unsafe.Sizeof(*n) + uintptr(len(moving)+len(fading)+8*len(n.embeds))
	n = resources.Intern(m.store, n, m.listing('n', size, parts, shm.BytesOf(&l.plain), shm.BytesOf(&n.children), moving, fading))
	for _, item := range branches {
		m.store.Release(item)
	}
	return n
}

func (n *node) addContent() {
	switch c := n.content.(type) {
	case *render.Recording:
		n.bounds = n.bounds.union(flat(c.Extent))
		if c.Intrusive {
			n.traits |= intrusive
		}
	case *mesh:
		n.bounds = n.bounds.union(box{c.Min, c.Max})
	case *light:
		n.traits |= hasLight
	case *outlet: // what it has in it changes
		n.bounds, n.embeds = everywhere(), merged(n.embeds, []*outlet{c})
	case *camera:
		n.bounds, n.traits = areaBox(c.Viewport), 0
	}
}

// merged returns the union, and stops just past the limit.
func merged(a, b []*outlet) []*outlet {
	if len(a) == 0 {
		return b
	}
	a = slices.Clip(a)
	for _, o := range b {
		if len(a) <= wire.MaxTokens && !slices.Contains(a, o) {
			a = append(a, o)
		}
	}
	return a
}

// outerBounds holds all that is in n, in its parent's coordinates, at any time.
func (n *node) outerBounds() box {
	b := n.bounds
	if n.motion != nil {
		b = n.motion.sweep(b)
	}
	return b.under(&n.matrix)
}
