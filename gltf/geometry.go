package gltf

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"
	"strings"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// shape is all that decides a geometry's vertices.
type shape struct {
	mesh      natural
	primitive int
	skin      natural // or none
	weighted  natural // the node whose morph weights apply, or none for the mesh's
}

func (s shape) String() string { return fmt.Sprintf("mesh %d, primitive %d", s.mesh, s.primitive) }

// geometry is one primitive in its pose.
type geometry struct {
	shape    shape
	vertices []client.MeshVertex
	indices  []uint32
	opts     client.MeshOptions
}

func (g *geometry) drawn() int { return cmp.Or(len(g.indices), len(g.vertices)) }

// assembly is a geometry on its way. Primitives often draw small parts of one large
// accessor, so each keeps only the vertices that it uses.
type assembly struct {
	*reader
	geometry
	primitive *primitive
	count     int      // of the vertices in the file
	sources   []uint32 // which of those each vertex is
}

// geometryFor returns the index of a shape's geometry, or none if it has nothing to draw.
func (r *reader) geometryFor(s shape, l *look) (int, error) {
	index, done := r.geometryOf[s]
	if done {
		return index, nil
	}
	a := assembly{reader: r, geometry: geometry{shape: s}, primitive: &r.Meshes[s.mesh].Primitives[s.primitive]}
	err := a.chooseVertices()
	index = none
	if err == nil && len(a.sources) > 0 {
		err = cmp.Or(l.checkUVSets(a.primitive), a.readVertices(l.uvSets))
		index, r.geometries = len(r.geometries), append(r.geometries, a.geometry)
	}
	if err != nil {
		return none, fmt.Errorf("%v: %w", s, err)
	}
	r.geometryOf[s] = index
	return index, nil
}

func (p *primitive) mode() natural { return or(p.Mode, 4) }

// topology refuses a count of vertices that do not make whole points, lines or triangles.
func (p *primitive) topology(count int) (client.Topology, error) {
	modes := []struct {
		topology    client.Topology
		least, step int
	}{
		{client.Points, 1, 1}, {client.Lines, 2, 2}, {client.LineLoop, 2, 1}, {client.LineStrip, 2, 1},
		{client.Triangles, 3, 3}, {client.TriangleStrip, 3, 1}, {client.TriangleFan, 3, 1},
	}
	if p.mode() >= natural(len(modes)) {
		return 0, fmt.Errorf("there is no mode %d", p.mode())
	}
	m := modes[p.mode()]
	if count > 0 && count < m.least || count%m.step != 0 {
		return 0, fmt.Errorf("%d vertices do not make whole lines or triangles in mode %d", count, p.mode())
	}
	return m.topology, nil
}

func (a *assembly) chooseVertices() error {
	position, ok := a.primitive.Attributes["POSITION"]
	if !ok {
		return nil // the specification has such a primitive skipped
	}
	positions, err := a.elements(position, "VEC3")
	if err != nil {
		return fmt.Errorf("POSITION: %w", err)
	}
	a.count = positions.count
	if a.primitive.Indices != nil {
		return a.readIndices(*a.primitive.Indices)
	}
	a.opts.Topology, err = a.primitive.topology(a.count)
	if err != nil {
		return err
	}
	if err := a.spendVertices(a.count); err != nil {
		return err
	}
	a.sources = make([]uint32, a.count)
	for i := range a.sources {
		a.sources[i] = uint32(i)
	}
	return nil
}

func (a *assembly) spendVertices(count int) error {
	return spend(&a.spent.vertices, "vertices in a model", int64(count), wire.MaxVertices)
}

// readIndices numbers the vertices in the order of their first use. Meanwhile a.numbers
// has each one's new number plus 1; between primitives it is all zeros.
func (a *assembly) readIndices(accessor natural) error {
	indices, err := a.elements(accessor, "SCALAR")
	if err != nil {
		return fmt.Errorf("indices: %w", err)
	}
	if !indices.component.isUnsigned() {
		return fmt.Errorf("indices: accessor %d is not of unsigned integers", accessor)
	}
	count := indices.count
	a.opts.Topology, err = a.primitive.topology(count)
	if err != nil {
		return err
	}
	if err := spend(&a.spent.indices, "indices in a model", int64(count), wire.MaxIndices); err != nil {
		return err
	}
	if len(a.numbers) < a.count {
		a.numbers = make([]uint32, min(2*a.count, wire.MaxIndices))
	}
	a.indices = make([]uint32, count)
	for i := range a.indices {
		source := indices.index(uint32(i))
		if int(source) >= a.count {
			return fmt.Errorf("accessor %d: vertex index %d is out of range for %d vertices", accessor, source, a.count)
		}
		if a.numbers[source] == 0 {
			a.sources = append(a.sources, source)
			a.numbers[source] = uint32(len(a.sources))
		}
		a.indices[i] = a.numbers[source] - 1
	}
	for _, source := range a.sources {
		a.numbers[source] = 0
	}
	return a.spendVertices(len(a.sources))
}

