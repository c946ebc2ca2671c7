// What the library knows of GL's objects: their names, what it needs to read the program's memory, and their shapes.
//
// An object's shape is a hash of all of its state that can make a command fail, such as the sizes and formats of a
// texture's images, or what is attached to a framebuffer. It does not depend on the object's name or history. So a frame
// that returns its objects to their shapes repeats its keys, even if it makes, defines and deletes them anew.
#pragma once

#include "link.h"

// One part of a shape.
struct gs_slot {
	uint32_t index;
	uint64_t value;
	struct gs_object *object; // whose shape counts too; or NULL
	int64_t bytes;            // of storage
	GLenum format;            // of an image, with its size
	GLsizei size[3];
};

struct gs_texture {
	GLenum target;
	bool immutable;
	uint64_t mipmapped; // its shape after the last glGenerateMipmap
};

struct gs_buffer {
	GLsizeiptr size;
	uint64_t version; // changes with each write
	bool captures;    // transform feedback may write it at any draw
	uint8_t *shadow;  // all of its bytes, if it is often mapped to change some; or NULL
	bool was_read;    // to be mapped for writing

	uint8_t *mapping; // or NULL
	GLintptr offset;
	GLsizeiptr length;
	GLbitfield access;
};

struct gs_attribute {
	struct gs_object *buffer;
	const uint8_t *pointer;
	bool in_memory; // pointer is the program's, and no offset
	GLuint bytes, stride, divisor;
};

struct gs_vertex_array {
	struct gs_attribute attributes[GS_ATTRIBUTES];
	uint32_t enabled;
	struct gs_object *indices;
};

struct gs_program {
	bool deleted;
	uint64_t link; // the serial number of its description; 0 if it has been linked since that was fetched
	struct gs_program_head head;
	uint8_t *entries;
	size_t entry_bytes;
};

enum gs_capture { GS_INACTIVE, GS_CAPTURING, GS_PAUSED };

struct gs_feedback {
	enum gs_capture state;
	uint64_t history; // a hash of how it was begun, and of the draws since
};

struct gs_object {
	struct gs_link *link;
	struct gs_object *next; // in its bucket
	unsigned kind, refs;
	GLuint name;
	uint64_t serial;
	struct gs_slot *slots;
	unsigned slot_count;
	union {
		struct gs_texture texture;
		struct gs_buffer buffer;
		struct gs_vertex_array *array;
		struct gs_program program;
		struct gs_feedback feedback;
		uint32_t fence;
	};
};

// One space of names. It has a reference to each of its objects.
struct gs_names {
	struct gs_object **buckets;
	uint32_t capacity, count;
	GLuint taken; // all names from 1 to this are in use
};

// Returns an object with one reference, or NULL if the link is lost for lack of memory. The other functions take NULL too.
struct gs_object *gs_object_new(struct gs_link *link, unsigned kind, GLuint name);
// Makes a place refer to an object, or to none.
void gs_assign(struct gs_object **place, struct gs_object *to);
uint64_t gs_shape(const struct gs_object *object);
struct gs_slot *gs_find_slot(const struct gs_object *object, uint32_t index);
// Replaces the slot that has the same index. A slot with no value is removed.
void gs_set_slot(struct gs_object *object, struct gs_slot slot);

struct gs_object *gs_names_find(const struct gs_names *names, GLuint name);
// Adds an object under a name that is free, or for 0 under the lowest such name.
struct gs_object *gs_names_add(struct gs_names *names, struct gs_link *link, unsigned kind, GLuint name);
void gs_names_remove(struct gs_names *names, GLuint name);
void gs_names_clear(struct gs_names *names);

static inline GLuint gs_name_of(const struct gs_object *object) { return object ? object->name : 0; }
