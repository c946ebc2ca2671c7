package server

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/desktop"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/gpu/gl"
	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/compute"
	"github.com/gpusrv/gpusrv/server/internal/render"
	"github.com/gpusrv/gpusrv/server/internal/scene"
)

// service is one GL context, with all that depends on it: content, keys and connections.
// None of that outlasts the context, so nothing can lead to dead storage.
type service struct {
	log                         *slog.Logger
	budget                      int64
	allowInject, trustSandboxes bool // as in Options
	welcome                     wire.Welcome
	handlers                    map[wire.Op]handler
	limits                      protocol.Limits
	gpu                         *scheduler
	gauge                       gauge
	desktop                     desktop.Desktop
	stage                       *scene.Stage
	hasher                      resources.Hasher
	installed                   *text.System
	commonFonts                 *text.Library
	commonAtlas                 *resources.GlyphAtlas
	loader                      *loader
	merger                      merger
	buffers                     bytePool
	files                       fileTable
	syncs                       sync.Pool // of *syncing
	drawings                    sync.Pool // of *drawing

	// These belong to the GPU's thread.
	store       *resources.Store
	engine      *compute.Engine
	renderer    *render.Renderer
	collectedAt int64 // bytes that the process had allocated at the last collection

	heldPeak   int64       // the most that clients have held in the heap since tidy asked for a collection
	collection *time.Timer // runs that collection

	ctx     context.Context // ends with the service, once its clients have been told
	stop    context.CancelCauseFunc
	workers sync.WaitGroup

	mu          sync.Mutex
	connections int
	lastID      uint64
	refusals    complaint
	greeted     map[*conn]struct{}
	titles      map[*window]string
	departed    workCounts // of all connections that have ended
}

func newService(opts Options) (*service, error) {
	var system unix.Sysinfo_t
	if err := unix.Sysinfo(&system); err != nil {
		return nil, os.NewSyscallError("sysinfo", err)
	}
	memory := int64(system.Totalram) * int64(system.Unit)

	s := &service{
		log: opts.Logger, loader: newLoader(memory), merger: newMerger(), handlers: newHandlers(),
		allowInject: opts.AllowInject, trustSandboxes: opts.TrustSandboxes,
		greeted: make(map[*conn]struct{}), titles: make(map[*window]string),
	}
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	s.gpu = newScheduler(s.tidy, s.trim, s.end)
	if err := s.gpu.start(func() (gpu.Device, error) {
		dev, err := s.openDevice(opts)
		if err != nil {
			return nil, err
		}
		if opts.Wrap != nil {
			dev = opts.Wrap.Wrap(dev)
		}
		if err := s.setUp(dev, opts, memory); err != nil {
			dev.Close()
			return nil, err
		}
		return dev, nil
	}); err != nil {
		s.stop(err)
		return nil, err
	}
	go s.gpu.watch(patienceFor(opts.Watchdog, s.welcome.Software))
	s.workers.Go(s.merge)
	return s, nil
}

// openDevice takes the desktop's device if it can, since a context belongs to one
// display. Otherwise the server does all but windows.
func (s *service) openDevice(opts Options) (gpu.Device, error) {
	s.desktop = opts.Desktop
	if s.desktop == nil {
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

func (s *service) setUp(dev gpu.Device, opts Options, memory int64) (err error) {
	info := dev.Info()
	config := memoryConfig(opts, info, memory)
	config.Dedup, config.WholeCopies = !opts.NoDedup, opts.WholeCopies
	config.Changed, config.Untidy, config.Moved = s.merger.wake, s.gpu.signal, s.gpu.moved
	s.welcome = wire.Welcome{
		Version: wire.Version, Headless: opts.Desktop == nil, OnDemand: opts.OnDemand,
		Renderer: info.Renderer, Software: info.Software, MaxSide: info.MaxSide, Dedup: config.Dedup, Quota: config.Quota, Scale: s.desktop.Scale(),
	}
	s.store, s.budget = resources.NewStore(dev, config), config.Budget
	s.gauge = newGauge(info)
	s.installed = text.NewSystem(text.Options{Logger: s.log})
	s.commonFonts, s.commonAtlas, s.stage = text.NewLibrary(s.installed), s.store.NewGlyphAtlas(), scene.NewStage(s.store, dev)
	s.engine, s.limits = compute.NewEngine(dev, s.store, s.gpu.meter, s.gpu.afterGPU), limitsOf(info, config)
	s.renderer, err = render.New(dev, s.gpu.meter)
	return err
}

func limitsOf(info gpu.Info, config resources.Config) protocol.Limits {
	l := info.Compute
	l.Renderer, l.Software, l.MemoryBytes, l.BudgetBytes, l.QuotaBytes = info.Renderer, info.Software, info.Memory, config.Budget, config.Quota
	l.TextureSide, l.Samples, l.ChunkBytes, l.StorageBytes = info.MaxSide, info.MaxSamples, wire.ChunkBytes, info.MaxStorage
	return l
}

// adopt serves or refuses a connection, and reports false if the service has ended.
// Otherwise it calls left when the connection is over.
func (s *service) adopt(socket *net.UnixConn, left func()) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return false
	}
	admit, err := s.files.admitSocket(socket)
	err = cmp.Or(wire.CheckLimit("connections", int64(s.connections)+1, wire.MaxConnections), err)
	if err != nil {
		s.refusals.warn(s.log, "refusing a connection", err)
		turnAway(socket, err)
		left()
		return true
	}
	s.connections++
	s.workers.Go(func() {
		s.serve(socket, admit)
		left()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.connections--
	})
	return true
}

// close frees all that an ended service has. It reports false, and leaves that to happen
// whenever it can, if the GPU's thread has hung.
func (s *service) close() bool {
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		s.workers.Wait()
		s.gpu.close()
		s.store.Close()
		s.buffers.shrink(0)
	}()
	select {
	case <-closed:
		return true
	case <-s.gpu.hung:
		return false
	}
}
