package server

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// A queue's producer waits while it has this much in it. One job of any size
// is always let in.
const (
	queueJobs  = 256
	queueBytes = 16 << 20
)

// queue is a sequence of jobs, such as one connection's. The scheduler's mu guards it.
type queue struct {
	scheduler *scheduler
	share     *share
	room      sync.Cond
	jobs      []job
	bytes     int
	busy      bool // it is in the scheduler's list

	parked, woken bool // of its first job, if that has steps

	worker  *worker               // that has the first job paused, if any; only the thread uses it
	failure atomic.Pointer[error] // the first since takeFailure
}

type job struct {
	// run may pause: see sched.Meter. Meanwhile no other job of the same share starts.
	run func() error
	// step is in place of run, for a job that takes turns until it is done. After each it
	// waits, and the jobs behind it too, until any goroutine has called wake.
	step  func(wake func()) (done bool, err error)
	bytes int               // of memory that it holds until it has run
	held  *bool             // while true, it and the jobs behind it wait; nil for false
	work  protocol.Activity // for a trace
	bulk  bool              // frames go before it
	blame wire.Handle       // what it works on, if sending that again could hang the driver again

	object   wire.Handle // what its error is about
	answerer *queue      // that keeps its error, if not its own
}

func (s *scheduler) newQueue(of *share) *queue {
	return &queue{scheduler: s, share: of, room: sync.Cond{L: &s.mu}}
}

// post adds a job. An error from it is kept for takeFailure.
func (q *queue) post(j job) {
	q.add(j)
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

// call posts a job and waits until it has run.
func (q *queue) call(run func()) { q.callAs(job{}, run) }

// callAs is call for a job that is otherwise like j.
func (q *queue) callAs(j job, run func()) {
	done := make(chan struct{})
	j.run = func() error {
		defer close(done)
		run()
		return nil
	}
	q.post(j)
	<-done
}

// enlist has q wait for a turn if its first job can run. The caller holds mu.
func (q *queue) enlist() {
	if s := q.scheduler; !q.busy && !q.parked && s.running != q && len(q.jobs) > 0 && (q.jobs[0].held == nil || !*q.jobs[0].held) {
		q.busy, s.busy = true, append(s.busy, q)
		q.share.spent = max(q.share.spent, s.clock-credit)
	}
}

// pop drops the first job. The caller holds mu.
func (q *queue) pop() {
	q.bytes -= q.jobs[0].bytes
	q.jobs = slices.Delete(q.jobs, 0, 1)
	q.room.Broadcast()
}

// wake may come late, for a job that is done: the next looks at what it waits for again.
func (q *queue) wake() {
	q.scheduler.mu.Lock()
	q.parked, q.woken = false, true
	q.enlist()
	q.scheduler.mu.Unlock()
	q.scheduler.signal()
}

// idle reports whether every job so far has run.
func (q *queue) idle() bool {
	q.scheduler.mu.Lock()
	defer q.scheduler.mu.Unlock()
	return len(q.jobs) == 0
}

// note is for the thread.
func (q *queue) note(err error) {
	if err != nil {
		q.scheduler.checkLoss(err)
		q.failure.CompareAndSwap(nil, new(err))
	}
}

// takeFailure is for the thread, and looks at the device first.
func (q *queue) takeFailure() error {
	q.note(q.scheduler.dev.Err())
	return q.takeNoted()
}

func (q *queue) takeNoted() error {
	if err := q.failure.Swap(nil); err != nil {
		return *err
	}
	return nil
}
