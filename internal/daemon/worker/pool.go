package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	// idleAfter is how long a worker waits for another job. Starting one again takes about a tenth of a second.
	idleAfter = time.Second
	// reusableGrowth is the most that a worker may have grown, and get another job. Native heaps rarely shrink.
	reusableGrowth = 64 << 20
	// startTime is the processor time in which a worker must be ready.
	startTime = 30 * time.Second
)

// Options configure a Pool.
type Options struct {
	Args        []string // for Kind.Open
	Env         []string // the workers' whole environment
	Memory      int64    // the most resident bytes of one worker
	TotalMemory int64    // the most that all together may grow by
}

// Pool runs jobs in workers of one kind. It starts none until it has a job. Any goroutine may use it.
type Pool[J, R any] struct {
	name  string
	opts  Options
	slots chan struct{} // has a value for each job that is running

	mu      sync.Mutex
	workers []*process
	started int64
	ended   sync.WaitGroup // counts the workers that have not been waited for
}

// NewPool returns a pool of the kind.
func (k Kind[J, R]) NewPool(opts Options) *Pool[J, R] {
	return &Pool[J, R]{name: k.Name, opts: opts, slots: make(chan struct{}, wire.MaxWorkers)}
}

// Run does a job within a limit on processor time, and hands the worker copies of the files. Its error is the
// context's, or an *Error. A crash may be an earlier job's doing, so Run then tries once more, in a new worker.
func (p *Pool[J, R]) Run(ctx context.Context, job *J, limit time.Duration, files ...int) (result R, err error) {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return result, context.Cause(ctx)
	}
	result, err = p.runIn(ctx, p.takeIdle(), job, limit, files)
	if failure, ok := errors.AsType[*Error](err); ok && failure.Cause == Crashed {
		return p.runIn(ctx, nil, job, limit, files)
	}
	return result, err
}

// runIn starts a worker if w is nil.
func (p *Pool[J, R]) runIn(ctx context.Context, w *process, job *J, limit time.Duration, files []int) (none R, err error) {
	if w == nil {
		w, err = p.start(ctx)
		if err != nil {
			return none, err
		}
	}
	var done reply[R]
	if err := w.exchange(ctx, job, files, &done, p.limits(w, limit)); err != nil {
		p.forget(w)
		return none, err
	}
	if done.Last || w.growth() > reusableGrowth {
		p.end(w)
	} else {
		p.keepIdle(w)
	}
	return done.Result, nil
}

func (p *Pool[J, R]) start(ctx context.Context) (*process, error) {
	w, err := startProcess(append([]string{p.name}, p.opts.Args...), p.opts.Env)
	if err != nil {
		return nil, &Error{Cause: NotStarted, Detail: err.Error()}
	}
	p.mu.Lock()
	p.workers = append(p.workers, w)
	p.started++
	p.ended.Add(1)
	p.mu.Unlock()

	var ready reply[R]
	if err := w.exchange(ctx, nil, nil, &ready, p.limits(w, startTime)); err != nil {
		p.forget(w)
		if failure, ok := errors.AsType[*Error](err); ok && failure.Cause != Killed {
			err = &Error{Cause: NotStarted, Detail: err.Error()}
		}
		return nil, err
	}
	if ready.Failure != "" {
		p.end(w)
		return nil, &Error{Cause: NotStarted, Detail: ready.Failure}
	}
	w.fresh.Store(w.resident.Load())
	return w, nil
}

// limits returns the check that a busy worker must keep passing.
func (p *Pool[J, R]) limits(w *process, limit time.Duration) func(used time.Duration) error {
	return func(used time.Duration) error {
		switch {
		case used > limit:
			return &Error{Cause: OutOfTime, Detail: fmt.Sprintf("it may use a processor for %v", limit)}
		case w.resident.Load() > p.opts.Memory:
			return &Error{Cause: OutOfMemory, Detail: fmt.Sprintf("it may have %d MiB", p.opts.Memory>>20)}
		case p.isCrowding(w):
			return &Error{Cause: Crowded, Detail: fmt.Sprintf("they may have %d MiB", p.opts.TotalMemory>>20)}
		}
		return nil
	}
}

// isCrowding reports whether the workers have grown too much together, and w the most. What a worker has when it is ready
// is mostly libraries, which all of them share.
func (p *Pool[J, R]) isCrowding(w *process) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	var total, largest int64
	for _, other := range p.workers {
		total, largest = total+other.growth(), max(largest, other.growth())
	}
	return total > p.opts.TotalMemory && w.growth() >= largest
}

// takeIdle returns nil if every worker is busy. It passes over one that has died while idle.
func (p *Pool[J, R]) takeIdle() *process {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.workers {
		if w.idle != nil && !w.hasExited() && w.idle.Stop() {
			w.idle = nil
			return w
		}
	}
	return nil
}

func (p *Pool[J, R]) keepIdle(w *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.idle = time.AfterFunc(idleAfter, func() { p.end(w) })
}

func (p *Pool[J, R]) end(w *process) {
	w.end()
	p.forget(w)
}

func (p *Pool[J, R]) forget(w *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.workers = slices.DeleteFunc(p.workers, func(other *process) bool { return other == w })
	p.ended.Done()
}

// Status describes one worker.
type Status struct {
	Kind string
	PID  int
	Busy bool
}

// Status lists the workers, and counts all that have been started.
func (p *Pool[J, R]) Status() (workers []Status, started int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.workers {
		workers = append(workers, Status{Kind: p.name, PID: w.pid(), Busy: w.idle == nil})
	}
	return workers, p.started
}

// EndIdle ends the workers that have no job.
func (p *Pool[J, R]) EndIdle() {
	p.mu.Lock()
	idle := slices.DeleteFunc(slices.Clone(p.workers), func(w *process) bool { return w.idle == nil || !w.idle.Stop() })
	p.mu.Unlock()
	for _, w := range idle {
		p.end(w)
	}
}

// Close waits for the jobs that are running, whose contexts should have ended, and then ends every worker. A later job
// waits for its context to end.
func (p *Pool[J, R]) Close() {
	for range cap(p.slots) {
		p.slots <- struct{}{}
	}
	p.EndIdle()
	p.ended.Wait()
}
