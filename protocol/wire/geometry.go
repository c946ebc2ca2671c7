package wire

import "github.com/gpusrv/gpusrv/protocol"

// Vertex is the layout of one corner of a mesh in staging memory.
type Vertex struct {
	X, Y  float32
	U, V  float32  // 0 to 1 across the texture's source rectangle
	Color [4]uint8 // RGBA, premultiplied
}

// The sizes of a geometry's elements. An index is a uint32.
const (
	VertexBytes = 20
	IndexBytes  = 4
)

// GeometryDesc is the size of an indexed triangle mesh.
type GeometryDesc struct {
	Vertices int `msgpack:"vertices"`
	Indices  int `msgpack:"indices"`
}

// Check refuses a mesh that is not whole triangles or is past the limits.
func (d GeometryDesc) Check() error {
	if d.Vertices <= 0 || d.Indices <= 0 || d.Indices%3 != 0 {
		return Errorf(protocol.CodeInvalid, "%d vertices and %d indices are not one or more whole triangles", d.Vertices, d.Indices)
	}
	if err := CheckLimit("vertices", int64(d.Vertices), MaxVertices); err != nil {
		return err
	}
	return CheckLimit("indices", int64(d.Indices), MaxIndices)
}

// Bytes is the size of the indices and the vertices together.
func (d GeometryDesc) Bytes() int { return d.Vertices*VertexBytes + d.Indices*IndexBytes }

// CheckRange refuses a run of count vertices or indices, from at, that is not
// wholly inside the mesh.
func (d GeometryDesc) CheckRange(at, count GeometryDesc) error {
	if err := checkRun("vertices", at.Vertices, count.Vertices, d.Vertices); err != nil {
		return err
	}
	return checkRun("indices", at.Indices, count.Indices, d.Indices)
}

func checkRun(what string, at, count, total int) error {
	if at < 0 || count < 0 || at > total || count > total-at {
		return Errorf(protocol.CodeInvalid, "%d %s from %d do not fit in a mesh with %d", count, what, at, total)
	}
	return nil
}
