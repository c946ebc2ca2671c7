package server

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"github.com/gpusrv/gpusrv/internal/compute"
	"github.com/gpusrv/gpusrv/internal/glyph"
	"github.com/gpusrv/gpusrv/internal/resources"
	"github.com/gpusrv/gpusrv/internal/scene"
	"github.com/gpusrv/gpusrv/internal/shm"
	"github.com/gpusrv/gpusrv/internal/wire"
	"github.com/gpusrv/gpusrv/protocol"
)

// conn is one client. Its goroutine reads, checks, copies and hashes each
// request, and queues what is left for the GPU's thread.
type conn struct {
	*service
	ctx         context.Context // ends with the connection
	in          *wire.Reader
	out         *outbox
	share       *share
	queue       *queue
	farewell    []byte // in staging
	staging     shm.Memory
	streams     map[wire.Handle]stream
	windows     map[wire.Handle]*window
	items       map[wire.Handle]held
	fonts       int // among them
	scenes      map[wire.Handle]*scene.Scene
	owner       *scene.Owner // of those; nil until there is one
	ownPress    *glyph.Press // nil until it is needed, or if the common one serves
	pid         int
	name        string
	private     bool
	requests    int // read so far
	register    register
	usual       wire.Usual
	activity    protocol.Activity // of the request in hand
	drew        bool              // into a target, since it last waited
	unannounced bool              // the GPU's thread may be asleep with work in the queue

	session  *compute.Session // nil until it is needed
	cancels  sync.Map         // of *atomic.Bool, by sequence number
	detached sync.WaitGroup   // tasks that have left the queue

	loads     sync.WaitGroup
	loadTurns chan struct{}
	portion   means      // of the loader's
	composer  sync.Mutex // lets one of its windows at a time make a list of its scene

	compiling []wire.Handle     // belongs to the GPU's thread
	client    *resources.Client // belongs to the GPU's thread, but for Hold and Drop
}

// serve runs a connection to its end.
func (s *service) serve(socket *net.UnixConn, admit func(fd int) bool) {
	out, err := newOutbox(socket)
	defer out.close()
	if err != nil {
		return
	}
	ctx, cancel := context.WithCancel(s.ctx)
	defer context.AfterFunc(s.ctx, func() { _ = socket.SetDeadline(time.Unix(0, 1)) })()
	c := &conn{
		service: s, ctx: ctx, in: wire.NewReader(socket, wire.MaxRequest), out: out,
		share: new(share), portion: s.loader.newPortion(), loadTurns: make(chan struct{}, wire.MaxLoads),
		windows: make(map[wire.Handle]*window), items: make(map[wire.Handle]held),
		register: register{entries: make(map[wire.Handle]registered)},
	}
	abandon := func() {
		cancel()
		c.share.gone.Store(true)
	}
	c.share.check = func() {
		if out.hungUp() {
			abandon()
		}
	}
	c.queue = s.gpu.newQueue(c.share)
	c.in.Admit = admit
	defer c.in.Close()

	if err = c.greet(socket); err == nil {
		err = c.serveRequests()
	}
	if last, ok := errors.AsType[*protocol.Error](err); ok {
		s.log.Warn("ending a connection", "pid", c.pid, "name", c.name, "error", err)
		out.sendLast(last)
	}
	abandon()
	s.gpu.stopTrace(c.share)
	c.loads.Wait()
	c.logLeftovers(err)
	for h := range c.windows {
		c.closeWindow(h)
	}
	for h := range c.scenes {
		c.closeScene(h)
	}
	for h := range c.items {
		c.releaseItem(h)
	}
	c.closePress()
	for h := range c.streams {
		c.endStream(h)
	}
	c.queue.call(func() {
		if c.client != nil {
			c.client.Close()
		}
	})
	c.detached.Wait()
	c.leave()
	c.staging.Unmap() // after the last job that writes to it
}

func (c *conn) greet(socket *net.UnixConn) error {
	pid, uid, err := wire.Peer(socket)
	if c.pid = pid; err != nil {
		return err
	}
	if uid != os.Geteuid() {
		return wire.Errorf(protocol.CodeDenied, "this server is user %d's, and you are user %d", os.Geteuid(), uid)
	}
	h, err := c.in.Next()
	if err != nil {
		return err
	}
	if h.Op != wire.OpHello || h.Files != 1 || h.Seq == 0 {
		return wire.Errorf(protocol.CodeMalformed, "the first message must be a hello, with a sequence number and one descriptor")
	}
	var hello wire.Hello
	if err := c.in.Decode(&hello); err != nil {
		return err
	}
	if hello.Version < 1 {
		return wire.Errorf(protocol.CodeUnsupported, "protocol version %d is not one of 1 to %d", hello.Version, wire.Version)
	}
	if err := wire.CheckLimit("name bytes", int64(len(hello.Name)), wire.MaxName); err != nil {
		return err
	}
	c.name, c.private = hello.Name, hello.Private
	if c.staging, err = c.mapShared("staging memory", wire.MaxStaging); err != nil {
		return err
	}
	if c.farewell, err = c.span(hello.Farewell); err != nil {
		return err
	}
	c.share.who = resources.Identity{ID: c.newID(), PID: c.pid, Name: c.name, Private: c.private}
	c.client = c.store.NewClient(c.share.who)
	c.enter()
	c.queue.call(c.client.Join)
	welcome := c.welcome
	welcome.Version = min(hello.Version, wire.Version)
	c.out.send(h.Seq, &welcome)
	return nil
}

