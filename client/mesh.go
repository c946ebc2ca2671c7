package client

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// MeshVertex is one corner of a Mesh.
type MeshVertex struct {
	_ struct{}

	Pos    Vec3
	Normal Vec3     // with none, each triangle is flat, and lines and points are unlit
	UV     [2]Point // two sets, for a material's maps to choose from
	// Color is linear, and multiplies the material's if the mesh is Colored.
	Color color.NRGBA64
}

// Mesh is triangles, lines or points in three dimensions, for [Node.SetMesh]. Equal meshes are stored
// once. A canvas has a [Geometry] instead.
type Mesh struct {
	buffer *Buffer
	wire   wire.Mesh
}

// MeshOptions say how a Mesh's vertices are read and kept.
type MeshOptions struct {
	_ struct{}

	Topology Topology
	Colored  bool // its vertices' colours are set
	Private  bool // it is never shared or cached: see TextureOptions
}

// NewMesh makes a mesh of the vertices that the indices name or, with none, of all in
// order. The front of a triangle is where it runs anticlockwise.
func (c *Conn) NewMesh(vertices []MeshVertex, indices []uint32, opts MeshOptions) (*Mesh, error) {
	if len(vertices) == 0 {
		return nil, wire.Errorf(ErrInvalid, "a mesh has no vertices")
	}
	if len(indices) > 0 && int(slices.Max(indices)) >= len(vertices) {
		return nil, wire.Errorf(ErrInvalid, "index %d is out of range for %d vertices", slices.Max(indices), len(vertices))
	}
	lo, hi := vertices[0].Pos, vertices[0].Pos
	for i := range vertices {
		p := &vertices[i].Pos
		lo, hi = V3(min(lo.X, p.X), min(lo.Y, p.Y), min(lo.Z, p.Z)), V3(max(hi.X, p.X), max(hi.Y, p.Y), max(hi.Z, p.Z))
		if !(max(-lo.X, -lo.Y, -lo.Z, hi.X, hi.Y, hi.Z) <= wire.MaxCoordinate) {
			return nil, wire.Errorf(ErrInvalid, "vertex %d has a coordinate that is not a number within ±%d", i, wire.MaxCoordinate)
		}
	}
	a, b := shm.Bytes(indices), shm.Bytes(vertices)
	buffer, err := newBuffer(c, len(a)+len(b), a, b, BufferOptions{Private: opts.Private})
	if err != nil {
		return nil, err
	}
	return &Mesh{buffer, wire.Mesh{
		Buffer: buffer.res.handle, Indices: uint32(len(indices)), Vertices: uint32(len(vertices)), Min: lo, Max: hi, Topology: opts.Topology, Colored: bit(opts.Colored),
	}}, nil
}

// Bounds returns the corners of the box around the vertices.
func (m *Mesh) Bounds() (lo, hi Vec3) {
	m = orZero(m)
	return m.wire.Min, m.wire.Max
}

// Release frees the mesh; nodes that show it keep it. Releasing it again does nothing.
func (m *Mesh) Release() { m.resource().release() }

// Material is how a mesh looks: glTF's metallic-roughness model. The zero value is
// white, glossy plastic. Each map multiplies its factor.
type Material struct {
	_ struct{}

	Color     color.Color // nil for white
	Metallic  float32     // from 0 to 1
	Roughness float32     // from 0 to 1
	Emissive  Vec3        // linear light of its own

	ColorMap             Map
	MetallicRoughnessMap Map     // roughness in green, and metal in blue
	NormalMap            Map     // in tangent space
	NormalScale          float32 // of that map's x and y; 0 for 1
	OcclusionMap         Map     // in red
	OcclusionStrength    float32 // how much of that applies; 0 for 1
	EmissiveMap          Map

	Alpha       AlphaMode
	AlphaCutoff float32 // with AlphaMask, the least alpha that shows
	DoubleSided bool    // the backs of triangles show too
	Unlit       bool    // lights have no effect on its colour
}

// Map is one of a [Material]'s textures, which is best Straight and with Mipmaps. A colour or
// emissive map is filtered in linear light. For that the server keeps a converted copy of its
// texture, unless that is LinearSRGB, or is RGBA8 and was made with TextureOptions.ColorMap.
type Map struct {
	_ struct{}

	Texture   *Texture // nil for none
	Sampler   Sampler
	UV        int       // which of the vertex's two sets
	Transform Transform // of those coordinates
}

// AlphaMode says how a material's alpha is used.
type AlphaMode = protocol.AlphaMode

// These are the alpha modes. Meshes that blend are drawn last, the furthest first.
const (
	AlphaOpaque = protocol.AlphaOpaque
	AlphaMask   = protocol.AlphaMask
	AlphaBlend  = protocol.AlphaBlend
)

