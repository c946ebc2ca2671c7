package server

import (
	"os"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/gpusrv/gpusrv/internal/daemon/worker"
	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/internal/tools/measure"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/compiler"
	"github.com/gpusrv/gpusrv/server/internal/glyph"
)

func observerHandlers() []handler[*conn] {
	return servedBy(func(c *conn) observer { return c.service.observer(&c.peer) },
		onQuery(observer.getStats),
		onQuery(observer.getMemInfo),
		onQuery(observer.listResources),
		onQuery(observer.getTrace),
		onQuery(observer.gc),
	)
}

// observer answers one viewer's questions about the server, with jobs that are charged to that
// viewer. A sandboxed viewer learns nothing of any other client.
type observer struct {
	viewer    *peer
	peerTable *peerTable
	store     *resources.Store
	hasher    *resources.Hasher
	library   *text.Library // the shared one
	decodes   *atomic.Int64
	gauge     memoryGauge
	mergeLoop *mergeLoop
	trimmer   *trimmer
	compiler  *compiler.Compiler
}

// stats returns the statistics of memory and work that the viewer may see.
func (o observer) stats() *protocol.Stats {
	var stats *protocol.Stats
	o.viewer.queue.Call(func() {
		if o.viewer.Sandboxed {
			stats = o.viewer.client.OwnStats()
		} else {
			stats = o.store.Stats(o.viewer.client)
		}
		o.peerTable.addCounts(stats, o.viewer)
	})
	if !o.viewer.Sandboxed {
		o.hasher.Report(&stats.Counters)
		stats.Counters.Decodes = o.decodes.Load()
		o.addWorkers(stats)
	}
	o.addTextStats(stats)
	stats.Totals.HostBytes = stats.Totals.PhysicalBytes - stats.Totals.DeviceBytes
	for name, k := range stats.Kinds {
		k.HostBytes = k.PhysicalBytes - k.DeviceBytes
		stats.Kinds[name] = k
	}
	t, cache := &stats.Totals, placeOf(stats, resources.RowCache)
	t.SavedBytes = t.LogicalBytes - t.IndexBytes - (t.PhysicalBytes - t.CachedBytes)
	device, host := t.DeviceBytes, t.HostBytes
	for _, row := range stats.Places {
		device, host = device-row.DeviceBytes, host-row.HostBytes
	}
	cache.DeviceBytes, cache.HostBytes = device, host
	return stats
}

// addTextStats adds what lies in host memory. Glyphs, layouts and tessellations can always be
// made again, so they count as cached, and so do fonts beyond those that clients have open.
// Only the viewer's own work is counted, and no figure is finer than a page.
func (o observer) addTextStats(stats *protocol.Stats) {
	add := func(kind resources.Kind, bytes int64, files int) {
		k := stats.Kinds[string(kind)]
		k.PhysicalBytes, k.Resources = k.PhysicalBytes+bytes, k.Resources+files
		stats.Kinds[string(kind)] = k
		stats.Totals.PhysicalBytes += bytes
		stats.Totals.CachedBytes += bytes
		placeOf(stats, kind).HostBytes += bytes
	}
	rasterizers, libraries := o.visibleRasterizers()
	// The size of all connections' glyphs together would tell which they have in common, so the
	// largest one's stands for it.
	glyphs := make(map[*resources.GlyphAtlas]int64)
	for _, p := range rasterizers {
		held := p.Stats()
		glyphs[p.Atlas] = max(glyphs[p.Atlas], held.GlyphBytes)
		add(resources.KindText, resources.WholePages(held.TextBytes), 0)
		add(resources.KindPath, resources.WholePages(held.ShapeBytes), 0)
		if p == o.viewer.rasterizer.Load() {
			stats.Counters.Shapings, stats.Counters.Tessellations = held.Shapings, held.Tessellations
		}
	}
	for _, bytes := range glyphs {
		add(resources.KindGlyph, resources.WholePages(bytes), 0)
	}
	var fonts int64
	for _, library := range libraries {
		held := library.Stats()
		add(resources.KindFont, held.FontBytes, held.Fonts)
		fonts += held.FontBytes
	}
	open := min(fonts, stats.Kinds[string(resources.KindFont)].LogicalBytes)
	stats.Totals.CachedBytes -= open
	placeOf(stats, resources.KindFont).HostBytes -= fonts - open
}

