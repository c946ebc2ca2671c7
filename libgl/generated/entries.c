// Code generated from protocol/glstream/calls.txt. DO NOT EDIT.

#include "context.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static void entry_Flush(void) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_flush(c);
	gs_unlock();
}

static void entry_Finish(void) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_finish(c);
	gs_unlock();
}

static GLsync entry_FenceSync(GLenum condition, GLbitfield flags) {
	struct gs_context *c = gs_enter();
	if (!c)
		return 0;
	GLsync result = gs_fence_sync(c, condition, flags);
	gs_unlock();
	return result;
}

static void entry_DeleteSync(GLsync sync) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_delete_sync(c, sync);
	gs_unlock();
}

static GLboolean entry_IsSync(GLsync sync) {
	struct gs_context *c = gs_enter();
	if (!c)
		return 0;
	GLboolean result = gs_is_sync(c, sync);
	gs_unlock();
	return result;
}

static GLenum entry_ClientWaitSync(GLsync sync, GLbitfield flags, GLuint64 timeout) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c)
		return 0;
	GLenum result = gs_client_wait_sync(c, sync, flags, timeout);
	gs_unlock();
	return result;
}

static void entry_WaitSync(GLsync sync, GLbitfield flags, GLuint64 timeout) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_wait_sync(c, sync, flags, timeout);
	gs_unlock();
}

static void entry_GetSynciv(GLsync sync, GLenum pname, GLsizei count, GLsizei *length, GLint *values) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c)
		return;
	gs_get_sync(c, sync, pname, count, length, values);
	gs_unlock();
}

static void entry_EGLImageTargetTexture2DOES(GLenum target, GLeglImageOES image) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_adopt_egl_image(c, GL_TEXTURE_2D, target, image);
	gs_unlock();
}

static void entry_EGLImageTargetRenderbufferStorageOES(GLenum target, GLeglImageOES image) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_adopt_egl_image(c, GL_RENDERBUFFER, target, image);
	gs_unlock();
}

static GLenum entry_GetError(void) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c)
		return 0;
	GLenum result = gs_get_error(c);
	gs_unlock();
	return result;
}

static GLenum entry_GetGraphicsResetStatus(void) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c)
		return 0;
	GLenum result = gs_get_reset_status(c);
	gs_unlock();
	return result;
}

static const GLubyte *entry_GetString(GLenum name) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c)
		return 0;
	const GLubyte *result = gs_get_string(c, name);
	gs_unlock();
	return result;
}

static const GLubyte *entry_GetStringi(GLenum name, GLuint index) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c)
		return 0;
	const GLubyte *result = gs_get_extension(c, name, index);
	gs_unlock();
	return result;
}

static void entry_GenBuffers(GLsizei n, GLuint *buffers) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c)
		return;
	gs_gen_names(c, GS_BUFFER, n, buffers);
	gs_unlock();
}

static void entry_GenTextures(GLsizei n, GLuint *textures) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c)
		return;
	gs_gen_names(c, GS_TEXTURE, n, textures);
	gs_unlock();
}

static void entry_GenRenderbuffers(GLsizei n, GLuint *renderbuffers) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c)
		return;
	gs_gen_names(c, GS_RENDERBUFFER, n, renderbuffers);
	gs_unlock();
}

static void entry_GenSamplers(GLsizei count, GLuint *samplers) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c)
		return;
	gs_gen_names(c, GS_SAMPLER, count, samplers);
	gs_unlock();
}

static void entry_GenFramebuffers(GLsizei n, GLuint *framebuffers) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c)
		return;
	gs_gen_names(c, GS_FRAMEBUFFER, n, framebuffers);
	gs_unlock();
}

static void entry_GenVertexArrays(GLsizei n, GLuint *arrays) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c)
		return;
	gs_gen_names(c, GS_VERTEX_ARRAY, n, arrays);
	gs_unlock();
}

static void entry_GenQueries(GLsizei n, GLuint *ids) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c)
		return;
	gs_gen_names(c, GS_QUERY, n, ids);
	gs_unlock();
}

static void entry_GenTransformFeedbacks(GLsizei n, GLuint *ids) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c)
		return;
	gs_gen_names(c, GS_FEEDBACK, n, ids);
	gs_unlock();
}

static void entry_DeleteBuffers(GLsizei n, const GLuint *buffers) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c)
		return;
	gs_delete_names(c, GS_BUFFER, n, buffers);
	gs_unlock();
}

static void entry_DeleteTextures(GLsizei n, const GLuint *textures) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c)
		return;
	gs_delete_names(c, GS_TEXTURE, n, textures);
	gs_unlock();
}

static void entry_DeleteRenderbuffers(GLsizei n, const GLuint *renderbuffers) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c)
		return;
	gs_delete_names(c, GS_RENDERBUFFER, n, renderbuffers);
	gs_unlock();
}

static void entry_DeleteSamplers(GLsizei count, const GLuint *samplers) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c)
		return;
	gs_delete_names(c, GS_SAMPLER, count, samplers);
	gs_unlock();
}

static void entry_DeleteFramebuffers(GLsizei n, const GLuint *framebuffers) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c)
		return;
	gs_delete_names(c, GS_FRAMEBUFFER, n, framebuffers);
	gs_unlock();
}

static void entry_DeleteVertexArrays(GLsizei n, const GLuint *arrays) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c)
		return;
	gs_delete_names(c, GS_VERTEX_ARRAY, n, arrays);
	gs_unlock();
}

static void entry_DeleteQueries(GLsizei n, const GLuint *ids) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c)
		return;
	gs_delete_names(c, GS_QUERY, n, ids);
	gs_unlock();
}

static void entry_DeleteTransformFeedbacks(GLsizei n, const GLuint *ids) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c)
		return;
	gs_delete_names(c, GS_FEEDBACK, n, ids);
	gs_unlock();
}

static GLboolean entry_IsBuffer(GLuint buffer) {
	struct gs_context *c = gs_enter();
	if (!c)
		return 0;
	GLboolean result = gs_IsName(c, GS_BUFFER, buffer);
	gs_unlock();
	return result;
}

static GLboolean entry_IsTexture(GLuint texture) {
	struct gs_context *c = gs_enter();
	if (!c)
		return 0;
	GLboolean result = gs_IsName(c, GS_TEXTURE, texture);
	gs_unlock();
	return result;
}

static GLboolean entry_IsRenderbuffer(GLuint renderbuffer) {
	struct gs_context *c = gs_enter();
	if (!c)
		return 0;
	GLboolean result = gs_IsName(c, GS_RENDERBUFFER, renderbuffer);
	gs_unlock();
	return result;
}

static GLboolean entry_IsSampler(GLuint sampler) {
	struct gs_context *c = gs_enter();
	if (!c)
		return 0;
	GLboolean result = gs_IsName(c, GS_SAMPLER, sampler);
	gs_unlock();
	return result;
}

static GLboolean entry_IsFramebuffer(GLuint framebuffer) {
	struct gs_context *c = gs_enter();
	if (!c)
		return 0;
	GLboolean result = gs_IsName(c, GS_FRAMEBUFFER, framebuffer);
	gs_unlock();
	return result;
}

static GLboolean entry_IsVertexArray(GLuint array) {
	struct gs_context *c = gs_enter();
	if (!c)
		return 0;
	GLboolean result = gs_IsName(c, GS_VERTEX_ARRAY, array);
	gs_unlock();
	return result;
}

static GLboolean entry_IsQuery(GLuint id) {
	struct gs_context *c = gs_enter();
	if (!c)
		return 0;
	GLboolean result = gs_IsName(c, GS_QUERY, id);
	gs_unlock();
	return result;
}

static GLboolean entry_IsTransformFeedback(GLuint id) {
	struct gs_context *c = gs_enter();
	if (!c)
		return 0;
	GLboolean result = gs_IsName(c, GS_FEEDBACK, id);
	gs_unlock();
	return result;
}

static void entry_Enable(GLenum cap) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_SetEnabled(c, cap, GL_TRUE);
	gs_unlock();
}

static void entry_Disable(GLenum cap) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_SetEnabled(c, cap, GL_FALSE);
	gs_unlock();
}

static GLboolean entry_IsEnabled(GLenum cap) {
	struct gs_context *c = gs_enter();
	if (!c)
		return 0;
	GLboolean result = gs_is_enabled(c, cap);
	gs_unlock();
	return result;
}

static void entry_BlendColor(GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_BlendColor(c, red, green, blue, alpha);
	gs_unlock();
}

static void entry_BlendEquation(GLenum mode) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_BlendEquationSeparate(c, mode, mode);
	gs_unlock();
}

static void entry_BlendEquationSeparate(GLenum modeRGB, GLenum modeAlpha) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_BlendEquationSeparate(c, modeRGB, modeAlpha);
	gs_unlock();
}

static void entry_BlendFunc(GLenum sfactor, GLenum dfactor) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_BlendFuncSeparate(c, sfactor, dfactor, sfactor, dfactor);
	gs_unlock();
}

