package server

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/gpusrv/gpusrv/internal/daemon/blame"
	"github.com/gpusrv/gpusrv/internal/desktop"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/gpu/gl"
	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/internal/tools/measure"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/compiler"
	"github.com/gpusrv/gpusrv/server/internal/compute"
	"github.com/gpusrv/gpusrv/server/internal/gles"
	"github.com/gpusrv/gpusrv/server/internal/glsl"
	"github.com/gpusrv/gpusrv/server/internal/glyph"
	"github.com/gpusrv/gpusrv/server/internal/render"
	"github.com/gpusrv/gpusrv/server/internal/scene"
	"github.com/gpusrv/gpusrv/server/internal/sched"
	"github.com/gpusrv/gpusrv/server/internal/working"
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
	compiler  *compiler.Compiler
	opengl    *gles.Host
	mergeLoop mergeLoop
	working   *working.Pool
	buffers   bytePool
	files     fileTable
	syncs     sync.Pool // of *pendingSync
	drawings  sync.Pool // of *drawing

	// These belong to the GPU's thread.
	store    *resources.Store
	engine   *compute.Engine
	renderer *render.Renderer
	trimmer  trimmer

	ctx        context.Context // ends with the service, once its clients have been told
	stop       context.CancelCauseFunc
	goroutines sync.WaitGroup

	mu          sync.Mutex // no goroutine starts once ctx has ended
	connections int
	refusals    throttledLog
}

func newService(opts Options) (*service, error) {
	memory, err := measure.Total()
	if err != nil {
		return nil, err
	}
	s := &service{opts: opts, log: opts.Logger, loader: newLoader(), handlers: newDispatchTable(), peerTable: peerTable{log: opts.Logger}}
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	cache := compiler.OpenCache() // before the device
	s.scheduler = sched.New(s.ctx.Done())
	if err := s.scheduler.Start(func() (sched.Device, sched.Reclaimer, error) {
		record := new(blame.Record)
		if opts.CrashHandler != nil { // before the driver starts its threads
			record = opts.CrashHandler.WatchThread()
		}
		dev, desk, err := openDevice(opts)
		if err != nil {
			return nil, nil, err
		}
		record.SetDriver(dev.Info())
		opts.Ledger.UseDriver(record)
		s.scheduler.Describe(record, opts.CrashHandler != nil)
		if opts.Wrap != nil {
			dev = opts.Wrap.Wrap(dev)
		}
		s.compiler = compiler.New(dev.Info(), cache, compiler.DefaultLimits(memory), s.log)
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
		go s.scheduler.Watch(cmp.Or(opts.Watchdog, timeout), opts.Ledger.NoteStall)
	}
	s.goroutines.Go(func() { s.mergeLoop.run(s.ctx) })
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
	limits := newMemoryLimits(opts, info, memory)
	s.working, s.buffers.limit = working.NewPool(limits.working, s.scheduler.Signal), min(limits.working/4, keptBytes)
	if opts.LimitHeap {
		limitHeap(s.ctx, (limits.Items+limits.working)/2)
	}
	config := limits.Config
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
	s.fonts = sharedFonts{installed, text.NewLibrary(installed), s.store.NewGlyphAtlas(), glyph.NewCacheBudget(limits.working / 2)}
	s.display = display{desktop: desk, dev: dev, log: s.log, maxSide: min(info.MaxSide, wire.MaxWindowSide), headless: s.welcome.Headless, allowInject: opts.AllowInject}
	s.mergeLoop = mergeLoop{changed: make(chan struct{}, 1), queue: s.newOwnQueue(), store: s.store, hasher: &s.hasher}
	s.opengl = gles.NewHost(dev, s.scheduler)
	s.trimmer = trimmer{dev: dev, store: s.store, registry: s.registry, engine: s.engine, opengl: s.opengl}
	s.gauge = memoryGauge{info.Software, measure.OwnDRM(), gl.MemoryGauge(info)}
	s.renderer, err = render.New(dev, s.scheduler.Meter())
	return err
}

func (s *service) observer(viewer *peer) observer {
	return observer{viewer, &s.peerTable, s.store, &s.hasher, s.fonts.library, &s.loader.decodes, s.gauge, &s.mergeLoop, &s.trimmer, s.compiler}
}

// newOwnQueue returns a queue whose jobs are charged to no client.
func (s *service) newOwnQueue() *sched.Queue {
	return s.scheduler.NewAccount(context.Background(), sched.Client{}).NewQueue()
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
	s.goroutines.Go(func() {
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
	s.goroutines.Go(func() {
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
	if why.Record != nil {
		s.opts.Ledger.Add(why.Record)
	}
	s.peerTable.hangUpAll(why)
	s.stop(why.Err)
}

// close frees all that an ended service has. It reports false, and leaves that to happen
// whenever it can, if the GPU's thread has hung.
func (s *service) close() bool {
	s.compiler.Close()
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		s.goroutines.Wait()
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
