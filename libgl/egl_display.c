// Displays, and each thread's EGL error.

#include "display.h"

#define EXTENSIONS \
	"EGL_EXT_buffer_age EGL_EXT_swap_buffers_with_damage EGL_KHR_swap_buffers_with_damage " \
	"EGL_EXT_create_context_robustness EGL_KHR_create_context EGL_KHR_get_all_proc_addresses EGL_KHR_gl_colorspace " \
	"EGL_KHR_fence_sync EGL_KHR_wait_sync EGL_KHR_reusable_sync " \
	"EGL_KHR_image_base EGL_KHR_gl_renderbuffer_image EGL_KHR_gl_texture_2D_image EGL_KHR_gl_texture_cubemap_image " \
	"EGL_KHR_no_config_context EGL_KHR_surfaceless_context"

static struct gs_display *displays;
static _Thread_local EGLint last_error = EGL_SUCCESS;

EGLBoolean gs_leave(EGLint error) {
	gs_unlock();
	last_error = error;
	return error == EGL_SUCCESS;
}

static EGLint get_error(void) {
	const EGLint error = last_error;
	last_error = EGL_SUCCESS;
	return error;
}

struct gs_link *gs_display_link(struct gs_display *display) {
	struct gs_link *old = display->link;
	display->link = gs_link_open();
	gs_link_release(old);
	return display->link;
}

void gs_release_windows(struct gs_native_display *windows) {
	if (windows && --windows->refs == 0)
		windows->system->close(windows);
}

static void close_windows(struct gs_display *display) {
	gs_release_windows(display->windows);
	display->windows = NULL;
}

// Reports whether the display has the window system of its platform. The default platform is X11, or else has no windows.
static bool open_windows(struct gs_display *display) {
	if (display->windows || display->platform == EGL_PLATFORM_SURFACELESS_MESA)
		return true;
	if (display->platform == EGL_PLATFORM_WAYLAND_KHR)
		display->windows = gs_open_wayland(display->native);
	else if (display->platform == EGL_PLATFORM_XCB_EXT)
		display->windows = gs_open_xcb(display->native, display->screen);
	else
		display->windows = gs_open_xlib(display->native, display->screen);
	if (display->windows)
		display->windows->refs = 1;
	return display->windows || display->platform == EGL_NONE;
}

static struct gs_display *find_or_add(EGLenum platform, void *native, int screen) {
	struct gs_display *display = displays;
	while (display && (display->platform != platform || display->native != native || display->screen != screen))
		display = display->next;
	if (display)
		return display;
	display = calloc(1, sizeof *display);
	if (display) {
		*display = (struct gs_display){.next = displays, .platform = platform, .native = native, .screen = screen};
		displays = display;
	}
	return display;
}

// libglvnd recognises the pointers that eglGetDisplay takes, so EGL_NONE comes only with the default display.
static EGLint read_platform(EGLenum platform, const void *native, const EGLAttrib *attributes, int *screen) {
	const bool has_windows = platform == EGL_PLATFORM_X11_KHR || platform == EGL_PLATFORM_XCB_EXT || platform == EGL_PLATFORM_WAYLAND_KHR;
	if (!has_windows && (native || (platform != EGL_NONE && platform != EGL_PLATFORM_SURFACELESS_MESA)))
		return EGL_BAD_PARAMETER;
	for (const EGLAttrib *pair = attributes; pair && pair[0] != EGL_NONE; pair += 2) {
		const bool is_screen = (platform == EGL_PLATFORM_X11_KHR && pair[0] == EGL_PLATFORM_X11_SCREEN_KHR) ||
				       (platform == EGL_PLATFORM_XCB_EXT && pair[0] == EGL_PLATFORM_XCB_SCREEN_EXT);
		if (!is_screen || pair[1] < 0 || pair[1] > UINT8_MAX)
			return EGL_BAD_ATTRIBUTE;
		*screen = (int)pair[1];
	}
	return EGL_SUCCESS;
}

// With no server, or no visual that suits it, the library declines, and libglvnd asks the next vendor. A failure of
// eglInitialize would be too late for that.
EGLDisplay gs_get_display(EGLenum platform, void *native, const EGLAttrib *attributes) {
	gs_lock();
	int screen = -1;
	const EGLint error = read_platform(platform, native, attributes, &screen);
	struct gs_display *display = error == EGL_SUCCESS ? find_or_add(platform, native, screen) : NULL;
	if (display && !display->initialized) {
		if (!gs_display_link(display) || !open_windows(display))
			display = NULL;
		else if (native) // The program may close that before it initialises the display.
			close_windows(display);
	}
	gs_leave(error);
	return display;
}

static struct gs_display *enter(EGLDisplay handle) {
	gs_lock();
	struct gs_display *display = displays;
	while (display && display != handle)
		display = display->next;
	if (!display)
		gs_leave(EGL_BAD_DISPLAY);
	return display;
}

struct gs_display *gs_enter_display(EGLDisplay handle) {
	struct gs_display *display = enter(handle);
	if (!display || display->initialized)
		return display;
	gs_leave(EGL_NOT_INITIALIZED);
	return NULL;
}

static EGLBoolean initialize(EGLDisplay handle, EGLint *major, EGLint *minor) {
	struct gs_display *display = enter(handle);
	if (!display)
		return EGL_FALSE;
	if (!display->initialized && (!gs_display_link(display) || !open_windows(display)))
		return gs_leave(EGL_NOT_INITIALIZED);
	gs_make_configs(display);
	display->initialized = true;
	if (major)
		*major = 1;
	if (minor)
		*minor = 5;
	return gs_leave(EGL_SUCCESS);
}

static EGLBoolean terminate(EGLDisplay handle) {
	struct gs_display *display = enter(handle);
	if (!display)
		return EGL_FALSE;
	while (display->syncs)
		gs_destroy_sync(&display->syncs);
	while (display->images)
		gs_destroy_egl_image(&display->images);
	while (display->contexts)
		gs_destroy_context(display, display->contexts);
	while (display->surfaces)
		gs_destroy_surface(display, display->surfaces);
	gs_link_release(display->link);
	display->link = NULL;
	close_windows(display);
	display->initialized = false;
	return gs_leave(EGL_SUCCESS);
}

static const char *string_named(EGLint name) {
	switch (name) {
	case EGL_VENDOR:
		return "gpusrv";
	case EGL_VERSION:
		return "1.5 gpusrv";
	case EGL_CLIENT_APIS:
		return "OpenGL_ES";
	case EGL_EXTENSIONS:
		return EXTENSIONS;
	default:
		return NULL;
	}
}

static const char *query_string(EGLDisplay handle, EGLint name) {
	if (handle == EGL_NO_DISPLAY && name == EGL_EXTENSIONS) // libglvnd has the client extensions
		return "";
	if (!gs_enter_display(handle))
		return NULL;
	gs_leave(string_named(name) ? EGL_SUCCESS : EGL_BAD_PARAMETER);
	return string_named(name);
}

const struct gs_entry_point gs_display_entry_points[] = {
	{"eglGetError", (gs_function)get_error},
	{"eglInitialize", (gs_function)initialize},
	{"eglQueryString", (gs_function)query_string},
	{"eglTerminate", (gs_function)terminate},
	{NULL, NULL},
};
