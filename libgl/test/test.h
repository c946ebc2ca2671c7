// The tests of the OpenGL library, which internal/test/opengl runs against a real server.
#pragma once

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <stdio.h>

#include "context.h"

#define CHECK(condition) check((condition), true, #condition, __FILE__, __LINE__)
#define EQUAL(got, want) check((int64_t)(got), (int64_t)(want), #got, __FILE__, __LINE__)
// Makes a call, and checks its error.
#define FAILS(call, error) ((void)(call), check(glGetError(), (error), #call, __FILE__, __LINE__))

// A colour has red in its lowest byte.
#define RED 0xff0000ffU
#define GREEN 0xff00ff00U
#define BLUE 0xffff0000U
#define BLACK 0xff000000U

enum { SIDE = 16 }; // of the surface that a test starts with

extern EGLDisplay display;
extern EGLConfig config;
extern EGLSurface surface;
extern _Atomic int round_trips;

// These shaders cover the viewport with the attribute at location 0.
extern const char vertex_shader[], tint_shader[], texture_shader[];
extern const GLfloat cover[6];

void check(int64_t got, int64_t want, const char *what, const char *file, int line);
EGLContext new_context(EGLContext share);
EGLSurface new_surface(EGLConfig of, EGLint width, EGLint height);
// Links a program, and uses it.
GLuint use(const char *vertex, const char *fragment);
void tint(GLuint program, uint32_t color);
// Draws cover from the program's memory.
void draw(void);
uint32_t pixel(int x, int y);
// Returns the bound texture of a target, which is new and is not filtered.
GLuint new_texture(GLenum target);
GLuint new_buffer(GLenum target, GLsizeiptr size, const void *data);
// Returns the bound framebuffer, which is new.
GLuint attach(GLuint texture);
// Prints a line for the Go test, and waits for one from it.
void meet(void);

void test_arrays(void);
void test_textures(void);
void test_large(void);
void test_mapping(void);
void test_zeros(void);
void test_feedback(void);
void test_levels(void);
void test_clipping(void);
void test_frames(void);
void test_errors(void);
void test_steady(void);
void test_quota(void);
void test_verdicts(void);
void test_threads(void);
void test_fork(void);
void test_loss(void);
void test_neighbour(void);
void test_syncs(void);
void test_images(void);
void test_formats(void);
void test_lacking(void);