// mapShared maps the one descriptor of the current message.
func (c *conn) mapShared(what string, limit int64) (shm.Memory, error) {
	files := c.in.TakeFiles()
	defer wire.CloseFiles(files)
	if len(files) != 1 {
		return nil, wire.Errorf(protocol.CodeMalformed, "%d descriptors came for the %s", len(files), what)
	}
	if files[0] == wire.LostFile {
		return nil, errOutOfFiles()
	}
	mem, err := shm.Map(files[0], limit)
	if err != nil {
		return nil, wire.Errorf(protocol.CodeInvalid, "the %s is unusable: %v", what, err)
	}
	return mem, nil
}

// header returns the next message other than an Ack, answering those.
func (c *conn) header() (wire.Header, error) {
	for {
		if c.unannounced && !c.in.Buffered() {
			c.announce()
		}
		if c.out.waitForRoom(); c.deserted() {
			return wire.Header{}, io.EOF
		}
		h, err := c.in.Next()
		if err != nil || h.Op != wire.OpAck {
			return h, err
		}
		c.reply(h.Seq, &wire.Done{}, nil)
	}
}

// deserted reports whether the client has gone, leaving requests whose results nobody would see.
func (c *conn) deserted() bool {
	const every = 16 // since a look is a system call
	if c.requests++; c.requests%every == 0 {
		c.share.check()
	}
	return c.share.gone.Load()
}

// reply answers a request with its result, or with err if there is one.
func (c *conn) reply(seq uint64, result wire.Message, err error) {
	if err != nil {
		result = (*wire.ErrorReply)(wire.AsError(err, 0))
	}
	if seq != 0 {
		c.out.send(seq, result)
	}
}

// do queues work on an object. Its error waits for the client's next Sync.
func (c *conn) do(object wire.Handle, run func() error) {
	c.doWork(object, 0, work{run: run})
}

// work is what is left to do for a request.
type work struct {
	hash func()                                   // if set, on any goroutine, before run
	run  func() error                             // on the GPU's thread
	step func(wake func()) (done bool, err error) // in place of run: see job
	more int                                      // bytes that it holds beyond its payload

	frame bool        // it draws, so it is not bulk whatever its size
	blame wire.Handle // as in job
}

// then returns w with something to do to its outcome.
func (w work) then(finish func(error) error) work {
	next := w
	if w.step == nil {
		next.run = func() error { return finish(w.run()) }
		return next
	}
	next.step = func(wake func()) (done bool, err error) {
		if done, err = w.step(wake); done {
			err = finish(err)
		}
		return done, err
	}
	return next
}

// doWork hashes a large payload beside the receiving of the next, and wakes the
// GPU's thread once for small requests that arrived together.
func (c *conn) doWork(object wire.Handle, bytes int, w work) {
	const small = 64 << 10
	j := job{object: object, bytes: bytes, run: w.run, step: w.step, blame: w.blame, work: c.activity, bulk: !w.frame && (bytes > small || w.step != nil)}
	if w.hash != nil && bytes > small {
		c.queue.addAfter(w.hash, j)
		return
	}
	if w.hash != nil {
		w.hash()
	}
	c.queue.add(j)
	if c.unannounced = true; bytes > small {
		c.announce()
	}
}

func (c *conn) announce() {
	c.unannounced = false
	c.gpu.signal()
}

// beside runs a slow request on a goroutine, so that it holds up no later one.
func (c *conn) beside(run func()) {
	c.announce()
	c.loadTurns <- struct{}{}
	c.loads.Go(func() {
		defer func() { <-c.loadTurns }()
		run()
	})
}

// refuse queues an error that was found before the work was.
func (c *conn) refuse(object wire.Handle, err error) {
	c.do(object, func() error { return err })
}

// poison is refuse for a creation.
func (c *conn) poison(h wire.Handle, cause error) {
	c.do(h, func() error { return c.client.Poison(h, cause) })
}

// shares reports whether content is to be hashed.
func (c *conn) shares(private bool) bool { return c.welcome.Dedup && !c.private && !private }
