package server

import (
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/compute"
)

func (c *conn) getTime(seq uint64, _ *wire.GetTime) error {
	return c.operate(0, 0, nil, func(t *compute.Task) error {
		c.reply(seq, &wire.Time{Nanos: t.Now()}, nil)
		return nil
	})
}

// getMemInfo waits, so that a client that reads nothing cannot have a queue full of long replies made.
func (c *conn) getMemInfo(seq uint64, _ *wire.GetMemInfo) error {
	var info *protocol.MemInfo
	c.queue.call(func() { info = c.client.MemInfo() })
	c.reply(seq, info, nil)
	return nil
}

func (c *conn) getLimits(seq uint64, _ *wire.GetLimits) error {
	c.reply(seq, &c.limits, nil)
	return nil
}
