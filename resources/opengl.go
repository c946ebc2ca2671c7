package resources

import (
	"cmp"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// GLObject is a real texture, buffer or program that an OpenGL application uses. Its maker knows what is in it.
type GLObject interface {
	// Free deletes the object. The context is not lent.
	Free()
}

// GLDesc describes a GLObject before it is made.
type GLDesc struct {
	Kind   wire.Kind // KindGLTexture, KindGLBuffer or KindGLProgram
	Bytes  int64
	Target bool       // it is a renderbuffer, a part of a surface, or a buffer that frames are read into
	Key    dedupe.Key // of a program that may be shared; else zero
}

// glContent is the content of a GLObject.
type glContent struct {
	header
	memory  *deviceMemory
	object  GLObject
	desc    GLDesc
	counted Kind // in the budget
}

var _ itemized = (*glContent)(nil)

func (g *glContent) stored() GLObject { return g.object }

func (g *glContent) free() {
	g.object.Free()
	g.memory.count(g.counted, -g.logical)
}

func (g *glContent) residency() residency { return residency{device: g.logical} }

func (g *glContent) itemize(r *report) {
	row := g.kind
	if row == kindGeometry {
		row = rowBuffer
	}
	r.addMemory(g.kind, row, g.residency())
}

// GLHandle is one reference to a GLObject. The zero value is none.
type GLHandle struct{ slot *slot }

// Object returns the object. A caller asks again after each pause, since the handle may lead to equal content by then.
func (h GLHandle) Object() GLObject { return h.slot.content.(interface{ stored() GLObject }).stored() }

// Handle returns the name that lists and blame use.
func (h GLHandle) Handle() wire.Handle { return h.slot.handle }

// glHandles makes the handles of one client's OpenGL objects. The server chooses their slots, among those that are vacant.
type glHandles struct {
	table      *handleTable
	device     *deviceMemory
	vacated    []int
	nextSlot   int
	stateBytes int64
}

func (d GLDesc) digest() Digest {
	if d.Key == (dedupe.Key{}) {
		return Digest{}
	}
	key := dedupe.Root(describe('G'), d.Key)
	return Digest{key: key, leaves: []dedupe.Key{key}}
}

// HasGL reports whether CreateGL would share a stored object.
func (c *glHandles) HasGL(d GLDesc) bool {
	digest := d.digest()
	return digest.leaves != nil && c.table.find(digest.key, false) != nil
}

// CheckGL refuses an object that the client's quota has no room for.
func (c *glHandles) CheckGL(d GLDesc) error {
	return cmp.Or(c.table.quota.check(d.Bytes), c.table.quota.checkUnspillable(d.Bytes))
}

// CreateGL returns a handle of the stored object that has d's key, or else of a new one. It calls create once the quota
// and the budget have room, and again if that returns gpu.ErrOutOfMemory and more room can be made.
func (c *Client) CreateGL(d GLDesc, create func() (GLObject, error)) (GLHandle, error) {
	number := c.vacantSlot()
	if err := cmp.Or(c.CheckGL(d), wire.CheckLimit("handles", int64(number)+1, wire.MaxHandles)); err != nil {
		c.vacated = append(c.vacated, number)
		return GLHandle{}, err
	}
	h := wire.NewHandle(d.Kind, 0, number)
	err := c.create(h, d.Kind, func(sl *slot) error {
		sl.target, sl.patience = d.Target, 1
		return c.findOrStore(sl, d.digest(), d.Bytes, func() (content, error) { return c.storeGL(d, create) })
	})
	handle := GLHandle{c.slots.find(number)}
	if err != nil {
		c.ReleaseGL(handle)
		return GLHandle{}, err
	}
	c.ChangeGL(handle)
	return handle, nil
}

func (c *Client) storeGL(d GLDesc, create func() (GLObject, error)) (content, error) {
	g := &glContent{header: header{private: c.Private, logical: d.Bytes}, memory: c.device, desc: d, counted: kindTexture}
	switch d.Kind {
	case wire.KindGLBuffer:
		g.counted = kindGeometry
	case wire.KindGLProgram:
		g.counted = KindProgram
	}
	g.kind = g.counted
	if d.Target && d.Kind == wire.KindGLTexture {
		g.kind = kindTarget
	}
	err := c.device.allocate(allocation{kind: g.counted, bytes: d.Bytes}, func() (err error) {
		g.object, err = create()
		return err
	})
	if err != nil {
		return nil, err
	}
	c.counters.Compilations += int64(btoi(g.kind == KindProgram))
	if _, ok := g.object.(GLData); ok && !d.Target && (d.Bytes >= MinSharedBytes || d.Kind == wire.KindGLTexture) {
		return c.index.add(&glData{glContent: *g}), nil
	}
	return c.index.add(g), nil
}

func (c *glHandles) vacantSlot() int {
	for {
		number := c.nextSlot
		if n := len(c.vacated); n > 0 {
			number, c.vacated = c.vacated[n-1], c.vacated[:n-1]
		} else {
			c.nextSlot++
		}
		if sl := c.table.slots.find(number); sl == nil || sl.handle == 0 {
			return number
		}
	}
}

// ReleaseGL frees handles.
func (c *glHandles) ReleaseGL(handles ...GLHandle) {
	for _, h := range handles {
		c.vacated = append(c.vacated, h.Handle().Slot())
		if h.Settled() {
			c.table.merger.freeLater(h.slot.content)
		}
		c.table.clearSlot(h.slot)
	}
	c.table.maintain()
}

// ChargeGL counts the host memory of OpenGL state against the limits on items or, if bytes is negative, gives it back.
func (c *glHandles) ChargeGL(bytes int64) error {
	const free = 1 << 20 // that a client may have whatever others hold
	items, before, after := c.table.items, max(c.stateBytes-free, 0), max(c.stateBytes+bytes-free, 0)
	if after > before {
		if err := cmp.Or(wire.CheckLimit(wire.LimitGLState, after, items.limit/2), items.check(after, after-before)); err != nil {
			return err
		}
	}
	items.records.Add(after - before)
	c.stateBytes += bytes
	return nil
}
