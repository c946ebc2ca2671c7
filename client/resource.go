package client

import (
	"cmp"
	"fmt"
	"log/slog"
	"runtime"
	"strings"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// resource is what all things with a handle have in common. It is allocated by
// itself, so that copies of the struct that points to it remain one handle.
type resource struct {
	conn     *Conn
	handle   wire.Handle
	released bool // guarded by conn.mu
	private  bool
	cleanup  runtime.Cleanup

	// A canvas's target that is not a texture has one of these.
	frame     *frame
	recording *recording
	lastPass  *Pass // of a target or a depth buffer, if nothing has changed it since
}

// abandoned is what remains of a resource that was collected unreleased.
type abandoned struct {
	conn    *Conn
	handle  wire.Handle
	callers []uintptr
	meant   bool // it is no leak
}

// adopt returns the owner of a handle that the server knows.
func (c *Conn) adopt(h wire.Handle) *resource {
	remains := abandoned{conn: c, handle: h}
	if c.opts.Debug {
		remains.callers = make([]uintptr, 24)
		remains.callers = remains.callers[:runtime.Callers(2, remains.callers)]
	}
	r := &resource{conn: c, handle: h}
	c.handles.at(h).known = true
	// Releasing may wait for the server, which would hold up other cleanups.
	r.cleanup = runtime.AddCleanup(r, func(a abandoned) { go a.release() }, remains)
	return r
}

// create takes a handle, and has request make it on the server, under mu.
func (c *Conn) create(kind wire.Kind, request func(wire.Handle) error) (*resource, error) {
	c = c.orPlaceholder()
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.createLocked(kind, request)
}

// createWaiting is create for a request that waits, and can be made again.
func (c *Conn) createWaiting(kind wire.Kind, request func(wire.Handle) error) (res *resource, err error) {
	err = c.retry(func() (err error) {
		res, err = c.create(kind, request)
		return err
	})
	return res, err
}

func (c *Conn) createLocked(kind wire.Kind, request func(wire.Handle) error) (*resource, error) {
	if err := c.refusal(); err != nil {
		return nil, err
	}
	h, err := c.handles.take(kind)
	if err != nil {
		return nil, err
	}
	if err := request(h); err != nil {
		c.handles.give(h)
		return nil, err
	}
	c.handles.at(h).touched = c.seq + 1
	return c.adopt(h), nil
}

// hide keeps the application from hearing of the loss of what it does not know. The caller holds mu.
func (r *resource) hide() { r.conn.handles.at(r.handle).known = false }

// fit reports whether r is usable, for a caller that has to be quick.
func (r *resource) fit(c *Conn) bool {
	return r.conn == c && !r.released && (c.handles.losses == 0 || c.handles.at(r.handle).lost == nil)
}

// usable refuses a resource that c cannot name. The caller holds c.mu.
func (r *resource) usable(c *Conn) error {
	if err := c.refusal(); err != nil {
		return err
	}
	switch {
	case r == nil:
		return wire.Errorf(ErrHandle, "the texture is nil")
	case r.conn != c:
		return wire.Errorf(ErrHandle, "the %v belongs to another connection", r.handle.Kind())
	case r.released && r.frame != nil:
		return wire.Errorf(ErrHandle, "the canvas's frame is over")
	case r.released && r.recording != nil:
		return wire.Errorf(ErrHandle, "the canvas's recording is over")
	case r.released:
		return wire.Errorf(ErrHandle, "the %v has been released", r.handle.Kind())
	case r.recording != nil:
		return nil
	}
	return c.handles.lost(r.handle)
}

// use runs request under mu, if r is usable.
func (r *resource) use(request func() error) error {
	r.conn.mu.Lock()
	defer r.conn.mu.Unlock()
	if err := r.usable(r.conn); err != nil {
		return err
	}
	return request()
}

// alter is use for a request that changes r.
func (r *resource) alter(request func() error) error {
	return r.use(func() error {
		r.conn.changed(r.handle)
		return request()
	})
}

// insist is use for a request that waits, and can be made again.
func (r *resource) insist(request func() error) error {
	return r.conn.retry(func() error { return r.use(request) })
}

func (r *resource) clone() (*resource, error) {
	r.conn.mu.Lock()
	defer r.conn.mu.Unlock()
	clone, err := r.cloneLocked()
	if err == nil {
		clone.private = r.private
		r.conn.rememberClone(clone.handle, r.handle)
	}
	return clone, err
}

func (r *resource) cloneLocked() (*resource, error) {
	c := r.conn
	return c.createLocked(r.handle.Kind(), func(h wire.Handle) error {
		if err := r.usable(c); err != nil {
			return err
		}
		return c.send(&wire.Clone{Handle: h, Source: r.handle})
	})
}

func (r *resource) release() {
	r.conn.mu.Lock()
	defer r.conn.mu.Unlock()
	r.releaseLocked()
}

func (r *resource) releaseLocked() {
	if r.released {
		return
	}
	r.released = true
	r.cleanup.Stop()
	if r.conn.mu.inCallback() { // The callback's caller may be using the handle.
		go abandoned{conn: r.conn, handle: r.handle, meant: true}.release()
	} else {
		_ = r.conn.release(r.handle) // if the connection has ended, nothing is left
	}
}

// leaveToCollector is for a resource that the application does not know of.
func (r *resource) leaveToCollector() {
	r.hide()
	r.cleanup.Stop()
	r.cleanup = runtime.AddCleanup(r, func(a abandoned) { go a.release() }, abandoned{conn: r.conn, handle: r.handle, meant: true})
}

func (c *Conn) release(h wire.Handle) error {
	if h.Kind() == wire.KindFont { // its handle may come to mean another
		c.layouts = layoutCache{}
	}
	c.endStream(h)
	c.endBacking(h)
	delete(c.windows, h)
	delete(c.scenes, h)
	defer c.handles.give(h) // not before: ending a recording's list takes a handle
	if c.handles.at(h).absent {
		if h.Kind() == wire.KindScene {
			c.ask(&wire.Ack{}, nil) // in place of the event that wakes its reader
		}
		return c.replies.err()
	}
	return c.send(&wire.Release{Handle: h})
}

func (a abandoned) release() {
	c := a.conn
	c.mu.Lock()
	err := c.release(a.handle)
	news := !a.meant && (c.opts.Debug || !c.leaked) // without a place, a second report says nothing new
	c.leaked = c.leaked || !a.meant
	c.mu.Unlock()
	if err == nil && news { // with an error, closing the connection has released it
		cmp.Or(c.opts.Logger, slog.Default()).Warn("gpusrv: a resource was garbage collected without Release",
			"kind", a.handle.Kind().String(), "created", a.origin())
	}
}

// origin lists the callers outside this package, innermost first.
func (a abandoned) origin() string {
	if a.callers == nil {
		return "set Options.Debug to see where, and to hear of each one"
	}
	var places []string
	for frames, more := runtime.CallersFrames(a.callers), true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		if !strings.HasPrefix(f.Function, "github.com/gpusrv/gpusrv/client.") && !strings.HasPrefix(f.Function, "runtime.") {
			places = append(places, fmt.Sprintf("%s:%d", f.File, f.Line))
		}
	}
	return strings.Join(places, " < ")
}
