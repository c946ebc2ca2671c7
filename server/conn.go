package server

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/compute"
	"github.com/gpusrv/gpusrv/server/internal/glyph"
	"github.com/gpusrv/gpusrv/server/internal/scene"
)

// conn is one client. Its goroutine reads, checks, copies and hashes each
// request, and queues what is left for the GPU's thread.
type conn struct {
	*service
	ctx           context.Context // ends with the connection
	in            *wire.Reader
	out           *outbox
	share         *share
	queue         *queue
	closeReason   []byte // in staging
	staging       shm.Memory
	streams       map[wire.Handle]stream
	windows       map[wire.Handle]*window
	items         map[wire.Handle]held
	itemsPeak     int
	fonts         int // among them
	scenes        map[wire.Handle]*scene.Scene
	owner         *scene.Owner      // of those; nil until there is one
	ownRasterizer *glyph.Rasterizer // nil until it is needed; other goroutines read it under mu
	pid           int
	name          string
	private       bool
	sandboxed     bool // it is private, and sees nothing of other clients
	requests      int  // read so far
	register      register
	frameMessages wire.FrameMessages
	activity      protocol.Activity // of the request in hand
	drew          bool              // into a target, since it last waited
	unannounced   bool              // the GPU's thread may be asleep with work in the queue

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
	share := c.share // The scheduler may keep it, so these functions must not keep c alive.
	abandon := func() {
		cancel()
		share.gone.Store(true)
	}
	c.share.check = func() {
		if out.hungUp() {
			abandon()
		}
	}
	c.queue = s.gpu.newQueue(c.share)
	c.in.Admit = admit
	defer c.in.Close()

	err = c.greet(socket)
	if err == nil {
		err = c.serveRequests()
	}
	if last, ok := errors.AsType[*protocol.Error](err); ok {
		s.log.Warn("ending a connection", "pid", c.pid, "name", c.name, "error", err)
		out.sendLast(last)
	}
	abandon()
	c.finish(err)
}

// finish frees all that an abandoned connection holds.
func (c *conn) finish(why error) {
	c.gpu.stopTrace(c.share)
	c.loads.Wait()
	c.logLeftovers(why)
	for h := range c.windows {
		c.closeWindow(h)
	}
	for h := range c.scenes {
		c.closeScene(h)
	}
	for _, h := range slices.Collect(maps.Keys(c.items)) {
		c.releaseItem(h)
	}
	c.closeRasterizer()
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

// serveRequests returns why the connection ends. Only with a debug log does it look for leaks.
func (c *conn) serveRequests() (err error) {
	debug := c.log.Enabled(c.ctx, slog.LevelDebug)
	var g growth
	for err == nil {
		err = c.next()
		if debug && g.steady(c.client.LogicalBytes(), time.Now()) {
			c.logHoldings("a client grows steadily")
		}
	}
	return err
}

// header returns the next message other than an Ack, answering those.
func (c *conn) header() (wire.Header, error) {
	for {
		if c.unannounced && !c.in.Buffered() {
			c.announce()
		}
		c.out.waitForRoom()
		if c.deserted() {
			return wire.Header{}, io.EOF
		}
		h, err := c.in.Next()
		if err != nil || h.Op != wire.OpFor[wire.Ack]() {
			return h, err
		}
		c.reply(h.Seq, &wire.Done{}, nil)
	}
}

// deserted reports whether the client has gone, leaving requests whose results nobody would see.
func (c *conn) deserted() bool {
	const every = 16 // since a look is a system call
	c.requests++
	if c.requests%every == 0 {
		c.share.check()
	}
	return c.share.gone.Load()
}

// reply answers a request with its result, or with err if there is one.
func (c *conn) reply(seq uint64, result wire.Message, err error) {
	if err != nil {
		result = c.errorFor(err)
	}
	if seq != 0 {
		c.out.send(seq, result)
	}
}

// shares reports whether content is to be hashed.
func (c *conn) shares(private bool) bool { return c.welcome.Dedup && !c.private && !private }
