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

// Mesh says how to draw a geometry.
type Mesh struct {
	Desc   wire.GeometryDesc
	Buffer gpu.Buffer // the indices, then the vertices
	Size   int        // of the buffer
	Bounds Box        // around every vertex
	// Overdraw is the area of the triangles over that of Bounds, as they were at first.
	Overdraw float32
	indices  indexBounds
}

// Vertices is the part of the buffer that follows the indices.
func (m *Mesh) Vertices() gpu.Range {
	return gpu.Range{Buffer: m.Buffer, Offset: m.Desc.Indices * wire.IndexBytes, Size: m.Desc.Vertices * wire.VertexBytes}
}

// MeshData is indices and vertices that ScanMesh has checked.
type MeshData struct {
	count    wire.GeometryDesc
	data     []byte
	highest  int // index; -1 if there is none
	bounds   Box
	overdraw float32
}

// ScanMesh refuses vertices that are not finite. The data is count.Bytes() long,
// and in memory that no client can change. Any goroutine may call it.
func ScanMesh(count wire.GeometryDesc, data []byte) (*MeshData, error) {
	const most = wire.MaxCoordinate
	m := &MeshData{count: count, data: data, highest: -1, bounds: Box{most, most, -most, -most}}
	split := count.Indices * wire.IndexBytes
	if split > 0 {
		m.highest = int(slices.Max(shm.View[uint32](data[:split])))
	}
	for i, v := range shm.View[wire.Vertex](data[split:]) {
		if !(max(v.X, v.Y, v.U, v.V) <= most && min(v.X, v.Y, v.U, v.V) >= -most) {
			return nil, wire.Errorf(protocol.CodeInvalid, "vertex %d has a coordinate that is not a number within ±%d", i, most)
		}
		m.bounds = m.bounds.Union(Box{v.X, v.Y, v.X, v.Y})
	}
	if m.highest < count.Vertices {
		m.overdraw = overdraw(shm.View[uint32](data[:split]), shm.View[wire.Vertex](data[split:]), m.bounds)
	}
	return m, nil
}

func overdraw(indices []uint32, vertices []wire.Vertex, around Box) float32 {
	var twice float64
	for ; len(indices) >= 3; indices = indices[3:] {
		a, b, c := &vertices[indices[0]], &vertices[indices[1]], &vertices[indices[2]]
		twice += math.Abs(float64((b.X-a.X)*(c.Y-a.Y) - (b.Y-a.Y)*(c.X-a.X)))
	}
	if twice == 0 {
		return 0
	}
	return float32(twice / 2 / float64(around.X1-around.X0) / float64(around.Y1-around.Y0))
}

func (m *MeshData) checkIndices(vertices int) error {
	if m.highest >= vertices {
		return wire.Errorf(protocol.CodeInvalid, "index %d is out of range for %d vertices", m.highest, vertices)
	}
	return nil
}

// CreateGeometry gives h a mesh, whose counts have been checked.
func (c *meshHandles) CreateGeometry(h wire.Handle, m *MeshData, d Digest, private bool) error {
	return c.create(h, wire.KindGeometry, func(sl *slot) error {
		if err := m.checkIndices(m.count.Vertices); err != nil {
			return err
		}
		return c.createMesh(sl, Mesh{Desc: m.count, Size: len(m.data), Bounds: m.bounds, Overdraw: m.overdraw}, m.data, d, private)
	})
}

// WriteGeometry replaces indices and vertices, for this handle alone. A shared mesh is copied whole.
func (c *meshHandles) WriteGeometry(h wire.Handle, at wire.GeometryDesc, m *MeshData) error {
	defer c.maintain()
	sl, g, err := c.lookupMesh(h, wire.KindGeometry)
	if err != nil {
		return err
	}
	if err := cmp.Or(g.info.Desc.CheckRange(at, m.count), m.checkIndices(g.info.Desc.Vertices)); err != nil || len(m.data) == 0 {
		return err
	}
	g, err = c.ownMesh(sl, len(m.data), mayPause)
	if err != nil {
		return err
	}
	g.info.Bounds = g.info.Bounds.Union(m.bounds)
	split := m.count.Indices * wire.IndexBytes
	c.writeMesh(g, at.Indices*wire.IndexBytes, m.data[:split])
	c.writeMesh(g, g.info.Vertices().Offset+at.Vertices*wire.VertexBytes, m.data[split:])
	return nil
}

// Mesh returns how to draw h. The result is valid until the store next changes.
func (c *meshHandles) Mesh(h wire.Handle) (*Mesh, error) {
	_, g, err := c.lookupMesh(h, wire.KindGeometry)
	if err != nil {
		return nil, err
	}
	return g.resident()
}

// Bounds returns the bounds of h's Mesh, without restoring a spilled one.
func (c *meshHandles) Bounds(h wire.Handle) (Box, error) {
	_, g, err := c.lookupMesh(h, wire.KindGeometry)
	if err != nil {
		return Box{}, err
	}
	return g.info.Bounds, nil
}
