// A context as the library sees it, and the functions that calls.txt names. The library has the state that it needs to
// read the program's memory, that keys depend on, and that toolkits query in each frame. The server has all of it.
//
// A gs_track function that follows "then" in the table runs only if its command has succeeded, so it checks nothing. A
// gs_key function returns a term of a key, and takes any arguments that have passed the table's checks.
#pragma once

#include "generated/calls.h"
#include "object.h"

enum { GS_BUFFER_TARGETS = 8, GS_TEXTURE_TARGETS = 4, GS_BLEND_STATES = 6 };

struct gs_share_group {
	unsigned refs;
	struct gs_names names[GS_SYNC + 1];
	GLuint shaders_and_programs[GS_NAME_CLASSES]; // how many of each class have been made
};

// The fields are in the order of the table's group pixel_store.
struct gs_pixel_store {
	GLint alignment, row_length, skip_pixels, skip_rows, image_height, skip_images;
};

struct gs_context {
	struct gs_link *link;
	uint32_t id;
	struct gs_share_group *group;
	struct gs_names names[GS_KINDS]; // of the kinds that are not shared
	bool notifies;                   // of a reset
	bool has_notified;
	GLenum error;          // that the context has if it is lost
	uint32_t errors_taken; // the memo's count when the server last had no error for the context

	void (*before_drawing)(void); // is called once, when the default framebuffer is next drawn to; or NULL

	uint32_t enabled;
	GLint viewport[4], scissor[4], blend[GS_BLEND_STATES];
	struct gs_pixel_store unpack, pack;
	GLuint unit;

	struct gs_object *buffers[GS_BUFFER_TARGETS];
	struct gs_object *textures[GS_TEXTURE_UNITS][GS_TEXTURE_TARGETS]; // NULL for the default texture
	struct gs_object *samplers[GS_TEXTURE_UNITS];
	struct gs_object *renderbuffer, *program, *queries[2];
	struct gs_object *draw, *read, *vertex_array, *feedback; // never NULL
	struct gs_object *default_draw, *default_read, *default_vertex_array, *default_feedback, *default_textures[GS_TEXTURE_TARGETS];
};

typedef void (*gs_function)(void);

struct gs_entry_point {
	const char *name;
	gs_function function;
};

extern const struct gs_entry_point gs_gl_entry_points[]; // sorted by name
extern const size_t gs_gl_entry_point_count;

// context.c

// Returns NULL if there is no memory for the context, here or in the server.
struct gs_context *gs_context_new(struct gs_link *link, struct gs_context *share, bool robust, bool notifies);
void gs_context_destroy(struct gs_context *c);
// Makes a context the calling thread's, or none.
void gs_make_current(struct gs_context *c);
// Gives the default framebuffer some surfaces, by their ids, or none for 0. A hash describes the buffers of each.
void gs_bind_surfaces(struct gs_context *c, uint32_t draw, uint64_t draw_buffers, uint32_t read, uint64_t read_buffers);
// Take the lock and return the thread's context, or return NULL without the lock.
struct gs_context *gs_enter(void);
struct gs_context *gs_enter_even_if_lost(void);
// Reports whether the context is lost, and then gives it that error.
bool gs_fails_as_lost(struct gs_context *c);
// Is gs_fails_as_lost for a context that has asked to be told. For any other, what follows a loss is undefined, and so it
// still gets names and complete framebuffers, without which GTK aborts.
static inline bool gs_is_told_of_loss(struct gs_context *c) { return gs_fails_as_lost(c) && c->notifies; }
GLenum gs_get_error(struct gs_context *c);
GLenum gs_get_reset_status(struct gs_context *c);
const GLubyte *gs_get_string(struct gs_context *c, GLenum name);
const GLubyte *gs_get_extension(struct gs_context *c, GLenum name, GLuint index);

// names.c

