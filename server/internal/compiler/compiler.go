// Package compiler has clients' shaders compiled in workers, so that the GPU's thread only loads the results.
//
// A worker links a program and returns its binary. Then it rehearses what the GPU's thread will do with that binary, and
// the program is refused unless the rehearsal is quick. llvmpipe also compiles in the first draw of each gpu.Variant. If a
// trial shows that to be slow, a worker draws each variant first, which puts the machine code in Mesa's disk cache.
//
// What the workers have found is kept on disk as a verdict, so that a known shader starts no worker.
package compiler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/daemon/worker"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// maxHandOver is the longest that one shader may hold the GPU's thread.
const maxHandOver = wire.MaxHandOverMillis * time.Millisecond

// Limits are the caps on workers.
type Limits struct {
	Time        time.Duration // of a processor, for one job
	Memory      int64         // of one worker
	TotalMemory int64
	Recompile   time.Duration // of the GPU's thread, if gpu.Info.RecompilesBinaries
}

// DefaultLimits returns the limits for a system with the given memory.
func DefaultLimits(system int64) Limits {
	return Limits{
		Time: wire.MaxCompileSeconds * time.Second, Memory: wire.MaxWorkerBytes, TotalMemory: system / 4, Recompile: wire.MaxRecompileMillis * time.Millisecond,
	}
}

// Compiler compiles for one device. Any goroutine may use it.
type Compiler struct {
	*worker.Pool[job, outcome]
	software   bool
	recompiles bool // as gpu.Info.RecompilesBinaries
	limits     Limits
	verdicts   *verdictStore
	emptied    atomic.Int64 // as makeRoom last reported
	keys       keyLocks
	log        *slog.Logger
}

// New returns a compiler for a device that was opened after the cache.
func New(info gpu.Info, cache Cache, limits Limits, log *slog.Logger) *Compiler {
	// A worker has no use for a display. NVIDIA's own cache would make a slow shader look quick.
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "DISPLAY=") || strings.HasPrefix(entry, "WAYLAND_DISPLAY=")
	})
	device := info.Renderer
	if info.Software {
		device = "software"
	}
	pool := workerKind(nil).NewPool(worker.Options{
		Args: []string{device, string(cache)}, Env: append(env, "__GL_SHADER_DISK_CACHE=0"), Memory: limits.Memory, TotalMemory: limits.TotalMemory,
	})
	var stack unix.Rlimit                         // A compiler that overflows a small stack may not overflow the usual one.
	_ = unix.Getrlimit(unix.RLIMIT_STACK, &stack) // It fails only for an unknown limit.
	verdicts := &verdictStore{cache: cache, driver: fmt.Sprint(info.Renderer, info.Compute.Driver, limits.Memory, stack.Cur), log: log}
	return &Compiler{Pool: pool, software: info.Software, recompiles: info.RecompilesBinaries, limits: limits, verdicts: verdicts, log: log}
}

// withCache calls judge, and does so again if the cache has lost its files meanwhile.
func (c *Compiler) withCache(judge func() (*verdict, error)) (v *verdict, err error) {
	const tries = 3
	for try := 1; ; try++ {
		emptied := c.verdicts.makeRoom()
		if c.emptied.Swap(emptied) != emptied { // A worker may write only to the folder that it has started with.
			c.EndIdle()
		}
		v, err = judge()
		if c.verdicts.makeRoom() == emptied || try == tries {
			return v, err
		}
	}
}

// judge links a source, and rehearses loading it. An error is no verdict.
func (c *Compiler) judge(ctx context.Context, source gpu.Source) (*verdict, error) {
	linked, err := c.Run(ctx, &job{Source: source, Step: link}, c.limits.Time)
	if err != nil {
		return c.refusalFor(err)
	}
	v := &linked.verdict
	if v.failure() != nil || source.IsStage() {
		return v, nil
	}
	if c.recompiles {
		if err := checkStall("milliseconds to make a shader's machine code", linked.Took, c.limits.Recompile, "the shader is too large"); err != nil {
			return nil, err
		}
	}
	source.Binary, v.Slow = v.Binary, linked.Took > maxHandOver
	rehearsal := &job{Source: source, Step: load}
	switch {
	case c.software && source.Kernel != "":
		rehearsal.Step = run
	case c.software && source.OpenGL == nil:
		trial, err := c.judgeTrial(ctx, &source, nil)
		if err != nil || trial.failure() != nil {
			return trial, err
		}
		v.SlowVariants = trial.SlowVariants
		if !v.SlowVariants {
			return v, nil
		}
	}
	began := time.Now()
	slow, err := c.handOver(ctx, rehearsal)
	if err != nil {
		return c.refusalFor(err)
	}
	if slow {
		v.Code = c.verdicts.codeSince(began)
	}
	v.Slow = v.Slow || slow || v.SlowVariants
	// Toolkits link many programs that they never draw with, so an OpenGL program's trial waits for Session.Try.
	v.SlowVariants = v.SlowVariants || c.software && source.OpenGL != nil
	return v, nil
}

