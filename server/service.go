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
	"github.com/gpusrv/gpusrv/internal/tools/measure"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/compute"
	"github.com/gpusrv/gpusrv/server/internal/glsl"
	"github.com/gpusrv/gpusrv/server/internal/render"
	"github.com/gpusrv/gpusrv/server/internal/scene"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// service is one GL context, with all that depends on it: content, keys and connections.
// None of that outlasts the context, so nothing can lead to dead storage.
type service struct {
	opts      Options
	log       *slog.Logger
	welcome   wire.Welcome
	limits    protocol.Limits
	shaders   *glsl.Target
	handlers  dispatchTable
	scheduler *sched.Scheduler
	peerTable peerTable
	display   display
	fonts     sharedFonts
	gauge     memoryGauge
	registry  *scene.Registry
	hasher    resources.Hasher
	loader    *loader
	mergeLoop mergeLoop
	buffers   bytePool
	files     fileTable
	syncs     sync.Pool // of *pendingSync
	drawings  sync.Pool // of *drawing

	// These belong to the GPU's thread.
	store    *resources.Store
	engine   *compute.Engine
	renderer *render.Renderer
	trimmer  trimmer

	ctx     context.Context // ends with the service, once its clients have been told
	stop    context.CancelCauseFunc
	workers sync.WaitGroup

	mu          sync.Mutex // no worker starts once ctx has ended
	connections int
	refusals    throttledLog
}

func newService(opts Options) (*service, error) {
	var system unix.Sysinfo_t
	if err := unix.Sysinfo(&system); err != nil {
		return nil, os.NewSyscallError("sysinfo", err)
	}
	memory := int64(system.Totalram) * int64(system.Unit)

	s := &service{opts: opts, log: opts.Logger, loader: newLoader(memory), handlers: newDispatchTable(), peerTable: peerTable{log: opts.Logger}}
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	s.scheduler = sched.New(s.ctx.Done())
	if err := s.scheduler.Start(func() (sched.Device, sched.Reclaimer, error) {
		dev, desk, err := openDevice(opts)
		if err != nil {
			return nil, nil, err
		}
		if opts.Wrap != nil {
			dev = opts.Wrap.Wrap(dev)
		}
		err = s.setUp(dev, desk, memory)
		if err != nil {
			dev.Close()
		}
		return dev, &s.trimmer, err
	}); err != nil {
		s.stop(err)
		return nil, err
	}
	timeout := 10 * time.Second
	if s.welcome.Software {
		timeout = time.Minute
	}
	if opts.Watchdog >= 0 {
		go s.scheduler.Watch(cmp.Or(opts.Watchdog, timeout))
	}
	s.workers.Go(func() { s.mergeLoop.run(s.ctx) })
	return s, nil
}

// openDevice takes the desktop's device if it can, since a context belongs to one
// display. Otherwise the server does all but windows.
func openDevice(opts Options) (gpu.Device, desktop.Desktop, error) {
	desk := opts.Desktop
	if desk == nil {
		desk = new(desktop.Offscreen)
	}
	if visual := desk.Visual(); visual != 0 {
		dev, err := gl.OpenX11(opts.Device, visual)
		if err == nil {
			return dev, desk, nil
		}
		opts.Logger.Warn("windows will be refused", "cause", err)
		desk = desktop.Unavailable(err)
	}
	dev, err := gl.Open(opts.Device)
	return dev, desk, err
}

