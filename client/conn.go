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

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Options configure a connection.
type Options struct {
	_ struct{}

	// Name is how the application appears in statistics. The default is the
	// program's name.
	Name string
	// Socket is the server's socket. The default is $GPUSRV_SOCKET, else the
	// desktop session's.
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
	opts       Options
	startAt    string // the socket to start a server on if this one dies, if any
	info       atomic.Pointer[Info]
	inbox      *inbox
	stopWatch  context.CancelFunc
	watcher    sync.WaitGroup
	recoveries atomic.Uint64
	replies    *replies
	closing    sync.Once
	nilHandle  error // set if the connection stands in for a nil handle's

	// mu orders requests. Its holder may wait for the server, so receiving a reply
	// never takes it.
	mu            callbackMutex
	out           wire.Encoder
	lateWrite     *time.Timer // runs writeLate
	lingering     bool
	frameMessages wire.FrameMessages
	sparePass     *Pass
	seq           uint64 // of the last request that has a reply
	staging       staging
	list          drawList
	scratch       Path        // a simple shape, on its way into the list
	stops         []wire.Stop // and its gradient
	layouts       layoutCache
	handles       handles
	streams       map[wire.Handle]*frames
	backings      map[wire.Handle]*backing
	windows       map[wire.Handle]*Window
	scenes        map[wire.Handle]*Scene
	undone        []wire.Handle // lost with work on them that no answer had covered
	returned      time.Time     // from the last recovery
	onDemand      bool          // nothing supervises the server
	sandboxed     bool          // the server is outside this process's PID namespace
	leaked        bool          // a resource has been collected unreleased
	deferred      error         // the first mistake in a call that returns no error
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

// Stats is the server's account of its memory. See [protocol.Stats] for its fields.
type Stats = protocol.Stats

// Dial connects to the server. If there is none it starts gpusrv from PATH, which outlives the
// application until it has been idle for a while. The context limits the connecting only.
func Dial(ctx context.Context, opts Options) (*Conn, error) {
	path := cmp.Or(opts.Socket, wire.SocketPath())
	if err := wire.CheckSocketPath(path); err != nil {
		return nil, err
	}
	if err := checkDescriptors(); err != nil {
		return nil, fmt.Errorf("connecting to gpusrv: %w", err)
	}
	starts, startAt := mayStart(opts), ""
	if opts.Redial == nil {
		if whole := absolute(path); path[0] != '@' && wire.CheckSocketPath(whole) == nil {
			path = whole
		}
		opts.Redial = func(ctx context.Context) (*net.UnixConn, error) { return dial(ctx, path) }
		if starts {
			startAt = path
		}
	}
	for try := 1; ; try++ {
		socket, err := dial(ctx, path)
		if starts && unattended(err) {
			socket, err = awaitServer(ctx, path, time.Now())
		}
		var c *Conn
		if err == nil {
			c, err = newConn(ctx, socket, opts, startAt)
		}
		// A server that is leaving drops those whom it has not accepted.
		if left := errors.Is(err, errGone) || unattended(err); !left || !starts || try == maxTries {
			return c, err
		}
	}
}

func dial(ctx context.Context, path string) (*net.UnixConn, error) {
	socket, err := new(net.Dialer).DialContext(ctx, "unix", path)
	if errors.Is(err, os.ErrPermission) {
		return nil, fmt.Errorf("the socket or its folder is closed to you (`gpusrv doctor` says how to mend that): %w", err)
	}
	if err != nil {
		return nil, fmt.Errorf("no server answers (start one with `gpusrv serve`): %w", err)
	}
	return socket.(*net.UnixConn), nil
}

// NewConn is Dial for a socket that is already connected, such as one from an
// embedded server. It takes the socket over, even if it fails.
func NewConn(ctx context.Context, socket *net.UnixConn, opts Options) (*Conn, error) {
	return newConn(ctx, socket, opts, "")
}

func newConn(ctx context.Context, socket *net.UnixConn, opts Options, startAt string) (*Conn, error) {
	opts.Patience = cmp.Or(opts.Patience, defaultPatience)
	c := &Conn{
		opts: opts, startAt: startAt, replies: newReplies(opts.Patience > 0 && opts.Redial != nil),
		streams: make(map[wire.Handle]*frames), backings: make(map[wire.Handle]*backing),
		windows: make(map[wire.Handle]*Window), scenes: make(map[wire.Handle]*Scene),
	}
	c.inbox = c.replies.listen(0)
	c.lateWrite = time.AfterFunc(time.Hour, c.writeLate)
	c.lateWrite.Stop()
	var life context.Context
	life, c.stopWatch = context.WithCancel(context.WithoutCancel(ctx))
	if err := c.attach(ctx, socket); err != nil {
		_ = c.Close()
		return nil, fmt.Errorf("connecting to gpusrv: %w", err)
	}
	if c.replies.reconnects {
		c.watcher.Go(func() { c.watch(life) })
	}
	return c, nil
}

// attach makes a socket the connection's, with new staging memory. If it fails, the socket is
// closed and the connection's link is cut. The caller holds mu, or is alone.
func (c *Conn) attach(ctx context.Context, socket *net.UnixConn) error {
	if socket == nil {
		return errNilArgument("socket")
	}
	l := &link{socket: socket}
	mem, fd, err := c.equip(l)
	if err != nil {
		l.close()
		return err
	}
	defer wire.CloseFiles([]int{fd})
	hello := wire.Hello{Version: wire.Version, Private: c.opts.Private, CloseReason: wire.Span{Offset: stagingBytes, Length: closeReasonBytes}}
	name := cmp.Or(c.opts.Name, filepath.Base(os.Args[0]))
	hello.Name = strings.ToValidUTF8(name[:min(len(name), wire.MaxName)], "")
	l.closeReason = &shm.View[wire.CloseReason](mem[stagingBytes:])[0]
	c.replies.attach(l, c.seq)
	c.staging.replace(mem)
	c.out.Reset()

	stop := context.AfterFunc(ctx, func() { _ = socket.Close() })
	var w wire.Welcome
	err = c.ask(&hello, &w, fd).wait()
	if !stop() {
		err = context.Cause(ctx)
	} else if cut, interrupted := errors.AsType[*interruption](err); interrupted {
		err = fmt.Errorf("%w: %w", ErrClosed, cut.why)
	} else if err == nil && w.Version < wire.Version {
		err = wire.Errorf(protocol.CodeUnsupported, "the server speaks version %d of the protocol, and this program version %d: update gpusrv, and run `gpusrv stop`", w.Version, wire.Version)
	}
	if err != nil {
		_ = socket.Close()
		c.replies.drain()
		return err
	}
	c.onDemand = w.OnDemand
	c.info.Store(&Info{Renderer: w.Renderer, Software: w.Software, TextureSide: w.MaxSide, Dedup: w.Dedup, Headless: w.Headless, QuotaBytes: w.Quota, Scale: cmp.Or(w.Scale, 1)})
	return nil
}

// equip checks a new link's peer, and returns staging memory for it.
func (c *Conn) equip(l *link) (shm.Memory, int, error) {
	pid, uid, err := wire.Peer(l.socket)
	if err == nil {
		c.sandboxed = pid == 0
	}
	if err == nil && uid != os.Geteuid() {
		err = wire.Errorf(protocol.CodeDenied, "the server belongs to user %d, not to you", uid)
	}
	if err == nil && c.replies.reconnects {
		err = l.watchHangUp()
	}
	if err != nil {
		return nil, -1, err
	}
	return newStagingMemory()
}

// Close ends the connection, which releases all of its resources. Calls in
// progress, and later ones, fail with ErrClosed. Host arrays are unmapped, but a
// slice from [Array.Host] lasts until that array's Release.
func (c *Conn) Close() error {
	c = c.orPlaceholder()
	c.writeLast()
	c.replies.fail(ErrClosed) // before mu, to wake a holder of mu that waits for the server
	c.stopWatch()
	if c.mu.inCallback() { // The callback's caller is using what free frees.
		go c.free()
	} else {
		c.free()
	}
	return nil
}

// free lets go of the memory and files of a connection that has ended.
func (c *Conn) free() {
	c.closing.Do(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.list = drawList{}
		c.staging.close()
		for h := range c.streams {
			c.endStream(h)
		}
		for h := range c.backings {
			c.endBacking(h)
		}
	})
	c.watcher.Wait()
}

