package ui

/*
#cgo pkg-config: egl
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

static EGLBoolean replaceContext(void) {
	const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
	EGLDisplay display = eglGetCurrentDisplay();
	if (!eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT) || !eglBindAPI(EGL_OPENGL_ES_API))
		return EGL_FALSE;
	EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
	return context != EGL_NO_CONTEXT && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}
*/
import "C"

import (
	"runtime"

	device "github.com/gpusrv/gpusrv/internal/gpu/gl"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// openES makes a context current for the rest of the process, on the device that a server would
// choose. It is OpenGL ES 3, for which Gio has its shaders on Linux. go-gl's functions serve it too.
func openES(t check.T) {
	runtime.LockOSThread()
	_, err := device.Open("")
	check.OK(t, err)
	if C.replaceContext() == C.EGL_FALSE {
		t.Fatalf("the device gave no OpenGL ES 3 context (EGL error %#x)", int(C.eglGetError()))
	}
}
