package x11

import (
	"image"
	"math"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// maxSide is the most pixels along a window's side. It is well within X's 16 bits, and as much as drivers can draw
// into.
const maxSide = wire.MaxWindowSide

// placement is a window's size and mode, in pixels.
//
// GLFW's Show and SetMonitor cannot be used. Both spin until the window manager maps the window, with a timeout that
// stops running once any other event is queued. SetMonitor also shows a hidden window and turns off the screen saver.
type placement struct {
	size       image.Point // as last requested or observed, outside full screen
	minSize    image.Point
	fixed      bool
	withdrawn  bool
	fullscreen bool
	deferred   bool            // size is applied when full screen ends
	centring   bool            // a Center is pending until the window is shown and not full screen
	windowed   image.Rectangle // the bounds to return to, if no window manager keeps them
}

// readScale is called again for each window, since GLFW reports no scale while there is no monitor.
func (h *host) readScale() {
	scale := contentScale()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.scale = scale
}

// contentScale is the same for every monitor on X11.
func contentScale() float32 {
	if m := glfw.GetPrimaryMonitor(); m != nil {
		if scale, _ := m.GetContentScale(); scale >= 0.25 && scale <= 16 {
			return scale
		}
	}
	return 1
}

func (h *host) pixels(units, minSize image.Point) image.Point {
	side := func(units, minSize int) int {
		return int(min(max(math.Round(float64(units)*float64(h.scale)), float64(minSize)), maxSide))
	}
	return image.Pt(side(units.X, minSize.X), side(units.Y, minSize.Y))
}

func (w *window) limitSize() {
	minSize, maxSize := w.minSize, image.Pt(glfw.DontCare, glfw.DontCare)
	if w.fullscreen {
		minSize = maxSize // some window managers keep to the limits even then
	} else if w.fixed {
		minSize, maxSize = w.size, w.size
	}
	w.glfw.SetSizeLimits(minSize.X, minSize.Y, maxSize.X, maxSize.Y)
}

// applySize applies the pending changes to size, minimum size and resizability.
func (w *window) applySize(want *pendingState) {
	if !w.fullscreen && !w.fixed { // the user may have changed it
		w.size = image.Pt(w.glfw.GetSize())
	}
	if want.minSize.set {
		w.minSize = w.host.pixels(want.minSize.value, image.Pt(1, 1))
	}
	if want.fixed.set {
		w.fixed = want.fixed.value
	}
	size := image.Pt(max(w.size.X, w.minSize.X), max(w.size.Y, w.minSize.Y))
	if want.size.set {
		size = w.host.pixels(want.size.value, w.minSize)
	}
	if want.size.set || size != w.size {
		w.resize(size)
	} else if want.minSize.set || want.fixed.set {
		w.limitSize()
	}
}

// centre applies a pending Center. It uses the window's monitor or, if the window is appearing, the pointer's. A window
// that is too large keeps its top left corner on the monitor.
func (w *window) centre(appearing bool) {
	if !w.centring || w.fullscreen || w.withdrawn {
		return
	}
	w.centring = false
	x, place := w.host.x, image.Rectangle{Max: w.size}.Add(image.Pt(w.glfw.GetPos()))
	if appearing {
		at, _ := x.pointer(uint32(x.root))
		place = image.Rect(0, 0, 1, 1).Add(at)
	}
	screen := w.host.monitors.under(place).bounds
	margin := screen.Size().Sub(w.size).Div(2)
	w.glfw.SetPos(screen.Min.X+max(margin.X, 0), screen.Min.Y+max(margin.Y, 0))
}

func (w *window) resize(size image.Point) {
	w.size, w.deferred = size, w.fullscreen
	if w.deferred {
		return
	}
	w.limitSize()
	w.glfw.SetSize(size.X, size.Y)
}

// applyFullscreen lets a window manager, if there is one, choose the monitor and remember the geometry.
func (w *window) applyFullscreen(on bool) {
	x, was := w.host.x, w.fullscreen
	w.fullscreen = on
	w.limitSize()
	switch {
	case !on && !w.windowed.Empty():
		x.place(w.id, w.windowed)
		w.windowed = image.Rectangle{}
	case x.managed():
		if !w.withdrawn {
			x.askFullscreen(w.id, on)
		}
	case on && !was:
		// w.bounds may be stale, since the callbacks may not have reported the latest change yet.
		at := image.Pt(w.glfw.GetPos())
		w.windowed = image.Rectangle{Min: at, Max: at.Add(image.Pt(w.glfw.GetSize()))}
		x.place(w.id, w.host.monitors.under(w.windowed).bounds)
	}
	if w.deferred {
		w.resize(w.size)
	}
}

func (w *window) applyHidden(on bool) {
	x, was := w.host.x, w.withdrawn
	w.withdrawn = on
	if on {
		x.withdraw(w.id)
		return
	}
	if was {
		w.centre(true)
		x.markFullscreen(w.id, w.fullscreen)
	}
	x.show(w.id)
	if was && w.fullscreen {
		// A window manager that is still withdrawing the window erases the property.
		x.askFullscreen(w.id, true)
	}
}
