package server

import (
	"cmp"
	"image"
	"sync"
	"time"

	"github.com/gpusrv/gpusrv/internal/desktop"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/glyph"
	"github.com/gpusrv/gpusrv/server/internal/render"
	"github.com/gpusrv/gpusrv/server/internal/scene"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// window passes a desktop's events to a client, paces its frames, and keeps the
// last one on the screen.
type window struct {
	painter    *painter
	display    *display
	handle     wire.Handle
	background [4]float32
	opened     time.Time
	queue      *sched.Queue   // for repaints and scenes, apart from the connection's, which may be long
	watcher    scene.Watcher  // of the scenes in its last frame
	sceneDraws sync.WaitGroup // calls of drawScene

	mu sync.Mutex
	windowState
	gone          bool
	repaintQueued bool
	wanted        bool // the client is to be asked for a frame
	inFlight      int  // frames presented that the GPU has not finished
	due           time.Time
	timer         *time.Timer
	animation     *time.Timer // for the end of an animation's delay
	animationAt   time.Time

	// These belong to the GPU's thread.
	drawing    bool
	frameDone  func() // counts a frame that the GPU has finished
	screen     gpu.Screen
	screenSize image.Point
}

// windowState is what the desktop and the client have last said of a window.
type windowState struct {
	native           desktop.Window // set once, before the connection's goroutine uses it
	shown            shownScene
	size             image.Point
	scale            float32
	visible, focused bool
}

// report takes an event from the desktop, and never waits.
func (w *window) report(e wire.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.gone {
		return
	}
	switch e.Kind {
	case desktop.EventDamage:
		w.queueRepaint()
		return
	case wire.EventKey, wire.EventText, wire.EventButton:
		w.painter.jobs.account.NoteInput()
	case wire.EventFocus:
		w.focused = e.On
	case wire.EventDrop:
		if err := wire.CheckLimit("bytes of dropped paths", int64(len(e.Text)), wire.MaxDropBytes); err != nil {
			w.display.log.Warn("a drop is ignored", "pid", w.painter.client.PID, "name", w.painter.client.Name, "error", err)
			return
		}
	case wire.EventResize:
		e.Width, e.Height = min(max(e.Width, 1), w.display.maxSide), min(max(e.Height, 1), w.display.maxSide)
		if w.size == image.Pt(e.Width, e.Height) && w.scale == e.Scale {
			return
		}
		w.size, w.scale, w.wanted = image.Pt(e.Width, e.Height), e.Scale, true
		w.queueRepaint()
	case wire.EventVisible, wire.EventGone:
		w.gone = e.Kind == wire.EventGone
		if w.visible == e.On && !w.gone {
			return
		}
		w.visible, w.wanted = e.On, true
		w.queueRepaint()
	}
	e.Window = w.handle
	w.painter.out.sendEvent(e)
	w.requestFrame()
}

func (w *window) wantFrame() { w.update(func() { w.wanted = true }) }

// update makes a change under mu, and then requests any frame that has become due.
func (w *window) update(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
	w.requestFrame()
}

// requestFrame asks for a frame that is wanted, or starts it, at most once a refresh, and not
// while the GPU is behind. The caller holds mu.
func (w *window) requestFrame() {
	if !w.wanted || !w.visible || w.inFlight > 0 || w.native == nil {
		return
	}
	now := time.Now()
	if wait := w.due.Sub(now); wait > 0 {
		if w.timer == nil {
			w.timer = time.AfterFunc(wait, func() { w.update(func() {}) })
		}
		w.timer.Reset(wait)
		return
	}
	period := w.native.Period()
	if now.Sub(w.due) > period { // otherwise frames stay a whole period apart
		w.due = now
	}
	if from, size, scale := w.shown, w.size, w.scale; from.scene != nil {
		w.inFlight++
		w.sceneDraws.Go(func() { w.drawScene(from, size, scale) })
	} else {
		w.painter.out.sendEvent(wire.Event{Window: w.handle, Kind: wire.EventFrame, Width: w.size.X, Height: w.size.Y, Scale: w.scale, Time: int64(w.due.Sub(w.opened))})
	}
	w.due, w.wanted = w.due.Add(period), false
}

// queueRepaint has the GPU's thread bring the screen up to date. The caller holds mu.
func (w *window) queueRepaint() {
	if w.repaintQueued {
		return
	}
	w.repaintQueued = true
	w.queue.Post(sched.Job{Run: func() error {
		w.update(func() { w.repaintQueued = false })
		if err := w.show(); err != nil { // a window can be destroyed at any moment
			w.display.log.Debug("cannot repaint a window", "pid", w.painter.client.PID, "name", w.painter.client.Name, "error", err)
		}
		return nil
	}})
}

func (w *window) state() windowState {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.windowState
}

// countInFlight counts a frame from when it arrives, so that a client whose frames wait
// behind other work is not asked for more. Every m must go on to drawFrame or dropFrame.
func (w *window) countInFlight(m *wire.Draw) {
	if w != nil && m.Present {
		w.update(func() { w.inFlight++ })
	}
}

// endInFlight undoes countInFlight once the GPU has done the frame.
func (w *window) endInFlight(m *wire.Draw) {
	if m.Present {
		if w.frameDone == nil {
			w.frameDone = func() { w.update(func() { w.inFlight-- }) }
		}
		w.painter.jobs.scheduler.AfterGPU(w.frameDone)
	}
}

// dropFrame is drawFrame for a Draw that is refused. The last whole frame stays on the screen.
func (w *window) dropFrame(m *wire.Draw) {
	if w != nil {
		w.drawing = false
		w.painter.client.AbandonFrame(w.handle)
		w.endInFlight(m)
	}
}

// drawFrame runs one Draw, on the GPU's thread. With a nil window, it only calls draw.
// A frame is dropped if the window is hidden at any point in it.
func (w *window) drawFrame(m *wire.Draw, draw func() error) error {
	if w == nil {
		return draw()
	}
	defer w.endInFlight(m)
	if m.Begins() {
		w.drawing = false
		if !w.state().visible {
			return nil
		}
		if err := w.display.checkSize(m.Begin, 1); err != nil {
			return err
		}
		if err := w.painter.client.BeginFrame(w.handle, pointOf(m.Begin), w.background, m.Present); err != nil {
			return err
		}
		w.drawing = true
	}
	if !w.drawing {
		return nil
	}
	err := draw()
	if !m.Present || w.painter.jobs.account.Abandoned() { // the draw may have been cut short
		return err
	}
	w.drawing = false
	w.painter.client.EndFrame(w.handle)
	w.painter.jobs.account.CountFrame(true)
	return cmp.Or(err, w.show())
}

// show puts the last frame on the screen or, if the window is hidden, frees all
// that it has on the device.
func (w *window) show() (err error) {
	now, dev := w.state(), w.display.dev
	if w.screen != 0 && (!now.visible || now.size != w.screenSize) {
		dev.FreeScreen(w.screen)
		w.screen = 0
	}
	if !now.visible {
		w.drawing = false
		w.painter.client.DropFrames(w.handle)
	}
	frame := w.painter.client.Shown(w.handle)
	if frame == nil || now.native.ID() == 0 {
		return nil
	}
	if w.screen == 0 {
		w.screen, err = dev.NewScreen(now.native.ID())
		if err != nil {
			return displayError(err)
		}
		w.screenSize = now.size
	}
	return displayError(dev.Show(w.screen, now.size, frame, w.background))
}

// close lets the frames that are queued be shown, and frees the screen before the
// window under it.
func (w *window) close() {
	w.painter.jobs.queue.Drain()
	w.report(wire.Event{Kind: wire.EventGone})
	w.sceneDraws.Wait()
	w.painter.scenes.registry.Unwatch(&w.watcher)
	w.queue.Drain()
	w.native.Close()
	w.update(func() {
		for _, t := range [...]*time.Timer{w.timer, w.animation} {
			if t != nil {
				t.Stop()
			}
		}
	})
}

// shownScene is what the server draws a window from.
type shownScene struct {
	handle     wire.Handle
	scene      *scene.Scene // nil if the client draws
	rasterizer *glyph.Rasterizer
}

// scheduleAnimation asks for a frame when the animations in this one next change.
func (w *window) scheduleAnimation(frame *scene.Frame) {
	switch wait, animated := frame.NextChange(); {
	case wait == 0:
		w.wantFrame()
	case animated:
		w.update(func() {
			at := time.Now().Add(wait)
			if w.animation != nil && w.animation.Stop() && w.animationAt.Before(at) { // another list of the frame set it
				at = w.animationAt
			}
			w.animation, w.animationAt = time.AfterFunc(time.Until(at), w.wantFrame), at
		})
	}
}

// drawScene makes one frame that has been counted as in flight. It needs nothing of the
// connection's goroutine, or of its queue.
func (w *window) drawScene(from shownScene, size image.Point, scale float32) {
	w.painter.composing.Lock()
	defer w.painter.composing.Unlock()
	w.painter.scenes.registry.Unwatch(&w.watcher)
	d := w.painter.newDrawing(w, wire.Draw{Target: w.handle, Begin: wire.Size{Width: size.X, Height: size.Y}, Present: true})
	d.frame = w.painter.scenes.registry.NewFrame(&w.watcher)
	at := d.list.Start(render.Env{Store: w.painter.store, Rasterizer: from.rasterizer, Memory: &d.memory}, image.Rectangle{Max: size})
	d.refusal = d.frame.Draw(from.scene, at, wire.Matrix{0: scale, 3: scale})
	if d.refusal == nil {
		w.scheduleAnimation(&d.frame)
	}
	// An error is for the client's next Sync or Commit.
	paint := sched.Job{Activity: protocol.ActivityDraw, Blame: from.handle, Object: from.handle, ReportTo: w.painter.jobs.queue, Run: d.run}
	large := d.list.Bytes() > sched.QueueBytes/wire.MaxWindows
	w.queue.Post(paint)
	if large { // so that all windows together hold no more than a queue
		w.queue.Drain()
	}
}
