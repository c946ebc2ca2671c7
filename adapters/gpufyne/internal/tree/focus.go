package tree

import (
	"slices"

	"fyne.io/fyne/v2"
)

// Layer is a tree that remembers which of its objects has the keyboard: a window's content, its
// menu bar, or an overlay.
type Layer struct {
	Root    fyne.CanvasObject
	focused fyne.Focusable
}

// Focused is nil if nothing has the keyboard.
func (l *Layer) Focused() fyne.Focusable { return l.focused }

// SelectsText is a widget whose text can be selected and copied even while it is disabled.
type SelectsText interface{ SelectedText() string }

// Focus gives f the keyboard if it can take it, and reports whether it shows in the layer at all.
func (l *Layer) Focus(f fyne.Focusable) bool {
	o, _ := f.(fyne.CanvasObject)
	_, found := Locate(l.Root, o)
	if found && (!Disabled(o) || Is[SelectsText](o)) {
		l.give(f)
	}
	return found
}

// Unfocus takes the keyboard from whatever has it.
func (l *Layer) Unfocus() { l.give(nil) }

// SetRoot replaces the tree. What had the keyboard keeps it if it is in the new one too.
func (l *Layer) SetRoot(root fyne.CanvasObject) {
	l.Root = root
	if o, ok := l.focused.(fyne.CanvasObject); ok {
		if _, stays := Locate(root, o); !stays {
			l.Unfocus()
		}
	}
}

// Step moves the keyboard along the tab order, which is that of drawing, and round at its ends.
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
	l.give(order[(slices.Index(order, l.focused)+1)%len(order)])
}

func (l *Layer) give(f fyne.Focusable) {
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
