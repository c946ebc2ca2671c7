// The server does all commands in one order, and counts the fences that have passed in shared memory. So a sync object is a
// serial number, which is polled with no round trip, and there is nothing for glWaitSync to wait for.

#include "context.h"

uint32_t gs_insert_fence(struct gs_link *link) {
	gs_Fence(link, ++link->fences);
	return link->fences;
}

static bool passes(struct gs_link *link, uint32_t serial, uint64_t timeout) { return gs_wait(link, &link->status->fences, serial, timeout); }

void gs_flush(struct gs_context *c) { gs_submit(c->link); }

void gs_finish(struct gs_context *c) { passes(c->link, gs_insert_fence(c->link), UINT64_MAX); }

GLsync gs_fence_sync(struct gs_context *c, GLenum condition, GLbitfield flags) {
	if (condition != GL_SYNC_GPU_COMMANDS_COMPLETE || flags != 0) {
		gs_Raise(c, condition != GL_SYNC_GPU_COMMANDS_COMPLETE ? GL_INVALID_ENUM : GL_INVALID_VALUE);
		return NULL;
	}
	struct gs_object *object = gs_names_add(gs_names_of(c, GS_SYNC), c->link, GS_SYNC, 0);
	if (object)
		object->fence = gs_insert_fence(c->link);
	return (GLsync)(uintptr_t)gs_name_of(object);
}

static struct gs_object *find(struct gs_context *c, GLsync sync) {
	return (uintptr_t)sync <= UINT32_MAX ? gs_find(c, GS_SYNC, (GLuint)(uintptr_t)sync) : NULL;
}

// Returns a sync object, or raises GL_INVALID_VALUE if there is none or the call's other arguments are not valid.
static struct gs_object *checked(struct gs_context *c, GLsync sync, bool valid) {
	struct gs_object *object = valid ? find(c, sync) : NULL;
	if (!object)
		gs_Raise(c, GL_INVALID_VALUE);
	return object;
}

void gs_delete_sync(struct gs_context *c, GLsync sync) {
	if (sync && checked(c, sync, true))
		gs_names_remove(gs_names_of(c, GS_SYNC), (GLuint)(uintptr_t)sync);
}

GLboolean gs_is_sync(struct gs_context *c, GLsync sync) { return find(c, sync) != NULL; }

GLenum gs_client_wait_sync(struct gs_context *c, GLsync sync, GLbitfield flags, GLuint64 timeout) {
	if (gs_fails_as_lost(c))
		return GL_ALREADY_SIGNALED;
	const struct gs_object *object = checked(c, sync, (flags & ~GL_SYNC_FLUSH_COMMANDS_BIT) == 0);
	if (!object)
		return GL_WAIT_FAILED;
	if (passes(c->link, object->fence, 0))
		return GL_ALREADY_SIGNALED;
	return timeout > 0 && passes(c->link, object->fence, timeout) ? GL_CONDITION_SATISFIED : GL_TIMEOUT_EXPIRED;
}

void gs_wait_sync(struct gs_context *c, GLsync sync, GLbitfield flags, GLuint64 timeout) {
	checked(c, sync, flags == 0 && timeout == GL_TIMEOUT_IGNORED);
}

// Returns -1 for a name that is unknown.
static GLint property(struct gs_context *c, const struct gs_object *sync, GLenum name) {
	switch (name) {
	case GL_OBJECT_TYPE:
		return GL_SYNC_FENCE;
	case GL_SYNC_CONDITION:
		return GL_SYNC_GPU_COMMANDS_COMPLETE;
	case GL_SYNC_FLAGS:
		return 0;
	case GL_SYNC_STATUS:
		return !sync || passes(c->link, sync->fence, 0) ? GL_SIGNALED : GL_UNSIGNALED;
	default:
		gs_Raise(c, GL_INVALID_ENUM);
		return -1;
	}
}

void gs_get_sync(struct gs_context *c, GLsync sync, GLenum name, GLsizei room, GLsizei *length, GLint *values) {
	const bool lost = gs_fails_as_lost(c);
	const struct gs_object *object = lost ? NULL : checked(c, sync, room >= 0);
	const GLint value = object || (lost && name == GL_SYNC_STATUS) ? property(c, object, name) : -1;
	if (value >= 0 && room > 0 && values)
		*values = value;
	if (value >= 0 && length)
		*length = room > 0;
}
