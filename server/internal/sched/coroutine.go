package sched

import "iter"

// jobState is why a job has given the thread back.
type jobState uint8

const (
	finished jobState = iota
	paused
	waiting
	blocked // both paused and waiting
	detached
)

// coroutine runs one job after another on the thread. A further one is made only for a job that
// starts while all others are suspended.
type coroutine struct {
	run   func() error
	err   error
	yield func(jobState) bool
	next  func() (jobState, bool)
	stop  func()
}

func (c *coroutine) loop(yield func(jobState) bool) {
	for c.yield = yield; ; {
		c.err = c.run()
		c.run = nil
		if !yield(finished) {
			return
		}
	}
}

// resume starts or continues q's first job. Only a job that has finished has an error.
func (s *Scheduler) resume(q *Queue) (jobState, error) {
	if q.coroutine == nil {
		q.coroutine, s.free = s.free, nil
		if q.coroutine == nil {
			c := new(coroutine)
			q.coroutine = c
			c.next, c.stop = iter.Pull(func(yield func(jobState) bool) {
				defer s.reportPanic()
				c.loop(yield)
			})
		}
		q.coroutine.run = s.job.Run
	}
	if state, _ := q.coroutine.next(); state != finished {
		return state, nil
	}
	s.setFree(q.coroutine)
	q.coroutine = nil
	return finished, s.free.err
}

// setFree keeps c for the next job, and ends the coroutine that was kept before.
func (s *Scheduler) setFree(c *coroutine) {
	if s.free != nil {
		s.free.stop()
	}
	s.free = c
}

// Running returns the queue of the job that calls it.
func (s *Scheduler) Running() *Queue { return s.running }

// Pause suspends the calling job until its account's next turn. Meanwhile no other job of that
// account runs.
func (s *Scheduler) Pause() { s.running.coroutine.yield(paused) }

// Wait suspends the calling job, and so the jobs behind it, until its queue's Wake is called.
// The account's other queues go on. Wait may return early, so the job checks its condition again.
func (s *Scheduler) Wait() { s.running.coroutine.yield(waiting) }

// Detach moves the calling job to a new queue, so that the jobs behind it go ahead. Nobody
// receives the job's error after that. A job detaches at most once.
func (s *Scheduler) Detach() { s.running.coroutine.yield(detached) }
