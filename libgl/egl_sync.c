// EGL's fences, which are the same serial numbers as OpenGL's, and its reusable sync objects, which only threads signal.

#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "display.h"

struct gs_sync {
	struct gs_sync *next;
	unsigned refs;        // the list's, and one for each thread that waits
	struct gs_link *link; // NULL if it is reusable
	uint32_t fence;
	bool signalled;           // if it is reusable
	_Atomic uint32_t signals; // so far; a futex
};

static EGLint add_sync(struct gs_display *display, bool is_fence) {
	const struct gs_egl_context *context = gs_current_context();
	if (is_fence && (!context || context->display != display))
		return EGL_BAD_MATCH;
	struct gs_sync *sync = malloc(sizeof *sync);
	if (!sync)
		return EGL_BAD_ALLOC;
	*sync = (struct gs_sync){.next = display->syncs, .refs = 1};
	if (is_fence) {
		sync->link = context->gl->link;
		sync->link->refs++;
		sync->fence = gs_insert_fence(sync->link);
	}
	display->syncs = sync;
	return EGL_SUCCESS;
}

static EGLSync create(EGLDisplay handle, EGLenum type, bool has_attributes, EGLint unknown_type_error) {
	struct gs_display *display = gs_enter_display(handle);
	if (!display)
		return EGL_NO_SYNC;
	EGLint error = unknown_type_error;
	if (type == EGL_SYNC_FENCE || type == EGL_SYNC_REUSABLE_KHR)
		error = has_attributes ? EGL_BAD_ATTRIBUTE : add_sync(display, type == EGL_SYNC_FENCE);
	EGLSync added = display->syncs;
	return gs_leave(error) ? added : EGL_NO_SYNC;
}

// No OpenCL event is valid here.
static EGLSync create_sync(EGLDisplay display, EGLenum type, const EGLAttrib *attributes) {
	return create(display, type, attributes && attributes[0] != EGL_NONE, type == EGL_SYNC_CL_EVENT ? EGL_BAD_ATTRIBUTE : EGL_BAD_PARAMETER);
}