static void entry_BlendFuncSeparate(GLenum sfactorRGB, GLenum dfactorRGB, GLenum sfactorAlpha, GLenum dfactorAlpha) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_BlendFuncSeparate(c, sfactorRGB, dfactorRGB, sfactorAlpha, dfactorAlpha);
	gs_unlock();
}

static void entry_ClearColor(GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_ClearColor(c, red, green, blue, alpha);
	gs_unlock();
}

static void entry_ClearDepthf(GLfloat d) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_ClearDepthf(c, d);
	gs_unlock();
}

static void entry_ClearStencil(GLint s) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_ClearStencil(c, s);
	gs_unlock();
}

static void entry_ColorMask(GLboolean red, GLboolean green, GLboolean blue, GLboolean alpha) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_ColorMask(c, red, green, blue, alpha);
	gs_unlock();
}

static void entry_CullFace(GLenum mode) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_CullFace(c, mode);
	gs_unlock();
}

static void entry_DepthFunc(GLenum func) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_DepthFunc(c, func);
	gs_unlock();
}

static void entry_DepthMask(GLboolean flag) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_DepthMask(c, flag);
	gs_unlock();
}

static void entry_DepthRangef(GLfloat n, GLfloat f) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_DepthRangef(c, n, f);
	gs_unlock();
}

static void entry_FrontFace(GLenum mode) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_FrontFace(c, mode);
	gs_unlock();
}

static void entry_Hint(GLenum target, GLenum mode) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Hint(c, target, mode);
	gs_unlock();
}

static void entry_LineWidth(GLfloat width) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_LineWidth(c, width);
	gs_unlock();
}

static void entry_PolygonOffset(GLfloat factor, GLfloat units) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_PolygonOffset(c, factor, units);
	gs_unlock();
}

static void entry_SampleCoverage(GLfloat value, GLboolean invert) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_SampleCoverage(c, value, invert);
	gs_unlock();
}

static void entry_Scissor(GLint x, GLint y, GLsizei width, GLsizei height) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Scissor(c, x, y, width, height);
	gs_unlock();
}

static void entry_StencilFunc(GLenum func, GLint ref, GLuint mask) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_StencilFuncSeparate(c, GL_FRONT_AND_BACK, func, ref, mask);
	gs_unlock();
}

static void entry_StencilFuncSeparate(GLenum face, GLenum func, GLint ref, GLuint mask) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_StencilFuncSeparate(c, face, func, ref, mask);
	gs_unlock();
}

static void entry_StencilMask(GLuint mask) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_StencilMaskSeparate(c, GL_FRONT_AND_BACK, mask);
	gs_unlock();
}

static void entry_StencilMaskSeparate(GLenum face, GLuint mask) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_StencilMaskSeparate(c, face, mask);
	gs_unlock();
}

static void entry_StencilOp(GLenum fail, GLenum zfail, GLenum zpass) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_StencilOpSeparate(c, GL_FRONT_AND_BACK, fail, zfail, zpass);
	gs_unlock();
}

static void entry_StencilOpSeparate(GLenum face, GLenum sfail, GLenum dpfail, GLenum dppass) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_StencilOpSeparate(c, face, sfail, dpfail, dppass);
	gs_unlock();
}

static void entry_Viewport(GLint x, GLint y, GLsizei width, GLsizei height) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Viewport(c, x, y, width, height);
	gs_unlock();
}

static void entry_GetBooleanv(GLenum pname, GLboolean *data) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_get_booleans(c, pname, data);
	gs_unlock();
}

static void entry_GetFloatv(GLenum pname, GLfloat *data) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetFloatv(c, pname, data);
	gs_unlock();
}

static void entry_GetIntegerv(GLenum pname, GLint *data) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_get_integers(c, pname, data);
	gs_unlock();
}

static void entry_GetInteger64v(GLenum pname, GLint64 *data) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetInteger64v(c, pname, data);
	gs_unlock();
}

static void entry_GetIntegeri_v(GLenum target, GLuint index, GLint *data) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetIntegeri_v(c, target, index, data);
	gs_unlock();
}

static void entry_GetInteger64i_v(GLenum target, GLuint index, GLint64 *data) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetInteger64i_v(c, target, index, data);
	gs_unlock();
}

static void entry_BindBuffer(GLenum target, GLuint buffer) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_BindBuffer(c, target, buffer);
	gs_unlock();
}

static void entry_BindBufferBase(GLenum target, GLuint index, GLuint buffer) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_BindIndexed(c, target, index, buffer, GL_TRUE, 0, 0);
	gs_unlock();
}

static void entry_BindBufferRange(GLenum target, GLuint index, GLuint buffer, GLintptr offset, GLsizeiptr size) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_BindIndexed(c, target, index, buffer, GL_FALSE, offset, size);
	gs_unlock();
}

static void entry_BufferData(GLenum target, GLsizeiptr size, const void *data, GLenum usage) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_buffer_data(c, target, size, data, usage);
	gs_unlock();
}

static void entry_BufferSubData(GLenum target, GLintptr offset, GLsizeiptr size, const void *data) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_buffer_sub_data(c, target, offset, size, data);
	gs_unlock();
}

static void entry_CopyBufferSubData(GLenum readTarget, GLenum writeTarget, GLintptr readOffset, GLintptr writeOffset, GLsizeiptr size) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_CopyBufferSubData(c, readTarget, writeTarget, readOffset, writeOffset, size);
	gs_unlock();
}

static void *entry_MapBuffer(GLenum target, GLenum access) {
	struct gs_context *c = gs_enter();
	if (!c)
		return 0;
	void *result = gs_map_buffer(c, target, access);
	gs_unlock();
	return result;
}

static void *entry_MapBufferRange(GLenum target, GLintptr offset, GLsizeiptr length, GLbitfield access) {
	struct gs_context *c = gs_enter();
	if (!c)
		return 0;
	void *result = gs_map_range(c, target, offset, length, access);
	gs_unlock();
	return result;
}

static void entry_FlushMappedBufferRange(GLenum target, GLintptr offset, GLsizeiptr length) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_FlushMappedBufferRange(c, target, offset, length);
	gs_unlock();
}

static GLboolean entry_UnmapBuffer(GLenum target) {
	struct gs_context *c = gs_enter();
	if (!c)
		return 0;
	GLboolean result = gs_unmap(c, target);
	gs_unlock();
	return result;
}

static void entry_GetBufferPointerv(GLenum target, GLenum pname, void **params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_get_mapping(c, target, pname, params);
	gs_unlock();
}

static void entry_GetBufferParameteriv(GLenum target, GLenum pname, GLint *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetBufferParameteriv(c, target, pname, params);
	gs_unlock();
}

static void entry_GetBufferParameteri64v(GLenum target, GLenum pname, GLint64 *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetBufferParameteri64v(c, target, pname, params);
	gs_unlock();
}

static void entry_BindVertexArray(GLuint array) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_BindVertexArray(c, array);
	gs_unlock();
}

static void entry_VertexAttribPointer(GLuint index, GLint size, GLenum type, GLboolean normalized, GLsizei stride, const void *pointer) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_SetAttributeArray(c, index, size, type, normalized, GL_FALSE, stride, (GLintptr)pointer);
	gs_unlock();
}

static void entry_VertexAttribIPointer(GLuint index, GLint size, GLenum type, GLsizei stride, const void *pointer) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_SetAttributeArray(c, index, size, type, GL_FALSE, GL_TRUE, stride, (GLintptr)pointer);
	gs_unlock();
}

static void entry_EnableVertexAttribArray(GLuint index) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_SetAttributeEnabled(c, index, GL_TRUE);
	gs_unlock();
}

static void entry_DisableVertexAttribArray(GLuint index) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_SetAttributeEnabled(c, index, GL_FALSE);
	gs_unlock();
}

static void entry_VertexAttribDivisor(GLuint index, GLuint divisor) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_VertexAttribDivisor(c, index, divisor);
	gs_unlock();
}

static void entry_VertexAttrib1f(GLuint index, GLfloat x) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_SetAttribute(c, index, GL_FLOAT, (GLfloat[]){x, 0, 0, 1});
	gs_unlock();
}

static void entry_VertexAttrib2f(GLuint index, GLfloat x, GLfloat y) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_SetAttribute(c, index, GL_FLOAT, (GLfloat[]){x, y, 0, 1});
	gs_unlock();
}

static void entry_VertexAttrib3f(GLuint index, GLfloat x, GLfloat y, GLfloat z) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_SetAttribute(c, index, GL_FLOAT, (GLfloat[]){x, y, z, 1});
	gs_unlock();
}

static void entry_VertexAttrib4f(GLuint index, GLfloat x, GLfloat y, GLfloat z, GLfloat w) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_SetAttribute(c, index, GL_FLOAT, (GLfloat[]){x, y, z, w});
	gs_unlock();
}

static void entry_VertexAttrib1fv(GLuint index, const GLfloat *v) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_SetAttribute(c, index, GL_FLOAT, (GLfloat[]){v[0], 0, 0, 1});
	gs_unlock();
}