// attribute opens one of a primitive's or a morph target's. It is nil if there is none.
func (a *assembly) attribute(attributes map[string]natural, name string, types ...string) (*elements, error) {
	index, ok := attributes[name]
	if !ok {
		return nil, nil
	}
	e, err := a.elements(index, types...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if e.count < a.count {
		return nil, fmt.Errorf("%s: accessor %d has %d elements, for %d vertices", name, index, e.count, a.count)
	}
	if name == "COLOR_0" && e.component != float && !e.normalised {
		return nil, fmt.Errorf("%s: accessor %d is of integers that are not normalized", name, index)
	}
	if strings.HasPrefix(name, "JOINTS_") && (!e.component.isUnsigned() || e.normalised) {
		return nil, fmt.Errorf("%s: accessor %d is not of plain unsigned integers", name, index)
	}
	return e, a.spendElements(len(a.sources))
}

// morphed gives each vertex an attribute, if the primitive has it, with the morph targets
// added by their weights.
func (a *assembly) morphed(name string, types []string, set func(*client.MeshVertex, [4]float32)) error {
	base, err := a.attribute(a.primitive.Attributes, name, types...)
	if base == nil || err != nil {
		return err
	}
	targets, err := a.morphTargets(name, types)
	if err != nil {
		return err
	}
	for i, source := range a.sources {
		value := [4]float32{3: 1}
		base.read(source, value[:])
		for _, t := range targets {
			t.add(source, &value)
		}
		// Positions are checked in their final pose, and a normal that is no direction counts as absent.
		if name != "POSITION" && name != "NORMAL" && slices.ContainsFunc(value[:], notFinite) {
			return fmt.Errorf("%s: vertex %d has a value that is not finite", name, source)
		}
		set(&a.vertices[i], value)
	}
	return nil
}

func (a *assembly) readVertices(uvSets [2]natural) error {
	a.vertices = make([]client.MeshVertex, len(a.sources))
	_, a.opts.Colored = a.primitive.Attributes["COLOR_0"]
	uv := func(slot int) error {
		return a.morphed(fmt.Sprint("TEXCOORD_", uvSets[slot]), []string{"VEC2"}, func(v *client.MeshVertex, e [4]float32) { v.UV[slot] = client.Pt(e[0], e[1]) })
	}
	if err := cmp.Or(
		a.morphed("POSITION", []string{"VEC3"}, func(v *client.MeshVertex, e [4]float32) { v.Pos = client.V3(e[0], e[1], e[2]) }),
		a.morphed("NORMAL", []string{"VEC3"}, func(v *client.MeshVertex, e [4]float32) { v.Normal = client.V3(e[0], e[1], e[2]) }),
		a.morphed("COLOR_0", []string{"VEC3", "VEC4"}, func(v *client.MeshVertex, e [4]float32) {
			v.Color = color.NRGBA64{R: channel(e[0]), G: channel(e[1]), B: channel(e[2]), A: channel(e[3])}
		}),
		uv(0), uv(1), a.applySkin(),
	); err != nil {
		return err
	}
	for i := range a.vertices {
		v := &a.vertices[i]
		if !inReach(v.Pos.X) || !inReach(v.Pos.Y) || !inReach(v.Pos.Z) {
			return fmt.Errorf("POSITION: vertex %d is at %v, which is not finite and within ±%d", a.sources[i], v.Pos, wire.MaxCoordinate)
		}
		v.Normal = v.Normal.Unit()
		if !inReach(v.Normal.Dot(v.Normal)) {
			v.Normal = client.Vec3{}
		}
	}
	return nil
}

// channel takes a fraction to 16 bits.
func channel(v float32) uint16 {
	if v > 0 {
		return uint16(min(v, 1)*0xffff + 0.5)
	}
	return 0
}
