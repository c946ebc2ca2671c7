package server

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// patienceFor applies the default of Options.Watchdog.
func patienceFor(given time.Duration, software bool) time.Duration {
	switch {
	case given != 0:
		return given
	case software:
		return time.Minute
	}
	return 10 * time.Second
}

// pulse is how far the thread and the GPU have got.
type pulse struct {
	beats  uint64
	oldest time.Time // when the first unfinished slice was issued; zero if there is none
}

// beat says that the thread is not stuck in a call, even if it is waiting for the GPU.
func (s *scheduler) beat() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.beats++
}

func (s *scheduler) pulse() pulse {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := pulse{beats: s.beats}
	if len(s.issued) > 0 {
		p.oldest = s.issued[0].issued
	}
	return p
}

// watch fails the device once a call has not returned, or a fence has not passed, for too long.
// It counts its own looks rather than read a clock, so however long the process is stopped or
// the machine suspended, that is one look.
func (s *scheduler) watch(patience time.Duration) {
	const looks = 20
	if patience < 0 {
		return
	}
	var last pulse
	var thread, gpu int // looks since each got on
	for thread < looks && gpu < looks {
		var tick <-chan time.Time
		roused := s.roused
		if !s.dozing.Load() {
			tick, roused = time.After(patience/looks), nil
		}
		select {
		case <-tick:
		case <-roused:
		case <-s.stopped:
			return
		}
		now := s.pulse()
		thread++
		if now.beats != last.beats || s.napping.Load() || s.dozing.Load() {
			thread = 0
		}
		gpu++
		if now.oldest != last.oldest || now.oldest.IsZero() {
			gpu = 0
		}
		last = now
	}
	s.fail(s.accuse(fmt.Errorf("the GPU or its driver has hung for %v", patience), thread < looks/2))
	close(s.hung)
}

// accuse finds whose work the device is stuck in. That is a client's own shaders, if any are
// unfinished; otherwise the running job, unless that only waits; or else the oldest work on the GPU.
func (s *scheduler) accuse(why error, waiting bool) failure {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := failure{why: why}
	if q := s.running; q != nil && !waiting {
		f.guilty = q.share
		if q.jobs[0].blame != 0 {
			f.blamed = []wire.Handle{q.jobs[0].blame}
		}
	} else if len(s.issued) > 0 {
		f.guilty = s.issued[0].share
	}
	for _, t := range append(slices.Clip(s.issued), slice{share: s.open.share, shaders: s.open.shaders}) { // mu guards no more of it
		for _, shader := range t.shaders {
			f.guilty = t.share
			if !slices.Contains(f.blamed, shader) {
				f.blamed = append(f.blamed, shader)
			}
		}
	}
	return f
}

// checkLoss fails the device if err says that it was reset. Kernels reset a GPU that is stuck
// for about a second or more, so a client's shader that has been out that long is the likely cause.
func (s *scheduler) checkLoss(err error) {
	const suspicious = 500 * time.Millisecond
	if !errors.Is(err, gpu.ErrLost) {
		return
	}
	now := time.Now()
	if len(s.open.shaders) > 0 && s.meter.Busy(now) > suspicious ||
		slices.ContainsFunc(s.issued, func(t slice) bool { return len(t.shaders) > 0 && now.Sub(t.issued)+t.busy > suspicious }) {
		s.fail(s.accuse(err, true))
	} else {
		s.fail(failure{why: err})
	}
}
