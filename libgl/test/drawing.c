// What is drawn, uploaded and read back.

#include <sys/mman.h>
#include <unistd.h>

#include "display.h"
#include "test.h"

void test_arrays(void) {
	const GLuint program = use(vertex_shader, tint_shader);
	tint(program, RED);
	draw();
	EQUAL(pixel(8, 8), RED);

	// Only the vertices that the indices name are read, and no array that the shader ignores.
	GLfixed *fixed = calloc(3, 3 * sizeof *fixed);
	for (int i = 0; i < 6; i++)
		fixed[i / 2 * 3 + i % 2] = (GLfixed)cover[i] * 0x10000;
	glVertexAttribPointer(0, 2, GL_FIXED, GL_FALSE, 12, (void *)((uintptr_t)fixed - 100 * 12));
	glVertexAttribPointer(5, 4, GL_FLOAT, GL_FALSE, 0, (void *)16);
	glEnableVertexAttribArray(5);
	glEnable(GL_PRIMITIVE_RESTART_FIXED_INDEX);
	const GLushort indices[] = {0xffff, 100, 101, 102};
	tint(program, GREEN);
	glDrawElements(GL_TRIANGLE_STRIP, 4, GL_UNSIGNED_SHORT, indices);
	EQUAL(pixel(8, 8), GREEN);
	new_buffer(GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices);
	tint(program, BLUE);
	glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_SHORT, (void *)2);
	EQUAL(pixel(8, 8), BLUE);
	free(fixed);

	// Indices and vertices outside their buffers draw nothing.
	new_buffer(GL_ARRAY_BUFFER, sizeof cover, cover);
	glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
	tint(program, RED);
	glDrawElements(GL_TRIANGLES, 3000, GL_UNSIGNED_SHORT, NULL);
	glDrawArrays(GL_TRIANGLES, 1 << 28, 3000);
	EQUAL(pixel(8, 8), BLUE);
}

static uint32_t sample(GLenum format, const void *texel) {
	glTexImage2D(GL_TEXTURE_2D, 0, (GLint)format, 1, 1, 0, format, GL_UNSIGNED_BYTE, texel);
	draw();
	return pixel(0, 0);
}

void test_textures(void) {
	use(vertex_shader, texture_shader);
	new_texture(GL_TEXTURE_2D);
	const uint8_t texel[] = {0x11, 0x22, 0x33, 0x44};
	EQUAL(sample(GL_RGBA, texel), 0x44332211);
	EQUAL(sample(GL_BGRA_EXT, texel), 0x44112233);
	EQUAL(sample(GL_LUMINANCE, texel), 0xff111111);
	EQUAL(sample(GL_ALPHA, texel), 0x11000000);
	EQUAL(sample(GL_LUMINANCE_ALPHA, texel), 0x22111111);
	glCopyTexImage2D(GL_TEXTURE_2D, 0, GL_ALPHA, 0, 0, 2, 2, 0);
	draw();
	EQUAL(pixel(0, 0), 0x22000000);

	// Levels come in any order, and the texture is black until all are there.
	const uint32_t levels[3][16] = {{RED}, {GREEN}, {BLUE}};
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
	for (int level = 2; level >= 0; level--) {
		draw();
		EQUAL(pixel(0, 0), BLACK);
		glTexImage2D(GL_TEXTURE_2D, level, GL_RGBA8, 4 >> level, 4 >> level, 0, GL_RGBA, GL_UNSIGNED_BYTE, levels[level]);
	}
	for (int level = 0; level < 3; level++) {
		glViewport(0, 0, 4 >> level, 4 >> level);
		draw();
		EQUAL(pixel(0, 0), levels[level][0]);
	}
}

// Each of these is larger than the ring, and one row of the second texture is larger than a segment.
void test_large(void) {
	enum { WORDS = 1 << 20 };
	uint32_t *sent = malloc(4 * WORDS), *back = calloc(WORDS, 4);
	for (uint32_t i = 0; i < WORDS; i++)
		sent[i] = i * 2654435761U;
	const GLuint texture = new_texture(GL_TEXTURE_2D);
	glPixelStorei(GL_UNPACK_ROW_LENGTH, 1024);
	glPixelStorei(GL_PACK_ROW_LENGTH, 1024);
	glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1000, 1024, 0, GL_RGBA, GL_UNSIGNED_BYTE, sent);
	attach(texture);
	glReadPixels(0, 0, 1024, 1024, GL_RGBA, GL_UNSIGNED_BYTE, back);
	for (int i = 0; i < WORDS; i++)
		EQUAL(back[i], i % 1024 < 1000 ? sent[i] : 0);

	glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
	glPixelStorei(GL_PACK_ROW_LENGTH, 0);
	glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32UI, 16384, 16, 0, GL_RGBA_INTEGER, GL_UNSIGNED_INT, sent);
	glReadPixels(0, 0, 16384, 16, GL_RGBA_INTEGER, GL_UNSIGNED_INT, back);
	EQUAL(memcmp(sent, back, 4 * WORDS), 0);

	new_buffer(GL_ARRAY_BUFFER, 4 * WORDS, sent);
	EQUAL(memcmp(sent, glMapBufferRange(GL_ARRAY_BUFFER, 0, 4 * WORDS, GL_MAP_READ_BIT), 4 * WORDS), 0);

	// A source of the greatest length comes back whole, and one byte more does not compile.
	char *source = memset(sent, ' ', 4 * WORDS);
	memcpy(source, tint_shader, strlen(tint_shader));
	const GLuint shader = glCreateShader(GL_FRAGMENT_SHADER);
	for (GLint length = GS_MAX_SHADER_BYTES; length <= GS_MAX_SHADER_BYTES + 1; length++) {
		GLint compiled = -1, got = 0;
		glShaderSource(shader, 1, (const char *[]){source}, &length);
		glCompileShader(shader);
		glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
		glGetShaderSource(shader, 4 * WORDS, &got, (char *)back);
		CHECK(compiled == (length == GS_MAX_SHADER_BYTES) && got == length && memcmp(source, back, length) == 0);
	}
	free(sent);
	free(back);
}

