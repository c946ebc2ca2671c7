// EGL's sync objects and images.

#define EGL_EGLEXT_PROTOTYPES
#define GL_GLEXT_PROTOTYPES

#include <pthread.h>

#include "test.h"

#define EXTENSION(name) ((__typeof__(name) *)eglGetProcAddress(#name))
// Makes a call that returns nothing but zeros, and checks its error.
#define REFUSED(call, error) (CHECK(!(call)), EQUAL(eglGetError(), (error)))

static EGLint sync_attribute(EGLSync sync, EGLint name) {
	EGLint value = 0;
	CHECK(EXTENSION(eglGetSyncAttribKHR)(display, sync, name, &value));
	return value;
}

static void *signal_sync(void *sync) {
	CHECK(EXTENSION(eglSignalSyncKHR)(display, sync, EGL_SIGNALED));
	return NULL;
}

void test_syncs(void) {
	EGLSync fence = eglCreateSync(display, EGL_SYNC_FENCE, NULL);
	CHECK(EXTENSION(eglWaitSyncKHR)(display, fence, 0));
	EQUAL(EXTENSION(eglClientWaitSyncKHR)(display, fence, 0, EGL_FOREVER), EGL_CONDITION_SATISFIED);
	EQUAL(sync_attribute(fence, EGL_SYNC_STATUS), EGL_SIGNALED);
	EQUAL(sync_attribute(fence, EGL_SYNC_TYPE), EGL_SYNC_FENCE);
	REFUSED(EXTENSION(eglSignalSyncKHR)(display, fence, EGL_UNSIGNALED), EGL_BAD_MATCH);
	CHECK(EXTENSION(eglDestroySyncKHR)(display, fence));
	REFUSED(eglClientWaitSync(display, fence, 0, 0), EGL_BAD_PARAMETER);
	REFUSED(eglCreateSync(display, EGL_NONE, NULL), EGL_BAD_PARAMETER);
	REFUSED(EXTENSION(eglCreateSyncKHR)(display, EGL_NONE, NULL), EGL_BAD_ATTRIBUTE);
	REFUSED(EXTENSION(eglCreateSyncKHR)(EGL_NO_DISPLAY, EGL_SYNC_FENCE, NULL), EGL_BAD_DISPLAY);

	EGLSync reusable = EXTENSION(eglCreateSyncKHR)(display, EGL_SYNC_REUSABLE_KHR, NULL);
	EQUAL(eglClientWaitSync(display, reusable, 0, 1000), EGL_TIMEOUT_EXPIRED);
	pthread_t thread;
	EQUAL(pthread_create(&thread, NULL, signal_sync, reusable), 0);
	EQUAL(eglClientWaitSync(display, reusable, 0, EGL_FOREVER), EGL_CONDITION_SATISFIED);
	EQUAL(pthread_join(thread, NULL), 0);
	CHECK(EXTENSION(eglSignalSyncKHR)(display, reusable, EGL_UNSIGNALED));
	EQUAL(sync_attribute(reusable, EGL_SYNC_STATUS), EGL_UNSIGNALED);
}

static EGLImage new_image(EGLenum target, GLuint name, EGLint level) {
	const EGLint attributes[] = {EGL_GL_TEXTURE_LEVEL, level, EGL_NONE};
	return EXTENSION(eglCreateImageKHR)(display, eglGetCurrentContext(), target, (EGLClientBuffer)(uintptr_t)name, attributes);
}

static void define(GLenum target, GLint level, GLsizei side, uint32_t color) {
	glTexImage2D(target, level, GL_RGBA, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, (uint32_t[]){color, color, color, color});
}

// Returns the colour of the bound texture.
static uint32_t sampled(void) {
	glBindFramebuffer(GL_FRAMEBUFFER, 0);
	use(vertex_shader, texture_shader);
	draw();
	return pixel(0, 0);
}

// Binds a framebuffer whose renderbuffer is a sibling of an image.
static void draw_into(EGLImage image) {
	glBindRenderbuffer(GL_RENDERBUFFER, 1);
	FAILS(EXTENSION(glEGLImageTargetRenderbufferStorageOES)(GL_RENDERBUFFER, image), GL_NO_ERROR);
	glBindFramebuffer(GL_FRAMEBUFFER, 1);
	glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, 1);
}

void test_images(void) {
	EGLContext first = eglGetCurrentContext(), second = new_context(EGL_NO_CONTEXT);
	const GLuint texture = new_texture(GL_TEXTURE_2D);
	define(GL_TEXTURE_2D, 0, 2, RED);
	define(GL_TEXTURE_2D, 1, 1, GREEN);
	REFUSED(new_image(EGL_GL_TEXTURE_2D, texture + 1, 0), EGL_BAD_PARAMETER);
	REFUSED(new_image(EGL_GL_TEXTURE_2D, texture, 2), EGL_BAD_MATCH);
	CHECK(eglDestroyImage(display, new_image(EGL_GL_TEXTURE_2D, texture, 1)));
	EGLImage image = new_image(EGL_GL_TEXTURE_2D, texture, 1);
	REFUSED(new_image(EGL_GL_TEXTURE_2D, texture, 1), EGL_BAD_ACCESS);

	// Siblings in another share group have the same texels, even once the image is destroyed.
	CHECK(eglMakeCurrent(display, surface, surface, second));
	new_texture(GL_TEXTURE_2D);
	FAILS(EXTENSION(glEGLImageTargetTexture2DOES)(GL_TEXTURE_3D, image), GL_INVALID_ENUM);
	FAILS(EXTENSION(glEGLImageTargetTexture2DOES)(GL_TEXTURE_2D, image), GL_NO_ERROR);
	EQUAL(sampled(), GREEN);
	draw_into(image);
	CHECK(EXTENSION(eglDestroyImageKHR)(display, image));
	FAILS(EXTENSION(glEGLImageTargetTexture2DOES)(GL_TEXTURE_2D, image), GL_INVALID_VALUE);
	glClearColor(0, 0, 1, 1);
	glClear(GL_COLOR_BUFFER_BIT);
	EQUAL(sampled(), BLUE);
	CHECK(eglMakeCurrent(display, surface, surface, first));
	EQUAL(sampled(), RED);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, 1);
	EQUAL(sampled(), BLUE);

	// A sibling that is redefined leaves the others as they are.
	define(GL_TEXTURE_2D, 1, 1, RED);
	EQUAL(sampled(), RED);
	CHECK(eglMakeCurrent(display, surface, surface, second));
	EQUAL(sampled(), BLUE);

	const GLuint cube = new_texture(GL_TEXTURE_CUBE_MAP);
	for (GLenum face = GL_TEXTURE_CUBE_MAP_POSITIVE_X; face <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z; face++)
		define(face, 0, 2, face == GL_TEXTURE_CUBE_MAP_NEGATIVE_Y ? GREEN : RED);
	image = new_image(EGL_GL_TEXTURE_CUBE_MAP_NEGATIVE_Y, cube, 0);
	FAILS(EXTENSION(glEGLImageTargetTexture2DOES)(GL_TEXTURE_2D, image), GL_INVALID_OPERATION);
	draw_into(image);
	EQUAL(pixel(1, 1), GREEN);
}
