// Package compute does clients' operations on arrays.
//
// An operation is a Task: straight-line code that runs on the device's thread as a
// coroutine. It gives the thread up after each slice of work, and whenever it must wait for
// the GPU, a compiler or a file, so other clients' frames go on meanwhile.
package compute

import (
	"iter"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// Engine is what all tasks share. It belongs to the device's thread.
type Engine struct {
	dev      gpu.Device
	store    *resources.Store
	meter    *sched.Meter
	afterGPU func(func())
	programs programs
	// slice is the most that is issued at once, in bytes moved, or their worth in
	// arithmetic. It is about a sched.Slice, going by the size of the device.
	slice int64

	lent      int64   // bytes of all tasks' loans
	lentLong  int64   // the part of those that nobody waits for
	borrowers []*Task // that wait for the rest to be fewer, in the order that they came
}

// NewEngine takes a way to be called once the GPU has done the work issued so far.
func NewEngine(dev gpu.Device, store *resources.Store, meter *sched.Meter, afterGPU func(func())) *Engine {
	e := &Engine{dev: dev, store: store, meter: meter, afterGPU: afterGPU, programs: programs{byKey: make(map[string]*program)}, slice: 256 << 20}
	e.slice = max(e.slice, int64(dev.Info().Compute.Processors)*32<<20)
	if dev.Info().Software {
		e.slice = 4 << 20
	}
	return e
}

// Session is one client's tasks, which run one after another.
type Session struct {
	*Engine
	client  *resources.Client
	rate    sched.Rate
	kernels map[wire.Handle]*sched.Rate
	tails   map[*resources.Backing]int
	wake    func() // that of the task that has the turn
}

// NewSession may be called on any goroutine.
func (e *Engine) NewSession(client *resources.Client) *Session {
	return &Session{
		Engine: e, client: client, tails: make(map[*resources.Backing]int),
		rate: sched.NewRate(float64(sched.Slice) / float64(e.slice)), kernels: make(map[wire.Handle]*sched.Rate),
	}
}

// Control is a task's link to its request. Both are called on the device's thread.
type Control struct {
	Cancelled func() bool
	Progress  func(done, total int64) // or nil
}

// State is where a step has left a task.
type State uint8

// The states.
const (
	Waiting  State = iota // until it is woken
	Detached              // and later requests need not wait for it any longer
	Done
)

// Task is one operation under way.
type Task struct {
	*Session
	control Control
	yield   func(State) bool
	wake    func()
	debt
	using []*program
}

// Start returns a function that runs the operation for a step, until it is Done. Any
// goroutine may call Start, and the wake that each step is given.
func (s *Session) Start(control Control, operation func(*Task) error) func(wake func()) (State, error) {
	t := &Task{Session: s, control: control}
	var next func() (State, bool)
	var err error
	return func(wake func()) (State, error) {
		t.wake = wake
		if next == nil {
			s.wake = wake
			next, _ = iter.Pull(func(yield func(State) bool) { // it always runs to its end
				t.yield = yield
				defer t.finish()
				err = t.cancelled()
				if err == nil {
					err = operation(t)
				}
			})
		}
		if state, more := next(); more {
			return state, nil
		}
		return Done, err
	}
}

func (t *Task) finish() {
	t.dev.Barrier()
	t.repay(0)
	for _, p := range t.using {
		p.users--
	}
	t.store.Tidy()
}

func (t *Task) cancelled() error {
	if t.control.Cancelled() {
		return wire.Errorf(wire.CodeCancelled, "the operation was cancelled")
	}
	return nil
}

// until gives the thread up while done is false. Whatever makes it true must wake the task.
func (t *Task) until(done func() bool) {
	for !done() {
		t.yield(Waiting)
	}
}

// waitForGPU returns once all work so far is done, and can be read.
func (t *Task) waitForGPU() {
	passed := false
	t.dev.Barrier()
	t.afterGPU(func() {
		passed = true
		t.wake()
	})
	t.until(func() bool { return passed })
}

// spend counts work that has been issued, and takes turns.
func (t *Task) spend(cost int64) error {
	const eachCall = 512 // as a fraction of a slice
	t.meter.Spend(&t.rate, cost+t.slice/eachCall)
	return t.takeTurns()
}

func (t *Task) takeTurns() error {
	t.age()
	if t.meter.DueNow() {
		t.wake()
		t.yield(Waiting)
	}
	return t.cancelled()
}

// Now returns the GPU's time, in nanoseconds, at the end of the work so far. Later requests
// go ahead meanwhile.
func (t *Task) Now() int64 {
	stamp := t.dev.Stamp()
	t.yield(Detached)
	t.waitForGPU()
	return t.dev.Stamped(stamp)
}

func invalid(format string, args ...any) error {
	return wire.Errorf(protocol.CodeInvalid, format, args...)
}
