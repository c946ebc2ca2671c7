// Code generated from protocol/glstream/calls.txt. DO NOT EDIT.

#include "context.h"

void gs_CreateContext(struct gs_link *link, GLuint id, GLuint share, GLboolean robust, GLboolean notifies) {
	gs_predict(link, GS_UNKNOWN);
	gs_write(link, 0, GS_WORDS(1, id, share, robust, notifies), 0);
}

void gs_DestroyContext(struct gs_link *link, GLuint id) {
	gs_predict(link, GS_CERTAIN);
	gs_write(link, 0, GS_WORDS(2, id), 0);
}

void gs_UseContext(struct gs_link *link, GLuint id) {
	gs_predict(link, GS_CERTAIN);
	gs_write(link, 0, GS_WORDS(3, id), 0);
}

void gs_BindSurfaces(struct gs_context *c, GLuint draw, GLuint read) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_CERTAIN);
	gs_write(link, c->id, GS_WORDS(4, draw, read), 0);
}

void gs_DefineSurface(struct gs_link *link, GLuint id, GLsizei width, GLsizei height, GLenum color, GLenum depth, GLsizei samples) {
	gs_predict(link, GS_UNKNOWN);
	gs_write(link, 0, GS_WORDS(5, id, width, height, color, depth, samples), 0);
}

void gs_DestroySurface(struct gs_link *link, GLuint id) {
	gs_predict(link, GS_CERTAIN);
	gs_write(link, 0, GS_WORDS(6, id), 0);
}

void gs_ReadSurface(struct gs_link *link, GLuint id, GLint x, GLint y, GLsizei width, GLsizei height, GLuint memory, GLintptr offset, GLsizei stride, GLuint serial) {
	gs_predict(link, GS_CERTAIN);
	gs_write(link, 0, GS_WORDS(7, id, x, y, width, height, memory, GS_LONG(offset), stride, serial), 0);
}

void gs_DetachMemory(struct gs_link *link, GLuint memory) {
	gs_predict(link, GS_CERTAIN);
	gs_write(link, 0, GS_WORDS(8, memory), 0);
}

void gs_Fence(struct gs_link *link, GLuint serial) {
	gs_predict(link, GS_CERTAIN);
	gs_write(link, 0, GS_WORDS(9, serial), 0);
}

struct gs_result gs_MoreResult(struct gs_link *link) {
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, 0, GS_WORDS(10), 0);
		gs_ask(link, key, &result);
	}
	return result;
}

GLenum gs_CreateEGLImage(struct gs_context *c, GLuint id, GLenum target, GLuint name, GLint level, GLint layer) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(11, id, target, name, level, layer), 0);
		gs_ask(link, key, &result);
	}
	GLenum value = GL_OUT_OF_MEMORY;
	gs_take(&result, &value, sizeof value);
	return value;
}

void gs_DestroyEGLImage(struct gs_link *link, GLuint id) {
	gs_predict(link, GS_CERTAIN);
	gs_write(link, 0, GS_WORDS(12, id), 0);
}

void gs_AdoptEGLImage(struct gs_context *c, GLenum target, GLuint id) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(13, target, id), 0);
	if (gs_succeeded(link))
		gs_track_egl_image(c, target, id);
}

void gs_Raise(struct gs_context *c, GLenum error) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(14, error), 0);
}

GLenum gs_GetError(struct gs_context *c) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(15), 0);
		gs_ask(link, key, &result);
	}
	GLenum value = 0;
	gs_take(&result, &value, sizeof value);
	return value;
}

void gs_GenName(struct gs_context *c, GLuint kind, GLuint name) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_CERTAIN);
	gs_write(link, c->id, GS_WORDS(16, kind, name), 0);
}

void gs_DeleteName(struct gs_context *c, GLuint kind, GLuint name) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_CERTAIN);
	gs_write(link, c->id, GS_WORDS(17, kind, name), 0);
}

GLboolean gs_IsName(struct gs_context *c, GLuint kind, GLuint name) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(18, kind, name), 0);
		gs_ask(link, key, &result);
	}
	GLboolean value = 0;
	gs_take(&result, &value, sizeof value);
	return value;
}

void gs_SetEnabled(struct gs_context *c, GLenum cap, GLboolean on) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_capability(cap) ? GS_CERTAIN : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(19, cap, on), 0);
	if (gs_succeeded(link))
		gs_track_enabled(c, cap, on);
}

void gs_BlendColor(struct gs_context *c, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_CERTAIN);
	gs_write(link, c->id, GS_WORDS(20, gs_float_bits(red), gs_float_bits(green), gs_float_bits(blue), gs_float_bits(alpha)), 0);
}

void gs_BlendEquationSeparate(struct gs_context *c, GLenum modeRGB, GLenum modeAlpha) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_blend_equation(modeRGB) && gs_enum_blend_equation(modeAlpha) ? GS_CERTAIN : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(21, modeRGB, modeAlpha), 0);
	if (gs_succeeded(link))
		gs_track_blend_equation(c, modeRGB, modeAlpha);
}

void gs_BlendFuncSeparate(struct gs_context *c, GLenum sfactorRGB, GLenum dfactorRGB, GLenum sfactorAlpha, GLenum dfactorAlpha) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_blend_factor(sfactorRGB) && gs_enum_blend_factor(dfactorRGB) && gs_enum_blend_factor(sfactorAlpha) && gs_enum_blend_factor(dfactorAlpha) ? GS_CERTAIN : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(22, sfactorRGB, dfactorRGB, sfactorAlpha, dfactorAlpha), 0);
	if (gs_succeeded(link))
		gs_track_blend_func(c, sfactorRGB, dfactorRGB, sfactorAlpha, dfactorAlpha);
}

void gs_ClearColor(struct gs_context *c, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_CERTAIN);
	gs_write(link, c->id, GS_WORDS(23, gs_float_bits(red), gs_float_bits(green), gs_float_bits(blue), gs_float_bits(alpha)), 0);
}

void gs_ClearDepthf(struct gs_context *c, GLfloat d) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_CERTAIN);
	gs_write(link, c->id, GS_WORDS(24, gs_float_bits(d)), 0);
}

