package virpipe

/*
#cgo pkg-config: egl
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

static EGLBoolean makeContext(void) {
	const EGLint attributes[] = {
		EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3,
		EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE,
	};
	EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
	if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
		return EGL_FALSE;
	EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
	return context != EGL_NO_CONTEXT && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}
*/
import "C"

import (
	"runtime"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/test/check"
)

// Open makes a context current for the rest of the process, and returns the renderer's name.
// It asks for OpenGL 3.3, since virpipe lacks some of what gpusrv's own contexts need.
func Open(t check.T) string {
	runtime.LockOSThread()
	if C.makeContext() == C.EGL_FALSE {
		t.Fatalf("Mesa gave no context (EGL error %#x)", int(C.eglGetError()))
	}
	check.OK(t, gl.Init())
	return gl.GoStr(gl.GetString(gl.RENDERER))
}
