package server

import (
	"os"
	"runtime"

	"github.com/gpusrv/gpusrv/protocol"
)

// account returns the statistics of memory and work.
func (c *conn) account() *protocol.Stats {
	var stats *protocol.Stats
	c.queue.call(func() {
		stats = c.store.Stats(c.client)
		stats.Counters.DrawCalls, stats.Counters.Frames = c.renderer.Calls(), c.frames
	})
	c.hasher.Report(&stats.Counters)
	stats.Counters.Decodes = c.loader.decodes.Load()
	c.addPressStats(stats)
	stats.Totals.HostBytes = stats.Totals.PhysicalBytes - stats.Totals.DeviceBytes
	for name, k := range stats.Kinds {
		k.HostBytes = k.PhysicalBytes - k.DeviceBytes
		stats.Kinds[name] = k
	}
	return stats
}

func (c *conn) stats(seq uint64, _ *protocol.GetStats) error {
	stats := c.account()
	descriptors, _ := os.ReadDir("/proc/self/fd") // without /proc the count is 0
	stats.Process = protocol.ProcessStats{
		PID: os.Getpid(), Goroutines: runtime.NumGoroutine(), Descriptors: len(descriptors), HeapBytes: metric("/memory/classes/heap/objects:bytes"),
	}
	c.reply(seq, stats, nil)
	return nil
}

func (c *conn) gc(seq uint64, _ *protocol.GC) error {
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
	c.reply(seq, &protocol.Collected{Bytes: max(before-c.account().Totals.PhysicalBytes, 0)}, nil)
	return nil
}