void gs_ClearStencil(struct gs_context *c, GLint s) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_CERTAIN);
	gs_write(link, c->id, GS_WORDS(25, s), 0);
}

void gs_ColorMask(struct gs_context *c, GLboolean red, GLboolean green, GLboolean blue, GLboolean alpha) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_CERTAIN);
	gs_write(link, c->id, GS_WORDS(26, red, green, blue, alpha), 0);
}

void gs_CullFace(struct gs_context *c, GLenum mode) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_faces(mode) ? GS_CERTAIN : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(27, mode), 0);
}

void gs_DepthFunc(struct gs_context *c, GLenum func) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_comparison(func) ? GS_CERTAIN : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(28, func), 0);
}

void gs_DepthMask(struct gs_context *c, GLboolean flag) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_CERTAIN);
	gs_write(link, c->id, GS_WORDS(29, flag), 0);
}

void gs_DepthRangef(struct gs_context *c, GLfloat n, GLfloat f) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_CERTAIN);
	gs_write(link, c->id, GS_WORDS(30, gs_float_bits(n), gs_float_bits(f)), 0);
}

void gs_FrontFace(struct gs_context *c, GLenum mode) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_winding(mode) ? GS_CERTAIN : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(31, mode), 0);
}

void gs_Hint(struct gs_context *c, GLenum target, GLenum mode) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_hint(target) && gs_enum_hint_mode(mode) ? GS_CERTAIN : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(32, target, mode), 0);
}

void gs_LineWidth(struct gs_context *c, GLfloat width) {
	struct gs_link *link = c->link;
	gs_predict(link, width > 0 ? GS_CERTAIN : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(33, gs_float_bits(width)), 0);
}

void gs_PolygonOffset(struct gs_context *c, GLfloat factor, GLfloat units) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_CERTAIN);
	gs_write(link, c->id, GS_WORDS(34, gs_float_bits(factor), gs_float_bits(units)), 0);
}

void gs_SampleCoverage(struct gs_context *c, GLfloat value, GLboolean invert) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_CERTAIN);
	gs_write(link, c->id, GS_WORDS(35, gs_float_bits(value), invert), 0);
}

void gs_Scissor(struct gs_context *c, GLint x, GLint y, GLsizei width, GLsizei height) {
	struct gs_link *link = c->link;
	gs_predict(link, width >= 0 && height >= 0 ? GS_CERTAIN : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(36, x, y, width, height), 0);
	if (gs_succeeded(link))
		gs_track_scissor(c, x, y, width, height);
}

void gs_StencilFuncSeparate(struct gs_context *c, GLenum face, GLenum func, GLint ref, GLuint mask) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_faces(face) && gs_enum_comparison(func) ? GS_CERTAIN : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(37, face, func, ref, mask), 0);
}

void gs_StencilMaskSeparate(struct gs_context *c, GLenum face, GLuint mask) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_faces(face) ? GS_CERTAIN : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(38, face, mask), 0);
}

void gs_StencilOpSeparate(struct gs_context *c, GLenum face, GLenum sfail, GLenum dpfail, GLenum dppass) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_faces(face) && gs_enum_stencil_op(sfail) && gs_enum_stencil_op(dpfail) && gs_enum_stencil_op(dppass) ? GS_CERTAIN : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(39, face, sfail, dpfail, dppass), 0);
}

void gs_Viewport(struct gs_context *c, GLint x, GLint y, GLsizei width, GLsizei height) {
	struct gs_link *link = c->link;
	gs_predict(link, width >= 0 && height >= 0 ? GS_CERTAIN : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(40, x, y, width, height), 0);
	if (gs_succeeded(link))
		gs_track_viewport(c, x, y, width, height);
}

void gs_GetBooleanv(struct gs_context *c, GLenum pname, GLboolean *data) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_KEY(41, pname);
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(41, pname), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, data, SIZE_MAX);
}

void gs_GetFloatv(struct gs_context *c, GLenum pname, GLfloat *data) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_KEY(42, pname);
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(42, pname), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, data, SIZE_MAX);
}

void gs_GetIntegerv(struct gs_context *c, GLenum pname, GLint *data) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_KEY(43, pname);
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(43, pname), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, data, SIZE_MAX);
}

void gs_GetInteger64v(struct gs_context *c, GLenum pname, GLint64 *data) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_KEY(44, pname);
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(44, pname), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, data, SIZE_MAX);
}

void gs_GetIntegeri_v(struct gs_context *c, GLenum target, GLuint index, GLint *data) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(45, target, index), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, data, SIZE_MAX);
}

void gs_GetInteger64i_v(struct gs_context *c, GLenum target, GLuint index, GLint64 *data) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(46, target, index), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, data, SIZE_MAX);
}

void gs_DefineBuffer(struct gs_context *c, GLenum target, GLsizeiptr size, GLenum usage, GLboolean filled) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_buffer_target(target) && gs_enum_usage(usage) && size >= 0 ? GS_KEY(47, gs_key_buffer(c, target), gs_key_buffer_growth(c, target, size)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(47, target, GS_LONG(size), usage, filled), 0);
}

void gs_CheckBufferRange(struct gs_context *c, GLenum target, GLintptr offset, GLsizeiptr size) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_buffer_target(target) && offset >= 0 && size >= 0 ? GS_KEY(48, gs_key_range(c, target, offset, size)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(48, target, GS_LONG(offset), GS_LONG(size)), 0);
}

void gs_WriteBufferData(struct gs_context *c, GLenum target, GLintptr offset, const void *data, size_t bytes) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_buffer_target(target) ? GS_CERTAIN : GS_UNKNOWN);
	gs_copy(gs_write(link, c->id, GS_WORDS(49, target, GS_LONG(offset), bytes), bytes), data, bytes);
}

struct gs_result gs_ReadBufferData(struct gs_context *c, GLenum target, GLintptr offset, GLsizei size) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(50, target, GS_LONG(offset), size), 0);
		gs_ask(link, key, &result);
	}
	return result;
}

void gs_BindIndexed(struct gs_context *c, GLenum target, GLuint index, GLuint buffer, GLboolean whole, GLintptr offset, GLsizeiptr size) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_indexed_target(target) ? GS_KEY(51, target, index, buffer != 0, whole, offset < 0, offset & 255, size <= 0, size & 3, gs_is_feedback_active(c)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(51, target, index, buffer, whole, GS_LONG(offset), GS_LONG(size)), 0);
	if (gs_succeeded(link))
		gs_track_indexed(c, target, index, buffer, offset, size);
}

