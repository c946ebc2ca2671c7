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

	"github.com/gpusrv/gpusrv/internal/compute"
	"github.com/gpusrv/gpusrv/internal/desktop"
	"github.com/gpusrv/gpusrv/internal/driver"
	"github.com/gpusrv/gpusrv/internal/gl"
	"github.com/gpusrv/gpusrv/internal/glyph"
	"github.com/gpusrv/gpusrv/internal/render"
	"github.com/gpusrv/gpusrv/internal/scene"
	"github.com/gpusrv/gpusrv/internal/text"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/resources"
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
	// Budget limits the bytes allocated for content. The default is three quarters
	// of the GPU's memory or, where that is the system's, half of it.
	Budget int64
	// Quota limits each client's logical bytes. The default is half of Budget's.
	Quota int64
	// Cache limits the bytes kept of content that nobody holds. The default is
	// 256 MiB; a negative value keeps none.
	Cache int64
	// Desktop is for the gpusrv command. Without one, windows are off screen.
	Desktop desktop.Desktop
	// Logger defaults to slog.Default().
	Logger *slog.Logger
}

// Server owns a GPU context, on a thread of its own.
type Server struct {
	log         *slog.Logger
	budget      int64
	welcome     protocol.Welcome
	limits      protocol.Limits
	gpu         *scheduler
	desktop     desktop.Desktop
	stage       *scene.Stage
	hasher      resources.Hasher
	installed   *text.System
	commonPress *glyph.Press
	loader      *loader
	merger      merger
	buffers     buffers
	lists       sync.Pool // of *render.List, whose slices are worth keeping

	// These belong to the GPU's thread.
	store       *resources.Store
	engine      *compute.Engine
	renderer    *render.Renderer
	frames      int64
	collectedAt int64 // bytes that the process had allocated at the last collection

	ctx     context.Context // ends when the server is closed or fails
	stop    context.CancelCauseFunc
	closing sync.Once
	workers sync.WaitGroup

	mu          sync.Mutex
	connections int
	titles      map[*window]string
	presses     map[*glyph.Press]struct{}
}

// New opens the device, and returns when the server is ready for clients.
func New(opts Options) (*Server, error) {
	var system unix.Sysinfo_t
	if err := unix.Sysinfo(&system); err != nil {
		return nil, os.NewSyscallError("sysinfo", err)
	}
	memory := int64(system.Totalram) * int64(system.Unit)

	s := &Server{log: cmp.Or(opts.Logger, slog.Default()), loader: newLoader(memory), merger: newMerger(), titles: make(map[*window]string)}
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	var err error
	s.gpu, err = startScheduler(func() (driver.Device, error) {
		dev, err := s.openDevice(opts)
		if err != nil {
			return nil, err
		}
		if err := s.setUp(dev, opts, memory); err != nil {
			dev.Close()
			return nil, err
		}
		return dev, nil
	}, func() { s.store.Tidy() }, s.trim, s.stop)
	if err != nil {
		s.stop(err)
		return nil, err
	}
	s.workers.Go(s.merge)
	return s, nil
}

// openDevice takes the desktop's device if it can, since a context belongs to one
// display. Otherwise the server does all but windows.
func (s *Server) openDevice(opts Options) (driver.Device, error) {
	if s.desktop = opts.Desktop; s.desktop == nil {
		s.desktop = new(desktop.Offscreen)
	}
	if visual := s.desktop.Visual(); visual != 0 {
		dev, err := gl.OpenX11(opts.Device, visual)
		if err == nil {
			return dev, nil
		}
		s.log.Warn("windows will be refused", "cause", err)
		s.desktop = desktop.Unavailable(err)
	}
	return gl.Open(opts.Device)
}

func (s *Server) setUp(dev driver.Device, opts Options, memory int64) (err error) {
	info := dev.Info()
	budget := cmp.Or(info.Memory/4*3, memory/2)
	config := resources.Config{
		Dedup: !opts.NoDedup, WholeCopies: opts.WholeCopies,
		Budget: cmp.Or(opts.Budget, budget), Quota: cmp.Or(opts.Quota, budget/2), Cache: max(cmp.Or(opts.Cache, 256<<20), 0),
		Changed: s.merger.wake, Untidy: func() { s.gpu.signal() },
	}
	s.welcome = protocol.Welcome{
		Version: protocol.Version, LastOp: lastOp, LastDraw: protocol.DrawScene, Headless: opts.Desktop == nil,
		Renderer: info.Renderer, Software: info.Software, MaxSide: info.MaxSide, Dedup: config.Dedup, Quota: config.Quota,
	}
	s.store, s.budget = resources.NewStore(dev, config), config.Budget
	s.installed, s.presses = text.NewSystem(text.Options{Logger: s.log}), make(map[*glyph.Press]struct{})
	s.commonPress, s.stage = s.newPress(), scene.NewStage(s.store, dev)
	s.engine, s.limits = compute.NewEngine(dev, s.store, func(then func()) { s.gpu.afterGPU(then) }), limitsOf(info, config)
	s.renderer, err = render.New(dev)
	return err
}

func limitsOf(info driver.Info, config resources.Config) protocol.Limits {
	l := info.Compute
	l.Renderer, l.Software, l.MemoryBytes, l.BudgetBytes, l.QuotaBytes = info.Renderer, info.Software, info.Memory, config.Budget, config.Quota
	l.TextureSide, l.Samples, l.ChunkBytes, l.StorageBytes = info.MaxSide, info.MaxSamples, protocol.ChunkBytes, info.MaxStorage
	return l
}

// Renderer is the driver's name for the device.
func (s *Server) Renderer() string { return s.welcome.Renderer }

// Serve accepts clients until the server is closed, and then returns nil, or
// until it fails. It closes l, which usually comes from [Socket.Listen].
func (s *Server) Serve(l *net.UnixListener) error {
	defer l.Close()
	defer context.AfterFunc(s.ctx, func() { _ = l.Close() })()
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
		case errors.Is(err, net.ErrClosed):
			return err
		default: // out of descriptors or memory, which passes as clients leave
			s.log.Warn("cannot accept a client", "error", err)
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

func (s *Server) adopt(socket *net.UnixConn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		_ = socket.Close()
		return
	}
	s.connections++
	refusal := protocol.CheckLimit("connections", int64(s.connections), protocol.MaxConnections)
	s.workers.Go(func() {
		s.serve(socket, refusal)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.connections--
	})
}

// Close ends every connection and frees the device.
func (s *Server) Close() error {
	s.closing.Do(func() {
		s.mu.Lock()
		s.stop(net.ErrClosed)
		s.mu.Unlock()
		s.workers.Wait()
		s.gpu.close()
		s.store.Close()
		s.buffers.shrink(0)
	})
	return nil
}
