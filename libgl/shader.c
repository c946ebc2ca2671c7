// The names of shaders and programs, and the calls that take lists of strings.

#include "context.h"

// A name is never used again, since only the server knows when a shader that has been deleted is detached.
static GLuint create(struct gs_context *c, int class) {
	const GLuint name = GS_NAME_CLASSES * ++c->group->shaders_and_programs[class] + class;
	gs_NewShaderOrProgram(c, name);
	return name;
}

GLuint gs_create_shader(struct gs_context *c, GLenum type) {
	if (gs_enum_shader_type(type))
		return create(c, gs_enum_shader_type(type));
	gs_Raise(c, GL_INVALID_ENUM);
	return 0;
}

GLuint gs_create_program(struct gs_context *c) { return gs_name_of(gs_find_or_add(c, GS_PROGRAM, create(c, GS_PROGRAM_NAME))); }

// Raises GL_INVALID_VALUE unless a list has count strings.
static bool check_strings(struct gs_context *c, GLsizei count, const GLchar *const *strings) {
	bool valid = count == 0 || (count > 0 && strings);
	for (GLsizei i = 0; valid && i < count; i++)
		valid = strings[i] != NULL;
	if (!valid)
		gs_Raise(c, GL_INVALID_VALUE);
	return valid;
}

void gs_shader_source(struct gs_context *c, GLuint shader, GLsizei count, const GLchar *const *strings, const GLint *lengths) {
	if (!check_strings(c, count, strings))
		return;
	size_t room = GS_MAX_SHADER_BYTES + 1; // which is enough for the server to refuse the shader
	for (GLsizei i = 0; i < count; i++) {
		const size_t length = strnlen(strings[i], lengths && lengths[i] >= 0 ? gs_min(lengths[i], room) : room);
		for (size_t done = 0; done < length; done += GS_DATA_BYTES)
			gs_SourceText(c->link, strings[i] + done, gs_min(length - done, GS_DATA_BYTES));
		room -= length;
	}
	gs_SetSource(c, shader);
}

void gs_set_varyings(struct gs_context *c, GLuint program, GLsizei count, const GLchar *const *names, GLenum mode) {
	if (!check_strings(c, count, names))
		return;
	size_t bytes = 0;
	for (GLsizei i = 0; i < count; i++)
		bytes += strlen(names[i]) + 1;
	if (bytes > GS_DATA_BYTES) {
		gs_Raise(c, GL_OUT_OF_MEMORY);
		return;
	}
	char *to = (char *)gs_SetVaryings(c, program, mode, bytes);
	for (GLsizei i = 0; i < count; i++)
		to = stpcpy(to, names[i]) + 1;
}

void gs_get_uniform_indices(struct gs_context *c, GLuint program, GLsizei count, const GLchar *const *names, GLuint *indices) {
	if (!gs_is_program(c, program)) {
		gs_CheckLinked(c, program);
		return;
	}
	if (!check_strings(c, count, names))
		return;
	for (GLsizei i = 0; indices && i < count; i++)
		indices[i] = gs_UniformIndex(c, program, names[i]);
}
