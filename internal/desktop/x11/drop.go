package x11

// #include <stdint.h>
// #include <X11/Xlib.h>
//
// void window_inspect_drops(Display *, Atom selection, uintptr_t link);
import "C"

import (
	"bytes"
	"runtime/cgo"
	"slices"
)

// inspectDrops has each dropped list of addresses mended before GLFW parses it. GLFW looks
// for the path of a file address with no regard for the end of the text.
func (x xlib) inspectDrops(link cgo.Handle) {
	C.window_inspect_drops(x.display, x.atom("XdndSelection"), C.uintptr_t(link))
}

// windowDropCame runs inside Xlib, which holds the display's lock, so only the link can be used.
//
//export windowDropCame
func windowDropCame(handle C.uintptr_t, window, property, kind C.uint32_t) {
	l := cgo.Handle(handle).Value().(*link)
	_, list, size := l.read(uint32(window), uint32(property), l.room()-4, false)
	if len(list) < size { // too long to put back, and a path that is cut short is another's
		list = nil
	}
	if mended := withPaths(list); len(mended) < size {
		put(l, uint32(window), uint32(property), uint32(kind), mended)
		l.alive() // after the round trip, GLFW's connection finds it
	}
}

// withPaths returns a list without the file addresses that have no path.
func withPaths(list []byte) (kept []byte) {
	list, _, _ = bytes.Cut(list, []byte{0})
	for len(list) > 0 {
		end := bytes.IndexAny(list, "\r\n") + 1
		if end == 0 {
			end = len(list)
		}
		if rest, isFile := bytes.CutPrefix(list[:end], []byte("file://")); !isFile || slices.Contains(rest, '/') {
			kept = append(kept, list[:end]...)
		}
		list = list[end:]
	}
	return kept
}
