package desktop

import (
	"image"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Offscreen is an invisible desktop, with a 1920×1080 monitor at 60 Hz and its own clipboard. The zero value is ready
// to use.
type Offscreen struct {
	mu        sync.Mutex
	clipboard string
}

// CheckDisplay implements Desktop.
func (*Offscreen) CheckDisplay(_, _ string) error { return nil }

// Visual implements Desktop.
func (*Offscreen) Visual() uint32 { return 0 }

// Scale implements Desktop.
func (*Offscreen) Scale() float32 { return 1 }

// Clipboard implements Desktop.
func (o *Offscreen) Clipboard() (string, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.clipboard, nil
}

// SetClipboard implements Desktop.
func (o *Offscreen) SetClipboard(text string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.clipboard = strings.ToValidUTF8(text, "\uFFFD") // as on a real desktop
	return nil
}

// Open implements Desktop. The window is an Injector.
func (*Offscreen) Open(opts Options, report func(wire.Event)) (Window, error) {
	w := &offscreenWindow{report: report, size: opts.Size, minSize: opts.MinSize, scale: 1}
	w.SetFullscreen(opts.Fullscreen)
	w.SetHidden(opts.Hidden)
	return w, nil
}

// Injector is a window that accepts synthetic events.
type Injector interface{ Inject(wire.Event) }

type offscreenWindow struct {
	mu               sync.Mutex
	report           func(wire.Event) // nil once it is closed
	size, minSize    image.Point
	scale            float32
	fullscreen       bool
	visible, focused bool
}

func (*offscreenWindow) ID() uint32                              { return 0 }
func (*offscreenWindow) Period() time.Duration                   { return time.Second / 60 }
func (*offscreenWindow) SetTitle(string)                         {}
func (*offscreenWindow) SetCursor(protocol.Cursor)               {}
func (*offscreenWindow) SetCursorImage(*image.RGBA, image.Point) {}
func (*offscreenWindow) SetIcon(*image.RGBA)                     {}
func (*offscreenWindow) SetFixed(bool)                           {}
func (*offscreenWindow) Center()                                 {}

func (w *offscreenWindow) SetSize(size image.Point)    { w.resize(func() { w.size = size }) }
func (w *offscreenWindow) SetMinSize(size image.Point) { w.resize(func() { w.minSize = size }) }
func (w *offscreenWindow) SetFullscreen(on bool)       { w.resize(func() { w.fullscreen = on }) }

func (w *offscreenWindow) SetHidden(hidden bool) {
	w.Inject(wire.Event{Kind: wire.EventVisible, On: !hidden})
}

// RequestFocus leaves other windows their focus, so that tests which share a server do not affect each other.
func (w *offscreenWindow) RequestFocus() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.visible && !w.focused && w.report != nil {
		w.focused = true
		w.report(wire.Event{Kind: wire.EventFocus, On: true})
	}
}

func (w *offscreenWindow) resize(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
	w.size = image.Pt(max(w.size.X, w.minSize.X), max(w.size.Y, w.minSize.Y))
	e := wire.Event{Kind: wire.EventResize, Width: 1920, Height: 1080, Scale: w.scale}
	if !w.fullscreen {
		e.Width, e.Height = scaled(w.size.X, w.scale), scaled(w.size.Y, w.scale)
	}
	if w.report != nil {
		w.report(e)
	}
}

func scaled(n int, factor float32) int { return int(math.Round(float64(n) * float64(factor))) }

func (w *offscreenWindow) Inject(e wire.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch e.Kind {
	case wire.EventVisible:
		w.visible = e.On
	case wire.EventFocus:
		w.focused = e.On
	case wire.EventResize:
		w.size, w.scale = image.Pt(scaled(e.Width, 1/e.Scale), scaled(e.Height, 1/e.Scale)), e.Scale
	}
	if w.report != nil {
		w.report(e)
	}
}

func (w *offscreenWindow) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.report = nil
}
