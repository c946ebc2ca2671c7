package gl

/*
#cgo pkg-config: egl
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

// Extension functions are not exported by libEGL, and Go cannot call a pointer.

static int queryDevices(EGLDeviceEXT *devices, int room) {
	PFNEGLQUERYDEVICESEXTPROC query = (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
	EGLint count = 0;
	return query && query(room, devices, &count) ? count : 0;
}

static const char *deviceExtensions(EGLDeviceEXT device) {
	PFNEGLQUERYDEVICESTRINGEXTPROC query = (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
	return query ? query(device, EGL_EXTENSIONS) : NULL;
}
*/
import "C"

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/gpusrv/gpusrv/internal/gpu/glvnd"
)

// eglDevice is a GPU, or Mesa's software renderer.
type eglDevice struct {
	id       C.EGLDeviceEXT
	index    int
	software bool
}

// eglDevices lists the devices, real ones first.
func eglDevices() []eglDevice {
	glvnd.HideOwn()
	var ids [32]C.EGLDeviceEXT
	var hardware, software []eglDevice
	for i, id := range ids[:C.queryDevices(&ids[0], C.int(len(ids)))] {
		if slices.Contains(strings.Fields(C.GoString(C.deviceExtensions(id))), "EGL_MESA_device_software") {
			software = append(software, eglDevice{id, i, true})
		} else {
			hardware = append(hardware, eglDevice{id, i, false})
		}
	}
	return append(hardware, software...)
}

// eglContext is a surfaceless context, current on the calling thread.
type eglContext struct {
	display C.EGLDisplay
	context C.EGLContext
	config  C.EGLConfig
	current C.EGLSurface // the window that it last drew to, if any
}

func (d eglDevice) open() (*eglContext, error) {
	return newContext(C.eglGetPlatformDisplay(C.EGL_PLATFORM_DEVICE_EXT, unsafe.Pointer(d.id), nil), 0)
}

// openX11 has EGL connect to $DISPLAY by itself. On GLFW's connection it could read
// events off the socket that the main thread is asleep on.
func openX11(visual uint32) (*eglContext, error) {
	glvnd.HideOwn()
	return newContext(C.eglGetPlatformDisplay(C.EGL_PLATFORM_X11_KHR, nil, nil), visual)
}

// newContext returns a context that can draw to windows of a visual. With visual 0 it is headless.
func newContext(display C.EGLDisplay, visual uint32) (*eglContext, error) {
	if C.eglInitialize(display, nil, nil) == C.EGL_FALSE {
		return nil, eglError("initialising the display")
	}
	if C.eglBindAPI(C.EGL_OPENGL_API) == C.EGL_FALSE {
		return nil, eglError("choosing desktop OpenGL")
	}
	config, err := chooseConfig(display, visual)
	if err != nil {
		return nil, err
	}
	attributes := []C.EGLint{
		C.EGL_CONTEXT_MAJOR_VERSION, 4,
		C.EGL_CONTEXT_MINOR_VERSION, 3,
		C.EGL_CONTEXT_OPENGL_PROFILE_MASK, C.EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
		C.EGL_CONTEXT_OPENGL_ROBUST_ACCESS, C.EGL_TRUE,
		C.EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, C.EGL_LOSE_CONTEXT_ON_RESET,
	}
	create := func(more ...C.EGLint) C.EGLContext {
		return C.eglCreateContext(display, config, nil, &slices.Concat(attributes, more, []C.EGLint{C.EGL_NONE})[0])
	}
	c := &eglContext{display: display, config: config}
	if slices.Contains(strings.Fields(C.GoString(C.eglQueryString(display, C.EGL_EXTENSIONS))), "EGL_NV_robustness_video_memory_purge") {
		c.context = create(C.EGL_GENERATE_RESET_ON_VIDEO_MEMORY_PURGE_NV, C.EGL_TRUE)
	}
	if c.context == nil { // a context without the notice is better than none
		c.context = create()
	}
	if c.context == nil {
		return nil, eglError("creating a robust OpenGL 4.3 core context")
	}
	if C.eglMakeCurrent(display, nil, nil, c.context) == C.EGL_FALSE {
		defer c.close()
		return nil, eglError("making the context current")
	}
	return c, nil
}

// chooseConfig takes the first matching configuration, since EGL lists those without samples, depth and stencil first.
func chooseConfig(display C.EGLDisplay, visual uint32) (C.EGLConfig, error) {
	wanted := []C.EGLint{C.EGL_SURFACE_TYPE, C.EGL_PBUFFER_BIT, C.EGL_RENDERABLE_TYPE, C.EGL_OPENGL_BIT, C.EGL_NONE}
	if visual != 0 {
		wanted[1] = C.EGL_WINDOW_BIT
	}
	var configs [1024]C.EGLConfig
	var count C.EGLint
	if C.eglChooseConfig(display, &wanted[0], &configs[0], C.EGLint(len(configs)), &count) == C.EGL_FALSE {
		return 0, eglError("choosing a configuration")
	}
	for _, config := range configs[:count] {
		var id C.EGLint
		C.eglGetConfigAttrib(display, config, C.EGL_NATIVE_VISUAL_ID, &id)
		if visual == 0 || uint32(id) == visual {
			return config, nil
		}
	}
	return 0, fmt.Errorf("none of EGL's %d configurations for desktop OpenGL suits", count) // EGL sets no error for this
}

// close leaves the display initialised, because eglTerminate has no reference count, and another server in this process
// may use the display.
func (c *eglContext) close() {
	C.eglMakeCurrent(c.display, nil, nil, nil)
	C.eglDestroyContext(c.display, c.context)
	C.eglReleaseThread()
}

func eglError(step string) error {
	return fmt.Errorf("%s failed (EGL error %#x)", step, int(C.eglGetError()))
}
