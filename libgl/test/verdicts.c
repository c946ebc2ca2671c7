// The library must never expect a call to succeed that fails, nor remember an answer that has changed. Random calls with few
// distinct arguments repeat their keys in many states, and after each the server is asked.

#include "display.h"
#include "test.h"

static uint32_t below(uint32_t count) {
	static uint64_t state = 1;
	state = gs_mix(state, 1);
	return (uint32_t)(state >> 32) % count;
}

#define ANY(...) ((const GLint[]){__VA_ARGS__})[below(GS_COUNT(((const GLint[]){__VA_ARGS__})))]
#define NAME below(3)
#define SIZE ANY(0, 2, 4, 4, 4)
#define BUFFER ANY(GL_ARRAY_BUFFER, GL_ELEMENT_ARRAY_BUFFER, GL_TRANSFORM_FEEDBACK_BUFFER, GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_PACK_BUFFER)
#define TEXTURE ANY(GL_TEXTURE_2D, GL_TEXTURE_2D, GL_TEXTURE_CUBE_MAP)
#define IMAGE ANY(GL_TEXTURE_2D, GL_TEXTURE_2D, GL_TEXTURE_2D, GL_TEXTURE_CUBE_MAP_POSITIVE_X)
#define FORMAT ANY(GL_RGBA8, GL_RGBA8, GL_RGBA8UI, GL_RGB565, GL_DEPTH24_STENCIL8)
#define FRAMEBUFFER ANY(GL_FRAMEBUFFER, GL_FRAMEBUFFER, GL_READ_FRAMEBUFFER, GL_DRAW_FRAMEBUFFER)
#define ATTACHMENT ANY(GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT0, GL_DEPTH_ATTACHMENT, GL_STENCIL_ATTACHMENT, GL_DEPTH_STENCIL_ATTACHMENT)
#define QUERY ANY(GL_ANY_SAMPLES_PASSED, GL_ANY_SAMPLES_PASSED_CONSERVATIVE, GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN)

static void call_on_buffers(void) {
	static const uint8_t bytes[256];
	switch (below(10)) {
	case 0: glBindBuffer(BUFFER, NAME); break;
	case 1: glBufferData(BUFFER, ANY(0, 24, 256), NULL, GL_STREAM_DRAW); break;
	case 2: glBufferSubData(BUFFER, ANY(0, 8), ANY(8, 24), bytes); break;
	case 3: glMapBufferRange(BUFFER, ANY(0, 8), ANY(0, 24), ANY(GL_MAP_READ_BIT, GL_MAP_WRITE_BIT | GL_MAP_FLUSH_EXPLICIT_BIT)); break;
	case 4: glFlushMappedBufferRange(BUFFER, ANY(0, 8), 24); break;
	case 5: glCopyBufferSubData(BUFFER, BUFFER, 0, ANY(4, 16), 8); break;
	case 6: glBindBufferRange(ANY(GL_TRANSFORM_FEEDBACK_BUFFER, GL_UNIFORM_BUFFER), ANY(0, 0, 5), NAME, ANY(0, 0, 4), ANY(24, 48)); break;
	case 7: glDeleteBuffers(below(4) == 0, (GLuint[]){NAME}); break;
	default: glUnmapBuffer(BUFFER);
	}
}

static void call_on_textures(void) {
	const GLsizei side = SIZE;
	switch (below(10)) {
	case 0: glBindTexture(TEXTURE, NAME); break;
	case 1: glTexSubImage2D(IMAGE, ANY(0, 1), ANY(0, 1), 0, 2, 2, ANY(GL_RGBA, GL_RGBA_INTEGER), GL_UNSIGNED_BYTE, NULL); break;
	case 2: glTexStorage2D(TEXTURE, ANY(1, 3, 4, 4, 4), FORMAT, side, side); break;
	case 3: glGenerateMipmap(TEXTURE); break;
	case 4: glTexParameteri(TEXTURE, ANY(GL_TEXTURE_BASE_LEVEL, GL_TEXTURE_MAX_LEVEL, GL_TEXTURE_WRAP_S), ANY(0, 0, 1, -1)); break;
	case 5: glCopyTexImage2D(IMAGE, ANY(0, 1), ANY(GL_RGB, GL_RGBA8, GL_ALPHA), 0, 0, side, side, 0); break;
	case 6: glCopyTexSubImage2D(IMAGE, ANY(0, 1), 0, 0, 0, 0, side, side); break;
	case 7: glDeleteTextures(1, (GLuint[]){NAME}); break;
	default: glTexImage2D(IMAGE, ANY(0, 0, 1), ANY(GL_RGBA, GL_RGBA8, GL_RGBA8UI), side, SIZE, 0, ANY(GL_RGBA, GL_RGBA, GL_RGBA_INTEGER), GL_UNSIGNED_BYTE, NULL);
	}
}