void gs_BindBuffer(struct gs_context *c, GLenum target, GLuint buffer) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_buffer_target(target) ? GS_CERTAIN : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(52, target, buffer), 0);
	if (gs_succeeded(link))
		gs_track_buffer(c, target, buffer);
}

void gs_CopyBufferSubData(struct gs_context *c, GLenum readTarget, GLenum writeTarget, GLintptr readOffset, GLintptr writeOffset, GLsizeiptr size) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_buffer_target(readTarget) && gs_enum_buffer_target(writeTarget) && readOffset >= 0 && writeOffset >= 0 && size >= 0 ? GS_KEY(53, gs_key_range(c, readTarget, readOffset, size), gs_key_range(c, writeTarget, writeOffset, size), gs_key_overlap(c, readTarget, writeTarget, readOffset, writeOffset, size)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(53, readTarget, writeTarget, GS_LONG(readOffset), GS_LONG(writeOffset), GS_LONG(size)), 0);
	if (gs_succeeded(link))
		gs_track_device_write(c, writeTarget);
}

void gs_MapBufferRange(struct gs_context *c, GLenum target, GLintptr offset, GLsizeiptr length, GLbitfield access) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_buffer_target(target) && offset >= 0 && length >= 0 ? GS_KEY(54, gs_key_range(c, target, offset, length), length == 0, access) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(54, target, GS_LONG(offset), GS_LONG(length), access), 0);
}

void gs_FlushMappedBufferRange(struct gs_context *c, GLenum target, GLintptr offset, GLsizeiptr length) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_buffer_target(target) && offset >= 0 && length >= 0 ? GS_KEY(55, gs_key_flush(c, target, offset, length)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(55, target, GS_LONG(offset), GS_LONG(length)), 0);
	if (gs_succeeded(link))
		gs_flush_mapping(c, target, offset, length);
}

void gs_UnmapBuffer(struct gs_context *c, GLenum target) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_buffer_target(target) ? GS_KEY(56, gs_key_buffer(c, target)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(56, target), 0);
}

void gs_GetBufferParameteriv(struct gs_context *c, GLenum target, GLenum pname, GLint *params) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(57, target, pname), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, params, SIZE_MAX);
}

void gs_GetBufferParameteri64v(struct gs_context *c, GLenum target, GLenum pname, GLint64 *params) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(58, target, pname), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, params, SIZE_MAX);
}

void gs_SetAttributeArray(struct gs_context *c, GLuint index, GLint size, GLenum type, GLboolean normalized, GLboolean integer, GLsizei stride, GLintptr pointer) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_attribute_type(type) && index < GS_ATTRIBUTES && size >= 1 && size <= 4 && stride >= 0 && stride <= GS_ATTRIBUTE_STRIDE ? GS_KEY(59, type, size, integer, gs_key_pointer(c, pointer)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(59, index, size, type, normalized, integer, stride, GS_LONG(pointer)), 0);
	if (gs_succeeded(link))
		gs_track_pointer(c, index, size, type, stride, pointer);
}

void gs_SetAttributeEnabled(struct gs_context *c, GLuint index, GLboolean on) {
	struct gs_link *link = c->link;
	gs_predict(link, index < GS_ATTRIBUTES ? GS_CERTAIN : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(60, index, on), 0);
	if (gs_succeeded(link))
		gs_track_attribute_enabled(c, index, on);
}

void gs_SetAttribute(struct gs_context *c, GLuint index, GLenum type, const void *value) {
	struct gs_link *link = c->link;
	const size_t bytes = 16;
	if (bytes > GS_DATA_BYTES) {
		gs_Raise(c, GL_OUT_OF_MEMORY);
		return;
	}
	gs_predict(link, gs_enum_current_type(type) && index < GS_ATTRIBUTES ? GS_CERTAIN : GS_UNKNOWN);
	gs_copy(gs_write(link, c->id, GS_WORDS(61, index, type, bytes), bytes), value, bytes);
}

uint8_t *gs_ClientData(struct gs_context *c, GLuint index, GLsizeiptr size, GLintptr offset, size_t bytes) {
	struct gs_link *link = c->link;
	gs_predict(link, index <= GS_ATTRIBUTES ? GS_CERTAIN : GS_UNKNOWN);
	return gs_write(link, c->id, GS_WORDS(62, index, GS_LONG(size), GS_LONG(offset), bytes), bytes);
}

struct gs_result gs_IndexRange(struct gs_context *c, GLsizei count, GLenum type, GLintptr offset) {
	struct gs_link *link = c->link;
	const uint64_t key = gs_enum_index_type(type) ? GS_KEY(63, count, type, offset, gs_key_indices(c)) : GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(63, count, type, GS_LONG(offset)), 0);
		gs_ask(link, key, &result);
	}
	return result;
}

void gs_DrawVertices(struct gs_context *c, GLenum mode, GLint first, GLsizei count, GLsizei instances) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_primitive(mode) && first >= 0 && count >= 0 && instances >= 0 ? GS_KEY(64, gs_key_draw(c, mode, count, instances)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(64, mode, first, count, instances), 0);
}

void gs_DrawIndices(struct gs_context *c, GLenum mode, GLsizei count, GLenum type, GLintptr offset, GLsizei instances) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_primitive(mode) && gs_enum_index_type(type) && count >= 0 && instances >= 0 ? GS_KEY(65, gs_key_draw(c, mode, count, instances), gs_key_buffer(c, GL_ELEMENT_ARRAY_BUFFER)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(65, mode, count, type, GS_LONG(offset), instances), 0);
}

void gs_BindVertexArray(struct gs_context *c, GLuint array) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_KEY(66, gs_key_name(c, GS_VERTEX_ARRAY, array)));
	gs_write(link, c->id, GS_WORDS(66, array), 0);
	if (gs_succeeded(link))
		gs_track_vertex_array(c, array);
}

