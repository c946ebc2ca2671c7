// Code generated from protocol/glstream/calls.txt. DO NOT EDIT.

#pragma once

#include "link.h"

struct gs_context;

static inline int gs_enum_error(GLenum value) {
	switch (value) {
	case GL_INVALID_ENUM: return 1;
	case GL_INVALID_VALUE: return 2;
	case GL_INVALID_OPERATION: return 3;
	case GL_OUT_OF_MEMORY: return 4;
	default: return 0;
	}
}

static inline int gs_enum_capability(GLenum value) {
	switch (value) {
	case GL_BLEND: return 1;
	case GL_CULL_FACE: return 2;
	case GL_DEPTH_TEST: return 3;
	case GL_DITHER: return 4;
	case GL_POLYGON_OFFSET_FILL: return 5;
	case GL_PRIMITIVE_RESTART_FIXED_INDEX: return 6;
	case GL_RASTERIZER_DISCARD: return 7;
	case GL_SAMPLE_ALPHA_TO_COVERAGE: return 8;
	case GL_SAMPLE_COVERAGE: return 9;
	case GL_SCISSOR_TEST: return 10;
	case GL_STENCIL_TEST: return 11;
	case GL_CLIP_DISTANCE0_EXT: return 12;
	case GL_CLIP_DISTANCE1_EXT: return 13;
	case GL_CLIP_DISTANCE2_EXT: return 14;
	case GL_CLIP_DISTANCE3_EXT: return 15;
	case GL_CLIP_DISTANCE4_EXT: return 16;
	case GL_CLIP_DISTANCE5_EXT: return 17;
	case GL_CLIP_DISTANCE6_EXT: return 18;
	case GL_CLIP_DISTANCE7_EXT: return 19;
	default: return 0;
	}
}

static inline int gs_enum_blend_equation(GLenum value) {
	switch (value) {
	case GL_FUNC_ADD: return 1;
	case GL_FUNC_SUBTRACT: return 2;
	case GL_FUNC_REVERSE_SUBTRACT: return 3;
	case GL_MIN: return 4;
	case GL_MAX: return 5;
	default: return 0;
	}
}

static inline int gs_enum_blend_factor(GLenum value) {
	switch (value) {
	case GL_ZERO: return 1;
	case GL_ONE: return 2;
	case GL_SRC_COLOR: return 3;
	case GL_ONE_MINUS_SRC_COLOR: return 4;
	case GL_DST_COLOR: return 5;
	case GL_ONE_MINUS_DST_COLOR: return 6;
	case GL_SRC_ALPHA: return 7;
	case GL_ONE_MINUS_SRC_ALPHA: return 8;
	case GL_DST_ALPHA: return 9;
	case GL_ONE_MINUS_DST_ALPHA: return 10;
	case GL_CONSTANT_COLOR: return 11;
	case GL_ONE_MINUS_CONSTANT_COLOR: return 12;
	case GL_CONSTANT_ALPHA: return 13;
	case GL_ONE_MINUS_CONSTANT_ALPHA: return 14;
	case GL_SRC_ALPHA_SATURATE: return 15;
	default: return 0;
	}
}

static inline int gs_enum_comparison(GLenum value) {
	switch (value) {
	case GL_NEVER: return 1;
	case GL_LESS: return 2;
	case GL_EQUAL: return 3;
	case GL_LEQUAL: return 4;
	case GL_GREATER: return 5;
	case GL_NOTEQUAL: return 6;
	case GL_GEQUAL: return 7;
	case GL_ALWAYS: return 8;
	default: return 0;
	}
}

static inline int gs_enum_stencil_op(GLenum value) {
	switch (value) {
	case GL_KEEP: return 1;
	case GL_ZERO: return 2;
	case GL_REPLACE: return 3;
	case GL_INCR: return 4;
	case GL_DECR: return 5;
	case GL_INVERT: return 6;
	case GL_INCR_WRAP: return 7;
	case GL_DECR_WRAP: return 8;
	default: return 0;
	}
}

static inline int gs_enum_faces(GLenum value) {
	switch (value) {
	case GL_FRONT: return 1;
	case GL_BACK: return 2;
	case GL_FRONT_AND_BACK: return 3;
	default: return 0;
	}
}

static inline int gs_enum_winding(GLenum value) {
	switch (value) {
	case GL_CW: return 1;
	case GL_CCW: return 2;
	default: return 0;
	}
}

static inline int gs_enum_hint(GLenum value) {
	switch (value) {
	case GL_GENERATE_MIPMAP_HINT: return 1;
	case GL_FRAGMENT_SHADER_DERIVATIVE_HINT: return 2;
	default: return 0;
	}
}

static inline int gs_enum_hint_mode(GLenum value) {
	switch (value) {
	case GL_FASTEST: return 1;
	case GL_NICEST: return 2;
	case GL_DONT_CARE: return 3;
	default: return 0;
	}
}

