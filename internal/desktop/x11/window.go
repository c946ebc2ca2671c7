package x11

import (
	"cmp"
	"errors"
	"image"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/gpusrv/gpusrv/internal/desktop"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// maxClass is the size of GLFW's buffer for a WM_CLASS name.
const maxClass = 255

// window implements desktop.Window.
type window struct {
	host   *host
	id     uint32
	period atomic.Int64

	reportMu sync.Mutex
	report   func(wire.Event) // nil once the window is closed or gone

	pendingMu sync.Mutex
	pending   pendingState

	// The main thread owns the rest.
	glfw      *glfw.Window
	frame     uint32          // its top-level ancestor, which a window manager may unmap instead of the window
	bounds    image.Rectangle // on the screen
	visible   bool
	iconified bool
	ownCursor *glfw.Cursor // the cursor that was made from a picture for this window, or nil
	placement
	input
}

func (h *host) Open(opts desktop.Options, report func(wire.Event)) (desktop.Window, error) {
	w := &window{host: h, report: report}
	if err := h.call(func() error { return w.open(opts) }); err != nil {
		return nil, err
	}
	return w, nil
}

func (w *window) open(opts desktop.Options) error {
	h := w.host
	if err := h.start(); err != nil {
		return err
	}
	var err error
	failure := recoverGLFW(func() { err = w.create(opts) })
	err = cmp.Or(failure, err)
	if err != nil {
		w.stopReporting()
		if w.glfw != nil {
			w.destroy()
		}
		return wire.Errorf(protocol.CodeDisplay, "opening a window: %v", err)
	}
	h.windows[w] = true
	h.checkMonitors()
	w.resized(w.size)
	return nil
}

func (w *window) create(opts desktop.Options) (err error) {
	h := w.host
	class := cmp.Or(printable(opts.App, maxClass), "gpusrv")
	decorated := glfw.True
	if opts.Undecorated {
		decorated = glfw.False
	}
	glfw.WindowHint(glfw.ClientAPI, glfw.NoAPI)
	glfw.WindowHint(glfw.Visible, glfw.False)
	glfw.WindowHintString(glfw.X11ClassName, class)
	glfw.WindowHintString(glfw.X11InstanceName, class)
	glfw.WindowHint(glfw.Decorated, decorated)
	h.readScale()
	w.placement = placement{minSize: h.pixels(opts.MinSize, image.Pt(1, 1)), fixed: opts.Fixed, withdrawn: true, centring: opts.Centered}
	w.size = h.pixels(opts.Size, w.minSize)
	w.glfw, err = glfw.CreateWindow(w.size.X, w.size.Y, printable(opts.Title, wire.MaxTitle), nil, nil)
	if w.glfw == nil {
		return cmp.Or(err, errors.New("GLFW refuses it"))
	}
	w.id = uint32(w.glfw.GetX11Window())
	w.limitSize()
	h.x.sync()
	if !h.xcb.watch(w.id) {
		return errors.New("the X server refuses it")
	}

	w.glfw.SetSizeCallback(func(_ *glfw.Window, width, height int) { w.resized(image.Pt(width, height)) })
	w.glfw.SetPosCallback(func(_ *glfw.Window, x, y int) {
		w.bounds = w.bounds.Add(image.Pt(x, y).Sub(w.bounds.Min))
		w.findPeriod()
	})
	w.glfw.SetIconifyCallback(func(_ *glfw.Window, on bool) {
		w.iconified = on
		h.handle(xcbEvent{kind: eventWindow, window: w.id})
	})
	w.glfw.SetCloseCallback(func(*glfw.Window) { w.send(wire.Event{Kind: wire.EventClose}) })
	w.glfw.SetRefreshCallback(func(*glfw.Window) { w.send(wire.Event{Kind: desktop.EventDamage}) })
	w.listen()
	if opts.Fullscreen {
		w.SetFullscreen(true)
	}
	w.SetHidden(opts.Hidden)
	return nil
}

func (w *window) ID() uint32            { return w.id }
func (w *window) Period() time.Duration { return time.Duration(w.period.Load()) }

func (w *window) findPeriod() { w.period.Store(int64(w.host.monitors.under(w.bounds).period)) }

func (w *window) resized(size image.Point) {
	w.bounds.Max = w.bounds.Min.Add(size)
	w.findPeriod()
	w.send(wire.Event{Kind: wire.EventResize, Width: size.X, Height: size.Y, Scale: w.host.scale})
}

// refreshState queries the window's state from the X server. The XCB events only trigger the query, because they are
// not ordered with GLFW's events.
func (w *window) refreshState() {
	x := w.host.x
	if frame := x.topLevel(w.id); frame != w.frame {
		w.frame = frame
		w.host.xcb.watch(frame)
	}
	exists, viewable := x.state(w.id)
	if !exists {
		w.destroy()
		return
	}
	if visible := viewable && !w.iconified; visible != w.visible {
		w.visible = visible
		if !visible {
			w.releaseAll()
		} else if !x.managed() {
			x.focus(w.id) // there is no window manager to do it
		}
		w.send(wire.Event{Kind: wire.EventVisible, On: visible})
	}
	w.releaseMissed()
}

func (w *window) send(e wire.Event) {
	w.finishEntering()
	w.reportMu.Lock()
	defer w.reportMu.Unlock()
	if w.report != nil {
		w.report(e)
	}
}

func (w *window) stopReporting() {
	w.reportMu.Lock()
	defer w.reportMu.Unlock()
	w.report = nil
}

// destroy reports EventGone, unless Close has been called.
func (w *window) destroy() {
	w.send(wire.Event{Kind: wire.EventGone})
	w.stopReporting()
	delete(w.host.windows, w)
	_ = recoverGLFW(w.glfw.Destroy)
	_ = recoverGLFW(w.freeCursor)
}
