package sched

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// A queue's producer waits while the queue holds this much. An empty queue takes a job of any size.
const (
	QueueJobs  = 256
	QueueBytes = 16 << 20
)

// Job is a piece of work for the thread.
type Job struct {
	Run      func() error
	Bytes    int               // of memory that the job holds until it has run
	Activity protocol.Activity // what a trace shows
	Bulk     bool              // frames go before the job
	// Cooperative says that the job is suspended only where it asks to be: CountTransfer never pauses it.
	Cooperative bool
	Blame       wire.Handle   // what the job works on, if sending that again could hang the driver again
	Compiles    gpu.ProgramID // the program that the job hands to the driver, if any
	Object      wire.Handle   // what the job's error is about
	ReportTo    *Queue        // keeps the job's error, in place of the job's own queue

	blocked *bool // while it is true, the job and those behind it wait; nil for false
}

// Queue is a sequence of jobs that run in order. It keeps the first error of its jobs until that
// is taken. Any goroutine may call its methods, but for CheckError.
type Queue struct {
	scheduler *Scheduler
	account   *Account
	coroutine *coroutine // of the first job, once that has started; only the thread uses it
	err       atomic.Pointer[error]

	// The scheduler's mu guards these.
	room     sync.Cond
	jobs     []Job
	bytes    int
	ready    bool // the queue is in the scheduler's list
	waiting  bool // the first job is in Wait
	woken    bool // Wake has been called since the first job last ran
	detached bool // the queue was made for one job by Detach
}

// NewQueue returns an empty queue whose jobs are charged to a.
func (a *Account) NewQueue() *Queue {
	return &Queue{scheduler: a.scheduler, account: a, room: sync.Cond{L: &a.scheduler.mu}}
}

// Post adds a job and wakes the thread.
func (q *Queue) Post(j Job) {
	q.Add(j)
	q.scheduler.Signal()
}

// Add is Post without waking the thread, which costs more than most jobs do. The
// job runs when the thread is next woken.
func (q *Queue) Add(j Job) {
	q.scheduler.mu.Lock()
	defer q.scheduler.mu.Unlock()
	for len(q.jobs) >= QueueJobs || len(q.jobs) > 0 && q.bytes+j.Bytes > QueueBytes {
		q.scheduler.Signal()
		q.room.Wait()
	}
	q.jobs, q.bytes = append(q.jobs, j), q.bytes+j.Bytes
	q.markReady()
}

// PostAfter calls prepare on a new goroutine. The job takes its place in the queue at once, but
// does not run until prepare has returned.
func (q *Queue) PostAfter(prepare func(), j Job) {
	blocked := new(true)
	j.blocked = blocked
	q.Add(j)
	go func() {
		prepare()
		q.scheduler.mu.Lock()
		*blocked = false
		q.markReady()
		q.scheduler.mu.Unlock()
		q.scheduler.Signal()
	}()
}

// Call posts a job that calls run, and waits until it has finished.
func (q *Queue) Call(run func()) { q.CallAs(Job{}, run) }

// CallAs is Call for a job that has j's other fields.
func (q *Queue) CallAs(j Job, run func()) {
	done := make(chan struct{})
	j.Run = func() error {
		defer close(done)
		run()
		return nil
	}
	q.Post(j)
	<-done
}

// Drain waits until every job so far has finished or detached.
func (q *Queue) Drain() { q.Call(func() {}) }

// markReady has q wait for a turn if its first job can run. The caller holds mu.
func (q *Queue) markReady() {
	if s := q.scheduler; !q.ready && !q.waiting && s.running != q && len(q.jobs) > 0 && (q.jobs[0].blocked == nil || !*q.jobs[0].blocked) {
		q.ready, s.ready = true, append(s.ready, q)
		q.account.spent = max(q.account.spent, s.clock-credit)
	}
}

// pop drops the first job. The caller holds mu.
func (q *Queue) pop() {
	q.bytes -= q.jobs[0].Bytes
	q.jobs = slices.Delete(q.jobs, 0, 1)
	q.room.Broadcast()
	if q.detached {
		q.account.detached.Done()
	}
}

// detachFirst gives the first job a queue of its own. The caller holds mu.
func (q *Queue) detachFirst() {
	own := q.account.NewQueue()
	own.jobs = []Job{{Activity: q.jobs[0].Activity, Cooperative: q.jobs[0].Cooperative, Blame: q.jobs[0].Blame, Compiles: q.jobs[0].Compiles}}
	own.detached, own.coroutine, q.coroutine = true, q.coroutine, nil
	q.account.detached.Add(1)
	own.markReady()
	q.pop()
}

// Wake ends the Wait of the first job. If that job is running, its next Wait only ends its turn.
func (q *Queue) Wake() {
	q.scheduler.mu.Lock()
	q.waiting, q.woken = false, true
	q.markReady()
	q.scheduler.mu.Unlock()
	q.scheduler.Signal()
}

// Empty reports whether every job so far has finished or detached.
func (q *Queue) Empty() bool {
	q.scheduler.mu.Lock()
	defer q.scheduler.mu.Unlock()
	return len(q.jobs) == 0
}

// noteError runs on the thread.
func (q *Queue) noteError(err error) {
	if err != nil {
		q.scheduler.checkLoss(err)
		q.err.CompareAndSwap(nil, new(err))
	}
}

// CheckError is TakeError for a job, which includes the device's own error.
func (q *Queue) CheckError() error {
	q.noteError(q.scheduler.dev.Err())
	return q.TakeError()
}

// TakeError returns the first error of q's jobs since it was last called.
func (q *Queue) TakeError() error {
	if err := q.err.Swap(nil); err != nil {
		return *err
	}
	return nil
}
