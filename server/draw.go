package server

import (
	"cmp"

	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/render"
	"github.com/gpusrv/gpusrv/server/internal/scene"
)

// drawing is a draw list on its way to the GPU's thread. They are pooled, each with the room that
// its list has grown and with its functions bound, so that a steady frame allocates nothing.
type drawing struct {
	conn    *conn
	window  *window // nil for a texture
	request wire.Draw
	payload *[]byte
	list    render.List
	frame   scene.Frame
	refusal error // why none of it is drawn

	run      func() error
	addScene func(wire.Handle, render.Placer, wire.Matrix) error
}

func (c *conn) newDrawing(w *window, request wire.Draw) *drawing {
	d, _ := c.drawings.Get().(*drawing)
	if d == nil {
		d = new(drawing)
		d.run, d.addScene = d.paint, d.place
	}
	d.conn, d.window, d.request = c, w, request
	return d
}

func (d *drawing) recycle() {
	s := d.conn.service
	d.list.Close()
	s.buffers.put(d.payload)
	d.conn, d.window, d.payload, d.frame, d.refusal = nil, nil, nil, scene.Frame{}, nil
	s.drawings.Put(d)
}

// paint runs on the GPU's thread, and is the end of d.
func (d *drawing) paint() error {
	defer d.recycle()
	if d.refusal != nil {
		d.window.spoil(&d.request)
		return d.refusal
	}
	return d.window.frame(&d.request, func() error {
		c := d.conn
		err := c.renderer.Draw(c.client, d.request.Target, &d.list)
		all, runs := d.list.Calls()
		c.gpu.countCalls(c.share, all, runs)
		return cmp.Or(err, d.list.Skipped)
	})
}

func (c *conn) draw(seq uint64, m *wire.Draw) error {
	if _, err := c.span(m.List); err != nil {
		return err
	}
	d := c.newDrawing(c.windows[m.Target], *m)
	d.window.expect(m)
	c.drew = c.drew || d.window == nil
	d.refusal = wire.CheckLimit("draw list bytes", int64(m.List.Length), wire.MaxDrawList)
	if d.refusal == nil {
		d.payload, d.refusal = c.buffers.get(m.List.Length)
	}
	bytes := 0
	if d.refusal == nil {
		list, _ := c.span(m.List)
		copy(*d.payload, list)
		d.refusal = d.parse()
		bytes = len(list) + d.list.Bytes()
	}
	c.doWork(m.Target, bytes, work{run: d.run, frame: true})
	return c.sync(seq, &wire.Sync{})
}

// parse has a window ask for another frame when a scene in this one would look different.
func (d *drawing) parse() error {
	c, w, m := d.conn, d.window, &d.request
	env := render.Env{Names: c, Store: c.store, Rasterizer: c.rasterizer()}
	if c.owner == nil {
		return d.list.Parse(*d.payload, m.Target, env)
	}
	if w != nil && w.showing().scene != nil { // a frame that was asked for before the scene was set
		w.wantFrame()
		w = nil
	}
	var watcher *scene.Watcher
	if w != nil {
		watcher = &w.watcher
		if m.Begins() {
			c.stage.Forget(watcher)
		}
	}
	d.frame, env.Scene = c.stage.NewFrame(watcher), d.addScene
	err := d.list.Parse(*d.payload, m.Target, env)
	if w != nil {
		w.follow(&d.frame)
	}
	return err
}

// place is render.Env.Scene.
func (d *drawing) place(h wire.Handle, at render.Placer, toTarget wire.Matrix) error {
	s, err := d.conn.scene(h)
	at.Skip(err)
	if err != nil {
		return nil
	}
	return d.frame.Draw(s, at, toTarget)
}
