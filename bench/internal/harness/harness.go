// Package harness runs the rows of the benchmark, each in a process of its own, and reports their figures.
package harness

import (
	"context"
	"fmt"
	"os/exec"
	"runtime/debug"
	"slices"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/tools/child"
	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

// Row is one comparison.
type Row struct {
	Name string
	// Measure has a process to itself, and may open a GL context there. It fails by Fatalf
	// or a panic, so package check serves it as it does a test.
	Measure func(*Harness)
	// App is the program of the processes that Measure starts with StartApp, if it starts any.
	App func(r *Harness, args []string)
}

// Settings are the same for every process of a run.
type Settings struct {
	Gpusrv   string // the server's program
	Rounds   int
	Quick    bool // the least work that still checks the outputs
	Software bool // the device is the CPU
}

// Harness gives a row its settings, starts its processes, and collects its result.
type Harness struct {
	Settings
	dir      *child.Dir
	cleanups []func()
	result   Result
}

// ended is the panic with which a row stops early, once its result says why.
type ended struct{}

// Helper implements check.T.
func (*Harness) Helper() {}

// Fatalf ends the row as a failure.
func (r *Harness) Fatalf(format string, args ...any) {
	r.result.Failure = fmt.Sprintf(format, args...)
	panic(ended{})
}

// NotRun ends the row because its peer is not available.
func (r *Harness) NotRun(reason string) {
	r.result.NotRun = reason
	panic(ended{})
}

// Need returns the path of a peer's program. Without it the row is not run.
func (r *Harness) Need(program, debianPackage string) string {
	path, err := exec.LookPath(program)
	if err != nil {
		r.NotRun(fmt.Sprintf("%s is not on the PATH; Debian has it in %s", program, debianPackage))
	}
	return path
}

// Context never ends, since a row is stopped by ending its process.
func (*Harness) Context() context.Context { return context.Background() }

// Cleanup has f called at the end of the row or the Scope, the last first.
func (r *Harness) Cleanup(f func()) { r.cleanups = append(r.cleanups, f) }

// Scope runs work, and then ends all that it started.
func (r *Harness) Scope(work func()) {
	outer := r.cleanups
	r.cleanups = nil
	defer func() {
		inner := r.cleanups
		r.cleanups = outer
		for _, f := range slices.Backward(inner) {
			f()
		}
	}()
	work()
}

// run turns whatever ends work into a result.
func (r *Harness) run(work func()) {
	defer func() {
		if cause := recover(); cause != nil && cause != (ended{}) {
			r.result.Failure = fmt.Sprintf("%v\n%s", cause, debug.Stack())
		}
	}()
	r.Scope(work)
}

// Count chooses an amount of work that takes long enough to time.
func (s Settings) Count(quick, software, gpu int) int {
	switch {
	case s.Quick:
		return quick
	case s.Software:
		return software
	}
	return gpu
}

// Dir returns a private folder, which is removed with the run's temporary files.
func (r *Harness) Dir() *child.Dir {
	if r.dir == nil {
		r.dir = check.Must(child.NewDir("bench"))
	}
	return r.dir
}

// Start runs a program until the end of the row, with env added to its environment.
func (r *Harness) Start(name string, argv []string, env ...string) *child.Process {
	p, err := r.Dir().Start(name, argv, env...)
	check.OK(r, err)
	r.stopLater(p)
	return p
}

func (r *Harness) stopLater(p *child.Process) { r.Cleanup(func() { child.Stop([]*child.Process{p}) }) }

// Serve starts a server with the given flags, and waits until it is ready.
func (r *Harness) Serve(flags ...string) *child.Server {
	s, err := r.Dir().StartServer(r.Gpusrv, flags...)
	check.OK(r, err)
	r.stopLater(s.Process)
	c, err := s.Dial(r.Context(), "bench")
	check.OK(r, err)
	check.OK(r, c.Close())
	return s
}

// Connect returns a connection to the server at a socket.
func (r *Harness) Connect(socket string) *client.Conn {
	c, err := client.Dial(r.Context(), client.Options{Name: r.result.Row, Socket: socket, NoStart: true})
	check.OK(r, err)
	r.Cleanup(func() { _ = c.Close() })
	return c
}

// Finisher returns a function that waits for all of c's work.
func Finisher(t check.T, c *client.Conn) func() { return func() { check.OK(t, c.Finish()) } }

// FewRounds returns the number of rounds for a measurement of memory, which varies little and takes seconds to settle.
func (s Settings) FewRounds() int { return (s.Rounds + 2) / 3 }

// Settled measures processes together, once they are idle and their memory has stopped changing.
func (r *Harness) Settled(pids ...int) measure.Memory {
	sample := func() (measure.Memory, error) { return measure.Processes(pids) }
	if r.Quick {
		return check.Must(sample())
	}
	m, settled, err := child.Settle(r.Context(), sample)
	check.OK(r, err)
	if !settled {
		r.Fatalf("the memory of idle processes keeps changing")
	}
	return m
}
