package driver

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"github.com/gpusrv/gpusrv/adapters/gpufyne/internal/tree"
)

// overlays implements [fyne.OverlayStack].
type overlays struct {
	canvas *surface
	layers []*tree.Layer
}

// Add resizes an overlay to the canvas if that is its minimum size. The overlay behind a pop-up menu, whose type is
// internal to Fyne, needs this to receive the tap that dismisses the menu.
func (s *overlays) Add(overlay fyne.CanvasObject) {
	if overlay == nil {
		return
	}
	s.layers = append(s.layers, &tree.Layer{Root: overlay})
	if !tree.Is[*widget.PopUp](overlay) && overlay.MinSize() == s.canvas.size {
		overlay.Resize(s.canvas.size)
	}
	s.canvas.SetDirty()
}

// Remove removes an overlay and all overlays above it.
func (s *overlays) Remove(overlay fyne.CanvasObject) {
	if i := slices.Index(s.List(), overlay); i >= 0 {
		gone := slices.Clone(s.layers[i:])
		s.layers = slices.Delete(s.layers, i, len(s.layers))
		for _, layer := range gone {
			layer.Unfocus() // Otherwise an entry's caret would blink until its renderer expires.
		}
		s.canvas.SetDirty()
	}
}

func (s *overlays) List() []fyne.CanvasObject {
	var list []fyne.CanvasObject
	for _, layer := range s.layers {
		list = append(list, layer.Root)
	}
	return list
}

func (s *overlays) Top() fyne.CanvasObject {
	if len(s.layers) == 0 {
		return nil
	}
	return s.layers[len(s.layers)-1].Root
}

// active returns the layer that has the keyboard focus.
func (c *surface) active() *tree.Layer {
	switch layers := c.overlays.layers; {
	case len(layers) > 0:
		return layers[len(layers)-1]
	case c.bar != nil && c.bar.IsOpen():
		return &c.menu
	}
	return &c.content
}

func (c *surface) Focused() fyne.Focusable { return c.active().Focused() }
func (c *surface) Unfocus()                { c.active().Unfocus() }
func (c *surface) FocusNext()              { c.active().Step(false) }
func (c *surface) FocusPrevious()          { c.active().Step(true) }

// Focus focuses a visible object. In a covered layer, the focus takes effect when the layer is uncovered.
func (c *surface) Focus(f fyne.Focusable) {
	if f == nil {
		c.Unfocus()
		return
	}
	for _, layer := range append([]*tree.Layer{&c.content, &c.menu}, c.overlays.layers...) {
		if layer.Focus(f) {
			return
		}
	}
}

// hitTest returns the objects at a point. An overlay hides all layers below it from the pointer.
func (c *surface) hitTest(point fyne.Position) (hits tree.Hits) {
	if top := c.overlays.Top(); top != nil {
		return hits.Add(top, point)
	}
	return hits.Add(c.content.Root, point).Add(c.menu.Root, point)
}
