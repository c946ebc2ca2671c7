package client

import (
	"errors"
	"fmt"

	"github.com/gpusrv/gpusrv/internal/wire"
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
		return nil
	}
	return r.conn.handles.lost(r.handle)
}

// Lost is nil unless t has not come back after a recovery, or something lost has been drawn
// into it. Then it is the error that every use gives, which matches ErrLost and says why.
func (t *Texture) Lost() error { return t.res.lost() }

// Lost is as for a texture. A node with lost content shows nothing until it is given other
// content.
func (n *Node) Lost() error {
	n.scene.res.conn.mu.Lock()
	defer n.scene.res.conn.mu.Unlock()
	return n.scene.lostNodes[n]
}

// Lost is as for a texture, and also if what s has committed has a lost node. Such a scene can
// still be edited, but each Commit and each draw of it reports the loss.
func (s *Scene) Lost() error {
	s.res.conn.mu.Lock()
	defer s.res.conn.mu.Unlock()
	return s.flaw()
}

// Lost is as for a texture. A vector comes back if its host side was up to date.
func (v *Vector[T]) Lost() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.mem == nil {
		return nil
	}
	return v.mend()
}

// Lost is as for a texture.
func (a *Array[T]) Lost() error { return a.res.lost() }

// Lost is as for a texture.
func (b *Buffer) Lost() error { return b.res.lost() }

// Lost is as for a texture.
func (d *DepthBuffer) Lost() error { return d.res.lost() }

// Lost is as for a texture.
func (l *DisplayList) Lost() error { return l.res.lost() }

// Lost is as for a texture.
func (f *Font) Lost() error { return f.res.lost() }

// Lost is as for a texture.
func (g *Geometry) Lost() error { return g.res.lost() }

// Lost is as for a texture.
func (k *Kernel) Lost() error { return k.program.res.lost() }

// Lost is as for a texture.
func (l *TextureArray) Lost() error { return l.res.lost() }

// Lost is as for a texture.
func (m *Mesh) Lost() error { return m.buffer.res.lost() }

// Lost is as for a texture.
func (p *Pipeline) Lost() error { return p.res.lost() }

// Lost is as for a texture.
func (p *Program) Lost() error { return p.res.lost() }

// Lost is as for a texture.
func (p *StoredPath) Lost() error { return p.res.lost() }
