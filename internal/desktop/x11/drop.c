// GLFW takes its events straight from Xlib, so the only way to come first is as Xlib decodes them.

#include <X11/Xlibint.h>

#include "_cgo_export.h"

// There is one GLFW in a process, and so one of each.
static Atom drops;
static uintptr_t listener;
static Bool (*decode)(Display *, XEvent *, xEvent *);

static Bool on_selection(Display *display, XEvent *event, xEvent *wire) {
	Bool decoded = decode(display, event, wire);
	XSelectionEvent *answer = &event->xselection;
	if (decoded && answer->property == drops) windowDropCame(listener, answer->requestor, answer->property, answer->target);
	return decoded;
}

void window_inspect_drops(Display *display, Atom selection, uintptr_t link) {
	drops = selection;
	listener = link;
	decode = XESetWireToEvent(display, SelectionNotify, on_selection);
}
