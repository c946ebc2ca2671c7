package gl

import (
	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

// MemoryGauge returns a way to read how much of the GPU's memory all programs use, or nil if
// the driver does not say. Both belong to the device's thread.
func MemoryGauge(info gpu.Info) func() int64 {
	const availableKiB = 0x9049 // GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX
	for i := range uint32(integer(gl.NUM_EXTENSIONS)) {
		if !info.Software && gl.GoStr(gl.GetStringi(gl.EXTENSIONS, i)) == "GL_NVX_gpu_memory_info" {
			return func() int64 { return info.Memory - int64(integer(availableKiB))<<10 }
		}
	}
	return nil
}
