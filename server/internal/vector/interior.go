package vector

import (
	"math"
	"unsafe"
)

const (
	// lanes is the number of parts of a column that are tracked separately, since a thin line never covers a whole
	// column.
	lanes = 8
	// maxInteriorReach bounds, in pixels, how far to each side a line is followed or looked at.
	maxInteriorReach = 64
)

// span is a range of y, which is empty unless top is less than bottom.
type span struct{ top, bottom float64 }

// interior is the pixels that a dense stroke certainly covers, as one span in each column.
//
// A chart with hundreds of points to a column paints each pixel hundreds of times. Drawing the interior once, and then
// only what lies outside it, gives the same picture for work in proportion to the silhouette.
type interior struct {
	left    float64 // of the first column
	lanes   []span
	columns []span // where a point of the path draws only inside the interior; empty if there is none
}

// find computes the interior and adds its outline. The stroke extends at most margin from its path.
func (c *interior) find(p *pen, path Path, margin vec) {
	if margin.x > maxInteriorReach {
		return
	}
	// The columns go far enough out of view that no line in view is treated differently for it.
	c.left = p.out.view.lo.x - 4*maxInteriorReach
	n := int(p.out.view.hi.x + 4*maxInteriorReach - c.left)
	if !p.out.budget.reserve(n * (lanes + 1) * int(unsafe.Sizeof(span{}))) {
		return
	}
	c.lanes = append(c.lanes[:0], make([]span, n*lanes)...)
	for sub := range path.subpaths {
		for s := range sub.segments {
			if d := s.curve[3].sub(s.curve[0]); s.straight && d != (vec{}) && p.out.budget.spend(costEdge) {
				p.out.budget.spend(c.cover(p.m.apply(s.curve[0]), p.m.apply(s.curve[3]), p.m.linear(p.offset(0, d.unit()))))
			}
		}
	}
	solid := c.lanes[:n]
	last := span{}
	for x := range solid {
		s := intersection(c.lanes[x*lanes : (x+1)*lanes])
		s = span{math.Ceil(s.top), math.Floor(s.bottom)}
		if s.top >= s.bottom || x == n-1 {
			s = span{last.top, last.top}
		}
		// The horizontal edges lie between rows, so they are not needed. The vertical ones wind as the pen's edges do.
		way := 0
		if p.m.det() < 0 {
			way = 1
		}
		at := c.left + float64(x)
		p.edge(way, vec{at, s.top}, vec{at, last.top})
		p.edge(way, vec{at, last.bottom}, vec{at, s.bottom})
		solid[x], last = s, s
	}
	c.columns = append(c.columns, make([]span, n)...)
	reach := int(margin.x) + 1
	for x := reach; x < n-reach; x++ {
		s := intersection(solid[x-reach : x+reach+1])
		c.columns[x] = span{s.top + margin.y, s.bottom - margin.y}
	}
}

// cover adds a steep line whose sides are at ±across, and returns the steps taken.
func (c *interior) cover(a, b, across vec) int {
	if a.y > b.y {
		a, b = b, a
	}
	d := b.sub(a)
	whole := span{a.y + math.Abs(across.y), b.y - math.Abs(across.y)}
	if whole.bottom-whole.top < 1 || math.Abs(d.x) > maxInteriorReach {
		return 0
	}
	half := min(math.Abs(across.cross(d))/d.y, maxInteriorReach) // of the width along a row
	lane := func(x float64) int { return int(max(0, min((x-c.left)*lanes, float64(len(c.lanes))))) }
	first, end := lane(min(a.x, b.x)-half+1.0/lanes), lane(max(a.x, b.x)+half)
	if 2*half < 1.0/lanes || first >= end {
		return 0
	}
	slope := d.y / d.x
	for i := first; i < end; i++ {
		s := whole
		if d.x != 0 {
			x := c.left + float64(i)/lanes - a.x
			enter, leave := a.y+(x+1.0/lanes-half)*slope, a.y+(x+half)*slope
			s = span{max(s.top, min(enter, leave)), min(s.bottom, max(enter, leave))}
		}
		switch old := &c.lanes[i]; {
		case s.top >= s.bottom:
		case s.top <= old.bottom && old.top <= s.bottom:
			*old = span{min(s.top, old.top), max(s.bottom, old.bottom)}
		case s.bottom-s.top > old.bottom-old.top:
			*old = s
		}
	}
	return end - first
}

// hides returns the fractions of the way from a to b between which a line draws only inside the interior, or 1 and 1.
func (c *interior) hides(a, b vec) (from, to float64) {
	lo, hi := min(a.x, b.x)-c.left, max(a.x, b.x)-c.left
	if lo < 0 || hi >= float64(len(c.columns)) || hi-lo > maxInteriorReach {
		return 1, 1
	}
	s := intersection(c.columns[int(lo) : int(hi)+1])
	if s.top >= s.bottom || max(a.y, b.y) <= s.top || min(a.y, b.y) >= s.bottom {
		return 1, 1
	}
	from, to = (s.top-a.y)/(b.y-a.y), (s.bottom-a.y)/(b.y-a.y)
	return max(0, min(from, to)), min(1, max(from, to))
}

func intersection(spans []span) span {
	s := spans[0]
	for _, t := range spans[1:] {
		s = span{max(s.top, t.top), min(s.bottom, t.bottom)}
	}
	return s
}
