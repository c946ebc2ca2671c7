// GLFW reads its events directly from Xlib, so the only place to intercept them is Xlib's decoder.

#include <X11/Xlibint.h>

#include "_cgo_export.h"

// These are global because a process has only one GLFW.
static Atom drops;
static uintptr_t listener;
static Bool (*decode)(Display *, XEvent *, xEvent *);

static Bool on_selection(Display *display, XEvent *event, xEvent *wire) {
	Bool decoded = decode(display, event, wire);
	XSelectionEvent *answer = &event->xselection;
	if (decoded && answer->property == drops) windowOnDrop(listener, answer->requestor, answer->property, answer->target);
	return decoded;
}

void window_filter_drops(Display *display, Atom selection, uintptr_t xcb) {
	drops = selection;
	listener = xcb;
	decode = XESetWireToEvent(display, SelectionNotify, on_selection);
}
