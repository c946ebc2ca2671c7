// Package tree finds its way through Fyne's objects: what lies where, which window each is in,
// whose layout is out of date, and what takes the keyboard next.
package tree

import (
	"iter"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
)

// Open returns the objects inside o, from the back to the front, and whether o hides those
// parts of them that lie outside it. Fyne's test package has the only public way to a widget's renderer.
func Open(o fyne.CanvasObject) (children []fyne.CanvasObject, clips bool) {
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

// Visible yields what shows of root in the order of drawing, with each one's place on the canvas.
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
	children, _ := Open(o)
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

// Add appends those of root. The point is counted as root's position is.
func (h Hits) Add(root fyne.CanvasObject, point fyne.Position) Hits {
	if !Shown(root) {
		return h
	}
	point = point.Subtract(root.Position())
	size := root.Size()
	children, clips := Open(root)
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

// Restyle has all of root, hidden parts too, take up a new theme.
func Restyle(root fyne.CanvasObject) {
	if root == nil {
		return
	}
	children, _ := Open(root)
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
