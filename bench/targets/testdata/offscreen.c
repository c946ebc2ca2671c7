// An OpenGL ES program with no window. It draws a textured frame of 800×600, prints its renderer, and waits for the end of its input.

#include <EGL/egl.h>
#include <GLES3/gl3.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 1024 };

static void attach(GLuint program, GLenum stage, const char *source) {
	const GLuint shader = glCreateShader(stage);
	glShaderSource(shader, 1, &source, NULL);
	glCompileShader(shader);
	glAttachShader(program, shader);
}

static void upload(void) {
	uint32_t *texels = malloc(sizeof *texels * SIDE * SIDE);
	for (uint32_t i = 0; texels && i < SIDE * SIDE; i++)
		texels[i] = i * 2654435761U | 0xff000000U;
	glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, SIDE, SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
	free(texels);
}

int main(void) {
	const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT, EGL_ALPHA_SIZE, 8, EGL_NONE};
	EGLDisplay display = eglGetDisplay(EGL_DEFAULT_DISPLAY);
	EGLConfig config = NULL;
	EGLint count = 0;
	if (!eglInitialize(display, NULL, NULL) || !eglChooseConfig(display, wanted, &config, 1, &count) || count == 0)
		return EXIT_FAILURE;
	EGLSurface surface = eglCreatePbufferSurface(display, config, (EGLint[]){EGL_WIDTH, 800, EGL_HEIGHT, 600, EGL_NONE});
	eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, NULL, (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE}));

	const GLuint program = glCreateProgram();
	attach(program, GL_VERTEX_SHADER, "#version 300 es\nvoid main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }");
	attach(program, GL_FRAGMENT_SHADER, "#version 300 es\nuniform sampler2D s; out lowp vec4 c; void main() { c = texelFetch(s, ivec2(gl_FragCoord), 0); }");
	glLinkProgram(program);
	glUseProgram(program);
	upload();
	glDrawArrays(GL_TRIANGLES, 0, 3);
	uint32_t pixel = 0;
	glReadPixels(1, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &pixel);
	if (pixel != (2654435761U | 0xff000000U) || puts((const char *)glGetString(GL_RENDERER)) < 0 || fflush(stdout) != 0)
		return EXIT_FAILURE;
	return getchar() == EOF ? EXIT_SUCCESS : EXIT_FAILURE;
}
