package client

import (
	"cmp"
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

// Geometry is triangles in two dimensions, on the GPU, for [Canvas.DrawGeometry]. A scene has a [Mesh] instead.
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
	res, err := createResource(c, wire.KindGeometry, opts.Private, func(h wire.Handle) error { return sendGeometry(c, h, vertices, indices, opts.Private) })
	return unlessError(&Geometry{res, desc}, err)
}

func sendGeometry(c *Conn, h wire.Handle, vertices []Vertex, indices []uint32, private bool) error {
	m := wire.CreateGeometry{Handle: h, Desc: wire.GeometryDesc{Vertices: len(vertices), Indices: len(indices)}, Private: private}
	return c.out.SendBytes(&m, &m.Data, shm.Bytes(indices), shm.Bytes(vertices))
}

// Write replaces the vertices from first onwards.
func (g *Geometry) Write(first int, vertices []Vertex) error {
	return orZero(g).write(wire.GeometryDesc{Vertices: first}, vertices, nil)
}

// WriteIndices replaces the indices from first onwards.
func (g *Geometry) WriteIndices(first int, indices []uint32) error {
	return orZero(g).write(wire.GeometryDesc{Indices: first}, nil, indices)
}

func (g *Geometry) write(at wire.GeometryDesc, vertices []Vertex, indices []uint32) error {
	count := wire.GeometryDesc{Vertices: len(vertices), Indices: len(indices)}
	if err := g.desc.CheckRange(at, count); err != nil {
		return err
	}
	return g.resource().useForWrite(func() error {
		m := wire.WriteGeometry{Handle: g.res.handle, At: at, Count: count}
		return g.res.conn.out.SendBytes(&m, &m.Data, shm.Bytes(indices), shm.Bytes(vertices))
	})
}

// Clone returns an independent copy, which takes no memory until one of the two is changed.
func (g *Geometry) Clone() (*Geometry, error) {
	res, err := g.resource().clone()
	return unlessError(&Geometry{res, orZero(g).desc}, err)
}

// Release frees the geometry. Releasing it again does nothing.
func (g *Geometry) Release() { g.resource().release() }

// SetReload says how to get the vertices and indices again, should the server be lost. The function
// returns all of them. [Texture.SetReload] has its rules.
func (g *Geometry) SetReload(reload func() ([]Vertex, []uint32, error)) error {
	res := g.resource()
	c, desc, private := res.conn, orZero(g).desc, res.private
	return res.setReload(reload != nil, func() (func(wire.Handle) error, error) {
		vertices, indices, err := reload()
		err = cmp.Or(err, checkReloaded("vertices", len(vertices), desc.Vertices), checkReloaded("indices", len(indices), desc.Indices))
		return func(h wire.Handle) error { return sendGeometry(c, h, vertices, indices, private) }, err
	})
}

// Lost returns why a recovery has lost the geometry, or nil: see [Texture.Lost].
func (g *Geometry) Lost() error { return g.resource().lost() }

// SetLabel names the geometry in statistics: see [Texture.SetLabel].
func (g *Geometry) SetLabel(label string) error { return g.resource().setLabel(label) }

func (g *Geometry) resource() *resource { return orZero(g).res.orPlaceholder("geometry") }
