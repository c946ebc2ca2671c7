// Windows on Wayland. Each has an event queue of its own, so the program's events are never dispatched here.

#include <stdlib.h>
#include <string.h>
#include <wayland-client.h>
#include <wayland-egl-backend.h>

#include "window.h"

enum { MAX_BUFFERS = 4 };

struct display {
	struct gs_native_display base;
	struct wl_display *wl;
	struct wl_event_queue *queue;
	struct wl_shm *shm;
	bool owned;
};

struct buffer {
	struct gs_image image;
	struct wl_buffer *wl;
	bool busy; // The compositor may read it.
};

struct window {
	struct gs_window base;
	const struct display *display;
	struct wl_egl_window *native; // NULL once the program has destroyed it
	struct wl_event_queue *queue;
	struct wl_surface *surface; // a wrapper, on that queue
	struct wl_callback *frame;  // NULL if the next frame is due
	uint32_t format;
	int dx, dy; // by which the next frame moves the window
	struct buffer buffers[MAX_BUFFERS], *acquired;
};

static void on_release(void *buffer, struct wl_buffer *wl) {
	(void)wl;
	((struct buffer *)buffer)->busy = false;
}

static void on_frame(void *window, struct wl_callback *callback, uint32_t time) {
	(void)time;
	((struct window *)window)->frame = NULL;
	wl_callback_destroy(callback);
}

static void on_resize(struct wl_egl_window *native, void *window) {
	struct window *w = window;
	w->dx += native->dx;
	w->dy += native->dy;
}

static void on_destroy(void *window) {
	((struct window *)window)->native = NULL;
}

static void measure(struct gs_window *window) {
	const struct wl_egl_window *native = ((struct window *)window)->native;
	if (native) {
		window->width = native->width;
		window->height = native->height;
	}
}

static void free_buffer(struct buffer *b) {
	if (b->wl)
		wl_buffer_destroy(b->wl);
	gs_image_free(&b->image);
	*b = (struct buffer){0};
}

static bool create_buffer(const struct window *w, struct buffer *b) {
	static const struct wl_buffer_listener listener = {on_release};
	struct gs_image *image = &b->image;
	if (!gs_image_create(image, w->base.width, w->base.height))
		return false;
	struct wl_shm_pool *pool = wl_shm_create_pool(w->display->shm, image->fd, (int32_t)gs_image_bytes(image));
	if (pool) {
		wl_proxy_set_queue((struct wl_proxy *)pool, w->queue);
		b->wl = wl_shm_pool_create_buffer(pool, 0, image->width, image->height, 4 * image->width, w->format);
		wl_shm_pool_destroy(pool);
	}
	if (!b->wl) {
		free_buffer(b);
		return false;
	}
	wl_buffer_add_listener(b->wl, &listener, b);
	return true;
}

// find_idle returns a buffer that the compositor is not reading, or NULL. It prefers one that has memory.
static struct buffer *find_idle(struct window *w) {
	struct buffer *found = NULL;
	for (struct buffer *b = w->buffers; b < w->buffers + MAX_BUFFERS; b++) {
		if (!b->busy && (!found || (b->wl && !found->wl)))
			found = b;
	}
	return found;
}

static bool await(struct gs_window *window) {
	struct window *w = (struct window *)window;
	struct wl_display *wl = w->display->wl;
	bool works = w->native && wl_display_dispatch_queue_pending(wl, w->queue) >= 0;
	while (works && w->frame)
		works = wl_display_dispatch_queue(wl, w->queue) >= 0;
	// A compositor may hold a release back until it has something else to send, so a round trip can spare a buffer.
	const struct buffer *idle = find_idle(w);
	for (bool found = idle && idle->wl; works && !found; found = find_idle(w))
		works = wl_display_roundtrip_queue(wl, w->queue) >= 0;
	return works;
}

static struct gs_image *acquire(struct gs_window *window, struct gs_rect damage) {
	struct window *w = (struct window *)window;
	for (struct buffer *b = w->buffers; b < w->buffers + MAX_BUFFERS; b++) {
		b->image.stale = gs_rect_union(b->image.stale, damage);
		if (!b->busy && (b->image.width != window->width || b->image.height != window->height))
			free_buffer(b);
	}
	w->acquired = find_idle(w);
	return w->acquired->wl || create_buffer(w, w->acquired) ? &w->acquired->image : NULL;
}

