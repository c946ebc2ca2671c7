package server

import (
	"sync/atomic"
	"time"

	"github.com/gpusrv/gpusrv/protocol"
)

// An application draws a frame for each key or click, so the times of its frames are those of
// its input. For typingLasts after either, other clients see its counts of work change at most
// once in typingResolution, and its work is left out of their traces.
const (
	typingLasts      = 2 * time.Second
	typingResolution = 450 * time.Millisecond // just under the period of gpusrv stats
)

// activity counts one client's work. The scheduler's mu guards it, but for typingUntil.
type activity struct {
	workCounts
	runCalls int64 // draw calls of text and shapes, which only the client itself is told

	typingUntil atomic.Int64 // in monotonicNanos
	shown       workCounts   // what other clients were last told
	shownAt     int64
}

type workCounts struct {
	frames, windowFrames int64 // the first has the second in it
	drawCalls            int64 // but for runCalls
	gpuTime              time.Duration
}

// noteInput is for any goroutine.
func (a *activity) noteInput() { a.typingUntil.Store(monotonicNanos() + int64(typingLasts)) }

func (a *activity) typing(now int64) bool { return now < a.typingUntil.Load() }

// seenByOthers returns the counts as other clients may know them.
func (a *activity) seenByOthers(now int64) workCounts {
	if !a.typing(now) || now-a.shownAt >= int64(typingResolution) {
		a.shown, a.shownAt = a.workCounts, now
	}
	return a.shown
}

// countCalls adds the draw calls of one list.
func (s *scheduler) countCalls(of *share, all, runs int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	of.drawCalls += all - runs
	of.runCalls += runs
}

// countFrame is for any goroutine.
func (s *scheduler) countFrame(of *share, inWindow bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	of.frames++
	if inWindow {
		of.windowFrames++
	}
	if s.recording != nil {
		s.recording.add(of, protocol.TraceEvent{Track: protocol.TrackFrames}, time.Now())
	}
}

// addActivity adds the work of each client that c can see. It runs on the GPU's thread, so that
// no client in stats can have left.
func (c *conn) addActivity(stats *protocol.Stats) {
	now, seen := monotonicNanos(), make(map[uint64]workCounts)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.gpu.mu.Lock()
	defer c.gpu.mu.Unlock()
	if !c.sandboxed {
		stats.Counters.Frames, stats.Counters.DrawCalls = c.departed.windowFrames, c.departed.drawCalls
	}
	for other := range c.greeted {
		var counts workCounts
		if other == c {
			counts = c.share.workCounts
			counts.drawCalls += c.share.runCalls
		} else if !c.sandboxed {
			counts = other.share.seenByOthers(now)
		}
		seen[other.client.ID] = counts
		stats.Counters.Frames += counts.windowFrames
		stats.Counters.DrawCalls += counts.drawCalls
	}
	for i := range stats.Clients {
		row := &stats.Clients[i]
		row.Frames, row.GPUNanos = seen[row.ID].frames, int64(seen[row.ID].gpuTime)
	}
	stats.Process.ClockNanos = now
}