static void entry_VertexAttrib2fv(GLuint index, const GLfloat *v) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_SetAttribute(c, index, GL_FLOAT, (GLfloat[]){v[0], v[1], 0, 1});
	gs_unlock();
}

static void entry_VertexAttrib3fv(GLuint index, const GLfloat *v) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_SetAttribute(c, index, GL_FLOAT, (GLfloat[]){v[0], v[1], v[2], 1});
	gs_unlock();
}

static void entry_VertexAttrib4fv(GLuint index, const GLfloat *v) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_SetAttribute(c, index, GL_FLOAT, v);
	gs_unlock();
}

static void entry_VertexAttribI4i(GLuint index, GLint x, GLint y, GLint z, GLint w) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_SetAttribute(c, index, GL_INT, (GLint[]){x, y, z, w});
	gs_unlock();
}

static void entry_VertexAttribI4iv(GLuint index, const GLint *v) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_SetAttribute(c, index, GL_INT, v);
	gs_unlock();
}

static void entry_VertexAttribI4ui(GLuint index, GLuint x, GLuint y, GLuint z, GLuint w) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_SetAttribute(c, index, GL_UNSIGNED_INT, (GLuint[]){x, y, z, w});
	gs_unlock();
}

static void entry_VertexAttribI4uiv(GLuint index, const GLuint *v) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_SetAttribute(c, index, GL_UNSIGNED_INT, v);
	gs_unlock();
}

static void entry_GetVertexAttribfv(GLuint index, GLenum pname, GLfloat *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetVertexAttribfv(c, index, pname, params);
	gs_unlock();
}

static void entry_GetVertexAttribiv(GLuint index, GLenum pname, GLint *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetVertexAttribiv(c, index, pname, params);
	gs_unlock();
}

static void entry_GetVertexAttribIiv(GLuint index, GLenum pname, GLint *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetVertexAttribIiv(c, index, pname, params);
	gs_unlock();
}

static void entry_GetVertexAttribIuiv(GLuint index, GLenum pname, GLuint *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetVertexAttribIiv(c, index, pname, (GLint *)params);
	gs_unlock();
}

static void entry_GetVertexAttribPointerv(GLuint index, GLenum pname, void **pointer) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_get_pointer(c, index, pname, pointer);
	gs_unlock();
}

static void entry_DrawArrays(GLenum mode, GLint first, GLsizei count) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_draw_arrays(c, mode, first, count, 1);
	gs_unlock();
}

static void entry_DrawArraysInstanced(GLenum mode, GLint first, GLsizei count, GLsizei instancecount) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_draw_arrays(c, mode, first, count, instancecount);
	gs_unlock();
}

static void entry_DrawElements(GLenum mode, GLsizei count, GLenum type, const void *indices) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_draw_elements(c, mode, count, type, indices, 1);
	gs_unlock();
}

static void entry_DrawElementsInstanced(GLenum mode, GLsizei count, GLenum type, const void *indices, GLsizei instancecount) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_draw_elements(c, mode, count, type, indices, instancecount);
	gs_unlock();
}

static void entry_DrawRangeElements(GLenum mode, GLuint start, GLuint end, GLsizei count, GLenum type, const void *indices) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	end < start ? gs_Raise(c, GL_INVALID_VALUE) : gs_draw_elements(c, mode, count, type, indices, 1);
	gs_unlock();
}

static void entry_BindTransformFeedback(GLenum target, GLuint id) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_BindTransformFeedback(c, target, id);
	gs_unlock();
}

static void entry_BeginTransformFeedback(GLenum primitiveMode) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_BeginTransformFeedback(c, primitiveMode);
	gs_unlock();
}

static void entry_PauseTransformFeedback(void) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_PauseTransformFeedback(c);
	gs_unlock();
}

static void entry_ResumeTransformFeedback(void) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_ResumeTransformFeedback(c);
	gs_unlock();
}

static void entry_EndTransformFeedback(void) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_EndTransformFeedback(c);
	gs_unlock();
}

static void entry_BeginQuery(GLenum target, GLuint id) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_BeginQuery(c, target, id);
	gs_unlock();
}

static void entry_EndQuery(GLenum target) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_EndQuery(c, target);
	gs_unlock();
}

static void entry_GetQueryiv(GLenum target, GLenum pname, GLint *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetQueryiv(c, target, pname, params);
	gs_unlock();
}

static void entry_GetQueryObjectuiv(GLuint id, GLenum pname, GLuint *params) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c)
		return;
	gs_get_query(c, id, pname, params);
	gs_unlock();
}

static void entry_PixelStorei(GLenum pname, GLint param) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_PixelStorei(c, pname, param);
	gs_unlock();
}

static void entry_ActiveTexture(GLenum texture) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_ActiveTexture(c, texture);
	gs_unlock();
}

static void entry_BindTexture(GLenum target, GLuint texture) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_BindTexture(c, target, texture);
	gs_unlock();
}

static void entry_TexImage2D(GLenum target, GLint level, GLint internalformat, GLsizei width, GLsizei height, GLint border, GLenum format, GLenum type, const void *pixels) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_tex_image(c, 2, target, level, internalformat, width, height, 1, border, format, type, pixels);
	gs_unlock();
}

static void entry_TexImage3D(GLenum target, GLint level, GLint internalformat, GLsizei width, GLsizei height, GLsizei depth, GLint border, GLenum format, GLenum type, const void *pixels) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_tex_image(c, 3, target, level, internalformat, width, height, depth, border, format, type, pixels);
	gs_unlock();
}

static void entry_TexSubImage2D(GLenum target, GLint level, GLint xoffset, GLint yoffset, GLsizei width, GLsizei height, GLenum format, GLenum type, const void *pixels) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_tex_sub_image(c, 2, target, level, xoffset, yoffset, 0, width, height, 1, format, type, pixels);
	gs_unlock();
}

static void entry_TexSubImage3D(GLenum target, GLint level, GLint xoffset, GLint yoffset, GLint zoffset, GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLenum type, const void *pixels) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_tex_sub_image(c, 3, target, level, xoffset, yoffset, zoffset, width, height, depth, format, type, pixels);
	gs_unlock();
}

static void entry_CompressedTexImage2D(GLenum target, GLint level, GLenum internalformat, GLsizei width, GLsizei height, GLint border, GLsizei imageSize, const void *data) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_compressed_image(c, 2, target, level, internalformat, width, height, 1, border, imageSize, data);
	gs_unlock();
}

static void entry_CompressedTexImage3D(GLenum target, GLint level, GLenum internalformat, GLsizei width, GLsizei height, GLsizei depth, GLint border, GLsizei imageSize, const void *data) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_compressed_image(c, 3, target, level, internalformat, width, height, depth, border, imageSize, data);
	gs_unlock();
}

static void entry_CompressedTexSubImage2D(GLenum target, GLint level, GLint xoffset, GLint yoffset, GLsizei width, GLsizei height, GLenum format, GLsizei imageSize, const void *data) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_compressed_sub_image(c, 2, target, level, xoffset, yoffset, 0, width, height, 1, format, imageSize, data);
	gs_unlock();
}

static void entry_CompressedTexSubImage3D(GLenum target, GLint level, GLint xoffset, GLint yoffset, GLint zoffset, GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLsizei imageSize, const void *data) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_compressed_sub_image(c, 3, target, level, xoffset, yoffset, zoffset, width, height, depth, format, imageSize, data);
	gs_unlock();
}

static void entry_TexStorage2D(GLenum target, GLsizei levels, GLenum internalformat, GLsizei width, GLsizei height) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_DefineStorage(c, 2, target, levels, internalformat, width, height, 1);
	gs_unlock();
}

static void entry_TexStorage3D(GLenum target, GLsizei levels, GLenum internalformat, GLsizei width, GLsizei height, GLsizei depth) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_DefineStorage(c, 3, target, levels, internalformat, width, height, depth);
	gs_unlock();
}

static void entry_CopyTexImage2D(GLenum target, GLint level, GLenum internalformat, GLint x, GLint y, GLsizei width, GLsizei height, GLint border) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_CopyTexImage2D(c, target, level, internalformat, x, y, width, height, border);
	gs_unlock();
}

static void entry_CopyTexSubImage2D(GLenum target, GLint level, GLint xoffset, GLint yoffset, GLint x, GLint y, GLsizei width, GLsizei height) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_CopyToImage(c, 2, target, level, xoffset, yoffset, 0, x, y, width, height);
	gs_unlock();
}

static void entry_CopyTexSubImage3D(GLenum target, GLint level, GLint xoffset, GLint yoffset, GLint zoffset, GLint x, GLint y, GLsizei width, GLsizei height) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_CopyToImage(c, 3, target, level, xoffset, yoffset, zoffset, x, y, width, height);
	gs_unlock();
}

static void entry_GenerateMipmap(GLenum target) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GenerateMipmap(c, target);
	gs_unlock();
}

