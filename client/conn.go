package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpusrv/gpusrv/client/internal/autostart"
	"github.com/gpusrv/gpusrv/client/internal/callback"
	"github.com/gpusrv/gpusrv/client/internal/files"
	"github.com/gpusrv/gpusrv/client/internal/handle"
	"github.com/gpusrv/gpusrv/client/internal/recovery"
	"github.com/gpusrv/gpusrv/client/internal/transport"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Options configure a connection.
type Options struct {
	_ struct{}

	// Name is how the application appears in statistics. The default is the program's name.
	Name string
	// Socket is the server's socket. The default is $GPUSRV_SOCKET, else the desktop session's.
	Socket string
	// NoStart keeps Dial from starting a server when there is none, at first or after a
	// crash. So does $GPUSRV_NO_START, set to anything but "" or "0".
	NoStart bool
	// Private keeps all of the connection's content from being shared or cached.
	Private bool
	// Debug reports every resource that is garbage collected without having been
	// released, with where it was created. Otherwise only the first is reported.
	Debug bool
	// Logger receives those reports. The default is slog.Default().
	Logger *slog.Logger
	// Patience is how long calls wait for a server that has gone to come back, before the
	// connection ends. The default is 30 s. With a negative value it ends at once.
	Patience time.Duration
	// Redial returns a socket to the server that takes a lost one's place. It is called until it
	// succeeds. Dial has a default, which alone starts servers; NewConn without one does not reconnect.
	Redial func(context.Context) (*net.UnixConn, error)
}

// Conn is a connection to a server, and owns the resources made through it.
type Conn struct {
	opts        Options
	restartPath string // where to start a server if this one dies, or "" to start none
	server      atomic.Pointer[transport.Server]
	in          *transport.Receiver
	events      *transport.Events
	recovery    recovery.Engine
	stopEngine  context.CancelFunc
	engineDone  sync.WaitGroup
	freed       sync.Once
	spareStops  atomic.Pointer[[]wire.Stop] // room for a gradient, which a draw takes before mu
	nilHandle   error                       // set if the connection stands in for a nil handle's

	// mu orders requests, and guards the fields below. Its holder may wait for the server, so
	// receiving a reply never takes it.
	mu            callback.Mutex
	out           *transport.Sender
	handles       handle.Table
	list          drawList
	frameMessages wire.FrameMessages
	sparePass     *Pass
	scratch       Path // a simple shape, on its way into the list
	layouts       layoutCache
	leaked        bool  // a resource has been collected unreleased
	deferred      error // the first error of a call that returns none
}

// Info describes the server at the other end of a connection.
type Info struct {
	_ struct{}

	Renderer    string  // the driver's name for the device
	Software    bool    // the device is the CPU
	TextureSide int     // a longer texture is kept in pieces, which are slower to draw
	Dedup       bool    // equal content is stored once
	Headless    bool    // windows are off screen
	QuotaBytes  int64   // the logical bytes that this connection may hold
	Scale       float32 // the desktop's pixels to a unit, which a new window starts with
}

// Dial connects to the server. If there is none it starts gpusrv from PATH, which outlives the
// application until it has been idle for a while. The context limits the connecting only.
func Dial(ctx context.Context, opts Options) (*Conn, error) {
	if ctx == nil {
		return nil, errNilArgument("context")
	}
	path := cmp.Or(opts.Socket, wire.SocketPath())
	if err := wire.CheckSocketPath(path); err != nil {
		return nil, err
	}
	if err := checkDescriptors(); err != nil {
		return nil, fmt.Errorf("connecting to gpusrv: %w", err)
	}
	starts, restartPath := !opts.NoStart && autostart.Enabled(), ""
	if opts.Redial == nil {
		if absolute := files.Absolute(path); path[0] != '@' && wire.CheckSocketPath(absolute) == nil {
			path = absolute
		}
		opts.Redial = func(ctx context.Context) (*net.UnixConn, error) { return autostart.Dial(ctx, path) }
		if starts {
			restartPath = path
		}
	}
	for try := 1; ; try++ {
		socket, err := autostart.Dial(ctx, path)
		if starts && autostart.IsNoServer(err) {
			socket, err = autostart.Await(ctx, path, time.Now())
		}
		var c *Conn
		if err == nil {
			c, err = openConn(ctx, socket, opts, restartPath)
		}
		// A server that is exiting drops the connections that it has not accepted.
		if exited := errors.Is(err, transport.ErrGone) || autostart.IsNoServer(err); !exited || !starts || try == recovery.MaxTries {
			return c, err
		}
	}
}

