package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol"
)

// Server owns a GPU context, on a thread of its own. If the context is lost or hangs, the
// server ends every connection, says why, and serves afresh with a new one.
type Server struct {
	opts     Options
	log      *slog.Logger
	renderer string
	idle     idleTimeout

	ctx    context.Context // ends when the server is closed or fails
	stop   context.CancelCauseFunc
	closed chan struct{}

	mu       sync.Mutex
	replaced sync.Cond
	current  *service // nil once there will be no other
}

// New opens the device, and returns when the server is ready for clients.
func New(opts Options) (*Server, error) {
	opts.Logger = cmp.Or(opts.Logger, slog.Default())
	first, err := newService(opts)
	if err != nil {
		return nil, err
	}
	s := &Server{opts: opts, log: opts.Logger, renderer: first.welcome.Renderer, closed: make(chan struct{}), current: first}
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	s.replaced.L, s.idle.after = &s.mu, opts.Idle
	go s.supervise(first)
	return s, nil
}

// Renderer is the driver's name for the device.
func (s *Server) Renderer() string { return s.renderer }

// Serve accepts clients until the server is closed or idle, and then returns nil, or
// until it fails. It closes l, and accepts only clients of the same user.
func (s *Server) Serve(l *net.UnixListener) error {
	defer l.Close()
	defer context.AfterFunc(s.ctx, func() { _ = l.Close() })()
	s.idle.watch(l)
	var failures throttledLog
	for {
		socket, err := l.AcceptUnix()
		switch {
		case err == nil:
			s.accept(socket)
		case s.ctx.Err() != nil:
			if cause := context.Cause(s.ctx); !errors.Is(cause, net.ErrClosed) {
				return cause
			}
			return nil
		case errors.Is(err, os.ErrDeadlineExceeded):
			s.log.Info("no client has come", "for", s.opts.Idle)
			return nil
		case errors.Is(err, net.ErrClosed):
			return err
		default: // out of descriptors or memory, which passes as clients leave
			failures.warn(s.log, "cannot accept a client", err)
			time.Sleep(100 * time.Millisecond)
		}
	}
}

// Connect returns a connection that needs no socket file, for client.NewConn.
func (s *Server) Connect() (*net.UnixConn, error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
	}
	ours, theirs := os.NewFile(uintptr(fds[0]), "server"), os.NewFile(uintptr(fds[1]), "client")
	defer ours.Close()
	defer theirs.Close()
	near, err := net.FileConn(ours)
	if err != nil {
		return nil, err
	}
	s.accept(near.(*net.UnixConn))
	far, err := net.FileConn(theirs)
	if err != nil {
		return nil, err
	}
	return far.(*net.UnixConn), nil
}

// Stats is the account that a client's Stats gives, of memory and work, without being a client.
// It fails while the server has no working context.
func (s *Server) Stats(ctx context.Context) (*protocol.Stats, error) {
	s.mu.Lock()
	current := s.current
	s.mu.Unlock()
	result := make(chan *protocol.Stats, 1)
	if current == nil || !current.sendStats(result) {
		return nil, errors.New("the server has no context")
	}
	select {
	case stats := <-result:
		return stats, nil
	case <-current.ctx.Done():
		return nil, context.Cause(current.ctx)
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// accept gives a connection to the service, and waits while that is being replaced.
func (s *Server) accept(socket *net.UnixConn) {
	s.idle.add(1)
	left := func() { s.idle.add(-1) }
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.current != nil {
		if s.current.accept(socket, left) {
			return
		}
		s.replaced.Wait()
	}
	_ = socket.Close()
	left()
}

// Close tells every client that the server has stopped for good, and frees the device.
func (s *Server) Close() error {
	s.stop(net.ErrClosed)
	<-s.closed
	return nil
}