// Err is nil while the connection lasts. Afterwards it matches ErrClosed, and says why.
func (c *Conn) Err() error { return c.orPlaceholder().replies.err() }

// Info describes the server.
func (c *Conn) Info() Info { return *c.orPlaceholder().info.Load() }

// Flush sends the draws recorded so far, without waiting for them. Any other
// request to the server sends them too, within a millisecond.
func (c *Conn) Flush() error {
	c = c.orPlaceholder()
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.refusal(); err != nil {
		return err
	}
	return cmp.Or(c.endList(), c.write())
}

// Sync waits until the server has processed every earlier call, and returns the
// first error among them that has not been reported yet. That matches ErrLost if
// work since the last wait went to something that has been lost, and is still held.
func (c *Conn) Sync() error { return c.sync(false) }

// Finish is Sync, and waits until the GPU has done the work too.
func (c *Conn) Finish() error { return c.sync(true) }

func (c *Conn) sync(finish bool) error {
	c = c.orPlaceholder()
	verdict := c.firstError(c.retry(func() error {
		c.mu.Lock()
		c.frameMessages.Sync.Finish = finish
		p := c.ask(&c.frameMessages.Sync, nil)
		c.mu.Unlock()
		defer c.replies.recycle(p)
		return p.wait()
	}))
	if undone := c.takeUndone(); undone != nil && !errors.Is(verdict, ErrLost) {
		return errors.Join(verdict, undone)
	}
	return verdict
}

// Stats returns the server's account of its memory. This connection is among
// the clients only if it holds a resource.
func (c *Conn) Stats() (Stats, error) {
	var stats Stats
	err := c.call(&wire.GetStats{}, &stats)
	return stats, err
}

// GC empties the server's cache of content that nobody holds, and returns the
// bytes freed.
func (c *Conn) GC() (int64, error) {
	var freed wire.Collected
	err := c.call(&wire.GC{}, &freed)
	return freed.Bytes, err
}

// keep notes a mistake for the next Sync. The caller holds mu.
func (c *Conn) keep(err error) {
	if c.deferred == nil {
		c.deferred = err
	}
}

// note is keep for a caller that does not hold mu.
func (c *Conn) note(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.keep(err)
}

// firstError joins the server's verdict with the mistake that keep noted.
func (c *Conn) firstError(verdict error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	kept := cmp.Or(c.deferred, c.replies.takeUnawaited())
	c.deferred = nil
	if kept == nil {
		return verdict
	}
	return errors.Join(kept, verdict)
}
