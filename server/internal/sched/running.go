package sched

import (
	"slices"
	"time"

	"github.com/gpusrv/gpusrv/internal/daemon/blame"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Shader is a client's own pipeline or kernel.
type Shader struct {
	Handle  wire.Handle
	Program wire.Handle // of a pipeline
	ID      gpu.ProgramID
	label   string
}

// Describe has the thread keep r up to date with whose work is running. If a crash saves r, isolate
// should be set: then a shader runs with nothing else on the device the first time, and always if its
// client lists it in Suspects, so that a crash shows whether it is the cause. Only Start's open may call it.
func (s *Scheduler) Describe(r *blame.Record, isolate bool) { s.record, s.isolates = r, isolate }

// SetCompiles changes the Job.Compiles of the job that calls it.
func (s *Scheduler) SetCompiles(id gpu.ProgramID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running.jobs[0].Compiles, s.job.Compiles, s.record.Compiling.ProgramID = id, id, id
}

// Switch implements Turns.
func (s *Scheduler) Switch(r *Rate) {
	builtIn := r.shader.Handle == 0
	if s.isolates && r != s.alone {
		alone := !builtIn && (!r.tried || slices.Contains(s.open.account.client.Suspects, r.shader.ID.Key))
		if alone || s.alone != nil {
			s.drain()
		}
		if alone {
			s.alone, r.tried = r, true
		}
	}
	s.record.Issuing = !builtIn
	if builtIn {
		s.open.builtIn, s.record.Mixed = true, true
	}
}

// drain waits until the device has done all work so far.
func (s *Scheduler) drain() {
	s.closeSlice(s.halt(), nil)
	for len(s.issued) > 0 {
		s.passFences(s.pollInterval())
		s.mu.Lock()
		s.progress++
		s.mu.Unlock()
	}
	s.meter.Resume(time.Now())
}

// Suspect implements Turns.
func (s *Scheduler) Suspect(shader Shader) {
	if label := s.open.account.client.Label; label != nil {
		shader.label = label(shader.Handle)
		if shader.label == "" {
			shader.label = label(shader.Program)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open.shaders = append(s.open.shaders, shader)
	if s.record.Count == 0 {
		s.listUnfinished()
	} else {
		s.record.Add(shader.ID, shader.label)
	}
}

// listUnfinished writes the record's programs afresh. They are all of the open slice's account: see mayIssue.
func (s *Scheduler) listUnfinished() {
	r := s.record
	r.Count = 0
	r.Mixed = s.open.builtIn || slices.ContainsFunc(s.issued, func(t slice) bool { return t.builtIn || t.account != s.open.account })
	for i := range len(s.issued) + 1 {
		t := &s.open
		if i < len(s.issued) {
			t = &s.issued[i]
		}
		for _, shader := range t.shaders {
			r.Add(shader.ID, shader.label)
		}
	}
	if r.Count == 0 {
		s.alone = nil
	}
}
