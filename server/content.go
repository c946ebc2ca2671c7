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
		picture := c.picture(m.Desc, pix, m.Private)
		return func() error { return c.client.CreateTexture(m.Handle, picture) }, nil
	})
}

func (c *conn) picture(desc protocol.TextureDesc, pix []byte, private bool) *resources.Picture {
	p := &resources.Picture{Desc: desc, Pix: pix, Private: private || c.private}
	if c.shares(private) {
		p.Digest = c.hasher.Texture(desc, pix)
	}
	return p
}

func (c *conn) createTarget(_ uint64, m *protocol.CreateTarget) error {
	if err := m.Desc.Check(); err != nil {
		c.poison(m.Handle, err)
		return nil
	}
	c.do(m.Handle, 0, func() error { return c.client.CreateTarget(m.Handle, m.Desc, m.Private || c.private) })
	return nil
}

func (c *conn) writeTexture(_ uint64, m *protocol.WriteTexture) error {
	region := m.Region.Rectangle()
	shape := protocol.TextureDesc{Width: region.Dx(), Height: region.Dy(), Format: m.Format}
	if err := shape.Check(); err != nil {
		return err
	}
	return c.withPayload(m.Handle, m.Data, shape.Bytes(), c.refuse, func(pix []byte) (work, error) {
		return func() error { return c.client.WriteTexture(m.Handle, region, m.Format, pix) }, nil
	})
}

func (c *conn) readTexture(seq uint64, m *protocol.ReadTexture) error {
	into, err := c.span(m.Into)
	if err != nil {
		return err
	}
	c.do(m.Handle, 0, func() error { return c.client.ReadTexture(m.Handle, m.Region.Rectangle(), into) })
	return c.sync(seq, &protocol.Sync{})
}

func (c *conn) createGeometry(_ uint64, m *protocol.CreateGeometry) error {
	if err := m.Desc.Check(); err != nil {
		return err
	}
	return c.withPayload(m.Handle, m.Data, m.Desc.Bytes(), c.poison, func(data []byte) (work, error) {
		mesh, err := resources.ScanMesh(m.Desc, data)
		var digest resources.Digest
		if err == nil && c.shares(m.Private) {
			digest = c.hasher.Geometry(mesh)
		}
		return func() error { return c.client.CreateGeometry(m.Handle, mesh, digest, m.Private || c.private) }, err
	})
}

func (c *conn) writeGeometry(_ uint64, m *protocol.WriteGeometry) error {
	most := protocol.GeometryDesc{Vertices: protocol.MaxVertices, Indices: protocol.MaxIndices}
	if err := most.CheckRange(protocol.GeometryDesc{}, m.Count); err != nil {
		return err
	}
	return c.withPayload(m.Handle, m.Data, m.Count.Bytes(), c.refuse, func(data []byte) (work, error) {
		mesh, err := resources.ScanMesh(m.Count, data)
		return func() error { return c.client.WriteGeometry(m.Handle, m.At, mesh) }, err
	})
}
