// EGL's fences, which are the same serial numbers as OpenGL's.

#include "display.h"

struct gs_sync {
	struct gs_sync *next;
	struct gs_link *link;
	uint32_t fence;
};

static EGLint add_fence(struct gs_display *display, EGLenum type, const EGLAttrib *attributes) {
	const struct gs_egl_context *context = gs_current_context();
	if (type != EGL_SYNC_FENCE)
		return type == EGL_SYNC_CL_EVENT ? EGL_BAD_ATTRIBUTE : EGL_BAD_PARAMETER; // No OpenCL event is valid here.
	if (attributes && attributes[0] != EGL_NONE)
		return EGL_BAD_ATTRIBUTE;
	if (!context || context->display != display)
		return EGL_BAD_MATCH;
	struct gs_sync *sync = malloc(sizeof *sync);
	if (!sync)
		return EGL_BAD_ALLOC;
	struct gs_link *link = context->gl->link;
	link->refs++;
	*sync = (struct gs_sync){display->syncs, link, gs_insert_fence(link)};
	display->syncs = sync;
	return EGL_SUCCESS;
}

static EGLSync create_sync(EGLDisplay handle, EGLenum type, const EGLAttrib *attributes) {
	struct gs_display *display = gs_enter_display(handle);
	if (!display)
		return EGL_NO_SYNC;
	const EGLint error = add_fence(display, type, attributes);
	EGLSync added = display->syncs;
	return gs_leave(error) ? added : EGL_NO_SYNC;
}

// Is gs_enter_display for a function that takes a sync object. Returns the place in the list that refers to it.
static struct gs_sync **enter(EGLDisplay handle, EGLSync sync) {
	struct gs_display *display = gs_enter_display(handle);
	if (!display)
		return NULL;
	struct gs_sync **place = &display->syncs;
	while (*place && *place != sync)
		place = &(*place)->next;
	if (*place)
		return place;
	gs_leave(EGL_BAD_PARAMETER);
	return NULL;
}

void gs_destroy_sync(struct gs_sync **place) {
	struct gs_sync *sync = *place;
	*place = sync->next;
	gs_link_release(sync->link);
	free(sync);
}

static EGLBoolean destroy_sync(EGLDisplay display, EGLSync sync) {
	struct gs_sync **place = enter(display, sync);
	if (!place)
		return EGL_FALSE;
	gs_destroy_sync(place);
	return gs_leave(EGL_SUCCESS);
}

// Another thread may destroy the sync object during the wait.
static bool passes(const struct gs_sync *sync, EGLTime timeout) {
	struct gs_link *link = sync->link;
	link->refs++;
	const bool passed = gs_wait(link, &link->status->fences, sync->fence, timeout);
	gs_link_release(link);
	return passed;
}

static EGLint client_wait_sync(EGLDisplay display, EGLSync sync, EGLint flags, EGLTime timeout) {
	(void)flags; // A wait always flushes.
	if (!enter(display, sync))
		return EGL_FALSE;
	const bool passed = passes(sync, timeout);
	gs_leave(EGL_SUCCESS);
	return passed ? EGL_CONDITION_SATISFIED : EGL_TIMEOUT_EXPIRED;
}

// The server does all of a process's commands in one order.
static EGLBoolean wait_sync(EGLDisplay display, EGLSync sync, EGLint flags) {
	if (!enter(display, sync))
		return EGL_FALSE;
	const struct gs_egl_context *context = gs_current_context();
	if (!context || context->display != display)
		return gs_leave(EGL_BAD_MATCH);
	return gs_leave(flags == 0 ? EGL_SUCCESS : EGL_BAD_PARAMETER);
}

static EGLBoolean get_sync_attrib(EGLDisplay display, EGLSync sync, EGLint name, EGLAttrib *value) {
	if (!enter(display, sync))
		return EGL_FALSE;
	if (!value)
		return gs_leave(EGL_BAD_PARAMETER);
	if (name == EGL_SYNC_TYPE)
		*value = EGL_SYNC_FENCE;
	else if (name == EGL_SYNC_CONDITION)
		*value = EGL_SYNC_PRIOR_COMMANDS_COMPLETE;
	else if (name == EGL_SYNC_STATUS)
		*value = passes(sync, 0) ? EGL_SIGNALED : EGL_UNSIGNALED;
	else
		return gs_leave(EGL_BAD_ATTRIBUTE);
	return gs_leave(EGL_SUCCESS);
}

const struct gs_entry_point gs_sync_entry_points[] = {
	{"eglClientWaitSync", (gs_function)client_wait_sync},
	{"eglCreateSync", (gs_function)create_sync},
	{"eglDestroySync", (gs_function)destroy_sync},
	{"eglGetSyncAttrib", (gs_function)get_sync_attrib},
	{"eglWaitSync", (gs_function)wait_sync},
	{NULL, NULL},
};