// judgeTrial says whether a program has SlowVariants.
func (c *Compiler) judgeTrial(ctx context.Context, source *gpu.Source, variant *gpu.Variant) (*verdict, error) {
	trial, err := c.rehearse(ctx, &job{Source: *source, Step: run, Variant: variant, Trial: true}, 2*maxHandOver)
	if err != nil && !hasCause(err, worker.OutOfTime) {
		return c.refusalFor(err)
	}
	return &verdict{SlowVariants: err != nil || trial.Took > maxHandOver}, nil
}

// judgeVariant has the machine code of one variant put in the driver's cache.
func (c *Compiler) judgeVariant(ctx context.Context, source *gpu.Source, variant *gpu.Variant) (*verdict, error) {
	began := time.Now()
	if _, err := c.handOver(ctx, &job{Source: *source, Step: run, Variant: variant}); err != nil {
		return c.refusalFor(err)
	}
	return &verdict{Code: c.verdicts.codeSince(began)}, nil
}

// handOver runs a rehearsal and, if that is slow, runs it again. The second shows what is left for the GPU's thread now
// that the driver's cache has been filled.
func (c *Compiler) handOver(ctx context.Context, rehearsal *job) (slow bool, err error) {
	first, err := c.rehearse(ctx, rehearsal, c.limits.Time)
	if err != nil || first.Took <= maxHandOver {
		return false, err
	}
	second, err := c.rehearse(ctx, rehearsal, 4*maxHandOver)
	if hasCause(err, worker.OutOfTime) {
		second.Took = max(first.Took, 4*maxHandOver)
	} else if err != nil {
		return true, err
	}
	return true, checkStall("milliseconds to load a compiled shader", second.Took, maxHandOver, "the shader is too large, or the cache's disk is full")
}

// checkStall refuses work that would hold the GPU's thread for too long.
func checkStall(limit string, took, allowed time.Duration, cause string) error {
	err := wire.CheckLimit(limit, took.Milliseconds(), allowed.Milliseconds())
	if refusal, ok := errors.AsType[*protocol.Error](err); ok {
		refusal.Message += ": other applications would wait that long, because " + cause
	}
	return err
}

// rehearse runs a job that loads a binary, whose failure says nothing about the shader.
func (c *Compiler) rehearse(ctx context.Context, j *job, limit time.Duration) (outcome, error) {
	result, err := c.Run(ctx, j, limit)
	if result.Foreign {
		err = errDriverUpdated()
	}
	return result, cmp.Or(err, result.failure())
}

func hasCause(err error, cause worker.Cause) bool {
	failure, ok := errors.AsType[*worker.Error](err)
	return ok && failure.Cause == cause
}

// refusalFor turns a worker's failure into a verdict if the shader alone has caused it, and else into an error for the
// client.
func (c *Compiler) refusalFor(err error) (*verdict, error) {
	failure, ok := errors.AsType[*worker.Error](err)
	if !ok {
		return nil, err
	}
	refusal := &protocol.Error{Code: protocol.CodeDevice, Message: "the shader was not compiled, because " + failure.Error()}
	switch failure.Cause {
	case worker.Crashed:
		refusal.Code, refusal.Message = protocol.CodeShader, "the shader crashes the driver's compiler, and may be too large for it: "+failure.Detail
		return &verdict{Refusal: refusal}, nil
	case worker.OutOfMemory:
		refusal.Code, refusal.Limit, refusal.Message = protocol.CodeLimit, "memory to compile a shader", "the shader takes the driver's compiler too much memory: "+failure.Detail
		return &verdict{Refusal: refusal}, nil
	case worker.OutOfTime:
		refusal.Code, refusal.Limit, refusal.Message = protocol.CodeLimit, "time to compile a shader", "the shader takes the driver's compiler too long: "+failure.Detail
	case worker.Crowded:
		refusal.Code, refusal.Limit = protocol.CodeLimit, "memory to compile all applications' shaders"
	case worker.NotStarted:
		c.log.Error("cannot start a worker", "error", failure.Detail)
	}
	return nil, refusal
}
