package server

import (
	"cmp"

	"github.com/gpusrv/gpusrv/internal/render"
	"github.com/gpusrv/gpusrv/protocol"
)

func (c *conn) draw(seq uint64, m *protocol.Draw) error {
	if _, err := c.span(m.List); err != nil {
		return err
	}
	w := c.windows[m.Target]
	w.expect(m)
	refuse := func(_ protocol.Handle, cause error) {
		c.do(m.Target, func() error {
			w.spoil(m)
			return cause
		})
	}
	if err := protocol.CheckLimit("draw list bytes", int64(m.List.Length), protocol.MaxDrawList); err != nil {
		refuse(m.Target, err)
		return c.sync(seq, &protocol.Sync{})
	}
	err := c.withPayload(m.Target, m.List, m.List.Length, refuse, func(data []byte) (work, error) {
		list := c.newList()
		if err := list.Parse(data, m.Target, c, c.store, c.press()); err != nil {
			c.recycle(list)
			return work{}, err
		}
		return work{more: list.Bytes(), run: func() error {
			defer c.recycle(list)
			return w.frame(m, func() error { return cmp.Or(c.renderer.Draw(c.client, m.Target, list), list.Skipped) })
		}}, nil
	})
	if err != nil {
		return err
	}
	return c.sync(seq, &protocol.Sync{})
}

func (s *Server) newList() *render.List {
	if list, ok := s.lists.Get().(*render.List); ok {
		return list
	}
	return new(render.List)
}

func (s *Server) recycle(list *render.List) {
	list.Close()
	s.lists.Put(list)
}
