package server

import (
	"os"
	"runtime"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/resources"
	"github.com/gpusrv/gpusrv/internal/wire"
	"github.com/gpusrv/gpusrv/protocol"
)

// account returns the statistics of memory and work.
func (c *conn) account() *protocol.Stats {
	var stats *protocol.Stats
	c.queue.call(func() {
		stats = c.store.Stats(c.client)
		stats.Counters.DrawCalls, stats.Counters.Frames = c.renderer.Calls(), c.frames
		c.addWork(stats)
	})
	c.hasher.Report(&stats.Counters)
	stats.Counters.Decodes = c.loader.decodes.Load()
	c.addPressStats(stats)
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

func placeOf(stats *protocol.Stats, kind resources.Kind) *protocol.KindPlaces {
	return &stats.Places[slices.IndexFunc(stats.Places, func(row protocol.KindPlaces) bool { return row.Kind == string(kind) })]
}

// addWork runs on the GPU's thread, so that no client in stats can have left.
func (s *service) addWork(stats *protocol.Stats) {
	conns := s.byID()
	s.gpu.mu.Lock()
	defer s.gpu.mu.Unlock()
	for i := range stats.Clients {
		row := &stats.Clients[i]
		of := conns[row.ID].share
		row.Frames, row.GPUNanos = of.frames, int64(of.total)
	}
	stats.Process.ClockNanos = monotonicNanos()
}

func monotonicNanos() int64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // every Linux has that clock
	return now.Nano()
}

func (c *conn) stats(seq uint64, _ *wire.GetStats) error {
	stats := c.account()
	descriptors, _ := os.ReadDir("/proc/self/fd") // without /proc the count is 0
	p := &stats.Process
	p.PID, p.Goroutines, p.Descriptors, p.HeapBytes = os.Getpid(), runtime.NumGoroutine(), len(descriptors), metric("/memory/classes/heap/objects:bytes")
	stats.Driver = c.driverStats(stats.Totals)
	c.reply(seq, (*wire.StatsReply)(stats), nil)
	return nil
}

func (c *conn) gc(seq uint64, _ *wire.GC) error {
	before := c.account().Totals.PhysicalBytes
	c.mergeNow(c.ctx)
	presses := c.allPresses()
	for _, p := range presses {
		p.Library.Trim()
		p.Pictures.Clear()
		p.Shapes.Clear()
	}
	c.queue.call(func() {
		for _, p := range presses {
			p.Atlas.Clear()
		}
		c.engine.EmptyCaches()
		c.store.EmptyCaches()
		c.trim(c.gpu.dev)
	})
	c.reply(seq, &wire.Collected{Bytes: max(before-c.account().Totals.PhysicalBytes, 0)}, nil)
	return nil
}
