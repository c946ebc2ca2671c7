package server

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"time"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// conn puts one client's parts together, and takes them apart in order. Its goroutine reads,
// checks, copies and hashes each request, and queues what is left for the GPU's thread. The parts
// belong to that goroutine, unless they say otherwise, and none of them refers to the conn.
type conn struct {
	service  *service
	peer     peer
	path     requestPath
	files    fileReader
	items    itemTable
	fonts    fontSet
	scenes   sceneSet
	painter  painter
	windows  windowSet
	streams  streamSet
	programs programSet
	arrays   arrayOps
	opengl   openGLStream
}

// serve runs a connection to its end.
func (s *service) serve(socket *net.UnixConn, admit func(fd int) bool) {
	out, err := newOutbox(socket)
	defer out.close()
	if err != nil {
		return
	}
	defer context.AfterFunc(s.ctx, func() { _ = socket.SetDeadline(time.Unix(0, 1)) })()
	in := &inbox{reader: wire.NewReader(socket, wire.MaxRequest), out: out, buffers: &s.buffers, quota: s.welcome.Quota, budget: s.limits.BudgetBytes}
	in.reader.Admit = admit
	defer in.close() // after the last job that writes to staging

	c := &conn{service: s}
	seq, err := readHello(socket, in, &c.peer, s.opts.TrustSandboxes)
	if err == nil {
		c.open(seq, in, out)
		err = c.serveRequests()
		defer c.close(err)
	}
	if last, ok := errors.AsType[*protocol.Error](err); ok {
		s.log.Warn("ending a connection", "pid", c.peer.PID, "name", c.peer.Name, "error", err)
		out.sendLast(last)
	}
}

// open makes the parts, adds the client to the peerTable and answers its Hello.
func (c *conn) open(seq uint64, in *inbox, out *outbox) {
	s, p := c.service, &c.peer
	p.ID = s.peerTable.newID()
	p.client = s.store.NewClient(p.Identity)
	app := appOf(p.Identity)
	p.account = s.scheduler.NewAccount(s.ctx, sched.Client{
		TraceClient: protocol.TraceClient{ID: p.ID, PID: p.PID, Name: p.Name}, Private: p.Private, Socket: out, OnOffload: func(step int) { in.account.Park(step) },
		App: app, Label: p.handleList.label, Suspects: s.opts.Ledger.Suspects(app),
	})
	p.queue, p.out, out.sandboxed = p.account.NewQueue(), out, p.Sandboxed
	in.jobs = &workQueue{scheduler: s.scheduler, account: p.account, queue: p.queue, out: out, syncs: &s.syncs, asyncSlots: make(chan struct{}, wire.MaxLoads)}
	in.jobs.onPanic = c.handlePanic

	in.account = s.working.NewAccount(p.account.Context())
	in.memory = in.account.NewReservation()
	c.path = requestPath{in: in, out: out, jobs: in.jobs, client: p.client, store: s.store, handleList: &p.handleList, hasher: &s.hasher, dedup: s.welcome.Dedup}
	c.files = fileReader{ctx: p.account.Context(), workers: s.loader.newClientWorkers(), buffers: &s.buffers}
	c.items = itemTable{requestPath: &c.path}
	c.fonts = fontSet{items: &c.items, files: &c.files, shared: &s.fonts, own: &p.rasterizer}
	c.scenes = sceneSet{requestPath: &c.path, fonts: &c.fonts, registry: s.registry, windows: &s.display.index}
	c.painter = painter{requestPath: &c.path, fonts: &c.fonts, scenes: &c.scenes, renderer: s.renderer, drawings: &s.drawings}
	c.windows = windowSet{requestPath: &c.path, display: &s.display, painter: &c.painter}
	c.streams = streamSet{requestPath: &c.path, maxSide: s.welcome.MaxSide}
	c.programs = programSet{requestPath: &c.path, target: s.shaders, gate: programGate{s.opts.Ledger, app}, compiler: s.compiler.NewSession(s.display.dev, s.scheduler)}
	c.arrays = arrayOps{requestPath: &c.path, engine: s.engine, compiler: c.programs.compiler, software: s.limits.Software}
	c.opengl = openGLStream{requestPath: &c.path, host: s.opengl, programs: &c.programs, log: s.log, used: &p.opengl}

	s.peerTable.add(p)
	p.queue.Call(p.client.Join)
	welcome := s.welcome
	welcome.Dedup = welcome.Dedup && !p.Sandboxed
	out.send(seq, &welcome)
}

