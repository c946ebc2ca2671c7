// Threads, children, other processes, and a server that goes away.

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "test.h"

struct painter {
	pthread_t thread;
	EGLContext context;
	GLuint texture;
	uint32_t color;
	GLsync done;
};

static void *paint(void *argument) {
	struct painter *painter = argument;
	CHECK(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, painter->context));
	EQUAL(glCheckFramebufferStatus(GL_FRAMEBUFFER), GL_FRAMEBUFFER_UNDEFINED);
	painter->texture = new_texture(GL_TEXTURE_2D);
	glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, SIDE, SIDE);
	attach(painter->texture);
	glViewport(0, 0, SIDE, SIDE);
	const GLuint program = use(vertex_shader, tint_shader);
	for (uint32_t i = 50; i-- > 0;) {
		tint(program, painter->color + i);
		draw();
		glFinish();
		EQUAL(pixel(1, 1), painter->color + i);
	}
	painter->done = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
	CHECK(eglDestroyContext(display, painter->context) && eglReleaseThread());
	return NULL;
}

void test_threads(void) {
	struct painter painters[] = {{.color = GREEN}, {.color = BLUE}, {.color = BLACK}};
	for (size_t i = 0; i < GS_COUNT(painters); i++) {
		painters[i].context = new_context(eglGetCurrentContext());
		EQUAL(pthread_create(&painters[i].thread, NULL, paint, &painters[i]), 0);
	}
	use(vertex_shader, texture_shader);
	for (size_t i = 0; i < GS_COUNT(painters); i++) {
		EQUAL(pthread_join(painters[i].thread, NULL), 0);
		glWaitSync(painters[i].done, 0, GL_TIMEOUT_IGNORED);
		glBindTexture(GL_TEXTURE_2D, painters[i].texture);
		draw();
		EQUAL(pixel(1, 1), painters[i].color);
	}
	CHECK(eglMakeCurrent(display, surface, surface, new_context(EGL_NO_CONTEXT)));
	CHECK(!glIsTexture(painters[0].texture) && !glIsSync(painters[0].done));
}

// Checks that the context is lost, and makes a new one that draws into the same surface.
static void recover(GLenum cause, GLsync fence) {
	EQUAL(glGetGraphicsResetStatus(), cause);
	EQUAL(glGetGraphicsResetStatus(), GL_NO_ERROR);
	GLint status = 0;
	GLuint available = GL_FALSE;
	FAILS(glGetSynciv(fence, GL_SYNC_STATUS, 1, NULL, &status), GL_CONTEXT_LOST);
	FAILS(glGetQueryObjectuiv(1, GL_QUERY_RESULT_AVAILABLE, &available), GL_CONTEXT_LOST);
	CHECK(status == GL_SIGNALED && available && glClientWaitSync(fence, 0, UINT64_MAX) == GL_ALREADY_SIGNALED);
	FAILS(draw(), GL_CONTEXT_LOST);
	EQUAL(glGetError(), GL_NO_ERROR);
	CHECK(!eglSwapBuffers(display, surface) && eglGetError() == EGL_CONTEXT_LOST);

	CHECK(eglMakeCurrent(display, surface, surface, new_context(EGL_NO_CONTEXT)));
	EQUAL(pixel(0, 0), 0);
	tint(use(vertex_shader, tint_shader), BLUE);
	draw();
	EQUAL(pixel(0, 0), BLUE);
}

void test_fork(void) {
	tint(use(vertex_shader, tint_shader), RED);
	draw(); // which has not been sent yet
	GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
	const pid_t child = fork();
	if (child == 0) {
		recover(GL_UNKNOWN_CONTEXT_RESET, fence);
		_exit(0);
	}
	int status;
	CHECK(waitpid(child, &status, 0) == child && status == 0);
	EQUAL(pixel(0, 0), RED);
}

// The server's device is reset while the test waits in meet.
void test_loss(void) {
	tint(use(vertex_shader, tint_shader), RED);
	draw();
	GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
	glFinish();
	meet();
	uint32_t color = 0;
	FAILS(glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &color), GL_CONTEXT_LOST);
	EQUAL(color, 0);
	meet();
	recover(GL_INNOCENT_CONTEXT_RESET, fence);
}

// Leaves as much state as it can unlike the default whenever it meets the Go test, which has others draw meanwhile.
void test_neighbour(void) {
	const uint32_t color = BLACK + getpid() % 0x1000000;
	tint(use(vertex_shader, tint_shader), color);
	const GLenum capabilities[] = {GL_BLEND, GL_CULL_FACE, GL_DEPTH_TEST, GL_STENCIL_TEST, GL_SCISSOR_TEST, GL_SAMPLE_COVERAGE, GL_RASTERIZER_DISCARD};
	glBlendEquation(GL_MIN);
	glCullFace(GL_FRONT_AND_BACK);
	glDepthFunc(GL_NEVER);
	glDepthRangef(1, 1);
	glStencilFunc(GL_NEVER, 0, 0);
	glScissor(1, 1, 0, 0);
	new_texture(GL_TEXTURE_2D);
	glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGB8, 3, 3);
	const GLuint buffer = new_buffer(GL_PIXEL_UNPACK_BUFFER, 4096, NULL);
	glPixelStorei(GL_UNPACK_ROW_LENGTH, 7);
	glPixelStorei(GL_UNPACK_ALIGNMENT, 8);
	glPixelStorei(GL_PACK_ALIGNMENT, 8);
	for (int round = 0; round < 3; round++) {
		glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
		glClear(GL_COLOR_BUFFER_BIT);
		draw();
		EQUAL(pixel(5, 5), color);
		for (size_t i = 0; i < GS_COUNT(capabilities); i++)
			glEnable(capabilities[i]);
		glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
		glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 3, 3, GL_RGB, GL_UNSIGNED_BYTE, NULL);
		glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer);
		glReadPixels(0, 0, 3, 3, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
		glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
		draw();
		glFinish();
		meet();
		for (size_t i = 0; i < GS_COUNT(capabilities); i++)
			glDisable(capabilities[i]);
	}
}
