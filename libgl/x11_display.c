// A connection to an X server: its visuals and its extensions.

#include <X11/Xlib-xcb.h>
#include <sys/socket.h>

#include "x11.h"

void gs_close_x11(struct gs_native_display *display) {
	struct gs_x11_display *d = (struct gs_x11_display *)display;
	if (d->owned)
		xcb_disconnect(d->xcb);
	free(d);
}

// find_visual returns a visual whose pixels are laid out like an image's, or 0. It prefers that of the root window.
static EGLint find_visual(const xcb_setup_t *setup, const xcb_screen_t *screen, int depth) {
	bool fits = false;
	for (xcb_format_iterator_t f = xcb_setup_pixmap_formats_iterator(setup); f.rem; xcb_format_next(&f))
		fits |= f.data->depth == depth && f.data->bits_per_pixel == 32;
	if (!fits || setup->image_byte_order != XCB_IMAGE_ORDER_LSB_FIRST)
		return 0;
	xcb_visualid_t found = 0;
	for (xcb_depth_iterator_t d = xcb_screen_allowed_depths_iterator(screen); d.rem; xcb_depth_next(&d)) {
		for (xcb_visualtype_iterator_t v = xcb_depth_visuals_iterator(d.data); v.rem; xcb_visualtype_next(&v)) {
			bool bgra = v.data->_class == XCB_VISUAL_CLASS_TRUE_COLOR && v.data->red_mask == 0xff0000 && v.data->blue_mask == 0xff;
			if (d.data->depth == depth && bgra && (!found || v.data->visual_id == screen->root_visual))
				found = v.data->visual_id;
		}
	}
	return (EGLint)found;
}

static bool has_extension(xcb_connection_t *xcb, xcb_extension_t *extension) {
	const xcb_query_extension_reply_t *reply = xcb_get_extension_data(xcb, extension);
	return reply && reply->present;
}

// passes_memory reports whether the X server takes a memfd. Sending one on a socket that cannot carry it ends the connection.
static bool passes_memory(xcb_connection_t *xcb) {
	int domain = 0;
	getsockopt(xcb_get_file_descriptor(xcb), SOL_SOCKET, SO_DOMAIN, &domain, &(socklen_t){sizeof domain});
	if (domain != AF_UNIX || !has_extension(xcb, &xcb_shm_id))
		return false;
	xcb_generic_error_t *error = NULL;
	xcb_shm_query_version_reply_t *version = xcb_shm_query_version_reply(xcb, xcb_shm_query_version(xcb), &error);
	bool passes = version && (version->major_version > 1 || version->minor_version >= 2);
	free(version);
	free(error);
	return passes;
}

struct gs_native_display *gs_open_xcb(void *connection, int screen) {
	struct gs_x11_display *d = calloc(1, sizeof *d);
	if (!d)
		return NULL;
	int default_screen = 0;
	d->base.system = &gs_x11;
	d->owned = !connection;
	d->xcb = connection ? connection : xcb_connect(NULL, &default_screen);
	if (!xcb_connection_has_error(d->xcb)) {
		const xcb_setup_t *setup = xcb_get_setup(d->xcb);
		int wanted = screen < 0 ? default_screen : screen;
		for (xcb_screen_iterator_t s = xcb_setup_roots_iterator(setup); s.rem; xcb_screen_next(&s)) {
			if (wanted-- == 0) {
				d->base.visual = find_visual(setup, s.data, 24);
				d->base.translucent_visual = find_visual(setup, s.data, 32);
			}
		}
	}
	if (!d->base.visual) {
		gs_close_x11(&d->base);
		return NULL;
	}
	d->has_shm = passes_memory(d->xcb);
	d->has_present = has_extension(d->xcb, &xcb_present_id);
	return &d->base;
}

struct gs_native_display *gs_open_xlib(void *xlib_display, int screen) {
	if (!xlib_display)
		return gs_open_xcb(NULL, screen);
	return gs_open_xcb(XGetXCBConnection(xlib_display), screen < 0 ? DefaultScreen(xlib_display) : screen);
}
