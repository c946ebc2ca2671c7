package compiler

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// sessionWorkers is the most workers that one client keeps busy, so that others' shaders need not wait for its own.
const sessionWorkers = 2

// Session compiles for one client. Only a job on the GPU's thread may call its methods, which suspend that job.
type Session struct {
	compiler  *Compiler
	dev       gpu.Device
	scheduler *sched.Scheduler
	slots     chan struct{}
}

// NewSession may be called on any goroutine.
func (c *Compiler) NewSession(dev gpu.Device, scheduler *sched.Scheduler) *Session {
	return &Session{compiler: c, dev: dev, scheduler: scheduler, slots: make(chan struct{}, sessionWorkers)}
}

// Request is a shader to build.
type Request struct {
	gpu.Source
	Private bool // its verdict is neither looked up nor kept
	// Generated says that the server has written the text, from an expression whose length is limited.
	Generated bool
	// Found, if set, reports whether the caller has got the shader elsewhere meanwhile.
	Found func() bool
}

// Build returns a finished shader, or nil if the request's Found says that none is needed. The job waits as in
// sched.Scheduler.Wait.
func (s *Session) Build(ctx context.Context, r Request) (*gpu.Shader, error) {
	if r.Generated && s.compiler.recompiles { // A worker would spare the GPU's thread nothing.
		return s.Load(&r.Source)
	}
	shader, v, err := s.build(ctx, r, nil)
	if errors.Is(err, gpu.ErrForeignBinary) { // The verdict is older than the driver.
		shader, v, err = s.build(ctx, r, v)
	}
	if errors.Is(err, gpu.ErrForeignBinary) { // The workers have a newer driver than the server.
		err = errDriverUpdated()
		if !v.Slow {
			shader, err = s.Load(&r.Source)
		}
	}
	if shader != nil && ctx.Err() != nil {
		s.dev.FreeShader(shader)
		return nil, context.Cause(ctx)
	}
	return shader, err
}

func (s *Session) build(ctx context.Context, r Request, outdated *verdict) (shader *gpu.Shader, v *verdict, err error) {
	s.scheduler.WaitFor(func() { v, err = s.verdictOn(ctx, r, outdated) })
	if err == nil {
		err = cmp.Or(context.Cause(ctx), v.failure())
	}
	if err != nil || r.Found != nil && r.Found() {
		return nil, nil, err
	}
	source := r.Source
	source.Binary = v.Binary
	shader, err = s.Load(&source)
	if err == nil && v.SlowVariants {
		shader.SlowVariants = &source
	}
	if err == nil && v.Slow && source.Kernel != "" && s.compiler.software { // while the cache is known to have its code
		s.dev.DispatchNothing(shader)
	}
	return shader, v, err
}

// Check returns why a source that IsStage does not compile, or nil. The job waits as in sched.Scheduler.Wait.
func (s *Session) Check(ctx context.Context, r Request) (err error) {
	s.scheduler.WaitFor(func() {
		var v *verdict
		v, err = s.verdictOn(ctx, r, nil)
		if err == nil {
			err = v.failure()
		}
	})
	return err
}

func errDriverUpdated() error {
	return wire.Errorf(protocol.CodeDevice, "the GL driver has been updated since the server started, so this shader would hold up "+
		"every application: run `gpusrv stop`, and start the applications again")
}

// Load compiles or loads a shader on the GPU's thread, with no worker, so it is for the server's own small ones.
func (s *Session) Load(source *gpu.Source) (*gpu.Shader, error) {
	shader, wake := s.dev.StartShader(source), s.scheduler.Running().Wake
	for pause := 100 * time.Microsecond; ; pause = min(2*pause, 2*time.Millisecond) {
		done, err := s.dev.FinishShader(shader)
		if err != nil {
			s.dev.FreeShader(shader)
			return nil, err
		}
		if done {
			return shader, nil
		}
		time.AfterFunc(pause, wake) // The driver cannot signal that it is done.
		s.scheduler.Wait()
	}
}

// Precompile returns once the first draw of a variant will be quick, for a shader that has SlowVariants. The job is paused
// meanwhile.
func (s *Session) Precompile(ctx context.Context, shader *gpu.Shader, variant *gpu.Variant) error {
	source := shader.SlowVariants
	_, err := s.judgePaused(ctx, shader, variant, func() (*verdict, error) { return s.compiler.judgeVariant(ctx, source, variant) })
	return err
}

// Try clears an OpenGL program's SlowVariants if one of its slowest is quick to compile. The job is paused meanwhile.
func (s *Session) Try(ctx context.Context, shader *gpu.Shader, slowest *gpu.Variant) error {
	source := shader.SlowVariants
	v, err := s.judgePaused(ctx, shader, new(gpu.Variant), func() (*verdict, error) { return s.compiler.judgeTrial(ctx, source, slowest) })
	if err == nil && !v.SlowVariants {
		shader.SlowVariants = nil
	}
	return err
}

// judgePaused keeps judge's verdict as that on a variant.
func (s *Session) judgePaused(ctx context.Context, shader *gpu.Shader, variant *gpu.Variant, judge func() (*verdict, error)) (v *verdict, err error) {
	source, private := shader.SlowVariants, shader.Program.Private
	s.scheduler.PauseFor(func() {
		if private {
			v, err = s.inTurn(ctx, judge)
		} else {
			v, err = s.recall(ctx, s.compiler.verdicts.key(source, variant), judge)
		}
		if err == nil {
			err = v.failure()
		}
	})
	return v, err
}

// verdictOn replaces an outdated verdict, if there is one. What that found slow is quick only for having been cached.
func (s *Session) verdictOn(ctx context.Context, r Request, outdated *verdict) (*verdict, error) {
	judge := func() (*verdict, error) {
		v, err := s.compiler.judge(ctx, r.Source)
		if v != nil && outdated != nil {
			v.Slow = v.Slow || outdated.Slow
		}
		return v, err
	}
	if r.Private {
		return s.inTurn(ctx, judge)
	}
	key := s.compiler.verdicts.key(&r.Source, nil)
	if outdated != nil {
		s.compiler.verdicts.forget(key)
	}
	return s.recall(ctx, key, judge)
}

// recall returns a kept verdict, or else keeps the one that judge gives. Clients that bring one shader together wait for
// the first of them. That one has its turn before it takes the key, so nobody waits for another client's backlog.
func (s *Session) recall(ctx context.Context, key dedupe.Key, judge func() (*verdict, error)) (*verdict, error) {
	verdicts := s.compiler.verdicts
	if v := verdicts.find(key); v != nil {
		return v, nil
	}
	return s.inTurn(ctx, func() (*verdict, error) {
		unlock, err := s.compiler.keys.lock(ctx, key)
		if err != nil {
			return nil, err
		}
		defer unlock()
		if v := verdicts.find(key); v != nil {
			return v, nil
		}
		v, err := judge()
		if err == nil {
			verdicts.keep(key, v)
		}
		return v, err
	})
}

// inTurn calls judge once the client has a worker to spare.
func (s *Session) inTurn(ctx context.Context, judge func() (*verdict, error)) (*verdict, error) {
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	return s.compiler.withCache(judge)
}
