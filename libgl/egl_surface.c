// Surfaces. A surface outlasts its server: the next context that uses it has its buffers made again.

#include "display.h"

struct gs_surface *gs_find_surface(const struct gs_display *display, EGLSurface handle) {
	struct gs_surface *surface = display->surfaces;
	while (surface && surface != handle)
		surface = surface->next;
	return surface;
}

static void drop_buffers(struct gs_surface *surface) {
	if (surface->link) {
		gs_DestroySurface(surface->link, surface->id);
		gs_submit(surface->link);
	}
	gs_link_release(surface->link);
	surface->link = NULL;
}

EGLint gs_define_surface(struct gs_surface *surface, struct gs_link *link) {
	const struct gs_config *config = surface->config;
	const GLenum srgb_format = config->alpha > 0 ? GL_SRGB8_ALPHA8 : GL_SRGB8;
	const bool first = surface->link != link;
	if (first) {
		drop_buffers(surface);
		surface->link = link;
		surface->id = ++link->last_id;
		link->refs++;
	}
	surface->age = 0;
	surface->shows_all = true;
	surface->is_partial = surface->age_is_known;
	const GLenum color_format = surface->colorspace == EGL_GL_COLORSPACE_SRGB ? srgb_format : config->color_format;
	gs_DefineSurface(link, surface->id, surface->width, surface->height, color_format, config->depth_format, config->samples);
	if (gs_succeeded(link))
		return EGL_SUCCESS;
	const EGLint error = gs_is_lost(link) ? EGL_CONTEXT_LOST : EGL_BAD_ALLOC;
	if (first)
		drop_buffers(surface);
	return error;
}

void gs_collect_surface(struct gs_surface *surface) {
	if (surface->destroyed && !surface->user) {
		drop_buffers(surface);
		gs_close_window(surface->window);
		free(surface);
	}
}

void gs_destroy_surface(struct gs_display *display, struct gs_surface *surface) {
	struct gs_surface **place = &display->surfaces;
	while (*place != surface)
		place = &(*place)->next;
	*place = surface->next;
	surface->destroyed = true;
	gs_collect_surface(surface);
}

static bool is_only_for_pbuffers(EGLint name) {
	return name == EGL_LARGEST_PBUFFER || name == EGL_MIPMAP_TEXTURE || name == EGL_MIPMAP_LEVEL || name == EGL_TEXTURE_FORMAT || name == EGL_TEXTURE_TARGET;
}

// No configuration has OpenVG's attributes.
EGLint gs_read_surface_attribute(struct gs_surface *surface, EGLint name, EGLint value) {
	const bool is_window = surface->type == EGL_WINDOW_BIT;
	if (is_window && (name == EGL_WIDTH || name == EGL_HEIGHT || is_only_for_pbuffers(name)))
		return EGL_BAD_ATTRIBUTE;
	switch (name) {
	case EGL_RENDER_BUFFER: // A single buffer is only a request.
		return is_window && (value == EGL_BACK_BUFFER || value == EGL_SINGLE_BUFFER) ? EGL_SUCCESS : EGL_BAD_ATTRIBUTE;
	case EGL_WIDTH:
	case EGL_HEIGHT:
		*(name == EGL_WIDTH ? &surface->width : &surface->height) = value;
		return value >= 0 ? EGL_SUCCESS : EGL_BAD_PARAMETER;
	case EGL_LARGEST_PBUFFER:
	case EGL_MIPMAP_TEXTURE:
		*(name == EGL_LARGEST_PBUFFER ? &surface->largest : &surface->mipmap_texture) = value != EGL_FALSE;
		return EGL_SUCCESS;
	case EGL_GL_COLORSPACE:
		surface->colorspace = value;
		if (value == EGL_GL_COLORSPACE_SRGB)
			return surface->config->red == 8 ? EGL_SUCCESS : EGL_BAD_MATCH;
		return value == EGL_GL_COLORSPACE_LINEAR ? EGL_SUCCESS : EGL_BAD_ATTRIBUTE;
	case EGL_TEXTURE_FORMAT:
		return value == EGL_NO_TEXTURE || value == EGL_TEXTURE_RGB || value == EGL_TEXTURE_RGBA ? EGL_SUCCESS : EGL_BAD_ATTRIBUTE;
	case EGL_TEXTURE_TARGET:
		return value == EGL_NO_TEXTURE || value == EGL_TEXTURE_2D ? EGL_SUCCESS : EGL_BAD_ATTRIBUTE;
	case EGL_VG_COLORSPACE:
	case EGL_VG_ALPHA_FORMAT:
		return value == EGL_VG_COLORSPACE_sRGB || value == EGL_VG_ALPHA_FORMAT_NONPRE ? EGL_SUCCESS : EGL_BAD_MATCH;
	default:
		return EGL_BAD_ATTRIBUTE;
	}
}

