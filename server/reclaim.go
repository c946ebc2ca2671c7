package server

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/compute"
	"github.com/gpusrv/gpusrv/server/internal/gles"
	"github.com/gpusrv/gpusrv/server/internal/scene"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// trimmer gives memory back while the GPU's thread has no jobs. It belongs to that thread, and
// implements sched.Reclaimer.
type trimmer struct {
	dev      gpu.Device
	store    *resources.Store
	registry *scene.Registry
	engine   *compute.Engine
	opengl   *gles.Host

	collectedAt int64       // bytes that the process had allocated at the last collection
	heldPeak    int64       // the most that clients have held in the heap since Maintain asked for a collection
	collection  *time.Timer // runs that collection
}

// Maintain frees what the store no longer needs.
//
// The collector runs when the heap has grown, and freeing makes nothing grow. So Maintain asks for a
// collection when much of what clients held in the heap has gone, even if others keep the server busy.
func (r *trimmer) Maintain() {
	r.store.Maintain()
	r.store.ShrinkTables()

	const worthCollecting = 4 << 20
	held := r.store.HeapBytes() + r.registry.DraftBytes()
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
func (r *trimmer) Trim() {
	r.store.Trim()
	r.dev.Trim()

	const worthCollecting = 1 << 20
	if allocated := metric("/gc/heap/allocs:bytes"); allocated-r.collectedAt >= worthCollecting {
		r.collectedAt = allocated
		go freeHeap()
	}
}

func (r *trimmer) emptyCaches() {
	r.engine.EmptyCaches()
	r.opengl.EmptyCaches()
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

// quietFor is how long content goes unchanged, at least, before it is hashed
// again. It is long enough that something edited every frame never is.
const quietFor = 250 * time.Millisecond

// mergeLoop finds changed content that has become equal to other content.
type mergeLoop struct {
	changed chan struct{}
	pass    sync.Mutex // the store follows one pass at a time
	queue   *sched.Queue
	store   *resources.Store
	hasher  *resources.Hasher
}

func (m *mergeLoop) wake() { sched.Notify(m.changed) }

// run returns when ctx ends, and sleeps while nothing has changed.
func (m *mergeLoop) run(ctx context.Context) {
	var tick <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-m.changed:
			if tick == nil {
				tick = time.After(quietFor)
			}
		case <-tick:
			tick = nil
			if m.mergeQuiet(ctx, m.store.Age) {
				tick = time.After(quietFor)
			}
		}
	}
}

// mergeNow does not wait for content to be quiet.
func (m *mergeLoop) mergeNow(ctx context.Context) {
	m.mergeQuiet(ctx, m.store.AgeFully)
	m.mergeQuiet(ctx, m.store.AgeFully) // merging one texture can free the base of another to be merged
}

// mergeQuiet ages the changed content, and merges what is then due.
// It reports whether there was any changed content.
func (m *mergeLoop) mergeQuiet(ctx context.Context, age func() bool) (found bool) {
	m.pass.Lock()
	defer m.pass.Unlock()
	var work *resources.StaleLeaves
	m.queue.Call(func() {
		found = age()
		work = m.store.Rehash(nil)
	})
	for work != nil && ctx.Err() == nil {
		m.hasher.StaleLeaves(work)
		m.queue.Call(func() { work = m.store.Rehash(work) })
	}
	return found
}
