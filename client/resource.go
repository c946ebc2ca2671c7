package client

import (
	"cmp"
	"fmt"
	"log/slog"
	"runtime"
	"strings"

	"github.com/gpusrv/gpusrv/client/internal/handle"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// resource is what all things with a handle have in common. It is allocated separately, so that copies of the
// struct that points to it remain one handle.
type resource struct {
	conn     *Conn
	handle   wire.Handle
	released bool // guarded by conn.mu
	private  bool
	cleanup  runtime.Cleanup

	// A canvas's target that is not a texture has one of these.
	frame    *frame
	builder  *listBuilder
	lastPass *Pass // of a target or a depth buffer, if nothing has changed it since
}

// orphan is a handle whose resource is gone, and which has yet to be released.
type orphan struct {
	conn     *Conn
	handle   wire.Handle
	callers  []uintptr
	expected bool // its release is not reported as a leak
}

// newResource returns the owner of a handle that the server knows. The caller holds mu.
func newResource(c *Conn, h wire.Handle) *resource {
	o := orphan{conn: c, handle: h}
	if c.opts.Debug {
		o.callers = make([]uintptr, 24)
		o.callers = o.callers[:runtime.Callers(2, o.callers)]
	}
	r := &resource{conn: c, handle: h}
	c.handles.At(h).ReportLoss = true
	// Releasing may wait for the server, which would hold up other cleanups.
	r.cleanup = runtime.AddCleanup(r, func(a orphan) { go a.release() }, o)
	return r
}

// createResource takes a handle, and calls request under mu to make it on the server.
func createResource(c *Conn, kind wire.Kind, private bool, request func(wire.Handle) error) (*resource, error) {
	c = c.orPlaceholder()
	c.mu.Lock()
	defer c.mu.Unlock()
	res, err := createLocked(c, kind, request)
	if err == nil {
		res.private = private
	}
	return res, err
}

// createWaiting is createResource for a request that waits for its reply. It repeats the request after a recovery.
func createWaiting(c *Conn, kind wire.Kind, request func(wire.Handle) error) (res *resource, err error) {
	err = c.retry(func() (err error) {
		res, err = createResource(c, kind, false, request)
		return err
	})
	return res, err
}

func createLocked(c *Conn, kind wire.Kind, request func(wire.Handle) error) (*resource, error) {
	if err := c.checkCaller(); err != nil {
		return nil, err
	}
	h, err := c.handles.Take(kind)
	if err != nil {
		return nil, err
	}
	if err := request(h); err != nil {
		c.handles.Free(h)
		return nil, err
	}
	c.handles.At(h).ChangedAt = c.out.NextSeq()
	return newResource(c, h), nil
}

// hideLoss keeps a recovery from counting the loss of r, which the application does not hold. The caller holds mu.
func (r *resource) hideLoss() { r.conn.handles.At(r.handle).ReportLoss = false }

// isUsable is a quick test for what checkUsable explains. The caller holds c.mu.
func (r *resource) isUsable(c *Conn) bool {
	return r != nil && r.conn == c && !r.released && c.handles.Lost(r.handle) == nil
}

// checkUsable returns why a request on c cannot name r, or nil. The caller holds c.mu.
func (r *resource) checkUsable(c *Conn) error {
	if err := c.checkCaller(); err != nil {
		return err
	}
	switch {
	case r == nil:
		return errNilHandle("texture")
	case r.conn.nilHandle != nil:
		return r.conn.nilHandle
	case r.conn != c:
		return wire.Errorf(ErrHandle, "the %v belongs to another connection", r.handle.Kind())
	case r.released && r.frame != nil:
		return wire.Errorf(ErrHandle, "the canvas's frame is over")
	case r.released && r.builder != nil:
		return wire.Errorf(ErrHandle, "the canvas's recording is over")
	case r.released:
		return wire.Errorf(ErrHandle, "the %v has been released", r.handle.Kind())
	case r.builder != nil:
		return nil
	}
	return c.handles.Lost(r.handle)
}

// use runs request under mu, if r is usable.
func (r *resource) use(request func() error) error {
	r.conn.mu.Lock()
	defer r.conn.mu.Unlock()
	if err := r.checkUsable(r.conn); err != nil {
		return err
	}
	return request()
}

// useForWrite is use for a request that changes r.
func (r *resource) useForWrite(request func() error) error {
	return r.use(func() error {
		r.changed()
		return request()
	})
}

// useWithRetry is use for a request that waits for its reply. It repeats the request after a recovery.
func (r *resource) useWithRetry(request func() error) error {
	return r.conn.retry(func() error { return r.use(request) })
}

func (r *resource) clone() (*resource, error) {
	r.conn.mu.Lock()
	defer r.conn.mu.Unlock()
	clone, err := r.cloneLocked()
	if err == nil {
		clone.private = r.private
		out := r.conn.out
		r.conn.handles.SetCloneRecipe(clone.handle, r.handle, func(h wire.Handle, parts []wire.Handle) (func() error, error) {
			return nil, out.Send(&wire.Clone{Handle: h, Source: parts[0]})
		})
	}
	return clone, err
}

func (r *resource) cloneLocked() (*resource, error) {
	c := r.conn
	return createLocked(c, r.handle.Kind(), func(h wire.Handle) error {
		if err := r.checkUsable(c); err != nil {
			return err
		}
		return c.out.Send(&wire.Clone{Handle: h, Source: r.handle})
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
	if r.conn.mu.InCallback() { // The callback's caller may be using the handle.
		go orphan{conn: r.conn, handle: r.handle, expected: true}.release()
	} else {
		_ = releaseHandle(r.conn, r.handle) // If the connection has ended, nothing is left to release.
	}
}

// releaseWhenCollected has the garbage collector release a resource that the application does not hold.
func (r *resource) releaseWhenCollected() {
	r.hideLoss()
	r.cleanup.Stop()
	r.cleanup = runtime.AddCleanup(r, func(a orphan) { go a.release() }, orphan{conn: r.conn, handle: r.handle, expected: true})
}

// releaseHandle frees h here and on the server. The caller holds mu.
func releaseHandle(c *Conn, h wire.Handle) error {
	c.handles.Detach(h)
	defer c.handles.Free(h) // Ending a display list takes a handle, which must not be this one.
	if c.handles.At(h).Absent {
		return c.in.Err()
	}
	return c.out.Send(&wire.Release{Handle: h})
}

func (a orphan) release() {
	c := a.conn
	c.mu.Lock()
	err := releaseHandle(c, a.handle)
	report := !a.expected && (c.opts.Debug || !c.leaked) // Without a call stack, a second report adds nothing.
	c.leaked = c.leaked || !a.expected
	c.mu.Unlock()
	if err == nil && report { // with an error, closing the connection has released it
		cmp.Or(c.opts.Logger, slog.Default()).Warn("gpusrv: a resource was garbage collected without Release",
			"kind", a.handle.Kind().String(), "created", a.origin())
	}
}

// origin lists the callers outside this package, innermost first.
func (a orphan) origin() string {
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

func (r *resource) setLabel(label string) error {
	if err := wire.CheckLabel(label); err != nil {
		return err
	}
	return r.use(func() error {
		c := r.conn
		if r.private || c.opts.Private || label == c.handles.At(r.handle).Label { // the server would not show a private one's
			return nil
		}
		c.handles.At(r.handle).Label = label
		return c.out.Send(&wire.SetLabel{Handle: r.handle, Label: label})
	})
}

func (r *resource) lost() error {
	r.conn.mu.Lock()
	defer r.conn.mu.Unlock()
	if r.released {
		return r.conn.nilHandle
	}
	return r.conn.handles.Lost(r.handle)
}

// reloader calls the application's reload function, and returns a request that makes a handle of the result.
// It must not refer to the resource, which could then never be collected.
type reloader func() (request func(wire.Handle) error, err error)

func (r *resource) setReload(given bool, reload reloader) error {
	c, h := r.conn, r.handle
	maker := handle.Simple(func(h wire.Handle) (err error) {
		var request func(wire.Handle) error
		c.mu.Call(func() { request, err = reload() })
		if err != nil {
			return err
		}
		return request(h)
	})
	return c.retry(func() error {
		c.mu.Lock()
		defer c.mu.Unlock()
		switch lost := c.handles.Lost(h); {
		case r.released:
			return r.checkUsable(c)
		case isStream(c, h):
			return wire.Errorf(ErrInvalid, "a stream comes back by itself, with its last frame")
		case !given:
			c.handles.Version(h).Reload = nil
		case lost == nil:
			c.handles.Version(h).Reload = maker
		default:
			return c.recovery.Recreate(h, &handle.Recipe{Kind: h.Kind(), Reload: maker})
		}
		return nil
	})
}

func checkReloaded(what string, got, want int) error {
	if got != want {
		return wire.Errorf(ErrInvalid, "the reload function gave %d %s, and there were %d", got, what, want)
	}
	return nil
}

// changed starts a new version of r, which the next request or draw writes. The caller holds mu.
func (r *resource) changed() {
	c := r.conn
	if open := c.list.target; open != nil && open.builder != nil {
		_ = c.endList() // This captures the old version for the display list.
	}
	c.handles.Changed(r.handle, c.out.NextSeq())
}

// unlessError returns the value that a constructor has made, or only its error.
func unlessError[T any](made *T, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	return made, nil
}