void gs_VertexAttribDivisor(struct gs_context *c, GLuint index, GLuint divisor) {
	struct gs_link *link = c->link;
	gs_predict(link, index < GS_ATTRIBUTES ? GS_CERTAIN : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(67, index, divisor), 0);
	if (gs_succeeded(link))
		gs_track_divisor(c, index, divisor);
}

void gs_GetVertexAttribfv(struct gs_context *c, GLuint index, GLenum pname, GLfloat *params) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(68, index, pname), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, params, SIZE_MAX);
}

void gs_GetVertexAttribiv(struct gs_context *c, GLuint index, GLenum pname, GLint *params) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(69, index, pname), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, params, SIZE_MAX);
}

void gs_GetVertexAttribIiv(struct gs_context *c, GLuint index, GLenum pname, GLint *params) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(70, index, pname), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, params, SIZE_MAX);
}

void gs_BindTransformFeedback(struct gs_context *c, GLenum target, GLuint id) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_feedback_target(target) ? GS_KEY(71, gs_key_name(c, GS_FEEDBACK, id), gs_is_capturing(c)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(71, target, id), 0);
	if (gs_succeeded(link))
		gs_track_feedback(c, id);
}

void gs_BeginTransformFeedback(struct gs_context *c, GLenum primitiveMode) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_feedback_primitive(primitiveMode) ? GS_KEY(72, gs_key_feedback(c)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(72, primitiveMode), 0);
	if (gs_succeeded(link))
		gs_track_begin_feedback(c, primitiveMode);
}

void gs_PauseTransformFeedback(struct gs_context *c) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_KEY(73, gs_key_feedback(c)));
	gs_write(link, c->id, GS_WORDS(73), 0);
	if (gs_succeeded(link))
		gs_track_capture(c, GS_PAUSED);
}

void gs_ResumeTransformFeedback(struct gs_context *c) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_KEY(74, gs_key_feedback(c)));
	gs_write(link, c->id, GS_WORDS(74), 0);
	if (gs_succeeded(link))
		gs_track_capture(c, GS_CAPTURING);
}

void gs_EndTransformFeedback(struct gs_context *c) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_KEY(75, gs_key_feedback(c)));
	gs_write(link, c->id, GS_WORDS(75), 0);
	if (gs_succeeded(link))
		gs_track_capture(c, GS_INACTIVE);
}

void gs_BeginQuery(struct gs_context *c, GLenum target, GLuint id) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_query_target(target) ? GS_KEY(76, target, gs_key_name(c, GS_QUERY, id), gs_key_query(c, target)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(76, target, id), 0);
	if (gs_succeeded(link))
		gs_track_query(c, target, id);
}

void gs_EndQuery(struct gs_context *c, GLenum target) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_query_target(target) ? GS_KEY(77, target, gs_key_query(c, target)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(77, target), 0);
	if (gs_succeeded(link))
		gs_track_query(c, target, 0);
}

void gs_GetQueryiv(struct gs_context *c, GLenum target, GLenum pname, GLint *params) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(78, target, pname), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, params, SIZE_MAX);
}

void gs_GetQueryObjectuiv(struct gs_context *c, GLuint id, GLenum pname, GLuint *params) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(79, id, pname), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, params, SIZE_MAX);
}

void gs_DefineImage(struct gs_context *c, GLint dimensions, GLenum target, GLint level, GLenum internalformat, GLsizei width, GLsizei height, GLsizei depth, GLint border, GLenum format, GLenum type, GLintptr offset) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_KEY(80, dimensions, internalformat, border, format, type, gs_key_definition(c, target, level, width, height, depth), gs_key_unpack(c, format, type, width, height, depth, offset)));
	gs_write(link, c->id, GS_WORDS(80, dimensions, target, level, internalformat, width, height, depth, border, format, type, GS_LONG(offset)), 0);
}

void gs_UpdateImage(struct gs_context *c, GLint dimensions, GLenum target, GLint level, GLint x, GLint y, GLint z, GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLenum type, GLintptr offset) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_KEY(81, dimensions, format, type, gs_key_box(c, target, level, x, y, z, width, height, depth), gs_key_unpack(c, format, type, width, height, depth, offset)));
	gs_write(link, c->id, GS_WORDS(81, dimensions, target, level, x, y, z, width, height, depth, format, type, GS_LONG(offset)), 0);
}

void gs_DefineCompressed(struct gs_context *c, GLint dimensions, GLenum target, GLint level, GLenum format, GLsizei width, GLsizei height, GLsizei depth, GLint border, GLsizei size, GLintptr offset) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_compressed_format(format) ? GS_KEY(82, dimensions, format, width, height, depth, border, size, gs_key_definition(c, target, level, width, height, depth), gs_key_range(c, GL_PIXEL_UNPACK_BUFFER, offset, size)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(82, dimensions, target, level, format, width, height, depth, border, size, GS_LONG(offset)), 0);
}

void gs_UpdateCompressed(struct gs_context *c, GLint dimensions, GLenum target, GLint level, GLint x, GLint y, GLint z, GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLsizei size, GLintptr offset) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_compressed_format(format) ? GS_KEY(83, dimensions, target, level, x, y, z, width, height, depth, format, size, gs_key_texture(c, target), gs_key_range(c, GL_PIXEL_UNPACK_BUFFER, offset, size)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(83, dimensions, target, level, x, y, z, width, height, depth, format, size, GS_LONG(offset)), 0);
}

uint8_t *gs_WritePixels(struct gs_context *c, GLenum target, GLint level, GLint x, GLint y, GLint z, GLsizei width, GLsizei height, GLenum format, GLenum type, size_t bytes) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_CERTAIN);
	return gs_write(link, c->id, GS_WORDS(84, target, level, x, y, z, width, height, format, type, bytes), bytes);
}

void gs_DefineStorage(struct gs_context *c, GLint dimensions, GLenum target, GLsizei levels, GLenum internalformat, GLsizei width, GLsizei height, GLsizei depth) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_texture_target(target) ? GS_KEY(85, dimensions, levels, internalformat, width, height, depth, gs_key_definition(c, target, 0, width, height, depth)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(85, dimensions, target, levels, internalformat, width, height, depth), 0);
	if (gs_succeeded(link))
		gs_track_storage(c, target, levels, internalformat, width, height, depth);
}