static void present(struct gs_window *window, const struct gs_rect *damage, int count, int interval) {
	static const struct wl_callback_listener listener = {on_frame};
	struct window *w = (struct window *)window;
	uint32_t version = wl_surface_get_version(w->surface);
	if (interval > 0 && (w->frame = wl_surface_frame(w->surface)))
		wl_callback_add_listener(w->frame, &listener, w);
	if (version >= WL_SURFACE_OFFSET_SINCE_VERSION && (w->dx || w->dy)) {
		wl_surface_offset(w->surface, w->dx, w->dy);
		w->dx = w->dy = 0;
	}
	wl_surface_attach(w->surface, w->acquired->wl, w->dx, w->dy);
	w->dx = w->dy = 0;
	w->acquired->busy = true;
	w->native->attached_width = window->width;
	w->native->attached_height = window->height;
	if (version < WL_SURFACE_DAMAGE_BUFFER_SINCE_VERSION) {
		wl_surface_damage(w->surface, 0, 0, INT32_MAX, INT32_MAX);
	} else {
		for (const struct gs_rect *r = damage; r < damage + count; r++)
			wl_surface_damage_buffer(w->surface, r->x, r->y, r->width, r->height);
	}
	wl_surface_commit(w->surface);
	wl_display_flush(w->display->wl);
}

static void close_window(struct gs_window *window) {
	struct window *w = (struct window *)window;
	for (struct buffer *b = w->buffers; b < w->buffers + MAX_BUFFERS; b++)
		free_buffer(b);
	if (w->native) {
		w->native->driver_private = NULL;
		w->native->resize_callback = NULL;
		w->native->destroy_window_callback = NULL;
	}
	if (w->frame)
		wl_callback_destroy(w->frame);
	if (w->surface)
		wl_proxy_wrapper_destroy(w->surface);
	if (w->queue)
		wl_event_queue_destroy(w->queue);
	free(w);
}

static EGLint open_window(struct gs_native_display *display, uintptr_t address, bool alpha, struct gs_window **window) {
	struct wl_egl_window *native = (struct wl_egl_window *)address;
	if (!native || native->version < WL_EGL_WINDOW_VERSION)
		return EGL_BAD_NATIVE_WINDOW;
	struct window *w = native->driver_private ? NULL : calloc(1, sizeof *w);
	if (!w)
		return EGL_BAD_ALLOC;
	w->display = (struct display *)display;
	w->format = alpha ? WL_SHM_FORMAT_ARGB8888 : WL_SHM_FORMAT_XRGB8888;
	w->queue = wl_display_create_queue(w->display->wl);
	w->surface = wl_proxy_create_wrapper(native->surface);
	if (!w->queue || !w->surface) {
		close_window(&w->base);
		return EGL_BAD_ALLOC;
	}
	wl_proxy_set_queue((struct wl_proxy *)w->surface, w->queue);
	w->native = native;
	native->driver_private = w;
	native->resize_callback = on_resize;
	native->destroy_window_callback = on_destroy;
	measure(&w->base);
	*window = &w->base;
	return EGL_SUCCESS;
}

static void close_display(struct gs_native_display *display) {
	struct display *d = (struct display *)display;
	if (d->shm)
		wl_shm_destroy(d->shm);
	if (d->queue)
		wl_event_queue_destroy(d->queue);
	if (d->owned && d->wl)
		wl_display_disconnect(d->wl);
	free(d);
}

static const struct gs_window_system wayland = {close_display, open_window, close_window, measure, await, acquire, present};

static void on_global(void *display, struct wl_registry *registry, uint32_t name, const char *interface, uint32_t version) {
	(void)version;
	struct display *d = display;
	if (!d->shm && strcmp(interface, wl_shm_interface.name) == 0)
		d->shm = wl_registry_bind(registry, name, &wl_shm_interface, 1);
}

static void on_global_remove(void *display, struct wl_registry *registry, uint32_t name) {
	(void)display;
	(void)registry;
	(void)name;
}

static void bind_shm(struct display *d) {
	static const struct wl_registry_listener listener = {on_global, on_global_remove};
	struct wl_display *wrapper = wl_proxy_create_wrapper(d->wl);
	if (!wrapper)
		return;
	wl_proxy_set_queue((struct wl_proxy *)wrapper, d->queue);
	struct wl_registry *registry = wl_display_get_registry(wrapper);
	wl_proxy_wrapper_destroy(wrapper);
	if (!registry)
		return;
	wl_registry_add_listener(registry, &listener, d);
	wl_display_roundtrip_queue(d->wl, d->queue);
	wl_registry_destroy(registry);
}

struct gs_native_display *gs_open_wayland(void *wl_display) {
	struct display *d = calloc(1, sizeof *d);
	if (!d)
		return NULL;
	d->base.system = &wayland;
	d->owned = !wl_display;
	d->wl = wl_display ? wl_display : wl_display_connect(NULL);
	if (d->wl && (d->queue = wl_display_create_queue(d->wl)))
		bind_shm(d);
	if (!d->shm) {
		close_display(&d->base);
		return NULL;
	}
	return &d->base;
}
