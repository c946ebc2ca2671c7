package server

import (
	"os"
	"runtime"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// account returns the statistics of memory and work that c may see.
func (c *conn) account() *protocol.Stats {
	var stats *protocol.Stats
	c.queue.call(func() {
		if c.sandboxed {
			stats = c.client.OwnStats()
		} else {
			stats = c.store.Stats(c.client)
		}
		c.addActivity(stats)
	})
	if !c.sandboxed {
		c.hasher.Report(&stats.Counters)
		stats.Counters.Decodes = c.loader.decodes.Load()
	}
	c.addTextStats(stats)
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
// Only c's own work is counted, and no figure is finer than a page.
func (c *conn) addTextStats(stats *protocol.Stats) {
	add := func(kind resources.Kind, bytes int64, files int) {
		k := stats.Kinds[string(kind)]
		k.PhysicalBytes, k.Resources = k.PhysicalBytes+bytes, k.Resources+files
		stats.Kinds[string(kind)] = k
		stats.Totals.PhysicalBytes += bytes
		stats.Totals.CachedBytes += bytes
		placeOf(stats, kind).HostBytes += bytes
	}
	rasterizers, libraries := c.visibleRasterizers()
	// The size of all connections' glyphs together would tell which they have in common, so the
	// largest one's stands for it.
	glyphs := make(map[*resources.GlyphAtlas]int64)
	for _, p := range rasterizers {
		held := p.Stats()
		glyphs[p.Atlas] = max(glyphs[p.Atlas], held.GlyphBytes)
		add(resources.KindText, resources.WholePages(held.TextBytes), 0)
		add(resources.KindPath, resources.WholePages(held.ShapeBytes), 0)
		if p == c.ownRasterizer {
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

func placeOf(stats *protocol.Stats, kind resources.Kind) *protocol.KindPlaces {
	return &stats.Places[slices.IndexFunc(stats.Places, func(row protocol.KindPlaces) bool { return row.Kind == string(kind) })]
}

func monotonicNanos() int64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // every Linux has that clock
	return now.Nano()
}

func (c *conn) stats(seq uint64, _ *wire.GetStats) error {
	stats := c.account()
	if !c.sandboxed {
		descriptors, _ := os.ReadDir("/proc/self/fd") // without /proc the count is 0
		p := &stats.Process
		p.PID, p.Goroutines, p.Descriptors = os.Getpid(), runtime.NumGoroutine(), len(descriptors)
		p.HeapBytes = roundedUp(metric("/memory/classes/heap/objects:bytes"))
		stats.Driver = c.driverStats(stats.Totals)
	}
	c.reply(seq, stats, nil)
	return nil
}

// gc empties every cache or, for a sandboxed client, its own.
func (c *conn) gc(seq uint64, _ *wire.GC) error {
	before := c.account().Totals.PhysicalBytes
	rasterizers, libraries := c.visibleRasterizers()
	for _, p := range rasterizers {
		p.Clear()
	}
	for _, library := range libraries {
		library.Trim()
	}
	if !c.sandboxed {
		c.mergeNow(c.ctx)
		c.queue.call(func() {
			c.engine.EmptyCaches()
			c.store.EmptyCaches()
			c.trim(c.gpu.dev)
		})
	}
	c.reply(seq, &wire.Collected{Bytes: max(before-c.account().Totals.PhysicalBytes, 0)}, nil)
	return nil
}
