package server

import (
	"github.com/gpusrv/gpusrv/internal/render"
	"github.com/gpusrv/gpusrv/protocol"
)

func (c *conn) draw(_ uint64, m *protocol.Draw) error {
	if _, err := c.span(m.List); err != nil {
		return err
	}
	if err := protocol.CheckLimit("draw list bytes", int64(m.List.Length), protocol.MaxDrawList); err != nil {
		c.refuse(m.Target, err)
		return nil
	}
	return c.withPayload(m.Target, m.List, m.List.Length, c.refuse, func(data []byte) (work, error) {
		list, ok := c.lists.Get().(*render.List)
		if !ok {
			list = new(render.List)
		}
		return work{run: func() error {
			defer c.lists.Put(list)
			if err := c.renderer.Draw(c.client, m.Target, list); err != nil {
				return err
			}
			return list.Skipped
		}}, list.Parse(data, m.Target, &typesetter{conn: c})
	})
}
