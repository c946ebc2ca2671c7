package client

import (
	"cmp"
	"errors"
	"image"

	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// SetReload says how to get t's pixels again, should the server be lost. The function returns
// what t holds at that time, writes included. It may be called after Release too, while a clone,
// a display list or a node still shows those pixels. If t is lost, SetReload restores it at once,
// and returns the error of that. Nil removes the function.
//
// The function runs on another goroutine, while all calls on the connection wait. So it must not
// take a lock that is held around a call to the connection. Its own requests fail with ErrInvalid,
// and a Release takes effect after the recovery.
func (t *Texture) SetReload(reload func() (image.Image, error)) error {
	t = t.orPlaceholder()
	desc := t.desc
	if f := desc.Format; f != RGBA8 && f != RGBA16 {
		return wire.Errorf(ErrInvalid, "an %v texture cannot be made of an image: use SetReloadPixels", f)
	}
	return t.setReload(reload != nil, func() (picture, error) {
		img, err := reload()
		if err == nil && img == nil {
			err = wire.Errorf(ErrInvalid, "the reload function gave no image")
		}
		if err != nil {
			return picture{}, err
		}
		return pictureOf(img, desc.Format, desc.Straight), nil
	})
}

// SetReloadPixels is SetReload for raw pixels, of t's format.
func (t *Texture) SetReloadPixels(reload func() (Pixels, error)) error {
	t = t.orPlaceholder()
	return t.setReload(reload != nil, func() (picture, error) {
		p, err := reload()
		if err != nil {
			return picture{}, err
		}
		return p.picture()
	})
}

func (t *Texture) setReload(given bool, reload func() (picture, error)) error {
	c, desc, private := t.res.conn, t.desc, t.res.private
	return t.res.setReload(given, func(h wire.Handle) error {
		var pic picture
		var err error
		c.mu.call(func() { pic, err = reload() })
		if err != nil {
			return err
		}
		if pic.size != desc.Bounds().Size() || pic.format != desc.Format {
			return wire.Errorf(ErrInvalid, "the reload function gave %v of %v for %v of %v", pic.size, pic.format, desc.Bounds().Size(), desc.Format)
		}
		return c.sendTexture(h, desc, pic, private)
	})
}

// SetReload says how to get the buffer's bytes again, should the server be lost. The function returns all
// of them. [Texture.SetReload] has its rules.
func (b *Buffer) SetReload(reload func() ([]byte, error)) error {
	b = b.orPlaceholder()
	return b.setReload(reload != nil, func() (first, second []byte, err error) {
		first, err = reload()
		return first, nil, err
	})
}

func (b *Buffer) setReload(given bool, reload func() (first, second []byte, err error)) error {
	c, size, private := b.res.conn, b.size, b.res.private
	return b.res.setReload(given, func(h wire.Handle) error {
		var first, second []byte
		var err error
		c.mu.call(func() { first, second, err = reload() })
		if err == nil {
			err = checkReloaded("bytes", len(first)+len(second), size)
		}
		if err != nil {
			return err
		}
		return c.sendBuffer(h, size, first, second, private)
	})
}

// SetReload says how to get the vertices and indices again, should the server be lost. The function
// returns what NewMesh was given. [Texture.SetReload] has its rules.
func (m *Mesh) SetReload(reload func() ([]MeshVertex, []uint32, error)) error {
	m = m.orPlaceholder()
	want := int(m.wire.Indices)
	return m.buffer.setReload(reload != nil, func() (first, second []byte, err error) {
		vertices, indices, err := reload()
		if err == nil {
			err = checkReloaded("indices", len(indices), want)
		}
		return shm.Bytes(indices), shm.Bytes(vertices), err
	})
}

// SetReload says how to get the vertices and indices again, should the server be lost. The function
// returns all of them. [Texture.SetReload] has its rules.
func (g *Geometry) SetReload(reload func() ([]Vertex, []uint32, error)) error {
	g = g.orPlaceholder()
	c, desc, private := g.res.conn, g.desc, g.res.private
	return g.res.setReload(reload != nil, func(h wire.Handle) error {
		var vertices []Vertex
		var indices []uint32
		var err error
		c.mu.call(func() { vertices, indices, err = reload() })
		if err == nil {
			err = cmp.Or(checkReloaded("vertices", len(vertices), desc.Vertices), checkReloaded("indices", len(indices), desc.Indices))
		}
		if err != nil {
			return err
		}
		return c.sendGeometry(h, vertices, indices, private)
	})
}

// SetReload says how to get the elements of an array on the GPU again, should the server be lost. The
// function returns all of them, in row-major order. [Texture.SetReload] has its rules.
func (a *Array[T]) SetReload(reload func() ([]T, error)) error {
	a = a.orPlaceholder()
	if a.backing != nil {
		return errBacked()
	}
	c, n, private := a.res.conn, a.Len(), a.res.private
	return a.res.setReload(reload != nil, func(h wire.Handle) error {
		var data []T
		var err error
		c.mu.call(func() { data, err = reload() })
		if err == nil {
			err = checkReloaded("elements", len(data), n)
		}
		if err != nil {
			return err
		}
		return c.sendArray(h, TypeOf[T](), n, private, pour(shm.Bytes(data)))
	})
}

func checkReloaded(what string, got, want int) error {
	if got != want {
		return wire.Errorf(ErrInvalid, "the reload function gave %d %s, and there were %d", got, what, want)
	}
	return nil
}

func (r *resource) setReload(given bool, request func(wire.Handle) error) error {
	c, h := r.conn, r.handle
	return c.retry(func() error {
		c.mu.Lock()
		defer c.mu.Unlock()
		switch lost := c.handles.lost(h); {
		case r.released:
			return r.usable(c)
		case c.streams[h] != nil:
			return wire.Errorf(ErrInvalid, "a stream comes back by itself, with its last frame")
		case !given:
			c.version(h).reload = nil
		case lost == nil:
			c.version(h).reload = plain(request)
		default:
			return c.revive(h, &recipe{kind: h.Kind(), reload: plain(request)})
		}
		return nil
	})
}

// revive makes a lost handle again, and waits for that. The caller holds mu.
func (c *Conn) revive(h wire.Handle, from *recipe) error {
	if !c.handles.at(h).absent {
		c.handles.at(h).absent = true
		_ = c.send(&wire.Release{Handle: h}) // a failure reaches whoever waits
	}
	c.askVerdictLocked() // so that the next is this one's
	r := newRestorer(c, errors.New("it went with a server"))
	j := r.plan(from)
	j.handle = h
	r.run()
	if r.interrupted() {
		return c.replies.failure()
	}
	c.handles.setLost(h, nil)
	if j.err != nil {
		c.lose(h, j.err)
		return c.handles.lost(h)
	}
	c.handles.at(h).absent, c.handles.at(h).recipe = false, from
	c.restoreLabel(c.handles.at(h))
	return nil
}