void test_mapping(void) {
	uint8_t want[64] = {1, 2, 3};
	const GLuint buffer = new_buffer(GL_ARRAY_BUFFER, sizeof want, want);
	glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer);
	glClearColor(1, 0, 0, 1);
	glClear(GL_COLOR_BUFFER_BIT);
	for (int i = 4; i < 12; i++) {
		uint8_t *mapped = glMapBufferRange(GL_ARRAY_BUFFER, 1, 40, GL_MAP_WRITE_BIT);
		mapped[i - 1] = want[i] = (uint8_t)i;
		CHECK(glUnmapBuffer(GL_ARRAY_BUFFER));
		want[i + 16] = 7;
		glBufferSubData(GL_ARRAY_BUFFER, i + 16, 1, &want[i + 16]);
		if (i == 8) {
			glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, (void *)32);
			want[32] = want[35] = 0xff;
		}
	}
	new_buffer(GL_COPY_WRITE_BUFFER, sizeof want, NULL);
	glCopyBufferSubData(GL_ARRAY_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, sizeof want);
	EQUAL(memcmp(want, glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, sizeof want, GL_MAP_READ_BIT), sizeof want), 0);
}

// Each kind of storage is made where the last round has just freed some that was full of ones.
void test_zeros(void) {
	static const GLenum formats[] = {
		GL_R8, GL_RGB565, GL_RGB9_E5, GL_RGB32F, GL_SRGB8, GL_DEPTH_COMPONENT24, GL_COMPRESSED_RGB8_ETC2, GL_COMPRESSED_R11_EAC,
		GL_COMPRESSED_SIGNED_RG11_EAC, GL_COMPRESSED_RGBA8_ETC2_EAC, GL_COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2,
	};
	use(vertex_shader, "uniform highp sampler2D picture; void main() { gl_FragColor = vec4(abs(texture2D(picture, vec2(0.7)).rgb) * 1e4, 1); }");
	uint8_t ones[4 * 64 * 64], zeros[sizeof ones] = {0};
	memset(ones, 0xff, sizeof ones);
	for (size_t i = 0; i < GS_COUNT(formats); i++) {
		GLuint texture = new_texture(GL_TEXTURE_2D), buffer = new_buffer(GL_ARRAY_BUFFER, sizeof ones, NULL);
		EQUAL(memcmp(zeros, glMapBufferRange(GL_ARRAY_BUFFER, 0, sizeof zeros, GL_MAP_READ_BIT), sizeof zeros), 0);
		glBufferData(GL_ARRAY_BUFFER, sizeof ones, ones, GL_STATIC_DRAW);
		glDeleteBuffers(1, &buffer);
		glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 64, 64, 0, GL_RGBA, GL_UNSIGNED_BYTE, ones);
		glTexStorage2D(GL_TEXTURE_2D, 7, formats[i], 64, 64);
		for (int level = 0; level < 7; level += 3) {
			glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, level);
			draw();
			EQUAL(pixel(0, 0), BLACK);
		}
		glDeleteTextures(1, &texture);
	}
	GLuint renderbuffer;
	glGenRenderbuffers(1, &renderbuffer);
	glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
	glBindFramebuffer(GL_READ_FRAMEBUFFER, 1);
	glFramebufferRenderbuffer(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, renderbuffer);
	glRenderbufferStorageMultisample(GL_RENDERBUFFER, 4, GL_RGBA8, SIDE, SIDE);
	glBlitFramebuffer(0, 0, SIDE, SIDE, 0, 0, SIDE, SIDE, GL_COLOR_BUFFER_BIT, GL_NEAREST);
	glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
	EQUAL(pixel(3, 3), 0);
}

