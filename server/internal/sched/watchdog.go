package sched

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/gpusrv/gpusrv/internal/daemon/blame"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Failure says that the device is lost or has hung, or that a job has panicked.
type Failure struct {
	Err     error
	Culprit *Account      // whose work is the likely cause, or nil
	Blamed  []wire.Handle // the culprit's objects that were in use
	Record  *blame.Record // is set if Culprit is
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
//
// It calls noteStall with the record of work that has made no progress for a tenth of the timeout,
// and with nil if that work then goes on.
func (s *Scheduler) Watch(timeout time.Duration, noteStall func(*blame.Record)) {
	const checks = 20
	stalled := false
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
			if stalled {
				noteStall(nil)
			}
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
		if now := max(thread, gpu) >= checks/10; now && !stalled {
			stalled = true
			noteStall(s.assignBlame(blame.Stalled, nil, thread > 0).Record)
		} else if !now && stalled {
			stalled = false
			noteStall(nil)
		}
	}
	s.fail(s.assignBlame(blame.Hang, fmt.Errorf("the GPU or its driver has hung for %v", timeout), thread >= checks/2))
	close(s.hung)
}

// assignBlame finds whose work the device is stuck in. A thread that is not stuck has been polling
// the oldest slice's fence, so that slice is the one. Otherwise it may be any unfinished work, and
// the culprit is the client whose turn it is.
func (s *Scheduler) assignBlame(cause blame.Cause, err error, threadStuck bool) Failure {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := &blame.Record{Cause: cause, Version: s.record.Version, Driver: s.record.Driver} // those never change
	f := Failure{Err: err, Record: r}
	unfinished := append(slices.Clip(s.issued), slice{account: s.open.account, shaders: s.open.shaders}) // mu guards only these fields
	if q := s.running; q != nil && threadStuck {
		f.Culprit, r.InJob = q.account, true
		if q.jobs[0].Blame != 0 {
			f.Blamed = []wire.Handle{q.jobs[0].Blame}
		}
		if id := q.jobs[0].Compiles; id != (gpu.ProgramID{}) {
			r.Add(id, "")
			unfinished = nil
		}
	} else if len(s.issued) > 0 {
		f.Culprit = s.issued[0].account
		if !threadStuck && cause != blame.Reset { // a reset passes every fence
			unfinished, r.InJob = unfinished[:1], true
		}
	}
	for _, t := range unfinished {
		for _, shader := range t.shaders {
			f.Culprit = t.account
			r.Add(shader.ID, shader.label)
			if !slices.Contains(f.Blamed, shader.Handle) {
				f.Blamed = append(f.Blamed, shader.Handle)
			}
		}
	}
	if f.Culprit == nil {
		return Failure{Err: err}
	}
	r.App = f.Culprit.client.App
	r.Mixed = r.Mixed || slices.ContainsFunc(unfinished, func(t slice) bool { return t.account != f.Culprit })
	return f
}

// reportPanic, when deferred, has a job's panic handled as a Failure before it ends the process. The
// job may have left the store half changed, so nothing can go on.
func (s *Scheduler) reportPanic() {
	if value := recover(); value != nil {
		s.fail(s.assignBlame(blame.Panic, fmt.Errorf("panic: %v\n%s", value, debug.Stack()), true))
		panic(value)
	}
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
		s.fail(s.assignBlame(blame.Reset, err, false))
	} else {
		s.fail(Failure{Err: err})
	}
}
