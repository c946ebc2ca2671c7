package resources

import (
	"math"
	"slices"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// A buffer is a Mesh with no vertices and no indices of its own: only bytes.

// indexBounds is what is known of a buffer's bytes, if they are taken as indices.
type indexBounds struct {
	most16, most32 uint32 // no lower than any in it
	ranges         map[indexRange]uint32
}

type indexRange struct{ offset, size, each int }

func unknownIndices() indexBounds { return indexBounds{most16: math.MaxUint16, most32: math.MaxUint32} }

// BufferData is bytes that have been looked through.
type BufferData struct {
	data    []byte
	indices indexBounds
}

// ScanBuffer takes bytes that are to lie at an offset, in memory that no client can
// change. Any goroutine may call it.
func ScanBuffer(offset int, data []byte) *BufferData {
	b := &BufferData{data, unknownIndices()}
	if len(data) > 0 && (offset|len(data))%2 == 0 {
		b.indices.most16 = uint32(slices.Max(shm.View[uint16](data)))
	}
	if len(data) > 0 && (offset|len(data))%4 == 0 {
		b.indices.most32 = slices.Max(shm.View[uint32](data))
	}
	return b
}

// CreateBuffer gives h a buffer of b or, if that is nil, of size zeros.
func (c *Client) CreateBuffer(h wire.Handle, size int, b *BufferData, d Digest, private bool) error {
	s := c.store
	return c.create(h, wire.KindBuffer, func(sl *slot) error {
		return c.findOrStore(sl, d, int64(size), func() (*content, error) {
			g, err := s.newMesh(Mesh{Size: size}, private, pausing)
			if err != nil {
				return nil, err
			}
			g.writer = c
			if b == nil {
				defer s.leave(s.occupy(g))
				for at, n := range s.runs(pausing, size) {
					s.zeroSpan(g.span(at, n))
				}
			} else {
				c.writeMesh(g, 0, b.data)
				s.setLeaves(g, d.leaves)
				g.mesh.indices = b.indices
			}
			return g, nil
		})
	})
}

func (c *Client) lookupRange(h wire.Handle, offset, size int) (*slot, error) {
	sl, err := c.lookup(h, wire.KindBuffer)
	if err == nil {
		_, err = sl.content.mesh.Range(offset, size)
	}
	return sl, err
}

// Range refuses a run of bytes that is not wholly inside m. A size of 0 is all the rest.
func (m *Mesh) Range(offset, size int) (gpu.Range, error) {
	if offset > m.Size || size > m.Size-offset {
		return gpu.Range{}, wire.Errorf(protocol.CodeInvalid, "%d bytes from %d do not fit in a buffer of %d", size, offset, m.Size)
	}
	if size == 0 {
		size = m.Size - offset
	}
	return gpu.Range{Buffer: m.Buffer, Offset: offset, Size: size}, nil
}

// WriteBuffer replaces bytes, for this handle alone. A shared buffer is copied whole.
func (c *Client) WriteBuffer(h wire.Handle, offset int, b *BufferData) error {
	defer c.store.Tidy()
	sl, err := c.lookupRange(h, offset, len(b.data))
	if err == nil {
		err = c.ownMesh(sl, len(b.data), pausing)
	}
	if err != nil {
		return err
	}
	g := sl.content
	if old := g.mesh.indices; len(b.data) < g.mesh.Size {
		b.indices.most16, b.indices.most32 = max(b.indices.most16, old.most16), max(b.indices.most32, old.most32)
	}
	g.mesh.indices = b.indices
	c.writeMesh(g, offset, b.data)
	return nil
}

// ReadBuffer fills data from an offset.
func (c *Client) ReadBuffer(h wire.Handle, offset int, data []byte) error {
	sl, err := c.lookupRange(h, offset, len(data))
	if err != nil {
		return err
	}
	s, g := c.store, sl.content
	defer s.leave(s.occupy(g))
	for at, n := range s.runs(pausing, len(data)) {
		s.copySpan(span{host: data[at:][:n]}, g.span(offset+at, n))
	}
	return nil
}

// Buffer returns h's, which is good until the store next changes. If a shader is to
// write it, it is h's alone.
func (c *Client) Buffer(h wire.Handle, writes bool) (*Mesh, error) {
	sl, err := c.lookup(h, wire.KindBuffer)
	if err == nil && writes {
		err = c.ownMesh(sl, 0, steady)
		if err == nil {
			c.store.setLeaves(sl.content, nil)
			sl.content.mesh.indices = unknownIndices()
		}
	}
	if err != nil {
		return nil, err
	}
	return c.store.mesh(sl.content)
}

// CheckIndices refuses a run of indices, which is inside m, unless all are below a limit.
// Where the buffer's highest does not settle that, it reads the run back, once.
func (c *Client) CheckIndices(m *Mesh, offset, count, each int, limit int64) error {
	known := &m.indices
	if each == 2 && int64(known.most16) < limit || int64(known.most32) < limit && each == 4 {
		return nil
	}
	key := indexRange{offset, count * each, each}
	highest, found := known.ranges[key]
	if !found {
		data := make([]byte, min(key.size, 1<<20))
		for at := 0; at < key.size; at += len(data) {
			data = data[:min(len(data), key.size-at)]
			c.store.dev.ReadBuffer(gpu.Range{Buffer: m.Buffer, Offset: offset + at}, data)
			if each == 2 {
				highest = max(highest, uint32(slices.Max(shm.View[uint16](data))))
			} else {
				highest = max(highest, slices.Max(shm.View[uint32](data)))
			}
		}
		if known.ranges == nil || len(known.ranges) > m.Size/64 {
			known.ranges = make(map[indexRange]uint32)
		}
		known.ranges[key] = highest
	}
	if int64(highest) >= limit {
		return wire.Errorf(protocol.CodeInvalid, "index %d is out of range for %d vertices", highest, max(limit, 0))
	}
	return nil
}