// setUp makes the parts that need the device. It runs on the GPU's thread.
func (s *service) setUp(dev gpu.Device, desk desktop.Desktop, memory int64) (err error) {
	opts, info := s.opts, dev.Info()
	config := memoryConfig(opts, info, memory)
	config.Dedup, config.WholeCopies = !opts.NoDedup, opts.WholeCopies
	config.OnRehashDue, config.OnMaintenanceDue, config.OnBand = s.mergeLoop.wake, s.scheduler.Signal, s.scheduler.CountTransfer
	s.welcome = wire.Welcome{
		Version: wire.Version, Headless: opts.Desktop == nil, OnDemand: opts.OnDemand,
		Renderer: info.Renderer, Software: info.Software, MaxSide: info.MaxSide, Dedup: config.Dedup, Quota: config.Quota, Scale: desk.Scale(),
	}
	s.limits, s.shaders = info.Compute, glsl.NewTarget(info)
	l := &s.limits
	l.Renderer, l.Software, l.MemoryBytes, l.BudgetBytes, l.QuotaBytes = info.Renderer, info.Software, info.Memory, config.Budget, config.Quota
	l.TextureSide, l.Samples, l.ChunkBytes, l.StorageBytes = info.MaxSide, info.MaxSamples, wire.ChunkBytes, info.MaxStorage
	s.store = resources.NewStore(dev, config)
	s.registry, s.engine = scene.NewRegistry(s.store, dev), compute.NewEngine(dev, s.store, s.scheduler)
	installed := text.NewSystem(text.Options{Logger: s.log})
	s.fonts = sharedFonts{installed, text.NewLibrary(installed), s.store.NewGlyphAtlas()}
	s.display = display{desktop: desk, dev: dev, log: s.log, maxSide: min(info.MaxSide, wire.MaxWindowSide), headless: s.welcome.Headless, allowInject: opts.AllowInject}
	s.mergeLoop = mergeLoop{changed: make(chan struct{}, 1), queue: s.newOwnQueue(), store: s.store, hasher: &s.hasher}
	s.trimmer = trimmer{dev: dev, store: s.store, registry: s.registry, engine: s.engine}
	s.gauge = memoryGauge{info.Software, measure.OwnDRM(), gl.MemoryGauge(info)}
	s.renderer, err = render.New(dev, s.scheduler.Meter())
	return err
}

func (s *service) observer(viewer *peer) observer {
	return observer{viewer, &s.peerTable, s.store, &s.hasher, s.fonts.library, &s.loader.decodes, s.gauge, &s.mergeLoop, &s.trimmer}
}

// newOwnQueue returns a queue whose jobs are charged to no client.
func (s *service) newOwnQueue() *sched.Queue {
	return s.scheduler.NewAccount(context.Background(), sched.Client{}).NewQueue()
}

// memoryConfig fills in the limits that the options leave out, given the system's memory.
// docs/memory.md has the reasons.
func memoryConfig(opts Options, info gpu.Info, system int64) resources.Config {
	budget := cmp.Or(opts.Budget, info.Memory/4*3, system/2)
	spill := system / 4
	if info.Memory == 0 { // the device's memory is the host's, so only a low budget leaves any over
		spill = system/2 - budget
	}
	if opts.Budget != 0 {
		spill = min(spill, 4*min(budget, system))
	}
	spill = max(cmp.Or(opts.Spill, spill), 0)
	return resources.Config{
		Budget: budget, Spill: spill, Quota: cmp.Or(opts.Quota, max(budget/2+spill/2, min(budget, 256<<20))),
		Items: cmp.Or(opts.Items, system/4), Cache: max(cmp.Or(opts.Cache, 256<<20), 0),
	}
}

// accept serves or refuses a connection, and reports false if the service has ended.
// Otherwise it calls left when the connection is over.
func (s *service) accept(socket *net.UnixConn, left func()) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return false
	}
	admit, err := s.files.admitSocket(socket)
	err = cmp.Or(wire.CheckLimit("connections", int64(s.connections)+1, wire.MaxConnections), err)
	if err != nil {
		s.refusals.warn(s.log, "refusing a connection", err)
		refuseConnection(socket, err)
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

// sendStats sends the statistics when they are ready, and reports false if the service has ended.
func (s *service) sendStats(result chan<- *protocol.Stats) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return false
	}
	s.workers.Go(func() {
		o := s.observer(&peer{queue: s.newOwnQueue()})
		stats := o.stats()
		stats.Driver = o.driverStats(stats.Totals)
		result <- stats
	})
	return true
}

// end tells every client why the service ends, and only then stops it, so that no error that the
// end causes reaches a client first.
func (s *service) end(why stopReason) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !why.deliberate {
		s.log.Error("ending every connection", "cause", why.Err)
	}
	s.peerTable.hangUpAll(why)
	s.stop(why.Err)
}

// close frees all that an ended service has. It reports false, and leaves that to happen
// whenever it can, if the GPU's thread has hung.
func (s *service) close() bool {
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		s.workers.Wait()
		s.scheduler.Close()
		s.store.Close()
		s.buffers.shrink(0)
	}()
	select {
	case <-closed:
		return true
	case <-s.scheduler.Hung():
		return false
	}
}
