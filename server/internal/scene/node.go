// Package scene keeps clients' scene graphs, and turns them into draw lists.
//
// A committed scene is a tree of immutable nodes, which are items of the store, so one client's equal subtrees are
// stored once. Edits go to a draft, which copies only the nodes on the paths to them. A commit turns the drafts into
// nodes.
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

// fanOut is the most branches of a node. A node with more children keeps them under internal groups, so that changing
// one child of a million copies five small nodes.
const fanOut = 16

// properties are all of a node but its children.
type properties struct {
	hashable
	content resources.Item // a *render.DisplayList, *mesh, *camera, *light or *publication; or nil
	motion  *motion
	fade    *fade
}

// hashable has no pointers and no padding, so its bytes can be hashed.
type hashable struct {
	matrix  affine
	opacity float32
	clipped uint32
	clip    wire.Area
}

func groupProperties() properties {
	return properties{hashable: hashable{matrix: identity(), opacity: 1}}
}

// node is an immutable node. Its Parts are its branches, and then its content if it has any.
type node struct {
	resources.Entry
	properties
	children int32
	size     int32 // the nodes in its subtree, without the internal groups
	height   int32
	flags    subtreeFlags
	bounds   box            // of its subtree, before its matrix and motion apply
	embeds   []*publication // those in its subtree, without duplicates
}

// subtreeFlags has a flag if any node of a subtree has it.
type subtreeFlags uint8

const (
	hasLight       subtreeFlags = 1 << iota
	needsIsolation              // it may clear the pixels under it, or blend with them in a mode other than normal
	hasClip                     // a clip has reduced its bounds, which are then invalid under a camera
)

// span returns the number of children under each full branch of a node that has n.
func span(n int) int {
	each := 1
	for each*fanOut < n {
		each *= fanOut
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

// findGroup returns the internal group that has exactly count of n's children from first, or nil.
func (n *node) findGroup(first, count int) *node {
	for n.children > fanOut {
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

// interner makes and deduplicates one client's items. Each item that it returns is a reference that the caller must
// release.
type interner struct {
	store  *resources.Store
	client *resources.Client // nodes are small enough to guess, so their keys are confined to this client
	key    []byte
}

// listing describes an item whose key covers a tag, its parts and some bytes.
func (m *interner) listing(tag byte, size uintptr, parts []resources.Item, data ...[]byte) resources.Listing {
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
func (m *interner) node(l *properties, children int, branches []resources.Item) *node {
	n, parts := &node{properties: *l, children: int32(children), size: 1, bounds: emptyBox()}, branches
	if l.content != nil {
		parts = append(slices.Clip(parts), l.content)
	}
	for _, item := range branches {
		b, grouping := item.(*node), int32(0)
		if children > fanOut {
			grouping = 1
		}
		n.size, n.height, n.flags = n.size+b.size-grouping, max(n.height, b.height+1-grouping), n.flags|b.flags
		n.bounds = n.bounds.union(b.outerBounds())
		n.embeds = union(n.embeds, b.embeds)
	}
	n.addContent()
	if l.clipped != 0 {
		n.bounds, n.flags = n.bounds.clipped(areaBox(l.clip)), n.flags|hasClip
	}
	var moving, fading []byte
	if l.motion != nil {
		moving = shm.BytesOf(l.motion)
	}
	if l.fade != nil {
		fading = shm.BytesOf(l.fade)
	}
	size := unsafe.Sizeof(*n) + uintptr(len(moving)+len(fading)+8*len(n.embeds))
	n = resources.Intern(m.store, n, m.listing('n', size, parts, shm.BytesOf(&l.hashable), shm.BytesOf(&n.children), moving, fading))
	for _, item := range branches {
		m.store.Release(item)
	}
	return n
}

func (n *node) addContent() {
	switch c := n.content.(type) {
	case *render.DisplayList:
		n.bounds = n.bounds.union(box3D(c.Extent))
		if c.NeedsIsolation {
			n.flags |= needsIsolation
		}
	case *mesh:
		n.bounds = n.bounds.union(box{c.Min, c.Max})
	case *light:
		n.flags |= hasLight
	case *publication: // its publisher can change its content at any time
		n.bounds, n.embeds = infiniteBox(), union(n.embeds, []*publication{c})
	case *camera:
		n.bounds, n.flags = areaBox(c.Viewport), 0
	}
}

// union returns the publications in a or b. It stops at one more than wire.MaxTokens.
func union(a, b []*publication) []*publication {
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

// outerBounds returns a box around n's subtree at all times, in its parent's coordinates.
func (n *node) outerBounds() box {
	b := n.bounds
	if n.motion != nil {
		b = n.motion.sweep(b)
	}
	return b.transformed(&n.matrix)
}
