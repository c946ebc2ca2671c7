package gl

import (
	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

// MemoryGauge returns a function that reads how much of the GPU's memory all programs use, or nil if the driver cannot
// tell. Both must be called on the device's thread.
func MemoryGauge(info gpu.Info) func() int64 {
	const availableKiB = 0x9049 // GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX
	for i := range uint32(getInteger(gl.NUM_EXTENSIONS)) {
		if !info.Software && gl.GoStr(gl.GetStringi(gl.EXTENSIONS, i)) == "GL_NVX_gpu_memory_info" {
			return func() int64 { return info.Memory - int64(getInteger(availableKiB))<<10 }
		}
	}
	return nil
}
