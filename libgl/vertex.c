// Vertex arrays, and draws. The arrays that lie in the program's memory are copied at each draw.

#include "context.h"

// The vertices that a draw reads. There are none if first is greater than last.
struct range {
	uint32_t first, last;
};

void gs_track_vertex_array(struct gs_context *c, GLuint name) {
	struct gs_object *object = gs_find(c, GS_VERTEX_ARRAY, name);
	gs_assign(&c->vertex_array, object ? object : c->default_vertex_array);
}

void gs_track_pointer(struct gs_context *c, GLuint index, GLint size, GLenum type, GLsizei stride, GLintptr pointer) {
	struct gs_attribute *attribute = &c->vertex_array->array->attributes[index];
	gs_assign(&attribute->buffer, *gs_buffer_binding(c, GL_ARRAY_BUFFER));
	attribute->pointer = (const uint8_t *)pointer;
	attribute->in_memory = !attribute->buffer && pointer != 0;
	attribute->bytes = size * gs_enum_attribute_type(type);
	attribute->stride = stride ? (GLuint)stride : attribute->bytes;
}

void gs_track_attribute_enabled(struct gs_context *c, GLuint index, GLboolean on) {
	uint32_t *enabled = &c->vertex_array->array->enabled;
	*enabled = on ? *enabled | 1U << index : *enabled & ~(1U << index);
}

void gs_track_divisor(struct gs_context *c, GLuint index, GLuint divisor) { c->vertex_array->array->attributes[index].divisor = divisor; }

void gs_get_pointer(struct gs_context *c, GLuint index, GLenum name, void **pointer) {
	if (index >= GS_ATTRIBUTES || name != GL_VERTEX_ATTRIB_ARRAY_POINTER)
		gs_Raise(c, index >= GS_ATTRIBUTES ? GL_INVALID_VALUE : GL_INVALID_ENUM);
	else if (pointer)
		*pointer = (void *)c->vertex_array->array->attributes[index].pointer;
}

// Returns a bit for each array in the program's memory that a draw reads. An array that the shader does not read may have
// been freed.
static uint32_t arrays_in_memory(struct gs_context *c) {
	const struct gs_vertex_array *array = c->vertex_array->array;
	uint32_t found = 0;
	for (uint32_t rest = array->enabled & gs_describe(c, c->program)->head.attributes; rest; rest &= rest - 1)
		found |= array->attributes[__builtin_ctz(rest)].in_memory ? rest & -rest : 0;
	return found;
}

// Sends some elements to the same places in the server's copy of an array, where they are packed bytes apart.
static bool send_array(struct gs_context *c, GLuint index, const struct gs_attribute *from, size_t packed, struct range range) {
	const uint64_t end = (uint64_t)range.last + 1, most = GS_DATA_BYTES / packed;
	if (end * packed > GS_MAX_BUFFER_BYTES) {
		gs_Raise(c, GL_OUT_OF_MEMORY);
		return false;
	}
	for (size_t first = range.first; first < end; first += most) {
		const size_t count = gs_min(end - first, most);
		uint8_t *to = gs_ClientData(c, index, (GLsizeiptr)(end * packed), (GLintptr)(first * packed), count * packed);
		const uint8_t *element = from->pointer + first * from->stride;
		if (from->stride == packed && from->bytes == packed) {
			memcpy(to, element, count * packed);
			continue;
		}
		for (size_t i = 0; i < count; i++)
			memcpy(to + i * packed, element + i * from->stride, from->bytes);
	}
	return true;
}

static bool send_arrays(struct gs_context *c, uint32_t arrays, struct range vertices, GLsizei instances) {
	for (; arrays; arrays &= arrays - 1) {
		const struct gs_attribute *from = &c->vertex_array->array->attributes[__builtin_ctz(arrays)];
		const struct range range = from->divisor ? (struct range){0, (instances - 1) / from->divisor} : vertices;
		if (!send_array(c, __builtin_ctz(arrays), from, gs_align(from->bytes, 4), range))
			return false;
	}
	return true;
}

static bool draws(GLenum mode, GLsizei count, GLsizei instances) {
	return gs_enum_primitive(mode) && count > 0 && instances > 0 && (int64_t)count * instances <= GS_MAX_DRAW_VERTICES;
}

