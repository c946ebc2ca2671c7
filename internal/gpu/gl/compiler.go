package gl

// #cgo pkg-config: egl
// #define EGL_NO_X11
// #include <EGL/egl.h>
import "C"

import (
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

// Compiler is a device in a worker, which compiles shaders for the same device in a server.
type Compiler struct{ *device }

// OpenCompiler is like Open. The process must have no other device.
func OpenCompiler(choice string) (Compiler, error) {
	opened, err := Open(choice)
	if err != nil {
		return Compiler{}, err
	}
	d := opened.(*device)
	d.keepsBinaries = true
	return Compiler{d}, nil
}

// Binary returns a finished shader's binary, which is empty if the driver has no format for it.
func (Compiler) Binary(s *gpu.Shader) gpu.Binary {
	b := gpu.Binary{Data: make([]byte, programValue(s.ID, gl.PROGRAM_BINARY_LENGTH))}
	if len(b.Data) > 0 {
		var length int32
		gl.GetProgramBinary(s.ID, int32(len(b.Data)), &length, &b.Format, unsafe.Pointer(&b.Data[0]))
		b.Data = b.Data[:length]
	}
	return b
}

// Close returns once the driver's disk cache has all that was compiled. Mesa writes that in the background, and waits for
// it only when the display is terminated.
func (c Compiler) Close() {
	c.device.Close()
	C.eglTerminate(c.context.display)
}
