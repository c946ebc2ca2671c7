// Package sched runs the jobs of many clients on the one thread that may call the GPU.
//
// Each client has an Account, and posts each Job to one of that account's queues. The account
// that has had the least time goes next, for a slice of a few milliseconds. Every job runs on a
// coroutine, so it is straight-line code that suspends itself: see Pause, Wait and Detach.
//
// A GPU runs what it is given to the end, and says how long that took only afterwards. So
// a job estimates the size of its work in some unit, and a Rate turns that into time. Each
// slice is then measured, and the rates that it used are corrected.
//
//	for len(work) > 0 {
//		if meter.Due() {
//			// let go of all that another client's work can move
//			meter.Pause()
//		}
//		n := min(len(work), meter.Room(rate))
//		meter.Spend(rate, n)
//		// issue n of it
//	}
//
// The package knows nothing of sockets, requests or content.
package sched

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpusrv/gpusrv/internal/daemon/blame"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// IdleAfter is how long the thread has no work before it gives memory back.
const IdleAfter = 400 * time.Millisecond

// Device is the part of a gpu.Device that the scheduler uses.
type Device interface {
	Fence() gpu.Fence
	Wait(gpu.Fence, time.Duration) bool
	Err() error
	Close()
}

// Reclaimer frees memory, on the thread, while no job is ready.
type Reclaimer interface {
	Maintain() // whenever the thread runs out of jobs
	Trim()     // when it has had none for IdleAfter
}

// Scheduler owns the device's thread, which sleeps when there is nothing to do.
type Scheduler struct {
	wake     chan struct{}
	awoken   chan struct{} // tells the watchdog that dormant has become false
	failures chan Failure
	handled  <-chan struct{}
	hung     chan struct{}
	stopped  chan struct{}
	sleeping atomic.Bool // the thread waits for work, with a timer
	dormant  atomic.Bool // the thread waits for work, with no timer

	// Only the thread uses these.
	dev          Device
	meter        *Meter
	transferRate Rate
	spare        []slice       // that have ended, for their memory
	pendingAt    time.Time     // when a fence was last seen not to have passed
	passedAfter  time.Time     // pendingAt, as it was when the last slice ended
	turnBegan    time.Time     // when the turn last went to another account
	keepsTurn    bool          // the open slice has begun, and is not over
	job          Job           // that is running
	free         *coroutine    // or nil
	record       *blame.Record // says what is running, at every moment
	isolates     bool          // new and suspected shaders run alone
	alone        *Rate         // of the shader that is running alone, or nil

	// The thread alone changes all of these but ready, closing and trace, so it reads them without mu.
	mu       sync.Mutex
	ready    []*Queue // whose first job can run
	closing  bool
	running  *Queue
	open     slice
	issued   []slice       // oldest first
	passed   time.Time     // when the last slice ended
	clock    time.Duration // the time that the busy accounts have had
	lastUsed time.Time     // by an account that is not resting
	trace    *traceBuffer  // or nil
	progress uint64        // rises unless the thread is stuck in a call
}

// New returns a scheduler that has not started. After it has sent a Failure it waits until
// handled is closed, so that no job reports the failure to a client first.
func New(handled <-chan struct{}) *Scheduler {
	s := &Scheduler{
		wake: make(chan struct{}, 1), awoken: make(chan struct{}, 1), failures: make(chan Failure), handled: handled,
		hung: make(chan struct{}), stopped: make(chan struct{}), transferRate: NewRate(1), record: new(blame.Record),
	}
	s.meter = NewMeter(s)
	return s
}

// Meter returns the meter that jobs count their work with.
func (s *Scheduler) Meter() *Meter { return s.meter }

// Start starts the thread, calls open on it, and returns open's error.
func (s *Scheduler) Start(open func() (Device, Reclaimer, error)) error {
	opened := make(chan error)
	go func() {
		defer close(s.stopped)
		runtime.LockOSThread() // for good: the thread ends with the context
		dev, memory, err := open()
		s.dev = dev
		opened <- err
		if err == nil {
			defer dev.Close()
			defer s.setFree(nil)
			s.loop(memory)
		}
	}()
	return <-opened
}

