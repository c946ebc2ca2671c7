package server

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/gpusrv/gpusrv/internal/driver"
)

// trim gives memory back, on the GPU's thread, when the server has gone idle.
func (s *service) trim(dev driver.Device) {
	s.store.Trim()
	dev.Trim()

	const worthCollecting = 1 << 20
	if allocated := metric("/gc/heap/allocs:bytes"); allocated-s.collectedAt >= worthCollecting {
		s.collectedAt = allocated
		go func() {
			runtime.GC() // a pool lets go at the second collection
			debug.FreeOSMemory()
		}()
	}
}

func metric(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
