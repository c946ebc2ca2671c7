package server

import (
	"cmp"

	"github.com/gpusrv/gpusrv/internal/render"
	"github.com/gpusrv/gpusrv/internal/scene"
	"github.com/gpusrv/gpusrv/internal/wire"
)

func (c *conn) draw(seq uint64, m *wire.Draw) error {
	if _, err := c.span(m.List); err != nil {
		return err
	}
	w := c.windows[m.Target]
	w.expect(m)
	c.drew = c.drew || w == nil
	refuse := func(_ wire.Handle, cause error) {
		c.do(m.Target, func() error {
			w.spoil(m)
			return cause
		})
	}
	if err := wire.CheckLimit("draw list bytes", int64(m.List.Length), wire.MaxDrawList); err != nil {
		refuse(m.Target, err)
		return c.sync(seq, &wire.Sync{})
	}
	err := c.withPayload(m.Target, m.List, m.List.Length, refuse, func(data []byte) (work, error) {
		list := c.newList()
		if err := c.parse(list, data, m, w); err != nil {
			c.recycle(list)
			return work{}, err
		}
		return work{more: list.Bytes(), frame: true, run: func() error {
			defer c.recycle(list)
			return w.frame(m, func() error { return cmp.Or(c.renderer.Draw(c.client, m.Target, list), list.Skipped) })
		}}, nil
	})
	if err != nil {
		return err
	}
	return c.sync(seq, &wire.Sync{})
}

// parse has a window ask for another frame when a scene in this one would look different.
func (c *conn) parse(list *render.List, data []byte, m *wire.Draw, w *window) error {
	env := render.Env{Names: c, Store: c.store, Press: c.press()}
	if c.owner == nil {
		return list.Parse(data, m.Target, env)
	}
	if w != nil && w.showing().scene != nil { // a frame that was asked for before the scene was set
		w.wantFrame()
		w = nil
	}
	var watcher *scene.Watcher
	if w != nil {
		if watcher = &w.watcher; m.Begin != nil {
			c.stage.Forget(watcher)
		}
	}
	frame := c.stage.NewFrame(watcher)
	env.Scene = func(h wire.Handle, at render.Placer, toTarget wire.Matrix) error {
		s, err := c.scene(h)
		if at.Skip(err); err != nil {
			return nil
		}
		return frame.Draw(s, at, toTarget)
	}
	err := list.Parse(data, m.Target, env)
	if w != nil {
		w.follow(&frame)
	}
	return err
}

func (s *service) newList() *render.List {
	if list, ok := s.lists.Get().(*render.List); ok {
		return list
	}
	return new(render.List)
}

func (s *service) recycle(list *render.List) {
	list.Close()
	s.lists.Put(list)
}
