// Runs the test that its argument names, with a context and a surface.

#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "test.h"

EGLDisplay display;
EGLConfig config;
EGLSurface surface;
_Atomic int round_trips;

const char vertex_shader[] = "attribute vec2 place; varying vec2 uv; void main() { uv = place * 0.5 + 0.5; gl_Position = vec4(place, 0, 1); }";
const char tint_shader[] = "uniform mediump vec4 tint; void main() { gl_FragColor = tint; }";
const char texture_shader[] = "uniform sampler2D picture; varying mediump vec2 uv; void main() { gl_FragColor = texture2D(picture, uv); }";
const GLfloat cover[6] = {-1, -1, 3, -1, -1, 3};

// The library calls this once for each reply.
ssize_t recv(int socket, void *into, size_t count, int flags) {
	round_trips++;
	return syscall(SYS_recvfrom, socket, into, count, flags, NULL, NULL);
}

void check(int64_t got, int64_t want, const char *what, const char *file, int line) {
	if (got != want) {
		fprintf(stderr, "%s:%d: %s is %#lx, and not %#lx\n", file, line, what, got, want);
		_exit(1);
	}
}

EGLContext new_context(EGLContext share) {
	const EGLint attributes[] = {EGL_CONTEXT_CLIENT_VERSION, 3, EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT, EGL_LOSE_CONTEXT_ON_RESET, EGL_NONE};
	EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, share, attributes);
	EQUAL(eglGetError(), EGL_SUCCESS);
	return context;
}

EGLSurface new_surface(EGLConfig of, EGLint width, EGLint height) {
	return eglCreatePbufferSurface(display, of, (EGLint[]){EGL_WIDTH, width, EGL_HEIGHT, height, EGL_NONE});
}

GLuint use(const char *vertex, const char *fragment) {
	const GLuint program = glCreateProgram();
	for (int i = 0; i < 2; i++) {
		const GLuint shader = glCreateShader(i == 0 ? GL_VERTEX_SHADER : GL_FRAGMENT_SHADER);
		glShaderSource(shader, 1, i == 0 ? &vertex : &fragment, NULL);
		glCompileShader(shader);
		glAttachShader(program, shader);
		glDeleteShader(shader);
	}
	glBindAttribLocation(program, 0, "place");
	glLinkProgram(program);
	char log[1024];
	glGetProgramInfoLog(program, sizeof log, NULL, log);
	fputs(log, stderr);
	FAILS(glUseProgram(program), GL_NO_ERROR);
	return program;
}

void tint(GLuint program, uint32_t color) {
	GLfloat channels[4];
	for (int i = 0; i < 4; i++)
		channels[i] = (float)(color >> 8 * i & 0xff) / 255;
	glUniform4fv(glGetUniformLocation(program, "tint"), 1, channels);
}

void draw(void) {
	glBindBuffer(GL_ARRAY_BUFFER, 0);
	glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, cover);
	glEnableVertexAttribArray(0);
	glDrawArrays(GL_TRIANGLES, 0, 3);
}

uint32_t pixel(int x, int y) {
	uint32_t color = 0x55555555;
	FAILS(glReadPixels(x, y, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &color), GL_NO_ERROR);
	return color;
}

GLuint new_texture(GLenum target) {
	GLuint texture;
	glGenTextures(1, &texture);
	glBindTexture(target, texture);
	glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
	glTexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
	return texture;
}

GLuint new_buffer(GLenum target, GLsizeiptr size, const void *data) {
	GLuint buffer;
	glGenBuffers(1, &buffer);
	glBindBuffer(target, buffer);
	glBufferData(target, size, data, GL_DYNAMIC_DRAW);
	return buffer;
}

GLuint attach(GLuint texture) {
	GLuint framebuffer;
	glGenFramebuffers(1, &framebuffer);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
	EQUAL(glCheckFramebufferStatus(GL_FRAMEBUFFER), GL_FRAMEBUFFER_COMPLETE);
	return framebuffer;
}

void meet(void) {
	puts("ready");
	fflush(stdout);
	EQUAL(getchar(), '\n');
}

int main(int count, char **arguments) {
	const struct gs_entry_point tests[] = {
		{"arrays", test_arrays}, {"textures", test_textures}, {"large", test_large}, {"mapping", test_mapping}, {"zeros", test_zeros},
		{"feedback", test_feedback}, {"frames", test_frames}, {"errors", test_errors}, {"steady", test_steady}, {"quota", test_quota},
		{"verdicts", test_verdicts}, {"threads", test_threads}, {"fork", test_fork}, {"loss", test_loss}, {"neighbour", test_neighbour},
		{"syncs", test_syncs}, {"images", test_images}, {"formats", test_formats}, {"lacking", test_lacking}, {"clipping", test_clipping},
		{"levels", test_levels},
	};
	EQUAL(count, 2);
	display = eglGetDisplay(EGL_DEFAULT_DISPLAY);
	if (strcmp(arguments[1], "absent") == 0)
		return display != EGL_NO_DISPLAY;
	CHECK(eglInitialize(display, NULL, NULL));
	const EGLint wanted[] = {
		EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT, EGL_ALPHA_SIZE, 8, EGL_STENCIL_SIZE, 8, EGL_NONE,
	};
	CHECK(eglChooseConfig(display, wanted, &config, 1, &count) && count == 1);
	surface = new_surface(config, SIDE, SIDE);
	CHECK(eglMakeCurrent(display, surface, surface, new_context(EGL_NO_CONTEXT)));
	CHECK(strncmp((const char *)glGetString(GL_RENDERER), "gpusrv (", 8) == 0);

	size_t i = 0;
	while (strcmp(tests[i].name, arguments[1]) != 0)
		CHECK(++i < GS_COUNT(tests));
	tests[i].function();
	EQUAL(glGetError(), GL_NO_ERROR);
	CHECK(eglTerminate(display) && eglReleaseThread());
	return 0;
}
