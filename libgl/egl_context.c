// EGL's contexts, and which is current. Each is an OpenGL ES 3.0 context, which EGL allows for a request of 2.0.

#include "display.h"

static _Thread_local struct gs_egl_context *current;

struct request {
	EGLint major, minor;
	bool robust, notifies;
};

struct gs_egl_context *gs_current_context(void) { return current; }

struct gs_egl_context *gs_find_context(const struct gs_display *display, EGLContext handle) {
	struct gs_egl_context *context = display->contexts;
	while (context && context != handle)
		context = context->next;
	return context;
}

// Reports whether a context can have an attribute.
static bool read_attribute(struct request *request, EGLint name, EGLint value) {
	switch (name) {
	case EGL_CONTEXT_MAJOR_VERSION:
		request->major = value;
		return true;
	case EGL_CONTEXT_MINOR_VERSION:
		request->minor = value;
		return true;
	case EGL_CONTEXT_FLAGS_KHR:
		request->robust |= (value & EGL_CONTEXT_OPENGL_ROBUST_ACCESS_BIT_KHR) != 0;
		return (value & ~(EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR | EGL_CONTEXT_OPENGL_ROBUST_ACCESS_BIT_KHR)) == 0;
	case EGL_CONTEXT_OPENGL_DEBUG:
		return value == EGL_TRUE || value == EGL_FALSE;
	case EGL_CONTEXT_OPENGL_ROBUST_ACCESS:
	case EGL_CONTEXT_OPENGL_ROBUST_ACCESS_EXT:
		request->robust = value == EGL_TRUE;
		return value == EGL_TRUE || value == EGL_FALSE;
	case EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY:
	case EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT:
		request->notifies = value == EGL_LOSE_CONTEXT_ON_RESET;
		return value == EGL_LOSE_CONTEXT_ON_RESET || value == EGL_NO_RESET_NOTIFICATION;
	default:
		return false;
	}
}

static EGLint add_context(struct gs_display *display, EGLConfig config, EGLContext share_handle, const EGLint *attributes) {
	struct request request = {.major = 1};
	gs_note_request(gs_bound_api() == EGL_OPENGL_ES_API);
	const struct gs_egl_context *share = gs_find_context(display, share_handle);
	if (config != EGL_NO_CONFIG_KHR && !gs_find_config(display, config))
		return EGL_BAD_CONFIG;
	if (share_handle != EGL_NO_CONTEXT && !share)
		return EGL_BAD_CONTEXT;
	for (const EGLint *pair = attributes; pair && pair[0] != EGL_NONE; pair += 2) {
		if (!read_attribute(&request, pair[0], pair[1]))
			return EGL_BAD_ATTRIBUTE;
	}
	if (gs_bound_api() != EGL_OPENGL_ES_API || (share && share->gl->notifies != request.notifies))
		return EGL_BAD_MATCH;
	if ((request.major != 2 && request.major != 3) || request.minor != 0)
		return request.major == 1 && config != EGL_NO_CONFIG_KHR ? EGL_BAD_CONFIG : EGL_BAD_MATCH;
	struct gs_link *link = gs_display_link(display);
	if (share && share->gl->link != link)
		return EGL_CONTEXT_LOST;
	struct gs_egl_context *context = link ? calloc(1, sizeof *context) : NULL;
	struct gs_context *gl = context ? gs_context_new(link, share ? share->gl : NULL, request.robust, request.notifies) : NULL;
	if (!gl) {
		free(context);
		return EGL_BAD_ALLOC;
	}
	*context = (struct gs_egl_context){.next = display->contexts, .display = display, .config = config, .gl = gl};
	display->contexts = context;
	return EGL_SUCCESS;
}

static EGLContext create_context(EGLDisplay handle, EGLConfig config, EGLContext share, const EGLint *attributes) {
	struct gs_display *display = gs_enter_display(handle);
	if (!display)
		return EGL_NO_CONTEXT;
	const EGLint error = add_context(display, config, share, attributes);
	EGLContext added = display->contexts;
	return gs_leave(error) ? added : EGL_NO_CONTEXT;
}

static void collect(struct gs_egl_context *context) {
	if (context->destroyed && !context->current) {
		gs_context_destroy(context->gl);
		free(context);
	}
}

void gs_destroy_context(struct gs_display *display, struct gs_egl_context *context) {
	struct gs_egl_context **place = &display->contexts;
	while (*place != context)
		place = &(*place)->next;
	*place = context->next;
	context->destroyed = true;
	collect(context);
}

static EGLBoolean destroy_context(EGLDisplay handle, EGLContext context) {
	struct gs_display *display = gs_enter_display(handle);
	if (!display)
		return EGL_FALSE;
	if (!gs_find_context(display, context))
		return gs_leave(EGL_BAD_CONTEXT);
	gs_destroy_context(display, context);
	return gs_leave(EGL_SUCCESS);
}

static void release_current(void) {
	struct gs_egl_context *context = current;
	if (!context)
		return;
	gs_bind_surfaces(context->gl, 0, 0, 0, 0);
	gs_make_current(NULL);
	if (context->draw) {
		context->draw->user = context->read->user = NULL;
		if (context->read != context->draw)
			gs_collect_surface(context->read);
		gs_collect_surface(context->draw);
	}
	context->draw = context->read = NULL;
	context->current = false;
	current = NULL;
	collect(context);
}

