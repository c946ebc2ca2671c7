package resources

import (
	"math"
	"slices"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// chunkBytes is the size of a leaf of a mesh's hash.
const chunkBytes = 32 << 10

func chunkCount(bytes int) int { return (bytes + chunkBytes - 1) / chunkBytes }

// Mesh says how to draw a geometry.
type Mesh struct {
	Desc   wire.GeometryDesc
	Buffer gpu.Buffer // the indices, then the vertices
	Size   int        // of that
	Bounds Box        // around every vertex
	// Overdraw is the area of the triangles over that of Bounds, as they were at first.
	Overdraw float32
	indices  indexBounds
}

// Vertices is the part of the buffer that follows the indices.
func (m *Mesh) Vertices() gpu.Range {
	return gpu.Range{Buffer: m.Buffer, Offset: m.Desc.Indices * wire.IndexBytes, Size: m.Desc.Vertices * wire.VertexBytes}
}

// MeshData is indices and vertices that have been looked through.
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
func (c *Client) CreateGeometry(h wire.Handle, m *MeshData, d Digest, private bool) error {
	s := c.store
	return c.create(h, wire.KindGeometry, func(sl *slot) error {
		if err := m.checkIndices(m.count.Vertices); err != nil {
			return err
		}
		return c.findOrStore(sl, d, int64(len(m.data)), func() (*content, error) {
			g, err := s.newMesh(Mesh{Desc: m.count, Size: len(m.data), Bounds: m.bounds, Overdraw: m.overdraw}, private, pausing)
			if err == nil {
				c.writeMesh(g, 0, m.data)
				s.setLeaves(g, d.leaves)
			}
			return g, err
		})
	})
}

// WriteGeometry replaces indices and vertices, for this handle alone. A shared
// mesh is copied whole.
func (c *Client) WriteGeometry(h wire.Handle, at wire.GeometryDesc, m *MeshData) error {
	s := c.store
	defer s.Tidy()
	sl, err := c.lookup(h, wire.KindGeometry)
	if err != nil {
		return err
	}
	g := sl.content
	if err := g.mesh.Desc.CheckRange(at, m.count); err != nil {
		return err
	}
	if err := m.checkIndices(g.mesh.Desc.Vertices); err != nil || len(m.data) == 0 {
		return err
	}
	if err := c.ownMesh(sl, len(m.data), pausing); err != nil {
		return err
	}
	g = sl.content
	g.mesh.Bounds = g.mesh.Bounds.Union(m.bounds)
	split := m.count.Indices * wire.IndexBytes
	c.writeMesh(g, at.Indices*wire.IndexBytes, m.data[:split])
	c.writeMesh(g, g.mesh.Vertices().Offset+at.Vertices*wire.VertexBytes, m.data[split:])
	return nil
}

// ownMesh leaves sl with a mesh or buffer that nobody else can see, and that is about to
// change: by so many bytes from the client, or by a shader if that is 0.
func (c *Client) ownMesh(sl *slot, supplied int, p pace) error {
	keepBytes := supplied < sl.content.mesh.Size
	confined := supplied < MinSharedBytes || keepBytes && sl.content.confined
	if s, old := c.store, sl.content; !s.soleHolder(old) {
		if err := c.checkParting(old); err != nil {
			return err
		}
		defer s.leave(s.occupy(old))
		g, err := s.newMesh(old.mesh, old.private, p)
		if err != nil {
			return err
		}
		if keepBytes {
			defer s.leave(s.occupy(g))
			for at, n := range s.runs(p, old.mesh.Size) {
				s.copySpan(g.span(at, n), old.span(at, n))
			}
			s.countCopy(old.logical)
			s.setLeaves(g, slices.Clone(old.leaves))
		}
		c.hold(sl, g)
	}
	c.changing(sl, confined)
	return nil
}

// Mesh returns how to draw h. It is good until the store next changes.
func (c *Client) Mesh(h wire.Handle) (*Mesh, error) {
	sl, err := c.lookup(h, wire.KindGeometry)
	if err != nil {
		return nil, err
	}
	return c.store.mesh(sl.content)
}

func (s *Store) mesh(g *content) (*Mesh, error) {
	if err := s.bring(g, false); err != nil {
		return nil, err
	}
	return &g.mesh, nil
}

// Bounds is that of h's Mesh, which stays where it is.
func (c *Client) Bounds(h wire.Handle) (Box, error) {
	sl, err := c.lookup(h, wire.KindGeometry)
	if err != nil {
		return Box{}, err
	}
	return sl.content.mesh.Bounds, nil
}

// newMesh returns content with a new, undefined buffer and one reference.
func (s *Store) newMesh(like Mesh, private bool, p pace) (_ *content, err error) {
	size := claim{bytes: int64(like.Size)}
	s.clearWay(size, p)
	like.Buffer, err = s.newBuffer(size)
	if err != nil {
		return nil, err
	}
	return s.enter(&content{kind: kindGeometry, private: private, logical: size.bytes, mesh: like}), nil
}

func (c *Client) writeMesh(g *content, offset int, data []byte) {
	s := c.store
	if len(data) == 0 {
		return
	}
	defer s.leave(s.occupy(g))
	for at, n := range s.runs(pausing, len(data)) {
		s.copySpan(g.span(offset+at, n), span{host: data[at:][:n]})
	}
	c.countUpload(len(data), len(data) < MinSharedBytes)
	for i := offset / chunkBytes; i < len(g.leaves) && i*chunkBytes < offset+len(data); i++ {
		g.leaves[i] = dedupe.Key{}
	}
}
