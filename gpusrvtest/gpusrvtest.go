// Package gpusrvtest gives tests a real gpusrv server inside their own process.
// It needs no GPU and no display; if there is no OpenGL at all, the test fails.
//
//	func TestIcon(t *testing.T) {
//		c := gpusrvtest.Connect(t)
//		...
//	}
package gpusrvtest

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/server"
)

// shared lasts as long as the process: a context takes far longer to make than a
// connection does. It caches nothing, so a test leaves nothing for the next.
var shared = sync.OnceValues(func() (*server.Server, error) { return server.New(server.Options{Cache: -1}) })

// Connect returns a new connection, which is closed when the test ends. All such
// connections in a process go to one server, started by the first.
func Connect(t testing.TB) *client.Conn {
	t.Helper()
	srv, err := shared()
	if err != nil {
		t.Fatal(err)
	}
	return connect(t, srv, client.Options{})
}

// Server is a server for one test alone, for a test that reads its statistics or
// starts other processes.
type Server struct {
	Socket string // where it listens
	server *server.Server
}

// NewServer starts a server, which is closed when the test ends.
func NewServer(t testing.TB, opts server.Options) *Server {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, err := os.MkdirTemp("", "gpusrv") //nolint:usetesting // t.TempDir can be too long for a socket
	check(err)
	t.Cleanup(func() { check(os.RemoveAll(dir)) })
	socket, err := server.Claim(filepath.Join(dir, "socket"))
	check(err)
	t.Cleanup(func() { check(socket.Close()) })

	opts.Logger = cmp.Or(opts.Logger, slog.New(slog.NewTextHandler(t.Output(), nil)))
	srv, err := server.New(opts)
	check(err)
	served := make(chan error, 1)
	t.Cleanup(func() {
		check(srv.Close())
		check(<-served)
	})
	listener, err := socket.Listen()
	if err != nil {
		served <- nil
		t.Fatal(err)
	}
	go func() { served <- srv.Serve(listener) }()
	return &Server{socket.Path(), srv}
}

// Connect returns a new connection, which is closed when the test ends.
func (s *Server) Connect(t testing.TB, opts client.Options) *client.Conn {
	t.Helper()
	return connect(t, s.server, opts)
}

func connect(t testing.TB, srv *server.Server, opts client.Options) *client.Conn {
	t.Helper()
	socket, err := srv.Connect()
	if err != nil {
		t.Fatal(err)
	}
	opts.Name = cmp.Or(opts.Name, t.Name())
	if opts.Redial == nil {
		opts.Redial = func(context.Context) (*net.UnixConn, error) { return srv.Connect() }
	}
	c, err := client.NewConn(t.Context(), socket, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}
