package client

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Limits are what the server's device can do. See [protocol.Limits] for its fields.
type Limits = protocol.Limits

// Limits returns what the server's device can do.
func (c *Conn) Limits() (Limits, error) { return query[Limits](c, &wire.GetLimits{}) }

// MemInfo accounts for the memory of all applications' arrays, block by block. See [protocol.MemInfo] for its fields.
type MemInfo = protocol.MemInfo

// MemInfo accounts for the memory of all applications' arrays, as it is after all earlier calls. A block
// that is freed is pooled for half a minute, unless the memory is needed or there is a [Conn.GC].
func (c *Conn) MemInfo() (MemInfo, error) { return query[MemInfo](c, &wire.GetMemInfo{}) }

// Time returns how long the GPU took, by its own timer, from before what work asks of it until after. That includes any
// of other applications' work, and any time that it was kept waiting. Like Sync, it reports an earlier call's error.
func (c *Conn) Time(work func() error) (time.Duration, error) {
	if err := c.checkCaller(); err != nil {
		return 0, err
	}
	if work == nil {
		return 0, errNilArgument("function")
	}
	var from, to wire.Time
	c.mu.Lock()
	started := c.out.AskLater(&wire.GetTime{}, &from) // It is written with the first of the work.
	c.mu.Unlock()
	if err := c.attempt(1, func() error {
		err := cmp.Or(work(), roundTrip(c, &wire.GetTime{}, &to), started.Wait(), c.Sync())
		c.mu.Lock()
		defer c.mu.Unlock()
		return cmp.Or(err, c.in.Replaced(started.Link)) // two servers have two clocks
	}); err != nil {
		return 0, err
	}
	return time.Duration(to.Nanos - from.Nanos), nil
}

// Trial is the result of timing a kernel with one size of work group.
type Trial struct {
	_ struct{}

	Group [3]int
	Time  time.Duration // the least of a few runs
	Err   error         // if it could not be compiled or run
}

// Tune times a kernel with each size of work group, and returns it with the best, and the trials from the best down.
// With no candidates it tries 32 to 1,024 along x. The source must leave its group's size to the options, and can find
// it in gl_WorkGroupSize. Arguments that are written are cloned, so they do not change, and must be on the GPU.
func (c *Conn) Tune(opts KernelOptions, run RunOptions, candidates ...[3]int) (*Kernel, []Trial, error) {
	if len(candidates) == 0 {
		candidates = [][3]int{{32}, {64}, {128}, {256}, {512}, {1024}}
	}
	run.Args = slices.Clone(run.Args)
	for i, arg := range run.Args {
		if i < len(opts.Args) && opts.Args[i].Written && arg != nil && arg.untyped() != nil {
			clone, err := arg.untyped().clone()
			if err != nil {
				return nil, nil, err
			}
			defer clone.res.release()
			run.Args[i] = clone
		}
	}
	var best *Kernel
	var trials []Trial
	for _, opts.Group = range candidates {
		k, trial := timeKernel(c, opts, run)
		if errors.Is(trial.Err, ErrLost) { // another size would hang the GPU as well, or has no arrays
			k.Release()
			best.Release()
			return nil, trials, trial.Err
		}
		at, _ := slices.BinarySearchFunc(trials, trial, func(a, b Trial) int {
			return cmp.Or(cmp.Compare(bit(a.Err != nil), bit(b.Err != nil)), cmp.Compare(a.Time, b.Time), -1)
		})
		trials = slices.Insert(trials, at, trial)
		if at == 0 && trial.Err == nil {
			best, k = k, best
		}
		k.Release()
	}
	if best == nil {
		return nil, trials, errors.Join(errors.New("no size of work group works"), trials[0].Err)
	}
	return best, trials, nil
}

func timeKernel(c *Conn, opts KernelOptions, run RunOptions) (*Kernel, Trial) {
	const rounds = 5
	k, err := c.NewKernel(opts)
	if err != nil {
		return nil, Trial{Group: opts.Group, Err: err}
	}
	trial := Trial{Group: k.Info().Group}
	for round := 0; round <= rounds && trial.Err == nil; round++ { // the first copies, and finishes compiling
		var took time.Duration
		took, trial.Err = c.Time(func() error { return k.Run(run) })
		if round <= 1 || took < trial.Time {
			trial.Time = took
		}
	}
	return k, trial
}