func (s *Scheduler) loop(memory Reclaimer) {
	timer := time.NewTimer(IdleAfter)
	defer timer.Stop()
	for {
		now := time.Now()
		if s.keepsTurn && s.meter.Spent(now) {
			s.closeSlice(now, nil)
		}
		q, idle := s.next(now)
		switch {
		case q != nil:
			s.run(q, now)
			s.passFences(0)
		case idle.turnEnds:
			s.closeSlice(now, nil)
		case len(s.issued) > 0:
			s.passFences(s.pollInterval())
		case !idle.until.IsZero():
			s.sleep(timer, idle.until.Sub(now))
		case idle.closing:
			return
		default:
			memory.Maintain()
			if !s.sleep(timer, IdleAfter) {
				for s.closeSlice(time.Now(), nil); len(s.issued) > 0; {
					s.passFences(s.pollInterval())
				}
				memory.Trim()
				s.checkLoss(s.dev.Err())
				s.dormant.Store(true) // the watchdog sleeps too, so that no timer is running
				<-s.wake
				s.dormant.Store(false)
				Notify(s.awoken)
			}
		}
	}
}

// idleReason is why there is no job to run.
type idleReason struct {
	turnEnds bool      // the next job is of another account than the open slice
	until    time.Time // when an account's rest may be over
	closing  bool
}

// next takes the queue whose job runs now, if there is one.
func (s *Scheduler) next(now time.Time) (*Queue, idleReason) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.progress++
	i, until := s.choose(now)
	if i < 0 {
		return nil, idleReason{until: until, closing: s.closing}
	}
	q := s.ready[i]
	if turnEnds := s.keepsTurn && q.account != s.open.account; turnEnds || !s.keepsTurn && !s.mayIssue(q.account) {
		return nil, idleReason{turnEnds: turnEnds}
	}
	s.ready, q.ready = slices.Delete(s.ready, i, i+1), false
	s.running, s.job, q.woken = q, q.jobs[0], false
	if s.open.account != q.account {
		s.turnBegan, s.record.App = now, q.account.client.App
	}
	s.open.account, s.clock = q.account, max(s.clock, q.account.spent)
	if !now.Before(q.account.restUntil) {
		s.lastUsed = now
	}
	return q, idleReason{}
}

// run runs q's first job until that ends or suspends itself.
func (s *Scheduler) run(q *Queue, began time.Time) {
	s.meter.Resume(began)
	s.open.activity |= s.job.Activity
	s.keepsTurn = true
	s.record.InJob, s.record.Compiling.ProgramID = true, s.job.Compiles
	state, err := s.resume(q)
	s.record.InJob, s.record.Issuing, s.record.Compiling.ProgramID = false, false, gpu.ProgramID{}
	if err != nil {
		s.checkLoss(err)
		cmp.Or(s.job.ReportTo, q).noteError(wire.AsError(err, s.job.Object))
	}
	q.noteError(s.dev.Err())
	now := time.Now()
	s.keepsTurn = s.keepsTurn || s.meter.Begun()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.charge(q.account, s.meter.Halt(now), now)
	s.trace.addJob(q.account, &s.job, state == finished, began, now)
	s.running, s.job, q.account.paused = nil, Job{}, nil
	switch state {
	case finished:
		q.pop()
	case paused:
		q.account.paused = q
	case waiting:
		q.waiting = !q.woken
	case blocked:
		q.account.paused, q.waiting = q, !q.woken
	case detached:
		q.detachFirst()
	}
	q.markReady()
}

// sleep reports whether the thread was woken before the time was up.
func (s *Scheduler) sleep(timer *time.Timer, most time.Duration) bool {
	timer.Reset(most)
	s.sleeping.Store(true)
	defer s.sleeping.Store(false)
	select {
	case <-s.wake:
		return true
	case <-timer.C:
		return false
	}
}

// Signal wakes the thread, which runs the jobs that are ready and then calls Maintain.
func (s *Scheduler) Signal() { Notify(s.wake) }

// Notify wakes the receiver of a channel that has room for one, now or when it next receives.
func Notify(receiver chan<- struct{}) {
	select {
	case receiver <- struct{}{}:
	default:
	}
}

// Close runs the jobs that are ready, closes the device and ends the thread.
func (s *Scheduler) Close() {
	s.mu.Lock()
	s.closing = true
	s.mu.Unlock()
	s.Signal()
	<-s.stopped
}
