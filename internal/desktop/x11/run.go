// Package x11 implements desktop.Desktop with GLFW on X11.
//
// The main thread serves every application's input, so it never waits for another X client. GLFW makes the windows and
// reads their input. Where GLFW would wait for a window manager or a selection's owner (to show a window, for full
// screen and for the clipboard), this package makes the X requests itself. A second connection, through XCB, carries
// the clipboard and the events that GLFW does not report.
package x11

import (
	"errors"
	"os"
	"sync"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/gpusrv/gpusrv/internal/desktop"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

var errLost = wire.Errorf(protocol.CodeDisplay, "the server has lost its X display")

// host implements desktop.Desktop.
type host struct {
	*clipboard
	name     string // the value of DISPLAY
	visual   uint32
	xcb      *xcbConn
	throttle throttle

	mu          sync.Mutex
	wakeup      sync.Cond // replaces WaitEvents while GLFW is not initialised
	initialised bool      // GLFW is initialised; only the main thread writes this
	scale       float32   // only the main thread writes this too
	done        bool      // serve has returned
	calls       []func()
	dirty       map[uint32]bool // the X windows for which the XCB connection has had events

	// The main thread owns the rest.
	x        xlib
	windows  map[*window]bool
	cursors  map[protocol.Cursor]*glfw.Cursor
	monitors monitors
}

// Run must be called on the main goroutine, locked to the main thread. It opens the
// X display in $DISPLAY, calls serve on another goroutine, handles window events
// until serve returns, and returns serve's error. If there is no usable display,
// serve gets a nil Desktop and the reason.
func Run(serve func(d desktop.Desktop, unavailable error) error) error {
	result := make(chan error, 1)
	h, err := connect(os.Getenv("DISPLAY"))
	if err != nil {
		go func() { result <- serve(nil, err) }()
		return <-result
	}
	defer h.xcb.close()
	defer h.stop()
	go func() {
		result <- serve(h, nil)
		h.post(func() { h.done = true })
	}()
	for h.runPending() {
		h.wait()
	}
	return <-result
}

func connect(name string) (*host, error) {
	if name == "" {
		return nil, wire.Errorf(protocol.CodeDisplay, "the server has no X display, as DISPLAY was not set when it started")
	}
	l, err := dial(name)
	if err != nil {
		return nil, err
	}
	h := &host{clipboard: newClipboard(l), name: name, xcb: l, dirty: map[uint32]bool{}, windows: map[*window]bool{}}
	h.wakeup.L = &h.mu
	go l.listen(h.handle)
	prepareXlib()
	if err := h.start(); err != nil {
		l.close()
		return nil, err
	}
	h.visual = h.x.visual()
	return h, nil
}

func (h *host) Visual() uint32 { return h.visual }

func (h *host) Scale() float32 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.scale
}

// start initialises GLFW if necessary. That includes after xkill, which closes GLFW's connection but not the XCB one.
// If the XCB connection is dead too, the X server has gone, and its display name may now belong to another.
func (h *host) start() error {
	if h.initialised {
		return nil
	}
	if !h.xcb.roundTrip() {
		return errLost
	}
	var err error
	// Init only logs most failures, and the next call then panics.
	if failure := recoverGLFW(func() { err = glfw.Init(); h.x = adoptXlib() }); err != nil || failure != nil {
		return wire.Errorf(protocol.CodeDisplay, "the server cannot use the X display %q: %v", h.name, errors.Join(err, failure))
	}
	h.x.filterDrops(h.xcb.self)
	h.cursors, h.monitors = map[protocol.Cursor]*glfw.Cursor{}, monitors{}
	h.post(func() { h.initialised = true })
	h.readScale()
	return nil
}

// stop destroys every window, and terminates GLFW.
func (h *host) stop() {
	if !h.initialised {
		return
	}
	h.post(func() { h.initialised = false })
	for w := range h.windows {
		w.destroy()
	}
	glfw.Terminate()
}

// post makes a change under the lock, and wakes the main thread to see it.
func (h *host) post(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change()
	if h.initialised {
		wake()
	}
	h.wakeup.Signal()
}

func wake() { _ = recoverGLFW(glfw.PostEmptyEvent) }

// call runs f on the main thread and waits for it.
func (h *host) call(f func() error) error {
	result := make(chan error, 1)
	h.post(func() {
		if h.done {
			result <- errLost
			return
		}
		h.calls = append(h.calls, func() { result <- f() })
	})
	return <-result
}

// handle handles an event from the XCB connection. Any goroutine may call it.
func (h *host) handle(n xcbEvent) {
	switch n.kind {
	case eventWindow:
		h.post(func() { h.dirty[n.window] = true })
	case eventPong:
		h.post(h.throttle.pong)
	default:
		h.clipboard.handle(n)
	}
}

func (h *host) wait() {
	if h.initialised {
		_ = recoverGLFW(glfw.WaitEvents)
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for !h.done && len(h.calls) == 0 {
		h.wakeup.Wait()
	}
}

// runPending handles only the requests that were made before it began, so that input is served however fast requests
// come. It returns false once serve has returned.
func (h *host) runPending() bool {
	h.mu.Lock()
	calls, dirty, done := h.calls, h.dirty, h.done
	h.calls, h.dirty = nil, map[uint32]bool{}
	h.mu.Unlock()

	h.checkConnection()
	for _, call := range calls {
		call()
	}
	ready, changed := h.throttle.ready(), false
	for w := range h.windows {
		_ = recoverGLFW(func() {
			w.finishEntering()
			changed = w.apply(ready) || changed
			if h.windows[w] && (dirty[w.id] || dirty[w.frame]) {
				w.refreshState()
			}
		})
	}
	if ready && changed {
		h.x.sync()
		h.throttle.endRound(h.xcb)
	}
	h.checkMonitors()
	h.checkConnection()
	return !done
}

func (h *host) checkMonitors() {
	if len(h.windows) > 0 && h.monitors.refresh(h.x) {
		for w := range h.windows {
			w.findPeriod()
		}
	}
}

func (h *host) checkConnection() {
	if h.initialised && h.x.lost() {
		h.stop()
	}
}

// recoverGLFW calls f, and returns the GLFW error with which the binding panics, if there is one.
func recoverGLFW(f func()) (err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *glfw.Error:
			err = failure
		default:
			panic(failure)
		}
	}()
	f()
	return nil
}
