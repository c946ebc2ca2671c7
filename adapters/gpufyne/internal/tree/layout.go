package tree

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
)

// Layouter updates the layout of one canvas before each frame. A Fyne object does not tell its parent that it needs
// another size, or has been shown or hidden, so the driver must detect that and lay the parent out.
type Layouter struct {
	Index  *Index
	Canvas fyne.Canvas
	// Stale is given each image and raster whose pixels may have changed.
	Stale func(fyne.CanvasObject)

	pass       uint32
	moved      bool
	themeProbe *themeProbe
}

// Pass makes one pass over the roots. It reports whether it laid anything out, in which case another pass is needed.
func (s *Layouter) Pass(roots []fyne.CanvasObject) bool {
	s.pass, s.moved = s.pass+1, false
	for _, root := range roots {
		if root != nil {
			s.object(root, false)
		}
	}
	return s.moved
}

// object visits o and its descendants, and reports whether o has appeared or its minimum size has changed.
func (s *Layouter) object(o fyne.CanvasObject, parentRefreshed bool) bool {
	e, arrived, refreshed := s.Index.enter(o, s.Canvas)
	switch o := o.(type) {
	case *canvas.Image:
		if arrived {
			o.Refresh() // The image could not know its scale before it had a canvas.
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

func (s *Layouter) inside(o fyne.CanvasObject, e *entry, refreshed bool) {
	children, _ := Children(o)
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

// withTheme runs f as if inside a theme override, so that layouts take their padding from that theme. Fyne sets the
// theme only while an override measures or lays out its content, so f is called from the MinSize of a dummy content.
func (s *Layouter) withTheme(theme fyne.Theme, f func()) {
	if s.themeProbe == nil { // One is reused, since Fyne never forgets an object that it has themed.
		s.themeProbe = &themeProbe{}
		s.themeProbe.host.Theme, s.themeProbe.host.Content = theme, s.themeProbe
		s.themeProbe.measure = s.themeProbe.host.CreateRenderer().MinSize
	}
	s.themeProbe.host.Theme, s.themeProbe.run = theme, f
	s.themeProbe.measure()
	s.themeProbe.run = nil
}

type themeProbe struct {
	canvas.Rectangle
	host    container.ThemeOverride
	measure func() fyne.Size
	run     func()
}

func (g *themeProbe) MinSize() fyne.Size {
	g.run()
	return fyne.Size{}
}
