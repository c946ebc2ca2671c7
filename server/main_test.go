package server_test

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"testing"

	"go.uber.org/goleak"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/check"
	"github.com/gpusrv/gpusrv/server"
)

func TestMain(m *testing.M) {
	// Property tests repeat themselves unless the command line gives another seed.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	goleak.VerifyTestMain(m)
}

// desktop is a server that must hold nothing when the test's clients have left.
type desktop struct {
	*gpusrvtest.Server
	t       *testing.T
	watcher *client.Conn
}

func newDesktop(t *testing.T, opts server.Options) *desktop {
	d := &desktop{Server: gpusrvtest.NewServer(t, opts), t: t}
	d.watcher = d.app()
	descriptors := d.stats().Process.Descriptors
	t.Cleanup(func() {
		if !t.Failed() {
			check.Empty(t, d.watcher)
			check.Stats(t, d.watcher, func(s client.Stats) bool { return s.Process.Descriptors <= descriptors })
		}
	})
	return d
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
