package scene

import (
	"cmp"
	"unsafe"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/render"
)

// Resolver gives a scene access to a client's resources, during one call of Edit or Commit.
type Resolver interface {
	// Record returns a reference to the display list of data, which it does not change.
	Record(data []byte) (*render.DisplayList, error)
	// Resolve returns an item for each use.
	Resolve([]render.Use) ([]resources.Item, error)
	// Hold charges the client for an item. If the quota refuses it, Hold releases the caller's reference.
	Hold(item resources.Item, replaced ...resources.Item) error
}

type camera struct {
	resources.Entry
	wire.Camera
}

type light struct {
	resources.Entry
	wire.Light
}

// mesh is a node's mesh and material. Each handle in it is replaced by 1, so that the key depends only on the pins.
type mesh struct {
	resources.Entry
	wire.Mesh
	buffer *resources.Pin
	maps   [wire.MapCount]*resources.Pin
}

// content returns a reference to the content that an edit gives a node.
func (s *Scene) content(op wire.EditOp, data []byte, from Resolver) (resources.Item, error) {
	m := &s.owner.interner
	switch op {
	case wire.EditDrawing:
		return from.Record(data)
	case wire.EditMesh:
		return m.mesh(data, from)
	case wire.EditCamera:
		record, err := numbersOf[wire.Camera]("camera", data)
		err = cmp.Or(err, checkAffine("camera's view", &record.View))
		if err != nil {
			return nil, err
		}
		return resources.Intern(m.store, &camera{Camera: *record}, m.listing('c', unsafe.Sizeof(camera{}), nil, data)), nil
	case wire.EditLight:
		record, err := recordOf[wire.Light](data)
		if err == nil && record.Kind > protocol.LightAmbient {
			err = wire.Errorf(protocol.CodeInvalid, "there is no kind of light %d", record.Kind)
		}
		err = cmp.Or(err, checkNumbers("light", shm.BytesOf(&record.Color), shm.BytesOf(&record.Vector)))
		if err != nil {
			return nil, err
		}
		return resources.Intern(m.store, &light{Light: *record}, m.listing('l', unsafe.Sizeof(light{}), nil, data)), nil
	case wire.EditEmbed:
		if awaited, err := recordOf[wire.PendingEmbed](data); err == nil {
			return s.await(awaited)
		}
		token, err := recordOf[wire.Token](data)
		if err != nil {
			return nil, err
		}
		return s.registry.find(*token)
	}
	return nil, wire.Errorf(protocol.CodeUnsupported, "unknown edit %d", op)
}

func (m *interner) mesh(data []byte, from Resolver) (resources.Item, error) {
	record, err := recordOf[wire.Mesh](data)
	err = cmp.Or(err, checkMesh(record))
	if err != nil {
		return nil, err
	}
	made := &mesh{Mesh: *record}
	uses, pins := []render.Use{{Handle: record.Buffer, Kind: wire.KindBuffer}}, []**resources.Pin{&made.buffer}
	made.Buffer = 1
	for i := range made.maps {
		if h := &made.Material.Maps[i].Texture; *h != 0 {
			uses, pins, *h = append(uses, render.Use{Handle: *h, Kind: wire.KindTexture}), append(pins, &made.maps[i]), 1
		}
	}
	parts, err := from.Resolve(uses)
	if err != nil {
		return nil, err
	}
	for i, part := range parts {
		*pins[i] = part.(*resources.Pin)
	}
	if need := made.indexBytes() + int(made.Vertices)*vertexBytes; need > made.buffer.Size {
		return nil, wire.Errorf(protocol.CodeInvalid, "%d indices and %d vertices are %d bytes, and the buffer has %d", made.Indices, made.Vertices, need, made.buffer.Size)
	}
	return resources.Intern(m.store, made, m.listing('m', unsafe.Sizeof(*made), parts, shm.BytesOf(&made.Mesh))), nil
}

const vertexBytes = int(unsafe.Sizeof(wire.Vertex3{}))

func (m *mesh) indexBytes() int { return int(m.Indices) * wire.IndexBytes }

func checkMesh(m *wire.Mesh) error {
	material := &m.Material
	if m.Vertices == 0 || m.Topology > protocol.Points || material.Alpha > protocol.AlphaBlend {
		return wire.Errorf(protocol.CodeInvalid, "a mesh cannot have %d vertices, topology %d and alpha mode %d", m.Vertices, m.Topology, material.Alpha)
	}
	err := checkNumbers("mesh or material", shm.BytesOf(&m.Min), shm.BytesOf(&m.Max), shm.BytesOf(material)[:unsafe.Offsetof(material.Maps)])
	for i := range material.Maps {
		one := &material.Maps[i]
		err = cmp.Or(err, wire.CheckSampler(one.Sampler), checkNumbers("map", shm.BytesOf(&one.Matrix)))
		if err == nil && one.UV > 1 {
			err = wire.Errorf(protocol.CodeInvalid, "a vertex has no texture coordinates %d", one.UV)
		}
	}
	return err
}
