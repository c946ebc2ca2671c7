// The interface through which libglvnd loads the library. It has the library's only exported symbol.

#include <glvnd/libeglabi.h>

#include "display.h"

static int compare_names(const void *name, const void *entry) { return strcmp(name, ((const struct gs_entry_point *)entry)->name); }

static void *get_proc_address(const char *name) {
	const struct gs_entry_point *const lists[] = {gs_display_entry_points, gs_config_entry_points, gs_context_entry_points, gs_surface_entry_points};
	const struct gs_entry_point *found = bsearch(name, gs_gl_entry_points, gs_gl_entry_point_count, sizeof *found, compare_names);
	for (size_t i = 0; i < GS_COUNT(lists) && name[0] == 'e'; i++) {
		for (const struct gs_entry_point *entry = lists[i]; entry->name; entry++)
			found = strcmp(entry->name, name) == 0 ? entry : found;
	}
	return found ? (void *)found->function : NULL;
}

static EGLBoolean supports_api(EGLenum api) { return api == EGL_OPENGL_ES_API; }

static const char *get_vendor_string(int name) { return name == __EGL_VENDOR_STRING_PLATFORM_EXTENSIONS ? "EGL_MESA_platform_surfaceless" : NULL; }

// None of the display's extensions has a function of its own, so there is nothing to dispatch.
static void *get_dispatch_address(const char *name) {
	(void)name;
	return NULL;
}

static void set_dispatch_index(const char *name, int index) {
	(void)name;
	(void)index;
}

__attribute__((visibility("default"))) EGLBoolean __egl_Main(uint32_t version, const __EGLapiExports *exports, __EGLvendorInfo *vendor, __EGLapiImports *imports) {
	(void)exports;
	(void)vendor;
	if (EGL_VENDOR_ABI_GET_MAJOR_VERSION(version) != EGL_VENDOR_ABI_MAJOR_VERSION)
		return EGL_FALSE;
	imports->getPlatformDisplay = gs_get_display;
	imports->getSupportsAPI = supports_api;
	imports->getVendorString = get_vendor_string;
	imports->getProcAddress = get_proc_address;
	imports->getDispatchAddress = get_dispatch_address;
	imports->setDispatchIndex = set_dispatch_index;
	return EGL_TRUE;
}