static inline int gs_enum_blend_state(GLenum value) {
	switch (value) {
	case GL_BLEND_SRC_RGB: return 1;
	case GL_BLEND_DST_RGB: return 2;
	case GL_BLEND_SRC_ALPHA: return 3;
	case GL_BLEND_DST_ALPHA: return 4;
	case GL_BLEND_EQUATION_RGB: return 5;
	case GL_BLEND_EQUATION_ALPHA: return 6;
	default: return 0;
	}
}

static inline int gs_enum_buffer_target(GLenum value) {
	switch (value) {
	case GL_ARRAY_BUFFER: return 1;
	case GL_ELEMENT_ARRAY_BUFFER: return 2;
	case GL_COPY_READ_BUFFER: return 3;
	case GL_COPY_WRITE_BUFFER: return 4;
	case GL_PIXEL_PACK_BUFFER: return 5;
	case GL_PIXEL_UNPACK_BUFFER: return 6;
	case GL_TRANSFORM_FEEDBACK_BUFFER: return 7;
	case GL_UNIFORM_BUFFER: return 8;
	default: return 0;
	}
}

static inline int gs_enum_buffer_binding(GLenum value) {
	switch (value) {
	case GL_ARRAY_BUFFER_BINDING: return 1;
	case GL_ELEMENT_ARRAY_BUFFER_BINDING: return 2;
	case GL_COPY_READ_BUFFER_BINDING: return 3;
	case GL_COPY_WRITE_BUFFER_BINDING: return 4;
	case GL_PIXEL_PACK_BUFFER_BINDING: return 5;
	case GL_PIXEL_UNPACK_BUFFER_BINDING: return 6;
	case GL_TRANSFORM_FEEDBACK_BUFFER_BINDING: return 7;
	case GL_UNIFORM_BUFFER_BINDING: return 8;
	default: return 0;
	}
}

static inline int gs_enum_indexed_target(GLenum value) {
	switch (value) {
	case GL_TRANSFORM_FEEDBACK_BUFFER: return 1;
	case GL_UNIFORM_BUFFER: return 2;
	default: return 0;
	}
}

static inline int gs_enum_usage(GLenum value) {
	switch (value) {
	case GL_STREAM_DRAW: return 1;
	case GL_STREAM_READ: return 2;
	case GL_STREAM_COPY: return 3;
	case GL_STATIC_DRAW: return 4;
	case GL_STATIC_READ: return 5;
	case GL_STATIC_COPY: return 6;
	case GL_DYNAMIC_DRAW: return 7;
	case GL_DYNAMIC_READ: return 8;
	case GL_DYNAMIC_COPY: return 9;
	default: return 0;
	}
}

static inline int gs_enum_attribute_type(GLenum value) {
	switch (value) {
	case GL_BYTE: return 1;
	case GL_UNSIGNED_BYTE: return 1;
	case GL_SHORT: return 2;
	case GL_UNSIGNED_SHORT: return 2;
	case GL_INT: return 4;
	case GL_UNSIGNED_INT: return 4;
	case GL_FIXED: return 4;
	case GL_FLOAT: return 4;
	case GL_HALF_FLOAT: return 2;
	case GL_HALF_FLOAT_OES: return 2;
	case GL_INT_2_10_10_10_REV: return 1;
	case GL_UNSIGNED_INT_2_10_10_10_REV: return 1;
	default: return 0;
	}
}

static inline int gs_enum_current_type(GLenum value) {
	switch (value) {
	case GL_FLOAT: return 1;
	case GL_INT: return 2;
	case GL_UNSIGNED_INT: return 3;
	default: return 0;
	}
}

static inline int gs_enum_index_type(GLenum value) {
	switch (value) {
	case GL_UNSIGNED_BYTE: return 1;
	case GL_UNSIGNED_SHORT: return 2;
	case GL_UNSIGNED_INT: return 4;
	default: return 0;
	}
}

static inline int gs_enum_primitive(GLenum value) {
	switch (value) {
	case GL_POINTS: return 1;
	case GL_LINES: return 2;
	case GL_LINE_LOOP: return 3;
	case GL_LINE_STRIP: return 4;
	case GL_TRIANGLES: return 5;
	case GL_TRIANGLE_STRIP: return 6;
	case GL_TRIANGLE_FAN: return 7;
	default: return 0;
	}
}

static inline int gs_enum_feedback_target(GLenum value) {
	switch (value) {
	case GL_TRANSFORM_FEEDBACK: return 1;
	default: return 0;
	}
}

static inline int gs_enum_feedback_primitive(GLenum value) {
	switch (value) {
	case GL_POINTS: return 1;
	case GL_LINES: return 2;
	case GL_TRIANGLES: return 3;
	default: return 0;
	}
}

static inline int gs_enum_query_target(GLenum value) {
	switch (value) {
	case GL_ANY_SAMPLES_PASSED: return 1;
	case GL_ANY_SAMPLES_PASSED_CONSERVATIVE: return 1;
	case GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN: return 2;
	default: return 0;
	}
}

