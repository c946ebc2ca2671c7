// The interface through which libglvnd loads the library. It has the library's only exported symbol.

#include <glvnd/libeglabi.h>

#include "display.h"

#define PLATFORMS \
	"EGL_EXT_platform_wayland EGL_EXT_platform_x11 EGL_EXT_platform_xcb EGL_KHR_platform_wayland EGL_KHR_platform_x11 " \
	"EGL_MESA_platform_surfaceless"

// libglvnd sets these under its own lock, before the functions that read them can be called.
static const __EGLapiExports *glvnd;
static int swap_ext_index, swap_khr_index;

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

// libglvnd does not know the functions of a display's extensions. For each it takes a function from any vendor, which finds
// the display's vendor.
static EGLBoolean dispatch_swap(int index, EGLDisplay display, EGLSurface surface, const EGLint *rectangles, EGLint count) {
	glvnd->threadInit();
	__EGLvendorInfo *vendor = glvnd->getVendorFromDisplay(display);
	const gs_function swap = vendor ? glvnd->fetchDispatchEntry(vendor, index) : NULL;
	if (!swap) {
		glvnd->setEGLError(EGL_BAD_DISPLAY);
		return EGL_FALSE;
	}
	return glvnd->setLastVendor(vendor) && ((PFNEGLSWAPBUFFERSWITHDAMAGEKHRPROC)swap)(display, surface, rectangles, count);
}

static EGLBoolean dispatch_swap_ext(EGLDisplay display, EGLSurface surface, const EGLint *rectangles, EGLint count) {
	return dispatch_swap(swap_ext_index, display, surface, rectangles, count);
}

static EGLBoolean dispatch_swap_khr(EGLDisplay display, EGLSurface surface, const EGLint *rectangles, EGLint count) {
	return dispatch_swap(swap_khr_index, display, surface, rectangles, count);
}

static void *get_dispatch_address(const char *name) {
	if (strcmp(name, "eglSwapBuffersWithDamageEXT") == 0)
		return (void *)dispatch_swap_ext;
	return strcmp(name, "eglSwapBuffersWithDamageKHR") == 0 ? (void *)dispatch_swap_khr : NULL;
}

static void set_dispatch_index(const char *name, int index) {
	if (strcmp(name, "eglSwapBuffersWithDamageEXT") == 0)
		swap_ext_index = index;
	else if (strcmp(name, "eglSwapBuffersWithDamageKHR") == 0)
		swap_khr_index = index;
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