static EGLint define_pbuffer(struct gs_display *display, struct gs_surface *surface, const EGLint *attributes) {
	bool has_format = false, has_target = false;
	for (const EGLint *pair = attributes; pair && pair[0] != EGL_NONE; pair += 2) {
		const EGLint error = gs_read_surface_attribute(surface, pair[0], pair[1]);
		if (error != EGL_SUCCESS)
			return error;
		has_format |= pair[0] == EGL_TEXTURE_FORMAT && pair[1] != EGL_NO_TEXTURE;
		has_target |= pair[0] == EGL_TEXTURE_TARGET && pair[1] != EGL_NO_TEXTURE;
	}
	if (has_format || has_target) // No configuration can be bound to a texture.
		return has_format == has_target ? EGL_BAD_ATTRIBUTE : EGL_BAD_MATCH;
	struct gs_link *link = gs_display_link(display);
	EGLint error = link ? gs_define_surface(surface, link) : EGL_BAD_ALLOC;
	while (link && error == EGL_BAD_ALLOC && surface->largest && (surface->width > 1 || surface->height > 1)) {
		*(surface->width > surface->height ? &surface->width : &surface->height) /= 2;
		error = gs_define_surface(surface, link);
	}
	return error;
}

static EGLSurface create_pbuffer_surface(EGLDisplay handle, EGLConfig config, const EGLint *attributes) {
	struct gs_display *display = gs_enter_display(handle);
	if (!display)
		return EGL_NO_SURFACE;
	struct gs_surface *surface = calloc(1, sizeof *surface);
	EGLint error = surface ? EGL_BAD_CONFIG : EGL_BAD_ALLOC;
	if (surface && gs_find_config(display, config)) {
		*surface = (struct gs_surface){
			.next = display->surfaces, .config = config, .type = EGL_PBUFFER_BIT,
			.colorspace = EGL_GL_COLORSPACE_LINEAR, .swap_behavior = EGL_BUFFER_PRESERVED,
		};
		error = define_pbuffer(display, surface, attributes);
	}
	if (error == EGL_SUCCESS)
		display->surfaces = surface;
	else
		free(surface);
	return gs_leave(error) ? surface : EGL_NO_SURFACE;
}

// Fails to make a kind of surface that the platform does not have.
static EGLSurface refuse_surface(EGLDisplay handle, EGLConfig config, EGLint error) {
	const struct gs_display *display = gs_enter_display(handle);
	if (display)
		gs_leave(gs_find_config(display, config) ? error : EGL_BAD_CONFIG);
	return EGL_NO_SURFACE;
}

static EGLSurface create_pixmap_surface(EGLDisplay display, EGLConfig config, EGLNativePixmapType pixmap, const EGLint *attributes) {
	(void)pixmap;
	(void)attributes;
	return refuse_surface(display, config, EGL_BAD_NATIVE_PIXMAP);
}

static EGLSurface create_from_client_buffer(EGLDisplay display, EGLenum type, EGLClientBuffer buffer, EGLConfig config, const EGLint *attributes) {
	(void)type;
	(void)buffer;
	(void)attributes;
	return refuse_surface(display, config, EGL_BAD_PARAMETER);
}

struct gs_surface *gs_enter_surface(EGLDisplay handle, EGLSurface surface_handle) {
	const struct gs_display *display = gs_enter_display(handle);
	struct gs_surface *surface = display ? gs_find_surface(display, surface_handle) : NULL;
	if (display && !surface)
		gs_leave(EGL_BAD_SURFACE);
	return surface;
}

static EGLBoolean destroy_surface(EGLDisplay display, EGLSurface surface) {
	if (!gs_enter_surface(display, surface))
		return EGL_FALSE;
	gs_destroy_surface(display, surface);
	return gs_leave(EGL_SUCCESS);
}

