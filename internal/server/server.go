// Package server serves one GPU context to many clients. The gpusrv command is a
// thin wrapper around it, and a program can embed it:
//
//	srv, err := server.New(server.Options{})
//	defer srv.Close()
//	socket, err := srv.Connect()
//	c, err := client.NewConn(ctx, socket, client.Options{})
//
// It needs cgo, and OpenGL 4.3 through EGL.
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

	"github.com/gpusrv/gpusrv/internal/desktop"
	"github.com/gpusrv/gpusrv/internal/driver"
)

// Options configure a server.
type Options struct {
	// Device is "software", a device's number or a part of its name. The default
	// is the first real GPU that works, else the software renderer.
	Device string
	// NoDedup shares nothing between handles that were created separately, and
	// hashes nothing.
	NoDedup bool
	// WholeCopies copies all of a shared texture when it is written, rather than
	// the tiles touched. It is there to be measured against.
	WholeCopies bool
	// Budget limits the bytes of content on the device. The default is three quarters
	// of the GPU's memory or, where that is the system's, half of it.
	Budget int64
	// Spill limits the bytes of cold content that are moved to host memory when the device
	// is full. The default is a quarter of the system's memory or less, and at most four times
	// a Budget that is given; a negative value moves none.
	Spill int64
	// Quota limits each client's logical bytes. The default is half of Budget and Spill
	// together, but all of a Budget of up to 256 MiB.
	Quota int64
	// Items limits the host memory for fonts, paths, display lists, pipelines and scenes. One
	// client may have half. The default is a quarter of the system's memory.
	Items int64
	// Cache limits the bytes kept of content that nobody holds. The default is
	// 256 MiB; a negative value keeps none.
	Cache int64
	// Watchdog is how long the driver may take over one call, or the GPU over one, before
	// it counts as hung. The default is 10 s, or a minute in software; a negative value
	// waits for ever.
	Watchdog time.Duration
	// Restart is called after a hang, once clients have been told, and is usually
	// [Socket.Restart]. If it is nil or returns, the server goes on with a new context, and
	// the hung thread keeps the old one's memory.
	Restart func() error
	// Idle has Serve return once there has been no connection for this long. The default is never.
	Idle time.Duration
	// OnDemand tells clients that one of them started the server. If it dies, they need not
	// leave time for a person or systemd to start the next.
	OnDemand bool
	// Wrap is for gpusrv's own tests, which inject faults with it.
	Wrap func(driver.Device) driver.Device
	// Desktop is for the gpusrv command. Without one, windows are off screen.
	Desktop desktop.Desktop
	// Logger defaults to slog.Default().
	Logger *slog.Logger
}

// Server owns a GPU context, on a thread of its own. If the context is lost or hangs, the
// server ends every connection, says why, and serves afresh with a new one.
type Server struct {
	opts     Options
	log      *slog.Logger
	renderer string
	occupied occupancy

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
	s.replaced.L, s.occupied.idle = &s.mu, opts.Idle
	go s.supervise(first)
	return s, nil
}

// Renderer is the driver's name for the device.
func (s *Server) Renderer() string { return s.renderer }

// Serve accepts clients until the server is closed or idle, and then returns nil, or
// until it fails. It closes l, which usually comes from [Socket.Listen].
func (s *Server) Serve(l *net.UnixListener) error {
	defer l.Close()
	defer context.AfterFunc(s.ctx, func() { _ = l.Close() })()
	s.occupied.watch(l)
	var failures complaint
	for {
		socket, err := l.AcceptUnix()
		switch {
		case err == nil:
			s.adopt(socket)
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
	s.adopt(near.(*net.UnixConn))
	far, err := net.FileConn(theirs)
	if err != nil {
		return nil, err
	}
	return far.(*net.UnixConn), nil
}

// adopt waits while the service is being replaced.
func (s *Server) adopt(socket *net.UnixConn) {
	s.occupied.add(1)
	left := func() { s.occupied.add(-1) }
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.current != nil {
		if s.current.adopt(socket, left) {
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
