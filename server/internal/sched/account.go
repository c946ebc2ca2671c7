package sched

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/daemon/blame"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	// credit is how far behind the busy accounts one that has been idle starts. A frame that
	// takes less than this runs in one go.
	credit = 32 * time.Millisecond
	// bulkPenalty is added to the time of an account whose next job is bulk. It puts frames first,
	// and yet starves nobody: the account gets the same time in the long run.
	bulkPenalty = credit / 2
	// Some work cannot be cut up, such as one call with a client's own shader. Other clients could
	// not make that time up, since they wait for each frame. So after an overrun the account rests
	// for its lead on them, or until they have been idle for restEndsAfter.
	overrun       = 8 * Slice
	restEndsAfter = 50 * time.Millisecond
)

// Client describes the owner of an account. The zero value stands for the server itself.
type Client struct {
	protocol.TraceClient
	Private bool // a trace shows only its times
	// Socket is polled after each slice. A connection cannot notice that its client has gone while
	// it waits for room in a queue.
	Socket interface{ HungUp() bool }

	// OnOffload, if set, is called with 1 when a job begins a WaitFor or a PauseFor, and with -1 when that ends.
	OnOffload func(step int)

	App      blame.App
	Label    func(wire.Handle) string // may be nil
	Suspects []gpu.ProgramKey         // the programs that always run alone
}

// Account is one client's time on the GPU, over all of its queues.
type Account struct {
	scheduler *Scheduler
	client    Client
	ctx       context.Context
	cancel    context.CancelFunc
	detached  sync.WaitGroup

	// The scheduler's mu guards these.
	counts    counter
	spent     time.Duration // its GPUTime, but never far below the scheduler's clock
	paused    *Queue        // whose job is in Pause, if any
	restUntil time.Time
}

// NewAccount returns an account that is abandoned when ctx ends, if not before.
func (s *Scheduler) NewAccount(ctx context.Context, client Client) *Account {
	a := &Account{scheduler: s, client: client}
	a.ctx, a.cancel = context.WithCancel(ctx)
	return a
}

// Context ends when the account is abandoned.
func (a *Account) Context() context.Context { return a.ctx }

// Abandon says that nobody will see the account's results. Its jobs still run, and may end early.
func (a *Account) Abandon() { a.cancel() }

// Abandoned reports whether the account has been abandoned.
func (a *Account) Abandoned() bool { return a.ctx.Err() != nil }

// PollSocket abandons the account if its client has hung up.
func (a *Account) PollSocket() {
	if a.client.Socket != nil && a.client.Socket.HungUp() {
		a.Abandon()
	}
}

// WaitForDetached waits until the jobs that have detached have finished.
func (a *Account) WaitForDetached() { a.detached.Wait() }

// charge adds a stretch of time to an account. The caller holds mu.
func (s *Scheduler) charge(a *Account, took time.Duration, now time.Time) {
	a.counts.exact.GPUTime += took
	a.spent += took
	if took < overrun {
		return
	}
	for _, q := range s.ready {
		if until := now.Add(min(a.spent-q.account.spent-credit, took)); until.After(a.restUntil) {
			a.restUntil, s.lastUsed = until, now
		}
	}
}

// rank is lowest for the queue that goes next.
func (q *Queue) rank() time.Duration {
	if q.jobs[0].Bulk {
		return q.account.spent + bulkPenalty
	}
	return q.account.spent
}

// choose returns the index of the ready queue that goes next or, with none, -1 and when to
// choose again, if ever. The open slice's account keeps its turn. The caller holds mu.
func (s *Scheduler) choose(now time.Time) (best int, later time.Time) {
	best = -1
	for i, q := range s.ready {
		switch a := q.account; {
		case a.paused != nil && a.paused != q:
		case now.Before(a.restUntil) && now.Sub(s.lastUsed) < restEndsAfter:
			if later.IsZero() {
				later = s.lastUsed.Add(restEndsAfter)
			}
			if a.restUntil.Before(later) {
				later = a.restUntil
			}
		case a == s.open.account && s.keepsTurn:
			return i, time.Time{}
		case best < 0 || q.rank() < s.ready[best].rank():
			best = i
		}
	}
	return best, later
}

// contended reports whether another account has a job that would go before more of q's.
func (s *Scheduler) contended(q *Queue, now time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.progress++
	s.clock = max(s.clock, q.account.spent)
	resting := now.Before(q.account.restUntil)
	for _, other := range s.ready {
		if other.account != q.account && (resting || other.rank() <= q.rank()) {
			return true
		}
	}
	return false
}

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
