// Transform feedback objects and queries.

#include "context.h"

bool gs_is_feedback_active(struct gs_context *c) { return c->feedback->feedback.state != GS_INACTIVE; }

bool gs_is_capturing(struct gs_context *c) { return c->feedback->feedback.state == GS_CAPTURING; }

void gs_track_feedback(struct gs_context *c, GLuint name) {
	struct gs_object *object = gs_find(c, GS_FEEDBACK, name);
	gs_assign(&c->feedback, object ? object : c->default_feedback);
}

void gs_track_begin_feedback(struct gs_context *c, GLenum mode) {
	const uint64_t program = gs_describe(c, c->program)->link;
	c->feedback->feedback = (struct gs_feedback){GS_CAPTURING, GS_KEY(mode, program)};
}

void gs_track_capture(struct gs_context *c, enum gs_capture state) {
	c->feedback->feedback = (struct gs_feedback){state, state == GS_INACTIVE ? 0 : c->feedback->feedback.history};
}

uint64_t gs_key_feedback(struct gs_context *c) {
	const struct gs_object *object = c->feedback;
	const uint64_t program = gs_describe(c, c->program)->link;
	bool mapped = false;
	for (unsigned i = 0; i < object->slot_count; i++)
		mapped |= object->slots[i].object->buffer.mapping != NULL;
	return GS_KEY(object->feedback.state, object->feedback.history, gs_shape(object), program, mapped);
}

void gs_track_query(struct gs_context *c, GLenum target, GLuint name) {
	struct gs_object *query = gs_find(c, GS_QUERY, name);
	gs_set_slot(query, (struct gs_slot){.value = target});
	gs_assign(&c->queries[gs_enum_query_target(target) - 1], query);
}

uint64_t gs_key_query(struct gs_context *c, GLenum target) { return gs_shape(c->queries[gs_enum_query_target(target) - 1]); }

void gs_get_query(struct gs_context *c, GLuint id, GLenum name, GLuint *value) {
	gs_GetQueryObjectuiv(c, id, name, value);
	if (gs_fails_as_lost(c) && name == GL_QUERY_RESULT_AVAILABLE && value)
		*value = GL_TRUE;
}