static void entry_TexParameterf(GLenum target, GLenum pname, GLfloat param) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_TexParameterf(c, target, pname, param);
	gs_unlock();
}

static void entry_TexParameteri(GLenum target, GLenum pname, GLint param) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_TexParameteri(c, target, pname, param);
	gs_unlock();
}

static void entry_TexParameterfv(GLenum target, GLenum pname, const GLfloat *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_TexParameterf(c, target, pname, *params);
	gs_unlock();
}

static void entry_TexParameteriv(GLenum target, GLenum pname, const GLint *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_TexParameteri(c, target, pname, *params);
	gs_unlock();
}

static void entry_GetTexParameterfv(GLenum target, GLenum pname, GLfloat *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetTexParameterfv(c, target, pname, params);
	gs_unlock();
}

static void entry_GetTexParameteriv(GLenum target, GLenum pname, GLint *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetTexParameteriv(c, target, pname, params);
	gs_unlock();
}

static void entry_BindSampler(GLuint unit, GLuint sampler) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_BindSampler(c, unit, sampler);
	gs_unlock();
}

static void entry_SamplerParameterf(GLuint sampler, GLenum pname, GLfloat param) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_SamplerParameterf(c, sampler, pname, param);
	gs_unlock();
}

static void entry_SamplerParameteri(GLuint sampler, GLenum pname, GLint param) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_SamplerParameteri(c, sampler, pname, param);
	gs_unlock();
}

static void entry_SamplerParameterfv(GLuint sampler, GLenum pname, const GLfloat *param) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_SamplerParameterf(c, sampler, pname, *param);
	gs_unlock();
}

static void entry_SamplerParameteriv(GLuint sampler, GLenum pname, const GLint *param) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_SamplerParameteri(c, sampler, pname, *param);
	gs_unlock();
}

static void entry_GetSamplerParameterfv(GLuint sampler, GLenum pname, GLfloat *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetSamplerParameterfv(c, sampler, pname, params);
	gs_unlock();
}

static void entry_GetSamplerParameteriv(GLuint sampler, GLenum pname, GLint *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetSamplerParameteriv(c, sampler, pname, params);
	gs_unlock();
}

static void entry_BindRenderbuffer(GLenum target, GLuint renderbuffer) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_BindRenderbuffer(c, target, renderbuffer);
	gs_unlock();
}

static void entry_RenderbufferStorage(GLenum target, GLenum internalformat, GLsizei width, GLsizei height) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_RenderbufferStorageMultisample(c, target, 0, internalformat, width, height);
	gs_unlock();
}

static void entry_RenderbufferStorageMultisample(GLenum target, GLsizei samples, GLenum internalformat, GLsizei width, GLsizei height) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_RenderbufferStorageMultisample(c, target, samples, internalformat, width, height);
	gs_unlock();
}

static void entry_GetRenderbufferParameteriv(GLenum target, GLenum pname, GLint *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetRenderbufferParameteriv(c, target, pname, params);
	gs_unlock();
}

static void entry_GetInternalformativ(GLenum target, GLenum internalformat, GLenum pname, GLsizei count, GLint *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetInternalformativ(c, target, internalformat, pname, count, params);
	gs_unlock();
}

static void entry_BindFramebuffer(GLenum target, GLuint framebuffer) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_BindFramebuffer(c, target, framebuffer);
	gs_unlock();
}

static void entry_FramebufferRenderbuffer(GLenum target, GLenum attachment, GLenum renderbuffertarget, GLuint renderbuffer) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_FramebufferRenderbuffer(c, target, attachment, renderbuffertarget, renderbuffer);
	gs_unlock();
}

static void entry_FramebufferTexture2D(GLenum target, GLenum attachment, GLenum textarget, GLuint texture, GLint level) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_FramebufferTexture2D(c, target, attachment, textarget, texture, level);
	gs_unlock();
}

static void entry_FramebufferTextureLayer(GLenum target, GLenum attachment, GLuint texture, GLint level, GLint layer) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_FramebufferTextureLayer(c, target, attachment, texture, level, layer);
	gs_unlock();
}

static GLenum entry_CheckFramebufferStatus(GLenum target) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c)
		return 0;
	GLenum result = gs_framebuffer_status(c, target);
	gs_unlock();
	return result;
}

static void entry_GetFramebufferAttachmentParameteriv(GLenum target, GLenum attachment, GLenum pname, GLint *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetFramebufferAttachmentParameteriv(c, target, attachment, pname, params);
	gs_unlock();
}

static void entry_DrawBuffers(GLsizei n, const GLenum *bufs) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_DrawBuffers(c, n, bufs);
	gs_unlock();
}

static void entry_ReadBuffer(GLenum src) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_ReadBuffer(c, src);
	gs_unlock();
}

static void entry_InvalidateFramebuffer(GLenum target, GLsizei numAttachments, const GLenum *attachments) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_InvalidateSubFramebuffer(c, target, numAttachments, attachments, 0, 0, 0, 0);
	gs_unlock();
}

static void entry_DiscardFramebufferEXT(GLenum target, GLsizei numAttachments, const GLenum *attachments) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_InvalidateSubFramebuffer(c, target, numAttachments, attachments, 0, 0, 0, 0);
	gs_unlock();
}

static void entry_InvalidateSubFramebuffer(GLenum target, GLsizei numAttachments, const GLenum *attachments, GLint x, GLint y, GLsizei width, GLsizei height) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_InvalidateSubFramebuffer(c, target, numAttachments, attachments, x, y, width, height);
	gs_unlock();
}

static void entry_Clear(GLbitfield mask) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Clear(c, mask);
	gs_unlock();
}

static void entry_ClearBufferfv(GLenum buffer, GLint drawbuffer, const GLfloat *value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_ClearBuffer(c, buffer, drawbuffer, GL_FLOAT, value);
	gs_unlock();
}

static void entry_ClearBufferiv(GLenum buffer, GLint drawbuffer, const GLint *value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_ClearBuffer(c, buffer, drawbuffer, GL_INT, value);
	gs_unlock();
}

static void entry_ClearBufferuiv(GLenum buffer, GLint drawbuffer, const GLuint *value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_ClearBuffer(c, buffer, drawbuffer, GL_UNSIGNED_INT, value);
	gs_unlock();
}

static void entry_ClearBufferfi(GLenum buffer, GLint drawbuffer, GLfloat depth, GLint stencil) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_ClearBufferfi(c, buffer, drawbuffer, depth, stencil);
	gs_unlock();
}

static void entry_BlitFramebuffer(GLint srcX0, GLint srcY0, GLint srcX1, GLint srcY1, GLint dstX0, GLint dstY0, GLint dstX1, GLint dstY1, GLbitfield mask, GLenum filter) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_BlitFramebuffer(c, srcX0, srcY0, srcX1, srcY1, dstX0, dstY0, dstX1, dstY1, mask, filter);
	gs_unlock();
}

static void entry_ReadPixels(GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type, void *pixels) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_read_pixels(c, x, y, width, height, format, type, INT64_MAX, pixels);
	gs_unlock();
}

static void entry_ReadnPixels(GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type, GLsizei bufSize, void *data) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_read_pixels(c, x, y, width, height, format, type, bufSize, data);
	gs_unlock();
}

static GLuint entry_CreateShader(GLenum type) {
	struct gs_context *c = gs_enter();
	if (!c)
		return 0;
	GLuint result = gs_create_shader(c, type);
	gs_unlock();
	return result;
}

static GLuint entry_CreateProgram(void) {
	struct gs_context *c = gs_enter();
	if (!c)
		return 0;
	GLuint result = gs_create_program(c);
	gs_unlock();
	return result;
}

static void entry_DeleteShader(GLuint shader) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_DeleteShader(c, shader);
	gs_unlock();
}

static void entry_DeleteProgram(GLuint program) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_delete_program(c, program);
	gs_unlock();
}

static GLboolean entry_IsShader(GLuint shader) {
	struct gs_context *c = gs_enter();
	if (!c)
		return 0;
	GLboolean result = gs_IsShader(c, shader);
	gs_unlock();
	return result;
}

static GLboolean entry_IsProgram(GLuint program) {
	struct gs_context *c = gs_enter();
	if (!c)
		return 0;
	GLboolean result = gs_IsProgram(c, program);
	gs_unlock();
	return result;
}

static void entry_ShaderSource(GLuint shader, GLsizei count, const GLchar *const*string, const GLint *length) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_shader_source(c, shader, count, string, length);
	gs_unlock();
}

static void entry_CompileShader(GLuint shader) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_CompileShader(c, shader);
	gs_unlock();
}

static void entry_ReleaseShaderCompiler(void) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_ReleaseShaderCompiler(c);
	gs_unlock();
}

static void entry_GetShaderiv(GLuint shader, GLenum pname, GLint *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetShaderiv(c, shader, pname, params);
	gs_unlock();
}