static EGLSync create_sync_khr(EGLDisplay display, EGLenum type, const EGLint *attributes) {
	return create(display, type, attributes && attributes[0] != EGL_NONE, EGL_BAD_ATTRIBUTE);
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

static void release(struct gs_sync *sync) {
	if (--sync->refs == 0) {
		gs_link_release(sync->link);
		free(sync);
	}
}

static void wake(struct gs_sync *sync) {
	sync->signals++;
	if (!sync->link)
		syscall(SYS_futex, &sync->signals, FUTEX_WAKE_PRIVATE, INT32_MAX, NULL, NULL, 0);
}

void gs_destroy_sync(struct gs_sync **place) {
	struct gs_sync *sync = *place;
	*place = sync->next;
	wake(sync);
	release(sync);
}

static EGLBoolean destroy_sync(EGLDisplay display, EGLSync sync) {
	struct gs_sync **place = enter(display, sync);
	if (!place)
		return EGL_FALSE;
	gs_destroy_sync(place);
	return gs_leave(EGL_SUCCESS);
}

static EGLBoolean signal_sync(EGLDisplay display, EGLSync handle, EGLenum mode) {
	struct gs_sync *sync = handle;
	if (!enter(display, sync))
		return EGL_FALSE;
	if (sync->link)
		return gs_leave(EGL_BAD_MATCH);
	if (mode != EGL_SIGNALED && mode != EGL_UNSIGNALED)
		return gs_leave(EGL_BAD_ATTRIBUTE);
	sync->signalled = mode == EGL_SIGNALED;
	if (sync->signalled)
		wake(sync);
	return gs_leave(EGL_SUCCESS);
}

// A signal ends the wait even if the sync object is unsignalled again before the thread runs.
static bool await_signal(struct gs_sync *sync, EGLTime timeout) {
	const uint64_t second = 1000000000, began = gs_now();
	const uint32_t seen = sync->signals;
	while (!sync->signalled && sync->signals == seen) {
		const uint64_t waited = gs_now() - began;
		if (waited >= timeout)
			return false;
		const struct timespec pause = {(time_t)((timeout - waited) / second), (long)((timeout - waited) % second)};
		gs_unlock();
		syscall(SYS_futex, &sync->signals, FUTEX_WAIT_PRIVATE, seen, &pause, NULL, 0);
		gs_lock();
	}
	return true;
}

// Another thread may destroy the sync object during the wait.
static bool passes(struct gs_sync *sync, EGLTime timeout) {
	sync->refs++;
	const bool passed = sync->link ? gs_wait(sync->link, &sync->link->status->fences, sync->fence, timeout) : await_signal(sync, timeout);
	release(sync);
	return passed;
}

static EGLint client_wait_sync(EGLDisplay display, EGLSync sync, EGLint flags, EGLTime timeout) {
	if (!enter(display, sync))
		return EGL_FALSE;
	if (flags & EGL_SYNC_FLUSH_COMMANDS_BIT && gs_current_context())
		gs_flush(gs_current_context()->gl);
	const bool passed = passes(sync, timeout);
	gs_leave(EGL_SUCCESS);
	return passed ? EGL_CONDITION_SATISFIED : EGL_TIMEOUT_EXPIRED;
}

// The server does all of a process's commands in one order, so a fence needs no wait. For a signal the thread waits in its place.
static EGLBoolean wait_sync(EGLDisplay display, EGLSync sync, EGLint flags) {
	if (!enter(display, sync))
		return EGL_FALSE;
	const struct gs_egl_context *context = gs_current_context();
	if (!context || context->display != display)
		return gs_leave(EGL_BAD_MATCH);
	if (flags != 0)
		return gs_leave(EGL_BAD_PARAMETER);
	if (!((struct gs_sync *)sync)->link)
		passes(sync, EGL_FOREVER);
	return gs_leave(EGL_SUCCESS);
}

static EGLBoolean get_sync_attrib(EGLDisplay display, EGLSync sync, EGLint name, EGLAttrib *value) {
	if (!enter(display, sync))
		return EGL_FALSE;
	if (!value)
		return gs_leave(EGL_BAD_PARAMETER);
	const bool is_fence = ((struct gs_sync *)sync)->link;
	if (name == EGL_SYNC_CONDITION && !is_fence)
		return gs_leave(EGL_BAD_MATCH);
	if (name == EGL_SYNC_TYPE)
		*value = is_fence ? EGL_SYNC_FENCE : EGL_SYNC_REUSABLE_KHR;
	else if (name == EGL_SYNC_CONDITION)
		*value = EGL_SYNC_PRIOR_COMMANDS_COMPLETE;
	else if (name == EGL_SYNC_STATUS)
		*value = passes(sync, 0) ? EGL_SIGNALED : EGL_UNSIGNALED;
	else
		return gs_leave(EGL_BAD_ATTRIBUTE);
	return gs_leave(EGL_SUCCESS);
}

static EGLBoolean get_sync_attrib_khr(EGLDisplay display, EGLSync sync, EGLint name, EGLint *value) {
	EGLAttrib wide = 0;
	const EGLBoolean found = get_sync_attrib(display, sync, name, value ? &wide : NULL);
	if (found && value)
		*value = (EGLint)wide;
	return found;
}

const struct gs_entry_point gs_sync_entry_points[] = {
	{"eglClientWaitSync", (gs_function)client_wait_sync},
	{"eglClientWaitSyncKHR", (gs_function)client_wait_sync},
	{"eglCreateSync", (gs_function)create_sync},
	{"eglCreateSyncKHR", (gs_function)create_sync_khr},
	{"eglDestroySync", (gs_function)destroy_sync},
	{"eglDestroySyncKHR", (gs_function)destroy_sync},
	{"eglGetSyncAttrib", (gs_function)get_sync_attrib},
	{"eglGetSyncAttribKHR", (gs_function)get_sync_attrib_khr},
	{"eglSignalSyncKHR", (gs_function)signal_sync},
	{"eglWaitSync", (gs_function)wait_sync},
	{"eglWaitSyncKHR", (gs_function)wait_sync},
	{NULL, NULL},
};
