package tree

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
)

// Surveyor goes over one canvas before each frame. A Fyne object does not tell its parent that
// it needs another size, or has been shown or hidden: the driver finds that out, and lays the parent out.
type Surveyor struct {
	Index  *Index
	Canvas fyne.Canvas
	// Stale is given each image and raster whose pixels may have changed.
	Stale func(fyne.CanvasObject)

	pass  uint32
	moved bool
	guest *guest
}

// Survey makes one pass over the roots. It reports whether it laid anything out, which may
// have made work for another pass.
func (s *Surveyor) Survey(roots []fyne.CanvasObject) bool {
	s.pass, s.moved = s.pass+1, false
	for _, root := range roots {
		if root != nil {
			s.object(root, false)
		}
	}
	return s.moved
}

// object reports whether o's claim on its parent's room has changed.
func (s *Surveyor) object(o fyne.CanvasObject, parentRefreshed bool) bool {
	e, arrived, refreshed := s.Index.enter(o, s.Canvas)
	switch o := o.(type) {
	case *canvas.Image:
		if arrived {
			o.Refresh() // until now it could not know the scale
		}
		if refreshed {
			s.Stale(o)
		}
	case *canvas.Raster:
		if refreshed || parentRefreshed {
			s.Stale(o)
		}
	}
	if !o.Visible() {
		return false
	}
	appeared := e.pass == 0 || e.pass+1 < s.pass
	e.pass = s.pass

	if override, ok := o.(*container.ThemeOverride); ok {
		s.withTheme(override.Theme, func() { s.inside(o, e, refreshed || parentRefreshed) })
	} else {
		s.inside(o, e, refreshed || parentRefreshed)
	}
	was := e.minSize
	e.minSize = o.MinSize()
	return appeared || e.minSize != was
}

func (s *Surveyor) inside(o fyne.CanvasObject, e *entry, refreshed bool) {
	children, _ := Open(o)
	visible, changed := 0, false
	for _, child := range children {
		if child == nil {
			continue
		}
		changed = s.object(child, refreshed) || changed
		if child.Visible() {
			visible++
		}
	}
	if changed || visible != e.children {
		e.children, s.moved = visible, true
		layOut(o)
	}
}

// withTheme runs f as if inside a theme override, whose theme layouts then take their padding
// from. Fyne sets that only while an override measures or lays out its content, so f poses as content.
func (s *Surveyor) withTheme(theme fyne.Theme, f func()) {
	if s.guest == nil { // only one, since Fyne never forgets an object that it has themed
		s.guest = &guest{}
		s.guest.host.Theme, s.guest.host.Content = theme, s.guest
		s.guest.measure = s.guest.host.CreateRenderer().MinSize
	}
	s.guest.host.Theme, s.guest.run = theme, f
	s.guest.measure()
	s.guest.run = nil
}

type guest struct {
	canvas.Rectangle
	host    container.ThemeOverride
	measure func() fyne.Size
	run     func()
}

func (g *guest) MinSize() fyne.Size {
	g.run()
	return fyne.Size{}
}