static void entry_GetShaderInfoLog(GLuint shader, GLsizei bufSize, GLsizei *length, GLchar *infoLog) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetShaderInfoLog(c, shader, bufSize, length, infoLog);
	gs_unlock();
}

static void entry_GetShaderSource(GLuint shader, GLsizei bufSize, GLsizei *length, GLchar *source) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetShaderSource(c, shader, bufSize, length, source);
	gs_unlock();
}

static void entry_GetShaderPrecisionFormat(GLenum shadertype, GLenum precisiontype, GLint *range, GLint *precision) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetShaderPrecisionFormat(c, shadertype, precisiontype, range, precision);
	gs_unlock();
}

static void entry_AttachShader(GLuint program, GLuint shader) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_AttachShader(c, program, shader);
	gs_unlock();
}

static void entry_DetachShader(GLuint program, GLuint shader) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_DetachShader(c, program, shader);
	gs_unlock();
}

static void entry_GetAttachedShaders(GLuint program, GLsizei maxCount, GLsizei *count, GLuint *shaders) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetAttachedShaders(c, program, maxCount, count, shaders);
	gs_unlock();
}

static void entry_BindAttribLocation(GLuint program, GLuint index, const GLchar *name) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_BindAttribLocation(c, program, index, name);
	gs_unlock();
}

static void entry_TransformFeedbackVaryings(GLuint program, GLsizei count, const GLchar *const*varyings, GLenum bufferMode) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_set_varyings(c, program, count, varyings, bufferMode);
	gs_unlock();
}

static void entry_ProgramParameteri(GLuint program, GLenum pname, GLint value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_ProgramParameteri(c, program, pname, value);
	gs_unlock();
}

static void entry_LinkProgram(GLuint program) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_link_program(c, program);
	gs_unlock();
}

static void entry_ValidateProgram(GLuint program) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_ValidateProgram(c, program);
	gs_unlock();
}

static void entry_UseProgram(GLuint program) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_UseProgram(c, program);
	gs_unlock();
}

static void entry_GetProgramiv(GLuint program, GLenum pname, GLint *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_get_program(c, program, pname, params);
	gs_unlock();
}

static void entry_GetProgramInfoLog(GLuint program, GLsizei bufSize, GLsizei *length, GLchar *infoLog) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetProgramInfoLog(c, program, bufSize, length, infoLog);
	gs_unlock();
}

static void entry_GetActiveAttrib(GLuint program, GLuint index, GLsizei bufSize, GLsizei *length, GLint *size, GLenum *type, GLchar *name) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetActiveAttrib(c, program, index, bufSize, length, size, type, name);
	gs_unlock();
}

static void entry_GetActiveUniform(GLuint program, GLuint index, GLsizei bufSize, GLsizei *length, GLint *size, GLenum *type, GLchar *name) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetActiveUniform(c, program, index, bufSize, length, size, type, name);
	gs_unlock();
}

static void entry_GetActiveUniformsiv(GLuint program, GLsizei uniformCount, const GLuint *uniformIndices, GLenum pname, GLint *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetActiveUniformsiv(c, program, uniformCount, uniformIndices, pname, params);
	gs_unlock();
}

static void entry_GetActiveUniformBlockiv(GLuint program, GLuint uniformBlockIndex, GLenum pname, GLint *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetActiveUniformBlockiv(c, program, uniformBlockIndex, pname, params);
	gs_unlock();
}

static void entry_GetActiveUniformBlockName(GLuint program, GLuint uniformBlockIndex, GLsizei bufSize, GLsizei *length, GLchar *uniformBlockName) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetActiveUniformBlockName(c, program, uniformBlockIndex, bufSize, length, uniformBlockName);
	gs_unlock();
}

static void entry_GetTransformFeedbackVarying(GLuint program, GLuint index, GLsizei bufSize, GLsizei *length, GLsizei *size, GLenum *type, GLchar *name) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetTransformFeedbackVarying(c, program, index, bufSize, length, size, type, name);
	gs_unlock();
}

static GLint entry_GetAttribLocation(GLuint program, const GLchar *name) {
	struct gs_context *c = gs_enter();
	if (!c)
		return -1;
	GLint result = gs_locate(c, program, GS_ATTRIBUTE_ENTRY, name);
	gs_unlock();
	return result;
}

static GLint entry_GetUniformLocation(GLuint program, const GLchar *name) {
	struct gs_context *c = gs_enter();
	if (!c)
		return -1;
	GLint result = gs_locate(c, program, GS_UNIFORM_ENTRY, name);
	gs_unlock();
	return result;
}

static GLuint entry_GetUniformBlockIndex(GLuint program, const GLchar *uniformBlockName) {
	struct gs_context *c = gs_enter();
	if (!c)
		return GL_INVALID_INDEX;
	GLuint result = gs_locate(c, program, GS_BLOCK_ENTRY, uniformBlockName);
	gs_unlock();
	return result;
}

static void entry_GetUniformIndices(GLuint program, GLsizei uniformCount, const GLchar *const*uniformNames, GLuint *uniformIndices) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_get_uniform_indices(c, program, uniformCount, uniformNames, uniformIndices);
	gs_unlock();
}

static GLint entry_GetFragDataLocation(GLuint program, const GLchar *name) {
	struct gs_context *c = gs_enter();
	if (!c)
		return -1;
	GLint result = gs_GetFragDataLocation(c, program, name);
	gs_unlock();
	return result;
}

static void entry_UniformBlockBinding(GLuint program, GLuint uniformBlockIndex, GLuint uniformBlockBinding) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_UniformBlockBinding(c, program, uniformBlockIndex, uniformBlockBinding);
	gs_unlock();
}

static void entry_ShaderBinary(GLsizei count, const GLuint *shaders, GLenum binaryFormat, const void *binary, GLsizei length) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Raise(c, count < 0 || length < 0 ? GL_INVALID_VALUE : GL_INVALID_ENUM);
	gs_unlock();
}

static void entry_ProgramBinary(GLuint program, GLenum binaryFormat, const void *binary, GLsizei length) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Raise(c, gs_is_program(c, program) ? GL_INVALID_ENUM : GL_INVALID_OPERATION);
	gs_unlock();
}

static void entry_GetProgramBinary(GLuint program, GLsizei bufSize, GLsizei *length, GLenum *binaryFormat, void *binary) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetProgramBinary(c, program, bufSize, length, binaryFormat, binary);
	gs_unlock();
}

static void entry_GetUniformfv(GLuint program, GLint location, GLfloat *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetUniform(c, program, location, GL_FLOAT, INT32_MAX, params);
	gs_unlock();
}

static void entry_GetUniformiv(GLuint program, GLint location, GLint *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetUniform(c, program, location, GL_INT, INT32_MAX, params);
	gs_unlock();
}

static void entry_GetUniformuiv(GLuint program, GLint location, GLuint *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetUniform(c, program, location, GL_UNSIGNED_INT, INT32_MAX, params);
	gs_unlock();
}

static void entry_GetnUniformfv(GLuint program, GLint location, GLsizei bufSize, GLfloat *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetUniform(c, program, location, GL_FLOAT, bufSize, params);
	gs_unlock();
}

static void entry_GetnUniformiv(GLuint program, GLint location, GLsizei bufSize, GLint *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetUniform(c, program, location, GL_INT, bufSize, params);
	gs_unlock();
}

static void entry_GetnUniformuiv(GLuint program, GLint location, GLsizei bufSize, GLuint *params) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_GetUniform(c, program, location, GL_UNSIGNED_INT, bufSize, params);
	gs_unlock();
}

static void entry_Uniform1f(GLint location, GLfloat v0) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_FLOAT, 1, GL_FALSE, (GLfloat[]){v0});
	gs_unlock();
}

static void entry_Uniform2f(GLint location, GLfloat v0, GLfloat v1) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_FLOAT_VEC2, 1, GL_FALSE, (GLfloat[]){v0, v1});
	gs_unlock();
}

static void entry_Uniform3f(GLint location, GLfloat v0, GLfloat v1, GLfloat v2) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_FLOAT_VEC3, 1, GL_FALSE, (GLfloat[]){v0, v1, v2});
	gs_unlock();
}

static void entry_Uniform4f(GLint location, GLfloat v0, GLfloat v1, GLfloat v2, GLfloat v3) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_FLOAT_VEC4, 1, GL_FALSE, (GLfloat[]){v0, v1, v2, v3});
	gs_unlock();
}

static void entry_Uniform1fv(GLint location, GLsizei count, const GLfloat *value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_FLOAT, count, GL_FALSE, value);
	gs_unlock();
}

static void entry_Uniform2fv(GLint location, GLsizei count, const GLfloat *value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_FLOAT_VEC2, count, GL_FALSE, value);
	gs_unlock();
}

static void entry_Uniform3fv(GLint location, GLsizei count, const GLfloat *value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_FLOAT_VEC3, count, GL_FALSE, value);
	gs_unlock();
}

static void entry_Uniform4fv(GLint location, GLsizei count, const GLfloat *value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_FLOAT_VEC4, count, GL_FALSE, value);
	gs_unlock();
}