// NewConn makes a connection of a socket that is already connected, such as one from an embedded server. It
// takes ownership of the socket, even if it fails.
func NewConn(ctx context.Context, socket *net.UnixConn, opts Options) (*Conn, error) {
	if ctx == nil {
		if socket != nil {
			_ = socket.Close()
		}
		return nil, errNilArgument("context")
	}
	return openConn(ctx, socket, opts, "")
}

// newConn joins the parts of a connection that has no server yet.
func newConn(opts Options, reconnects bool) *Conn {
	c := &Conn{opts: opts, in: transport.NewReceiver(reconnects), stopEngine: func() {}}
	c.out = transport.NewSender(&c.mu, c.in, c.endList, c.list.trim)
	c.events = c.in.Listen(0)
	c.server.Store(new(transport.Server))
	c.recovery = recovery.Engine{
		Lock: &c.mu, Out: c.out, In: c.in, Handles: &c.handles,
		Timeout: opts.Patience, NewConnector: c.newConnector, Report: c.deferError,
	}
	return c
}

func openConn(ctx context.Context, socket *net.UnixConn, opts Options, restartPath string) (*Conn, error) {
	opts.Patience = cmp.Or(opts.Patience, 30*time.Second)
	reconnects := opts.Patience > 0 && opts.Redial != nil
	c := newConn(opts, reconnects)
	c.restartPath = restartPath
	if err := c.connect(ctx, socket); err != nil {
		_ = c.Close()
		return nil, fmt.Errorf("connecting to gpusrv: %w", err)
	}
	if reconnects {
		ctx, c.stopEngine = context.WithCancel(context.WithoutCancel(ctx))
		c.engineDone.Go(func() { c.recovery.Run(ctx) })
	}
	return c, nil
}

// connect makes socket the connection's. The caller holds mu, or is the only user of c.
func (c *Conn) connect(ctx context.Context, socket *net.UnixConn) error {
	if socket == nil {
		return errNilArgument("socket")
	}
	name := cmp.Or(c.opts.Name, filepath.Base(os.Args[0]))
	name = strings.ToValidUTF8(name[:min(len(name), wire.MaxName)], "")
	server, err := c.out.Connect(ctx, socket, wire.Hello{Name: name, Private: c.opts.Private})
	if err == nil {
		server.Scale = cmp.Or(server.Scale, 1)
		c.server.Store(&server)
	}
	return err
}

// newConnector returns a function that makes one attempt to reach the next server. A sandboxed application
// starts no server, since every other application's content would then pass through the sandbox.
func (c *Conn) newConnector() func(context.Context) error {
	last, path := c.server.Load(), c.restartPath
	if last.Outside {
		path = ""
	}
	restarter := autostart.NewRestarter(path, !last.OnDemand, c.opts.Patience)
	return func(ctx context.Context) (err error) {
		var socket *net.UnixConn
		c.mu.Call(func() { socket, err = c.opts.Redial(ctx) })
		if err != nil {
			socket, err = restarter.Retry(ctx, err)
		}
		if err != nil {
			return err
		}
		return c.connect(ctx, socket)
	}
}

func (c *Conn) orPlaceholder() *Conn {
	if c == nil || c.in == nil {
		return nilConn("connection")
	}
	return c
}

// Close ends the connection, which releases all of its resources. Calls in progress, and later ones, fail with
// ErrClosed. Host arrays are unmapped, but a slice from [Array.Host] lasts until that array's Release.
func (c *Conn) Close() error {
	c = c.orPlaceholder()
	if c.mu.TryLock() { // Without this write, the server would take the last releases for leaks.
		c.out.TryWrite()
		c.mu.Unlock()
	}
	c.in.Fail(ErrClosed) // This wakes a holder of mu that waits for the server.
	c.stopEngine()
	if c.mu.InCallback() { // The callback's caller is using what free frees.
		go c.free()
	} else {
		c.free()
	}
	return nil
}

