// EGL's images. GL_OES_EGL_image is not offered, so an image has no sibling but its source, and the server keeps nothing for it.

#include "display.h"

struct gs_egl_image {
	struct gs_egl_image *next;
	uint64_t source; // a hash of the object, its shape, and the part of it
};

// Returns the target of OpenGL that an image's target stands for, or 0.
static GLenum gl_target(EGLenum target) {
	if (target >= EGL_GL_TEXTURE_CUBE_MAP_POSITIVE_X && target <= EGL_GL_TEXTURE_CUBE_MAP_NEGATIVE_Z)
		return GL_TEXTURE_CUBE_MAP_POSITIVE_X + target - EGL_GL_TEXTURE_CUBE_MAP_POSITIVE_X;
	switch (target) {
	case EGL_GL_TEXTURE_2D:
		return GL_TEXTURE_2D;
	case EGL_GL_TEXTURE_3D:
		return GL_TEXTURE_3D;
	case EGL_GL_RENDERBUFFER:
		return GL_RENDERBUFFER;
	default:
		return 0;
	}
}

static EGLint add_image(struct gs_display *display, struct gs_context *c, GLenum target, GLuint name, const EGLAttrib *attributes) {
	GLint level = 0, layer = 0;
	for (const EGLAttrib *pair = attributes; pair && pair[0] != EGL_NONE; pair += 2) {
		if (pair[0] == EGL_GL_TEXTURE_LEVEL)
			level = (GLint)pair[1];
		else if (pair[0] == EGL_GL_TEXTURE_ZOFFSET)
			layer = (GLint)pair[1];
		else if (pair[0] != EGL_IMAGE_PRESERVED)
			return EGL_BAD_PARAMETER;
	}
	const struct gs_object *object = gs_find(c, target == GL_RENDERBUFFER ? GS_RENDERBUFFER : GS_TEXTURE, name);
	if (!target || !object)
		return EGL_BAD_PARAMETER;
	const GLenum fault = gs_CheckImageSource(c, target, name, level, layer);
	if (gs_is_lost(c->link))
		return EGL_CONTEXT_LOST;
	if (fault != GL_NO_ERROR)
		return fault == GL_INVALID_OPERATION ? EGL_BAD_MATCH : EGL_BAD_PARAMETER;
	const uint64_t source = GS_KEY(object->serial, gs_shape(object), target, level, layer);
	for (const struct gs_egl_image *other = display->images; other; other = other->next) {
		if (other->source == source)
			return EGL_BAD_ACCESS;
	}
	struct gs_egl_image *image = malloc(sizeof *image);
	if (!image)
		return EGL_BAD_ALLOC;
	*image = (struct gs_egl_image){display->images, source};
	display->images = image;
	return EGL_SUCCESS;
}

static EGLImage create_image(EGLDisplay handle, EGLContext context_handle, EGLenum target, EGLClientBuffer buffer, const EGLAttrib *attributes) {
	struct gs_display *display = gs_enter_display(handle);
	if (!display)
		return EGL_NO_IMAGE;
	const struct gs_egl_context *context = gs_find_context(display, context_handle);
	EGLint error = context_handle == EGL_NO_CONTEXT && !gl_target(target) ? EGL_BAD_PARAMETER : EGL_BAD_CONTEXT;
	if (context)
		error = add_image(display, context->gl, gl_target(target), (GLuint)(uintptr_t)buffer, attributes);
	EGLImage added = display->images;
	return gs_leave(error) ? added : EGL_NO_IMAGE;
}

void gs_destroy_egl_image(struct gs_egl_image **place) {
	struct gs_egl_image *image = *place;
	*place = image->next;
	free(image);
}

static EGLBoolean destroy_image(EGLDisplay handle, EGLImage image) {
	struct gs_display *display = gs_enter_display(handle);
	if (!display)
		return EGL_FALSE;
	struct gs_egl_image **place = &display->images;
	while (*place && *place != image)
		place = &(*place)->next;
	if (!*place)
		return gs_leave(EGL_BAD_PARAMETER);
	gs_destroy_egl_image(place);
	return gs_leave(EGL_SUCCESS);
}

const struct gs_entry_point gs_image_entry_points[] = {
	{"eglCreateImage", (gs_function)create_image},
	{"eglDestroyImage", (gs_function)destroy_image},
	{NULL, NULL},
};
