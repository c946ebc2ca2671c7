package x11

// #include <stdint.h>
// #include <X11/Xlib.h>
//
// void window_filter_drops(Display *, Atom selection, uintptr_t xcb);
import "C"

import (
	"bytes"
	"runtime/cgo"
	"slices"
)

// filterDrops removes malformed URIs from each dropped list before GLFW parses it. GLFW reads past the end of the text
// when a file URI has no path.
func (x xlib) filterDrops(xcb cgo.Handle) {
	C.window_filter_drops(x.display, x.atom("XdndSelection"), C.uintptr_t(xcb))
}

// windowOnDrop runs inside Xlib, which holds the display's lock, so it can use only the XCB connection.
//
//export windowOnDrop
func windowOnDrop(handle C.uintptr_t, window, property, kind C.uint32_t) {
	l := cgo.Handle(handle).Value().(*xcbConn)
	_, list, size := l.getProperty(uint32(window), uint32(property), l.maxPropertyBytes()-4, false)
	if len(list) < size { // the list is too long to write back, and a truncated path would name another file
		list = nil
	}
	if filtered := withPaths(list); len(filtered) < size {
		setProperty(l, uint32(window), uint32(property), uint32(kind), filtered)
		l.roundTrip() // after the round trip, GLFW's connection sees the new list
	}
}

// withPaths returns a list without the file URIs that have no path.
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