void gs_CopyToImage(struct gs_context *c, GLint dimensions, GLenum target, GLint level, GLint xoffset, GLint yoffset, GLint zoffset, GLint x, GLint y, GLsizei width, GLsizei height) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_KEY(86, dimensions, gs_key_box(c, target, level, xoffset, yoffset, zoffset, width, height, 1), gs_key_framebuffer(c, GL_READ_FRAMEBUFFER)));
	gs_write(link, c->id, GS_WORDS(86, dimensions, target, level, xoffset, yoffset, zoffset, x, y, width, height), 0);
}

void gs_PixelStorei(struct gs_context *c, GLenum pname, GLint param) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_pixel_store(pname) && param >= 0 ? GS_KEY(87, gs_key_alignment(c, pname, param)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(87, pname, param), 0);
	if (gs_succeeded(link))
		gs_track_pixel_store(c, pname, param);
}

void gs_ActiveTexture(struct gs_context *c, GLenum texture) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_KEY(88, texture));
	gs_write(link, c->id, GS_WORDS(88, texture), 0);
	if (gs_succeeded(link))
		gs_track_active_texture(c, texture);
}

void gs_BindTexture(struct gs_context *c, GLenum target, GLuint texture) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_texture_target(target) ? GS_KEY(89, gs_key_target(c, target, texture)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(89, target, texture), 0);
	if (gs_succeeded(link))
		gs_track_texture(c, target, texture);
}

void gs_CopyTexImage2D(struct gs_context *c, GLenum target, GLint level, GLenum internalformat, GLint x, GLint y, GLsizei width, GLsizei height, GLint border) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_KEY(90, internalformat, border, gs_key_definition(c, target, level, width, height, 1), gs_key_framebuffer(c, GL_READ_FRAMEBUFFER)));
	gs_write(link, c->id, GS_WORDS(90, target, level, internalformat, x, y, width, height, border), 0);
	if (gs_succeeded(link))
		gs_track_copied_image(c, target, level, internalformat, width, height);
}

void gs_GenerateMipmap(struct gs_context *c, GLenum target) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_texture_target(target) ? GS_KEY(91, target, gs_key_texture(c, target)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(91, target), 0);
	if (gs_succeeded(link))
		gs_track_mipmaps(c, target);
}

void gs_TexParameterf(struct gs_context *c, GLenum target, GLenum pname, GLfloat param) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_texture_target(target) ? GS_KEY(92, pname, gs_key_parameter(c, pname, param)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(92, target, pname, gs_float_bits(param)), 0);
	gs_track_parameter(c, target, pname, param);
}

void gs_TexParameteri(struct gs_context *c, GLenum target, GLenum pname, GLint param) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_texture_target(target) ? GS_KEY(93, pname, gs_key_parameter(c, pname, param)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(93, target, pname, param), 0);
	gs_track_parameter(c, target, pname, param);
}

void gs_GetTexParameterfv(struct gs_context *c, GLenum target, GLenum pname, GLfloat *params) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(94, target, pname), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, params, SIZE_MAX);
}

void gs_GetTexParameteriv(struct gs_context *c, GLenum target, GLenum pname, GLint *params) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(95, target, pname), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, params, SIZE_MAX);
}

void gs_BindSampler(struct gs_context *c, GLuint unit, GLuint sampler) {
	struct gs_link *link = c->link;
	gs_predict(link, unit < GS_TEXTURE_UNITS ? GS_KEY(96, gs_key_name(c, GS_SAMPLER, sampler)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(96, unit, sampler), 0);
	if (gs_succeeded(link))
		gs_track_sampler(c, unit, sampler);
}

void gs_SamplerParameterf(struct gs_context *c, GLuint sampler, GLenum pname, GLfloat param) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_KEY(97, gs_key_name(c, GS_SAMPLER, sampler), pname, gs_key_parameter(c, pname, param)));
	gs_write(link, c->id, GS_WORDS(97, sampler, pname, gs_float_bits(param)), 0);
}

void gs_SamplerParameteri(struct gs_context *c, GLuint sampler, GLenum pname, GLint param) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_KEY(98, gs_key_name(c, GS_SAMPLER, sampler), pname, gs_key_parameter(c, pname, param)));
	gs_write(link, c->id, GS_WORDS(98, sampler, pname, param), 0);
}

void gs_GetSamplerParameterfv(struct gs_context *c, GLuint sampler, GLenum pname, GLfloat *params) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(99, sampler, pname), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, params, SIZE_MAX);
}

void gs_GetSamplerParameteriv(struct gs_context *c, GLuint sampler, GLenum pname, GLint *params) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(100, sampler, pname), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, params, SIZE_MAX);
}

void gs_ClearBuffer(struct gs_context *c, GLenum buffer, GLint drawbuffer, GLenum type, const void *value) {
	struct gs_link *link = c->link;
	const size_t bytes = buffer == GL_COLOR ? 16 : buffer == GL_DEPTH || buffer == GL_STENCIL ? 4 : 0;
	if (bytes > GS_DATA_BYTES) {
		gs_Raise(c, GL_OUT_OF_MEMORY);
		return;
	}
	gs_predict(link, gs_enum_current_type(type) ? GS_KEY(101, buffer, drawbuffer, type, gs_key_framebuffer(c, GL_DRAW_FRAMEBUFFER)) : GS_UNKNOWN);
	gs_copy(gs_write(link, c->id, GS_WORDS(101, buffer, drawbuffer, type, bytes), bytes), value, bytes);
}

void gs_ReadToBuffer(struct gs_context *c, GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type, GLintptr offset) {
	struct gs_link *link = c->link;
	gs_predict(link, width >= 0 && height >= 0 ? GS_KEY(102, format, type, gs_key_framebuffer(c, GL_READ_FRAMEBUFFER), gs_key_pack(c, format, type, width, height, offset)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(102, x, y, width, height, format, type, GS_LONG(offset)), 0);
	if (gs_succeeded(link))
		gs_track_device_write(c, GL_PIXEL_PACK_BUFFER);
}

struct gs_result gs_ReadRows(struct gs_context *c, GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type, GLuint first) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(103, x, y, width, height, format, type, first), 0);
		gs_ask(link, key, &result);
	}
	return result;
}

