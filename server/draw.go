package server

import (
	"cmp"
	"sync"

	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/render"
	"github.com/gpusrv/gpusrv/server/internal/scene"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

func drawHandlers() []handler[*conn] {
	return servedBy(func(c *conn) drawRequests { return drawRequests{&c.path, &c.painter, &c.windows, &c.scenes, &c.fonts} },
		onEachFrame(drawRequests.draw, func(m *wire.FrameMessages) *wire.Draw { return &m.Draw }))
}

// drawRequests is the parts that a draw list can name something in.
type drawRequests struct {
	*requestPath
	painter *painter
	windows *windowSet
	scenes  *sceneSet
	fonts   *fontSet
}

// painter makes one client's drawings. It does not change, so any goroutine may use it.
type painter struct {
	client   *resources.Client
	account  *sched.Account
	renderer *render.Renderer
	buffers  *bytePool
	drawings *sync.Pool // of *drawing
}

// drawing is a draw list on its way to the GPU's thread. It is pooled, with the room that
// its list has grown and with its methods bound, so that a steady frame allocates nothing.
type drawing struct {
	painter *painter
	scenes  *sceneSet // that the list may name; nil for a frame that the server makes
	window  *window   // nil for a texture
	request wire.Draw
	payload *[]byte
	list    render.List
	frame   scene.Frame
	refusal error // why none of it is drawn

	run      func() error
	addScene func(wire.Handle, render.Placer, wire.Matrix) error
}

func (p *painter) newDrawing(w *window, request wire.Draw) *drawing {
	d, _ := p.drawings.Get().(*drawing)
	if d == nil {
		d = new(drawing)
		d.run, d.addScene = d.paint, d.place
	}
	d.painter, d.window, d.request = p, w, request
	return d
}

func (d *drawing) recycle() {
	p := d.painter
	d.list.Close()
	p.buffers.put(d.payload)
	d.painter, d.scenes, d.window, d.payload, d.frame, d.refusal = nil, nil, nil, nil, scene.Frame{}, nil
	p.drawings.Put(d)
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
		d.painter.account.CountCalls(d.list.Calls())
		return cmp.Or(err, d.list.Skipped)
	})
}

func (r drawRequests) draw(seq uint64, m *wire.Draw) error {
	list, err := r.in.span(m.List)
	if err != nil {
		return err
	}
	d := r.painter.newDrawing(r.windows.windows[m.Target], *m)
	d.window.countInFlight(m)
	r.jobs.drewTarget = r.jobs.drewTarget || d.window == nil
	d.refusal = wire.CheckLimit("draw list bytes", int64(m.List.Length), wire.MaxDrawList)
	if d.refusal == nil {
		d.payload, d.refusal = r.painter.buffers.get(m.List.Length)
	}
	bytes := 0
	if d.refusal == nil {
		copy(*d.payload, list)
		d.refusal = r.parse(d)
		bytes = len(list) + d.list.Bytes()
	}
	r.jobs.submit(m.Target, bytes, work{run: d.run, frame: true})
	return r.jobs.sync(seq, false)
}

// parse checks the list. It also has a window ask for another frame when a scene in this one would look different.
func (r drawRequests) parse(d *drawing) error {
	w, m := d.window, &d.request
	env := render.Env{Names: r.fonts, Store: r.fonts.items.store, Rasterizer: r.fonts.rasterizer()}
	if r.scenes.owner == nil {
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
			r.scenes.stage.Forget(watcher)
		}
	}
	d.scenes, d.frame, env.Scene = r.scenes, r.scenes.stage.NewFrame(watcher), d.addScene
	err := d.list.Parse(*d.payload, m.Target, env)
	if w != nil {
		w.scheduleAnimation(&d.frame)
	}
	return err
}

// place is render.Env.Scene.
func (d *drawing) place(h wire.Handle, at render.Placer, toTarget wire.Matrix) error {
	s, err := d.scenes.lookUp(h)
	at.Skip(err)
	if err != nil {
		return nil
	}
	return d.frame.Draw(s, at, toTarget)
}
