// A mapped buffer is memory of the library's, which is sent when it is flushed or unmapped.
//
// A program that maps without invalidating may write only some bytes, so the library must read the rest. If a buffer is
// mapped so twice, the library keeps a shadow of all its bytes, and makes no further round trips for it.

#include "context.h"

static uint8_t *read_buffer(struct gs_context *c, GLenum target, GLintptr offset, size_t size) {
	uint8_t *memory = size > 0 ? malloc(size) : NULL;
	for (size_t done = 0; memory && done < size; done += GS_RING_BYTES) {
		const size_t piece = gs_min(size - done, GS_RING_BYTES);
		struct gs_result result = gs_ReadBufferData(c, target, offset + (GLintptr)done, (GLsizei)piece);
		if (gs_take(&result, memory + done, piece) < piece) {
			free(memory);
			return NULL;
		}
	}
	return memory;
}

static uint8_t *memory_for(struct gs_context *c, GLenum target, struct gs_buffer *buffer, GLintptr offset, GLsizeiptr length, GLbitfield access) {
	const bool keeps = !(access & (GL_MAP_INVALIDATE_RANGE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT));
	if (length > buffer->size - offset) // An allocation has failed.
		return NULL;
	if (keeps && buffer->was_read && !buffer->shadow && !buffer->captures)
		buffer->shadow = read_buffer(c, target, 0, buffer->size);
	if (buffer->shadow)
		return buffer->shadow + offset;
	buffer->was_read |= keeps && (access & GL_MAP_WRITE_BIT);
	return keeps ? read_buffer(c, target, offset, length) : calloc(1, length);
}

void *gs_map_range(struct gs_context *c, GLenum target, GLintptr offset, GLsizeiptr length, GLbitfield access) {
	gs_MapBufferRange(c, target, offset, length, access);
	struct gs_object *object = gs_succeeded(c->link) ? *gs_buffer_binding(c, target) : NULL;
	if (!object)
		return NULL;
	struct gs_buffer *buffer = &object->buffer;
	buffer->mapping = memory_for(c, target, buffer, offset, length, access);
	if (!buffer->mapping) {
		gs_Raise(c, GL_OUT_OF_MEMORY);
		gs_UnmapBuffer(c, target);
		return NULL;
	}
	buffer->offset = offset;
	buffer->length = length;
	buffer->access = access;
	return buffer->mapping;
}

void *gs_map_buffer(struct gs_context *c, GLenum target, GLenum access) {
	if (access != GL_WRITE_ONLY || !gs_enum_buffer_target(target)) {
		gs_Raise(c, GL_INVALID_ENUM);
		return NULL;
	}
	const struct gs_object *object = *gs_buffer_binding(c, target);
	return gs_map_range(c, target, 0, object ? object->buffer.size : 0, GL_MAP_WRITE_BIT);
}

void gs_flush_mapping(struct gs_context *c, GLenum target, GLintptr offset, GLsizeiptr length) {
	const struct gs_object *object = *gs_buffer_binding(c, target);
	if (object && length <= object->buffer.length - offset)
		gs_write_buffer(c, target, object->buffer.offset + offset, length, object->buffer.mapping + offset);
}

void gs_drop_mapping(struct gs_buffer *buffer) {
	if (!buffer->shadow)
		free(buffer->mapping);
	if (buffer->captures) {
		free(buffer->shadow);
		buffer->shadow = NULL;
	}
	buffer->mapping = NULL;
	buffer->offset = buffer->length = buffer->access = 0;
}

GLboolean gs_unmap(struct gs_context *c, GLenum target) {
	gs_UnmapBuffer(c, target);
	struct gs_object *object = gs_succeeded(c->link) ? *gs_buffer_binding(c, target) : NULL;
	if (!object)
		return GL_FALSE;
	if ((object->buffer.access & (GL_MAP_WRITE_BIT | GL_MAP_FLUSH_EXPLICIT_BIT)) == GL_MAP_WRITE_BIT)
		gs_flush_mapping(c, target, 0, object->buffer.length);
	gs_drop_mapping(&object->buffer);
	return GL_TRUE;
}

void gs_get_mapping(struct gs_context *c, GLenum target, GLenum name, void **pointer) {
	if (!gs_enum_buffer_target(target) || name != GL_BUFFER_MAP_POINTER)
		gs_Raise(c, GL_INVALID_ENUM);
	else if (!*gs_buffer_binding(c, target))
		gs_Raise(c, GL_INVALID_OPERATION);
	else if (pointer)
		*pointer = (*gs_buffer_binding(c, target))->buffer.mapping;
}

uint64_t gs_key_flush(struct gs_context *c, GLenum target, GLintptr offset, GLsizeiptr length) {
	const struct gs_object *object = *gs_buffer_binding(c, target);
	return GS_KEY(gs_key_buffer(c, target), object && length <= object->buffer.length - offset);
}
