package sched

import (
	"slices"
	"time"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
)

const (
	// backlog is the most slices that wait on the GPU before more is issued: enough to keep it
	// busy, and all that a newcomer's frame can be behind.
	backlog = 1.5
	// aloneAfter is how long a client has had the GPU to itself before its slices grow.
	aloneAfter = 250 * time.Millisecond
)

// slice is a few milliseconds of one client's work, from when it is issued until the GPU
// has done it.
type slice struct {
	account  *Account
	shaders  []Shader          // the client's own shaders that run in the slice
	builtIn  bool              // the server's own shaders or transfers do too; only the thread uses it
	activity protocol.Activity // only the thread uses it
	tally    Tally
	busy     time.Duration // the thread's time on it
	fence    gpu.Fence
	issued   time.Time
	then     func() // is called when the GPU has done the slice; or nil
}

// closeSlice starts the open slice's work, unless there is none and nothing is to follow it.
// The next slice belongs to the same account. The thread's clock is halted.
func (s *Scheduler) closeSlice(now time.Time, then func()) {
	done := s.open
	s.open.activity, s.open.builtIn = s.job.Activity, false
	done.busy, done.issued, done.then = s.meter.Busy(now), now, then
	var spare slice
	if n := len(s.spare); n > 0 {
		spare, s.spare = s.spare[n-1], s.spare[:n-1]
	}
	done.tally, s.keepsTurn = s.meter.Take(spare.tally, now.Sub(s.turnBegan) > aloneAfter), false
	if then == nil && done.tally.Fullness() == 0 {
		s.spare = append(s.spare, slice{tally: done.tally, shaders: spare.shaders})
		return
	}
	done.fence = s.dev.Fence()
	if then == nil {
		done.account.PollSocket()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.issued, s.open.shaders = append(s.issued, done), spare.shaders
}

// AfterGPU calls then, which must not use the device, once the GPU has done the work issued so
// far. Meanwhile other jobs run. Only a job may call it.
func (s *Scheduler) AfterGPU(then func()) {
	now := s.halt()
	s.closeSlice(now, then)
	s.meter.Resume(now)
}

// halt charges the running job's account for the thread's time.
func (s *Scheduler) halt() time.Time {
	now := time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.charge(s.open.account, s.meter.Halt(now), now)
	s.progress++
	return now
}

// mayIssue reports whether the GPU has room for more of an account's work. No other account's work
// follows a client's own shaders until those are done, so that GPU time and hangs are charged to
// the right client. Nor does a busy account's work follow a slice that a light one is waiting for:
// the end of that slice would be noticed late and, in software, would come late.
func (s *Scheduler) mayIssue(a *Account) bool {
	var waiting float64
	for i := range s.issued {
		t := &s.issued[i]
		waiting += t.tally.Fullness()
		if waiting >= backlog || t.account != a && (len(t.shaders) > 0 || t.then != nil && t.account.spent+bulkPenalty < a.spent) {
			return false
		}
	}
	return true
}

// pollInterval bounds how long new work waits while the thread waits for the GPU.
func (s *Scheduler) pollInterval() time.Duration {
	select {
	case <-s.hung: // no new work will come
		return time.Second
	default:
		return 100 * time.Microsecond
	}
}

// passFences ends the slices that the GPU has done, waiting a while for the first.
func (s *Scheduler) passFences(timeout time.Duration) {
	for ; len(s.issued) > 0; timeout = 0 {
		if asked := time.Now(); !s.dev.Wait(s.issued[0].fence, timeout) {
			s.pendingAt = asked
			return
		}
		if err := s.dev.Err(); s.running != nil { // a reset passes fences too
			s.running.noteError(err)
		} else {
			s.checkLoss(err)
		}
		if then := s.finishSlice(time.Now()); then != nil {
			then()
		}
	}
}

// finishSlice charges for the oldest slice's time on the GPU.
func (s *Scheduler) finishSlice(now time.Time) (then func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.issued[0]
	took := min(now.Sub(t.issued), now.Sub(s.passed))
	if len(t.shaders) == 0 { // other jobs ran meanwhile, so the fence may have been noticed late
		took = min(took, 4*max(t.tally.Estimate(), Slice))
	}
	s.charge(t.account, took, now)
	s.trace.add(t.account, protocol.TraceEvent{Track: protocol.TrackGPU, Work: t.activity, Nanos: int64(took)}, now.Add(-took))
	// A fence that was noticed late makes the next slice look short, and rates must not fall by that.
	t.tally.Learn(took+t.busy, min(now.Sub(t.issued), now.Sub(s.passedAfter))+t.busy)
	s.passedAfter = s.pendingAt
	s.issued, s.passed, s.spare = slices.Delete(s.issued, 0, 1), now, append(s.spare, slice{tally: t.tally, shaders: t.shaders[:0]})
	if s.record.Count > 0 {
		s.listUnfinished()
	}
	return t.then
}

// Cut implements Turns.
func (s *Scheduler) Cut() bool {
	q, now := s.running, s.halt()
	s.closeSlice(now, nil)
	defer func() { s.meter.Resume(now) }()
	for timeout := time.Duration(0); ; timeout = s.pollInterval() {
		s.passFences(timeout)
		now = time.Now()
		if s.contended(q, now) {
			return true
		}
		if s.mayIssue(q.account) {
			return false
		}
	}
}

// Abandoned implements Turns.
func (s *Scheduler) Abandoned() bool { return s.open.account.Abandoned() }

// CountTransfer counts bytes that the running job, if there is one, has uploaded, copied or read.
// It pauses the job if its turn is over.
func (s *Scheduler) CountTransfer(bytes int64) {
	if s.running == nil {
		return
	}
	s.meter.Spend(&s.transferRate, bytes)
	if !s.job.Cooperative && s.meter.Due() {
		s.Pause()
	}
}
