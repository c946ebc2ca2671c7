package server

import (
	"cmp"
	"encoding/hex"
	"image"
	"time"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/glyph"
	"github.com/gpusrv/gpusrv/server/internal/render"
	"github.com/gpusrv/gpusrv/server/internal/scene"
)

func (c *conn) createScene(_ uint64, m *wire.CreateScene) error {
	if err := c.addScene(m.Handle); err != nil {
		c.refuse(m.Handle, err)
	}
	return nil
}

func (c *conn) addScene(h wire.Handle) error {
	if h.Kind() != wire.KindScene || c.scenes[h] != nil {
		return wire.Errorf(protocol.CodeHandle, "%v is in use, or is not for a scene", h)
	}
	if err := wire.CheckLimit("scenes", int64(len(c.scenes))+1, wire.MaxScenes); err != nil {
		return err
	}
	if c.owner == nil {
		c.owner, c.scenes = c.stage.NewOwner(c.client, c.welcome.Quota), make(map[wire.Handle]*scene.Scene)
	}
	s, err := c.owner.NewScene(func(token wire.Token) {
		e := wire.Event{Window: h, Kind: wire.EventWithdrawn, Text: hex.EncodeToString(token[:])}
		c.out.sendEvent(e)
		for _, w := range c.allWindows() {
			if w.conn == c && w.showing().handle == h {
				w.report(e)
			}
		}
	})
	if err == nil {
		c.scenes[h] = s
		c.registerScene(h, s)
	}
	return err
}

func (c *conn) registerScene(h wire.Handle, s *scene.Scene) {
	c.register.change(h, func(e *registered) { e.item, e.nodes = s.Committed() })
}

func (c *conn) scene(h wire.Handle) (*scene.Scene, error) {
	if s := c.scenes[h]; s != nil {
		return s, nil
	}
	return nil, &protocol.Error{Code: protocol.CodeHandle, Object: h.String(), Message: "no such scene on this connection"}
}

func (c *conn) closeScene(h wire.Handle) {
	s, err := c.scene(h)
	if err != nil {
		c.refuse(h, err)
		return
	}
	delete(c.scenes, h)
	c.register.forget(h)
	s.Close()
	c.gpu.signal() // so that tidy sees what has been freed
	c.out.sendEvent(wire.Event{Window: h, Kind: wire.EventGone})
}

func (c *conn) editScene(seq uint64, m *wire.EditScene) error {
	if _, err := c.span(m.Edits); err != nil {
		return err
	}
	if err := wire.CheckLimit("bytes of edits", int64(m.Edits.Length), wire.MaxDrawList); err != nil {
		return err
	}
	refused := m.Commit
	if err := c.withPayload(m.Handle, m.Edits, m.Edits.Length, c.refuse, func(data []byte) (work, error) {
		s, err := c.scene(m.Handle)
		if err != nil {
			return work{}, err
		}
		from := &resolver{conn: c}
		defer from.close()
		err = s.Edit(data, from)
		if m.Commit {
			refusal := s.Commit(from)
			c.registerScene(m.Handle, s)
			refused, err = refusal != nil, cmp.Or(refusal, err)
		}
		return work{}, err
	}); err != nil {
		return err
	}
	if refused && seq != 0 {
		c.out.send(0, &wire.Refused{Request: seq})
	}
	return c.sync(seq, &wire.Sync{})
}

func (c *conn) publish(seq uint64, m *wire.Publish) error {
	var reply wire.Published
	s, err := c.scene(m.Scene)
	if err == nil {
		reply.Token, err = s.Publish(m.Secret)
	}
	c.reply(seq, &reply, err)
	return nil
}

// shownScene is what the server draws a window from.
type shownScene struct {
	handle     wire.Handle
	scene      *scene.Scene // nil if the client draws
	rasterizer *glyph.Rasterizer
}

func (w *window) showing() shownScene {
	w.state.Lock()
	defer w.state.Unlock()
	return w.shown
}

// follow asks for a frame when the animations in this one next change.
func (w *window) follow(frame *scene.Frame) {
	switch wait, animated := frame.Lasts(); {
	case wait == 0:
		w.wantFrame()
	case animated:
		w.repace(func() {
			at := time.Now().Add(wait)
			if w.alarm != nil && w.alarm.Stop() && w.alarmAt.Before(at) { // another list of the frame set it
				at = w.alarmAt
			}
			w.alarm, w.alarmAt = time.AfterFunc(time.Until(at), w.wantFrame), at
		})
	}
}

// drawScene makes one frame that has been counted as in flight. It needs nothing of the
// connection's goroutine, or of its queue.
func (w *window) drawScene(from shownScene, size image.Point, scale float32) {
	w.composer.Lock()
	defer w.composer.Unlock()
	w.stage.Forget(&w.watcher)
	d := w.newDrawing(w, wire.Draw{Target: w.handle, Begin: wire.Size{Width: size.X, Height: size.Y}, Present: true})
	d.frame = w.stage.NewFrame(&w.watcher)
	at := d.list.Start(render.Env{Store: w.store, Rasterizer: from.rasterizer}, image.Rectangle{Max: size})
	d.refusal = d.frame.Draw(from.scene, at, wire.Matrix{0: scale, 3: scale})
	if d.refusal == nil {
		w.follow(&d.frame)
	}
	// An error is for the client's next Sync or Commit.
	paint := job{work: protocol.ActivityDraw, blame: from.handle, object: from.handle, answerer: w.queue, run: d.run}
	large := d.list.Bytes() > queueBytes/wire.MaxWindows
	w.chores.post(paint)
	if large { // so that all windows together hold no more than a queue
		w.chores.call(func() {})
	}
}
