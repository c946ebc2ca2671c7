package driver

import (
	"runtime/debug"
	"runtime/metrics"
	"time"

	"fyne.io/fyne/v2"

	"github.com/gpusrv/gpusrv/adapters/gpufyne/internal/tree"
)

const (
	sweepEvery = time.Second
	// lastSweepAfter is past the minute for which Fyne keeps a renderer that is not used.
	lastSweepAfter = 65 * time.Second
)

// tidier gives back what an app no longer shows. It sweeps while windows change, when they have
// come to rest, and once more when Fyne's caches have expired; after that no timer runs.
type tidier struct {
	timer   *time.Timer
	stirred bool // since the last sweep
	resting bool
	heap    heapGauge
}

// stir notes that something has changed.
func (d *Driver) stir() {
	t := &d.tidy
	switch {
	case t.timer == nil:
		t.timer = time.AfterFunc(sweepEvery, func() { d.loop.Post(d.sweep) })
	case t.resting:
		t.timer.Reset(sweepEvery)
	default:
		t.stirred = true
	}
	t.resting = false
}

func (d *Driver) sweep() {
	var roots []fyne.CanvasObject
	for _, w := range d.windows {
		roots = append(roots, w.canvas.roots()...)
		w.canvas.painter.Sweep()
	}
	d.index.Sweep(roots)
	tree.Expire()
	d.fonts.Trim()

	t := &d.tidy
	if t.stirred {
		t.stirred = false
		t.timer.Reset(sweepEvery)
		return
	}
	d.index.Sweep(roots) // what has gone gets no second chance, since the next sweep is far off
	if t.heap.worthFreeing() || t.resting {
		go debug.FreeOSMemory()
	}
	if !t.resting {
		t.resting = true
		t.timer.Reset(lastSweepAfter)
	}
}

func (t *tidier) stop() {
	if t.timer != nil {
		t.timer.Stop()
	}
}

// heapGauge spares an app that changes a little now and then, such as a clock, a collection of
// its whole heap after each change.
type heapGauge struct {
	allocated uint64 // in all, when it was last worth it
}

// worthFreeing reports whether the app has allocated an eighth of its live heap since the last yes.
func (g *heapGauge) worthFreeing() bool {
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	allocated, live := samples[0].Value.Uint64(), samples[1].Value.Uint64()
	if allocated-g.allocated < live/8 {
		return false
	}
	g.allocated = allocated
	return true
}