// A capture and a query go on across allocations and another context's draws.
void test_feedback(void) {
	const GLuint program = use(vertex_shader, tint_shader);
	glTransformFeedbackVaryings(program, 1, (const char *[]){"uv"}, GL_INTERLEAVED_ATTRIBS);
	glLinkProgram(program);
	glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, new_buffer(GL_TRANSFORM_FEEDBACK_BUFFER, 2 * sizeof cover, NULL));
	GLuint queries[2], passed = 9, written = 9;
	glGenQueries(2, queries);
	glBeginQuery(GL_ANY_SAMPLES_PASSED, queries[0]);
	glBeginQuery(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, queries[1]);
	glBeginTransformFeedback(GL_TRIANGLES);
	glEnable(GL_RASTERIZER_DISCARD);
	draw();
	EGLContext first = eglGetCurrentContext();
	CHECK(eglMakeCurrent(display, surface, surface, new_context(EGL_NO_CONTEXT)));
	tint(use(vertex_shader, tint_shader), GREEN);
	draw();
	CHECK(eglMakeCurrent(display, surface, surface, first));
	draw();
	FAILS(draw(), GL_INVALID_OPERATION);
	glEndTransformFeedback();
	glEndQuery(GL_ANY_SAMPLES_PASSED);
	glEndQuery(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN);
	glGetQueryObjectuiv(queries[0], GL_QUERY_RESULT, &passed);
	glGetQueryObjectuiv(queries[1], GL_QUERY_RESULT, &written);
	CHECK(passed == GL_FALSE && written == 2 && pixel(0, 0) == GREEN);
	const GLfloat *captured = glMapBufferRange(GL_TRANSFORM_FEEDBACK_BUFFER, 0, 2 * sizeof cover, GL_MAP_READ_BIT);
	for (int i = 0; i < 12; i++)
		CHECK(captured[i] == cover[i % 6] / 2 + 0.5F);
}

// A damaged rectangle reaches shared memory as BGRA with its top row first, in several bands, and nothing else there changes.
void test_frames(void) {
	enum { WIDTH = 600, HEIGHT = 500, STRIDE = 640, OFFSET = 1024, X = 10, Y = 20, DAMAGE = 450, LOWER = 100 };
	for (EGLint samples = 0; samples <= 4; samples += 4) {
		EGLint count;
		const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, 0, EGL_RED_SIZE, 8, EGL_SAMPLES, samples, EGL_NONE};
		CHECK(eglChooseConfig(display, wanted, &config, 1, &count));
		struct gs_surface *window = new_surface(config, WIDTH, HEIGHT);
		CHECK(eglMakeCurrent(display, window, window, new_context(EGL_NO_CONTEXT)));
		glClearColor(1, 0, 0, 0);
		glClear(GL_COLOR_BUFFER_BIT);
		glViewport(0, 0, WIDTH, LOWER);
		tint(use(vertex_shader, tint_shader), BLUE);
		draw();

		int file;
		const size_t size = 4 * (OFFSET + STRIDE * HEIGHT);
		uint32_t *frame = gs_shared_memory(size, &file);
		struct gs_link *link = window->link;
		gs_lock();
		const uint32_t memory = gs_attach(link, file);
		gs_ReadSurface(link, window->id, X, Y, DAMAGE, DAMAGE, memory, 4 * OFFSET, 4 * STRIDE, ++link->frames);
		CHECK(gs_wait(link, &link->status->frames, link->frames, UINT64_MAX) && !gs_is_lost(link));
		gs_DetachMemory(link, memory);
		gs_unlock();
		for (int i = -OFFSET; i < STRIDE * HEIGHT; i++) {
			const int x = i % STRIDE, y = i / STRIDE;
			const bool damaged = x >= X && x < X + DAMAGE && y >= Y && y < Y + DAMAGE;
			EQUAL(frame[OFFSET + i], !damaged ? 0 : y < HEIGHT - LOWER ? 0xffff0000 : 0xff0000ff);
		}
		munmap(frame, size);
		close(file);
	}
}

void test_clipping(void) {
	use("#version 300 es\n#extension GL_EXT_clip_cull_distance : require\n"
	    "in vec4 place; void main() { gl_Position = place; gl_ClipDistance[0] = 1.0; gl_ClipDistance[1] = -1.0; }",
	    "#version 300 es\nout lowp vec4 color; void main() { color = vec4(1, 0, 0, 1); }");
	for (GLenum plane = GL_CLIP_DISTANCE0_EXT; plane <= GL_CLIP_DISTANCE1_EXT; plane++) {
		glClearColor(0, 0, 1, 1);
		glClear(GL_COLOR_BUFFER_BIT);
		glEnable(plane);
		draw();
		EQUAL(pixel(0, 0), plane == GL_CLIP_DISTANCE0_EXT ? RED : BLUE);
	}
}

// Work on the levels from a base level on leaves those below it as they are.
void test_levels(void) {
	const GLuint texture = new_texture(GL_TEXTURE_2D);
	glTexStorage2D(GL_TEXTURE_2D, 4, GL_RGBA8, 8, 8);
	glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, (uint32_t[]){RED});
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, 1);
	use(vertex_shader, texture_shader);
	draw();
	glBindFramebuffer(GL_FRAMEBUFFER, 1);
	glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 1);
	glClearColor(0, 0, 1, 1);
	glClear(GL_COLOR_BUFFER_BIT);
	glGenerateMipmap(GL_TEXTURE_2D);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, 0);
	for (GLint level = 0; level < 4; level++) {
		glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, level);
		EQUAL(pixel(0, 0), level == 0 ? RED : BLUE);
	}
}
