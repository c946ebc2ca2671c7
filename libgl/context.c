// The lifetime of contexts, their errors, and their strings.

#include "context.h"

static _Thread_local struct gs_context *current;

static void bind_default(struct gs_context *c, unsigned kind, struct gs_object **object, struct gs_object **binding) {
	*object = gs_object_new(c->link, kind, 0);
	gs_assign(binding, *object);
}

struct gs_context *gs_context_new(struct gs_link *link, struct gs_context *share, bool robust, bool notifies) {
	struct gs_context *c = calloc(1, sizeof *c);
	struct gs_share_group *group = share ? share->group : calloc(1, sizeof *group);
	if (c && group)
		gs_CreateContext(link, ++link->last_id, share ? share->id : 0, robust, notifies);
	if (!c || !group || !gs_succeeded(link)) {
		free(share ? NULL : group);
		free(c);
		return NULL;
	}
	*c = (struct gs_context){
		.link = link, .id = link->last_id, .group = group, .notifies = notifies, .error = GL_CONTEXT_LOST, .errors_taken = link->memo.errors,
		.unpack.alignment = 4, .pack.alignment = 4, .blend = {GL_ONE, GL_ZERO, GL_ONE, GL_ZERO, GL_FUNC_ADD, GL_FUNC_ADD},
	};
	link->refs++;
	link->unaware += !notifies;
	group->refs++;
	gs_track_enabled(c, GL_DITHER, GL_TRUE);
	bind_default(c, GS_FRAMEBUFFER, &c->default_draw, &c->draw);
	bind_default(c, GS_FRAMEBUFFER, &c->default_read, &c->read);
	bind_default(c, GS_VERTEX_ARRAY, &c->default_vertex_array, &c->vertex_array);
	bind_default(c, GS_FEEDBACK, &c->default_feedback, &c->feedback);
	for (int i = 0; i < GS_TEXTURE_TARGETS; i++)
		c->default_textures[i] = gs_object_new(link, GS_TEXTURE, 0);
	return c;
}

static void unbind_each(struct gs_object **places, size_t count) {
	for (size_t i = 0; i < count; i++)
		gs_assign(&places[i], NULL);
}

void gs_context_destroy(struct gs_context *c) {
	c->link->unaware -= !c->notifies;
	gs_DestroyContext(c->link, c->id);
	gs_submit(c->link);
	gs_track_program(c, 0);
	struct gs_object *others[] = {
		c->renderbuffer, c->queries[0], c->queries[1], c->draw, c->read, c->vertex_array, c->feedback,
		c->default_draw, c->default_read, c->default_vertex_array, c->default_feedback,
	};
	unbind_each(others, GS_COUNT(others));
	unbind_each(c->buffers, GS_BUFFER_TARGETS);
	unbind_each(c->samplers, GS_TEXTURE_UNITS);
	unbind_each(c->default_textures, GS_TEXTURE_TARGETS);
	for (int unit = 0; unit < GS_TEXTURE_UNITS; unit++)
		unbind_each(c->textures[unit], GS_TEXTURE_TARGETS);
	for (int kind = 0; kind < GS_KINDS; kind++)
		gs_names_clear(&c->names[kind]);
	if (--c->group->refs == 0) {
		for (size_t kind = 0; kind < GS_COUNT(c->group->names); kind++)
			gs_names_clear(&c->group->names[kind]);
		free(c->group);
	}
	gs_link_release(c->link);
	free(c);
}

void gs_make_current(struct gs_context *c) {
	if (current && current != c)
		gs_submit(current->link);
	current = c;
}

void gs_bind_surfaces(struct gs_context *c, uint32_t draw, uint64_t draw_buffers, uint32_t read, uint64_t read_buffers) {
	gs_BindSurfaces(c, draw, read);
	gs_set_slot(c->default_draw, (struct gs_slot){.index = GL_BACK, .value = GS_KEY(draw, draw_buffers)});
	gs_set_slot(c->default_read, (struct gs_slot){.index = GL_BACK, .value = GS_KEY(read, read_buffers)});
}

struct gs_context *gs_enter_even_if_lost(void) {
	struct gs_context *c = current;
	if (c)
		gs_lock();
	return c;
}

bool gs_fails_as_lost(struct gs_context *c) {
	if (gs_is_lost(c->link))
		c->error = GL_CONTEXT_LOST;
	return gs_is_lost(c->link);
}

struct gs_context *gs_enter(void) {
	struct gs_context *c = gs_enter_even_if_lost();
	if (!c || !gs_fails_as_lost(c))
		return c;
	gs_unlock();
	return NULL;
}

GLenum gs_get_error(struct gs_context *c) {
	struct gs_link *link = c->link;
	if (!gs_is_lost(link)) {
		if (gs_is_settled(link) && c->errors_taken == link->memo.errors)
			return GL_NO_ERROR;
		const GLenum error = gs_GetError(c);
		c->errors_taken = link->memo.errors;
		if (!gs_fails_as_lost(c))
			return error;
	}
	const GLenum error = c->error;
	c->error = GL_NO_ERROR;
	return error;
}

// A reset is reported once, which tells the program that it may make a new context.
GLenum gs_get_reset_status(struct gs_context *c) {
	gs_poll(c->link);
	if (!c->notifies || c->has_notified || !gs_is_lost(c->link))
		return GL_NO_ERROR;
	c->has_notified = true;
	uint32_t cause;
	memcpy(&cause, c->link->staging, sizeof cause);
	if (cause == GS_CAUSE_UNKNOWN)
		return GL_UNKNOWN_CONTEXT_RESET;
	return cause == GS_CAUSE_GUILTY ? GL_GUILTY_CONTEXT_RESET : GL_INNOCENT_CONTEXT_RESET;
}

const GLubyte *gs_get_string(struct gs_context *c, GLenum name) {
	switch (name) {
	case GL_VENDOR:
		return (const GLubyte *)"gpusrv";
	case GL_RENDERER:
		return (const GLubyte *)gs_strings()->renderer;
	case GL_VERSION:
		return (const GLubyte *)"OpenGL ES 3.0 gpusrv";
	case GL_SHADING_LANGUAGE_VERSION:
		return (const GLubyte *)"OpenGL ES GLSL ES 3.00";
	case GL_EXTENSIONS:
		return (const GLubyte *)gs_strings()->extensions;
	default:
		gs_Raise(c, GL_INVALID_ENUM);
		return NULL;
	}
}

const GLubyte *gs_get_extension(struct gs_context *c, GLenum name, GLuint index) {
	const char *extension = gs_strings()->each_extension;
	for (; index > 0 && *extension; index--)
		extension += strlen(extension) + 1;
	if (name == GL_EXTENSIONS && *extension)
		return (const GLubyte *)extension;
	gs_Raise(c, name == GL_EXTENSIONS ? GL_INVALID_VALUE : GL_INVALID_ENUM);
	return NULL;
}
