package gles

/*
#cgo !headless pkg-config: gl
#cgo headless pkg-config: opengl
#define GL_GLEXT_PROTOTYPES
#include <stdint.h>
#include <GL/gl.h>
#include <GL/glext.h>

// With a buffer bound, these calls take an offset in place of a pointer. go-gl wants an unsafe.Pointer there, and Go's
// runtime aborts if it finds a small number in one.

static void drawElements(GLenum mode, GLsizei count, GLenum type, uintptr_t offset, GLsizei instances) {
	glDrawElementsInstanced(mode, count, type, (const void *)offset, instances);
}

static void subImage(GLenum target, GLint level, GLint x, GLint y, GLint z, GLsizei w, GLsizei h,
		GLenum format, GLenum type, GLsizei bytes, const void *pixels, uintptr_t offset) {
	int layered = target == GL_TEXTURE_3D || target == GL_TEXTURE_2D_ARRAY;
	if (!pixels) pixels = (const void *)offset;
	if (type && layered) glTexSubImage3D(target, level, x, y, z, w, h, 1, format, type, pixels);
	else if (type) glTexSubImage2D(target, level, x, y, w, h, format, type, pixels);
	else if (layered) glCompressedTexSubImage3D(target, level, x, y, z, w, h, 1, format, bytes, pixels);
	else glCompressedTexSubImage2D(target, level, x, y, w, h, format, bytes, pixels);
}

static void readPixels(GLint x, GLint y, GLsizei w, GLsizei h, GLenum format, GLenum type, void *pixels, uintptr_t offset) {
	glReadPixels(x, y, w, h, format, type, pixels ? pixels : (void *)offset);
}
*/
import "C"

import (
	"image"
	"unsafe"
)

func drawElements(mode uint32, count int, kind uint32, offset, instances int) {
	C.drawElements(C.GLenum(mode), C.GLsizei(count), C.GLenum(kind), C.uintptr_t(offset), C.GLsizei(instances))
}

// subImage writes one layer of the bound texture, from data or, if that is nil, from an offset in the unpack buffer.
func subImage(target uint32, level int, r image.Rectangle, layer int, f pixelFormat, bytes int, data []byte, offset int) {
	C.subImage(C.GLenum(target), C.GLint(level), C.GLint(r.Min.X), C.GLint(r.Min.Y), C.GLint(layer), C.GLsizei(r.Dx()), C.GLsizei(r.Dy()),
		C.GLenum(realLayout(f.layout)), C.GLenum(realType(f.kind)), C.GLsizei(bytes), unsafe.Pointer(unsafe.SliceData(data)), C.uintptr_t(offset))
}

// readPixels reads to data or, if that is nil, to an offset in the pack buffer.
func readPixels(r image.Rectangle, f pixelFormat, data []byte, offset int) {
	C.readPixels(C.GLint(r.Min.X), C.GLint(r.Min.Y), C.GLsizei(r.Dx()), C.GLsizei(r.Dy()),
		C.GLenum(realLayout(f.layout)), C.GLenum(realType(f.kind)), unsafe.Pointer(unsafe.SliceData(data)), C.uintptr_t(offset))
}