static inline int gs_enum_pixel_store(GLenum value) {
	switch (value) {
	case GL_UNPACK_ALIGNMENT: return 1;
	case GL_UNPACK_ROW_LENGTH: return 2;
	case GL_UNPACK_SKIP_PIXELS: return 3;
	case GL_UNPACK_SKIP_ROWS: return 4;
	case GL_UNPACK_IMAGE_HEIGHT: return 5;
	case GL_UNPACK_SKIP_IMAGES: return 6;
	case GL_PACK_ALIGNMENT: return 7;
	case GL_PACK_ROW_LENGTH: return 8;
	case GL_PACK_SKIP_PIXELS: return 9;
	case GL_PACK_SKIP_ROWS: return 10;
	default: return 0;
	}
}

static inline int gs_enum_pixel_format(GLenum value) {
	switch (value) {
	case GL_RED: return 1;
	case GL_RG: return 2;
	case GL_RGB: return 3;
	case GL_RGBA: return 4;
	case GL_RED_INTEGER: return 1;
	case GL_RG_INTEGER: return 2;
	case GL_RGB_INTEGER: return 3;
	case GL_RGBA_INTEGER: return 4;
	case GL_ALPHA: return 1;
	case GL_LUMINANCE: return 1;
	case GL_LUMINANCE_ALPHA: return 2;
	case GL_BGRA_EXT: return 4;
	case GL_SRGB_EXT: return 3;
	case GL_SRGB_ALPHA_EXT: return 4;
	case GL_DEPTH_COMPONENT: return 1;
	case GL_DEPTH_STENCIL: return 2;
	default: return 0;
	}
}

static inline int gs_enum_channel_type(GLenum value) {
	switch (value) {
	case GL_UNSIGNED_BYTE: return 1;
	case GL_BYTE: return 1;
	case GL_UNSIGNED_SHORT: return 2;
	case GL_SHORT: return 2;
	case GL_UNSIGNED_INT: return 4;
	case GL_INT: return 4;
	case GL_HALF_FLOAT: return 2;
	case GL_HALF_FLOAT_OES: return 2;
	case GL_FLOAT: return 4;
	default: return 0;
	}
}

static inline int gs_enum_packed_type(GLenum value) {
	switch (value) {
	case GL_UNSIGNED_SHORT_5_6_5: return 2;
	case GL_UNSIGNED_SHORT_4_4_4_4: return 2;
	case GL_UNSIGNED_SHORT_5_5_5_1: return 2;
	case GL_UNSIGNED_SHORT_4_4_4_4_REV_EXT: return 2;
	case GL_UNSIGNED_SHORT_1_5_5_5_REV_EXT: return 2;
	case GL_UNSIGNED_INT_2_10_10_10_REV: return 4;
	case GL_UNSIGNED_INT_10F_11F_11F_REV: return 4;
	case GL_UNSIGNED_INT_5_9_9_9_REV: return 4;
	case GL_UNSIGNED_INT_24_8: return 4;
	case GL_FLOAT_32_UNSIGNED_INT_24_8_REV: return 8;
	default: return 0;
	}
}

