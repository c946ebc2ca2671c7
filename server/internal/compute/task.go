// Package compute does clients' operations on arrays.
//
// An operation is a Task: straight-line code that runs on the device's thread as a
// cooperative job of package sched. It gives the thread up after each slice of work, and whenever it must wait for
// the GPU, a compiler or a file, so other clients' frames go on meanwhile.
package compute

import (
	"sync/atomic"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/compiler"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// Engine is what all tasks share. It belongs to the device's thread.
type Engine struct {
	dev         gpu.Device
	store       *resources.Store
	scheduler   *sched.Scheduler
	meter       *sched.Meter
	programs    map[string]*program
	programUses int64
	// slice is the most that is issued at once, in bytes moved, or their worth in
	// arithmetic. It is about a sched.Slice, going by the size of the device.
	slice int64

	lent      int64   // bytes of working memory that all tasks have borrowed
	lentLong  int64   // the part of lent that is in long loans
	borrowers []*Task // that wait for short loans to end, in the order that they came
}

// NewEngine returns an engine whose tasks run as the scheduler's jobs.
func NewEngine(dev gpu.Device, store *resources.Store, scheduler *sched.Scheduler) *Engine {
	e := &Engine{dev: dev, store: store, scheduler: scheduler, meter: scheduler.Meter(), programs: make(map[string]*program), slice: 256 << 20}
	e.slice = max(e.slice, int64(dev.Info().Compute.Processors)*32<<20)
	if dev.Info().Software {
		e.slice = 4 << 20
	}
	return e
}

// Session is one client's tasks, which run one after another.
type Session struct {
	*Engine
	client    *resources.Client
	account   *sched.Account
	compiler  *compiler.Session
	rate      sched.Rate
	kernels   map[wire.Handle]*sched.Rate
	transfers map[*resources.Backing]int // the number of detached transfers that use each file
	wake      func()                     // wakes the task that has not detached
}

// NewSession may be called on any goroutine.
func (e *Engine) NewSession(client *resources.Client, account *sched.Account, compiler *compiler.Session) *Session {
	return &Session{
		Engine: e, client: client, account: account, compiler: compiler, transfers: make(map[*resources.Backing]int),
		rate: sched.NewRate(float64(sched.Slice) / float64(e.slice)), kernels: make(map[wire.Handle]*sched.Rate),
	}
}

// Control links a task to a request that the client waits for. Other tasks have a nil one.
type Control struct {
	Cancelled atomic.Bool
	Progress  func(done, total int64) // is called on the device's thread
}

// Task is one operation under way: it finds arrays, borrows memory and takes turns for the operation,
// which is a function of this package.
type Task struct {
	*Session
	control *Control
	wake    func() // ends the task's Wait, from any goroutine
	scratchUse
	using []*program
}

// Do runs an operation to its end. The caller is a job that is sched.Job.Cooperative.
func (s *Session) Do(control *Control, operation func(*Task) error) error {
	s.wake = s.scheduler.Running().Wake
	t := &Task{Session: s, control: control, wake: s.wake}
	defer t.finish()
	if err := t.cancelled(); err != nil {
		return err
	}
	return operation(t)
}

// detach lets the client's later requests go ahead of the rest of the task.
func (t *Task) detach() {
	t.scheduler.Detach()
	t.wake = t.scheduler.Running().Wake
}

func (t *Task) finish() {
	t.dev.Barrier()
	t.returnBlocks(0)
	for _, p := range t.using {
		p.users--
	}
	t.store.Maintain()
}

func (t *Task) cancelled() error {
	if t.account.Abandoned() || t.control != nil && t.control.Cancelled.Load() {
		return wire.Errorf(wire.CodeCancelled, "the operation was cancelled")
	}
	return nil
}

// waitUntil gives the thread up while done is false. Whatever makes it true must wake the task.
func (t *Task) waitUntil(done func() bool) {
	for !done() {
		t.scheduler.Wait()
	}
}

// waitForGPU returns once all work so far is done, and can be read.
func (t *Task) waitForGPU() {
	passed := false
	t.dev.Barrier()
	t.scheduler.AfterGPU(func() {
		passed = true
		t.wake()
	})
	t.waitUntil(func() bool { return passed })
}

// spend counts work that has been issued, and takes turns.
func (t *Task) spend(cost int64) error {
	const eachCall = 512 // as a fraction of a slice
	t.meter.Spend(&t.rate, cost+t.slice/eachCall)
	return t.takeTurns()
}

func (t *Task) takeTurns() error {
	t.countStep()
	if t.meter.DueNow() {
		t.wake()
		t.scheduler.Wait()
	}
	return t.cancelled()
}

// Now returns the GPU's time, in nanoseconds, at the end of the work so far. Later requests
// go ahead meanwhile.
func (t *Task) Now() int64 {
	query := t.dev.StartTimer()
	t.detach()
	t.waitForGPU()
	return t.dev.TimerResult(query)
}

func invalid(format string, args ...any) error {
	return wire.Errorf(protocol.CodeInvalid, format, args...)
}