static void entry_Uniform1i(GLint location, GLint v0) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_INT, 1, GL_FALSE, (GLint[]){v0});
	gs_unlock();
}

static void entry_Uniform2i(GLint location, GLint v0, GLint v1) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_INT_VEC2, 1, GL_FALSE, (GLint[]){v0, v1});
	gs_unlock();
}

static void entry_Uniform3i(GLint location, GLint v0, GLint v1, GLint v2) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_INT_VEC3, 1, GL_FALSE, (GLint[]){v0, v1, v2});
	gs_unlock();
}

static void entry_Uniform4i(GLint location, GLint v0, GLint v1, GLint v2, GLint v3) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_INT_VEC4, 1, GL_FALSE, (GLint[]){v0, v1, v2, v3});
	gs_unlock();
}

static void entry_Uniform1iv(GLint location, GLsizei count, const GLint *value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_INT, count, GL_FALSE, value);
	gs_unlock();
}

static void entry_Uniform2iv(GLint location, GLsizei count, const GLint *value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_INT_VEC2, count, GL_FALSE, value);
	gs_unlock();
}

static void entry_Uniform3iv(GLint location, GLsizei count, const GLint *value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_INT_VEC3, count, GL_FALSE, value);
	gs_unlock();
}

static void entry_Uniform4iv(GLint location, GLsizei count, const GLint *value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_INT_VEC4, count, GL_FALSE, value);
	gs_unlock();
}

static void entry_Uniform1ui(GLint location, GLuint v0) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_UNSIGNED_INT, 1, GL_FALSE, (GLuint[]){v0});
	gs_unlock();
}

static void entry_Uniform2ui(GLint location, GLuint v0, GLuint v1) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_UNSIGNED_INT_VEC2, 1, GL_FALSE, (GLuint[]){v0, v1});
	gs_unlock();
}

static void entry_Uniform3ui(GLint location, GLuint v0, GLuint v1, GLuint v2) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_UNSIGNED_INT_VEC3, 1, GL_FALSE, (GLuint[]){v0, v1, v2});
	gs_unlock();
}

static void entry_Uniform4ui(GLint location, GLuint v0, GLuint v1, GLuint v2, GLuint v3) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_UNSIGNED_INT_VEC4, 1, GL_FALSE, (GLuint[]){v0, v1, v2, v3});
	gs_unlock();
}

static void entry_Uniform1uiv(GLint location, GLsizei count, const GLuint *value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_UNSIGNED_INT, count, GL_FALSE, value);
	gs_unlock();
}

static void entry_Uniform2uiv(GLint location, GLsizei count, const GLuint *value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_UNSIGNED_INT_VEC2, count, GL_FALSE, value);
	gs_unlock();
}

static void entry_Uniform3uiv(GLint location, GLsizei count, const GLuint *value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_UNSIGNED_INT_VEC3, count, GL_FALSE, value);
	gs_unlock();
}

static void entry_Uniform4uiv(GLint location, GLsizei count, const GLuint *value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_UNSIGNED_INT_VEC4, count, GL_FALSE, value);
	gs_unlock();
}

static void entry_UniformMatrix2fv(GLint location, GLsizei count, GLboolean transpose, const GLfloat *value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_FLOAT_MAT2, count, transpose, value);
	gs_unlock();
}

static void entry_UniformMatrix3fv(GLint location, GLsizei count, GLboolean transpose, const GLfloat *value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_FLOAT_MAT3, count, transpose, value);
	gs_unlock();
}

static void entry_UniformMatrix4fv(GLint location, GLsizei count, GLboolean transpose, const GLfloat *value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_FLOAT_MAT4, count, transpose, value);
	gs_unlock();
}

static void entry_UniformMatrix2x3fv(GLint location, GLsizei count, GLboolean transpose, const GLfloat *value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_FLOAT_MAT2x3, count, transpose, value);
	gs_unlock();
}

static void entry_UniformMatrix3x2fv(GLint location, GLsizei count, GLboolean transpose, const GLfloat *value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_FLOAT_MAT3x2, count, transpose, value);
	gs_unlock();
}

static void entry_UniformMatrix2x4fv(GLint location, GLsizei count, GLboolean transpose, const GLfloat *value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_FLOAT_MAT2x4, count, transpose, value);
	gs_unlock();
}

static void entry_UniformMatrix4x2fv(GLint location, GLsizei count, GLboolean transpose, const GLfloat *value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_FLOAT_MAT4x2, count, transpose, value);
	gs_unlock();
}

static void entry_UniformMatrix3x4fv(GLint location, GLsizei count, GLboolean transpose, const GLfloat *value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_FLOAT_MAT3x4, count, transpose, value);
	gs_unlock();
}

static void entry_UniformMatrix4x3fv(GLint location, GLsizei count, GLboolean transpose, const GLfloat *value) {
	struct gs_context *c = gs_enter();
	if (!c)
		return;
	gs_Uniform(c, location, GL_FLOAT_MAT4x3, count, transpose, value);
	gs_unlock();
}

