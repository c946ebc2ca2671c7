package resources

import (
	"github.com/gpusrv/gpusrv/dedupe"
)

// GLData is a GLObject that holds texels or bytes, in leaves of at most rehashBytes. None of its methods pauses, and the
// context is not lent when they are called.
type GLData interface {
	GLObject
	// Shape describes all of the object but the bytes of its leaves.
	Shape() []byte
	Leaves() int
	ReadLeaf(leaf int) []byte
	// NewLike returns an object of the same shape.
	NewLike() (GLData, error)
	// CopyLeaf fills a leaf from an object of the same shape, and returns its bytes.
	CopyLeaf(from GLData, leaf int) int
	// Unbind takes the object out of whatever would keep its memory after Free.
	Unbind()
}

// maxGLPatience bounds the ages for which a GLData must be unchanged before it is hashed again.
const maxGLPatience = 64

// glData is the content of a GLData that may be shared. A program fills such an object piece by piece, so it
// is never looked up when it is made: the merger hashes it once it has settled.
//
// It may be an atlas of what a person reads, and so no operation takes a time that depends on whether it is shared. The
// first write after it has settled always copies it, and the merger is the one to free it.
type glData struct {
	glContent
	slot     *slot // of its only holder, until it has settled
	withheld bool
}

var _ rehashable = (*glData)(nil)

func (g *glData) data() GLData { return g.object.(GLData) }

func (g *glData) leafCount() int { return g.data().Leaves() }

func (g *glData) readLeaf(leaf int) []byte { return g.data().ReadLeaf(leaf) }

func (g *glData) rekey() dedupe.Key {
	return dedupe.Root(append(describe('D'), g.data().Shape()...), g.leaves...)
}

// Settled reports whether the object has been hashed since its last change, so that others may hold it.
func (h GLHandle) Settled() bool {
	g, ok := h.slot.content.(*glData)
	return ok && g.writer == nil
}

// UnsettleGL gives a handle that is Settled a copy of its object. It may pause.
func (c *Client) UnsettleGL(h GLHandle) error {
	old := h.slot.content.(*glData)
	made, err := c.storeGL(old.desc, func() (GLObject, error) { return old.data().NewLike() })
	switch {
	case err == nil:
		defer c.index.markBusy(made).end()
		for leaf := range old.leafCount() {
			c.clock.endBand(mayPause, made.(*glData).data().CopyLeaf(old.data(), leaf))
		}
		countCopy(c.counters, old.logical)
		c.merger.freeLater(old)
		c.assign(h.slot, made)
	case !c.index.isExclusive(old): // With a full budget, the only holder writes in place.
		return err
	}
	h.slot.patience = min(2*h.slot.patience, maxGLPatience) // so that what changes now and then is seldom copied
	c.ChangeGL(h)
	return nil
}

// ChangeGL precedes each write of a GLData that is not Settled, and returns the object, which nobody else holds.
func (c *glHandles) ChangeGL(h GLHandle) GLObject {
	if g, ok := h.slot.content.(*glData); ok && !g.withheld {
		g.slot = h.slot
		c.table.beginChange(h.slot, false)
		c.table.index.setLeaves(g, nil)
		c.table.merger.postpone(g, int(h.slot.patience))
	}
	return h.Object()
}

// WithholdGL keeps a GLData that is not Settled from ever being shared, since the GPU is about to write it.
func (c *glHandles) WithholdGL(h GLHandle) {
	if g, ok := h.slot.content.(*glData); ok && !g.withheld {
		c.table.merger.cancel(g)
		g.withheld = true
	}
}
