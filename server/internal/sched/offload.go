package sched

import (
	"sync/atomic"
	"time"
)

// WaitFor calls work on another goroutine, and suspends the calling job as Wait does until work has returned. Work should
// end early if the account is abandoned.
func (s *Scheduler) WaitFor(work func()) { s.offload(work, waiting) }

// PauseFor is WaitFor for a job that must keep the account's other jobs waiting, as Pause does.
func (s *Scheduler) PauseFor(work func()) { s.offload(work, blocked) }

// offload also polls the client's socket, since its connection may be waiting for room behind the job.
func (s *Scheduler) offload(work func(), state jobState) {
	const pollInterval = 100 * time.Millisecond
	q, done := s.running, new(atomic.Bool)
	if note := q.account.client.OnOffload; note != nil {
		note(1)
		defer note(-1)
	}
	go func() {
		work()
		done.Store(true)
		q.Wake()
	}()
	poll := time.AfterFunc(pollInterval, q.Wake)
	defer poll.Stop()
	for q.coroutine.yield(state); !done.Load(); q.coroutine.yield(state) {
		q.account.PollSocket()
		poll.Reset(pollInterval)
	}
}
