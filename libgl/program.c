// After each link, the library fetches all of a program's locations in one round trip. A program's shape is the units that
// its samplers name, since a draw fails if samplers of different types name the same one.

#include "context.h"

const struct gs_program *gs_describe(struct gs_context *c, struct gs_object *object) {
	static const struct gs_program none;
	if (!object)
		return &none;
	struct gs_program *program = &object->program;
	if (program->link != 0)
		return program;
	free(program->entries);
	*program = (struct gs_program){.deleted = program->deleted, .link = ++c->link->serial};
	struct gs_result result = gs_DescribeProgram(c, object->name);
	gs_take(&result, &program->head, sizeof program->head);
	program->entries = gs_allocate(c->link, result.bytes + result.more + 1);
	if (program->entries)
		program->entry_bytes = gs_take(&result, program->entries, result.bytes + result.more);
	if (gs_is_lost(c->link))
		program->entry_bytes = 0;
	return program;
}

static const struct gs_program *named(struct gs_context *c, GLuint name) { return gs_describe(c, gs_find(c, GS_PROGRAM, name)); }

// Returns the entry that follows one, or the first for NULL; or else NULL.
static const struct gs_program_entry *next_entry(const struct gs_program *program, const struct gs_program_entry *entry) {
	const size_t offset = entry ? (size_t)((const uint8_t *)(entry + 1) - program->entries) + entry->name_bytes : 0;
	return offset < program->entry_bytes ? (const struct gs_program_entry *)(program->entries + offset) : NULL;
}

bool gs_is_program(struct gs_context *c, GLuint name) { return gs_find(c, GS_PROGRAM, name) != NULL; }

void gs_link_program(struct gs_context *c, GLuint name) {
	struct gs_object *object = gs_find(c, GS_PROGRAM, name);
	gs_LinkProgram(c, name);
	gs_submit(c->link);
	if (object)
		object->program.link = 0;
}

// A program that has been deleted keeps its name while a context uses it.
static void forget_if_unused(struct gs_context *c, GLuint name) {
	const struct gs_object *object = gs_find(c, GS_PROGRAM, name);
	if (object && object->program.deleted && object->refs == 1)
		gs_names_remove(gs_names_of(c, GS_PROGRAM), name);
}

void gs_delete_program(struct gs_context *c, GLuint name) {
	struct gs_object *object = gs_find(c, GS_PROGRAM, name);
	gs_DeleteProgram(c, name);
	if (object)
		object->program.deleted = true;
	forget_if_unused(c, name);
}

void gs_track_program(struct gs_context *c, GLuint name) {
	const GLuint old = gs_name_of(c->program);
	gs_assign(&c->program, gs_find(c, GS_PROGRAM, name));
	forget_if_unused(c, old);
}

void gs_get_program(struct gs_context *c, GLuint program, GLenum name, GLint *value) {
	if (name == GL_LINK_STATUS && value && gs_is_program(c, program))
		*value = (GLint)named(c, program)->head.linked;
	else
		gs_GetProgramiv(c, program, name, value);
}

// Returns the number in a subscript that is all of a text, or UINT32_MAX.
static uint32_t subscript(const char *text) {
	const size_t digits = text[0] == '[' ? strspn(text + 1, "0123456789") : 0;
	if (digits == 0 || digits > 9 || (digits > 1 && text[1] == '0') || strcmp(text + 1 + digits, "]") != 0)
		return UINT32_MAX;
	return strtoul(text + 1, NULL, 10);
}

GLint gs_locate(struct gs_context *c, GLuint name, uint32_t class, const char *wanted) {
	const struct gs_program *program = named(c, name);
	if (!program->head.linked && (class != GS_BLOCK_ENTRY || !gs_is_program(c, name)))
		gs_CheckLinked(c, name);
	for (const struct gs_program_entry *e = next_entry(program, NULL); e && wanted && program->head.linked; e = next_entry(program, e)) {
		const char *base = (const char *)(e + 1);
		const size_t length = e->class == class && base[0] == wanted[0] ? strlen(base) : 0;
		if (length == 0 || strncmp(base, wanted, length) != 0)
			continue;
		if (wanted[length] == '\0')
			return (GLint)e->location;
		if (subscript(wanted + length) < e->elements)
			return (GLint)(e->location + subscript(wanted + length));
	}
	return -1;
}

// Returns how many of count values a call sets. GL ignores those past the end of an array, so they may not be readable.
static size_t values_set(struct gs_context *c, GLint location, GLsizei count) {
	const struct gs_program *program = gs_describe(c, c->program);
	if (location < 0 || count <= 1)
		return location >= 0 && count == 1;
	for (const struct gs_program_entry *e = next_entry(program, NULL); e; e = next_entry(program, e)) {
		if (e->class == GS_UNIFORM_ENTRY && location - e->location < e->elements)
			return gs_min(count, e->location + e->elements - location);
	}
	return 0;
}

size_t gs_uniform_bytes(struct gs_context *c, GLint location, GLenum type, GLsizei count) {
	return values_set(c, location, count) * gs_enum_uniform_type(type) * sizeof(GLfloat);
}

static size_t samplers_set(struct gs_context *c, GLint location, GLsizei count) {
	return (GLuint)location < gs_describe(c, c->program)->head.samplers ? values_set(c, location, count) : 0;
}

void gs_track_uniform(struct gs_context *c, GLint location, GLsizei count, const GLint *values) {
	for (size_t i = samplers_set(c, location, count); i-- > 0 && gs_succeeded(c->link);)
		gs_set_slot(c->program, (struct gs_slot){.index = location + i, .value = GS_KEY(values[i], c->program->program.link)});
}

uint64_t gs_key_linked(struct gs_context *c, GLuint name) { return name == 0 ? 2 : named(c, name)->head.linked; }

uint64_t gs_key_program(struct gs_context *c, GLuint name) { return named(c, name)->link; }

uint64_t gs_key_uniform(struct gs_context *c, GLint location, GLenum type, GLsizei count, const GLuint *values) {
	bool in_range = true;
	for (size_t i = type == GL_INT ? samplers_set(c, location, count) : 0; i-- > 0;)
		in_range &= values[i] < GS_TEXTURE_UNITS;
	return 2 * gs_describe(c, c->program)->link + in_range;
}
