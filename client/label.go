package client

import "github.com/gpusrv/gpusrv/protocol/wire"

func (r *resource) setLabel(label string) error {
	if err := wire.CheckLabel(label); err != nil {
		return err
	}
	return r.use(func() error {
		c := r.conn
		if r.private || c.opts.Private || label == c.handles.at(r.handle).label { // the server would not show a private one's
			return nil
		}
		c.handles.at(r.handle).label = label
		return c.send(&wire.SetLabel{Handle: r.handle, Label: label})
	})
}

func (r *restorer) restoreLabels() {
	for i := range r.conn.handles.slots {
		r.conn.restoreLabel(&r.conn.handles.slots[i])
	}
}

func (c *Conn) restoreLabel(s *slot) {
	if s.label != "" && !s.absent {
		_ = c.send(&wire.SetLabel{Handle: s.handle, Label: s.label}) // a failure is the link's
	}
}

// SetLabel names the texture in [Conn.Resources], in gpusrv top and in the server's debug log,
// where any application can read it. A label has up to 128 bytes. It belongs to this handle:
// a clone starts with none. A private resource's is never shown.
func (t *Texture) SetLabel(label string) error { return t.orPlaceholder().res.setLabel(label) }

// SetLabel names the geometry in statistics: see [Texture.SetLabel].
func (g *Geometry) SetLabel(label string) error { return g.orPlaceholder().res.setLabel(label) }

// SetLabel names the buffer in statistics: see [Texture.SetLabel].
func (b *Buffer) SetLabel(label string) error { return b.orPlaceholder().res.setLabel(label) }

// SetLabel names the mesh in statistics: see [Texture.SetLabel].
func (m *Mesh) SetLabel(label string) error { return m.orPlaceholder().buffer.res.setLabel(label) }

// SetLabel names the texture array in statistics: see [Texture.SetLabel].
func (a *TextureArray) SetLabel(label string) error { return a.orPlaceholder().res.setLabel(label) }

// SetLabel names the depth buffer in statistics: see [Texture.SetLabel].
func (d *DepthBuffer) SetLabel(label string) error { return d.orPlaceholder().res.setLabel(label) }

// SetLabel names the stream in statistics: see [Texture.SetLabel].
func (s *Stream) SetLabel(label string) error { return s.orPlaceholder().texture.res.setLabel(label) }

// SetLabel names the font in statistics: see [Texture.SetLabel].
func (f *Font) SetLabel(label string) error { return f.orPlaceholder().res.setLabel(label) }

// SetLabel names the path in statistics: see [Texture.SetLabel].
func (p *StoredPath) SetLabel(label string) error { return p.orPlaceholder().res.setLabel(label) }

// SetLabel names the list in statistics: see [Texture.SetLabel].
func (l *DisplayList) SetLabel(label string) error { return l.orPlaceholder().res.setLabel(label) }

// SetLabel names the scene in statistics: see [Texture.SetLabel].
func (s *Scene) SetLabel(label string) error { return s.orPlaceholder().res.setLabel(label) }

// SetLabel names the window in statistics: see [Texture.SetLabel].
func (w *Window) SetLabel(label string) error { return w.orPlaceholder().res.setLabel(label) }

// SetLabel names the program in statistics: see [Texture.SetLabel].
func (p *Program) SetLabel(label string) error { return p.orPlaceholder().res.setLabel(label) }

// SetLabel names the pipeline in statistics: see [Texture.SetLabel].
func (p *Pipeline) SetLabel(label string) error { return p.orPlaceholder().res.setLabel(label) }

// SetLabel names the kernel in statistics: see [Texture.SetLabel].
func (k *Kernel) SetLabel(label string) error { return k.orPlaceholder().program.res.setLabel(label) }

// SetLabel names the array in statistics: see [Texture.SetLabel].
func (a *Array[T]) SetLabel(label string) error { return a.orPlaceholder().res.setLabel(label) }

// SetLabel names the vector's array on the GPU in statistics: see [Texture.SetLabel].
func (v *Vector[T]) SetLabel(label string) error { return v.orPlaceholder().device.SetLabel(label) }
