// A call that brings data is two commands. The first has the server judge the call, and the data follow in pieces only if it
// succeeds. So the library never reads memory that a wrong call does not have.

#include "context.h"

struct gs_object **gs_buffer_binding(struct gs_context *c, GLenum target) {
	return target == GL_ELEMENT_ARRAY_BUFFER ? &c->vertex_array->array->indices : &c->buffers[gs_enum_buffer_target(target) - 1];
}

void gs_track_buffer(struct gs_context *c, GLenum target, GLuint name) {
	gs_assign(gs_buffer_binding(c, target), gs_find_or_add(c, GS_BUFFER, name));
}

static void drop_shadow(struct gs_buffer *buffer) {
	if (!buffer->shadow || buffer->mapping)
		return;
	free(buffer->shadow);
	buffer->shadow = NULL;
}

void gs_track_device_write(struct gs_context *c, GLenum target) {
	struct gs_object *object = *gs_buffer_binding(c, target);
	if (object) {
		object->buffer.version = ++c->link->serial;
		object->buffer.was_read = false;
		drop_shadow(&object->buffer);
	}
}

void gs_track_indexed(struct gs_context *c, GLenum target, GLuint index, GLuint name, GLintptr offset, GLsizeiptr size) {
	gs_track_buffer(c, target, name);
	if (target != GL_TRANSFORM_FEEDBACK_BUFFER)
		return;
	struct gs_object *object = *gs_buffer_binding(c, target);
	gs_set_slot(c->feedback, (struct gs_slot){.index = index, .value = object ? GS_KEY(offset, size) : 0, .object = object});
	gs_track_device_write(c, target);
	if (object)
		object->buffer.captures = true;
}

void gs_write_buffer(struct gs_context *c, GLenum target, GLintptr offset, size_t size, const uint8_t *data) {
	for (size_t done = 0; done < size; done += GS_DATA_BYTES)
		gs_WriteBufferData(c, target, offset + (GLintptr)done, data + done, gs_min(size - done, GS_DATA_BYTES));
	(*gs_buffer_binding(c, target))->buffer.version = ++c->link->serial;
}

// Returns the buffer of a command that has succeeded, or else NULL.
static struct gs_object *accepted(struct gs_context *c, GLenum target) { return gs_succeeded(c->link) ? *gs_buffer_binding(c, target) : NULL; }

void gs_buffer_data(struct gs_context *c, GLenum target, GLsizeiptr size, const void *data, GLenum usage) {
	gs_DefineBuffer(c, target, size, usage, data != NULL);
	struct gs_object *object = accepted(c, target);
	if (!object)
		return;
	struct gs_buffer *buffer = &object->buffer;
	const bool shadowed = buffer->shadow != NULL;
	gs_drop_mapping(buffer);
	drop_shadow(buffer);
	buffer->size = size;
	buffer->shadow = shadowed && size > 0 ? calloc(1, size) : NULL;
	if (buffer->shadow && data)
		memcpy(buffer->shadow, data, size);
	gs_set_slot(object, (struct gs_slot){.value = GS_KEY(size), .bytes = size});
	gs_write_buffer(c, target, 0, data ? size : 0, data);
}

static bool holds(const struct gs_buffer *buffer, GLintptr offset, GLsizeiptr size) {
	return offset >= 0 && size >= 0 && size <= buffer->size - offset;
}

void gs_buffer_sub_data(struct gs_context *c, GLenum target, GLintptr offset, GLsizeiptr size, const void *data) {
	gs_CheckBufferRange(c, target, offset, size);
	struct gs_object *object = accepted(c, target);
	if (!object || !data)
		return;
	if (object->buffer.shadow && holds(&object->buffer, offset, size))
		gs_copy(object->buffer.shadow + offset, data, size);
	gs_write_buffer(c, target, offset, size, data);
}

// An allocation that takes the total to a new step is judged at once, so GL_OUT_OF_MEMORY is seldom reported late.
uint64_t gs_key_growth(struct gs_context *c, const struct gs_slot *replaced, double bytes) {
	const double step = 256 << 10, more = bytes - (replaced ? (double)replaced->bytes : 0), total = (double)c->link->allocated + more;
	if (more <= 0)
		return 0;
	return total < 0x1p62 ? (uint64_t)(total / step) : UINT64_MAX;
}

uint64_t gs_key_buffer(struct gs_context *c, GLenum target) {
	const struct gs_object *object = *gs_buffer_binding(c, target);
	return object ? 1 + object->buffer.access : 0;
}

uint64_t gs_key_buffer_growth(struct gs_context *c, GLenum target, GLsizeiptr size) {
	return GS_KEY(size > GS_MAX_BUFFER_BYTES, gs_key_growth(c, gs_find_slot(*gs_buffer_binding(c, target), 0), (double)size));
}

uint64_t gs_key_range(struct gs_context *c, GLenum target, GLintptr offset, GLsizeiptr size) {
	const struct gs_object *object = *gs_buffer_binding(c, target);
	return GS_KEY(gs_key_buffer(c, target), object && holds(&object->buffer, offset, size));
}

uint64_t gs_key_overlap(struct gs_context *c, GLenum read, GLenum write, GLintptr from, GLintptr to, GLsizeiptr size) {
	return *gs_buffer_binding(c, read) == *gs_buffer_binding(c, write) && from - to < size && to - from < size;
}
