//go:build headless && !egl

package gl

// Without its own tag, egl, go-gl looks functions up through GLX, and libGL brings libX11
// with it. That one function is supplied here, so that the linker can drop libGL.

/*
#cgo LDFLAGS: -Wl,--as-needed
#define EGL_NO_X11
#include <EGL/egl.h>

__attribute__((visibility("hidden")))
__eglMustCastToProperFunctionPointerType glXGetProcAddress(const char *name) { return eglGetProcAddress(name); }
*/
import "C"