// SetMesh makes n show a mesh, if it is under a camera. Equal meshes in equal materials are drawn together.
func (n *Node) SetMesh(mesh *Mesh, m Material) *Node {
	base, alpha := linear(m.Color)
	return n.change(func() error {
		c := n.scene.res.conn
		record, err := orZero(mesh).wire, mesh.resource().checkUsable(c)
		record.Material = wire.Material{
			Color: [4]float32{base.X, base.Y, base.Z, alpha}, Emissive: m.Emissive, Metallic: m.Metallic, Roughness: m.Roughness,
			NormalScale: cmp.Or(m.NormalScale, 1), Occlusion: cmp.Or(m.OcclusionStrength, 1), CutBelow: m.AlphaCutoff,
			Alpha: m.Alpha, DoubleSided: bit(m.DoubleSided), Unlit: bit(m.Unlit),
		}
		for i, given := range [wire.MapCount]*Map{&m.ColorMap, &m.MetallicRoughnessMap, &m.NormalMap, &m.OcclusionMap, &m.EmissiveMap} {
			if t := given.Texture; t != nil {
				record.Material.Maps[i] = wire.Map{Texture: t.resource().handle, Sampler: given.Sampler, Matrix: given.Transform.matrix(), UV: uint32(given.UV)}
				err = cmp.Or(err, t.res.checkUsable(c))
			}
		}
		if err != nil {
			return err
		}
		return n.set(wire.EditMesh, shm.BytesOf(&record))
	})
}

// Camera shows the meshes and lights that are under its node. Nothing else under it is drawn.
type Camera struct {
	_ struct{}

	Viewport   Rect // where the picture goes, in the node's coordinates
	View       Mat4 // see LookAt; zero for an eye at the origin that looks along -z
	Projection Mat4 // see Perspective; zero for 45° from top to bottom, and from 0.1 away
}

// SetCamera makes n a camera.
func (n *Node) SetCamera(c Camera) *Node {
	c.View = cmp.Or(c.View, Identity())
	if size := c.Viewport.Size(); c.Projection == (Mat4{}) && size.X > 0 && size.Y > 0 {
		c.Projection = Perspective(math.Pi/4, size.X/size.Y, 0.1, float32(math.Inf(1)))
	}
	return n.change(func() error { return n.set(wire.EditCamera, shm.BytesOf(&c)) })
}

// Light lights all meshes under the camera that it is under, unless that is an embedder's. A camera with no
// light has a directional light from behind it, and some ambient light.
type Light struct {
	_ struct{}

	Kind      LightKind
	Color     color.Color // nil for white
	Intensity float32     // 0 for 1, at which white that faces the light is white; for a point, at a distance of 1
	Direction Vec3        // that a directional light shines in; zero for -z
	Position  Vec3        // of a point light
}

// LightKind says whether a light is directional, a point or ambient.
type LightKind = protocol.LightKind

// These are the kinds of light.
const (
	LightDirectional = protocol.LightDirectional
	LightPoint       = protocol.LightPoint
	LightAmbient     = protocol.LightAmbient
)

// SetLight makes n a light.
func (n *Node) SetLight(l Light) *Node {
	tint, _ := linear(l.Color)
	record := wire.Light{Kind: l.Kind, Color: tint.Mul(cmp.Or(l.Intensity, 1)), Vector: l.Position}
	if l.Kind == LightDirectional {
		record.Vector = cmp.Or(l.Direction, V3(0, 0, -1))
	}
	return n.change(func() error { return n.set(wire.EditLight, shm.BytesOf(&record)) })
}

// SetReload says how to get the vertices and indices again, should the server be lost. The function
// returns what NewMesh was given. [Texture.SetReload] has its rules.
func (m *Mesh) SetReload(reload func() ([]MeshVertex, []uint32, error)) error {
	res, m := m.resource(), orZero(m)
	c, size, count, private := res.conn, m.buffer.Size(), int(m.wire.Indices), res.private
	return res.setReload(reload != nil, func() (func(wire.Handle) error, error) {
		vertices, indices, err := reload()
		a, b := shm.Bytes(indices), shm.Bytes(vertices)
		err = cmp.Or(err, checkReloaded("indices", len(indices), count), checkReloaded("bytes", len(a)+len(b), size))
		return func(h wire.Handle) error { return sendBuffer(c, h, size, a, b, private) }, err
	})
}

// Lost returns why a recovery has lost the mesh, or nil: see [Texture.Lost].
func (m *Mesh) Lost() error { return m.resource().lost() }

// SetLabel names the mesh in statistics: see [Texture.SetLabel].
func (m *Mesh) SetLabel(label string) error { return m.resource().setLabel(label) }

func (m *Mesh) resource() *resource { return orZero(orZero(m).buffer).res.orPlaceholder("mesh") }
