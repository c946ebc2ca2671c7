// Package plain has the baselines, which are written directly on go-gl. They use gpusrv's code only to create a context
// and to compile programs.
package plain

import (
	"image"
	"runtime"
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/bench/internal/work"
	"github.com/gpusrv/gpusrv/internal/gpu"
	device "github.com/gpusrv/gpusrv/internal/gpu/gl"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// Open gives the calling goroutine a context until t ends.
func Open(t work.T) gpu.Device {
	runtime.LockOSThread()
	dev := check.Must(device.Open(""))
	t.Cleanup(func() {
		check.OK(t, dev.Err())
		dev.Close()
		runtime.UnlockOSThread()
	})
	gl.Disable(gl.SCISSOR_TEST)
	gl.ActiveTexture(gl.TEXTURE0)
	gl.BindBuffer(gl.PIXEL_UNPACK_BUFFER, 0)
	return dev
}

// OpenFrame is Open, with a frame to draw into that clears to white.
func OpenFrame(t work.T) gpu.Device {
	dev := Open(t)
	var framebuffer uint32
	gl.GenFramebuffers(1, &framebuffer)
	gl.BindFramebuffer(gl.FRAMEBUFFER, framebuffer)
	gl.FramebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, Texture(image.Pt(work.FrameWidth, work.FrameHeight), gl.NEAREST), 0)
	gl.Viewport(0, 0, work.FrameWidth, work.FrameHeight)
	gl.ClearColor(1, 1, 1, 1)
	return dev
}

// ReadFrame returns what has been drawn.
func ReadFrame() *image.RGBA {
	m := image.NewRGBA(image.Rect(0, 0, work.FrameWidth, work.FrameHeight))
	gl.ReadPixels(0, 0, work.FrameWidth, work.FrameHeight, gl.RGBA, gl.UNSIGNED_BYTE, gl.Ptr(m.Pix))
	return m
}

// Texture creates an RGBA8 texture, and leaves it bound.
func Texture(size image.Point, filter int32) (id uint32) {
	gl.GenTextures(1, &id)
	gl.BindTexture(gl.TEXTURE_2D, id)
	gl.TexStorage2D(gl.TEXTURE_2D, 1, gl.RGBA8, int32(size.X), int32(size.Y))
	gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, filter)
	gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, filter)
	return id
}

// Upload fills the bound texture.
func Upload(size image.Point, pix unsafe.Pointer) {
	gl.TexSubImage2D(gl.TEXTURE_2D, 0, 0, 0, int32(size.X), int32(size.Y), gl.RGBA, gl.UNSIGNED_BYTE, pix)
}
