package server

import (
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

func geometryHandlers() []handler[*conn] {
	return servedBy(pathOf, on(createGeometry), on(writeGeometry))
}

func createGeometry(p *requestPath, _ uint64, m *wire.CreateGeometry) error {
	if err := m.Desc.Check(); err != nil {
		return err
	}
	return p.in.withPayload(m.Handle, m.Data, m.Desc.Bytes(), p.poison, func(data []byte) (work, error) {
		mesh, err := resources.ScanMesh(m.Desc, data)
		var digest resources.Digest
		w := work{run: func() error { return p.client.CreateGeometry(m.Handle, mesh, digest, p.isPrivate(m.Private)) }}
		if p.shares(m.Private) {
			w.hash = func() { digest = p.hasher.Geometry(mesh) }
		}
		return w, err
	})
}

func writeGeometry(p *requestPath, _ uint64, m *wire.WriteGeometry) error {
	most := wire.GeometryDesc{Vertices: wire.MaxVertices, Indices: wire.MaxIndices}
	if err := most.CheckRange(wire.GeometryDesc{}, m.Count); err != nil {
		return err
	}
	return p.in.withPayload(m.Handle, m.Data, m.Count.Bytes(), p.jobs.refuse, func(data []byte) (work, error) {
		mesh, err := resources.ScanMesh(m.Count, data)
		return work{run: func() error { return p.client.WriteGeometry(m.Handle, m.At, mesh) }}, err
	})
}
