package sched

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Failure says that the device is lost or has hung.
type Failure struct {
	Err     error
	Culprit *Account      // whose work is the likely cause, or nil
	Blamed  []wire.Handle // the culprit's objects that were in use
}

// Failures delivers at most one Failure. See New.
func (s *Scheduler) Failures() <-chan Failure { return s.failures }

// Hung is closed once a Failure for a hang has been handled. Close may then never return.
func (s *Scheduler) Hung() <-chan struct{} { return s.hung }

func (s *Scheduler) fail(f Failure) {
	select {
	case s.failures <- f:
		<-s.handled
	case <-s.handled:
	}
}

// Watch runs the watchdog until the thread ends, or until a call has not returned or a fence has
// not passed for the timeout. It counts its own checks rather than read a clock, so however long
// the process is stopped or the machine suspended, that counts as one check.
func (s *Scheduler) Watch(timeout time.Duration) {
	const checks = 20
	var progress uint64
	var oldest time.Time // when the first unfinished slice was issued
	var thread, gpu int  // checks since each made progress
	for thread < checks && gpu < checks {
		var tick <-chan time.Time
		awoken := s.awoken
		if !s.dormant.Load() {
			tick, awoken = time.After(timeout/checks), nil
		}
		select {
		case <-tick:
		case <-awoken:
		case <-s.stopped:
			return
		}
		thread, gpu = thread+1, gpu+1
		s.mu.Lock()
		if s.progress != progress || s.sleeping.Load() || s.dormant.Load() {
			thread, progress = 0, s.progress
		}
		if len(s.issued) == 0 {
			gpu = 0
		} else if s.issued[0].issued != oldest {
			gpu, oldest = 0, s.issued[0].issued
		}
		s.mu.Unlock()
	}
	s.fail(s.assignBlame(fmt.Errorf("the GPU or its driver has hung for %v", timeout), thread >= checks/2))
	close(s.hung)
}

// assignBlame finds whose work the device is stuck in: a client's own shaders, if any are
// unfinished; otherwise the running job, if the thread is stuck; or else the oldest work on the GPU.
func (s *Scheduler) assignBlame(err error, threadStuck bool) Failure {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := Failure{Err: err}
	if q := s.running; q != nil && threadStuck {
		f.Culprit = q.account
		if q.jobs[0].Blame != 0 {
			f.Blamed = []wire.Handle{q.jobs[0].Blame}
		}
	} else if len(s.issued) > 0 {
		f.Culprit = s.issued[0].account
	}
	open := slice{account: s.open.account, shaders: s.open.shaders} // mu guards only these fields of it
	for _, t := range append(slices.Clip(s.issued), open) {
		for _, shader := range t.shaders {
			f.Culprit = t.account
			if !slices.Contains(f.Blamed, shader) {
				f.Blamed = append(f.Blamed, shader)
			}
		}
	}
	return f
}

// checkLoss fails the device if err says that it was reset. Kernels reset a GPU that is stuck
// for about a second or more, so a client's shader that has run that long is the likely cause.
func (s *Scheduler) checkLoss(err error) {
	const suspicious = 500 * time.Millisecond
	if !errors.Is(err, gpu.ErrLost) {
		return
	}
	if errors.Is(err, gpu.ErrPurged) { // a suspend makes any shader seem slow
		s.fail(Failure{Err: err})
		return
	}
	now := time.Now()
	if len(s.open.shaders) > 0 && s.meter.Busy(now) > suspicious ||
		slices.ContainsFunc(s.issued, func(t slice) bool { return len(t.shaders) > 0 && now.Sub(t.issued)+t.busy > suspicious }) {
		s.fail(s.assignBlame(err, false))
	} else {
		s.fail(Failure{Err: err})
	}
}
