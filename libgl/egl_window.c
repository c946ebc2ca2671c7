// Window surfaces, and swapping. The server keeps a surface's one colour buffer, and a swap copies what has changed in it.

#include <sys/param.h>
#include <time.h>

#include "display.h"

enum { FAILED_SWAP_NANOSECONDS = 1000000000 / 60 };
enum { MAX_DAMAGE = 32 }; // rectangles in a swap; the last one takes in any further ones

void gs_close_window(struct gs_window *window) {
	if (!window)
		return;
	struct gs_native_display *windows = window->display;
	windows->system->close_window(window);
	gs_release_windows(windows);
}

void gs_follow_window(struct gs_surface *surface) {
	struct gs_window *window = surface->window;
	if (!window || (surface->user && surface->user != gs_current_context()))
		return;
	window->display->system->measure(window);
	if (surface->width == window->width && surface->height == window->height)
		return;
	surface->width = window->width;
	surface->height = window->height;
	if (surface->link && gs_define_surface(surface, surface->link) == EGL_BAD_ALLOC)
		surface->width = surface->height = 0; // Swaps fail, and the next frame tries again.
}

// A program that knows the age relies on the contents, which another size would clear.
static void follow_current_window(void) {
	struct gs_surface *surface = gs_current_context()->draw;
	if (surface && !surface->age_is_known)
		gs_follow_window(surface);
}

void gs_expect_frame(struct gs_egl_context *context) { context->gl->before_drawing = follow_current_window; }

static EGLint open_window(struct gs_display *display, struct gs_surface *surface, uintptr_t native) {
	struct gs_native_display *windows = display->windows;
	if (!windows || !native)
		return EGL_BAD_NATIVE_WINDOW;
	if (!(surface->config->surface_types & EGL_WINDOW_BIT))
		return EGL_BAD_MATCH;
	// A wl_egl_window knows whether it has a surface, and its address may be that of one which has been destroyed.
	for (const struct gs_surface *other = display->surfaces; other && display->platform != EGL_PLATFORM_WAYLAND_KHR; other = other->next) {
		if (other->window && other->window->native == native)
			return EGL_BAD_ALLOC;
	}
	const EGLint error = windows->system->open_window(windows, native, surface->config->alpha > 0, &surface->window);
	if (error == EGL_SUCCESS) {
		surface->window->display = windows;
		surface->window->native = native;
		windows->refs++;
		gs_follow_window(surface);
	}
	return error;
}

// The surface gets its buffers when it is first made current. One of the two lists of attributes is NULL.
static EGLSurface create(struct gs_display *display, EGLConfig config, uintptr_t native, const EGLint *ints, const EGLAttrib *attributes) {
	struct gs_surface *surface = calloc(1, sizeof *surface);
	if (!surface) {
		gs_leave(EGL_BAD_ALLOC);
		return EGL_NO_SURFACE;
	}
	*surface = (struct gs_surface){
		.next = display->surfaces, .config = config, .type = EGL_WINDOW_BIT, .interval = 1,
		.colorspace = EGL_GL_COLORSPACE_LINEAR, .swap_behavior = EGL_BUFFER_DESTROYED,
	};
	EGLint error = gs_find_config(display, config) ? EGL_SUCCESS : EGL_BAD_CONFIG;
	for (; error == EGL_SUCCESS && ints && ints[0] != EGL_NONE; ints += 2)
		error = gs_read_surface_attribute(surface, ints[0], ints[1]);
	for (; error == EGL_SUCCESS && attributes && attributes[0] != EGL_NONE; attributes += 2)
		error = gs_read_surface_attribute(surface, (EGLint)attributes[0], (EGLint)attributes[1]);
	if (error == EGL_SUCCESS)
		error = open_window(display, surface, native);
	if (error == EGL_SUCCESS)
		display->surfaces = surface;
	else
		free(surface);
	return gs_leave(error) ? surface : EGL_NO_SURFACE;
}

// On X11 the platform's functions take the address of a window's ID.
static uintptr_t native_at(const struct gs_display *display, const void *pointer) {
	if (!pointer || !display->windows || display->platform == EGL_PLATFORM_WAYLAND_KHR)
		return (uintptr_t)pointer;
	return display->platform == EGL_PLATFORM_XCB_EXT ? *(const uint32_t *)pointer : *(const unsigned long *)pointer;
}

static EGLSurface create_window_surface(EGLDisplay handle, EGLConfig config, EGLNativeWindowType native, const EGLint *attributes) {
	struct gs_display *display = gs_enter_display(handle);
	return display ? create(display, config, (uintptr_t)native, attributes, NULL) : EGL_NO_SURFACE;
}

static EGLSurface create_platform_window_surface_ext(EGLDisplay handle, EGLConfig config, void *native, const EGLint *attributes) {
	struct gs_display *display = gs_enter_display(handle);
	return display ? create(display, config, native_at(display, native), attributes, NULL) : EGL_NO_SURFACE;
}

static EGLSurface create_platform_window_surface(EGLDisplay handle, EGLConfig config, void *native, const EGLAttrib *attributes) {
	struct gs_display *display = gs_enter_display(handle);
	return display ? create(display, config, native_at(display, native), NULL, attributes) : EGL_NO_SURFACE;
}

