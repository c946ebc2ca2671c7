package server

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/compute"
	"github.com/gpusrv/gpusrv/server/internal/scene"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// reclaimer gives memory back while the GPU's thread has no jobs. It belongs to that thread, and
// implements sched.Reclaimer.
type reclaimer struct {
	dev    gpu.Device
	store  *resources.Store
	stage  *scene.Stage
	engine *compute.Engine

	collectedAt int64       // bytes that the process had allocated at the last collection
	heldPeak    int64       // the most that clients have held in the heap since Tidy asked for a collection
	collection  *time.Timer // runs that collection
}

// Tidy frees what the store no longer needs.
//
// The collector runs when the heap has grown, and freeing makes nothing grow. So Tidy asks for a
// collection when much of what clients held in the heap has gone, even if others keep the server busy.
func (r *reclaimer) Tidy() {
	r.store.Tidy()
	r.store.ShrinkTables()

	const worthCollecting = 4 << 20
	held := r.store.HeapBytes() + r.stage.DraftBytes()
	r.heldPeak = max(r.heldPeak, held)
	if r.heldPeak-held < max(worthCollecting, r.heldPeak/4) {
		return
	}
	r.heldPeak = held
	// The delay lets the rest go too, and makes one collection of a series of releases.
	if r.collection == nil {
		r.collection = time.AfterFunc(sched.IdleAfter, freeHeap)
	}
	r.collection.Reset(sched.IdleAfter)
}

// Trim frees working memory.
func (r *reclaimer) Trim() {
	r.store.Trim()
	r.dev.Trim()

	const worthCollecting = 1 << 20
	if allocated := metric("/gc/heap/allocs:bytes"); allocated-r.collectedAt >= worthCollecting {
		r.collectedAt = allocated
		go freeHeap()
	}
}

func (r *reclaimer) emptyCaches() {
	r.engine.EmptyCaches()
	r.store.EmptyCaches()
	r.Trim()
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
