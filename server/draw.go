package server

import (
	"cmp"
	"sync"

	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/render"
	"github.com/gpusrv/gpusrv/server/internal/scene"
	"github.com/gpusrv/gpusrv/server/internal/working"
)

func drawHandlers() []handler[*conn] {
	draw := func(c *conn, seq uint64, m *wire.Draw) error {
		return c.painter.draw(seq, m, c.windows.windows[m.Target])
	}
	return []handler[*conn]{onEachFrame(draw, func(m *wire.FrameMessages) *wire.Draw { return &m.Draw })}
}

// painter turns one client's draw lists and scenes into drawings. Each drawing is painted exactly
// once, even if it is refused, which returns it to the pool.
type painter struct {
	*requestPath
	fonts     *fontSet
	scenes    *sceneSet
	renderer  *render.Renderer
	drawings  *sync.Pool // of *drawing
	composing sync.Mutex // lets one window at a time make a list of its scene
}

// drawing is a draw list on its way to the GPU's thread. It is pooled, with the room that
// its list has grown and with its methods bound, so that a steady frame allocates nothing.
type drawing struct {
	painter *painter
	window  *window // nil for a texture
	request wire.Draw
	memory  working.Reservation
	payload *[]byte
	list    render.List
	frame   scene.Frame
	refusal error // why none of it is drawn

	run      func() error
	addScene func(wire.Handle, render.Builder, wire.Matrix) error
}

func (p *painter) newDrawing(w *window, request wire.Draw) *drawing {
	d, _ := p.drawings.Get().(*drawing)
	if d == nil {
		d = new(drawing)
		d.run, d.addScene = d.paint, d.place
	}
	d.painter, d.window, d.request = p, w, request
	d.memory.Reuse(p.in.account)
	return d
}

func (d *drawing) recycle() {
	p := d.painter
	d.list.Close()
	p.in.buffers.put(d.payload)
	keep := d.memory.MayKeep(d.memory.Used())
	d.memory.Release()
	d.memory.Reuse(nil)
	d.painter, d.window, d.payload, d.frame, d.refusal = nil, nil, nil, scene.Frame{}, nil
	if keep {
		p.drawings.Put(d)
	}
}

// paint runs on the GPU's thread, and recycles d.
func (d *drawing) paint() error {
	defer d.recycle()
	if d.refusal != nil {
		d.window.dropFrame(&d.request)
		return d.refusal
	}
	return d.window.drawFrame(&d.request, func() error {
		err := d.painter.renderer.Draw(d.painter.client, d.request.Target, &d.list)
		d.painter.jobs.account.CountCalls(d.list.Calls())
		return cmp.Or(err, d.list.Skipped)
	})
}

// draw queues a list for a window or, if w is nil, for a texture.
func (p *painter) draw(seq uint64, m *wire.Draw, w *window) error {
	list, err := p.in.span(m.List)
	if err != nil {
		return err
	}
	d := p.newDrawing(w, *m)
	w.countInFlight(m)
	p.jobs.drewTarget = p.jobs.drewTarget || w == nil
	d.refusal = wire.CheckLimit("draw list bytes", int64(m.List.Length), wire.MaxDrawList)
	if d.refusal == nil {
		d.refusal = d.memory.Grow(int64(len(list)))
	}
	if d.refusal == nil {
		d.payload, d.refusal = p.in.buffers.get(m.List.Length)
	}
	bytes := 0
	if d.refusal == nil {
		copy(*d.payload, list)
		d.refusal = p.parse(d)
		bytes = len(list) + d.list.Bytes()
	}
	p.jobs.submit(m.Target, bytes, work{run: d.run, frame: true})
	return p.jobs.sync(seq, false)
}

// parse checks the list. It also has a window ask for another frame when a scene in this one would look different.
func (p *painter) parse(d *drawing) error {
	w, m := d.window, &d.request
	env := render.Env{ItemResolver: p.fonts, Store: p.store, Rasterizer: p.fonts.rasterizer(), Memory: &d.memory}
	if p.scenes.owner == nil {
		return d.list.Parse(*d.payload, m.Target, env)
	}
	if w != nil && w.state().shown.scene != nil { // a frame that was asked for before the scene was set
		w.wantFrame()
		w = nil
	}
	var watcher *scene.Watcher
	if w != nil {
		watcher = &w.watcher
		if m.Begins() {
			p.scenes.registry.Unwatch(watcher)
		}
	}
	d.frame, env.Scene = p.scenes.registry.NewFrame(watcher), d.addScene
	err := d.list.Parse(*d.payload, m.Target, env)
	if w != nil {
		w.scheduleAnimation(&d.frame)
	}
	return err
}

// place is render.Env.Scene.
func (d *drawing) place(h wire.Handle, at render.Builder, toTarget wire.Matrix) error {
	s, err := d.painter.scenes.lookUp(h)
	at.Skip(err)
	if err != nil {
		return nil
	}
	return d.frame.Draw(s, at, toTarget)
}
