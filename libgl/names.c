// The library chooses names, so making an object needs no round trip.

#include "context.h"

struct gs_names *gs_names_of(struct gs_context *c, unsigned kind) { return kind <= GS_SYNC ? &c->group->names[kind] : &c->names[kind]; }

struct gs_object *gs_find(struct gs_context *c, unsigned kind, GLuint name) { return gs_names_find(gs_names_of(c, kind), name); }

struct gs_object *gs_find_or_add(struct gs_context *c, unsigned kind, GLuint name) {
	struct gs_object *object = gs_find(c, kind, name);
	if (!object && name != 0)
		object = gs_names_add(gs_names_of(c, kind), c->link, kind, name);
	return object;
}

void gs_gen_names(struct gs_context *c, unsigned kind, GLsizei count, GLuint *names) {
	if (gs_is_told_of_loss(c))
		return;
	// The server learns of the other kinds when they are first bound, as any name of those may be.
	const bool generated = kind == GS_SAMPLER || kind == GS_VERTEX_ARRAY || kind == GS_QUERY || kind == GS_FEEDBACK;
	if (count < 0)
		gs_Raise(c, GL_INVALID_VALUE);
	for (GLsizei i = 0; names && i < count; i++) {
		names[i] = gs_name_of(gs_names_add(gs_names_of(c, kind), c->link, kind, 0));
		if (generated)
			gs_GenName(c, kind, names[i]);
	}
}

static void replace(struct gs_object **place, const struct gs_object *object, struct gs_object *instead) {
	if (*place == object)
		gs_assign(place, instead);
}

static void detach(struct gs_object *holder, const struct gs_object *object) {
	for (unsigned i = holder->slot_count; i-- > 0;) {
		if (holder->slots[i].object == object)
			gs_set_slot(holder, (struct gs_slot){.index = holder->slots[i].index});
	}
}

// Takes an object out of the context's bindings, and out of the objects that are bound.
static void unbind(struct gs_context *c, struct gs_object *object) {
	if (object->kind == GS_BUFFER) {
		gs_drop_mapping(&object->buffer);
		for (int i = 0; i < GS_BUFFER_TARGETS; i++)
			replace(&c->buffers[i], object, NULL);
		for (int i = 0; i < GS_ATTRIBUTES; i++)
			replace(&c->vertex_array->array->attributes[i].buffer, object, NULL);
		replace(&c->vertex_array->array->indices, object, NULL);
	}
	for (int unit = 0; unit < GS_TEXTURE_UNITS && (object->kind == GS_TEXTURE || object->kind == GS_SAMPLER); unit++) {
		replace(&c->samplers[unit], object, NULL);
		for (int i = 0; i < GS_TEXTURE_TARGETS; i++)
			replace(&c->textures[unit][i], object, NULL);
	}
	detach(c->draw, object);
	detach(c->read, object);
	detach(c->feedback, object);
	replace(&c->renderbuffer, object, NULL);
	replace(&c->draw, object, c->default_draw);
	replace(&c->read, object, c->default_read);
	replace(&c->vertex_array, object, c->default_vertex_array);
	replace(&c->feedback, object, c->default_feedback);
}

static bool any_is_active(struct gs_context *c, GLsizei count, const GLuint *names) {
	for (GLsizei i = 0; i < count; i++) {
		const struct gs_object *object = gs_find(c, GS_FEEDBACK, names[i]);
		if (object && object->feedback.state != GS_INACTIVE)
			return true;
	}
	return false;
}

void gs_delete_names(struct gs_context *c, unsigned kind, GLsizei count, const GLuint *names) {
	if (gs_is_told_of_loss(c))
		return;
	if (count < 0 || (kind == GS_FEEDBACK && names && any_is_active(c, count, names))) {
		gs_Raise(c, count < 0 ? GL_INVALID_VALUE : GL_INVALID_OPERATION);
		return;
	}
	for (GLsizei i = 0; names && i < count; i++) {
		struct gs_object *object = gs_find(c, kind, names[i]);
		if (object) {
			gs_DeleteName(c, kind, names[i]);
			unbind(c, object);
			gs_names_remove(gs_names_of(c, kind), names[i]);
		}
	}
}

uint64_t gs_key_name(struct gs_context *c, unsigned kind, GLuint name) { return GS_KEY(name == 0, gs_shape(gs_find(c, kind, name))); }
