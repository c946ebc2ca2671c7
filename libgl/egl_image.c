// EGL's images. The server has their texels, so an image is lost with its link.

#include "display.h"

struct gs_egl_image {
	struct gs_egl_image *next;
	struct gs_link *link;
	uint32_t id; // in the link's server
};

struct source {
	GLenum target;
	GLuint name;
	GLint level, layer;
	bool is_malformed;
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

static EGLint egl_error(GLenum fault) {
	switch (fault) {
	case GL_INVALID_ENUM:
		return EGL_BAD_ACCESS;
	case GL_INVALID_OPERATION:
		return EGL_BAD_MATCH;
	case GL_INVALID_VALUE:
		return EGL_BAD_PARAMETER;
	default:
		return EGL_BAD_ALLOC;
	}
}

static void read_attribute(struct source *source, EGLAttrib name, EGLAttrib value) {
	if (name == EGL_GL_TEXTURE_LEVEL)
		source->level = (GLint)value;
	else if (name == EGL_GL_TEXTURE_ZOFFSET)
		source->layer = (GLint)value;
	else if (name != EGL_IMAGE_PRESERVED)
		source->is_malformed = true;
}

static EGLint add_image(struct gs_display *display, struct gs_context *c, struct source source) {
	if (!source.target || source.is_malformed)
		return EGL_BAD_PARAMETER;
	struct gs_egl_image *image = malloc(sizeof *image);
	if (!image)
		return EGL_BAD_ALLOC;
	*image = (struct gs_egl_image){display->images, c->link, ++c->link->last_id};
	const GLenum fault = gs_CreateEGLImage(c, image->id, source.target, source.name, source.level, source.layer);
	if (gs_is_lost(c->link) || fault != GL_NO_ERROR) {
		free(image);
		return gs_is_lost(c->link) ? EGL_CONTEXT_LOST : egl_error(fault);
	}
	c->link->refs++;
	display->images = image;
	return EGL_SUCCESS;
}

static EGLImage create(EGLDisplay handle, EGLContext context_handle, struct source source) {
	struct gs_display *display = gs_enter_display(handle);
	if (!display)
		return EGL_NO_IMAGE;
	const struct gs_egl_context *context = gs_find_context(display, context_handle);
	EGLint error = context_handle == EGL_NO_CONTEXT && !source.target ? EGL_BAD_PARAMETER : EGL_BAD_CONTEXT;
	if (context)
		error = add_image(display, context->gl, source);
	EGLImage added = display->images;
	return gs_leave(error) ? added : EGL_NO_IMAGE;
}

static EGLImage create_image(EGLDisplay display, EGLContext context, EGLenum target, EGLClientBuffer buffer, const EGLAttrib *attributes) {
	struct source source = {.target = gl_target(target), .name = (GLuint)(uintptr_t)buffer};
	for (const EGLAttrib *pair = attributes; pair && pair[0] != EGL_NONE; pair += 2)
		read_attribute(&source, pair[0], pair[1]);
	return create(display, context, source);
}

static EGLImage create_image_khr(EGLDisplay display, EGLContext context, EGLenum target, EGLClientBuffer buffer, const EGLint *attributes) {
	struct source source = {.target = gl_target(target), .name = (GLuint)(uintptr_t)buffer};
	for (const EGLint *pair = attributes; pair && pair[0] != EGL_NONE; pair += 2)
		read_attribute(&source, pair[0], pair[1]);
	return create(display, context, source);
}

// Returns the place in the list that refers to an image, or else its end.
static struct gs_egl_image **find(struct gs_display *display, EGLImage image) {
	struct gs_egl_image **place = &display->images;
	while (*place && *place != image)
		place = &(*place)->next;
	return place;
}

void gs_destroy_egl_image(struct gs_egl_image **place) {
	struct gs_egl_image *image = *place;
	*place = image->next;
	gs_DestroyEGLImage(image->link, image->id);
	gs_link_release(image->link);
	free(image);
}

static EGLBoolean destroy_image(EGLDisplay handle, EGLImage image) {
	struct gs_display *display = gs_enter_display(handle);
	if (!display)
		return EGL_FALSE;
	struct gs_egl_image **place = find(display, image);
	if (!*place)
		return gs_leave(EGL_BAD_PARAMETER);
	gs_destroy_egl_image(place);
	return gs_leave(EGL_SUCCESS);
}

void gs_adopt_egl_image(struct gs_context *c, GLenum wanted, GLenum target, GLeglImageOES handle) {
	const struct gs_egl_image *image = *find(gs_current_context()->display, handle);
	if (target != wanted)
		gs_Raise(c, GL_INVALID_ENUM);
	else
		gs_AdoptEGLImage(c, target, image && image->link == c->link ? image->id : 0);
}

const struct gs_entry_point gs_image_entry_points[] = {
	{"eglCreateImage", (gs_function)create_image},
	{"eglCreateImageKHR", (gs_function)create_image_khr},
	{"eglDestroyImage", (gs_function)destroy_image},
	{"eglDestroyImageKHR", (gs_function)destroy_image},
	{NULL, NULL},
};
