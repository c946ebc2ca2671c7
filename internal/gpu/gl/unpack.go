package gl

/*
#cgo !headless pkg-config: gl
#cgo headless pkg-config: opengl
#include <stdint.h>
#include <GL/gl.h>

// With an unpack buffer bound, GL takes an offset in place of the pointer.
// go-gl wants an unsafe.Pointer there, and Go's runtime aborts if it finds a
// small number in one while it moves a stack.

static void subImage2D(GLenum target, GLint level, GLint x, GLint y, GLsizei w, GLsizei h, GLenum channels, GLenum scalar, uintptr_t offset) {
	glTexSubImage2D(target, level, x, y, w, h, channels, scalar, (const void *)offset);
}

static void subImage3D(GLint level, GLint x, GLint y, GLint layer, GLsizei w, GLsizei h, GLenum channels, GLenum scalar, uintptr_t offset) {
	glTexSubImage3D(GL_TEXTURE_2D_ARRAY, level, x, y, layer, w, h, 1, channels, scalar, (const void *)offset);
}
*/
import "C"

import (
	"image"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

// subImageAt is subImage from an offset in the bound unpack buffer.
func subImageAt(dst gpu.Surface, r image.Rectangle, offset int) {
	l := layoutOf(dst.Texture.Format)
	level, x, y, w, h := C.GLint(dst.Level), C.GLint(r.Min.X), C.GLint(r.Min.Y), C.GLsizei(r.Dx()), C.GLsizei(r.Dy())
	if dst.Texture.Layers > 0 && !dst.Texture.Cube {
		C.subImage3D(level, x, y, C.GLint(dst.Layer), w, h, C.GLenum(l.channels), C.GLenum(l.scalar), C.uintptr_t(offset))
	} else {
		C.subImage2D(C.GLenum(faceOf(dst)), level, x, y, w, h, C.GLenum(l.channels), C.GLenum(l.scalar), C.uintptr_t(offset))
	}
}
