package server

import (
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func (c *conn) clone(_ uint64, m *wire.Clone) error {
	c.do(m.Handle, func() error { return c.client.Clone(m.Handle, m.Source) })
	return nil
}

func (c *conn) release(_ uint64, m *wire.Release) error {
	c.register.forget(m.Handle)
	if isItem(m.Handle.Kind()) {
		c.releaseItem(m.Handle)
		return nil
	}
	if m.Handle.Kind() == wire.KindScene {
		c.closeScene(m.Handle)
		return nil
	}
	c.closeWindow(m.Handle)
	c.do(m.Handle, func() error { return c.client.Release(m.Handle) })
	c.endStream(m.Handle)
	return nil
}

func (c *conn) freeze(_ uint64, m *wire.Freeze) error {
	c.do(m.Handle, func() error { return c.client.Freeze(m.Handle) })
	return nil
}
