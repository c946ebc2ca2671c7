// The state that toolkits query in each frame, to restore it afterwards.

#include "context.h"

static uint32_t capability_bit(GLenum capability) { return 1U << gs_enum_capability(capability); }

void gs_track_enabled(struct gs_context *c, GLenum capability, GLboolean on) {
	c->enabled = on ? c->enabled | capability_bit(capability) : c->enabled & ~capability_bit(capability);
}

void gs_track_viewport(struct gs_context *c, GLint x, GLint y, GLsizei width, GLsizei height) {
	const size_t most = c->link->status->max_viewport;
	memcpy(c->viewport, (GLint[]){x, y, (GLint)gs_min(width, most), (GLint)gs_min(height, most)}, sizeof c->viewport);
}

void gs_track_scissor(struct gs_context *c, GLint x, GLint y, GLsizei width, GLsizei height) {
	memcpy(c->scissor, (GLint[]){x, y, width, height}, sizeof c->scissor);
}

void gs_track_blend_func(struct gs_context *c, GLenum src_rgb, GLenum dst_rgb, GLenum src_alpha, GLenum dst_alpha) {
	const GLenum factors[] = {src_rgb, dst_rgb, src_alpha, dst_alpha};
	memcpy(&c->blend[gs_enum_blend_state(GL_BLEND_SRC_RGB) - 1], factors, sizeof factors);
}

void gs_track_blend_equation(struct gs_context *c, GLenum rgb, GLenum alpha) {
	const GLenum equations[] = {rgb, alpha};
	memcpy(&c->blend[gs_enum_blend_state(GL_BLEND_EQUATION_RGB) - 1], equations, sizeof equations);
}

GLboolean gs_is_enabled(struct gs_context *c, GLenum capability) {
	if (!gs_enum_capability(capability))
		gs_Raise(c, GL_INVALID_ENUM);
	return (c->enabled & capability_bit(capability)) != 0; // NOLINT(clang-analyzer-core.NullDereference): c is never NULL
}

// Returns the place of the object that a query's name asks for, or NULL.
static struct gs_object **binding(struct gs_context *c, GLenum name) {
	switch (name) {
	case GL_ELEMENT_ARRAY_BUFFER_BINDING:
		return &c->vertex_array->array->indices;
	case GL_VERTEX_ARRAY_BINDING:
		return &c->vertex_array;
	case GL_SAMPLER_BINDING:
		return &c->samplers[c->unit];
	case GL_CURRENT_PROGRAM:
		return &c->program;
	case GL_DRAW_FRAMEBUFFER_BINDING:
		return &c->draw;
	case GL_READ_FRAMEBUFFER_BINDING:
		return &c->read;
	case GL_RENDERBUFFER_BINDING:
		return &c->renderbuffer;
	default:
		if (gs_enum_buffer_binding(name))
			return &c->buffers[gs_enum_buffer_binding(name) - 1];
		return gs_enum_texture_binding(name) ? &c->textures[c->unit][gs_enum_texture_binding(name) - 1] : NULL;
	}
}

void gs_get_integers(struct gs_context *c, GLenum name, GLint *values) {
	if (!values)
		return;
	struct gs_object **bound = binding(c, name);
	if (bound)
		*values = (GLint)gs_name_of(*bound);
	else if (name == GL_VIEWPORT || name == GL_SCISSOR_BOX)
		memcpy(values, name == GL_VIEWPORT ? c->viewport : c->scissor, sizeof c->viewport);
	else if (name == GL_ACTIVE_TEXTURE)
		*values = (GLint)(GL_TEXTURE0 + c->unit);
	else if (gs_enum_blend_state(name))
		*values = c->blend[gs_enum_blend_state(name) - 1];
	else if (gs_enum_pixel_store(name))
		*values = *gs_pixel_parameter(c, name);
	else if (gs_enum_capability(name))
		*values = gs_is_enabled(c, name);
	else
		gs_GetIntegerv(c, name, values);
}

void gs_get_booleans(struct gs_context *c, GLenum name, GLboolean *values) {
	if (values && gs_enum_capability(name))
		*values = gs_is_enabled(c, name);
	else
		gs_GetBooleanv(c, name, values);
}
