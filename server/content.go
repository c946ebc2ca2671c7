package server

import (
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/resources"
)

func (c *conn) createTexture(_ uint64, m *protocol.CreateTexture) error {
	if err := m.Desc.Check(); err != nil {
		return err
	}
	return c.withPayload(m.Handle, m.Data, m.Desc.Bytes(), c.poison, func(pix []byte) (work, error) {
		picture := &resources.Picture{Desc: m.Desc, Pix: pix, Private: m.Private || c.private}
		w := work{run: func() error { return c.client.CreateTexture(m.Handle, picture) }}
		if c.shares(m.Private) {
			w.hash = func() { picture.Digest = c.hasher.Texture(m.Desc, pix) }
		}
		return w, nil
	})
}

func (c *conn) createTarget(_ uint64, m *protocol.CreateTarget) error {
	if err := m.Desc.Check(); err != nil {
		c.poison(m.Handle, err)
		return nil
	}
	c.do(m.Handle, func() error { return c.client.CreateTarget(m.Handle, m.Desc, m.Private || c.private) })
	return nil
}

func (c *conn) writeTexture(_ uint64, m *protocol.WriteTexture) error {
	region := m.Region.Rectangle()
	shape := protocol.TextureDesc{Width: region.Dx(), Height: region.Dy(), Format: m.Format}
	if err := shape.Check(); err != nil {
		return err
	}
	return c.withPayload(m.Handle, m.Data, shape.Bytes(), c.refuse, func(pix []byte) (work, error) {
		return work{run: func() error { return c.client.WriteTexture(m.Handle, region, m.Format, pix) }}, nil
	})
}

func (c *conn) readTexture(seq uint64, m *protocol.ReadTexture) error {
	into, err := c.span(m.Into)
	if err != nil {
		return err
	}
	c.do(m.Handle, func() error { return c.client.ReadTexture(m.Handle, m.Region.Rectangle(), into) })
	return c.sync(seq, &protocol.Sync{})
}

func (c *conn) createGeometry(_ uint64, m *protocol.CreateGeometry) error {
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

func (c *conn) writeGeometry(_ uint64, m *protocol.WriteGeometry) error {
	most := protocol.GeometryDesc{Vertices: protocol.MaxVertices, Indices: protocol.MaxIndices}
	if err := most.CheckRange(protocol.GeometryDesc{}, m.Count); err != nil {
		return err
	}
	return c.withPayload(m.Handle, m.Data, m.Count.Bytes(), c.refuse, func(data []byte) (work, error) {
		mesh, err := resources.ScanMesh(m.Count, data)
		return work{run: func() error { return c.client.WriteGeometry(m.Handle, m.At, mesh) }}, err
	})
}