struct gs_names *gs_names_of(struct gs_context *c, unsigned kind);
struct gs_object *gs_find(struct gs_context *c, unsigned kind, GLuint name);
// Is gs_find for a binding, which makes an object that has no name yet.
struct gs_object *gs_find_or_add(struct gs_context *c, unsigned kind, GLuint name);
void gs_gen_names(struct gs_context *c, unsigned kind, GLsizei count, GLuint *names);
void gs_delete_names(struct gs_context *c, unsigned kind, GLsizei count, const GLuint *names);
uint64_t gs_key_name(struct gs_context *c, unsigned kind, GLuint name);

// state.c

void gs_track_enabled(struct gs_context *c, GLenum capability, GLboolean on);
void gs_track_viewport(struct gs_context *c, GLint x, GLint y, GLsizei width, GLsizei height);
void gs_track_scissor(struct gs_context *c, GLint x, GLint y, GLsizei width, GLsizei height);
void gs_track_blend_func(struct gs_context *c, GLenum src_rgb, GLenum dst_rgb, GLenum src_alpha, GLenum dst_alpha);
void gs_track_blend_equation(struct gs_context *c, GLenum rgb, GLenum alpha);
GLboolean gs_is_enabled(struct gs_context *c, GLenum capability);
void gs_get_integers(struct gs_context *c, GLenum name, GLint *values);
void gs_get_booleans(struct gs_context *c, GLenum name, GLboolean *values);

// sync.c

// Returns the serial number that the status's count of fences reaches when all commands so far are complete.
uint32_t gs_insert_fence(struct gs_link *link);
void gs_flush(struct gs_context *c);
void gs_finish(struct gs_context *c);
GLsync gs_fence_sync(struct gs_context *c, GLenum condition, GLbitfield flags);
void gs_delete_sync(struct gs_context *c, GLsync sync);
GLboolean gs_is_sync(struct gs_context *c, GLsync sync);
GLenum gs_client_wait_sync(struct gs_context *c, GLsync sync, GLbitfield flags, GLuint64 timeout);
void gs_wait_sync(struct gs_context *c, GLsync sync, GLbitfield flags, GLuint64 timeout);
void gs_get_sync(struct gs_context *c, GLsync sync, GLenum name, GLsizei room, GLsizei *length, GLint *values);

// buffer.c

struct gs_object **gs_buffer_binding(struct gs_context *c, GLenum target);
void gs_track_buffer(struct gs_context *c, GLenum target, GLuint name);
void gs_track_indexed(struct gs_context *c, GLenum target, GLuint index, GLuint name, GLintptr offset, GLsizeiptr size);
void gs_track_device_write(struct gs_context *c, GLenum target);
void gs_buffer_data(struct gs_context *c, GLenum target, GLsizeiptr size, const void *data, GLenum usage);
void gs_buffer_sub_data(struct gs_context *c, GLenum target, GLintptr offset, GLsizeiptr size, const void *data);
void gs_write_buffer(struct gs_context *c, GLenum target, GLintptr offset, size_t size, const uint8_t *data);
// Returns a term for storage of some bytes that replaces that of a slot.
uint64_t gs_key_growth(struct gs_context *c, const struct gs_slot *replaced, double bytes);
uint64_t gs_key_buffer(struct gs_context *c, GLenum target);
uint64_t gs_key_buffer_growth(struct gs_context *c, GLenum target, GLsizeiptr size);
uint64_t gs_key_range(struct gs_context *c, GLenum target, GLintptr offset, GLsizeiptr size);
uint64_t gs_key_overlap(struct gs_context *c, GLenum read, GLenum write, GLintptr from, GLintptr to, GLsizeiptr size);

// mapping.c

void *gs_map_range(struct gs_context *c, GLenum target, GLintptr offset, GLsizeiptr length, GLbitfield access);
void *gs_map_buffer(struct gs_context *c, GLenum target, GLenum access);
void gs_flush_mapping(struct gs_context *c, GLenum target, GLintptr offset, GLsizeiptr length);
GLboolean gs_unmap(struct gs_context *c, GLenum target);
void gs_drop_mapping(struct gs_buffer *buffer);
void gs_get_mapping(struct gs_context *c, GLenum target, GLenum name, void **pointer);
uint64_t gs_key_flush(struct gs_context *c, GLenum target, GLintptr offset, GLsizeiptr length);