const struct gs_entry_point gs_gl_entry_points[] = {
	{"glActiveTexture", (gs_function)entry_ActiveTexture},
	{"glAttachShader", (gs_function)entry_AttachShader},
	{"glBeginQuery", (gs_function)entry_BeginQuery},
	{"glBeginTransformFeedback", (gs_function)entry_BeginTransformFeedback},
	{"glBindAttribLocation", (gs_function)entry_BindAttribLocation},
	{"glBindBuffer", (gs_function)entry_BindBuffer},
	{"glBindBufferBase", (gs_function)entry_BindBufferBase},
	{"glBindBufferRange", (gs_function)entry_BindBufferRange},
	{"glBindFramebuffer", (gs_function)entry_BindFramebuffer},
	{"glBindRenderbuffer", (gs_function)entry_BindRenderbuffer},
	{"glBindSampler", (gs_function)entry_BindSampler},
	{"glBindTexture", (gs_function)entry_BindTexture},
	{"glBindTransformFeedback", (gs_function)entry_BindTransformFeedback},
	{"glBindVertexArray", (gs_function)entry_BindVertexArray},
	{"glBindVertexArrayOES", (gs_function)entry_BindVertexArray},
	{"glBlendColor", (gs_function)entry_BlendColor},
	{"glBlendEquation", (gs_function)entry_BlendEquation},
	{"glBlendEquationSeparate", (gs_function)entry_BlendEquationSeparate},
	{"glBlendFunc", (gs_function)entry_BlendFunc},
	{"glBlendFuncSeparate", (gs_function)entry_BlendFuncSeparate},
	{"glBlitFramebuffer", (gs_function)entry_BlitFramebuffer},
	{"glBufferData", (gs_function)entry_BufferData},
	{"glBufferSubData", (gs_function)entry_BufferSubData},
	{"glCheckFramebufferStatus", (gs_function)entry_CheckFramebufferStatus},
	{"glClear", (gs_function)entry_Clear},
	{"glClearBufferfi", (gs_function)entry_ClearBufferfi},
	{"glClearBufferfv", (gs_function)entry_ClearBufferfv},
	{"glClearBufferiv", (gs_function)entry_ClearBufferiv},
	{"glClearBufferuiv", (gs_function)entry_ClearBufferuiv},
	{"glClearColor", (gs_function)entry_ClearColor},
	{"glClearDepthf", (gs_function)entry_ClearDepthf},
	{"glClearStencil", (gs_function)entry_ClearStencil},
	{"glClientWaitSync", (gs_function)entry_ClientWaitSync},
	{"glColorMask", (gs_function)entry_ColorMask},
	{"glCompileShader", (gs_function)entry_CompileShader},
	{"glCompressedTexImage2D", (gs_function)entry_CompressedTexImage2D},
	{"glCompressedTexImage3D", (gs_function)entry_CompressedTexImage3D},
	{"glCompressedTexSubImage2D", (gs_function)entry_CompressedTexSubImage2D},
	{"glCompressedTexSubImage3D", (gs_function)entry_CompressedTexSubImage3D},
	{"glCopyBufferSubData", (gs_function)entry_CopyBufferSubData},
	{"glCopyTexImage2D", (gs_function)entry_CopyTexImage2D},
	{"glCopyTexSubImage2D", (gs_function)entry_CopyTexSubImage2D},
	{"glCopyTexSubImage3D", (gs_function)entry_CopyTexSubImage3D},
	{"glCreateProgram", (gs_function)entry_CreateProgram},
	{"glCreateShader", (gs_function)entry_CreateShader},
	{"glCullFace", (gs_function)entry_CullFace},
	{"glDeleteBuffers", (gs_function)entry_DeleteBuffers},
	{"glDeleteFramebuffers", (gs_function)entry_DeleteFramebuffers},
	{"glDeleteProgram", (gs_function)entry_DeleteProgram},
	{"glDeleteQueries", (gs_function)entry_DeleteQueries},
	{"glDeleteRenderbuffers", (gs_function)entry_DeleteRenderbuffers},
	{"glDeleteSamplers", (gs_function)entry_DeleteSamplers},
	{"glDeleteShader", (gs_function)entry_DeleteShader},
	{"glDeleteSync", (gs_function)entry_DeleteSync},
	{"glDeleteTextures", (gs_function)entry_DeleteTextures},
	{"glDeleteTransformFeedbacks", (gs_function)entry_DeleteTransformFeedbacks},
	{"glDeleteVertexArrays", (gs_function)entry_DeleteVertexArrays},
	{"glDeleteVertexArraysOES", (gs_function)entry_DeleteVertexArrays},
	{"glDepthFunc", (gs_function)entry_DepthFunc},
	{"glDepthMask", (gs_function)entry_DepthMask},
	{"glDepthRangef", (gs_function)entry_DepthRangef},
	{"glDetachShader", (gs_function)entry_DetachShader},
	{"glDisable", (gs_function)entry_Disable},
	{"glDisableVertexAttribArray", (gs_function)entry_DisableVertexAttribArray},
	{"glDiscardFramebufferEXT", (gs_function)entry_DiscardFramebufferEXT},
	{"glDrawArrays", (gs_function)entry_DrawArrays},
	{"glDrawArraysInstanced", (gs_function)entry_DrawArraysInstanced},
	{"glDrawBuffers", (gs_function)entry_DrawBuffers},
	{"glDrawElements", (gs_function)entry_DrawElements},
	{"glDrawElementsInstanced", (gs_function)entry_DrawElementsInstanced},
	{"glDrawRangeElements", (gs_function)entry_DrawRangeElements},
	{"glEGLImageTargetRenderbufferStorageOES", (gs_function)entry_EGLImageTargetRenderbufferStorageOES},
	{"glEGLImageTargetTexture2DOES", (gs_function)entry_EGLImageTargetTexture2DOES},
	{"glEnable", (gs_function)entry_Enable},
	{"glEnableVertexAttribArray", (gs_function)entry_EnableVertexAttribArray},
	{"glEndQuery", (gs_function)entry_EndQuery},
	{"glEndTransformFeedback", (gs_function)entry_EndTransformFeedback},
	{"glFenceSync", (gs_function)entry_FenceSync},
	{"glFinish", (gs_function)entry_Finish},
	{"glFlush", (gs_function)entry_Flush},
	{"glFlushMappedBufferRange", (gs_function)entry_FlushMappedBufferRange},
	{"glFlushMappedBufferRangeEXT", (gs_function)entry_FlushMappedBufferRange},
	{"glFramebufferRenderbuffer", (gs_function)entry_FramebufferRenderbuffer},
	{"glFramebufferTexture2D", (gs_function)entry_FramebufferTexture2D},
	{"glFramebufferTextureLayer", (gs_function)entry_FramebufferTextureLayer},
	{"glFrontFace", (gs_function)entry_FrontFace},
	{"glGenBuffers", (gs_function)entry_GenBuffers},
	{"glGenFramebuffers", (gs_function)entry_GenFramebuffers},
	{"glGenQueries", (gs_function)entry_GenQueries},
	{"glGenRenderbuffers", (gs_function)entry_GenRenderbuffers},
	{"glGenSamplers", (gs_function)entry_GenSamplers},
	{"glGenTextures", (gs_function)entry_GenTextures},
	{"glGenTransformFeedbacks", (gs_function)entry_GenTransformFeedbacks},
	{"glGenVertexArrays", (gs_function)entry_GenVertexArrays},
	{"glGenVertexArraysOES", (gs_function)entry_GenVertexArrays},
	{"glGenerateMipmap", (gs_function)entry_GenerateMipmap},
	{"glGetActiveAttrib", (gs_function)entry_GetActiveAttrib},
	{"glGetActiveUniform", (gs_function)entry_GetActiveUniform},
	{"glGetActiveUniformBlockName", (gs_function)entry_GetActiveUniformBlockName},
	{"glGetActiveUniformBlockiv", (gs_function)entry_GetActiveUniformBlockiv},
	{"glGetActiveUniformsiv", (gs_function)entry_GetActiveUniformsiv},
	{"glGetAttachedShaders", (gs_function)entry_GetAttachedShaders},
	{"glGetAttribLocation", (gs_function)entry_GetAttribLocation},
	{"glGetBooleanv", (gs_function)entry_GetBooleanv},
	{"glGetBufferParameteri64v", (gs_function)entry_GetBufferParameteri64v},
	{"glGetBufferParameteriv", (gs_function)entry_GetBufferParameteriv},
	{"glGetBufferPointerv", (gs_function)entry_GetBufferPointerv},
	{"glGetBufferPointervOES", (gs_function)entry_GetBufferPointerv},
	{"glGetError", (gs_function)entry_GetError},
	{"glGetFloatv", (gs_function)entry_GetFloatv},
	{"glGetFragDataLocation", (gs_function)entry_GetFragDataLocation},
	{"glGetFramebufferAttachmentParameteriv", (gs_function)entry_GetFramebufferAttachmentParameteriv},
	{"glGetGraphicsResetStatus", (gs_function)entry_GetGraphicsResetStatus},
	{"glGetGraphicsResetStatusEXT", (gs_function)entry_GetGraphicsResetStatus},
	{"glGetGraphicsResetStatusKHR", (gs_function)entry_GetGraphicsResetStatus},
	{"glGetInteger64i_v", (gs_function)entry_GetInteger64i_v},
	{"glGetInteger64v", (gs_function)entry_GetInteger64v},
	{"glGetIntegeri_v", (gs_function)entry_GetIntegeri_v},
	{"glGetIntegerv", (gs_function)entry_GetIntegerv},
	{"glGetInternalformativ", (gs_function)entry_GetInternalformativ},
	{"glGetProgramBinary", (gs_function)entry_GetProgramBinary},
	{"glGetProgramInfoLog", (gs_function)entry_GetProgramInfoLog},
	{"glGetProgramiv", (gs_function)entry_GetProgramiv},
	{"glGetQueryObjectuiv", (gs_function)entry_GetQueryObjectuiv},
	{"glGetQueryiv", (gs_function)entry_GetQueryiv},
	{"glGetRenderbufferParameteriv", (gs_function)entry_GetRenderbufferParameteriv},
	{"glGetSamplerParameterfv", (gs_function)entry_GetSamplerParameterfv},
	{"glGetSamplerParameteriv", (gs_function)entry_GetSamplerParameteriv},
	{"glGetShaderInfoLog", (gs_function)entry_GetShaderInfoLog},
	{"glGetShaderPrecisionFormat", (gs_function)entry_GetShaderPrecisionFormat},
	{"glGetShaderSource", (gs_function)entry_GetShaderSource},
	{"glGetShaderiv", (gs_function)entry_GetShaderiv},
	{"glGetString", (gs_function)entry_GetString},
	{"glGetStringi", (gs_function)entry_GetStringi},
	{"glGetSynciv", (gs_function)entry_GetSynciv},
	{"glGetTexParameterfv", (gs_function)entry_GetTexParameterfv},
	{"glGetTexParameteriv", (gs_function)entry_GetTexParameteriv},
	{"glGetTransformFeedbackVarying", (gs_function)entry_GetTransformFeedbackVarying},
	{"glGetUniformBlockIndex", (gs_function)entry_GetUniformBlockIndex},
	{"glGetUniformIndices", (gs_function)entry_GetUniformIndices},
	{"glGetUniformLocation", (gs_function)entry_GetUniformLocation},
	{"glGetUniformfv", (gs_function)entry_GetUniformfv},
	{"glGetUniformiv", (gs_function)entry_GetUniformiv},
	{"glGetUniformuiv", (gs_function)entry_GetUniformuiv},
	{"glGetVertexAttribIiv", (gs_function)entry_GetVertexAttribIiv},
	{"glGetVertexAttribIuiv", (gs_function)entry_GetVertexAttribIuiv},
	{"glGetVertexAttribPointerv", (gs_function)entry_GetVertexAttribPointerv},
	{"glGetVertexAttribfv", (gs_function)entry_GetVertexAttribfv},
	{"glGetVertexAttribiv", (gs_function)entry_GetVertexAttribiv},
	{"glGetnUniformfv", (gs_function)entry_GetnUniformfv},
	{"glGetnUniformfvEXT", (gs_function)entry_GetnUniformfv},
	{"glGetnUniformfvKHR", (gs_function)entry_GetnUniformfv},
	{"glGetnUniformiv", (gs_function)entry_GetnUniformiv},
	{"glGetnUniformivEXT", (gs_function)entry_GetnUniformiv},
	{"glGetnUniformivKHR", (gs_function)entry_GetnUniformiv},
	{"glGetnUniformuiv", (gs_function)entry_GetnUniformuiv},
	{"glGetnUniformuivKHR", (gs_function)entry_GetnUniformuiv},
	{"glHint", (gs_function)entry_Hint},
	{"glInvalidateFramebuffer", (gs_function)entry_InvalidateFramebuffer},
	{"glInvalidateSubFramebuffer", (gs_function)entry_InvalidateSubFramebuffer},
	{"glIsBuffer", (gs_function)entry_IsBuffer},
	{"glIsEnabled", (gs_function)entry_IsEnabled},
	{"glIsFramebuffer", (gs_function)entry_IsFramebuffer},
	{"glIsProgram", (gs_function)entry_IsProgram},
	{"glIsQuery", (gs_function)entry_IsQuery},
	{"glIsRenderbuffer", (gs_function)entry_IsRenderbuffer},
	{"glIsSampler", (gs_function)entry_IsSampler},
	{"glIsShader", (gs_function)entry_IsShader},
	{"glIsSync", (gs_function)entry_IsSync},
	{"glIsTexture", (gs_function)entry_IsTexture},
	{"glIsTransformFeedback", (gs_function)entry_IsTransformFeedback},
	{"glIsVertexArray", (gs_function)entry_IsVertexArray},
	{"glIsVertexArrayOES", (gs_function)entry_IsVertexArray},
	{"glLineWidth", (gs_function)entry_LineWidth},
	{"glLinkProgram", (gs_function)entry_LinkProgram},
	{"glMapBuffer", (gs_function)entry_MapBuffer},
	{"glMapBufferOES", (gs_function)entry_MapBuffer},
	{"glMapBufferRange", (gs_function)entry_MapBufferRange},
	{"glMapBufferRangeEXT", (gs_function)entry_MapBufferRange},
	{"glPauseTransformFeedback", (gs_function)entry_PauseTransformFeedback},
	{"glPixelStorei", (gs_function)entry_PixelStorei},
	{"glPolygonOffset", (gs_function)entry_PolygonOffset},
	{"glProgramBinary", (gs_function)entry_ProgramBinary},
	{"glProgramParameteri", (gs_function)entry_ProgramParameteri},
	{"glReadBuffer", (gs_function)entry_ReadBuffer},
	{"glReadPixels", (gs_function)entry_ReadPixels},
	{"glReadnPixels", (gs_function)entry_ReadnPixels},
	{"glReadnPixelsEXT", (gs_function)entry_ReadnPixels},
	{"glReadnPixelsKHR", (gs_function)entry_ReadnPixels},
	{"glReleaseShaderCompiler", (gs_function)entry_ReleaseShaderCompiler},
	{"glRenderbufferStorage", (gs_function)entry_RenderbufferStorage},
	{"glRenderbufferStorageMultisample", (gs_function)entry_RenderbufferStorageMultisample},
	{"glResumeTransformFeedback", (gs_function)entry_ResumeTransformFeedback},
	{"glSampleCoverage", (gs_function)entry_SampleCoverage},
	{"glSamplerParameterf", (gs_function)entry_SamplerParameterf},
	{"glSamplerParameterfv", (gs_function)entry_SamplerParameterfv},
	{"glSamplerParameteri", (gs_function)entry_SamplerParameteri},
	{"glSamplerParameteriv", (gs_function)entry_SamplerParameteriv},
	{"glScissor", (gs_function)entry_Scissor},
	{"glShaderBinary", (gs_function)entry_ShaderBinary},
	{"glShaderSource", (gs_function)entry_ShaderSource},
	{"glStencilFunc", (gs_function)entry_StencilFunc},
	{"glStencilFuncSeparate", (gs_function)entry_StencilFuncSeparate},
	{"glStencilMask", (gs_function)entry_StencilMask},
	{"glStencilMaskSeparate", (gs_function)entry_StencilMaskSeparate},
	{"glStencilOp", (gs_function)entry_StencilOp},
	{"glStencilOpSeparate", (gs_function)entry_StencilOpSeparate},
	{"glTexImage2D", (gs_function)entry_TexImage2D},
	{"glTexImage3D", (gs_function)entry_TexImage3D},
	{"glTexParameterf", (gs_function)entry_TexParameterf},
	{"glTexParameterfv", (gs_function)entry_TexParameterfv},
	{"glTexParameteri", (gs_function)entry_TexParameteri},
	{"glTexParameteriv", (gs_function)entry_TexParameteriv},
	{"glTexStorage2D", (gs_function)entry_TexStorage2D},
	{"glTexStorage3D", (gs_function)entry_TexStorage3D},
	{"glTexSubImage2D", (gs_function)entry_TexSubImage2D},
	{"glTexSubImage3D", (gs_function)entry_TexSubImage3D},
	{"glTransformFeedbackVaryings", (gs_function)entry_TransformFeedbackVaryings},
	{"glUniform1f", (gs_function)entry_Uniform1f},
	{"glUniform1fv", (gs_function)entry_Uniform1fv},
	{"glUniform1i", (gs_function)entry_Uniform1i},
	{"glUniform1iv", (gs_function)entry_Uniform1iv},
	{"glUniform1ui", (gs_function)entry_Uniform1ui},
	{"glUniform1uiv", (gs_function)entry_Uniform1uiv},
	{"glUniform2f", (gs_function)entry_Uniform2f},
	{"glUniform2fv", (gs_function)entry_Uniform2fv},
	{"glUniform2i", (gs_function)entry_Uniform2i},
	{"glUniform2iv", (gs_function)entry_Uniform2iv},
	{"glUniform2ui", (gs_function)entry_Uniform2ui},
	{"glUniform2uiv", (gs_function)entry_Uniform2uiv},
	{"glUniform3f", (gs_function)entry_Uniform3f},
	{"glUniform3fv", (gs_function)entry_Uniform3fv},
	{"glUniform3i", (gs_function)entry_Uniform3i},
	{"glUniform3iv", (gs_function)entry_Uniform3iv},
	{"glUniform3ui", (gs_function)entry_Uniform3ui},
	{"glUniform3uiv", (gs_function)entry_Uniform3uiv},
	{"glUniform4f", (gs_function)entry_Uniform4f},
	{"glUniform4fv", (gs_function)entry_Uniform4fv},
	{"glUniform4i", (gs_function)entry_Uniform4i},
	{"glUniform4iv", (gs_function)entry_Uniform4iv},
	{"glUniform4ui", (gs_function)entry_Uniform4ui},
	{"glUniform4uiv", (gs_function)entry_Uniform4uiv},
	{"glUniformBlockBinding", (gs_function)entry_UniformBlockBinding},
	{"glUniformMatrix2fv", (gs_function)entry_UniformMatrix2fv},
	{"glUniformMatrix2x3fv", (gs_function)entry_UniformMatrix2x3fv},
	{"glUniformMatrix2x4fv", (gs_function)entry_UniformMatrix2x4fv},
	{"glUniformMatrix3fv", (gs_function)entry_UniformMatrix3fv},
	{"glUniformMatrix3x2fv", (gs_function)entry_UniformMatrix3x2fv},
	{"glUniformMatrix3x4fv", (gs_function)entry_UniformMatrix3x4fv},
	{"glUniformMatrix4fv", (gs_function)entry_UniformMatrix4fv},
	{"glUniformMatrix4x2fv", (gs_function)entry_UniformMatrix4x2fv},
	{"glUniformMatrix4x3fv", (gs_function)entry_UniformMatrix4x3fv},
	{"glUnmapBuffer", (gs_function)entry_UnmapBuffer},
	{"glUnmapBufferOES", (gs_function)entry_UnmapBuffer},
	{"glUseProgram", (gs_function)entry_UseProgram},
	{"glValidateProgram", (gs_function)entry_ValidateProgram},
	{"glVertexAttrib1f", (gs_function)entry_VertexAttrib1f},
	{"glVertexAttrib1fv", (gs_function)entry_VertexAttrib1fv},
	{"glVertexAttrib2f", (gs_function)entry_VertexAttrib2f},
	{"glVertexAttrib2fv", (gs_function)entry_VertexAttrib2fv},
	{"glVertexAttrib3f", (gs_function)entry_VertexAttrib3f},
	{"glVertexAttrib3fv", (gs_function)entry_VertexAttrib3fv},
	{"glVertexAttrib4f", (gs_function)entry_VertexAttrib4f},
	{"glVertexAttrib4fv", (gs_function)entry_VertexAttrib4fv},
	{"glVertexAttribDivisor", (gs_function)entry_VertexAttribDivisor},
	{"glVertexAttribI4i", (gs_function)entry_VertexAttribI4i},
	{"glVertexAttribI4iv", (gs_function)entry_VertexAttribI4iv},
	{"glVertexAttribI4ui", (gs_function)entry_VertexAttribI4ui},
	{"glVertexAttribI4uiv", (gs_function)entry_VertexAttribI4uiv},
	{"glVertexAttribIPointer", (gs_function)entry_VertexAttribIPointer},
	{"glVertexAttribPointer", (gs_function)entry_VertexAttribPointer},
	{"glViewport", (gs_function)entry_Viewport},
	{"glWaitSync", (gs_function)entry_WaitSync},
};

const size_t gs_gl_entry_point_count = GS_COUNT(gs_gl_entry_points);
