package server

import (
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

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
				scanned = resources.ScanBuffer(0, data)
				if c.shares(m.Private) {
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
