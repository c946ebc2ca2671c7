package server

import (
	"os"
	"runtime"

	"github.com/gpusrv/gpusrv/protocol"
)

func (c *conn) stats(seq uint64, _ *protocol.GetStats) error {
	var stats *protocol.Stats
	c.queue.call(func() {
		stats = c.store.Stats(c.client)
		stats.Counters.DrawCalls = c.renderer.Calls()
	})
	c.hasher.Report(&stats.Counters)
	stats.Counters.Decodes = c.loader.decodes.Load()

	descriptors, _ := os.ReadDir("/proc/self/fd") // without /proc the count is 0
	stats.Process = protocol.ProcessStats{
		PID: os.Getpid(), Goroutines: runtime.NumGoroutine(), Descriptors: len(descriptors), HeapBytes: metric("/memory/classes/heap/objects:bytes"),
	}
	c.reply(seq, stats, nil)
	return nil
}

func (c *conn) gc(seq uint64, _ *protocol.GC) error {
	var before, after int64
	c.queue.call(func() { before = c.store.Physical() })
	c.mergeNow(c.ctx)
	c.queue.call(func() {
		c.store.EmptyCaches()
		c.trim(c.gpu.dev)
		after = c.store.Physical()
	})
	c.reply(seq, &protocol.Collected{Bytes: max(before-after, 0)}, nil)
	return nil
}
