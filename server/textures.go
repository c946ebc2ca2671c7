package server

import (
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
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

func (c *conn) createLayers(_ uint64, m *wire.CreateLayers) error {
	c.do(m.Handle, func() error { return c.client.CreateLayers(m.Handle, m.Layers, m.Cube) })
	return nil
}

func (c *conn) createDepth(_ uint64, m *wire.CreateDepth) error {
	c.do(m.Handle, func() error { return c.client.CreateDepth(m.Handle, pointOf(m.Size), m.Samples) })
	return nil
}
