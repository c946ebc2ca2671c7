package client

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

func errLost(what string, why error) error {
	return fmt.Errorf("%w: %w", wire.Errorf(ErrLost, "the %s is lost", what), why)
}

// lose makes every use of h fail. The caller holds mu.
func (c *Conn) lose(h wire.Handle, why error) {
	if c.handles.lost(h) == nil {
		c.handles.setLost(h, errLost(h.Kind().String(), why))
		c.handles.at(h).recipe = nil
	}
}

// taint loses what was to be written with something that is lost.
func (c *Conn) taint(r *resource, missing error) {
	if r.usable(c) == nil {
		c.changed(r.handle)
		c.lose(r.handle, fmt.Errorf("a draw into it was left out: %w", missing))
	}
}

// keepDrawn is keep for a draw. If that lacked something lost, the target does not have
// the pixels that were meant, and must never pass for it.
func (c *Conn) keepDrawn(target *resource, err error) {
	if err != nil {
		c.spoil(target, err)
	}
}

func (c *Conn) spoil(target *resource, err error) {
	switch {
	case !errors.Is(err, ErrLost):
	case target.recording != nil:
		target.recording.flaw = err
		return // whoever ends the recording reports it
	case target.frame == nil:
		c.taint(target, err)
	case target.frame.dropped != nil:
		return // the application has yet to hear of the recovery
	default:
		target.frame.flaw = err
	}
	c.keep(err)
}

// takeUndone returns the loss of something that has been made or changed since the server
// last answered for all, if the application still has it.
func (c *Conn) takeUndone() (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := 0; i < len(c.undone) && err == nil; i++ {
		err = c.handles.lost(c.undone[i])
	}
	c.undone = nil
	return err
}

func (r *resource) lost() error {
	r.conn.mu.Lock()
	defer r.conn.mu.Unlock()
	if r.released {
		return r.conn.nilHandle
	}
	return r.conn.handles.lost(r.handle)
}

// Lost is nil unless t has not come back after a recovery, or something lost has been drawn
// into it. Then it is the error that every use gives, which matches ErrLost and says why.
func (t *Texture) Lost() error { return t.orPlaceholder().res.lost() }

// Lost is nil unless n's content has not come back after a recovery: see [Texture.Lost]. Such a node shows
// nothing until it is given other content.
func (n *Node) Lost() error {
	n = n.orPlaceholder()
	n.scene.res.conn.mu.Lock()
	defer n.scene.res.conn.mu.Unlock()
	return cmp.Or(n.scene.res.conn.nilHandle, n.scene.lostNodes[n])
}

// Lost is nil unless s, or a node that it has committed, has not come back after a recovery: see
// [Texture.Lost]. A scene with a lost node can still be edited, but each Commit and each draw of it
// reports the loss.
func (s *Scene) Lost() error {
	s = s.orPlaceholder()
	s.res.conn.mu.Lock()
	defer s.res.conn.mu.Unlock()
	return cmp.Or(s.res.conn.nilHandle, s.flaw())
}

// Lost is nil unless the vector has not come back after a recovery: see [Texture.Lost]. It comes back if
// its host side was up to date.
func (v *Vector[T]) Lost() error {
	v = v.orPlaceholder()
	if err := v.conn.refusal(); err != nil {
		return err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.mem == nil || v.mu.inCallback() { // The method that runs the callback has mended it.
		return nil
	}
	return v.mend()
}

// Lost is nil unless the array has not come back after a recovery: see [Texture.Lost].
func (a *Array[T]) Lost() error { return a.orPlaceholder().res.lost() }

// Lost is nil unless the buffer has not come back after a recovery: see [Texture.Lost].
func (b *Buffer) Lost() error { return b.orPlaceholder().res.lost() }

// Lost is nil unless the depth buffer has not come back after a recovery: see [Texture.Lost].
func (d *DepthBuffer) Lost() error { return d.orPlaceholder().res.lost() }

// Lost is nil unless the list has not come back after a recovery: see [Texture.Lost].
func (l *DisplayList) Lost() error { return l.orPlaceholder().res.lost() }

// Lost is nil unless the font has not come back after a recovery: see [Texture.Lost].
func (f *Font) Lost() error { return f.orPlaceholder().res.lost() }

// Lost is nil unless the geometry has not come back after a recovery: see [Texture.Lost].
func (g *Geometry) Lost() error { return g.orPlaceholder().res.lost() }

// Lost is nil unless the kernel has not come back after a recovery: see [Texture.Lost].
func (k *Kernel) Lost() error { return k.orPlaceholder().program.res.lost() }

// Lost is nil unless the texture array has not come back after a recovery: see [Texture.Lost].
func (a *TextureArray) Lost() error { return a.orPlaceholder().res.lost() }

// Lost is nil unless the mesh has not come back after a recovery: see [Texture.Lost].
func (m *Mesh) Lost() error { return m.orPlaceholder().buffer.res.lost() }

// Lost is nil unless the pipeline has not come back after a recovery: see [Texture.Lost].
func (p *Pipeline) Lost() error { return p.orPlaceholder().res.lost() }

// Lost is nil unless the program has not come back after a recovery: see [Texture.Lost].
func (p *Program) Lost() error { return p.orPlaceholder().res.lost() }

// Lost is nil unless the path has not come back after a recovery: see [Texture.Lost].
func (p *StoredPath) Lost() error { return p.orPlaceholder().res.lost() }

// Lost is nil unless the stream has not come back after a recovery: see [Texture.Lost].
func (s *Stream) Lost() error { return s.orPlaceholder().texture.Lost() }
