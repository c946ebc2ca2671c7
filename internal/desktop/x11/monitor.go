package x11

// #cgo LDFLAGS: -lXrandr
// #include <X11/extensions/Xrandr.h>
import "C"

import (
	"image"
	"slices"
	"time"
	"unsafe"
)

const (
	defaultPeriod  = time.Second / 60
	monitorsMaxAge = time.Second // the age at which the list is read again, if the main thread is awake anyway
)

type monitor struct {
	bounds image.Rectangle
	period time.Duration
}

// monitors is read from RandR, because GLFW rounds rates to whole hertz, and crashes if a monitor is removed during a
// query.
type monitors struct {
	list []monitor // never empty, once read
	read time.Time
}

// refresh reads the list if it is old, and says whether it has changed.
func (m *monitors) refresh(x xlib) bool {
	if time.Since(m.read) < monitorsMaxAge {
		return false
	}
	old := m.list
	m.list, m.read = x.monitors(), time.Now()
	if len(m.list) == 0 {
		width, height := C.XDisplayWidth(x.display, x.screen()), C.XDisplayHeight(x.display, x.screen())
		m.list = []monitor{{image.Rect(0, 0, int(width), int(height)), defaultPeriod}}
	}
	return !slices.Equal(old, m.list)
}

// under returns the monitor that holds most of r.
func (m *monitors) under(r image.Rectangle) monitor {
	area := func(m monitor) int {
		shared := m.bounds.Intersect(r)
		return shared.Dx() * shared.Dy()
	}
	return slices.MaxFunc(m.list, func(a, b monitor) int { return area(a) - area(b) })
}

func (x xlib) monitors() (list []monitor) {
	var events, errors C.int
	if C.XRRQueryExtension(x.display, &events, &errors) == 0 {
		return nil
	}
	screen := C.XRRGetScreenResourcesCurrent(x.display, x.root)
	if screen == nil {
		return nil
	}
	defer C.XRRFreeScreenResources(screen)
	for _, id := range unsafe.Slice(screen.crtcs, screen.ncrtc) {
		crtc := C.XRRGetCrtcInfo(x.display, screen, id)
		if crtc == nil {
			continue
		}
		for _, mode := range unsafe.Slice(screen.modes, screen.nmode) {
			if mode.id != crtc.mode {
				continue
			}
			dots := float64(mode.hTotal) * float64(mode.vTotal)
			if mode.modeFlags&C.RR_Interlace != 0 {
				dots /= 2
			}
			if mode.modeFlags&C.RR_DoubleScan != 0 {
				dots *= 2
			}
			bounds := image.Rect(0, 0, int(crtc.width), int(crtc.height)).Add(image.Pt(int(crtc.x), int(crtc.y)))
			list = append(list, monitor{bounds, periodOf(float64(mode.dotClock) / dots)})
		}
		C.XRRFreeCrtcInfo(crtc)
	}
	return list
}

// periodOf returns defaultPeriod for the implausible rates, including NaN, that virtual monitors report.
func periodOf(hertz float64) time.Duration {
	if hertz >= 10 && hertz <= 1000 {
		return time.Duration(float64(time.Second) / hertz)
	}
	return defaultPeriod
}
