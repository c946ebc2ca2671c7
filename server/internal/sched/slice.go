package server

import (
	"slices"
	"time"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

const (
	// backlog is the most slices that wait on the GPU before more is issued: enough to keep it
	// busy, and all that a newcomer's frame can be behind.
	backlog = 1.5
	// aloneAfter is how long a client has had no rival before its slices grow.
	aloneAfter = 250 * time.Millisecond
)

// slice is a few milliseconds of one client's work, from when it is issued until the GPU
// has done it.
type slice struct {
	share   *share
	shaders []wire.Handle     // the client's own that run in it
	work    protocol.Activity // only the thread uses it
	tally   sched.Tally
	busy    time.Duration // the thread's time on it
	fence   gpu.Fence
	issued  time.Time
	then    func() // or nil
}

// closeSlice starts the open slice's work, unless there is none and nothing is to follow it.
// The next belongs to the same client. The thread's clock is halted.
func (s *scheduler) closeSlice(now time.Time, then func()) {
	done := s.open
	s.open.work = s.doing
	done.busy, done.issued, done.then = s.meter.Busy(now), now, then
	var spare slice
	if n := len(s.spare); n > 0 {
		spare, s.spare = s.spare[n-1], s.spare[:n-1]
	}
	done.tally, s.keepsTurn = s.meter.Take(spare.tally, now.Sub(s.changed) > aloneAfter), false
	if then == nil && done.tally.Fullness() == 0 {
		s.spare = append(s.spare, slice{tally: done.tally, shaders: spare.shaders})
		return
	}
	done.fence = s.dev.Fence()
	if then == nil && done.share.check != nil {
		done.share.check()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.issued, s.open.shaders = append(s.issued, done), spare.shaders
}

// afterGPU calls then, which must not use the device, once the GPU has done the work issued so
// far. Meanwhile other jobs run. Only a job may call it.
func (s *scheduler) afterGPU(then func()) {
	now := s.halt()
	s.closeSlice(now, then)
	s.meter.Resume(now)
}

// halt charges the running job's client for the thread's time.
func (s *scheduler) halt() time.Time {
	now := time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.charge(s.open.share, s.meter.Halt(now), now)
	s.beats++
	return now
}

// mayIssue reports whether the GPU has room for more of a client's work. Nobody else's follows
// a client's own shaders until those are done, so that their time, or a hang, is laid at the
// right door. Nor does a busy client's follow what a light one is waiting for: that would be
// noticed late and, in software, be done late.
func (s *scheduler) mayIssue(of *share) bool {
	var waiting float64
	for i := range s.issued {
		t := &s.issued[i]
		waiting += t.tally.Fullness()
		if waiting >= backlog || t.share != of && (len(t.shaders) > 0 || t.then != nil && t.share.spent+handicap < of.spent) {
			return false
		}
	}
	return true
}

// poll bounds how long new work waits while the thread waits for the GPU.
func (s *scheduler) poll() time.Duration {
	select {
	case <-s.hung: // there is none
		return time.Second
	default:
		return 100 * time.Microsecond
	}
}

// passFences ends the slices that the GPU has done, waiting a while for the first.
func (s *scheduler) passFences(timeout time.Duration) {
	for ; len(s.issued) > 0; timeout = 0 {
		if asked := time.Now(); !s.dev.Wait(s.issued[0].fence, timeout) {
			s.occupied = asked
			return
		}
		if err := s.dev.Err(); s.running != nil { // a reset passes fences too
			s.running.note(err)
		} else {
			s.checkLoss(err)
		}
		if then := s.finishSlice(time.Now()); then != nil {
			then()
		}
	}
}

// finishSlice charges for the oldest slice's time on the GPU.
func (s *scheduler) finishSlice(now time.Time) (then func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.issued[0]
	took := min(now.Sub(t.issued), now.Sub(s.passed))
	if len(t.shaders) == 0 { // other jobs ran meanwhile, so the fence may have been noticed late
		took = min(took, 4*max(t.tally.Estimate(), sched.Slice))
	}
	s.charge(t.share, took, now)
	if s.recording != nil {
		s.recording.add(t.share, protocol.TraceEvent{Track: protocol.TrackGPU, Work: t.work, Nanos: int64(took)}, now.Add(-took))
	}
	// A fence that was noticed late makes the next slice look short, and rates must not fall by that.
	t.tally.Learn(took+t.busy, min(now.Sub(t.issued), now.Sub(s.cleared))+t.busy)
	s.cleared = s.occupied
	s.issued, s.passed, s.spare = slices.Delete(s.issued, 0, 1), now, append(s.spare, slice{tally: t.tally, shaders: t.shaders[:0]})
	return t.then
}

// Cut implements sched.Turns.
func (s *scheduler) Cut() bool {
	q, now := s.running, s.halt()
	s.closeSlice(now, nil)
	defer func() { s.meter.Resume(now) }()
	for timeout := time.Duration(0); ; timeout = s.poll() {
		s.passFences(timeout)
		s.beat()
		now = time.Now()
		if s.rivalled(q, now) {
			return true
		}
		if s.mayIssue(q.share) {
			return false
		}
	}
}

// Suspect implements sched.Turns.
func (s *scheduler) Suspect(shader wire.Handle) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open.shaders = append(s.open.shaders, shader)
}

// Abandoned implements sched.Turns.
func (s *scheduler) Abandoned() bool { return s.open.share.gone.Load() }

// moved is resources.Config.Moved.
func (s *scheduler) moved(bytes int64) {
	if s.running == nil {
		return
	}
	s.meter.Spend(&s.moving, bytes)
	if s.running.worker != nil && s.meter.Due() {
		s.Pause()
	}
}
