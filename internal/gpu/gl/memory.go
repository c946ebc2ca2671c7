package gl

import (
	"slices"
	"strings"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

// queryMemory returns gpu.Info's Memory and SharedMemory.
func queryMemory(renderer string, extensions []string) (dedicated, shared int64) {
	const (
		dedicatedKiB = 0x9047 // GPU_MEMORY_INFO_DEDICATED_VIDMEM_NVX
		totalKiB     = 0x9048 // GPU_MEMORY_INFO_TOTAL_AVAILABLE_MEMORY_NVX; Mesa adds the system's memory that the GPU can map
		freeKiB      = 0x87fc // TEXTURE_FREE_MEMORY_ATI: four numbers, of which the first is video memory and the third the system's
	)
	switch {
	case slices.Contains(extensions, "GL_NVX_gpu_memory_info"):
		dedicated = int64(getInteger(dedicatedKiB)) << 10
		shared = int64(getInteger(totalKiB))<<10 - dedicated
	case slices.Contains(extensions, "GL_ATI_meminfo"):
		var free [4]int32
		gl.GetIntegerv(freeKiB, &free[0])
		dedicated, shared = int64(free[0])<<10, int64(free[2])<<10
	}
	if !isIntegrated(renderer, dedicated, shared) {
		return dedicated, 0
	}
	return dedicated, shared
}

// apuChips are radeonsi's names for AMD's integrated GPUs, whose video memory is only a carve-out of the system's.
const apuChips = "kaveri kabini mullins carrizo stoney raven renoir vangogh yellow_carp rembrandt raphael mendocino phoenix gfx1036 gfx1037 gfx1103 gfx115"

// isIntegrated has only the name and the sizes to go by, since Mesa reports shared memory for a card too. No card
// that runs OpenGL 4.3 well has as little as the usual carve-out, and Intel's integrated GPUs report none.
func isIntegrated(renderer string, dedicated, shared int64) bool {
	const usualCarveOut = 512 << 20
	name := strings.ToLower(renderer)
	return shared > 0 && (dedicated <= usualCarveOut || slices.ContainsFunc(strings.Fields(apuChips), func(chip string) bool { return strings.Contains(name, chip) }))
}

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