// close frees all that a connection holds.
func (c *conn) close(why error) {
	c.peer.account.Abandon()
	c.peer.account.StopTrace()
	c.path.jobs.async.Wait()
	c.logLeftovers(why)
	c.windows.close()
	c.scenes.close()
	c.items.close()
	c.fonts.close()
	c.streams.close()
	c.opengl.close()
	c.peer.queue.Call(c.peer.client.Close)
	c.peer.account.WaitForDetached()
	c.service.peerTable.remove(&c.peer)
}

// serveRequests returns why the connection ends. It looks for leaks only with a debug log.
func (c *conn) serveRequests() (err error) {
	debug := c.service.log.Enabled(c.service.ctx, slog.LevelDebug)
	var g growthWatch
	for err == nil {
		err = c.serveNext()
		if debug && g.steady(c.peer.client.LogicalBytes(), time.Now()) {
			logHoldings(c.service.log, &c.peer, "a client grows steadily")
		}
	}
	return err
}

func (c *conn) serveNext() (err error) {
	h, err := c.path.in.next()
	if err != nil {
		return err
	}
	defer func() {
		if value := recover(); value != nil {
			err = c.handlePanic(value, containsPanic(h.Op))
		}
		c.path.in.memory.Release()
	}()
	handler, known := c.service.handlers.byOp[h.Op]
	c.path.jobs.activity = handler.activity
	if known {
		return handler.serve(c, c.path.in, h.Seq)
	}
	unknown := wire.Errorf(protocol.CodeUnsupported, "unknown request %d", h.Op)
	c.path.out.reply(h.Seq, nil, unknown)
	if h.Seq == 0 {
		c.path.jobs.refuse(0, unknown)
	}
	return nil
}

// logLeftovers logs what a client held when it left, unless the service has ended too.
func (c *conn) logLeftovers(why error) {
	s, in := c.service, c.path.in
	if s.ctx.Err() != nil || !s.log.Enabled(s.ctx, slog.LevelDebug) {
		return
	}
	for errors.Is(why, io.EOF) { // the client's last requests may be unread, and those are its releases
		if h, err := in.reader.Next(); err != nil || h.Op == wire.OpFor[wire.Release]() && s.handlers.byOp[h.Op].serve(c, in, h.Seq) != nil {
			break
		}
	}
	logHoldings(s.log, &c.peer, "a client left without releasing")
}

func connectionHandlers() []handler[*conn] {
	return []handler[*conn]{
		on(outOfOrder[wire.Hello]),
		on(outOfOrder[wire.More]),
		onEachFrame(func(c *conn, seq uint64, m *wire.Sync) error { return c.path.jobs.sync(seq, m.Finish) }, func(m *wire.FrameMessages) *wire.Sync { return &m.Sync }),
		onQuery(func(c *conn, _ *wire.GetLimits) (*protocol.Limits, error) { return &c.service.limits, nil }),
		onCommand((*conn).release),
	}
}

func outOfOrder[T any](*conn, uint64, *T) error {
	return wire.Errorf(protocol.CodeMalformed, "message %d is out of order", wire.OpFor[T]())
}

// release passes a handle to the part that keeps its kind.
func (c *conn) release(m *wire.Release) {
	c.peer.handleList.forget(m.Handle)
	if handler, ok := c.service.handlers.byKind[m.Handle.Kind()]; ok {
		handler.release(c, m.Handle)
	} else {
		c.path.releaseContent(m.Handle)
	}
}
