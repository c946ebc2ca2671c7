package server

import (
	"net"

	"github.com/gpusrv/gpusrv/internal/server"
)

// Server owns a GPU context, on a thread of its own. If the context is lost or hangs, the
// server ends every connection, says why, and serves afresh with a new one.
type Server struct{ inner *server.Server }

// New opens the device, and returns when the server is ready for clients.
func New(opts Options) (*Server, error) {
	inner, err := server.New(server.Options{
		Device: opts.Device, NoDedup: opts.NoDedup, Watchdog: opts.Watchdog, Logger: opts.Logger,
		AllowInject: opts.AllowInject, TrustSandboxes: opts.TrustSandboxes,
		Budget: opts.Budget, Spill: opts.Spill, Quota: opts.Quota, Items: opts.Items, Cache: opts.Cache,
	})
	if err != nil {
		return nil, err
	}
	return &Server{inner}, nil
}

// Connect returns a connection that needs no socket file, for client.NewConn.
func (s *Server) Connect() (*net.UnixConn, error) { return s.inner.Connect() }

// Serve accepts clients of the same user from l, which it closes. It returns nil once the
// server is closed, and otherwise why it failed.
func (s *Server) Serve(l *net.UnixListener) error { return s.inner.Serve(l) }

// Close tells every client that the server has stopped for good, and frees the device.
func (s *Server) Close() error { return s.inner.Close() }