static inline int gs_enum_compressed_format(GLenum value) {
	switch (value) {
	case GL_COMPRESSED_R11_EAC: return 40408;
	case GL_COMPRESSED_SIGNED_R11_EAC: return 40408;
	case GL_COMPRESSED_RG11_EAC: return 40416;
	case GL_COMPRESSED_SIGNED_RG11_EAC: return 40416;
	case GL_COMPRESSED_RGB8_ETC2: return 40408;
	case GL_COMPRESSED_SRGB8_ETC2: return 40408;
	case GL_COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2: return 40408;
	case GL_COMPRESSED_SRGB8_PUNCHTHROUGH_ALPHA1_ETC2: return 40408;
	case GL_COMPRESSED_RGBA8_ETC2_EAC: return 40416;
	case GL_COMPRESSED_SRGB8_ALPHA8_ETC2_EAC: return 40416;
	case GL_ETC1_RGB8_OES: return 40408;
	case GL_COMPRESSED_RGBA_ASTC_4x4_KHR: return 40416;
	case GL_COMPRESSED_RGBA_ASTC_5x4_KHR: return 50416;
	case GL_COMPRESSED_RGBA_ASTC_5x5_KHR: return 50516;
	case GL_COMPRESSED_RGBA_ASTC_6x5_KHR: return 60516;
	case GL_COMPRESSED_RGBA_ASTC_6x6_KHR: return 60616;
	case GL_COMPRESSED_RGBA_ASTC_8x5_KHR: return 80516;
	case GL_COMPRESSED_RGBA_ASTC_8x6_KHR: return 80616;
	case GL_COMPRESSED_RGBA_ASTC_8x8_KHR: return 80816;
	case GL_COMPRESSED_RGBA_ASTC_10x5_KHR: return 100516;
	case GL_COMPRESSED_RGBA_ASTC_10x6_KHR: return 100616;
	case GL_COMPRESSED_RGBA_ASTC_10x8_KHR: return 100816;
	case GL_COMPRESSED_RGBA_ASTC_10x10_KHR: return 101016;
	case GL_COMPRESSED_RGBA_ASTC_12x10_KHR: return 121016;
	case GL_COMPRESSED_RGBA_ASTC_12x12_KHR: return 121216;
	case GL_COMPRESSED_SRGB8_ALPHA8_ASTC_4x4_KHR: return 40416;
	case GL_COMPRESSED_SRGB8_ALPHA8_ASTC_5x4_KHR: return 50416;
	case GL_COMPRESSED_SRGB8_ALPHA8_ASTC_5x5_KHR: return 50516;
	case GL_COMPRESSED_SRGB8_ALPHA8_ASTC_6x5_KHR: return 60516;
	case GL_COMPRESSED_SRGB8_ALPHA8_ASTC_6x6_KHR: return 60616;
	case GL_COMPRESSED_SRGB8_ALPHA8_ASTC_8x5_KHR: return 80516;
	case GL_COMPRESSED_SRGB8_ALPHA8_ASTC_8x6_KHR: return 80616;
	case GL_COMPRESSED_SRGB8_ALPHA8_ASTC_8x8_KHR: return 80816;
	case GL_COMPRESSED_SRGB8_ALPHA8_ASTC_10x5_KHR: return 100516;
	case GL_COMPRESSED_SRGB8_ALPHA8_ASTC_10x6_KHR: return 100616;
	case GL_COMPRESSED_SRGB8_ALPHA8_ASTC_10x8_KHR: return 100816;
	case GL_COMPRESSED_SRGB8_ALPHA8_ASTC_10x10_KHR: return 101016;
	case GL_COMPRESSED_SRGB8_ALPHA8_ASTC_12x10_KHR: return 121016;
	case GL_COMPRESSED_SRGB8_ALPHA8_ASTC_12x12_KHR: return 121216;
	default: return 0;
	}
}

static inline int gs_enum_texture_target(GLenum value) {
	switch (value) {
	case GL_TEXTURE_2D: return 1;
	case GL_TEXTURE_CUBE_MAP: return 2;
	case GL_TEXTURE_3D: return 3;
	case GL_TEXTURE_2D_ARRAY: return 4;
	default: return 0;
	}
}

static inline int gs_enum_texture_binding(GLenum value) {
	switch (value) {
	case GL_TEXTURE_BINDING_2D: return 1;
	case GL_TEXTURE_BINDING_CUBE_MAP: return 2;
	case GL_TEXTURE_BINDING_3D: return 3;
	case GL_TEXTURE_BINDING_2D_ARRAY: return 4;
	default: return 0;
	}
}

static inline int gs_enum_cube_face(GLenum value) {
	switch (value) {
	case GL_TEXTURE_CUBE_MAP_POSITIVE_X: return 1;
	case GL_TEXTURE_CUBE_MAP_NEGATIVE_X: return 2;
	case GL_TEXTURE_CUBE_MAP_POSITIVE_Y: return 3;
	case GL_TEXTURE_CUBE_MAP_NEGATIVE_Y: return 4;
	case GL_TEXTURE_CUBE_MAP_POSITIVE_Z: return 5;
	case GL_TEXTURE_CUBE_MAP_NEGATIVE_Z: return 6;
	default: return 0;
	}
}

static inline int gs_enum_mag_filter(GLenum value) {
	switch (value) {
	case GL_NEAREST: return 1;
	case GL_LINEAR: return 2;
	default: return 0;
	}
}

static inline int gs_enum_mipmap_filter(GLenum value) {
	switch (value) {
	case GL_NEAREST_MIPMAP_NEAREST: return 1;
	case GL_LINEAR_MIPMAP_NEAREST: return 2;
	case GL_NEAREST_MIPMAP_LINEAR: return 3;
	case GL_LINEAR_MIPMAP_LINEAR: return 4;
	default: return 0;
	}
}

static inline int gs_enum_wrap(GLenum value) {
	switch (value) {
	case GL_CLAMP_TO_EDGE: return 1;
	case GL_REPEAT: return 2;
	case GL_MIRRORED_REPEAT: return 3;
	default: return 0;
	}
}

static inline int gs_enum_swizzle(GLenum value) {
	switch (value) {
	case GL_RED: return 1;
	case GL_GREEN: return 2;
	case GL_BLUE: return 3;
	case GL_ALPHA: return 4;
	case GL_ZERO: return 5;
	case GL_ONE: return 6;
	default: return 0;
	}
}

static inline int gs_enum_framebuffer_target(GLenum value) {
	switch (value) {
	case GL_FRAMEBUFFER: return 1;
	case GL_DRAW_FRAMEBUFFER: return 2;
	case GL_READ_FRAMEBUFFER: return 3;
	default: return 0;
	}
}

