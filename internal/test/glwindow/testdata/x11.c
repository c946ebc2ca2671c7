// Draws in X windows. Xlib ends the program if an error reaches it.

#include <X11/Xutil.h>

#include "common.h"

static Display *x;
static Window window;

static uint32_t shown(int left, int top) {
	XImage *image = XGetImage(x, window, left, top, 1, 1, AllPlanes, ZPixmap);
	const uint32_t color = XGetPixel(image, 0, 0) & 0xffffff;
	XDestroyImage(image);
	return color;
}

static void resize(int width, int height) {
	XResizeWindow(x, window, width, height);
	XSync(x, False);
}

// Makes a window with the visual of the first configuration of a depth.
static void create_window(int depth) {
	EGLConfig configs[64];
	EGLint count = 0;
	XVisualInfo *visual = NULL;
	eglChooseConfig(display, (EGLint[]){EGL_ALPHA_SIZE, 8, EGL_NONE}, configs, 64, &count);
	for (int i = 0; i < count && !visual; i++) {
		EGLint id = 0;
		config = configs[i];
		eglGetConfigAttrib(display, config, EGL_NATIVE_VISUAL_ID, &id);
		visual = XGetVisualInfo(x, VisualIDMask | VisualDepthMask, &(XVisualInfo){.visualid = id, .depth = depth}, &(int){0});
	}
	EXPECT(visual != NULL, 1);
	XSetWindowAttributes attributes = {.colormap = XCreateColormap(x, DefaultRootWindow(x), visual->visual, AllocNone)};
	window = XCreateWindow(x, DefaultRootWindow(x), 0, 0, 64, 48, 0, depth, InputOutput, visual->visual, CWColormap | CWBorderPixel, &attributes);
	XFree(visual);
	XMapWindow(x, window);
}

int main(void) {
	x = XOpenDisplay(NULL);
	for (int depth = 24; depth <= 32; depth += 8) {
		open_display(EGL_PLATFORM_X11_KHR, x);
		EXPECT(eglCreateWindowSurface(display, config, 0x12345, NULL), EGL_NO_SURFACE);
		EXPECT(eglGetError(), EGL_BAD_NATIVE_WINDOW);
		create_window(depth);
		use_window(&window);
		draw_and_resize();
		XDestroyWindow(x, window);
		outlive_window();
		XSync(x, False);
		EXPECT(XPending(x), 0);
	}
	XCloseDisplay(x);
	return 0;
}