void gs_BindRenderbuffer(struct gs_context *c, GLenum target, GLuint renderbuffer) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_renderbuffer_target(target) ? GS_CERTAIN : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(104, target, renderbuffer), 0);
	if (gs_succeeded(link))
		gs_track_renderbuffer(c, renderbuffer);
}

void gs_RenderbufferStorageMultisample(struct gs_context *c, GLenum target, GLsizei samples, GLenum internalformat, GLsizei width, GLsizei height) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_renderbuffer_target(target) && samples >= 0 && width >= 0 && height >= 0 ? GS_KEY(105, samples, internalformat, gs_key_renderbuffer(c, width, height)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(105, target, samples, internalformat, width, height), 0);
	if (gs_succeeded(link))
		gs_track_renderbuffer_storage(c, samples, internalformat, width, height);
}

void gs_GetRenderbufferParameteriv(struct gs_context *c, GLenum target, GLenum pname, GLint *params) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(106, target, pname), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, params, SIZE_MAX);
}

void gs_GetInternalformativ(struct gs_context *c, GLenum target, GLenum internalformat, GLenum pname, GLsizei count, GLint *params) {
	struct gs_link *link = c->link;
	const uint64_t key = gs_enum_renderbuffer_target(target) && count >= 0 ? GS_KEY(107, internalformat, pname, count) : GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(107, target, internalformat, pname, count), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, params, SIZE_MAX);
}

void gs_BindFramebuffer(struct gs_context *c, GLenum target, GLuint framebuffer) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_framebuffer_target(target) ? GS_CERTAIN : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(108, target, framebuffer), 0);
	if (gs_succeeded(link))
		gs_track_framebuffer(c, target, framebuffer);
}

void gs_FramebufferRenderbuffer(struct gs_context *c, GLenum target, GLenum attachment, GLenum renderbuffertarget, GLuint renderbuffer) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_framebuffer_target(target) && gs_enum_renderbuffer_target(renderbuffertarget) ? GS_KEY(109, attachment, gs_key_attachment(c, target, GS_RENDERBUFFER, renderbuffer)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(109, target, attachment, renderbuffertarget, renderbuffer), 0);
	if (gs_succeeded(link))
		gs_track_attachment(c, target, attachment, GS_RENDERBUFFER, renderbuffer, 0, 0);
}

void gs_FramebufferTexture2D(struct gs_context *c, GLenum target, GLenum attachment, GLenum textarget, GLuint texture, GLint level) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_framebuffer_target(target) ? GS_KEY(110, attachment, textarget, level, gs_key_attachment(c, target, GS_TEXTURE, texture)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(110, target, attachment, textarget, texture, level), 0);
	if (gs_succeeded(link))
		gs_track_attachment(c, target, attachment, GS_TEXTURE, texture, level, textarget);
}

void gs_FramebufferTextureLayer(struct gs_context *c, GLenum target, GLenum attachment, GLuint texture, GLint level, GLint layer) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_framebuffer_target(target) ? GS_KEY(111, attachment, level, layer, gs_key_attachment(c, target, GS_TEXTURE, texture)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(111, target, attachment, texture, level, layer), 0);
	if (gs_succeeded(link))
		gs_track_attachment(c, target, attachment, GS_TEXTURE, texture, level, layer);
}

GLenum gs_CheckFramebufferStatus(struct gs_context *c, GLenum target) {
	struct gs_link *link = c->link;
	const uint64_t key = gs_enum_framebuffer_target(target) ? GS_KEY(112, gs_key_framebuffer(c, target)) : GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(112, target), 0);
		gs_ask(link, key, &result);
	}
	GLenum value = 0;
	gs_take(&result, &value, sizeof value);
	return value;
}

void gs_GetFramebufferAttachmentParameteriv(struct gs_context *c, GLenum target, GLenum attachment, GLenum pname, GLint *params) {
	struct gs_link *link = c->link;
	const uint64_t key = gs_enum_framebuffer_target(target) ? GS_KEY(113, attachment, pname, gs_key_framebuffer(c, target)) : GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(113, target, attachment, pname), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, params, SIZE_MAX);
}

void gs_DrawBuffers(struct gs_context *c, GLsizei n, const GLenum *bufs) {
	struct gs_link *link = c->link;
	const size_t bytes = bufs && n > 0 ? (size_t)n * sizeof *bufs : 0;
	if (bytes > GS_DATA_BYTES) {
		gs_Raise(c, GL_OUT_OF_MEMORY);
		return;
	}
	gs_predict(link, n >= 0 && n <= GS_DRAW_BUFFERS ? GS_KEY(114, gs_key_enums(c, GL_DRAW_FRAMEBUFFER, n, bufs)) : GS_UNKNOWN);
	gs_copy(gs_write(link, c->id, GS_WORDS(114, n, bytes), bytes), bufs, bytes);
	if (gs_succeeded(link))
		gs_track_draw_buffers(c, n, bufs);
}

void gs_ReadBuffer(struct gs_context *c, GLenum src) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_KEY(115, gs_key_enums(c, GL_READ_FRAMEBUFFER, 1, &src)));
	gs_write(link, c->id, GS_WORDS(115, src), 0);
	if (gs_succeeded(link))
		gs_track_read_buffer(c, src);
}

void gs_InvalidateSubFramebuffer(struct gs_context *c, GLenum target, GLsizei numAttachments, const GLenum *attachments, GLint x, GLint y, GLsizei width, GLsizei height) {
	struct gs_link *link = c->link;
	const size_t bytes = attachments && numAttachments > 0 ? (size_t)numAttachments * sizeof *attachments : 0;
	if (bytes > GS_DATA_BYTES) {
		gs_Raise(c, GL_OUT_OF_MEMORY);
		return;
	}
	gs_predict(link, gs_enum_framebuffer_target(target) && numAttachments >= 0 && width >= 0 && height >= 0 ? GS_KEY(116, gs_key_enums(c, target, numAttachments, attachments)) : GS_UNKNOWN);
	gs_copy(gs_write(link, c->id, GS_WORDS(116, target, numAttachments, x, y, width, height, bytes), bytes), attachments, bytes);
}

