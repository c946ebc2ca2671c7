// Windows on X11. Every request is checked or has a reply, so no error reaches the program's handler or its event queue.

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

#include "x11.h"

enum {
	SECOND = 1000000000,
	ASSUMED_REFRESH = SECOND / 60,
	SLOWEST_REFRESH = SECOND / 10, // A window that is destroyed never reports its refresh.
};

struct window {
	struct gs_window base;
	const struct gs_x11_display *display;
	xcb_connection_t *xcb;
	xcb_window_t id;
	xcb_gcontext_t gc;
	uint8_t depth;
	int width, height; // as last reported
	bool gone;

	struct gs_image image;
	xcb_shm_seg_t segment; // 0 if the pixels go through the socket
	bool reading;          // The X server has read the image once it has answered geometry.
	xcb_get_geometry_cookie_t geometry;

	xcb_special_event_t *events; // NULL without the Present extension
	xcb_present_event_t selection;
	uint32_t awaited_serial, serial; // of requests to report a refresh; the first is 0 if none is awaited
	uint64_t refreshes;
	uint64_t due; // when the next frame is shown at the latest
};

static void ignore(const struct window *w, xcb_void_cookie_t request) {
	xcb_discard_reply(w->xcb, request.sequence);
}

static bool succeeds(const struct window *w, xcb_void_cookie_t request) {
	xcb_generic_error_t *error = xcb_request_check(w->xcb, request);
	bool ok = !error;
	free(error);
	return ok;
}

static void take_geometry(struct window *w, xcb_get_geometry_cookie_t request) {
	xcb_generic_error_t *error = NULL;
	xcb_get_geometry_reply_t *reply = xcb_get_geometry_reply(w->xcb, request, &error);
	w->gone = !reply;
	if (reply && (!w->events || !w->depth)) { // Later on, events are more recent than this reply.
		w->width = reply->width;
		w->height = reply->height;
		w->depth = reply->depth;
	}
	free(reply);
	free(error);
}

static void take_events(struct window *w) {
	xcb_generic_event_t *event;
	while (w->events && (event = xcb_poll_for_special_event(w->xcb, w->events))) {
		const xcb_present_configure_notify_event_t *configure = (void *)event;
		const xcb_present_complete_notify_event_t *complete = (void *)event;
		if (configure->event_type == XCB_PRESENT_CONFIGURE_NOTIFY) {
			w->width = configure->width;
			w->height = configure->height;
		} else if (complete->event_type == XCB_PRESENT_COMPLETE_NOTIFY && complete->serial == w->awaited_serial) {
			w->refreshes = complete->msc;
			w->awaited_serial = 0;
		}
		free(event);
	}
}

static void measure(struct gs_window *window) {
	struct window *w = (struct window *)window;
	take_events(w);
	window->width = w->width;
	window->height = w->height;
}

static void await_refresh(struct window *w) {
	if (!w->events) {
		struct timespec due = {(time_t)(w->due / SECOND), (long)(w->due % SECOND)};
		while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL) == EINTR)
			continue;
		return;
	}
	// XCB cannot wait for a limited time, and another thread may take the event from the socket, so each wait is short.
	struct pollfd socket = {.fd = xcb_get_file_descriptor(w->xcb), .events = POLLIN};
	for (take_events(w); w->awaited_serial && gs_now() < w->due; take_events(w))
		poll(&socket, 1, 2);
}

static void schedule_refresh(struct window *w, int interval) {
	if (!w->events) {
		w->due = MAX(w->due + (uint64_t)interval * ASSUMED_REFRESH, gs_now());
		return;
	}
	w->awaited_serial = interval ? ++w->serial : 0;
	w->due = gs_now() + (uint64_t)interval * SLOWEST_REFRESH;
	if (interval)
		ignore(w, xcb_present_notify_msc_checked(w->xcb, w->id, w->serial, w->refreshes + interval, 0, 0));
}

static void free_image(struct window *w) {
	if (w->segment)
		ignore(w, xcb_shm_detach_checked(w->xcb, w->segment));
	w->segment = 0;
	gs_image_free(&w->image);
}

static void share_image(struct window *w) {
	int fd = fcntl(w->image.fd, F_DUPFD_CLOEXEC, 0); // XCB closes it.
	if (fd < 0)
		return;
	xcb_shm_seg_t segment = xcb_generate_id(w->xcb);
	if (succeeds(w, xcb_shm_attach_fd_checked(w->xcb, segment, fd, true)))
		w->segment = segment;
}

