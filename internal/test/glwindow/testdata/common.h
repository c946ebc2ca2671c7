// What the tests of both window systems do with EGL.

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(got, want) expect(__LINE__, #got, (long)(got), (long)(want))

enum { RED = 0xff0000, GREEN = 0x00ff00, BLUE = 0x0000ff };

static EGLDisplay display;
static EGLConfig config;
static EGLContext context;
static EGLSurface surface;

// Returns the colour that the window shows at a place whose y is from the top.
static uint32_t shown(int x, int y);
static void resize(int width, int height);

static void expect(int line, const char *what, long got, long want) {
	if (got != want) {
		fprintf(stderr, "line %d: %s is %#lx, not %#lx\n", line, what, got, want);
		exit(1);
	}
}

static void open_display(EGLenum platform, void *native) {
	EGLint count = 0;
	display = eglGetPlatformDisplay(platform, native, NULL);
	EXPECT(eglInitialize(display, NULL, NULL), EGL_TRUE);
	EXPECT(eglChooseConfig(display, (EGLint[]){EGL_ALPHA_SIZE, 8, EGL_NONE}, &config, 1, &count), EGL_TRUE);
	EXPECT(count, 1);
	context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE});
}

static void use_window(void *native) {
	surface = eglCreatePlatformWindowSurface(display, config, native, NULL);
	EXPECT(eglGetError(), EGL_SUCCESS);
	EXPECT(eglMakeCurrent(display, surface, surface, context), EGL_TRUE);
	EXPECT(eglCreatePlatformWindowSurface(display, config, native, NULL), EGL_NO_SURFACE);
	EXPECT(eglGetError(), EGL_BAD_ALLOC);
}

static EGLint query(EGLint name) {
	EGLint value = -1;
	EXPECT(eglQuerySurface(display, surface, name, &value), EGL_TRUE);
	return value;
}

static void clear(uint32_t color) {
	glClearColor((color & RED) != 0, (color & GREEN) != 0, (color & BLUE) != 0, 1);
	glClear(GL_COLOR_BUFFER_BIT);
}

// Draws a square of 10 pixels, and shows only that.
static void update(uint32_t color, int x, int y) {
	PFNEGLSWAPBUFFERSWITHDAMAGEKHRPROC swap = (PFNEGLSWAPBUFFERSWITHDAMAGEKHRPROC)eglGetProcAddress("eglSwapBuffersWithDamageKHR");
	EXPECT(query(EGL_BUFFER_AGE_EXT), 1);
	glEnable(GL_SCISSOR_TEST);
	glScissor(x, y, 10, 10);
	clear(color);
	glDisable(GL_SCISSOR_TEST);
	EXPECT(swap(display, surface, (EGLint[]){x, y, 10, 10, INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX, 5, 5, -1, -1}, 3), EGL_TRUE);
}

// Takes a window of 64 by 48 pixels.
static void draw_and_resize(void) {
	EXPECT(query(EGL_BUFFER_AGE_EXT), 0);
	clear(RED);
	EXPECT(eglSwapBuffers(display, surface), EGL_TRUE);
	update(GREEN, -5, -5);
	update(BLUE, 30, 20);
	update(GREEN, 60, 44);
	EXPECT(shown(4, 43), GREEN);
	EXPECT(shown(5, 43), RED);
	EXPECT(shown(30, 27), BLUE);
	EXPECT(shown(30, 28), RED);
	EXPECT(shown(63, 0), GREEN);

	resize(301, 203);
	clear(BLUE);
	EXPECT(eglSwapBuffers(display, surface), EGL_TRUE);
	EXPECT(shown(300, 202), BLUE);

	resize(20, 30);
	EXPECT(query(EGL_BUFFER_AGE_EXT), 0);
	EXPECT(query(EGL_WIDTH), 20);
	EXPECT(query(EGL_HEIGHT), 30);
	EXPECT(eglSwapInterval(display, 0), EGL_TRUE);
	for (int i = 0; i < 20; i++) {
		clear(i % 2 ? GREEN : RED);
		EXPECT(eglSwapBuffers(display, surface), EGL_TRUE);
	}
	EXPECT(shown(19, 29), GREEN);
	EXPECT(eglSwapInterval(display, 1), EGL_TRUE);
	EXPECT(eglSwapBuffers(display, surface), EGL_TRUE);
}

static void outlive_window(void) {
	eglSwapBuffers(display, surface); // This one may not know yet.
	EXPECT(eglSwapBuffers(display, surface), EGL_FALSE);
	EXPECT(eglGetError(), EGL_BAD_NATIVE_WINDOW);
	EXPECT(eglTerminate(display), EGL_TRUE);
	EXPECT(eglReleaseThread(), EGL_TRUE);
}
