package driver

import (
	"runtime/debug"
	"runtime/metrics"
	"time"

	"fyne.io/fyne/v2"

	"github.com/gpusrv/gpusrv/adapters/gpufyne/internal/tree"
)

const (
	sweepInterval = time.Second
	// lastSweepAfter is longer than the minute for which Fyne caches an unused renderer.
	lastSweepAfter = 65 * time.Second
)

// sweeper frees what an app no longer shows. It sweeps while windows change, again when they stop changing, and once
// more when Fyne's caches have expired. After that no timer runs.
type sweeper struct {
	timer   *time.Timer
	changed bool // something has changed since the last sweep
	idle    bool
	heap    heapGauge
}

// noteChange records that something has changed, and starts the sweeps if they have stopped.
func (d *Driver) noteChange() {
	t := &d.sweeper
	switch {
	case t.timer == nil:
		t.timer = time.AfterFunc(sweepInterval, func() { d.loop.Post(d.sweep) })
	case t.idle:
		t.timer.Reset(sweepInterval)
	default:
		t.changed = true
	}
	t.idle = false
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

	t := &d.sweeper
	if t.changed {
		t.changed = false
		t.timer.Reset(sweepInterval)
		return
	}
	d.index.Sweep(roots) // The index drops an object on the second sweep, and the next is a minute away.
	if t.heap.worthFreeing() || t.idle {
		go debug.FreeOSMemory()
	}
	if !t.idle {
		t.idle = true
		t.timer.Reset(lastSweepAfter)
	}
}

func (t *sweeper) stop() {
	if t.timer != nil {
		t.timer.Stop()
	}
}

// heapGauge keeps an app with small, regular changes, such as a clock, from collecting its whole heap after each one.
type heapGauge struct {
	allocated uint64 // the total allocated when worthFreeing last returned true
}

// worthFreeing reports whether the app has allocated an eighth of its live heap since it last returned true.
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
