package child

import (
	"context"
	"time"

	"github.com/gpusrv/gpusrv/client"
)

// Server is a `gpusrv serve` on a private socket.
type Server struct {
	*Process
	Socket string
}

// StartServer runs the program at gpusrv with the given flags of serve. It does
// not wait for it: see Dial.
func (d *Dir) StartServer(gpusrv string, flags ...string) (*Server, error) {
	socket := d.NewPath(".socket")
	p, err := d.Start("the server", append([]string{gpusrv, "serve", "--headless", "--socket", socket}, flags...), "XDG_STATE_HOME="+d.NewPath(".state"))
	if err != nil {
		return nil, err
	}
	return &Server{p, socket}, nil
}

// Dial waits until the server is ready, and connects under the given name.
func (s *Server) Dial(ctx context.Context, name string) (*client.Conn, error) {
	for {
		conn, err := client.Dial(ctx, client.Options{Name: name, Socket: s.Socket, Patience: -1, NoStart: true})
		if err == nil {
			return conn, nil
		}
		if s.Gone() {
			return nil, s.Failure("exited")
		}
		if err := Sleep(ctx, 2*time.Millisecond); err != nil {
			return nil, err
		}
	}
}

// Sleep waits for d. If ctx ends first, it returns the cause.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