// Checks that a context can use a surface, and gives the surface buffers in the context's server.
static EGLint prepare_surface(const struct gs_egl_context *context, struct gs_surface *surface) {
	const struct gs_config *own = context->config, *other = surface->config;
	if (surface->user && surface->user != current)
		return EGL_BAD_ACCESS;
	if (own && (own->color_format != other->color_format || own->depth_format != other->depth_format || own->samples != other->samples))
		return EGL_BAD_MATCH;
	gs_follow_window(surface);
	return surface->link == context->gl->link ? EGL_SUCCESS : gs_define_surface(surface, context->gl->link);
}

static uint64_t hash_buffers(const struct gs_surface *surface) { return GS_KEY(surface->config->id, surface->colorspace); }

static EGLint switch_to(struct gs_egl_context *context, struct gs_surface *draw, struct gs_surface *read) {
	if (context->current && context != current)
		return EGL_BAD_ACCESS;
	EGLint error = gs_is_lost(context->gl->link) ? EGL_CONTEXT_LOST : EGL_SUCCESS;
	if (error == EGL_SUCCESS && draw)
		error = prepare_surface(context, draw);
	if (error == EGL_SUCCESS && read)
		error = prepare_surface(context, read);
	if (error != EGL_SUCCESS || (context == current && draw == context->draw && read == context->read))
		return error;
	release_current();
	current = context;
	context->current = true;
	gs_make_current(context->gl);
	if (!draw || !read)
		return EGL_SUCCESS;
	context->draw = draw;
	context->read = read;
	draw->user = read->user = context;
	gs_bind_surfaces(context->gl, draw->id, hash_buffers(draw), read->id, hash_buffers(read));
	gs_expect_frame(context);
	if (!context->has_had_surface) {
		context->has_had_surface = true;
		gs_Viewport(context->gl, 0, 0, draw->width, draw->height);
		gs_Scissor(context->gl, 0, 0, draw->width, draw->height);
	}
	return EGL_SUCCESS;
}

static EGLBoolean release_thread(void) {
	gs_lock();
	release_current();
	return gs_leave(EGL_SUCCESS);
}

static EGLBoolean make_current(EGLDisplay handle, EGLSurface draw, EGLSurface read, EGLContext context) {
	if (context == EGL_NO_CONTEXT && draw == EGL_NO_SURFACE && read == EGL_NO_SURFACE)
		return release_thread();
	const struct gs_display *display = gs_enter_display(handle);
	if (!display)
		return EGL_FALSE;
	if (context != EGL_NO_CONTEXT && !gs_find_context(display, context))
		return gs_leave(EGL_BAD_CONTEXT);
	if ((draw != EGL_NO_SURFACE && !gs_find_surface(display, draw)) || (read != EGL_NO_SURFACE && !gs_find_surface(display, read)))
		return gs_leave(EGL_BAD_SURFACE);
	if (context == EGL_NO_CONTEXT || (draw == EGL_NO_SURFACE) != (read == EGL_NO_SURFACE))
		return gs_leave(EGL_BAD_MATCH);
	return gs_leave(switch_to(context, draw, read));
}

static EGLBoolean query_context(EGLDisplay handle, EGLContext context_handle, EGLint name, EGLint *value) {
	const struct gs_display *display = gs_enter_display(handle);
	if (!display)
		return EGL_FALSE;
	const struct gs_egl_context *context = gs_find_context(display, context_handle);
	if (!context || !value)
		return gs_leave(context ? EGL_BAD_PARAMETER : EGL_BAD_CONTEXT);
	if (name == EGL_CONFIG_ID)
		*value = context->config ? context->config->id : 0;
	else if (name == EGL_CONTEXT_CLIENT_TYPE)
		*value = EGL_OPENGL_ES_API;
	else if (name == EGL_CONTEXT_CLIENT_VERSION)
		*value = 3;
	else if (name == EGL_RENDER_BUFFER)
		*value = context->draw ? EGL_BACK_BUFFER : EGL_NONE;
	else
		return gs_leave(EGL_BAD_ATTRIBUTE);
	return gs_leave(EGL_SUCCESS);
}

static EGLBoolean wait_client(void) {
	gs_lock();
	if (current)
		gs_finish(current->gl);
	return gs_leave(EGL_SUCCESS);
}

// Nothing but OpenGL draws into a surface's buffers.
static EGLBoolean wait_native(EGLint engine) {
	gs_lock();
	return gs_leave(engine == EGL_CORE_NATIVE_ENGINE ? EGL_SUCCESS : EGL_BAD_PARAMETER);
}

const struct gs_entry_point gs_context_entry_points[] = {
	{"eglCreateContext", (gs_function)create_context},
	{"eglDestroyContext", (gs_function)destroy_context},
	{"eglMakeCurrent", (gs_function)make_current},
	{"eglQueryContext", (gs_function)query_context},
	{"eglReleaseThread", (gs_function)release_thread},
	{"eglWaitClient", (gs_function)wait_client},
	{"eglWaitGL", (gs_function)wait_client},
	{"eglWaitNative", (gs_function)wait_native},
	{NULL, NULL},
};
