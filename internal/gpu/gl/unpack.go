package gl

/*
#cgo !headless pkg-config: gl
#cgo headless pkg-config: opengl
#include <stdint.h>
#include <GL/gl.h>

// With an unpack buffer bound, GL takes an offset in place of the pointer.
// go-gl wants an unsafe.Pointer there, and Go's runtime aborts if it finds a
// small number in one while it moves a stack.

static void subImage(GLenum target, GLint level, GLint x, GLint y, GLint layer, GLsizei w, GLsizei h,
		GLenum channels, GLenum scalar, const void *pix, uintptr_t offset) {
	if (!pix) pix = (const void *)offset;
	if (target == GL_TEXTURE_2D_ARRAY) glTexSubImage3D(target, level, x, y, layer, w, h, 1, channels, scalar, pix);
	else glTexSubImage2D(target, level, x, y, w, h, channels, scalar, pix);
}
*/
import "C"

import (
	"image"
	"unsafe"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

// subImage uploads to the bound texture from pix or, if that is nil, from an offset in the bound unpack buffer.
func subImage(dst gpu.Surface, r image.Rectangle, pix unsafe.Pointer, offset int) {
	l := layoutOf(dst.Texture.Format)
	level, x, y, w, h := C.GLint(dst.Level), C.GLint(r.Min.X), C.GLint(r.Min.Y), C.GLsizei(r.Dx()), C.GLsizei(r.Dy())
	C.subImage(C.GLenum(imageTarget(dst)), level, x, y, C.GLint(dst.Layer), w, h, C.GLenum(l.channels), C.GLenum(l.scalar), pix, C.uintptr_t(offset))
}
