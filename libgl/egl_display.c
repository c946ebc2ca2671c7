// Displays, and each thread's EGL error.

#include "display.h"

#define EXTENSIONS \
	"EGL_EXT_create_context_robustness EGL_KHR_create_context EGL_KHR_get_all_proc_addresses EGL_KHR_gl_colorspace " \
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

static struct gs_display *find_or_add(EGLenum platform, void *native) {
	struct gs_display *display = displays;
	while (display && (display->platform != platform || display->native != native))
		display = display->next;
	if (display)
		return display;
	display = calloc(1, sizeof *display);
	if (display) {
		*display = (struct gs_display){.next = displays, .platform = platform, .native = native};
		gs_make_configs(display->configs);
		displays = display;
	}
	return display;
}

// With no server the library declines, and libglvnd asks the next vendor. A failure of eglInitialize would be too late for that.
EGLDisplay gs_get_display(EGLenum platform, void *native, const EGLAttrib *attributes) {
	gs_lock();
	EGLint error = EGL_BAD_PARAMETER;
	struct gs_display *display = NULL;
	if ((platform == EGL_NONE || platform == EGL_PLATFORM_SURFACELESS_MESA) && !native) {
		error = attributes && attributes[0] != EGL_NONE ? EGL_BAD_ATTRIBUTE : EGL_SUCCESS;
		display = error == EGL_SUCCESS ? find_or_add(EGL_PLATFORM_SURFACELESS_MESA, native) : NULL;
	}
	if (display && !display->initialized && !gs_display_link(display))
		display = NULL;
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
	if (!display->initialized && !gs_display_link(display))
		return gs_leave(EGL_NOT_INITIALIZED);
	display->initialized = true;
	if (major)
		*major = 1;
	if (minor)
		*minor = 4;
	return gs_leave(EGL_SUCCESS);
}

static EGLBoolean terminate(EGLDisplay handle) {
	struct gs_display *display = enter(handle);
	if (!display)
		return EGL_FALSE;
	while (display->contexts)
		gs_destroy_context(display, display->contexts);
	while (display->surfaces)
		gs_destroy_surface(display, display->surfaces);
	gs_link_release(display->link);
	display->link = NULL;
	display->initialized = false;
	return gs_leave(EGL_SUCCESS);
}

static const char *string_named(EGLint name) {
	switch (name) {
	case EGL_VENDOR:
		return "gpusrv";
	case EGL_VERSION:
		return "1.4 gpusrv";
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