static bool await(struct gs_window *window) {
	struct window *w = (struct window *)window;
	if (w->reading)
		take_geometry(w, w->geometry);
	w->reading = false;
	if (!w->gone)
		await_refresh(w);
	return !w->gone;
}

static struct gs_image *acquire(struct gs_window *window, struct gs_rect damage) {
	struct window *w = (struct window *)window;
	if (w->image.width != window->width || w->image.height != window->height) {
		free_image(w);
		if (!gs_image_create(&w->image, window->width, window->height))
			return NULL;
		if (w->display->has_shm)
			share_image(w);
	}
	w->image.stale = gs_rect_union(w->image.stale, damage);
	return &w->image;
}

// send_rows sends whole rows, because only those are contiguous.
static void send_rows(const struct window *w, int top, int bottom) {
	const struct gs_image *image = &w->image;
	size_t room = xcb_get_maximum_request_length(w->xcb) - sizeof(xcb_put_image_request_t); // in pixels, with some to spare
	int most = (int)MAX(room / image->width, 1);
	for (int y = top; y < bottom; y += most) {
		int rows = MIN(most, bottom - y);
		const uint32_t *pixels = image->pixels + (size_t)y * image->width;
		ignore(w, xcb_put_image_checked(w->xcb, XCB_IMAGE_FORMAT_Z_PIXMAP, w->id, w->gc, image->width, rows, 0, (int16_t)y, 0,
		                                w->depth, sizeof *pixels * image->width * rows, (const uint8_t *)pixels));
	}
}

static void present(struct gs_window *window, const struct gs_rect *damage, int count, int interval) {
	struct window *w = (struct window *)window;
	struct gs_rect unsent = {0};
	for (const struct gs_rect *r = damage; r < damage + count; r++) {
		if (w->segment)
			ignore(w, xcb_shm_put_image_checked(w->xcb, w->id, w->gc, w->image.width, w->image.height, r->x, r->y, r->width,
			                                    r->height, (int16_t)r->x, (int16_t)r->y, w->depth, XCB_IMAGE_FORMAT_Z_PIXMAP,
			                                    false, w->segment, 0));
		else
			unsent = gs_rect_union(unsent, *r);
	}
	send_rows(w, unsent.y, unsent.y + unsent.height);
	schedule_refresh(w, interval);
	w->geometry = xcb_get_geometry(w->xcb, w->id);
	w->reading = true;
	xcb_flush(w->xcb);
}

static void close_window(struct gs_window *window) {
	struct window *w = (struct window *)window;
	if (w->reading)
		xcb_discard_reply(w->xcb, w->geometry.sequence);
	free_image(w);
	ignore(w, xcb_free_gc_checked(w->xcb, w->gc));
	if (w->events) {
		// The round trip lets the last events arrive while they still have a queue of their own.
		succeeds(w, xcb_present_select_input_checked(w->xcb, w->selection, w->id, XCB_PRESENT_EVENT_MASK_NO_EVENT));
		xcb_unregister_for_special_event(w->xcb, w->events);
	}
	xcb_flush(w->xcb);
	free(w);
}

static EGLint open_window(struct gs_native_display *display, uintptr_t native, bool alpha, struct gs_window **window) {
	(void)alpha; // The window's visual decides whether alpha is composited.
	struct window *w = calloc(1, sizeof *w);
	if (!w)
		return EGL_BAD_ALLOC;
	w->display = (struct gs_x11_display *)display;
	w->xcb = w->display->xcb;
	w->id = native;
	w->gc = xcb_generate_id(w->xcb);
	ignore(w, xcb_create_gc_checked(w->xcb, w->gc, w->id, XCB_GC_GRAPHICS_EXPOSURES, &(uint32_t){false}));
	if (w->display->has_present) {
		w->selection = xcb_generate_id(w->xcb);
		w->events = xcb_register_for_special_xge(w->xcb, &xcb_present_id, w->selection, NULL);
	}
	if (w->events)
		ignore(w, xcb_present_select_input_checked(w->xcb, w->selection, w->id,
		                                           XCB_PRESENT_EVENT_MASK_CONFIGURE_NOTIFY | XCB_PRESENT_EVENT_MASK_COMPLETE_NOTIFY));
	take_geometry(w, xcb_get_geometry(w->xcb, w->id));
	if (w->depth != 24 && w->depth != 32) {
		EGLint error = w->gone ? EGL_BAD_NATIVE_WINDOW : EGL_BAD_MATCH;
		close_window(&w->base);
		return error;
	}
	measure(&w->base);
	*window = &w->base;
	return EGL_SUCCESS;
}

const struct gs_window_system gs_x11 = {gs_close_x11, open_window, close_window, measure, await, acquire, present};