// addWorkers leaves out a worker that exits while it is measured.
func (o observer) addWorkers(stats *protocol.Stats) {
	var workers []worker.Status
	workers, stats.Counters.WorkerStarts = o.compiler.Status()
	stats.Workers = make([]protocol.WorkerStats, 0, len(workers))
	for _, w := range workers {
		if bytes, err := measure.Proportional(w.PID); err == nil {
			stats.Workers = append(stats.Workers, protocol.WorkerStats{Kind: w.Kind, PID: w.PID, Busy: w.Busy, MemoryBytes: roundedUp(bytes)})
		}
	}
}

func placeOf(stats *protocol.Stats, kind resources.Kind) *protocol.KindPlaces {
	return &stats.Places[slices.IndexFunc(stats.Places, func(row protocol.KindPlaces) bool { return row.Kind == string(kind) })]
}

// memoryGauge reads what the kernel or the driver says of the server's memory.
type memoryGauge struct {
	software bool
	drm      measure.DRMFiles
	wholeGPU func() int64 // on the GPU's thread; or nil
}

// driverStats returns nil if neither the kernel nor the driver gives a figure.
func (o observer) driverStats(ours protocol.Totals) *protocol.DriverStats {
	g, d := o.gauge, protocol.DriverStats{AccountedBytes: ours.DeviceBytes}
	if g.software {
		d.Source, d.Bytes, d.AccountedBytes = "process", roundedUp(measure.Resident()), ours.PhysicalBytes
	} else {
		d.Source, d.Bytes = string(measure.FromDRM), g.drm.Used()
		if d.Bytes == 0 && g.wholeGPU != nil {
			o.viewer.queue.Call(func() { d.Source, d.Bytes = "gl-memory-info", g.wholeGPU() })
		}
	}
	d.UnaccountedBytes = d.Bytes - d.AccountedBytes
	if d.Bytes <= 0 {
		return nil
	}
	return &d
}

// roundedUp makes a figure of the server's own memory too coarse to give the length of a text.
func roundedUp(bytes int64) int64 {
	const step = 1 << 20
	return (bytes + step - 1) / step * step
}

func (o observer) getStats(*wire.GetStats) (*protocol.Stats, error) {
	stats := o.stats()
	if !o.viewer.Sandboxed {
		descriptors, _ := os.ReadDir("/proc/self/fd") // without /proc the count is 0
		p := &stats.Process
		p.PID, p.Goroutines, p.Descriptors = os.Getpid(), runtime.NumGoroutine(), len(descriptors)
		p.HeapBytes = roundedUp(metric("/memory/classes/heap/objects:bytes"))
		stats.Driver = o.driverStats(stats.Totals)
	}
	return stats, nil
}

// getMemInfo waits for its job, so that a client that reads nothing cannot have a queue full of long replies made.
func (o observer) getMemInfo(*wire.GetMemInfo) (info *protocol.MemInfo, _ error) {
	o.viewer.queue.Call(func() { info = o.viewer.client.MemInfo() })
	return info, nil
}

func (o observer) getTrace(m *wire.GetTrace) (*protocol.Trace, error) {
	if o.viewer.Sandboxed {
		return nil, errSandboxed("trace the server")
	}
	if m.Stop {
		defer o.viewer.account.StopTrace()
	}
	return o.viewer.account.TakeTrace(resources.MinSharedBytes) // the size of a small picture of text is its width
}

// visibleRasterizers returns those of the clients that the viewer sees, and each of their libraries once.
func (o observer) visibleRasterizers() (rasterizers []*glyph.Rasterizer, libraries []*text.Library) {
	if !o.viewer.Sandboxed {
		libraries = append(libraries, o.library)
	}
	for _, p := range o.peerTable.visibleTo(o.viewer) {
		if r := p.rasterizer.Load(); r != nil {
			rasterizers = append(rasterizers, r)
			if r.Library != o.library {
				libraries = append(libraries, r.Library)
			}
		}
	}
	return rasterizers, libraries
}

// gc empties every cache or, for a sandboxed client, its own, and reports what that has freed.
func (o observer) gc(*wire.GC) (*wire.Collected, error) {
	before := o.stats().Totals.PhysicalBytes
	rasterizers, libraries := o.visibleRasterizers()
	for _, r := range rasterizers {
		r.Clear()
	}
	for _, library := range libraries {
		library.Trim()
	}
	if !o.viewer.Sandboxed {
		o.mergeLoop.mergeNow(o.viewer.account.Context())
		o.viewer.queue.Call(o.trimmer.emptyCaches)
		o.compiler.EndIdle()
	}
	return &wire.Collected{Bytes: max(before-o.stats().Totals.PhysicalBytes, 0)}, nil
}
