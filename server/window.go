package server

import (
	"cmp"
	"image"
	"sync"
	"time"

	"github.com/gpusrv/gpusrv/internal/desktop"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/scene"
)

// window passes a desktop's events to a client, paces its frames, and keeps the
// last one on the screen.
type window struct {
	*conn
	handle     wire.Handle
	background [4]float32
	opened     time.Time
	chores     *queue         // apart from the client's, which may be long
	watcher    scene.Watcher  // of the scenes in its last frame
	composing  sync.WaitGroup // drawScene

	state   sync.Mutex
	shown   shownScene
	native  desktop.Window // set once, before the connection's goroutine uses it
	size    image.Point
	scale   float32
	visible bool
	focused bool
	gone    bool
	tending bool // chores has a job

	wanted   bool // a frame event is owed
	inFlight int  // frames presented that the GPU has not finished
	due      time.Time
	timer    *time.Timer
	alarm    *time.Timer // for the end of an animation's delay
	alarmAt  time.Time

	// These belong to the GPU's thread.
	drawing    bool
	landed     func() // counts a frame that the GPU has finished
	screen     gpu.Screen
	screenSize image.Point
}

func (w *window) adopt(native desktop.Window) {
	w.state.Lock()
	defer w.state.Unlock()
	w.native = native
	w.pace()
}

// report takes an event from the desktop, and never waits.
func (w *window) report(e wire.Event) {
	w.state.Lock()
	defer w.state.Unlock()
	if w.gone {
		return
	}
	switch e.Kind {
	case desktop.EventDamage:
		w.tendSoon()
		return
	case wire.EventKey, wire.EventText, wire.EventButton:
		w.share.noteInput()
	case wire.EventFocus:
		w.focused = e.On
	case wire.EventDrop:
		if err := wire.CheckLimit("bytes of dropped paths", int64(len(e.Text)), wire.MaxDropBytes); err != nil {
			w.log.Warn("a drop is ignored", "pid", w.pid, "name", w.name, "error", err)
			return
		}
	case wire.EventResize:
		e.Width, e.Height = min(max(e.Width, 1), w.maxWindowSide()), min(max(e.Height, 1), w.maxWindowSide())
		if w.size == image.Pt(e.Width, e.Height) && w.scale == e.Scale {
			return
		}
		w.size, w.scale, w.wanted = image.Pt(e.Width, e.Height), e.Scale, true
		w.tendSoon()
	case wire.EventVisible, wire.EventGone:
		w.gone = e.Kind == wire.EventGone
		if w.visible == e.On && !w.gone {
			return
		}
		w.visible, w.wanted = e.On, true
		w.tendSoon()
	}
	e.Window = w.handle
	w.out.sendEvent(e)
	w.pace()
}

func (w *window) hasFocus() bool {
	w.state.Lock()
	defer w.state.Unlock()
	return w.focused
}

func (w *window) wantFrame() { w.repace(func() { w.wanted = true }) }

func (w *window) repace(change func()) {
	w.state.Lock()
	defer w.state.Unlock()
	change()
	w.pace()
}

// pace asks for a frame that is owed, or starts it, at most once a refresh, and not
// while the GPU is behind. The caller holds state.
func (w *window) pace() {
	if !w.wanted || !w.visible || w.inFlight > 0 || w.native == nil {
		return
	}
	now := time.Now()
	if wait := w.due.Sub(now); wait > 0 {
		if w.timer == nil {
			w.timer = time.AfterFunc(wait, func() { w.repace(func() {}) })
		}
		w.timer.Reset(wait)
		return
	}
	period := w.native.Period()
	if now.Sub(w.due) > period { // otherwise it keeps the beat
		w.due = now
	}
	if from, size, scale := w.shown, w.size, w.scale; from.scene != nil {
		w.inFlight++
		w.composing.Go(func() { w.drawScene(from, size, scale) })
	} else {
		w.out.sendEvent(wire.Event{Window: w.handle, Kind: wire.EventFrame, Width: size.X, Height: size.Y, Scale: scale, Time: int64(w.due.Sub(w.opened))})
	}
	w.due, w.wanted = w.due.Add(period), false
}

