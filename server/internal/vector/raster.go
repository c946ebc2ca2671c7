package vector

import (
	"math"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// rasterizer sweeps down an outline a row at a time, and visits only the pixels that edges pass through.
type rasterizer struct {
	first, next []int32 // lists of the edges that start in each row; an index is one more than the edge's
	active      []activeEdge

	// These describe the current row. Columns count from the window's left.
	left, right float64
	fragments   []fragment // the first is not used, so that 0 ends a list
	heads       []int32    // of each column's list of fragments
	rises       []float64  // how much each column's left side adds to the winding, averaged down the row
	touched     columnSet
	order       []int32
	pixel       pixel
}

// activeEdge is an edge that the sweep has reached.
type activeEdge struct {
	top, bottom vec
	slope       float64 // x for each y
	upwards     bool
}

// fragment is the part of an edge in one pixel, measured from that pixel's corner.
type fragment struct {
	x0, y0, x1, y1 float32
	next           int32
}

func (r *rasterizer) sweep(c *coverage, o *outline, evenOdd bool) {
	w := o.window
	c.reset(w)
	r.first, r.next = zeroed(r.first, w.Dy()), zeroed(r.next, len(o.edges))
	for i := len(o.edges) - 1; i >= 0; i-- {
		e := &o.edges[i]
		row := max(0, int(math.Floor(min(e.from.y, e.to.y)))-w.Min.Y)
		if row < w.Dy() && max(e.from.y, e.to.y) > float64(w.Min.Y) {
			r.next[i], r.first[row] = r.first[row], int32(i+1)
		}
	}
	r.left, r.right = float64(w.Min.X), float64(w.Max.X)
	r.active, r.heads, r.rises = r.active[:0], zeroed(r.heads, w.Dx()), zeroed(r.rises, w.Dx())
	r.touched.reset(w.Dx())
	r.pixel.evenOdd, r.pixel.budget = evenOdd, o.budget
	winding := 0.0
	for row, i := range r.first {
		for ; i != 0; i = r.next[i-1] {
			e := o.edges[i-1]
			a := activeEdge{top: e.from, bottom: e.to, slope: (e.to.x - e.from.x) / (e.to.y - e.from.y)}
			if e.to.y < e.from.y {
				a.top, a.bottom, a.upwards = e.to, e.from, true
			}
			r.active = append(r.active, a)
			if len(r.active)%1024 == 0 && !o.budget.reserve(0) {
				return
			}
		}
		if !r.cutRow(float64(w.Min.Y+row), o.budget) {
			return
		}
		winding += o.left[row]
		r.resolveRow(c, winding)
	}
}

// cutRow makes the fragments of the row that starts at y, and retires the edges that end in it.
func (r *rasterizer) cutRow(y float64, b *budget) bool {
	r.fragments = append(r.fragments[:0], fragment{})
	kept := 0
	for i := range r.active {
		e := &r.active[i]
		p, q := vec{e.top.x, e.top.y - y}, vec{e.bottom.x, e.bottom.y - y}
		if p.y < 0 {
			p = vec{e.top.x + (y-e.top.y)*e.slope, 0}
		}
		if q.y > 1 {
			q = vec{e.top.x + (y+1-e.top.y)*e.slope, 1}
		}
		if e.upwards {
			p, q = q, p
		}
		before := len(r.fragments)
		r.cut(p, q)
		n := len(r.fragments)
		if !b.spend(1+costFragment*(n-before)) || n > wire.MaxShapeEdges && !b.check(limitEdges, int64(n), wire.MaxShapeEdges) {
			return false
		}
		if e.bottom.y > y+1 {
			if kept != i {
				r.active[kept] = *e
			}
			kept++
		}
	}
	r.active = r.active[:kept]
	return true
}

// cut divides a line that lies within the row into fragments.
func (r *rasterizer) cut(p, q vec) {
	sign := 1.0
	if q.x < p.x {
		p, q, sign = q, p, -1
	}
	x := math.Floor(p.x)
	switch {
	case p.x >= r.right:
		return
	case q.x <= r.left:
		r.rise(0, sign*(q.y-p.y))
		return
	case q.x == x: // between two columns
		r.rise(int(x-r.left), q.y-p.y)
		return
	}
	from, slope := p, 0.0
	if q.x > x+1 {
		slope = (q.y - p.y) / (q.x - p.x)
	}
	if x < r.left {
		x = r.left
		from = vec{x, p.y + (x-p.x)*slope}
		r.rise(0, sign*(from.y-p.y))
	}
	for ; x < q.x && x < r.right; x++ {
		to := q
		if q.x > x+1 {
			to = vec{x + 1, p.y + (x+1-p.x)*slope}
		}
		column := int(x - r.left)
		f := fragment{float32(from.x - x), float32(from.y), float32(to.x - x), float32(to.y), r.heads[column]}
		if sign < 0 {
			f.x0, f.y0, f.x1, f.y1 = f.x1, f.y1, f.x0, f.y0
		}
		r.touched.add(column)
		r.heads[column] = int32(len(r.fragments))
		r.fragments = append(r.fragments, f)
		from = to
	}
}

func (r *rasterizer) rise(column int, by float64) {
	r.touched.add(column)
	r.rises[column] += by
}

// resolveRow writes the row, given the mean winding down its left end.
func (r *rasterizer) resolveRow(c *coverage, winding float64) {
	r.order = r.touched.drain(r.order)
	x := 0
	for _, column := range r.order {
		if int(column) > x {
			c.set(x, toByte(r.pixel.fillRule(winding)))
		}
		x = int(column)
		winding += r.rises[x]
		r.rises[x] = 0
		if head := r.heads[x]; head != 0 {
			var covered float64
			covered, winding = r.pixel.resolve(r.fragments, head, winding)
			c.set(x, toByte(covered))
			r.heads[x] = 0
			x++
		}
	}
	if x < len(r.heads) {
		c.set(x, toByte(r.pixel.fillRule(winding)))
	}
	c.endRow()
}

// toByte rounds up from slightly below the half, so that rounding errors do not decide the common case of half a pixel.
func toByte(covered float64) byte { return byte(covered*255 + 0.501) }
