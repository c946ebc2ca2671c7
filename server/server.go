package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/daemon/blame"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/server/internal/sched"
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
	opts.Ledger = cmp.Or(opts.Ledger, blame.New(opts.Logger))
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

// A context that fails again soon is replaced later each time, so that a dying GPU does not
// have every application loading all that it holds, over and over.
const (
	firstPause   = 100 * time.Millisecond
	longestPause = 10 * time.Second
	healthyAfter = time.Minute // a context that lasts this long resets the pause
	maxAttempts  = 10          // to make a new context, before the server gives up
)

// supervise replaces each service that fails, until the server is closed.
func (s *Server) supervise(current *service) {
	defer close(s.closed)
	var pause time.Duration
	for current != nil {
		started := time.Now()
		select {
		case <-s.ctx.Done():
			current.end(stopReason{Failure: sched.Failure{Err: context.Cause(s.ctx)}, deliberate: true})
		case f := <-current.scheduler.Failures():
			current.end(stopReason{Failure: f})
		}
		if freed := current.close(); !freed && s.ctx.Err() == nil && s.opts.Restarter != nil {
			s.log.Error("cannot restart, so the hung thread stays", "error", s.opts.Restarter.Restart())
		}
		if time.Since(started) > healthyAfter {
			pause = 0
		}
		current = s.reopen(&pause)
		s.mu.Lock()
		s.current = current
		s.replaced.Broadcast()
		s.mu.Unlock()
	}
}

// reopen returns nil if the server has been closed, or has given up.
func (s *Server) reopen(pause *time.Duration) *service {
	for try := 1; ; try++ {
		select {
		case <-s.ctx.Done():
		case <-time.After(*pause):
		}
		*pause = min(max(2**pause, firstPause), longestPause)
		if s.ctx.Err() != nil {
			return nil
		}
		next, err := newService(s.opts)
		if err == nil {
			s.log.Info("serving with a new context", "device", next.welcome.Renderer)
			return next
		}
		s.log.Warn("cannot make a new context", "error", err)
		if try == maxAttempts {
			s.stop(fmt.Errorf("the GL context is lost, and no other can be made: %w", err))
		}
	}
}