static inline int gs_enum_renderbuffer_target(GLenum value) {
	switch (value) {
	case GL_RENDERBUFFER: return 1;
	default: return 0;
	}
}

static inline int gs_enum_shader_type(GLenum value) {
	switch (value) {
	case GL_VERTEX_SHADER: return 1;
	case GL_FRAGMENT_SHADER: return 2;
	default: return 0;
	}
}

static inline int gs_enum_precision(GLenum value) {
	switch (value) {
	case GL_LOW_FLOAT: return 1;
	case GL_MEDIUM_FLOAT: return 2;
	case GL_HIGH_FLOAT: return 3;
	case GL_LOW_INT: return 4;
	case GL_MEDIUM_INT: return 5;
	case GL_HIGH_INT: return 6;
	default: return 0;
	}
}

static inline int gs_enum_feedback_mode(GLenum value) {
	switch (value) {
	case GL_INTERLEAVED_ATTRIBS: return 1;
	case GL_SEPARATE_ATTRIBS: return 2;
	default: return 0;
	}
}

static inline int gs_enum_uniform_type(GLenum value) {
	switch (value) {
	case GL_FLOAT: return 1;
	case GL_FLOAT_VEC2: return 2;
	case GL_FLOAT_VEC3: return 3;
	case GL_FLOAT_VEC4: return 4;
	case GL_INT: return 1;
	case GL_INT_VEC2: return 2;
	case GL_INT_VEC3: return 3;
	case GL_INT_VEC4: return 4;
	case GL_UNSIGNED_INT: return 1;
	case GL_UNSIGNED_INT_VEC2: return 2;
	case GL_UNSIGNED_INT_VEC3: return 3;
	case GL_UNSIGNED_INT_VEC4: return 4;
	case GL_FLOAT_MAT2: return 4;
	case GL_FLOAT_MAT3: return 9;
	case GL_FLOAT_MAT4: return 16;
	case GL_FLOAT_MAT2x3: return 6;
	case GL_FLOAT_MAT3x2: return 6;
	case GL_FLOAT_MAT2x4: return 8;
	case GL_FLOAT_MAT4x2: return 8;
	case GL_FLOAT_MAT3x4: return 12;
	case GL_FLOAT_MAT4x3: return 12;
	default: return 0;
	}
}

