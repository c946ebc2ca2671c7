// By default Xlib exits on any error. These handlers keep the process running.

#include <stdio.h>
#include <X11/Xlibint.h>

#include "_cgo_export.h"

// A request about a window that another client has just destroyed always fails. A caller that needs to know finds out
// from the reply.
static int ignore_error(Display *display, XErrorEvent *error) { return 0; }

// After this handler, Xlib calls the display's exit handler, which by default exits without a message.
static int log_loss(Display *display) {
	fprintf(stderr, "gpusrv: lost a connection to the X display %s\n", DisplayString(display));
	return 0;
}

// Xlib no longer empties the buffer of a lost display, and crashes when it fills.
static int discard_requests(Display *display) {
	display->bufptr = display->buffer;
	return 0;
}

static void on_loss(Display *display, void *unused) {
	XSetAfterFunction(display, discard_requests);
	windowDisplayLost();
}

void window_set_error_handlers(void) {
	XSetErrorHandler(ignore_error);
	XSetIOErrorHandler(log_loss);
}

void window_set_loss_handler(Display *display) { XSetIOErrorExitHandler(display, on_loss, NULL); }

int window_is_lost(Display *display) { return display->flags & XlibDisplayIOError; }