// vertex.c

void gs_track_vertex_array(struct gs_context *c, GLuint name);
void gs_track_pointer(struct gs_context *c, GLuint index, GLint size, GLenum type, GLsizei stride, GLintptr pointer);
void gs_track_attribute_enabled(struct gs_context *c, GLuint index, GLboolean on);
void gs_track_divisor(struct gs_context *c, GLuint index, GLuint divisor);
void gs_get_pointer(struct gs_context *c, GLuint index, GLenum name, void **pointer);
void gs_draw_arrays(struct gs_context *c, GLenum mode, GLint first, GLsizei count, GLsizei instances);
void gs_draw_elements(struct gs_context *c, GLenum mode, GLsizei count, GLenum type, const void *indices, GLsizei instances);
uint64_t gs_key_pointer(struct gs_context *c, GLintptr pointer);
uint64_t gs_key_indices(struct gs_context *c);
uint64_t gs_key_draw(struct gs_context *c, GLenum mode, GLsizei count, GLsizei instances);

// feedback.c

bool gs_is_feedback_active(struct gs_context *c);
bool gs_is_capturing(struct gs_context *c);
void gs_track_feedback(struct gs_context *c, GLuint name);
void gs_track_begin_feedback(struct gs_context *c, GLenum mode);
void gs_track_capture(struct gs_context *c, enum gs_capture state);
void gs_track_query(struct gs_context *c, GLenum target, GLuint name);
void gs_get_query(struct gs_context *c, GLuint id, GLenum name, GLuint *value);
uint64_t gs_key_feedback(struct gs_context *c);
uint64_t gs_key_query(struct gs_context *c, GLenum target);

// texture.c

void gs_track_active_texture(struct gs_context *c, GLenum unit);
void gs_track_texture(struct gs_context *c, GLenum target, GLuint name);
void gs_track_sampler(struct gs_context *c, GLuint unit, GLuint name);
void gs_track_image(struct gs_context *c, GLenum target, GLint level, GLenum format, GLenum type, const GLsizei size[3]);
void gs_track_copied_image(struct gs_context *c, GLenum target, GLint level, GLenum format, GLsizei width, GLsizei height);
void gs_track_storage(struct gs_context *c, GLenum target, GLsizei levels, GLenum format, GLsizei width, GLsizei height, GLsizei depth);
void gs_track_egl_image(struct gs_context *c, GLenum target, GLuint id);
void gs_track_mipmaps(struct gs_context *c, GLenum target);
void gs_track_parameter(struct gs_context *c, GLenum target, GLenum name, double value);
uint64_t gs_key_target(struct gs_context *c, GLenum target, GLuint name);
uint64_t gs_key_texture(struct gs_context *c, GLenum target);
uint64_t gs_key_size(GLsizei side);
uint64_t gs_key_definition(struct gs_context *c, GLenum target, GLint level, GLsizei width, GLsizei height, GLsizei depth);
uint64_t gs_key_box(struct gs_context *c, GLenum target, GLint level, GLint x, GLint y, GLint z, GLsizei width, GLsizei height, GLsizei depth);
uint64_t gs_key_parameter(struct gs_context *c, GLenum name, double value);

// pixels.c

GLint *gs_pixel_parameter(struct gs_context *c, GLenum name);
void gs_track_pixel_store(struct gs_context *c, GLenum name, GLint value);
void gs_tex_image(struct gs_context *c, int dimensions, GLenum target, GLint level, GLint internal_format, GLsizei width, GLsizei height,
		  GLsizei depth, GLint border, GLenum format, GLenum type, const void *pixels);
void gs_tex_sub_image(struct gs_context *c, int dimensions, GLenum target, GLint level, GLint x, GLint y, GLint z, GLsizei width,
		      GLsizei height, GLsizei depth, GLenum format, GLenum type, const void *pixels);