// free releases the memory and the files of a connection that has ended.
func (c *Conn) free() {
	c.freed.Do(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.list = drawList{}
		c.out.Close()
		for h := range c.handles.Attachments() {
			c.handles.Detach(h)
		}
	})
	c.engineDone.Wait()
}

// Err returns nil while the connection lasts. Afterwards it returns an error that matches ErrClosed and gives
// the cause.
func (c *Conn) Err() error { return c.orPlaceholder().in.Err() }

// Info describes the server.
func (c *Conn) Info() Info {
	s := c.orPlaceholder().server.Load()
	return Info{Renderer: s.Renderer, Software: s.Software, TextureSide: s.MaxSide, Dedup: s.Dedup, Headless: s.Headless, QuotaBytes: s.Quota, Scale: s.Scale}
}

// Flush sends the draws recorded so far, without waiting for them. Any other
// request to the server sends them too, within a millisecond.
func (c *Conn) Flush() error {
	c = c.orPlaceholder()
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.checkCaller(); err != nil {
		return err
	}
	return c.out.Flush()
}

// Sync waits until the server has processed every earlier call, and returns the
// first error among them that has not been reported yet. That matches ErrLost if
// work since the last wait went to something that has been lost, and is still held.
func (c *Conn) Sync() error { return c.sync(false) }

// Finish does what Sync does, and also waits until the GPU has done the work.
func (c *Conn) Finish() error { return c.sync(true) }

func (c *Conn) sync(finish bool) error {
	c = c.orPlaceholder()
	serverErr := c.firstError(c.retry(func() error {
		c.mu.Lock()
		c.frameMessages.Sync.Finish = finish
		p := c.out.AskBarrier(&c.frameMessages.Sync, nil)
		c.mu.Unlock()
		defer c.in.Recycle(p)
		return p.Wait()
	}))
	if lost := c.recovery.TakeLostWork(); lost != nil && !errors.Is(serverErr, ErrLost) {
		return errors.Join(serverErr, lost)
	}
	return serverErr
}

// checkCaller returns why this goroutine can make no request on c: c is nil, or has called the goroutine back.
// Whatever sends a request or waits for one checks this first, with or without mu.
func (c *Conn) checkCaller() error {
	c = c.orPlaceholder()
	if c.mu.InCallback() {
		return errInCallback("connection")
	}
	return c.nilHandle
}

// deferError keeps err for the next Sync, unless an earlier error is kept. The caller holds mu.
func (c *Conn) deferError(err error) {
	if c.deferred == nil {
		c.deferred = err
	}
}

// firstError returns serverErr, joined with any error that has been deferred.
func (c *Conn) firstError(serverErr error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	kept := cmp.Or(c.deferred, c.in.TakeUnawaited())
	c.deferred = nil
	if kept == nil {
		return serverErr
	}
	return errors.Join(kept, serverErr)
}

// retry runs call again if the server goes before it answers. The caller does not hold mu.
func (c *Conn) retry(call func() error) error { return c.attempt(recovery.MaxTries, call) }

// attempt is retry with a number of tries, which is 1 for a call that must not be repeated.
func (c *Conn) attempt(tries int, call func() error) error {
	if err := c.checkCaller(); err != nil {
		return err
	}
	return c.recovery.Attempt(tries, call)
}

// query makes a request that names no resource, waits, and returns the reply.
func query[Reply any](c *Conn, m wire.Message) (Reply, error) {
	var reply Reply
	err := c.retry(func() error { return roundTrip(c, m, &reply) })
	return reply, err
}

// roundTrip sends one request, and waits for its reply without holding mu.
func roundTrip(c *Conn, m, reply wire.Message) error {
	c.mu.Lock()
	p := c.out.Ask(m, reply)
	c.mu.Unlock()
	return p.Wait()
}

// waitUnlocked releases mu, which the caller holds, while it waits for p. It fails if a recovery has come
// since p was sent, because what p made is then gone.
func waitUnlocked(c *Conn, p *transport.Pending) error {
	c.mu.Unlock()
	err := p.Wait()
	c.mu.Lock()
	return cmp.Or(err, c.in.Replaced(p.Link))
}
