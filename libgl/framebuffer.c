// The bindings and shapes of renderbuffers and framebuffers. A slot's index is the enum of an attachment, or of a query.

#include "context.h"

void gs_track_renderbuffer(struct gs_context *c, GLuint name) {
	gs_assign(&c->renderbuffer, gs_find_or_add(c, GS_RENDERBUFFER, name));
	gs_set_slot(c->renderbuffer, (struct gs_slot){.index = GL_RENDERBUFFER_BINDING, .value = true});
}

void gs_track_renderbuffer_storage(struct gs_context *c, GLsizei samples, GLenum format, GLsizei width, GLsizei height) {
	gs_set_slot(c->renderbuffer, (struct gs_slot){.value = GS_KEY(samples, format, width > 0 && height > 0), .bytes = (int64_t)4 * width * height});
}

uint64_t gs_key_renderbuffer(struct gs_context *c, GLsizei width, GLsizei height) {
	const uint64_t growth = gs_key_growth(c, gs_find_slot(c->renderbuffer, 0), 4.0 * width * height);
	return GS_KEY(c->renderbuffer != NULL, gs_key_size(width), gs_key_size(height), growth);
}

static struct gs_object *bound(struct gs_context *c, GLenum target) { return target == GL_READ_FRAMEBUFFER ? c->read : c->draw; }

void gs_track_framebuffer(struct gs_context *c, GLenum target, GLuint name) {
	struct gs_object *object = gs_find_or_add(c, GS_FRAMEBUFFER, name);
	if (target != GL_READ_FRAMEBUFFER)
		gs_assign(&c->draw, object ? object : c->default_draw);
	if (target != GL_DRAW_FRAMEBUFFER)
		gs_assign(&c->read, object ? object : c->default_read);
}

void gs_track_attachment(struct gs_context *c, GLenum target, GLenum attachment, unsigned kind, GLuint name, GLint level, GLuint layer) {
	struct gs_object *object = gs_find(c, kind, name);
	struct gs_slot slot = {.index = attachment, .value = object ? GS_KEY(kind, level, layer) : 0, .object = object};
	if (attachment == GL_DEPTH_STENCIL_ATTACHMENT) {
		slot.index = GL_DEPTH_ATTACHMENT;
		gs_set_slot(bound(c, target), slot);
		slot.index = GL_STENCIL_ATTACHMENT;
	}
	gs_set_slot(bound(c, target), slot);
}

static uint64_t hash_enums(GLsizei count, const GLenum *enums) {
	uint64_t hash = GS_KEY(count);
	for (GLsizei i = 0; enums && i < count; i++)
		hash = GS_KEY(hash, enums[i]);
	return hash;
}

void gs_track_draw_buffers(struct gs_context *c, GLsizei count, const GLenum *buffers) {
	gs_set_slot(c->draw, (struct gs_slot){.index = GL_DRAW_BUFFER0, .value = hash_enums(count, buffers)});
}

void gs_track_read_buffer(struct gs_context *c, GLenum buffer) {
	gs_set_slot(c->read, (struct gs_slot){.index = GL_READ_BUFFER, .value = hash_enums(1, &buffer)});
}

static const struct gs_object *attached(const struct gs_object *framebuffer, GLenum attachment) {
	const struct gs_slot *slot = gs_find_slot(framebuffer, attachment);
	return slot ? slot->object : NULL;
}

// Every command that draws takes this term first, so a window's surface can change its size here.
uint64_t gs_key_framebuffer(struct gs_context *c, GLenum target) {
	const struct gs_object *object = bound(c, target);
	void (*before_drawing)(void) = c->before_drawing;
	if (before_drawing && object == c->default_draw) {
		c->before_drawing = NULL;
		before_drawing();
	}
	return 2 * gs_shape(object) + (attached(object, GL_DEPTH_ATTACHMENT) == attached(object, GL_STENCIL_ATTACHMENT));
}

uint64_t gs_key_attachment(struct gs_context *c, GLenum target, unsigned kind, GLuint name) {
	const struct gs_object *object = gs_find(c, kind, name);
	const GLenum bound_as = kind == GS_TEXTURE && object ? object->texture.target : gs_find_slot(object, GL_RENDERBUFFER_BINDING) != NULL;
	return GS_KEY(bound(c, target)->name == 0, name == 0, bound_as);
}

uint64_t gs_key_enums(struct gs_context *c, GLenum target, GLsizei count, const GLenum *enums) {
	return GS_KEY(bound(c, target)->name == 0, hash_enums(count, enums));
}

// Returns a hash of which attachments of the read and the draw framebuffer are the same object.
static uint64_t common_attachments(struct gs_context *c) {
	uint64_t hash = 0;
	for (const struct gs_slot *from = c->read->slots; from && from < c->read->slots + c->read->slot_count; from++) {
		for (const struct gs_slot *to = c->draw->slots; to && to < c->draw->slots + c->draw->slot_count; to++)
			hash += from->object && from->object == to->object ? GS_KEY(from->index, to->index) : 0;
	}
	return hash;
}

static bool overflows(GLint from, GLint to) { return llabs((int64_t)to - from) > INT32_MAX; }

uint64_t gs_key_blit(struct gs_context *c, GLint x0, GLint y0, GLint x1, GLint y1, GLint to_x0, GLint to_y0, GLint to_x1, GLint to_y1) {
	const bool in_place = x0 == to_x0 && y0 == to_y0 && x1 == to_x1 && y1 == to_y1;
	const bool too_large = overflows(x0, x1) || overflows(y0, y1) || overflows(to_x0, to_x1) || overflows(to_y0, to_y1);
	return GS_KEY(gs_key_framebuffer(c, GL_READ_FRAMEBUFFER), gs_key_framebuffer(c, GL_DRAW_FRAMEBUFFER), common_attachments(c), in_place, too_large);
}

GLenum gs_framebuffer_status(struct gs_context *c, GLenum target) {
	const GLenum status = gs_CheckFramebufferStatus(c, target);
	return !gs_is_told_of_loss(c) && gs_is_lost(c->link) ? GL_FRAMEBUFFER_COMPLETE : status;
}
