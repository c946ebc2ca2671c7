package tree

import (
	"slices"

	"fyne.io/fyne/v2"
)

// Layer is a tree of objects with its own keyboard focus: a window's content, its menu bar, or an overlay.
type Layer struct {
	Root    fyne.CanvasObject
	focused fyne.Focusable
}

// Focused returns the object that has the focus, or nil.
func (l *Layer) Focused() fyne.Focusable { return l.focused }

// SelectsText is a widget whose text can be selected and copied even while it is disabled.
type SelectsText interface{ SelectedText() string }

// Focus focuses f if it can take the focus, and reports whether f is visible in the layer.
func (l *Layer) Focus(f fyne.Focusable) bool {
	o, _ := f.(fyne.CanvasObject)
	_, found := Locate(l.Root, o)
	if found && (!Disabled(o) || Is[SelectsText](o)) {
		l.setFocus(f)
	}
	return found
}

// Unfocus clears the focus.
func (l *Layer) Unfocus() { l.setFocus(nil) }

// SetRoot replaces the tree. The focused object keeps the focus if it is in the new tree too.
func (l *Layer) SetRoot(root fyne.CanvasObject) {
	l.Root = root
	if o, ok := l.focused.(fyne.CanvasObject); ok {
		if _, stays := Locate(root, o); !stays {
			l.Unfocus()
		}
	}
}

// Step moves the focus along the tab order, which is the order of drawing, and wraps at its ends.
func (l *Layer) Step(backward bool) {
	var order []fyne.Focusable
	for o := range Visible(l.Root) {
		if f, ok := o.(fyne.Focusable); ok && (!Disabled(o) || f == l.focused) {
			order = append(order, f)
		}
	}
	if backward {
		slices.Reverse(order)
	}
	if len(order) == 0 {
		l.Unfocus()
		return
	}
	l.setFocus(order[(slices.Index(order, l.focused)+1)%len(order)])
}

func (l *Layer) setFocus(f fyne.Focusable) {
	if f == l.focused {
		return
	}
	if l.focused != nil {
		l.focused.FocusLost()
	}
	l.focused = f
	if f != nil {
		f.FocusGained()
	}
}

// Disabled reports whether o can be disabled, and is.
func Disabled(o fyne.CanvasObject) bool {
	d, ok := o.(fyne.Disableable)
	return ok && d.Disabled()
}