void gs_Clear(struct gs_context *c, GLbitfield mask) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_KEY(117, mask, gs_key_framebuffer(c, GL_DRAW_FRAMEBUFFER)));
	gs_write(link, c->id, GS_WORDS(117, mask), 0);
}

void gs_ClearBufferfi(struct gs_context *c, GLenum buffer, GLint drawbuffer, GLfloat depth, GLint stencil) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_KEY(118, buffer, drawbuffer, gs_key_framebuffer(c, GL_DRAW_FRAMEBUFFER)));
	gs_write(link, c->id, GS_WORDS(118, buffer, drawbuffer, gs_float_bits(depth), stencil), 0);
}

void gs_BlitFramebuffer(struct gs_context *c, GLint srcX0, GLint srcY0, GLint srcX1, GLint srcY1, GLint dstX0, GLint dstY0, GLint dstX1, GLint dstY1, GLbitfield mask, GLenum filter) {
	struct gs_link *link = c->link;
	gs_predict(link, gs_enum_mag_filter(filter) ? GS_KEY(119, mask, filter, gs_key_blit(c, srcX0, srcY0, srcX1, srcY1, dstX0, dstY0, dstX1, dstY1)) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(119, srcX0, srcY0, srcX1, srcY1, dstX0, dstY0, dstX1, dstY1, mask, filter), 0);
}

void gs_NewShaderOrProgram(struct gs_context *c, GLuint name) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_CERTAIN);
	gs_write(link, c->id, GS_WORDS(120, name), 0);
}

void gs_SourceText(struct gs_link *link, const void *text, size_t bytes) {
	gs_predict(link, GS_CERTAIN);
	gs_copy(gs_write(link, 0, GS_WORDS(121, bytes), bytes), text, bytes);
}

void gs_SetSource(struct gs_context *c, GLuint shader) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(122, shader), 0);
}

uint8_t *gs_SetVaryings(struct gs_context *c, GLuint program, GLenum mode, size_t names) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_UNKNOWN);
	return gs_write(link, c->id, GS_WORDS(123, program, mode, names), names);
}

struct gs_result gs_DescribeProgram(struct gs_context *c, GLuint program) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(124, program), 0);
		gs_ask(link, key, &result);
	}
	return result;
}

void gs_CheckLinked(struct gs_context *c, GLuint program) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(125, program), 0);
}

GLuint gs_UniformIndex(struct gs_context *c, GLuint program, const GLchar *name) {
	struct gs_link *link = c->link;
	const size_t bytes = strlen(name);
	if (bytes > GS_DATA_BYTES) {
		gs_Raise(c, GL_OUT_OF_MEMORY);
		return 0;
	}
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_copy(gs_write(link, c->id, GS_WORDS(126, program, bytes), bytes), name, bytes);
		gs_ask(link, key, &result);
	}
	GLuint value = 0;
	gs_take(&result, &value, sizeof value);
	return value;
}

void gs_DeleteShader(struct gs_context *c, GLuint shader) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(127, shader), 0);
}

void gs_DeleteProgram(struct gs_context *c, GLuint program) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(128, program), 0);
}

GLboolean gs_IsShader(struct gs_context *c, GLuint shader) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(129, shader), 0);
		gs_ask(link, key, &result);
	}
	GLboolean value = 0;
	gs_take(&result, &value, sizeof value);
	return value;
}

GLboolean gs_IsProgram(struct gs_context *c, GLuint program) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(130, program), 0);
		gs_ask(link, key, &result);
	}
	GLboolean value = 0;
	gs_take(&result, &value, sizeof value);
	return value;
}

void gs_CompileShader(struct gs_context *c, GLuint shader) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(131, shader), 0);
}

void gs_ReleaseShaderCompiler(struct gs_context *c) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_CERTAIN);
	gs_write(link, c->id, GS_WORDS(132), 0);
}

void gs_GetShaderiv(struct gs_context *c, GLuint shader, GLenum pname, GLint *params) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(133, shader, pname), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, params, SIZE_MAX);
}

void gs_GetShaderInfoLog(struct gs_context *c, GLuint shader, GLsizei bufSize, GLsizei *length, GLchar *infoLog) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(134, shader, bufSize), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, length, 1 * sizeof *length);
	gs_take_text(&result, infoLog, bufSize);
}

void gs_GetShaderSource(struct gs_context *c, GLuint shader, GLsizei bufSize, GLsizei *length, GLchar *source) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(135, shader, bufSize), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, length, 1 * sizeof *length);
	gs_take_text(&result, source, bufSize);
}

void gs_GetShaderPrecisionFormat(struct gs_context *c, GLenum shadertype, GLenum precisiontype, GLint *range, GLint *precision) {
	struct gs_link *link = c->link;
	const uint64_t key = gs_enum_shader_type(shadertype) && gs_enum_precision(precisiontype) ? GS_KEY(136, shadertype, precisiontype) : GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(136, shadertype, precisiontype), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, range, 2 * sizeof *range);
	gs_take(&result, precision, SIZE_MAX);
}

void gs_AttachShader(struct gs_context *c, GLuint program, GLuint shader) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(137, program, shader), 0);
}

void gs_DetachShader(struct gs_context *c, GLuint program, GLuint shader) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(138, program, shader), 0);
}

void gs_GetAttachedShaders(struct gs_context *c, GLuint program, GLsizei maxCount, GLsizei *count, GLuint *shaders) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(139, program, maxCount), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, count, 1 * sizeof *count);
	gs_take(&result, shaders, SIZE_MAX);
}

void gs_BindAttribLocation(struct gs_context *c, GLuint program, GLuint index, const GLchar *name) {
	struct gs_link *link = c->link;
	const size_t bytes = strlen(name);
	if (bytes > GS_DATA_BYTES) {
		gs_Raise(c, GL_OUT_OF_MEMORY);
		return;
	}
	gs_predict(link, GS_UNKNOWN);
	gs_copy(gs_write(link, c->id, GS_WORDS(140, program, index, bytes), bytes), name, bytes);
}

void gs_ProgramParameteri(struct gs_context *c, GLuint program, GLenum pname, GLint value) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(141, program, pname, value), 0);
}

void gs_LinkProgram(struct gs_context *c, GLuint program) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(142, program), 0);
}