static void call_on_framebuffers(void) {
	switch (below(12)) {
	case 0: glBindFramebuffer(FRAMEBUFFER, NAME); break;
	case 1: glFramebufferTexture2D(FRAMEBUFFER, ATTACHMENT, IMAGE, NAME, ANY(0, 0, 1)); break;
	case 2: glFramebufferRenderbuffer(FRAMEBUFFER, ATTACHMENT, GL_RENDERBUFFER, NAME); break;
	case 3: glBindRenderbuffer(GL_RENDERBUFFER, NAME); break;
	case 4: glRenderbufferStorageMultisample(GL_RENDERBUFFER, ANY(0, 0, 4), FORMAT, SIZE, 4); break;
	case 5: glDrawBuffers(1, (GLenum[]){ANY(GL_NONE, GL_BACK, GL_COLOR_ATTACHMENT0)}); break;
	case 6: glReadBuffer(ANY(GL_NONE, GL_BACK, GL_COLOR_ATTACHMENT0)); break;
	case 7: glBlitFramebuffer(0, 0, 2, 2, 0, 0, SIZE, 2, ANY(GL_COLOR_BUFFER_BIT, GL_DEPTH_BUFFER_BIT), ANY(GL_NEAREST, GL_LINEAR)); break;
	case 8: glReadPixels(0, 0, SIZE, 2, GL_RGBA, GL_UNSIGNED_BYTE, NULL); break;
	case 9: glDeleteFramebuffers(1, (GLuint[]){NAME}); break;
	case 10: glDeleteRenderbuffers((GLsizei)below(2), (GLuint[]){NAME}); break;
	default: glClear(GL_COLOR_BUFFER_BIT);
	}
}

static void call_on_draws(const GLuint programs[3]) {
	switch (below(16)) {
	case 0: glUseProgram(programs[NAME]); break;
	case 1: glUniform1i(ANY(0, 1, 2, -1), ANY(0, 1, 99)); break;
	case 2: glBindVertexArray(NAME); break;
	case 3: glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL); break;
	case 4: glEnableVertexAttribArray(0); break;
	case 5: glBeginTransformFeedback(ANY(GL_POINTS, GL_TRIANGLES)); break;
	case 6: glPauseTransformFeedback(); break;
	case 7: glResumeTransformFeedback(); break;
	case 8: glEndTransformFeedback(); break;
	case 9: glBindTransformFeedback(GL_TRANSFORM_FEEDBACK, NAME); break;
	case 10: glBeginQuery(QUERY, NAME); break;
	case 11: glEndQuery(QUERY); break;
	case 12: glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_BYTE, NULL); break;
	default: glDrawArrays(GL_TRIANGLES, 0, 3);
	}
}

// Returns -1 for a framebuffer that has no such attachment.
static GLint red_bits(GLenum target) {
	GLint bits = -1;
	glGetFramebufferAttachmentParameteriv(target, GL_COLOR_ATTACHMENT0, GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE, &bits);
	glGetError();
	return bits;
}

static void compare_state(struct gs_context *c) {
	const GLenum target = FRAMEBUFFER, name = ANY(
		GL_ARRAY_BUFFER_BINDING, GL_ELEMENT_ARRAY_BUFFER_BINDING, GL_UNIFORM_BUFFER_BINDING, GL_TEXTURE_BINDING_2D, GL_CURRENT_PROGRAM,
		GL_DRAW_FRAMEBUFFER_BINDING, GL_READ_FRAMEBUFFER_BINDING, GL_RENDERBUFFER_BINDING, GL_VERTEX_ARRAY_BINDING);
	GLint here = -1;
	GLint64 there = -2;
	glGetIntegerv(name, &here);
	glGetInteger64v(name, &there);
	EQUAL(here, there);
	const GLenum remembered = glCheckFramebufferStatus(target);
	const GLint bits = red_bits(target);
	const struct gs_memo memo = c->link->memo;
	c->link->memo = (struct gs_memo){.errors = memo.errors};
	EQUAL(remembered, glCheckFramebufferStatus(target));
	EQUAL(bits, red_bits(target));
	free(c->link->memo.entries);
	c->link->memo = memo;
}

void test_verdicts(void) {
	const GLuint programs[] = {
		0, use(vertex_shader, "uniform sampler2D a; uniform samplerCube b; void main() { gl_FragColor = texture2D(a, vec2(0)) + textureCube(b, vec3(1)); }"),
		use(vertex_shader, tint_shader),
	};
	glTransformFeedbackVaryings(programs[2], 1, (const char *[]){"uv"}, GL_INTERLEAVED_ATTRIBS);
	glLinkProgram(programs[2]);
	GLuint names[2];
	glGenVertexArrays(1, names);
	glGenTransformFeedbacks(1, names);
	glGenQueries(2, names);
	glEnable(GL_RASTERIZER_DISCARD);
	struct gs_context *c = gs_current_context()->gl;
	int predicted = 0, wrong = 0;
	for (int step = 0; step < 30000; step++) {
		const uint32_t topic = below(4);
		if (topic == 3)
			call_on_draws(programs);
		else
			(gs_function[]){call_on_buffers, call_on_textures, call_on_framebuffers}[topic]();
		const bool expected = !c->link->memo.unsure && c->link->memo.errors == c->errors_taken;
		uint32_t command[6];
		memcpy(command, c->link->ring + c->link->start, sizeof command);
		const GLenum error = gs_GetError(c);
		c->errors_taken = c->link->memo.errors;
		if (expected && error != GL_NO_ERROR) {
			fprintf(stderr, "step %d: command %u (%#x, %#x, %#x, %#x, %#x) has the error %#x\n", step, command[0], command[1], command[2], command[3], command[4], command[5], error);
			wrong++;
		}
		predicted += expected;
		if (step % 4 == 0)
			compare_state(c);
	}
	EQUAL(wrong, 0);
	CHECK(predicted > 5000);
}
