package server

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/gpusrv/gpusrv/internal/driver"
)

const (
	// A queue's producer waits while it has this much in it. One job of any size
	// is always let in.
	queueJobs  = 256
	queueBytes = 16 << 20
	// idleAfter is how long the thread has no work before it gives memory back.
	idleAfter = 400 * time.Millisecond
	// fencePoll bounds how long new work waits while the thread waits for the GPU.
	fencePoll = 100 * time.Microsecond
)

// scheduler runs jobs on the one thread that may call the device. It takes one
// from each busy queue in turn, and sleeps when there are none.
type scheduler struct {
	dev     driver.Device
	fences  []fenced // oldest first; only the thread uses it
	wake    chan struct{}
	stopped chan struct{}
	fail    func(error)

	mu      sync.Mutex
	busy    []*queue
	closing bool
}

type fenced struct {
	fence driver.Fence
	then  func()
}

// queue is a sequence of jobs, such as one connection's.
type queue struct {
	scheduler               *scheduler
	room                    sync.Cond
	jobs                    []job
	bytes                   int
	busy                    bool // it is in the scheduler's list
	parked, stepping, woken bool // of its first job, if that has steps
	// failure is the first error since takeFailure. Only the thread uses it.
	failure error
}

type job struct {
	run func() error
	// step is in place of run, for a job that takes turns until it is done. After each it
	// waits, and the jobs behind it too, until any goroutine has called wake.
	step  func(wake func()) (done bool, err error)
	bytes int   // of memory that it holds until it has run
	held  *bool // while true, it and the jobs behind it wait; nil for false
}

// startScheduler calls these on the thread: open, first; drained, whenever it runs
// out of jobs; idle, once that has lasted; and fail, if the device is lost.
func startScheduler(open func() (driver.Device, error), drained func(), idle func(driver.Device), fail func(error)) (*scheduler, error) {
	s := &scheduler{wake: make(chan struct{}, 1), stopped: make(chan struct{}), fail: fail}
	opened := make(chan error)
	go func() {
		defer close(s.stopped)
		runtime.LockOSThread() // for good: the thread ends with the context
		var err error
		s.dev, err = open()
		if opened <- err; err == nil {
			defer s.dev.Close()
			s.loop(drained, idle)
		}
	}()
	return s, <-opened
}

func (s *scheduler) loop(drained func(), idle func(driver.Device)) {
	timer := time.NewTimer(idleAfter)
	defer timer.Stop()
	for {
		q, next, closing := s.next()
		switch {
		case q != nil:
			q.note(q.run(next))
			q.note(s.dev.Err())
			s.passFences(0)
		case len(s.fences) > 0:
			s.passFences(fencePoll)
		case closing:
			return
		default:
			drained()
			timer.Reset(idleAfter)
			select {
			case <-s.wake:
			case <-timer.C:
				idle(s.dev)
				<-s.wake
			}
		}
	}
}

func (s *scheduler) next() (q *queue, next job, closing bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.busy) == 0 {
		return nil, job{}, s.closing
	}
	q, next = s.busy[0], s.busy[0].jobs[0]
	s.busy, q.busy = slices.Delete(s.busy, 0, 1), false
	if next.step != nil {
		q.stepping, q.woken = true, false
	} else {
		q.pop()
	}
	return q, next, false
}

// pop drops the first job. The caller holds mu.
func (q *queue) pop() {
	q.bytes -= q.jobs[0].bytes
	q.jobs = slices.Delete(q.jobs, 0, 1)
	q.enlist()
	q.room.Broadcast()
}

func (q *queue) run(j job) error {
	if j.step == nil {
		return j.run()
	}
	done, err := j.step(q.wake)
	q.scheduler.mu.Lock()
	defer q.scheduler.mu.Unlock()
	if q.stepping, q.parked = false, !done && !q.woken; done {
		q.pop()
	}
	q.enlist()
	return err
}

// wake may come late, for a job that is done: the next looks at what it waits for again.
func (q *queue) wake() {
	q.scheduler.mu.Lock()
	q.parked, q.woken = false, true
	q.enlist()
	q.scheduler.mu.Unlock()
	q.scheduler.signal()
}

// afterGPU calls then once the GPU has done the work issued so far. Meanwhile
// other jobs run.
func (s *scheduler) afterGPU(then func()) {
	s.fences = append(s.fences, fenced{s.dev.Fence(), then})
}

func (s *scheduler) passFences(timeout time.Duration) {
	for len(s.fences) > 0 && s.dev.Wait(s.fences[0].fence, timeout) {
		s.fences[0].then()
		s.fences, timeout = slices.Delete(s.fences, 0, 1), 0
	}
}

func (s *scheduler) signal() {
	select {
	case s.wake <- struct{}{}:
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

func (s *scheduler) newQueue() *queue {
	return &queue{scheduler: s, room: sync.Cond{L: &s.mu}}
}

// post adds a job. An error from it is kept for takeFailure.
func (q *queue) post(run func() error) {
	q.add(job{run: run})
	q.scheduler.signal()
}

// add is post without waking the thread, which costs more than most jobs do. The
// job runs when the thread is next woken.
func (q *queue) add(j job) {
	s := q.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(q.jobs) >= queueJobs || len(q.jobs) > 0 && q.bytes+j.bytes > queueBytes {
		s.signal()
		q.room.Wait()
	}
	q.jobs, q.bytes = append(q.jobs, j), q.bytes+j.bytes
	q.enlist()
}

// addAfter adds a job that keeps its place in the queue, but runs only once first
// has, on a goroutine of its own.
func (q *queue) addAfter(first func(), j job) {
	j.held = new(true)
	q.add(j)
	go func() {
		first()
		q.scheduler.mu.Lock()
		*j.held = false
		q.enlist()
		q.scheduler.mu.Unlock()
		q.scheduler.signal()
	}()
}

// enlist gives q a turn if its first job can run. The caller holds mu.
func (q *queue) enlist() {
	if !q.busy && !q.parked && !q.stepping && len(q.jobs) > 0 && (q.jobs[0].held == nil || !*q.jobs[0].held) {
		q.busy, q.scheduler.busy = true, append(q.scheduler.busy, q)
	}
}

// call posts a job and waits until it has run.
func (q *queue) call(run func()) {
	done := make(chan struct{})
	q.post(func() error {
		defer close(done)
		run()
		return nil
	})
	<-done
}

func (q *queue) note(err error) {
	if errors.Is(err, driver.ErrLost) {
		q.scheduler.fail(err)
	}
	if q.failure == nil {
		q.failure = err
	}
}

func (q *queue) takeFailure() error {
	q.note(q.scheduler.dev.Err())
	err := q.failure
	q.failure = nil
	return err
}