static EGLBoolean query_surface(EGLDisplay display, EGLSurface handle, EGLint name, EGLint *value) {
	struct gs_surface *surface = gs_enter_surface(display, handle);
	if (!surface)
		return EGL_FALSE;
	if (name == EGL_BUFFER_AGE_EXT && (!gs_current_context() || gs_current_context()->draw != surface))
		return gs_leave(EGL_BAD_SURFACE);
	if (surface->window && is_only_for_pbuffers(name))
		return gs_leave(EGL_SUCCESS);
	if (name == EGL_WIDTH || name == EGL_HEIGHT || name == EGL_BUFFER_AGE_EXT)
		gs_follow_window(surface);
	surface->age_is_known |= name == EGL_BUFFER_AGE_EXT;
	const EGLint values[][2] = {
		{EGL_CONFIG_ID, surface->config->id},
		{EGL_WIDTH, surface->width},
		{EGL_HEIGHT, surface->height},
		{EGL_BUFFER_AGE_EXT, surface->age},
		{EGL_GL_COLORSPACE, surface->colorspace},
		{EGL_SWAP_BEHAVIOR, surface->swap_behavior},
		{EGL_LARGEST_PBUFFER, surface->largest},
		{EGL_MIPMAP_TEXTURE, surface->mipmap_texture},
		{EGL_MIPMAP_LEVEL, surface->mipmap_level},
		{EGL_TEXTURE_FORMAT, EGL_NO_TEXTURE},
		{EGL_TEXTURE_TARGET, EGL_NO_TEXTURE},
		{EGL_RENDER_BUFFER, EGL_BACK_BUFFER},
		{EGL_MULTISAMPLE_RESOLVE, EGL_MULTISAMPLE_RESOLVE_DEFAULT},
		{EGL_HORIZONTAL_RESOLUTION, EGL_UNKNOWN},
		{EGL_VERTICAL_RESOLUTION, EGL_UNKNOWN},
		{EGL_PIXEL_ASPECT_RATIO, EGL_UNKNOWN},
		{EGL_VG_ALPHA_FORMAT, EGL_VG_ALPHA_FORMAT_NONPRE},
		{EGL_VG_COLORSPACE, EGL_VG_COLORSPACE_sRGB},
	};
	for (size_t i = 0; value && i < GS_COUNT(values); i++) {
		if (values[i][0] == name) {
			*value = values[i][1];
			return gs_leave(EGL_SUCCESS);
		}
	}
	return gs_leave(value ? EGL_BAD_ATTRIBUTE : EGL_BAD_PARAMETER);
}

static EGLint set_attribute(struct gs_surface *surface, EGLint name, EGLint value) {
	switch (name) {
	case EGL_MIPMAP_LEVEL:
		surface->mipmap_level = value;
		return EGL_SUCCESS;
	case EGL_SWAP_BEHAVIOR:
		if (value != EGL_BUFFER_PRESERVED && value != EGL_BUFFER_DESTROYED)
			return EGL_BAD_PARAMETER;
		surface->swap_behavior = value;
		return EGL_SUCCESS;
	case EGL_MULTISAMPLE_RESOLVE:
		if (value == EGL_MULTISAMPLE_RESOLVE_BOX)
			return EGL_BAD_MATCH;
		return value == EGL_MULTISAMPLE_RESOLVE_DEFAULT ? EGL_SUCCESS : EGL_BAD_PARAMETER;
	default:
		return EGL_BAD_ATTRIBUTE;
	}
}

static EGLBoolean surface_attrib(EGLDisplay display, EGLSurface surface, EGLint name, EGLint value) {
	return gs_enter_surface(display, surface) && gs_leave(set_attribute(surface, name, value));
}

static EGLBoolean copy_buffers(EGLDisplay display, EGLSurface surface, EGLNativePixmapType pixmap) {
	(void)pixmap;
	return gs_enter_surface(display, surface) && gs_leave(EGL_BAD_NATIVE_PIXMAP);
}

// Each surface's EGL_TEXTURE_FORMAT is EGL_NO_TEXTURE.
static EGLBoolean bind_or_release_tex_image(EGLDisplay display, EGLSurface surface, EGLint buffer) {
	return gs_enter_surface(display, surface) && gs_leave(buffer == EGL_BACK_BUFFER ? EGL_BAD_MATCH : EGL_BAD_PARAMETER);
}

const struct gs_entry_point gs_surface_entry_points[] = {
	{"eglBindTexImage", (gs_function)bind_or_release_tex_image},
	{"eglCopyBuffers", (gs_function)copy_buffers},
	{"eglCreatePbufferFromClientBuffer", (gs_function)create_from_client_buffer},
	{"eglCreatePbufferSurface", (gs_function)create_pbuffer_surface},
	{"eglCreatePixmapSurface", (gs_function)create_pixmap_surface},
	{"eglCreatePlatformPixmapSurface", (gs_function)create_pixmap_surface},
	{"eglCreatePlatformPixmapSurfaceEXT", (gs_function)create_pixmap_surface},
	{"eglDestroySurface", (gs_function)destroy_surface},
	{"eglQuerySurface", (gs_function)query_surface},
	{"eglReleaseTexImage", (gs_function)bind_or_release_tex_image},
	{"eglSurfaceAttrib", (gs_function)surface_attrib},
	{NULL, NULL},
};
