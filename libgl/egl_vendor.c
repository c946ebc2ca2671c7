// The interface through which libglvnd loads the library. It has the library's only exported symbol.

#include <glvnd/libeglabi.h>

#include "display.h"

#define PLATFORMS \
	"EGL_EXT_platform_wayland EGL_EXT_platform_x11 EGL_EXT_platform_xcb EGL_KHR_platform_wayland EGL_KHR_platform_x11 " \
	"EGL_MESA_platform_surfaceless"

// The functions of a display's extensions, each with its result, its parameters, and the names of those after the display.
#define DISPATCHED(X) \
	X(EGLint, eglClientWaitSyncKHR, (EGLDisplay display, EGLSync sync, EGLint flags, EGLTime timeout), sync, flags, timeout) \
	X(EGLImage, eglCreateImageKHR, (EGLDisplay display, EGLContext context, EGLenum target, EGLClientBuffer buffer, const EGLint *list), \
	  context, target, buffer, list) \
	X(EGLSync, eglCreateSyncKHR, (EGLDisplay display, EGLenum type, const EGLint *list), type, list) \
	X(EGLBoolean, eglDestroyImageKHR, (EGLDisplay display, EGLImage image), image) \
	X(EGLBoolean, eglDestroySyncKHR, (EGLDisplay display, EGLSync sync), sync) \
	X(EGLBoolean, eglGetSyncAttribKHR, (EGLDisplay display, EGLSync sync, EGLint name, EGLint *value), sync, name, value) \
	X(EGLBoolean, eglSignalSyncKHR, (EGLDisplay display, EGLSync sync, EGLenum mode), sync, mode) \
	X(EGLBoolean, eglSwapBuffersWithDamageEXT, (EGLDisplay display, EGLSurface surface, const EGLint *boxes, EGLint count), \
	  surface, boxes, count) \
	X(EGLBoolean, eglSwapBuffersWithDamageKHR, (EGLDisplay display, EGLSurface surface, const EGLint *boxes, EGLint count), \
	  surface, boxes, count) \
	X(EGLint, eglWaitSyncKHR, (EGLDisplay display, EGLSync sync, EGLint flags), sync, flags)

// libglvnd sets this under its own lock, before the functions that read it can be called.
static const __EGLapiExports *glvnd;

EGLenum gs_bound_api(void) { return glvnd->getCurrentApi(); }

static int compare_names(const void *name, const void *entry) { return strcmp(name, ((const struct gs_entry_point *)entry)->name); }

static void *get_proc_address(const char *name) {
	const struct gs_entry_point *const lists[] = {
		gs_display_entry_points, gs_config_entry_points, gs_context_entry_points, gs_surface_entry_points,
		gs_window_entry_points, gs_sync_entry_points, gs_image_entry_points,
	};
	const struct gs_entry_point *found = bsearch(name, gs_gl_entry_points, gs_gl_entry_point_count, sizeof *found, compare_names);
	for (size_t i = 0; i < GS_COUNT(lists) && name[0] == 'e'; i++) {
		for (const struct gs_entry_point *entry = lists[i]; entry->name; entry++)
			found = strcmp(entry->name, name) == 0 ? entry : found;
	}
	return found ? (void *)found->function : NULL;
}

static EGLBoolean supports_api(EGLenum api) { return api == EGL_OPENGL_ES_API; }

static const char *get_vendor_string(int name) { return name == __EGL_VENDOR_STRING_PLATFORM_EXTENSIONS ? PLATFORMS : NULL; }

// libglvnd does not know the functions of a display's extensions. For each it takes a function from any vendor, which calls
// the one that this returns: that of the display's vendor.
static gs_function find_function(EGLDisplay display, int index) {
	glvnd->threadInit();
	__EGLvendorInfo *vendor = glvnd->getVendorFromDisplay(display);
	const gs_function function = vendor ? glvnd->fetchDispatchEntry(vendor, index) : NULL;
	if (!function)
		glvnd->setEGLError(EGL_BAD_DISPLAY);
	return function && glvnd->setLastVendor(vendor) ? function : NULL;
}

#define DEFINE_DISPATCHER(result, name, parameters, ...) \
	static int index_##name; \
	static result dispatch_##name parameters { \
		const gs_function function = find_function(display, index_##name); \
		return function ? ((__typeof__(dispatch_##name) *)function)(display, __VA_ARGS__) : 0; \
	}
DISPATCHED(DEFINE_DISPATCHER)

#define LIST_DISPATCHER(result, name, parameters, ...) {#name, (gs_function)dispatch_##name, &index_##name},
static const struct dispatcher {
	const char *name;
	gs_function function;
	int *index; // libglvnd sets it under its own lock, before the function can be called
} dispatchers[] = {DISPATCHED(LIST_DISPATCHER)};

static const struct dispatcher *find_dispatcher(const char *name) {
	for (size_t i = 0; i < GS_COUNT(dispatchers); i++) {
		if (strcmp(dispatchers[i].name, name) == 0)
			return &dispatchers[i];
	}
	return NULL;
}

static void *get_dispatch_address(const char *name) {
	const struct dispatcher *found = find_dispatcher(name);
	return found ? (void *)found->function : NULL;
}

static void set_dispatch_index(const char *name, int index) {
	const struct dispatcher *found = find_dispatcher(name);
	if (found)
		*found->index = index;
}

__attribute__((visibility("default"))) EGLBoolean __egl_Main(uint32_t version, const __EGLapiExports *exports, __EGLvendorInfo *vendor, __EGLapiImports *imports) {
	(void)vendor;
	if (EGL_VENDOR_ABI_GET_MAJOR_VERSION(version) != EGL_VENDOR_ABI_MAJOR_VERSION)
		return EGL_FALSE;
	glvnd = exports;
	imports->getPlatformDisplay = gs_get_display;
	imports->getSupportsAPI = supports_api;
	imports->getVendorString = get_vendor_string;
	imports->getProcAddress = get_proc_address;
	imports->getDispatchAddress = get_dispatch_address;
	imports->setDispatchIndex = set_dispatch_index;
	return EGL_TRUE;
}
