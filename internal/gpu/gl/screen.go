package gl

/*
#define EGL_NO_X11
#include <EGL/egl.h>

static EGLSurface windowSurface(EGLDisplay display, EGLConfig config, unsigned long window) {
	return eglCreatePlatformWindowSurface(display, config, &window, NULL);
}
*/
import "C"

import (
	"image"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

type screen struct{ surface C.EGLSurface }

func (d *device) NewScreen(window uint32) (gpu.Screen, error) {
	c := d.context
	s := &screen{C.windowSurface(c.display, c.config, C.ulong(window))}
	if s.surface == nil {
		return 0, eglError("making a surface for the window")
	}
	if err := c.makeCurrent(s.surface); err != nil {
		C.eglDestroySurface(c.display, s.surface)
		return 0, err
	}
	C.eglSwapInterval(c.display, 0) // or each window would wait for the others
	d.lastScreen++
	d.screens[d.lastScreen] = s
	return d.lastScreen, nil
}

func (d *device) FreeScreen(id gpu.Screen) {
	c, s := d.context, d.screens[id]
	if c.current == s.surface { // EGL does not destroy a current surface
		_ = c.makeCurrent(nil) // this fails only once the context is lost
	}
	C.eglDestroySurface(c.display, s.surface)
	delete(d.screens, id)
	d.dummy.due = true
}

// makeCurrent makes a surface the default framebuffer.
func (c *eglContext) makeCurrent(surface C.EGLSurface) error {
	if c.current != surface && C.eglMakeCurrent(c.display, surface, surface, c.context) == C.EGL_FALSE {
		return eglError("drawing to the window")
	}
	c.current = surface
	return nil
}

func (d *device) Show(dst gpu.Screen, size image.Point, src *gpu.Texture, rest [4]float32) error {
	c := d.context
	if err := c.makeCurrent(d.screens[dst].surface); err != nil {
		return err
	}
	d.bindTarget(gpu.Surface{Texture: src})
	gl.BindFramebuffer(gl.DRAW_FRAMEBUFFER, 0)
	gl.DrawBuffer(gl.BACK) // it is NONE in a context that began with no surface
	// A context's first surface also sets its viewport and scissor.
	d.bound.framebuffer, d.bound.viewport, d.bound.scissor = nil, image.Point{}, image.Rectangle{}
	d.setScissor(image.Rectangle{Max: size})
	if src.Size.X < size.X || src.Size.Y < size.Y {
		gl.ClearColor(rest[0], rest[1], rest[2], rest[3])
		gl.Clear(gl.COLOR_BUFFER_BIT)
	}
	w, h, top := int32(min(src.Size.X, size.X)), int32(min(src.Size.Y, size.Y)), int32(size.Y)
	gl.BlitFramebuffer(0, 0, w, h, 0, top, w, top-h, gl.COLOR_BUFFER_BIT, gl.NEAREST) // a window's row 0 is its bottom
	d.checkReset()
	if d.lost != nil {
		return d.lost
	}
	if C.eglSwapBuffers(c.display, c.current) == C.EGL_FALSE {
		return eglError("showing a frame")
	}
	return nil
}
