package server

import (
	"github.com/gpusrv/gpusrv/internal/resources"
	"github.com/gpusrv/gpusrv/internal/wire"
	"github.com/gpusrv/gpusrv/protocol"
)

func (c *conn) createTexture(_ uint64, m *wire.CreateTexture) error {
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

func (c *conn) createTarget(_ uint64, m *wire.CreateTarget) error {
	if err := m.Desc.Check(); err != nil {
		c.poison(m.Handle, err)
		return nil
	}
	c.do(m.Handle, func() error { return c.client.CreateTarget(m.Handle, m.Desc, m.Private || c.private) })
	return nil
}

func (c *conn) writeTexture(_ uint64, m *wire.WriteTexture) error {
	region := m.Region.Rectangle()
	shape := wire.TextureDesc{Width: region.Dx(), Height: region.Dy(), Format: m.Format}
	if err := shape.Check(); err != nil {
		return err
	}
	return c.withPayload(m.Handle, m.Data, shape.Bytes(), c.refuse, func(pix []byte) (work, error) {
		return work{run: func() error { return c.client.WriteTexture(m.Handle, region, m.Format, pix) }}, nil
	})
}

func (c *conn) readTexture(seq uint64, m *wire.ReadTexture) error {
	into, err := c.span(m.Into)
	if err != nil {
		return err
	}
	c.do(m.Handle, func() error { return c.client.ReadTexture(m.Handle, m.Region.Rectangle(), into) })
	return c.sync(seq, &wire.Sync{})
}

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

func (c *conn) createBuffer(_ uint64, m *wire.CreateBuffer) error {
	size, private := int(m.Size), m.Private || c.private
	if err := wire.CheckLimit("buffer bytes", int64(size), wire.MaxBufferBytes); err != nil {
		return err
	}
	if size == 0 {
		c.poison(m.Handle, wire.Errorf(protocol.CodeInvalid, "a buffer cannot have 0 bytes"))
		return nil
	}
	if m.Zero {
		c.do(m.Handle, func() error { return c.client.CreateBuffer(m.Handle, size, nil, resources.Digest{}, private) })
		return nil
	}
	return c.withPayload(m.Handle, m.Data, size, c.poison, func(data []byte) (work, error) {
		var scanned *resources.BufferData
		var digest resources.Digest
		return work{
			hash: func() {
				if scanned = resources.ScanBuffer(0, data); c.shares(m.Private) {
					digest = c.hasher.Buffer(data)
				}
			},
			run: func() error { return c.client.CreateBuffer(m.Handle, size, scanned, digest, private) },
		}, nil
	})
}

func (c *conn) writeBuffer(_ uint64, m *wire.WriteBuffer) error {
	if err := wire.CheckLimit("buffer bytes", int64(m.Size), wire.MaxBufferBytes); err != nil {
		return err
	}
	return c.withPayload(m.Handle, m.Data, int(m.Size), c.refuse, func(data []byte) (work, error) {
		scanned := resources.ScanBuffer(int(m.Offset), data)
		return work{run: func() error { return c.client.WriteBuffer(m.Handle, int(m.Offset), scanned) }}, nil
	})
}

func (c *conn) readBuffer(seq uint64, m *wire.ReadBuffer) error {
	into, err := c.span(m.Into)
	if err != nil {
		return err
	}
	c.do(m.Handle, func() error { return c.client.ReadBuffer(m.Handle, int(m.Offset), into) })
	return c.sync(seq, &wire.Sync{})
}

func (c *conn) createLayers(_ uint64, m *wire.CreateLayers) error {
	c.do(m.Handle, func() error { return c.client.CreateLayers(m.Handle, m.Layers, m.Cube) })
	return nil
}

func (c *conn) createDepth(_ uint64, m *wire.CreateDepth) error {
	c.do(m.Handle, func() error { return c.client.CreateDepth(m.Handle, pointOf(m.Size), m.Samples) })
	return nil
}
