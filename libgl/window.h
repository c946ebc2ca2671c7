// The window systems, which show images that lie in shared memory. One thread at a time uses a window. It holds the lock,
// except in await and present.
#pragma once

#include <EGL/egl.h>

#include "link.h"

// A rectangle's y is from the top.
struct gs_rect {
	int x, y, width, height;
};

// An image is BGRA, with the top row first and no padding. One that is all zero has no memory.
struct gs_image {
	int width, height;
	int fd;
	uint32_t *pixels;
	struct gs_rect stale; // where it differs from the surface
	struct gs_link *link; // whose server has it attached, or NULL
	uint32_t id;          // there
};

struct gs_native_display {
	const struct gs_window_system *system;
	unsigned refs;
	EGLint visual;             // for opaque windows, or 0 if the system has no visuals
	EGLint translucent_visual; // for windows whose alpha is composited, or 0
};

struct gs_window {
	struct gs_native_display *display;
	uintptr_t native;
	int width, height; // as last measured
};

struct gs_window_system {
	void (*close)(struct gs_native_display *display);
	// open_window returns an EGL error. native is an X window's ID, or the address of a wl_egl_window.
	EGLint (*open_window)(struct gs_native_display *display, uintptr_t native, bool alpha, struct gs_window **window);
	void (*close_window)(struct gs_window *window);
	// measure updates the window's size, and does not wait.
	void (*measure)(struct gs_window *window);
	// await waits until the next frame is due and an image can be written. It returns false if the window has gone.
	bool (*await)(struct gs_window *window);
	// acquire follows await, and returns an image of the window's size, or NULL. damage bounds what has changed since the
	// last frame.
	struct gs_image *(*acquire)(struct gs_window *window, struct gs_rect damage);
	// present shows the acquired image. The next frame is due after interval refreshes.
	void (*present)(struct gs_window *window, const struct gs_rect *damage, int count, int interval);
};

// These return NULL if the display cannot show images. A null argument means the user's default display, and a negative
// screen the default screen.
struct gs_native_display *gs_open_xlib(void *xlib_display, int screen);
struct gs_native_display *gs_open_xcb(void *connection, int screen);
struct gs_native_display *gs_open_wayland(void *wl_display);

struct gs_rect gs_rect_union(struct gs_rect a, struct gs_rect b);

// gs_image_create makes an image that is stale everywhere.
bool gs_image_create(struct gs_image *image, int width, int height);
// gs_image_refresh has the server copy the stale part from a surface, and waits for that without the lock.
void gs_image_refresh(struct gs_image *image, struct gs_link *link, uint32_t surface);
void gs_image_free(struct gs_image *image);
size_t gs_image_bytes(const struct gs_image *image);
