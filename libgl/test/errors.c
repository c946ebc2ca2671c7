// Errors, and the round trips that they take.

#include "test.h"

void test_errors(void) {
	const GLuint program = use(vertex_shader, tint_shader);
	uint8_t *small = malloc(4); // which the library must not read past
	new_texture(GL_TEXTURE_2D);
	glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
	new_buffer(GL_ARRAY_BUFFER, 4, NULL);
	for (int round = 0; round < 3; round++) {
		FAILS(glEnable(GL_TEXTURE_2D), GL_INVALID_ENUM);
		FAILS(glViewport(0, 0, -1, 1), GL_INVALID_VALUE);
		FAILS(glUniform1i(glGetUniformLocation(program, "tint"), 0), GL_INVALID_OPERATION);
		FAILS(glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, small), GL_NO_ERROR);
		FAILS(glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 64, 64, GL_RGBA, GL_UNSIGNED_BYTE, small), GL_INVALID_VALUE);
		FAILS(glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_FLOAT, small), GL_INVALID_OPERATION);
		FAILS(glBufferSubData(GL_ARRAY_BUFFER, 0, 4096, small), GL_INVALID_VALUE);
		FAILS(glUniform4fv(glGetUniformLocation(program, "tint"), 1000, (GLfloat *)small), GL_INVALID_OPERATION);
		FAILS(glBindVertexArray(77), GL_INVALID_OPERATION);
		FAILS(glGetUniformLocation(program + 1, "tint"), GL_INVALID_OPERATION);
		glBindFramebuffer(GL_FRAMEBUFFER, 5);
		FAILS(glClear(GL_COLOR_BUFFER_BIT), GL_INVALID_FRAMEBUFFER_OPERATION);
		glBindFramebuffer(GL_FRAMEBUFFER, 0);
		FAILS(glClear(GL_COLOR_BUFFER_BIT), GL_NO_ERROR);
	}
	free(small);

	const GLuint shader = glCreateShader(GL_VERTEX_SHADER);
	const char *const wrong[] = {"\n\nvoid main() { gl_Position = true; }", "\n\n#error no", "#version 310 es\nvoid main() {}"};
	for (size_t i = 0; i < GS_COUNT(wrong); i++) {
		char log[256];
		GLint compiled = GL_TRUE;
		glShaderSource(shader, 1, &wrong[i], NULL);
		glCompileShader(shader);
		glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
		glGetShaderInfoLog(shader, sizeof log, NULL, log);
		CHECK(!compiled && strstr(log, i < 2 ? "line 3" : "310"));
	}
}

#define OK(call) FAILS(call, GL_NO_ERROR)

// Does what games, players and toolkits do in each frame, with sizes and values that change.
static void steady_frame(int frame, GLuint program, GLuint video, const GLuint buffers[2]) {
	static const uint8_t bytes[4096];
	GLint saved[4];
	const GLenum queried[] = {GL_VIEWPORT, GL_FRAMEBUFFER_BINDING, GL_CURRENT_PROGRAM, GL_TEXTURE_BINDING_2D, GL_BLEND_SRC_RGB, GL_MAX_TEXTURE_SIZE};
	for (size_t i = 0; i < GS_COUNT(queried); i++)
		OK(glGetIntegerv(queried[i], saved));

	GLuint layer = new_texture(GL_TEXTURE_2D);
	OK(glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 8, 8, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL));
	GLuint framebuffer = attach(layer);
	OK(glClear(GL_COLOR_BUFFER_BIT));
	OK(glInvalidateFramebuffer(GL_FRAMEBUFFER, 1, (GLenum[]){GL_COLOR_ATTACHMENT0}));
	OK(glDeleteFramebuffers(1, &framebuffer));
	OK(glDeleteTextures(1, &layer));

	OK(glBindTexture(GL_TEXTURE_2D, video));
	OK(glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffers[0]));
	*(uint8_t *)glMapBufferRange(GL_PIXEL_UNPACK_BUFFER, frame, 1024, GL_MAP_WRITE_BIT) = (uint8_t)frame;
	OK(glUnmapBuffer(GL_PIXEL_UNPACK_BUFFER));
	OK(glTexSubImage2D(GL_TEXTURE_2D, 0, frame % 16, 0, 8, 8, GL_RGBA, GL_UNSIGNED_BYTE, NULL));
	OK(glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0));
	OK(glTexSubImage2D(GL_TEXTURE_2D, 0, 0, frame % 16, 8, 8, GL_RGBA, GL_UNSIGNED_BYTE, bytes));
	OK(glGenerateMipmap(GL_TEXTURE_2D));

	for (int i = 0; i < 50; i++) {
		OK(glUseProgram(program));
		OK(glUniform1i(glGetUniformLocation(program, "picture"), i % 2));
		OK(glScissor(i, frame, i, frame));
		OK(glBindBuffer(GL_ARRAY_BUFFER, buffers[1]));
		OK(glBufferData(GL_ARRAY_BUFFER, 24 + (frame * 50 + i) % 301, bytes, GL_STREAM_DRAW));
		OK(glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL));
		OK(glDrawArrays(GL_TRIANGLES, 0, 3));
		OK(draw());
	}
	GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
	CHECK(glClientWaitSync(fence, 0, 0) != GL_WAIT_FAILED);
	CHECK(glClientWaitSync(fence, GL_SYNC_FLUSH_COMMANDS_BIT, UINT64_MAX) != GL_TIMEOUT_EXPIRED);
	OK(glDeleteSync(fence));
	CHECK(eglSwapBuffers(display, surface));
}

void test_steady(void) {
	const GLuint program = use(vertex_shader, texture_shader), video = new_texture(GL_TEXTURE_2D);
	glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 32, 32, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
	const GLuint buffers[] = {new_buffer(GL_ARRAY_BUFFER, 4096, NULL), new_buffer(GL_ARRAY_BUFFER, 0, NULL)};
	for (int frame = 0; frame < 20; frame++) {
		const int before = round_trips;
		steady_frame(frame, program, video, buffers);
		CHECK(frame > 0 || round_trips > before);
		EQUAL(frame < 3 ? 0 : round_trips - before, 0);
	}
}

// The server's quota is 20 MiB.
void test_quota(void) {
	GLuint textures[8];
	for (int round = 0; round < 2; round++) {
		for (int i = 0; i < 8; i++) {
			textures[i] = new_texture(GL_TEXTURE_2D);
			FAILS(glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1024, 1024, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL), i < 4 ? GL_NO_ERROR : GL_OUT_OF_MEMORY);
		}
		FAILS(new_buffer(GL_ARRAY_BUFFER, 8 << 20, NULL), GL_OUT_OF_MEMORY);
		FAILS(glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)1 << 40, textures, GL_STATIC_DRAW), GL_OUT_OF_MEMORY);
		CHECK(new_surface(config, 2048, 2048) == EGL_NO_SURFACE && eglGetError() == EGL_BAD_ALLOC);
		glDeleteTextures(8, textures);
	}
}
