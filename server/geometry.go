package server

import (
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

func (c *conn) createGeometry(_ uint64, m *wire.CreateGeometry) error {
	if err := m.Desc.Check(); err != nil {
		return err
	}
	return c.withPayload(m.Handle, m.Data, m.Desc.Bytes(), c.poison, func(data []byte) (work, error) {
		mesh, err := resources.ScanMesh(m.Desc, data)
		var digest resources.Digest
		w := work{run: func() error { return c.client.CreateGeometry(m.Handle, mesh, digest, m.Private || c.private) }}
		if c.shares(m.Private) {
			w.hash = func() { digest = c.hasher.Geometry(mesh) }
		}
		return w, err
	})
}

func (c *conn) writeGeometry(_ uint64, m *wire.WriteGeometry) error {
	most := wire.GeometryDesc{Vertices: wire.MaxVertices, Indices: wire.MaxIndices}
	if err := most.CheckRange(wire.GeometryDesc{}, m.Count); err != nil {
		return err
	}
	return c.withPayload(m.Handle, m.Data, m.Count.Bytes(), c.refuse, func(data []byte) (work, error) {
		mesh, err := resources.ScanMesh(m.Count, data)
		return work{run: func() error { return c.client.WriteGeometry(m.Handle, m.At, mesh) }}, err
	})
}
