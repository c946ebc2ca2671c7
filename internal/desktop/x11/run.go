// Package x11 implements desktop.Desktop with GLFW on X11.
//
// The main thread serves every application's input, so it never waits for another
// X client. GLFW makes the windows and reads their input. Where it would wait for
// a window manager or a selection's owner (showing a window, full screen and the
// clipboard), this package speaks X itself. A second connection, the link, carries
// the clipboard and the news that GLFW keeps to itself.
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

// host is the Desktop.
type host struct {
	*clipboard
	name   string // the value of DISPLAY
	visual uint32
	link   *link
	pace   pace

	mu      sync.Mutex
	roused  sync.Cond // stands in for WaitEvents while GLFW is down
	up      bool      // GLFW is initialised; only the main thread writes this
	scale   float32   // likewise
	over    bool      // serve has returned
	calls   []func()
	stirred map[uint32]bool // X windows of which the link has news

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
	defer h.link.close()
	defer h.stop()
	go func() {
		result <- serve(h, nil)
		h.post(func() { h.over = true })
	}()
	for h.work() {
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
	h := &host{clipboard: newClipboard(l), name: name, link: l, stirred: map[uint32]bool{}, windows: map[*window]bool{}}
	h.roused.L = &h.mu
	go l.listen(h.hear)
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

// start brings GLFW up, if it is down. After xkill, which cuts GLFW's connection and
// leaves the link, it does so again. A dead link means a dead X server, whose name
// may by now be another's.
func (h *host) start() error {
	if h.up {
		return nil
	}
	if !h.link.alive() {
		return errLost
	}
	var err error
	// Init only logs most failures, so that it is the next call that panics.
	if failure := safely(func() { err = glfw.Init(); h.x = adoptXlib() }); err != nil || failure != nil {
		return wire.Errorf(protocol.CodeDisplay, "the server cannot use the X display %q: %v", h.name, errors.Join(err, failure))
	}
	h.x.inspectDrops(h.link.handle)
	h.cursors, h.monitors = map[protocol.Cursor]*glfw.Cursor{}, monitors{}
	h.post(func() { h.up = true })
	h.readScale()
	return nil
}

// stop takes GLFW down, and every window with it.
func (h *host) stop() {
	if !h.up {
		return
	}
	h.post(func() { h.up = false })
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
	if h.up {
		wake()
	}
	h.roused.Signal()
}

func wake() { _ = safely(glfw.PostEmptyEvent) }

// call runs f on the main thread and waits for it.
func (h *host) call(f func() error) error {
	result := make(chan error, 1)
	h.post(func() {
		if h.over {
			result <- errLost
			return
		}
		h.calls = append(h.calls, func() { result <- f() })
	})
	return <-result
}

// hear takes the link's news, on the link's goroutine.
func (h *host) hear(n notice) {
	switch n.kind {
	case noticeWindow:
		h.post(func() { h.stirred[n.window] = true })
	case noticeEcho:
		h.post(h.pace.caughtUp)
	default:
		h.clipboard.hear(n)
	}
}

func (h *host) wait() {
	if h.up {
		_ = safely(glfw.WaitEvents)
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for !h.over && len(h.calls) == 0 {
		h.roused.Wait()
	}
}

// work does what has been asked so far and no more, so that input has its turn
// however fast requests come. It returns false once serve has returned.
func (h *host) work() bool {
	h.mu.Lock()
	calls, stirred, over := h.calls, h.stirred, h.over
	h.calls, h.stirred = nil, map[uint32]bool{}
	h.mu.Unlock()

	h.checkConnection()
	for _, call := range calls {
		call()
	}
	ready, changed := h.pace.ready(), false
	for w := range h.windows {
		_ = safely(func() {
			w.finishEntering()
			changed = w.apply(ready) || changed
			if h.windows[w] && (stirred[w.id] || stirred[w.frame]) {
				w.inspect()
			}
		})
	}
	if ready && changed {
		h.x.sync()
		h.pace.endRound(h.link)
	}
	h.checkMonitors()
	h.checkConnection()
	return !over
}

func (h *host) checkMonitors() {
	if len(h.windows) > 0 && h.monitors.refresh(h.x) {
		for w := range h.windows {
			w.findPeriod()
		}
	}
}

func (h *host) checkConnection() {
	if h.up && h.x.lost() {
		h.stop()
	}
}

// safely returns the GLFW error with which the binding panics, if it does.
func safely(f func()) (err error) {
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
