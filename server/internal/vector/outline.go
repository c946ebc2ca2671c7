package vector

import (
	"image"
	"math"
	"slices"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// maxEdgeSpan is the longest edge, in pixels, that is not halved. Halving finds a long edge's visible part quickly, and
// keeps that part precise.
const maxEdgeSpan = 1024

type edge struct{ from, to vec }

// outline collects the edges that matter to a window of pixels. They may come
// in any order, but together they must form closed loops.
type outline struct {
	window image.Rectangle
	view   box // the window with a margin for rounding
	budget *budget
	edges  []edge
	// left holds, for each row, how much the winding that is due to edges left
	// of the window, averaged down the row, differs from that of the row above.
	left []float64
}

func (o *outline) reset(window image.Rectangle, b *budget) {
	o.window, o.budget = window, b
	o.view = box{vec{float64(window.Min.X - 1), float64(window.Min.Y - 1)}, vec{float64(window.Max.X + 1), float64(window.Max.Y + 1)}}
	o.edges, o.left = o.edges[:0], zeroed(o.left, window.Dy()+2)
}

func (o *outline) add(a, b vec) {
	v := &o.view
	switch {
	case a == b, !o.budget.spend(costEdge):
	case a.y < v.lo.y && b.y < v.lo.y, a.y > v.hi.y && b.y > v.hi.y, a.x > v.hi.x && b.x > v.hi.x:
	case a.x < v.lo.x && b.x < v.lo.x:
		o.windBelow(a.y, 1)
		o.windBelow(b.y, -1)
	case a.y == b.y && a.y == math.Floor(a.y): // between two rows
	case math.Abs(a.x-b.x) > maxEdgeSpan || math.Abs(a.y-b.y) > maxEdgeSpan:
		middle := a.mid(b)
		o.add(a, middle)
		o.add(middle, b)
	default:
		if n := len(o.edges); n == cap(o.edges) || n == wire.MaxShapeEdges {
			if !o.budget.check(limitEdges, int64(n+1), wire.MaxShapeEdges) {
				return
			}
			o.edges = slices.Grow(o.edges, min(n+64, wire.MaxShapeEdges-n)) // append would grow a long slice in steps that are too small
		}
		o.edges = append(o.edges, edge{a, b})
	}
}

// windBelow adds to the winding at the window's left side, from y down.
func (o *outline) windBelow(y, by float64) {
	y = max(0, min(y-float64(o.window.Min.Y), float64(o.window.Dy())))
	row := int(y)
	part := y - float64(row)
	o.left[row] += by * (1 - part)
	o.left[row+1] += by * part
}
