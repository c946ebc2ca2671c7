// EGL's objects. A handle is the address of one, and is looked up in its display's list before it is used.
//
// An EGL function takes the lock with gs_enter_display, and returns through gs_leave, which sets the thread's error.
#pragma once

#include <EGL/egl.h>
#include <EGL/eglext.h>

#include "context.h"
#include "window.h"

enum { GS_CONFIGS = 32 }; // at most

struct gs_config {
	EGLint id, samples;
	EGLint red, green, blue, alpha, depth, stencil;
	GLenum color_format, depth_format; // the latter is 0 for none
	EGLint surface_types, visual;
};

struct gs_surface {
	struct gs_surface *next;
	const struct gs_config *config;
	EGLint type; // its bit of EGL_SURFACE_TYPE
	EGLint width, height, colorspace, largest, mipmap_texture, mipmap_level, swap_behavior;
	struct gs_link *link; // whose server has its buffers, or NULL
	uint32_t id;          // there
	struct gs_window *window; // or NULL
	EGLint interval, age;
	bool age_is_known; // The program has asked for the age since the last swap.
	bool shows_all;    // The next swap ignores its damage.
	bool is_partial;   // The buffers were made again after the program had asked for their age.
	struct gs_egl_context *user;
	bool destroyed; // it lasts only while it has a user
};

struct gs_egl_context {
	struct gs_egl_context *next;
	struct gs_display *display;
	const struct gs_config *config; // or NULL
	struct gs_context *gl;
	struct gs_surface *draw, *read;
	bool current, has_had_surface;
	bool destroyed; // it lasts only while it is current
};

// A display lasts as long as the process.
struct gs_display {
	struct gs_display *next;
	EGLenum platform;
	void *native;
	int screen;                        // negative for the default
	struct gs_native_display *windows; // or NULL
	bool initialized;
	struct gs_link *link; // keeps the connection open; or NULL
	struct gs_config configs[GS_CONFIGS];
	int config_count;
	struct gs_surface *surfaces;
	struct gs_egl_context *contexts;
	struct gs_sync *syncs;
	struct gs_egl_image *images;
};

// Each list of entry points ends with one that has no name.
extern const struct gs_entry_point gs_display_entry_points[], gs_config_entry_points[], gs_context_entry_points[], gs_surface_entry_points[];
extern const struct gs_entry_point gs_window_entry_points[], gs_sync_entry_points[], gs_image_entry_points[];

// egl_display.c

EGLDisplay gs_get_display(EGLenum platform, void *native, const EGLAttrib *attributes);
// Takes the lock and returns a display that is initialised, or sets the error and returns NULL without the lock.
struct gs_display *gs_enter_display(EGLDisplay handle);
// Releases the lock, sets the thread's error, and reports whether that is EGL_SUCCESS.
EGLBoolean gs_leave(EGLint error);
// Returns the display's link, which is a new one if the last has been lost; or NULL.
struct gs_link *gs_display_link(struct gs_display *display);
void gs_release_windows(struct gs_native_display *windows);

// egl_config.c

void gs_make_configs(struct gs_display *display);
const struct gs_config *gs_find_config(const struct gs_display *display, EGLConfig handle);

// egl_context.c

// Returns the calling thread's context, or NULL.
struct gs_egl_context *gs_current_context(void);
struct gs_egl_context *gs_find_context(const struct gs_display *display, EGLContext handle);
void gs_destroy_context(struct gs_display *display, struct gs_egl_context *context);

// egl_image.c and egl_sync.c

// Each takes an object out of its list.
void gs_destroy_egl_image(struct gs_egl_image **place);
void gs_destroy_sync(struct gs_sync **place);

// egl_surface.c

struct gs_surface *gs_find_surface(const struct gs_display *display, EGLSurface handle);
// Is gs_enter_display for a function that takes a surface.
struct gs_surface *gs_enter_surface(EGLDisplay handle, EGLSurface surface_handle);
// Takes an attribute with which a surface is made, and returns an EGL error.
EGLint gs_read_surface_attribute(struct gs_surface *surface, EGLint name, EGLint value);
// Has a link's server make the surface's buffers at their present size, and returns an EGL error.
EGLint gs_define_surface(struct gs_surface *surface, struct gs_link *link);
// Frees a surface if it has been destroyed and has no user.
void gs_collect_surface(struct gs_surface *surface);
void gs_destroy_surface(struct gs_display *display, struct gs_surface *surface);

// egl_vendor.c

// Returns the API that the calling thread has bound. libglvnd does not tell vendors of every change.
EGLenum gs_bound_api(void);

// egl_window.c

// Gives a surface the size of its window, if it has one and no other thread uses it.
void gs_follow_window(struct gs_surface *surface);
// Has the current context's surface follow its window just before the next frame's first drawing.
void gs_expect_frame(struct gs_egl_context *context);
void gs_close_window(struct gs_window *window);