void gs_ValidateProgram(struct gs_context *c, GLuint program) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(143, program), 0);
}

void gs_UseProgram(struct gs_context *c, GLuint program) {
	struct gs_link *link = c->link;
	gs_predict(link, GS_KEY(144, gs_key_linked(c, program), gs_is_capturing(c)));
	gs_write(link, c->id, GS_WORDS(144, program), 0);
	if (gs_succeeded(link))
		gs_track_program(c, program);
}

void gs_GetProgramiv(struct gs_context *c, GLuint program, GLenum pname, GLint *params) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(145, program, pname), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, params, SIZE_MAX);
}

void gs_GetProgramInfoLog(struct gs_context *c, GLuint program, GLsizei bufSize, GLsizei *length, GLchar *infoLog) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(146, program, bufSize), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, length, 1 * sizeof *length);
	gs_take_text(&result, infoLog, bufSize);
}

void gs_GetActiveAttrib(struct gs_context *c, GLuint program, GLuint index, GLsizei bufSize, GLsizei *length, GLint *size, GLenum *type, GLchar *name) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(147, program, index, bufSize), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, length, 1 * sizeof *length);
	gs_take(&result, size, 1 * sizeof *size);
	gs_take(&result, type, 1 * sizeof *type);
	gs_take_text(&result, name, bufSize);
}

void gs_GetActiveUniform(struct gs_context *c, GLuint program, GLuint index, GLsizei bufSize, GLsizei *length, GLint *size, GLenum *type, GLchar *name) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(148, program, index, bufSize), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, length, 1 * sizeof *length);
	gs_take(&result, size, 1 * sizeof *size);
	gs_take(&result, type, 1 * sizeof *type);
	gs_take_text(&result, name, bufSize);
}

void gs_GetActiveUniformsiv(struct gs_context *c, GLuint program, GLsizei uniformCount, const GLuint *uniformIndices, GLenum pname, GLint *params) {
	struct gs_link *link = c->link;
	const size_t bytes = uniformIndices && uniformCount > 0 ? (size_t)uniformCount * sizeof *uniformIndices : 0;
	if (bytes > GS_DATA_BYTES) {
		gs_Raise(c, GL_OUT_OF_MEMORY);
		return;
	}
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_copy(gs_write(link, c->id, GS_WORDS(149, program, uniformCount, pname, bytes), bytes), uniformIndices, bytes);
		gs_ask(link, key, &result);
	}
	gs_take(&result, params, SIZE_MAX);
}

void gs_GetActiveUniformBlockiv(struct gs_context *c, GLuint program, GLuint uniformBlockIndex, GLenum pname, GLint *params) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(150, program, uniformBlockIndex, pname), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, params, SIZE_MAX);
}

void gs_GetActiveUniformBlockName(struct gs_context *c, GLuint program, GLuint uniformBlockIndex, GLsizei bufSize, GLsizei *length, GLchar *uniformBlockName) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(151, program, uniformBlockIndex, bufSize), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, length, 1 * sizeof *length);
	gs_take_text(&result, uniformBlockName, bufSize);
}

void gs_GetTransformFeedbackVarying(struct gs_context *c, GLuint program, GLuint index, GLsizei bufSize, GLsizei *length, GLsizei *size, GLenum *type, GLchar *name) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(152, program, index, bufSize), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, length, 1 * sizeof *length);
	gs_take(&result, size, 1 * sizeof *size);
	gs_take(&result, type, 1 * sizeof *type);
	gs_take_text(&result, name, bufSize);
}

GLint gs_GetFragDataLocation(struct gs_context *c, GLuint program, const GLchar *name) {
	struct gs_link *link = c->link;
	const size_t bytes = strlen(name);
	if (bytes > GS_DATA_BYTES) {
		gs_Raise(c, GL_OUT_OF_MEMORY);
		return -1;
	}
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_copy(gs_write(link, c->id, GS_WORDS(153, program, bytes), bytes), name, bytes);
		gs_ask(link, key, &result);
	}
	GLint value = -1;
	gs_take(&result, &value, sizeof value);
	return value;
}

void gs_UniformBlockBinding(struct gs_context *c, GLuint program, GLuint uniformBlockIndex, GLuint uniformBlockBinding) {
	struct gs_link *link = c->link;
	gs_predict(link, uniformBlockBinding < GS_BLOCK_BINDINGS ? GS_KEY(154, gs_key_program(c, program), uniformBlockIndex) : GS_UNKNOWN);
	gs_write(link, c->id, GS_WORDS(154, program, uniformBlockIndex, uniformBlockBinding), 0);
}

void gs_GetProgramBinary(struct gs_context *c, GLuint program, GLsizei bufSize, GLsizei *length, GLenum *binaryFormat, void *binary) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(155, program, bufSize), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, length, 1 * sizeof *length);
	gs_take(&result, binaryFormat, 1 * sizeof *binaryFormat);
	gs_take(&result, binary, SIZE_MAX);
}

void gs_Uniform(struct gs_context *c, GLint location, GLenum type, GLsizei count, GLboolean transpose, const void *value) {
	struct gs_link *link = c->link;
	const size_t bytes = gs_uniform_bytes(c, location, type, count);
	if (bytes > GS_DATA_BYTES) {
		gs_Raise(c, GL_OUT_OF_MEMORY);
		return;
	}
	gs_predict(link, gs_enum_uniform_type(type) && count >= 0 ? GS_KEY(156, location, type, count > 1, gs_key_uniform(c, location, type, count, value)) : GS_UNKNOWN);
	gs_copy(gs_write(link, c->id, GS_WORDS(156, location, type, count, transpose, bytes), bytes), value, bytes);
	gs_track_uniform(c, location, count, value);
}

void gs_GetUniform(struct gs_context *c, GLuint program, GLint location, GLenum type, GLsizei bufSize, void *params) {
	struct gs_link *link = c->link;
	const uint64_t key = GS_UNKNOWN;
	struct gs_result result;
	if (!gs_recall(link, key, &result)) {
		gs_write(link, c->id, GS_WORDS(157, program, location, type, bufSize), 0);
		gs_ask(link, key, &result);
	}
	gs_take(&result, params, SIZE_MAX);
}
