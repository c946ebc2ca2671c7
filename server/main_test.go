package server_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/servertest"
	"github.com/gpusrv/gpusrv/server"
)

func TestMain(m *testing.M) {
	_ = os.Setenv("GPUSRV_NO_START", "1") // a gpusrv may be installed
	if socket := os.Getenv(faultyVariable); socket != "" {
		serveFaultily(socket)
		return
	}
	if socket := os.Getenv(sandboxVariable); socket != "" {
		connectInheritedSocket(socket)
		return
	}
	// Property tests are seeded and short, and more tests run at once than there are processors, since
	// several only wait for timers, unless the command line says otherwise.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "25"), flag.Set("test.parallel", "8")); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	goleak.VerifyTestMain(descriptorCheck{m})
}

// descriptorCheck fails the run if the tests together leave a descriptor open.
type descriptorCheck struct{ *testing.M }

func (m descriptorCheck) Run() int {
	before := descriptors()
	code := m.M.Run()
	if left := descriptors() - before; code == 0 && left > 0 {
		fmt.Fprintln(os.Stderr, "the tests have left", left, "descriptors open")
		return 1
	}
	return code
}

// parallelTests counts the parallel tests that are running.
var parallelTests atomic.Int32

// inParallel is t.Parallel for a test that measures nothing of the whole process. Its descriptors are
// counted by descriptorCheck, since other tests open theirs meanwhile.
func inParallel(t *testing.T) {
	t.Parallel()
	parallelTests.Add(1)
	t.Cleanup(func() { parallelTests.Add(-1) })
}

// desktop is a server that must hold nothing when the test's clients have left.
type desktop struct {
	*servertest.Server
	t       *testing.T
	watcher *client.Conn
}

func newDesktop(t *testing.T, opts server.Options) *desktop {
	d := &desktop{Server: servertest.NewServer(t, opts), t: t}
	d.watcher = d.app()
	before := descriptors()
	t.Cleanup(func() {
		if !t.Failed() {
			check.Empty(t, d.watcher)
			check.Stats(t, d.watcher, func(client.Stats) bool { return parallelTests.Load() > 0 || descriptors() <= before })
		}
	})
	return d
}

// descriptors counts the open ones of the kinds that clients bring. A GPU's driver
// opens devices and caches of its own as it goes.
func descriptors() (n int) {
	for _, fd := range check.Must(filepath.Glob("/proc/self/fd/*")) {
		name, _ := os.Readlink(fd) // it may be closed by now
		for _, kind := range []string{"socket:", "pipe:", "/memfd:gpusrv", "/memfd:test", os.DevNull, filepath.Join(os.TempDir(), "Test")} {
			if strings.HasPrefix(name, kind) {
				n++
			}
		}
	}
	return n
}

func (d *desktop) app() *client.Conn { return d.Connect(d.t, client.Options{}) }

func (d *desktop) stats() client.Stats { return check.Must(d.watcher.Stats()) }

// keep saves a resource from the garbage collector until the test ends.
func keep[R *client.Texture | *client.Geometry](t *testing.T, r R) R {
	t.Cleanup(func() { runtime.KeepAlive(r) })
	return r
}

// leave closes c and waits until the server has noticed.
func (d *desktop) leave(c *client.Conn) {
	before := d.stats().Totals.Clients
	check.OK(d.t, c.Close())
	check.Stats(d.t, d.watcher, func(s client.Stats) bool { return s.Totals.Clients < before })
}