// Clips EGL's rectangles, whose y is from the bottom, to a surface, and returns how many are left.
static int clip_damage(const struct gs_surface *surface, const EGLint *rectangles, EGLint count, struct gs_rect damage[MAX_DAMAGE]) {
	if (count == 0 || surface->shows_all) {
		damage[0] = (struct gs_rect){0, 0, surface->width, surface->height};
		return 1;
	}
	int kept = 0;
	for (const EGLint *r = rectangles; count-- > 0; r += 4) {
		const int64_t left = MAX(r[0], 0), right = MIN((int64_t)r[0] + r[2], surface->width);
		const int64_t bottom = MAX(r[1], 0), top = MIN((int64_t)r[1] + r[3], surface->height);
		if (left >= right || bottom >= top)
			continue;
		const struct gs_rect clipped = {(int)left, (int)(surface->height - top), (int)(right - left), (int)(top - bottom)};
		if (kept < MAX_DAMAGE)
			damage[kept++] = clipped;
		else
			damage[kept - 1] = gs_rect_union(damage[kept - 1], clipped);
	}
	return kept;
}

// Waits without the lock. The surface and its link last meanwhile, since they are the calling thread's.
static EGLint show(struct gs_surface *surface, const EGLint *rectangles, EGLint count) {
	struct gs_window *window = surface->window;
	const struct gs_window_system *system = window->display->system;
	if (surface->width == 0)
		return EGL_BAD_ALLOC;
	struct gs_rect damage[MAX_DAMAGE], bounds = {0};
	count = clip_damage(surface, rectangles, count, damage);
	for (int i = 0; i < count; i++)
		bounds = gs_rect_union(bounds, damage[i]);

	gs_unlock();
	const bool exists = system->await(window);
	gs_lock();
	struct gs_image *image = exists ? system->acquire(window, bounds) : NULL;
	surface->shows_all = !image || surface->is_partial;
	if (!image)
		return exists ? EGL_BAD_ALLOC : EGL_BAD_NATIVE_WINDOW;
	gs_image_refresh(image, surface->link, surface->id);
	if (gs_is_lost(surface->link))
		return EGL_CONTEXT_LOST;
	gs_unlock();
	system->present(window, damage, count, surface->interval);
	gs_lock();

	surface->age = surface->is_partial ? 0 : 1;
	surface->age_is_known = surface->is_partial = false;
	return EGL_SUCCESS;
}

// A pbuffer has nothing to show. The commands are sent, and a program learns here that its context is lost.
static EGLBoolean swap_buffers_with_damage(EGLDisplay display, EGLSurface handle, const EGLint *rectangles, EGLint count) {
	struct gs_surface *surface = gs_enter_surface(display, handle);
	if (!surface)
		return EGL_FALSE;
	struct gs_egl_context *context = gs_current_context();
	if (!context || context->draw != surface)
		return gs_leave(EGL_BAD_SURFACE);
	if (count < 0 || (count > 0 && !rectangles))
		return gs_leave(EGL_BAD_PARAMETER);
	if (context->gl->before_drawing) // The frame has drawn nothing.
		follow_current_window();
	gs_expect_frame(context);
	gs_flush(context->gl);
	EGLint error = gs_is_lost(context->gl->link) ? EGL_CONTEXT_LOST : EGL_SUCCESS;
	const bool has_window = surface->window;
	if (has_window && error == EGL_SUCCESS)
		error = show(surface, rectangles, count);
	const EGLBoolean swapped = gs_leave(error);
	if (has_window && !swapped) // Most programs ignore the error, and would spin.
		nanosleep(&(struct timespec){.tv_nsec = FAILED_SWAP_NANOSECONDS}, NULL);
	return swapped;
}

static EGLBoolean swap_buffers(EGLDisplay display, EGLSurface surface) { return swap_buffers_with_damage(display, surface, NULL, 0); }

static EGLBoolean swap_interval(EGLDisplay display, EGLint interval) {
	if (!gs_enter_display(display))
		return EGL_FALSE;
	const struct gs_egl_context *context = gs_current_context();
	if (!context || context->display != display)
		return gs_leave(EGL_BAD_CONTEXT);
	if (!context->draw)
		return gs_leave(EGL_BAD_SURFACE);
	context->draw->interval = interval > 0; // as EGL_MAX_SWAP_INTERVAL says
	return gs_leave(EGL_SUCCESS);
}

const struct gs_entry_point gs_window_entry_points[] = {
	{"eglCreatePlatformWindowSurface", (gs_function)create_platform_window_surface},
	{"eglCreatePlatformWindowSurfaceEXT", (gs_function)create_platform_window_surface_ext},
	{"eglCreateWindowSurface", (gs_function)create_window_surface},
	{"eglSwapBuffers", (gs_function)swap_buffers},
	{"eglSwapBuffersWithDamageEXT", (gs_function)swap_buffers_with_damage},
	{"eglSwapBuffersWithDamageKHR", (gs_function)swap_buffers_with_damage},
	{"eglSwapInterval", (gs_function)swap_interval},
	{NULL, NULL},
};
