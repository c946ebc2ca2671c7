// Package gpusrvtest gives tests a real gpusrv server inside their own process.
// It needs no GPU and no display; if there is no OpenGL at all, the test fails.
//
//	func TestIcon(t *testing.T) {
//		c := gpusrvtest.Connect(t)
//		icon, err := c.LoadImage("testdata/folder.png")
//		if err != nil {
//			t.Fatal(err)
//		}
//		defer icon.Release()
//		if got := icon.Size(); got != image.Pt(24, 24) {
//			t.Errorf("the icon is %v", got)
//		}
//	}
package gpusrvtest

import (
	"cmp"
	"sync"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/servertest"
	"github.com/gpusrv/gpusrv/server"
)

// shared returns the server of Connect, which lasts as long as the process because a GL context is slow to create. It
// caches nothing, so a test leaves nothing for the next.
var shared = sync.OnceValues(func() (*server.Server, error) { return server.New(server.Options{Cache: -1, AllowInject: true}) })

// Connect returns a new connection, which is closed when the test ends. All such
// connections in a process go to one server, started by the first.
func Connect(t testing.TB) *client.Conn {
	t.Helper()
	srv, err := shared()
	if err != nil {
		t.Fatal(err)
	}
	return servertest.Connect(t, srv, client.Options{})
}

// Server is a server for one test alone, for a test that reads its statistics or
// starts other processes.
type Server struct {
	Socket string // the path that the server listens on
	server *server.Server
}

// NewServer starts a server, which is closed when the test ends. By default it logs to the test.
// It always has AllowInject, so that a test can drive the windows of other connections.
func NewServer(t testing.TB, opts server.Options) *Server {
	t.Helper()
	opts.Logger = cmp.Or(opts.Logger, servertest.Logger(t))
	opts.AllowInject = true
	srv, err := server.New(opts)
	if err != nil {
		t.Fatal(err)
	}
	return &Server{servertest.Listen(t, srv), srv}
}

// Connect returns a new connection, which is closed when the test ends.
func (s *Server) Connect(t testing.TB, opts client.Options) *client.Conn {
	t.Helper()
	return servertest.Connect(t, s.server, opts)
}
