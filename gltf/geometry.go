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

// geometryKey holds everything that determines a geometry's vertices.
type geometryKey struct {
	mesh      natural
	primitive int
	skin      natural // or none
	weighted  natural // the node whose morph weights apply, or none for the mesh's
}

func (s geometryKey) String() string {
	return fmt.Sprintf("mesh %d, primitive %d", s.mesh, s.primitive)
}

// geometry is one primitive in its pose.
type geometry struct {
	key      geometryKey
	vertices []client.MeshVertex
	indices  []uint32
	opts     client.MeshOptions
}

func (g *geometry) drawn() int { return cmp.Or(len(g.indices), len(g.vertices)) }

// geometryBuilder builds one geometry. Primitives often draw small parts of one large accessor, so each geometry keeps only
// the vertices that it uses.
type geometryBuilder struct {
	*reader
	geometry
	primitive *primitive
	count     int      // the number of vertices in the file's accessor
	sources   []uint32 // the index in the accessor of each vertex that is kept
}

// geometryFor returns the index of the geometry for a key, or none if it has nothing to draw.
func (r *reader) geometryFor(s geometryKey, l *pendingMaterial) (int, error) {
	index, done := r.geometryOf[s]
	if done {
		return index, nil
	}
	a := geometryBuilder{reader: r, geometry: geometry{key: s}, primitive: &r.Meshes[s.mesh].Primitives[s.primitive]}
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

func (a *geometryBuilder) chooseVertices() error {
	position, ok := a.primitive.Attributes["POSITION"]
	if !ok {
		return nil // The specification says to skip such a primitive.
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

func (a *geometryBuilder) spendVertices(count int) error {
	return spend(&a.spent.vertices, "vertices in a model", int64(count), wire.MaxVertices)
}

// readIndices renumbers the vertices in the order of their first use. While it runs, a.numbers holds each vertex's new
// number plus 1; between primitives it is all zeros.
func (a *geometryBuilder) readIndices(accessor natural) error {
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

// attribute opens an attribute of a primitive or a morph target. It returns nil if there is no such attribute.
func (a *geometryBuilder) attribute(attributes map[string]natural, name string, types ...string) (*elements, error) {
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
func (a *geometryBuilder) morphed(name string, types []string, set func(*client.MeshVertex, [4]float32)) error {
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
		// Positions are checked in their final pose, and a normal that is not finite counts as absent.
		if name != "POSITION" && name != "NORMAL" && slices.ContainsFunc(value[:], notFinite) {
			return fmt.Errorf("%s: vertex %d has a value that is not finite", name, source)
		}
		set(&a.vertices[i], value)
	}
	return nil
}

func (a *geometryBuilder) readVertices(uvSets [2]natural) error {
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
		if !isValidCoordinate(v.Pos.X) || !isValidCoordinate(v.Pos.Y) || !isValidCoordinate(v.Pos.Z) {
			return fmt.Errorf("POSITION: vertex %d is at %v, which is not finite and within ±%d", a.sources[i], v.Pos, wire.MaxCoordinate)
		}
		v.Normal = v.Normal.Unit()
		if !isValidCoordinate(v.Normal.Dot(v.Normal)) {
			v.Normal = client.Vec3{}
		}
	}
	return nil
}

// channel converts a value from 0 to 1 to 16 bits, and clamps it.
func channel(v float32) uint16 {
	if v > 0 {
		return uint16(min(v, 1)*0xffff + 0.5)
	}
	return 0
}
