package resources

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// indexBounds is what is known of a buffer's bytes, if they are taken as indices.
type indexBounds struct {
	most16, most32 uint32 // no lower than any index in the buffer
	ranges         map[indexRange]uint32
}

type indexRange struct{ offset, size, each int }

func unknownIndices() indexBounds { return indexBounds{most16: math.MaxUint16, most32: math.MaxUint32} }

// BufferData is bytes with the bounds that ScanBuffer has found.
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
func (c *meshHandles) CreateBuffer(h wire.Handle, size int, b *BufferData, d Digest, private bool) error {
	b = cmp.Or(b, &BufferData{})
	return c.create(h, wire.KindBuffer, func(sl *slot) error {
		return c.createMesh(sl, Mesh{Size: size, indices: b.indices}, b.data, d, private)
	})
}

func (c *meshHandles) lookupRange(h wire.Handle, offset, size int) (*slot, *mesh, error) {
	sl, g, err := c.lookupMesh(h, wire.KindBuffer)
	if err == nil {
		_, err = g.info.Range(offset, size)
	}
	return sl, g, err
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
func (c *meshHandles) WriteBuffer(h wire.Handle, offset int, b *BufferData) error {
	defer c.maintain()
	sl, g, err := c.lookupRange(h, offset, len(b.data))
	if err == nil {
		g, err = c.ownMesh(sl, len(b.data), mayPause)
	}
	if err != nil {
		return err
	}
	if old := g.info.indices; len(b.data) < g.info.Size {
		b.indices.most16, b.indices.most32 = max(b.indices.most16, old.most16), max(b.indices.most32, old.most32)
	}
	g.info.indices = b.indices
	c.writeMesh(g, offset, b.data)
	return nil
}

// ReadBuffer fills data from an offset.
func (c *meshHandles) ReadBuffer(h wire.Handle, offset int, data []byte) error {
	_, g, err := c.lookupRange(h, offset, len(data))
	if err != nil {
		return err
	}
	defer c.index.markBusy(g).end()
	for at, n := range c.clock.byteBands(mayPause, len(data)) {
		c.memory.copySpan(span{host: data[at:][:n]}, g.span().slice(offset+at, n))
	}
	return nil
}

// Buffer returns h's buffer, which is valid until the store next changes. If a shader is to
// write the buffer, no other handle shares it.
func (c *meshHandles) Buffer(h wire.Handle, writes bool) (*Mesh, error) {
	sl, g, err := c.lookupMesh(h, wire.KindBuffer)
	if err == nil && writes {
		g, err = c.ownMesh(sl, 0, noPause)
		if err == nil {
			c.index.setLeaves(g, nil)
			g.info.indices = unknownIndices()
		}
	}
	if err != nil {
		return nil, err
	}
	return g.resident()
}

// CheckIndices refuses a run of indices, which is inside m, unless all are below a limit.
// Where the buffer's highest index is not below the limit, it reads the run back, once.
func (c *meshHandles) CheckIndices(m *Mesh, offset, count, each int, limit int64) error {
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
			c.memory.dev.ReadBuffer(gpu.Range{Buffer: m.Buffer, Offset: offset + at}, data)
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
