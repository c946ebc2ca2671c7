// Package servertest is the body of package gpusrvtest, and gives our own tests the options that
// are not public, such as faults.
package servertest

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/gpusrv/gpusrv/internal/daemon/instance"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/server"
)

// Server is a server for one test alone.
type Server struct {
	Socket  string // where it listens
	running *server.Server
}

// NewServer starts a server, which is closed when the test ends.
func NewServer(t testing.TB, opts server.Options) *Server {
	t.Helper()
	opts.Logger = cmp.Or(opts.Logger, Logger(t))
	srv, err := server.New(opts)
	if err != nil {
		t.Fatal(err)
	}
	return &Server{Listen(t, srv), srv}
}

// Connect returns a new connection, which is closed when the test ends.
func (s *Server) Connect(t testing.TB, opts client.Options) *client.Conn {
	t.Helper()
	return Connect(t, s.running, opts)
}

// ConnectAlone connects to a new server that nothing else uses, so its counters are the test's.
func ConnectAlone(t testing.TB) *client.Conn {
	t.Helper()
	return NewServer(t, server.Options{AllowInject: true}).Connect(t, client.Options{})
}

// Logger writes to the test's output.
func Logger(t testing.TB) *slog.Logger { return slog.New(slog.NewTextHandler(t.Output(), nil)) }

// Listen has srv serve on a new socket, whose path it returns, and closes it when the test ends.
func Listen(t testing.TB, srv *server.Server) string {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			_ = srv.Close()
			t.Fatal(err)
		}
	}
	dir, err := os.MkdirTemp("", "gpusrv") //nolint:usetesting // t.TempDir can be too long for a socket
	check(err)
	t.Cleanup(func() { check(os.RemoveAll(dir)) })
	socket, err := instance.Claim(filepath.Join(dir, "socket"))
	check(err)
	t.Cleanup(func() { check(socket.Close()) })
	listener, err := socket.Listen()
	check(err)
	served := make(chan error, 1)
	go func() { served <- srv.Serve(listener) }()
	t.Cleanup(func() {
		check(srv.Close())
		check(<-served)
	})
	return socket.Path()
}

// Connect returns a new connection to srv, which is closed when the test ends.
func Connect(t testing.TB, srv *server.Server, opts client.Options) *client.Conn {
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
