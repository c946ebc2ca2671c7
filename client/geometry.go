package client

import (
	"image/color"

	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Vertex is one corner of a [Geometry].
type Vertex struct {
	Pos   Point
	UV    Point      // from 0 to 1 across the texture
	Color color.RGBA // multiplies the texture, so the zero value is invisible
}

// Geometry is triangles in two dimensions, on the GPU, for [Canvas.DrawGeometry]. A scene has a [Mesh]
// instead.
type Geometry struct {
	res  *resource
	desc wire.GeometryDesc
}

// GeometryOptions say how a [Geometry] is kept.
type GeometryOptions struct {
	_ struct{}

	Private bool // it is never shared or cached: see TextureOptions
}

// NewGeometry makes flat geometry for a canvas, in which every three indices are a triangle. Both sides of
// a triangle are drawn.
func (c *Conn) NewGeometry(vertices []Vertex, indices []uint32, opts GeometryOptions) (*Geometry, error) {
	desc := wire.GeometryDesc{Vertices: len(vertices), Indices: len(indices)}
	if err := desc.Check(); err != nil {
		return nil, err
	}
	res, err := c.create(wire.KindGeometry, func(h wire.Handle) error { return c.sendGeometry(h, vertices, indices, opts.Private) })
	if err != nil {
		return nil, err
	}
	res.private = opts.Private
	return &Geometry{res, desc}, nil
}

func (c *Conn) sendGeometry(h wire.Handle, vertices []Vertex, indices []uint32, private bool) error {
	m := wire.CreateGeometry{Handle: h, Desc: wire.GeometryDesc{Vertices: len(vertices), Indices: len(indices)}, Private: private}
	return (&payload{c, &m, &m.Data}).addBytes(shm.Bytes(indices), shm.Bytes(vertices))
}

// Write replaces the vertices from first onwards.
func (g *Geometry) Write(first int, vertices []Vertex) error {
	g = g.orPlaceholder()
	return g.write(wire.GeometryDesc{Vertices: first}, vertices, nil)
}

// WriteIndices replaces the indices from first onwards.
func (g *Geometry) WriteIndices(first int, indices []uint32) error {
	g = g.orPlaceholder()
	return g.write(wire.GeometryDesc{Indices: first}, nil, indices)
}

func (g *Geometry) write(at wire.GeometryDesc, vertices []Vertex, indices []uint32) error {
	count := wire.GeometryDesc{Vertices: len(vertices), Indices: len(indices)}
	if err := g.desc.CheckRange(at, count); err != nil {
		return err
	}
	return g.res.alter(func() error {
		m := wire.WriteGeometry{Handle: g.res.handle, At: at, Count: count}
		return (&payload{g.res.conn, &m, &m.Data}).addBytes(shm.Bytes(indices), shm.Bytes(vertices))
	})
}

// Clone returns an independent copy, which takes no memory until one of the two
// is changed.
func (g *Geometry) Clone() (*Geometry, error) {
	g = g.orPlaceholder()
	res, err := g.res.clone()
	if err != nil {
		return nil, err
	}
	return &Geometry{res, g.desc}, nil
}

// Release gives the geometry up. Releasing it again does nothing.
func (g *Geometry) Release() { g.orPlaceholder().res.release() }
