package server

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// idleAfter is how long the thread has no work before it gives memory back.
const idleAfter = 400 * time.Millisecond

// scheduler runs jobs on the one thread that may call the device. Clients take turns of a
// slice each, by the time that they have had: see share, and package pace. It sleeps when
// there is nothing to do.
type scheduler struct {
	drained func()           // called on the thread whenever it runs out of jobs
	idle    func(gpu.Device) // and once that has lasted
	fail    func(failure)    // on any goroutine, if the device is lost or hangs

	wake    chan struct{}
	roused  chan struct{} // for the watchdog
	hung    chan struct{}
	stopped chan struct{}
	napping atomic.Bool // the thread waits for work
	dozing  atomic.Bool // and has no timer running

	// Only the thread uses these.
	dev       gpu.Device
	meter     *sched.Meter
	moving    sched.Rate        // of bytes
	spare     []slice           // that have ended, for their memory
	occupied  time.Time         // when a fence was last seen not to have passed
	cleared   time.Time         // and the same for the last that has
	changed   time.Time         // when the turn last went to another client
	keepsTurn bool              // the open slice has begun, and is not over
	doing     protocol.Activity // the running job's
	free      *worker           // or nil

	// The thread, which alone changes all of these but busy and closing, reads those without mu.
	mu        sync.Mutex
	busy      []*queue
	closing   bool
	running   *queue
	open      slice
	issued    []slice       // oldest first
	passed    time.Time     // when the last of those ended
	clock     time.Duration // what the busy clients have had
	lastUsed  time.Time     // by a client that is not resting
	recording *recording    // or nil; the thread needs mu for it too
	beats     uint64        // rises while the thread gets on
}

func newScheduler(drained func(), idle func(gpu.Device), fail func(failure)) *scheduler {
	s := &scheduler{
		drained: drained, idle: idle, fail: fail, moving: sched.NewRate(1),
		wake: make(chan struct{}, 1), roused: make(chan struct{}, 1), hung: make(chan struct{}), stopped: make(chan struct{}),
	}
	s.meter = sched.NewMeter(s)
	return s
}

// start returns once open has, on the thread.
func (s *scheduler) start(open func() (gpu.Device, error)) error {
	opened := make(chan error)
	go func() {
		defer close(s.stopped)
		runtime.LockOSThread() // for good: the thread ends with the context
		var err error
		s.dev, err = open()
		opened <- err
		if err == nil {
			defer s.dev.Close()
			defer s.dismissWorker()
			s.loop()
		}
	}()
	return <-opened
}

func (s *scheduler) loop() {
	timer := time.NewTimer(idleAfter)
	defer timer.Stop()
	for {
		now := time.Now()
		if s.keepsTurn && s.meter.Spent(now) {
			s.closeSlice(now, nil)
		}
		q, next, state := s.next(now)
		switch {
		case q != nil:
			s.run(q, next, now)
			s.passFences(0)
		case state.changeover:
			s.closeSlice(now, nil)
		case len(s.issued) > 0:
			s.passFences(s.poll())
		case !state.later.IsZero():
			s.sleep(timer, state.later.Sub(now))
		case state.closing:
			return
		default:
			s.drained()
			if !s.sleep(timer, idleAfter) {
				for s.closeSlice(time.Now(), nil); len(s.issued) > 0; {
					s.passFences(s.poll())
				}
				s.idle(s.dev)
				s.checkLoss(s.dev.Err())
				s.doze()
			}
		}
	}
}

// standstill is why there is no job to run.
type standstill struct {
	changeover bool      // the open slice is another client's than the next job
	later      time.Time // when a client's rest may be over
	closing    bool
}

// next takes the queue whose job runs now, if there is one.
func (s *scheduler) next(now time.Time) (*queue, job, standstill) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.beats++
	i, later := s.choose(now)
	if i < 0 {
		return nil, job{}, standstill{later: later, closing: s.closing}
	}
	q := s.busy[i]
	if changeover := s.keepsTurn && q.share != s.open.share; changeover || !s.keepsTurn && !s.mayIssue(q.share) {
		return nil, job{}, standstill{changeover: changeover}
	}
	s.busy, q.busy = slices.Delete(s.busy, i, i+1), false
	s.running, q.woken = q, false
	if s.open.share != q.share {
		s.changed = now
	}
	s.open.share, s.clock = q.share, max(s.clock, q.share.spent)
	if !now.Before(q.share.restUntil) {
		s.lastUsed = now
	}
	return q, q.jobs[0], standstill{}
}

func (s *scheduler) run(q *queue, j job, began time.Time) {
	var done bool
	var err error
	s.meter.Resume(began)
	s.doing = j.work
	s.open.work |= j.work
	s.keepsTurn = true
	if j.step != nil {
		done, err = j.step(q.wake)
	} else {
		done, err = s.runOrResume(q, j.run)
	}
	if err != nil {
		s.checkLoss(err)
		cmp.Or(j.answerer, q).note(wire.AsError(err, j.object))
	}
	q.note(s.dev.Err())
	now := time.Now()
	s.keepsTurn = s.keepsTurn || s.meter.Begun()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.charge(q.share, s.meter.Halt(now), now)
	if s.recording != nil {
		s.recording.addJob(q.share, j, done, began, now)
	}
	s.running, q.share.paused, s.doing = nil, nil, 0
	switch {
	case done:
		q.pop()
	case j.step != nil:
		q.parked = !q.woken
	default:
		q.share.paused = q
	}
	q.enlist()
}

// sleep reports whether the thread was woken before the time was up.
func (s *scheduler) sleep(timer *time.Timer, most time.Duration) bool {
	timer.Reset(most)
	s.napping.Store(true)
	defer s.napping.Store(false)
	select {
	case <-s.wake:
		return true
	case <-timer.C:
		return false
	}
}

// doze sleeps until there is work, and lets the watchdog sleep too.
func (s *scheduler) doze() {
	s.dozing.Store(true)
	<-s.wake
	s.dozing.Store(false)
	nudge(s.roused)
}

func (s *scheduler) signal() { nudge(s.wake) }

// nudge wakes whoever waits on a channel that has room for one, now or next.
func nudge(sleeper chan<- struct{}) {
	select {
	case sleeper <- struct{}{}:
	default:
	}
}

// close runs what is queued and ends the thread.
func (s *scheduler) close() {
	s.mu.Lock()
	s.closing = true
	s.mu.Unlock()
	s.signal()
	<-s.stopped
}
