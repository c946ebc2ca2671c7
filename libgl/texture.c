// The bindings and shapes of textures. A slot's index is an image's level and face, or one of these.

#include "context.h"

enum { FACES = 6, MAX_LEVELS = 32, TARGET_SLOT = FACES * MAX_LEVELS, HISTORY_SLOT };

// Returns NULL if the target is neither a texture's nor a face.
static struct gs_object *bound(struct gs_context *c, GLenum target) {
	const int i = gs_enum_texture_target(gs_enum_cube_face(target) ? GL_TEXTURE_CUBE_MAP : target) - 1;
	if (i < 0)
		return NULL;
	return c->textures[c->unit][i] ? c->textures[c->unit][i] : c->default_textures[i];
}

static uint32_t image_index(GLenum target, GLint level) {
	return level >= 0 && level < MAX_LEVELS ? level * FACES + (gs_enum_cube_face(target) ? target - GL_TEXTURE_CUBE_MAP_POSITIVE_X : 0) : UINT32_MAX;
}

static double image_bytes(GLsizei width, GLsizei height, GLsizei depth) { return 4.0 * width * height * depth; }

void gs_track_active_texture(struct gs_context *c, GLenum unit) { c->unit = unit - GL_TEXTURE0; }

void gs_track_texture(struct gs_context *c, GLenum target, GLuint name) {
	struct gs_object *object = gs_find_or_add(c, GS_TEXTURE, name);
	if (object && !object->texture.target) {
		object->texture.target = target;
		gs_set_slot(object, (struct gs_slot){.index = TARGET_SLOT, .value = target});
	}
	gs_assign(&c->textures[c->unit][gs_enum_texture_target(target) - 1], object);
}

void gs_track_sampler(struct gs_context *c, GLuint unit, GLuint name) { gs_assign(&c->samplers[unit], gs_find(c, GS_SAMPLER, name)); }

void gs_track_image(struct gs_context *c, GLenum target, GLint level, GLenum format, GLenum type, const GLsizei size[3]) {
	gs_set_slot(bound(c, target), (struct gs_slot){
		.index = image_index(target, level), .value = GS_KEY(format, type, size[0], size[1], size[2]),
		.bytes = (int64_t)image_bytes(size[0], size[1], size[2]), .format = (GLenum)GS_KEY(format, type), .size = {size[0], size[1], size[2]},
	});
}

// An unsized format's precision depends on the source, which so takes the place of a type.
void gs_track_copied_image(struct gs_context *c, GLenum target, GLint level, GLenum format, GLsizei width, GLsizei height) {
	gs_track_image(c, target, level, format, (GLenum)gs_key_framebuffer(c, GL_READ_FRAMEBUFFER), (GLsizei[]){width, height, 1});
}

// Replaces the slots of a texture's images, but for those of level 0 if it keeps them, with a hash of how they came about.
static void collapse(struct gs_object *texture, bool keeps_first, uint64_t history, int64_t bytes) {
	for (unsigned i = texture->slot_count; i-- > 0;) {
		const uint32_t index = texture->slots[i].index;
		if (index < TARGET_SLOT && (index >= FACES || !keeps_first))
			gs_set_slot(texture, (struct gs_slot){.index = index});
	}
	gs_set_slot(texture, (struct gs_slot){.index = HISTORY_SLOT, .value = history, .bytes = bytes});
}

void gs_track_storage(struct gs_context *c, GLenum target, GLsizei levels, GLenum format, GLsizei width, GLsizei height, GLsizei depth) {
	struct gs_object *object = bound(c, target);
	object->texture.immutable = true;
	collapse(object, false, GS_KEY(levels), 0);
	for (int face = 0; face < (target == GL_TEXTURE_CUBE_MAP ? FACES : 1); face++)
		gs_track_image(c, target == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + (GLenum)face : target, 0, format, 0, (GLsizei[]){width, height, depth});
}

// An EGL image's format and size never change, so its ID stands for them.
void gs_track_egl_image(struct gs_context *c, GLenum target, GLuint id) {
	if (target == GL_RENDERBUFFER)
		gs_set_slot(c->renderbuffer, (struct gs_slot){.value = GS_KEY(target, id)});
	else
		collapse(bound(c, target), false, GS_KEY(target, id), 0);
}

void gs_track_mipmaps(struct gs_context *c, GLenum target) {
	struct gs_object *object = bound(c, target);
	const struct gs_slot *first = gs_find_slot(object, 0);
	if (!object->texture.immutable && object->texture.mipmapped != gs_shape(object)) {
		collapse(object, true, gs_shape(object), first ? first->bytes / 3 : 0);
		object->texture.mipmapped = gs_shape(object);
	}
}

void gs_track_parameter(struct gs_context *c, GLenum target, GLenum name, double value) {
	if ((name == GL_TEXTURE_BASE_LEVEL || name == GL_TEXTURE_MAX_LEVEL) && gs_succeeded(c->link))
		gs_set_slot(bound(c, target), (struct gs_slot){.index = name, .value = GS_KEY(gs_float_bits((float)value))});
}

uint64_t gs_key_target(struct gs_context *c, GLenum target, GLuint name) {
	const struct gs_object *object = gs_find(c, GS_TEXTURE, name);
	return object && object->texture.target && object->texture.target != target;
}

uint64_t gs_key_texture(struct gs_context *c, GLenum target) { return gs_shape(bound(c, target)); }

// The limits on sides are powers of two, so all sides between two of those are judged alike.
uint64_t gs_key_size(GLsizei side) { return side <= 1 ? (uint64_t)side : 33U - __builtin_clz(side - 1); }

uint64_t gs_key_definition(struct gs_context *c, GLenum target, GLint level, GLsizei width, GLsizei height, GLsizei depth) {
	const struct gs_object *object = bound(c, target);
	const uint64_t growth = gs_key_growth(c, gs_find_slot(object, image_index(target, level)), image_bytes(width, height, depth));
	const uint64_t size = GS_KEY(gs_key_size(width), gs_key_size(height), gs_key_size(depth), width == height);
	return GS_KEY(target, level, size, growth, object && object->texture.immutable, gs_name_of(object) == 0);
}

static bool spans(GLint at, GLsizei length, GLsizei side) { return at >= 0 && length >= 0 && (int64_t)at + length <= side; }

uint64_t gs_key_box(struct gs_context *c, GLenum target, GLint level, GLint x, GLint y, GLint z, GLsizei width, GLsizei height, GLsizei depth) {
	const struct gs_object *object = bound(c, target);
	const struct gs_slot *image = gs_find_slot(object, image_index(target, level));
	if (image && spans(x, width, image->size[0]) && spans(y, height, image->size[1]) && spans(z, depth, image->size[2]))
		return GS_KEY(target, image->format, object->serial <= c->link->doubtful ? object->serial : 0);
	return GS_KEY(target, level, x, y, z, width, height, depth, gs_shape(object));
}

uint64_t gs_key_parameter(struct gs_context *c, GLenum name, double value) {
	(void)c;
	return name == GL_TEXTURE_MIN_LOD || name == GL_TEXTURE_MAX_LOD ? 0 : gs_float_bits((float)value);
}
