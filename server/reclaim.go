package server

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

// tidy runs on the GPU's thread whenever that has no jobs left.
//
// The collector runs when the heap has grown, and freeing makes nothing grow. So tidy asks for a
// collection when much of what clients held in the heap has gone, even if others keep the server busy.
func (s *service) tidy() {
	s.store.Tidy()
	s.store.ShrinkTables()

	const worthCollecting = 4 << 20
	held := s.store.HeapBytes() + s.stage.DraftBytes()
	s.heldPeak = max(s.heldPeak, held)
	if s.heldPeak-held < max(worthCollecting, s.heldPeak/4) {
		return
	}
	s.heldPeak = held
	// The delay lets the rest go too, and makes one collection of a series of releases.
	if s.collection == nil {
		s.collection = time.AfterFunc(idleAfter, freeHeap)
	}
	s.collection.Reset(idleAfter)
}

// trim gives memory back, on the GPU's thread, when the server has gone idle.
func (s *service) trim(dev gpu.Device) {
	s.store.Trim()
	dev.Trim()

	const worthCollecting = 1 << 20
	if allocated := metric("/gc/heap/allocs:bytes"); allocated-s.collectedAt >= worthCollecting {
		s.collectedAt = allocated
		go freeHeap()
	}
}

func freeHeap() {
	runtime.GC() // a pool lets go at the second collection
	debug.FreeOSMemory()
}

func metric(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
