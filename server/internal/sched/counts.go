package sched

import (
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol"
)

// An application draws a frame for each key or click, so the times of its frames are those of
// its input. For typingLasts after either, other clients see its counts of work change at most
// once in typingResolution, and its work is left out of their traces.
const (
	typingLasts      = 2 * time.Second
	typingResolution = 450 * time.Millisecond // just under the period of gpusrv stats
)

// Counts is the work that an account has had done.
type Counts struct {
	Frames       int64 // in windows or not
	WindowFrames int64
	DrawCalls    int64 // but for RunCalls
	RunCalls     int64 // draw calls of text and shapes, which other clients are not told
	GPUTime      time.Duration
}

// counter keeps an account's counts, and what other clients were last told of them.
type counter struct {
	exact, public Counts
	publishedAt   int64
	typingUntil   atomic.Int64 // in MonotonicNanos
}

func (c *counter) typing(now int64) bool { return now < c.typingUntil.Load() }

// MonotonicNanos reads a clock that all processes have in common.
func MonotonicNanos() int64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // every Linux has that clock
	return now.Nano()
}

// NoteInput records that a key or a click has gone to the client.
func (a *Account) NoteInput() { a.counts.typingUntil.Store(MonotonicNanos() + int64(typingLasts)) }

// Counts returns the exact counts, which only the client itself may see.
func (a *Account) Counts() Counts {
	a.scheduler.mu.Lock()
	defer a.scheduler.mu.Unlock()
	return a.counts.exact
}

// PublicCounts returns the counts as other clients may know them at a time in MonotonicNanos.
func (a *Account) PublicCounts(now int64) Counts {
	a.scheduler.mu.Lock()
	defer a.scheduler.mu.Unlock()
	if c := &a.counts; !c.typing(now) || now-c.publishedAt >= int64(typingResolution) {
		c.public, c.publishedAt = c.exact, now
		c.public.RunCalls = 0
	}
	return a.counts.public
}

// CountCalls adds the draw calls of one list: all of them, and those of text and shapes.
func (a *Account) CountCalls(all, runs int64) {
	a.scheduler.mu.Lock()
	defer a.scheduler.mu.Unlock()
	a.counts.exact.DrawCalls += all - runs
	a.counts.exact.RunCalls += runs
}

// CountFrame adds a frame to the counts, and to the trace if there is one.
func (a *Account) CountFrame(inWindow bool) {
	a.scheduler.mu.Lock()
	defer a.scheduler.mu.Unlock()
	a.counts.exact.Frames++
	if inWindow {
		a.counts.exact.WindowFrames++
	}
	if trace := a.scheduler.trace; trace != nil {
		trace.add(a, protocol.TraceEvent{Track: protocol.TrackFrames}, time.Now())
	}
}