// tendSoon has the GPU's thread catch up with the state, which the caller holds.
func (w *window) tendSoon() {
	if w.tending {
		return
	}
	w.tending = true
	w.chores.post(job{run: func() error {
		w.repace(func() { w.tending = false })
		if err := w.show(); err != nil { // a window can be destroyed at any moment
			w.log.Debug("cannot repaint a window", "pid", w.pid, "name", w.name, "error", err)
		}
		return nil
	}})
}

func (w *window) look() (size image.Point, visible bool, native desktop.Window) {
	w.state.Lock()
	defer w.state.Unlock()
	return w.size, w.visible, w.native
}

// expect counts a frame from when it arrives, so that a client whose frames wait
// behind other work is not asked for more. Every m must go on to frame or spoil.
func (w *window) expect(m *wire.Draw) {
	if w != nil && m.Present {
		w.repace(func() { w.inFlight++ })
	}
}

func (w *window) settle(m *wire.Draw) {
	if m.Present {
		if w.landed == nil {
			w.landed = func() { w.repace(func() { w.inFlight-- }) }
		}
		w.gpu.afterGPU(w.landed)
	}
}

// spoil is frame for a Draw that is refused. The last whole frame stays on the screen.
func (w *window) spoil(m *wire.Draw) {
	if w != nil {
		w.drawing = false
		w.client.AbandonFrame(w.handle)
		w.settle(m)
	}
}

// frame runs one Draw, on the GPU's thread. With a nil window, that is only draw.
// A frame is dropped if the window is hidden at any point in it.
func (w *window) frame(m *wire.Draw, draw func() error) error {
	if w == nil {
		return draw()
	}
	defer w.settle(m)
	if m.Begins() {
		_, w.drawing, _ = w.look()
		if w.drawing {
			err := w.checkWindowSize(m.Begin, 1)
			if err == nil {
				err = w.client.BeginFrame(w.handle, pointOf(m.Begin), w.background, m.Present)
			}
			w.drawing = err == nil
			if err != nil {
				return err
			}
		}
	}
	if !w.drawing {
		return nil
	}
	err := draw()
	if !m.Present || w.share.gone.Load() { // the draw may have been cut short
		return err
	}
	w.drawing = false
	w.client.EndFrame(w.handle)
	w.gpu.countFrame(w.share, true)
	return cmp.Or(err, w.show())
}

// show puts the last frame on the screen or, if the window is hidden, frees all
// that it has on the device.
func (w *window) show() (err error) {
	size, visible, native := w.look()
	dev := w.gpu.dev
	if w.screen != 0 && (!visible || size != w.screenSize) {
		dev.FreeScreen(w.screen)
		w.screen = 0
	}
	if !visible {
		w.drawing = false
		w.client.DropFrames(w.handle)
	}
	frame := w.client.Shown(w.handle)
	if frame == nil || native.ID() == 0 {
		return nil
	}
	if w.screen == 0 {
		w.screen, err = dev.NewScreen(native.ID())
		if err != nil {
			return displayError(err)
		}
		w.screenSize = size
	}
	return displayError(dev.Show(w.screen, size, frame, w.background))
}

// close lets the frames that are queued be shown, and frees the screen before the
// window under it.
func (w *window) close() {
	w.queue.call(func() {})
	w.report(wire.Event{Kind: wire.EventGone})
	w.composing.Wait()
	w.stage.Forget(&w.watcher)
	w.chores.call(func() {})
	w.native.Close()
	w.repace(func() {
		for _, t := range [...]*time.Timer{w.timer, w.alarm} {
			if t != nil {
				t.Stop()
			}
		}
	})
}
