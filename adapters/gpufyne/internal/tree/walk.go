// Package tree traverses Fyne's objects, for hit testing, layout and keyboard focus, and records the canvas of each.
package tree

import (
	"iter"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
)

// Children returns the children of o from back to front, and whether o clips them. Only Fyne's test package gives public
// access to a widget's renderer.
func Children(o fyne.CanvasObject) (children []fyne.CanvasObject, clips bool) {
	_, clips = o.(fyne.Scrollable)
	switch o := o.(type) {
	case *fyne.Container:
		return o.Objects, false
	case fyne.Widget:
		if r := test.WidgetRenderer(o); r != nil {
			_, clipper := r.(interface{ IsClip() })
			return r.Objects(), clips || clipper
		}
	}
	return nil, clips
}

// Shown reports whether there is an object, and it is visible.
func Shown(o fyne.CanvasObject) bool { return o != nil && o.Visible() }

// Visible yields the visible objects under root in the order of drawing, each with its position on the canvas.
func Visible(root fyne.CanvasObject) iter.Seq2[fyne.CanvasObject, fyne.Position] {
	return func(yield func(fyne.CanvasObject, fyne.Position) bool) { visit(root, fyne.Position{}, yield) }
}

func visit(o fyne.CanvasObject, origin fyne.Position, yield func(fyne.CanvasObject, fyne.Position) bool) bool {
	if !Shown(o) {
		return true
	}
	at := origin.Add(o.Position())
	if !yield(o, at) {
		return false
	}
	children, _ := Children(o)
	for _, child := range children {
		if !visit(child, at, yield) {
			return false
		}
	}
	return true
}

// Locate returns the place of o on the canvas, if it shows under root.
func Locate(root, o fyne.CanvasObject) (fyne.Position, bool) {
	for each, at := range Visible(root) {
		if each == o {
			return at, true
		}
	}
	return fyne.Position{}, false
}

// Hit is an object under a point.
type Hit struct {
	Object fyne.CanvasObject
	At     fyne.Position // the point, from the object's corner
}

// Hits are all the objects under a point, the frontmost last.
type Hits []Hit

// Add appends the objects under root that contain a point, which is in the coordinates of root's parent.
func (h Hits) Add(root fyne.CanvasObject, point fyne.Position) Hits {
	if !Shown(root) {
		return h
	}
	point = point.Subtract(root.Position())
	size := root.Size()
	children, clips := Children(root)
	if point.X >= 0 && point.Y >= 0 && point.X < size.Width && point.Y < size.Height {
		h = append(h, Hit{root, point})
	} else if clips {
		return h
	}
	for _, child := range children {
		h = h.Add(child, point)
	}
	return h
}

// Front returns the frontmost hit that matches, or the zero Hit.
func (h Hits) Front(matches func(fyne.CanvasObject) bool) Hit {
	for i := len(h) - 1; i >= 0; i-- {
		if matches(h[i].Object) {
			return h[i]
		}
	}
	return Hit{}
}

// Is reports whether o is a T.
func Is[T any](o fyne.CanvasObject) bool {
	_, is := o.(T)
	return is
}

// Restyle applies a new theme to root and all of its descendants, hidden ones included.
func Restyle(root fyne.CanvasObject) {
	if root == nil {
		return
	}
	children, _ := Children(root)
	for _, child := range children {
		Restyle(child)
	}
	layOut(root)
	root.Refresh()
}

func layOut(o fyne.CanvasObject) {
	switch o := o.(type) {
	case *fyne.Container:
		if o.Layout != nil {
			o.Layout.Layout(o.Objects, o.Size())
		}
	case fyne.Widget:
		if r := test.WidgetRenderer(o); r != nil {
			r.Layout(o.Size())
		}
	}
}