void gs_draw_arrays(struct gs_context *c, GLenum mode, GLint first, GLsizei count, GLsizei instances) {
	const uint32_t arrays = first >= 0 && draws(mode, count, instances) ? arrays_in_memory(c) : 0;
	if (!send_arrays(c, arrays, (struct range){first, (uint32_t)first + count - 1}, instances))
		return;
	gs_DrawVertices(c, mode, first, count, instances);
	if (gs_is_capturing(c))
		c->feedback->feedback.history = GS_KEY(c->feedback->feedback.history, gs_key_draw(c, mode, count, instances));
}

static struct range scan_indices(struct gs_context *c, const uint8_t *indices, GLsizei count, size_t each) {
	const uint32_t restart = UINT32_MAX >> (32 - 8 * each);
	const bool restarts = gs_is_enabled(c, GL_PRIMITIVE_RESTART_FIXED_INDEX);
	struct range range = {UINT32_MAX, 0};
	for (const uint8_t *at = indices; at < indices + count * each; at += each) {
		uint32_t index = at[0];
		for (size_t i = 1; i < each; i++)
			index |= (uint32_t)at[i] << 8 * i;
		if (index == restart && restarts)
			continue;
		range.first = index < range.first ? index : range.first;
		range.last = index > range.last ? index : range.last;
	}
	return range;
}

static struct range ask_for_indices(struct gs_context *c, GLsizei count, GLenum type, GLintptr offset) {
	struct range range = {UINT32_MAX, 0};
	struct gs_result result = gs_IndexRange(c, count, type, offset);
	gs_take(&result, &range, sizeof range);
	return range;
}

void gs_draw_elements(struct gs_context *c, GLenum mode, GLsizei count, GLenum type, const void *indices, GLsizei instances) {
	const GLuint each = gs_enum_index_type(type);
	const bool in_memory = !c->vertex_array->array->indices;
	if (in_memory && !indices && count > 0)
		count = 0;
	if (each && draws(mode, count, instances)) {
		const struct gs_attribute from = {.pointer = indices, .bytes = each, .stride = each};
		const uint32_t arrays = arrays_in_memory(c);
		struct range range = {0};
		if (arrays)
			range = in_memory ? scan_indices(c, indices, count, each) : ask_for_indices(c, count, type, (GLintptr)indices);
		if (!send_arrays(c, arrays, range, instances) || (in_memory && !send_array(c, GS_ATTRIBUTES, &from, each, (struct range){0, count - 1})))
			return;
	}
	gs_DrawIndices(c, mode, count, type, in_memory ? 0 : (GLintptr)indices, instances);
}

uint64_t gs_key_pointer(struct gs_context *c, GLintptr pointer) {
	return c->vertex_array->name != 0 && !*gs_buffer_binding(c, GL_ARRAY_BUFFER) && pointer != 0;
}

uint64_t gs_key_indices(struct gs_context *c) {
	const struct gs_object *indices = c->vertex_array->array->indices;
	return GS_KEY(indices->buffer.captures ? ++c->link->serial : indices->buffer.version, gs_is_enabled(c, GL_PRIMITIVE_RESTART_FIXED_INDEX));
}

uint64_t gs_key_draw(struct gs_context *c, GLenum mode, GLsizei count, GLsizei instances) {
	const struct gs_vertex_array *array = c->vertex_array->array;
	bool mapped = false;
	for (uint32_t rest = array->enabled; rest; rest &= rest - 1) {
		const struct gs_object *object = array->attributes[__builtin_ctz(rest)].buffer;
		mapped |= object && object->buffer.mapping;
	}
	const uint64_t program = gs_describe(c, c->program)->link;
	const uint64_t capture = gs_is_capturing(c) ? GS_KEY(gs_key_feedback(c), mode, count, instances) : 0;
	const uint64_t framebuffer = gs_key_framebuffer(c, GL_DRAW_FRAMEBUFFER), samplers = gs_shape(c->program);
	return GS_KEY(framebuffer, program, samplers, mapped, capture, (int64_t)count * instances > GS_MAX_DRAW_VERTICES);
}