void gs_CreateContext(struct gs_link *link, GLuint id, GLuint share, GLboolean robust, GLboolean notifies);
void gs_DestroyContext(struct gs_link *link, GLuint id);
void gs_UseContext(struct gs_link *link, GLuint id);
void gs_BindSurfaces(struct gs_context *c, GLuint draw, GLuint read);
void gs_DefineSurface(struct gs_link *link, GLuint id, GLsizei width, GLsizei height, GLenum color, GLenum depth, GLsizei samples);
void gs_DestroySurface(struct gs_link *link, GLuint id);
void gs_ReadSurface(struct gs_link *link, GLuint id, GLint x, GLint y, GLsizei width, GLsizei height, GLuint memory, GLintptr offset, GLsizei stride, GLuint serial);
void gs_DetachMemory(struct gs_link *link, GLuint memory);
void gs_Fence(struct gs_link *link, GLuint serial);
struct gs_result gs_MoreResult(struct gs_link *link);
GLenum gs_CreateEGLImage(struct gs_context *c, GLuint id, GLenum target, GLuint name, GLint level, GLint layer);
void gs_DestroyEGLImage(struct gs_link *link, GLuint id);
void gs_AdoptEGLImage(struct gs_context *c, GLenum target, GLuint id);
void gs_Raise(struct gs_context *c, GLenum error);
GLenum gs_GetError(struct gs_context *c);
void gs_GenName(struct gs_context *c, GLuint kind, GLuint name);
void gs_DeleteName(struct gs_context *c, GLuint kind, GLuint name);
GLboolean gs_IsName(struct gs_context *c, GLuint kind, GLuint name);
void gs_SetEnabled(struct gs_context *c, GLenum cap, GLboolean on);
void gs_BlendColor(struct gs_context *c, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha);
void gs_BlendEquationSeparate(struct gs_context *c, GLenum modeRGB, GLenum modeAlpha);
void gs_BlendFuncSeparate(struct gs_context *c, GLenum sfactorRGB, GLenum dfactorRGB, GLenum sfactorAlpha, GLenum dfactorAlpha);
void gs_ClearColor(struct gs_context *c, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha);
void gs_ClearDepthf(struct gs_context *c, GLfloat d);
void gs_ClearStencil(struct gs_context *c, GLint s);
void gs_ColorMask(struct gs_context *c, GLboolean red, GLboolean green, GLboolean blue, GLboolean alpha);
void gs_CullFace(struct gs_context *c, GLenum mode);
void gs_DepthFunc(struct gs_context *c, GLenum func);
void gs_DepthMask(struct gs_context *c, GLboolean flag);
void gs_DepthRangef(struct gs_context *c, GLfloat n, GLfloat f);
void gs_FrontFace(struct gs_context *c, GLenum mode);
void gs_Hint(struct gs_context *c, GLenum target, GLenum mode);
void gs_LineWidth(struct gs_context *c, GLfloat width);
void gs_PolygonOffset(struct gs_context *c, GLfloat factor, GLfloat units);
void gs_SampleCoverage(struct gs_context *c, GLfloat value, GLboolean invert);
void gs_Scissor(struct gs_context *c, GLint x, GLint y, GLsizei width, GLsizei height);
void gs_StencilFuncSeparate(struct gs_context *c, GLenum face, GLenum func, GLint ref, GLuint mask);
void gs_StencilMaskSeparate(struct gs_context *c, GLenum face, GLuint mask);
void gs_StencilOpSeparate(struct gs_context *c, GLenum face, GLenum sfail, GLenum dpfail, GLenum dppass);
void gs_Viewport(struct gs_context *c, GLint x, GLint y, GLsizei width, GLsizei height);
void gs_GetBooleanv(struct gs_context *c, GLenum pname, GLboolean *data);
void gs_GetFloatv(struct gs_context *c, GLenum pname, GLfloat *data);
void gs_GetIntegerv(struct gs_context *c, GLenum pname, GLint *data);
void gs_GetInteger64v(struct gs_context *c, GLenum pname, GLint64 *data);
void gs_GetIntegeri_v(struct gs_context *c, GLenum target, GLuint index, GLint *data);
void gs_GetInteger64i_v(struct gs_context *c, GLenum target, GLuint index, GLint64 *data);
void gs_DefineBuffer(struct gs_context *c, GLenum target, GLsizeiptr size, GLenum usage, GLboolean filled);
void gs_CheckBufferRange(struct gs_context *c, GLenum target, GLintptr offset, GLsizeiptr size);
void gs_WriteBufferData(struct gs_context *c, GLenum target, GLintptr offset, const void *data, size_t bytes);
struct gs_result gs_ReadBufferData(struct gs_context *c, GLenum target, GLintptr offset, GLsizei size);
void gs_BindIndexed(struct gs_context *c, GLenum target, GLuint index, GLuint buffer, GLboolean whole, GLintptr offset, GLsizeiptr size);
void gs_BindBuffer(struct gs_context *c, GLenum target, GLuint buffer);
void gs_CopyBufferSubData(struct gs_context *c, GLenum readTarget, GLenum writeTarget, GLintptr readOffset, GLintptr writeOffset, GLsizeiptr size);
void gs_MapBufferRange(struct gs_context *c, GLenum target, GLintptr offset, GLsizeiptr length, GLbitfield access);
void gs_FlushMappedBufferRange(struct gs_context *c, GLenum target, GLintptr offset, GLsizeiptr length);
void gs_UnmapBuffer(struct gs_context *c, GLenum target);
void gs_GetBufferParameteriv(struct gs_context *c, GLenum target, GLenum pname, GLint *params);
void gs_GetBufferParameteri64v(struct gs_context *c, GLenum target, GLenum pname, GLint64 *params);
void gs_SetAttributeArray(struct gs_context *c, GLuint index, GLint size, GLenum type, GLboolean normalized, GLboolean integer, GLsizei stride, GLintptr pointer);
void gs_SetAttributeEnabled(struct gs_context *c, GLuint index, GLboolean on);
void gs_SetAttribute(struct gs_context *c, GLuint index, GLenum type, const void *value);
uint8_t *gs_ClientData(struct gs_context *c, GLuint index, GLsizeiptr size, GLintptr offset, size_t bytes);
struct gs_result gs_IndexRange(struct gs_context *c, GLsizei count, GLenum type, GLintptr offset);
void gs_DrawVertices(struct gs_context *c, GLenum mode, GLint first, GLsizei count, GLsizei instances);
void gs_DrawIndices(struct gs_context *c, GLenum mode, GLsizei count, GLenum type, GLintptr offset, GLsizei instances);
void gs_BindVertexArray(struct gs_context *c, GLuint array);
void gs_VertexAttribDivisor(struct gs_context *c, GLuint index, GLuint divisor);
void gs_GetVertexAttribfv(struct gs_context *c, GLuint index, GLenum pname, GLfloat *params);
void gs_GetVertexAttribiv(struct gs_context *c, GLuint index, GLenum pname, GLint *params);
void gs_GetVertexAttribIiv(struct gs_context *c, GLuint index, GLenum pname, GLint *params);
void gs_BindTransformFeedback(struct gs_context *c, GLenum target, GLuint id);
void gs_BeginTransformFeedback(struct gs_context *c, GLenum primitiveMode);
void gs_PauseTransformFeedback(struct gs_context *c);
void gs_ResumeTransformFeedback(struct gs_context *c);
void gs_EndTransformFeedback(struct gs_context *c);
void gs_BeginQuery(struct gs_context *c, GLenum target, GLuint id);
void gs_EndQuery(struct gs_context *c, GLenum target);
void gs_GetQueryiv(struct gs_context *c, GLenum target, GLenum pname, GLint *params);
void gs_GetQueryObjectuiv(struct gs_context *c, GLuint id, GLenum pname, GLuint *params);
void gs_DefineImage(struct gs_context *c, GLint dimensions, GLenum target, GLint level, GLenum internalformat, GLsizei width, GLsizei height, GLsizei depth, GLint border, GLenum format, GLenum type, GLintptr offset);
void gs_UpdateImage(struct gs_context *c, GLint dimensions, GLenum target, GLint level, GLint x, GLint y, GLint z, GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLenum type, GLintptr offset);
void gs_DefineCompressed(struct gs_context *c, GLint dimensions, GLenum target, GLint level, GLenum format, GLsizei width, GLsizei height, GLsizei depth, GLint border, GLsizei size, GLintptr offset);
void gs_UpdateCompressed(struct gs_context *c, GLint dimensions, GLenum target, GLint level, GLint x, GLint y, GLint z, GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLsizei size, GLintptr offset);
uint8_t *gs_WritePixels(struct gs_context *c, GLenum target, GLint level, GLint x, GLint y, GLint z, GLsizei width, GLsizei height, GLenum format, GLenum type, size_t bytes);
void gs_DefineStorage(struct gs_context *c, GLint dimensions, GLenum target, GLsizei levels, GLenum internalformat, GLsizei width, GLsizei height, GLsizei depth);
void gs_CopyToImage(struct gs_context *c, GLint dimensions, GLenum target, GLint level, GLint xoffset, GLint yoffset, GLint zoffset, GLint x, GLint y, GLsizei width, GLsizei height);
void gs_PixelStorei(struct gs_context *c, GLenum pname, GLint param);
void gs_ActiveTexture(struct gs_context *c, GLenum texture);
void gs_BindTexture(struct gs_context *c, GLenum target, GLuint texture);
void gs_CopyTexImage2D(struct gs_context *c, GLenum target, GLint level, GLenum internalformat, GLint x, GLint y, GLsizei width, GLsizei height, GLint border);
void gs_GenerateMipmap(struct gs_context *c, GLenum target);
void gs_TexParameterf(struct gs_context *c, GLenum target, GLenum pname, GLfloat param);
void gs_TexParameteri(struct gs_context *c, GLenum target, GLenum pname, GLint param);
void gs_GetTexParameterfv(struct gs_context *c, GLenum target, GLenum pname, GLfloat *params);
void gs_GetTexParameteriv(struct gs_context *c, GLenum target, GLenum pname, GLint *params);
void gs_BindSampler(struct gs_context *c, GLuint unit, GLuint sampler);
void gs_SamplerParameterf(struct gs_context *c, GLuint sampler, GLenum pname, GLfloat param);
void gs_SamplerParameteri(struct gs_context *c, GLuint sampler, GLenum pname, GLint param);
void gs_GetSamplerParameterfv(struct gs_context *c, GLuint sampler, GLenum pname, GLfloat *params);
void gs_GetSamplerParameteriv(struct gs_context *c, GLuint sampler, GLenum pname, GLint *params);
void gs_ClearBuffer(struct gs_context *c, GLenum buffer, GLint drawbuffer, GLenum type, const void *value);
void gs_ReadToBuffer(struct gs_context *c, GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type, GLintptr offset);
struct gs_result gs_ReadRows(struct gs_context *c, GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type, GLuint first);
void gs_BindRenderbuffer(struct gs_context *c, GLenum target, GLuint renderbuffer);
void gs_RenderbufferStorageMultisample(struct gs_context *c, GLenum target, GLsizei samples, GLenum internalformat, GLsizei width, GLsizei height);
void gs_GetRenderbufferParameteriv(struct gs_context *c, GLenum target, GLenum pname, GLint *params);
void gs_GetInternalformativ(struct gs_context *c, GLenum target, GLenum internalformat, GLenum pname, GLsizei count, GLint *params);
void gs_BindFramebuffer(struct gs_context *c, GLenum target, GLuint framebuffer);
void gs_FramebufferRenderbuffer(struct gs_context *c, GLenum target, GLenum attachment, GLenum renderbuffertarget, GLuint renderbuffer);
void gs_FramebufferTexture2D(struct gs_context *c, GLenum target, GLenum attachment, GLenum textarget, GLuint texture, GLint level);
void gs_FramebufferTextureLayer(struct gs_context *c, GLenum target, GLenum attachment, GLuint texture, GLint level, GLint layer);
GLenum gs_CheckFramebufferStatus(struct gs_context *c, GLenum target);
void gs_GetFramebufferAttachmentParameteriv(struct gs_context *c, GLenum target, GLenum attachment, GLenum pname, GLint *params);
void gs_DrawBuffers(struct gs_context *c, GLsizei n, const GLenum *bufs);
void gs_ReadBuffer(struct gs_context *c, GLenum src);
void gs_InvalidateSubFramebuffer(struct gs_context *c, GLenum target, GLsizei numAttachments, const GLenum *attachments, GLint x, GLint y, GLsizei width, GLsizei height);
void gs_Clear(struct gs_context *c, GLbitfield mask);
void gs_ClearBufferfi(struct gs_context *c, GLenum buffer, GLint drawbuffer, GLfloat depth, GLint stencil);
void gs_BlitFramebuffer(struct gs_context *c, GLint srcX0, GLint srcY0, GLint srcX1, GLint srcY1, GLint dstX0, GLint dstY0, GLint dstX1, GLint dstY1, GLbitfield mask, GLenum filter);
void gs_NewShaderOrProgram(struct gs_context *c, GLuint name);
void gs_SourceText(struct gs_link *link, const void *text, size_t bytes);
void gs_SetSource(struct gs_context *c, GLuint shader);
uint8_t *gs_SetVaryings(struct gs_context *c, GLuint program, GLenum mode, size_t names);
struct gs_result gs_DescribeProgram(struct gs_context *c, GLuint program);
void gs_CheckLinked(struct gs_context *c, GLuint program);
GLuint gs_UniformIndex(struct gs_context *c, GLuint program, const GLchar *name);
void gs_DeleteShader(struct gs_context *c, GLuint shader);
void gs_DeleteProgram(struct gs_context *c, GLuint program);
GLboolean gs_IsShader(struct gs_context *c, GLuint shader);
GLboolean gs_IsProgram(struct gs_context *c, GLuint program);
void gs_CompileShader(struct gs_context *c, GLuint shader);
void gs_ReleaseShaderCompiler(struct gs_context *c);
void gs_GetShaderiv(struct gs_context *c, GLuint shader, GLenum pname, GLint *params);
void gs_GetShaderInfoLog(struct gs_context *c, GLuint shader, GLsizei bufSize, GLsizei *length, GLchar *infoLog);
void gs_GetShaderSource(struct gs_context *c, GLuint shader, GLsizei bufSize, GLsizei *length, GLchar *source);
void gs_GetShaderPrecisionFormat(struct gs_context *c, GLenum shadertype, GLenum precisiontype, GLint *range, GLint *precision);
void gs_AttachShader(struct gs_context *c, GLuint program, GLuint shader);
void gs_DetachShader(struct gs_context *c, GLuint program, GLuint shader);
void gs_GetAttachedShaders(struct gs_context *c, GLuint program, GLsizei maxCount, GLsizei *count, GLuint *shaders);
void gs_BindAttribLocation(struct gs_context *c, GLuint program, GLuint index, const GLchar *name);
void gs_ProgramParameteri(struct gs_context *c, GLuint program, GLenum pname, GLint value);
void gs_LinkProgram(struct gs_context *c, GLuint program);
void gs_ValidateProgram(struct gs_context *c, GLuint program);
void gs_UseProgram(struct gs_context *c, GLuint program);
void gs_GetProgramiv(struct gs_context *c, GLuint program, GLenum pname, GLint *params);
void gs_GetProgramInfoLog(struct gs_context *c, GLuint program, GLsizei bufSize, GLsizei *length, GLchar *infoLog);
void gs_GetActiveAttrib(struct gs_context *c, GLuint program, GLuint index, GLsizei bufSize, GLsizei *length, GLint *size, GLenum *type, GLchar *name);
void gs_GetActiveUniform(struct gs_context *c, GLuint program, GLuint index, GLsizei bufSize, GLsizei *length, GLint *size, GLenum *type, GLchar *name);
void gs_GetActiveUniformsiv(struct gs_context *c, GLuint program, GLsizei uniformCount, const GLuint *uniformIndices, GLenum pname, GLint *params);
void gs_GetActiveUniformBlockiv(struct gs_context *c, GLuint program, GLuint uniformBlockIndex, GLenum pname, GLint *params);
void gs_GetActiveUniformBlockName(struct gs_context *c, GLuint program, GLuint uniformBlockIndex, GLsizei bufSize, GLsizei *length, GLchar *uniformBlockName);
void gs_GetTransformFeedbackVarying(struct gs_context *c, GLuint program, GLuint index, GLsizei bufSize, GLsizei *length, GLsizei *size, GLenum *type, GLchar *name);
GLint gs_GetFragDataLocation(struct gs_context *c, GLuint program, const GLchar *name);
void gs_UniformBlockBinding(struct gs_context *c, GLuint program, GLuint uniformBlockIndex, GLuint uniformBlockBinding);
void gs_GetProgramBinary(struct gs_context *c, GLuint program, GLsizei bufSize, GLsizei *length, GLenum *binaryFormat, void *binary);
void gs_Uniform(struct gs_context *c, GLint location, GLenum type, GLsizei count, GLboolean transpose, const void *value);
void gs_GetUniform(struct gs_context *c, GLuint program, GLint location, GLenum type, GLsizei bufSize, void *params);
