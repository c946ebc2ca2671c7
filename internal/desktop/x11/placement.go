package x11

import (
	"image"
	"math"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// maxSide is the most pixels along a window: well within X's 16 bits, and as much
// as drivers draw into.
const maxSide = wire.MaxWindowSide

// placement is a window's size and mode, in pixels.
//
// GLFW's Show and SetMonitor are of no use here. Both spin until the window manager
// maps the window, with a timeout that stops running once any other event is queued.
// SetMonitor also shows a hidden window and turns off the screen saver.
type placement struct {
	size       image.Point // as last asked for or seen, apart from full screen
	least      image.Point
	fixed      bool
	withdrawn  bool
	fullscreen bool
	deferred   bool            // size waits for the end of full screen
	centring   bool            // Center waits for that too, and for the window to be shown
	windowed   image.Rectangle // the bounds to return to, if no window manager keeps them
}

// readScale is worth repeating, since GLFW has none to give while there is no monitor.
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

func (h *host) pixels(units, least image.Point) image.Point {
	side := func(units, least int) int {
		return int(min(max(math.Round(float64(units)*float64(h.scale)), float64(least)), maxSide))
	}
	return image.Pt(side(units.X, least.X), side(units.Y, least.Y))
}

func (w *window) limitSize() {
	least, most := w.least, image.Pt(glfw.DontCare, glfw.DontCare)
	if w.fullscreen {
		least = most // some window managers keep to the limits even then
	} else if w.fixed {
		least, most = w.size, w.size
	}
	w.glfw.SetSizeLimits(least.X, least.Y, most.X, most.Y)
}

// reshape grants the part of a wish that is about size.
func (w *window) reshape(want *wish) {
	if !w.fullscreen && !w.fixed { // the user may have changed it
		w.size = image.Pt(w.glfw.GetSize())
	}
	if want.least.set {
		w.least = w.host.pixels(want.least.value, image.Pt(1, 1))
	}
	if want.fixed.set {
		w.fixed = want.fixed.value
	}
	size := image.Pt(max(w.size.X, w.least.X), max(w.size.Y, w.least.Y))
	if want.size.set {
		size = w.host.pixels(want.size.value, w.least)
	}
	if want.size.set || size != w.size {
		w.resize(size)
	} else if want.least.set || want.fixed.set {
		w.limitSize()
	}
}

// centre puts the window in the middle of a monitor, if that is owed: the one that it is on
// or, as it appears, the pointer's. One that is too large keeps its top left corner in sight.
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

// fillScreen leaves it to a window manager, if there is one, to choose the monitor
// and to remember the geometry.
func (w *window) fillScreen(on bool) {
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
		// The callbacks may not yet have heard of the latest change.
		at := image.Pt(w.glfw.GetPos())
		w.windowed = image.Rectangle{Min: at, Max: at.Add(image.Pt(w.glfw.GetSize()))}
		x.place(w.id, w.host.monitors.under(w.windowed).bounds)
	}
	if w.deferred {
		w.resize(w.size)
	}
}

func (w *window) hide(on bool) {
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
		// A window manager that is still letting go of the window erases the mark.
		x.askFullscreen(w.id, true)
	}
}