void gs_compressed_image(struct gs_context *c, int dimensions, GLenum target, GLint level, GLenum format, GLsizei width, GLsizei height,
			 GLsizei depth, GLint border, GLsizei bytes, const void *blocks);
void gs_compressed_sub_image(struct gs_context *c, int dimensions, GLenum target, GLint level, GLint x, GLint y, GLint z, GLsizei width,
			     GLsizei height, GLsizei depth, GLenum format, GLsizei bytes, const void *blocks);
void gs_read_pixels(struct gs_context *c, GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type, int64_t room, void *pixels);
uint64_t gs_key_alignment(struct gs_context *c, GLenum name, GLint value);
uint64_t gs_key_unpack(struct gs_context *c, GLenum format, GLenum type, GLsizei width, GLsizei height, GLsizei depth, GLintptr offset);
uint64_t gs_key_pack(struct gs_context *c, GLenum format, GLenum type, GLsizei width, GLsizei height, GLintptr offset);

// egl_image.c

// Makes what is bound to a target a sibling of an image, if the target is the one that the entry point wants.
void gs_adopt_egl_image(struct gs_context *c, GLenum wanted, GLenum target, GLeglImageOES handle);

// framebuffer.c

void gs_track_renderbuffer(struct gs_context *c, GLuint name);
void gs_track_renderbuffer_storage(struct gs_context *c, GLsizei samples, GLenum format, GLsizei width, GLsizei height);
void gs_track_framebuffer(struct gs_context *c, GLenum target, GLuint name);
void gs_track_attachment(struct gs_context *c, GLenum target, GLenum attachment, unsigned kind, GLuint name, GLint level, GLuint layer);
void gs_track_draw_buffers(struct gs_context *c, GLsizei count, const GLenum *buffers);
void gs_track_read_buffer(struct gs_context *c, GLenum buffer);
uint64_t gs_key_renderbuffer(struct gs_context *c, GLsizei width, GLsizei height);
GLenum gs_framebuffer_status(struct gs_context *c, GLenum target);
uint64_t gs_key_framebuffer(struct gs_context *c, GLenum target);
uint64_t gs_key_attachment(struct gs_context *c, GLenum target, unsigned kind, GLuint name);
uint64_t gs_key_enums(struct gs_context *c, GLenum target, GLsizei count, const GLenum *enums);
uint64_t gs_key_blit(struct gs_context *c, GLint x0, GLint y0, GLint x1, GLint y1, GLint to_x0, GLint to_y0, GLint to_x1, GLint to_y1);

// shader.c

GLuint gs_create_shader(struct gs_context *c, GLenum type);
GLuint gs_create_program(struct gs_context *c);
void gs_shader_source(struct gs_context *c, GLuint shader, GLsizei count, const GLchar *const *strings, const GLint *lengths);
void gs_set_varyings(struct gs_context *c, GLuint program, GLsizei count, const GLchar *const *names, GLenum mode);
void gs_get_uniform_indices(struct gs_context *c, GLuint program, GLsizei count, const GLchar *const *names, GLuint *indices);

// program.c

// Returns what is known of a program's executable, after fetching that if need be. For NULL, nothing is.
const struct gs_program *gs_describe(struct gs_context *c, struct gs_object *program);
bool gs_is_program(struct gs_context *c, GLuint name);
void gs_link_program(struct gs_context *c, GLuint name);
void gs_delete_program(struct gs_context *c, GLuint name);
void gs_track_program(struct gs_context *c, GLuint name);
void gs_track_uniform(struct gs_context *c, GLint location, GLsizei count, const GLint *values);
void gs_get_program(struct gs_context *c, GLuint program, GLenum name, GLint *value);
GLint gs_locate(struct gs_context *c, GLuint program, uint32_t class, const char *name);
size_t gs_uniform_bytes(struct gs_context *c, GLint location, GLenum type, GLsizei count);
uint64_t gs_key_linked(struct gs_context *c, GLuint name);
uint64_t gs_key_program(struct gs_context *c, GLuint name);
uint64_t gs_key_uniform(struct gs_context *c, GLint location, GLenum type, GLsizei count, const GLuint *values);
