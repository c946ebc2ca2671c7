package vector

import "math"

const (
	// lanes is the number of parts of a column that are tracked apart, since a thin line never covers a whole one.
	lanes = 8
	// maxCoreReach bounds, in pixels, how far to each side a line is followed or looked at.
	maxCoreReach = 64
)

// span is a range of y, which is empty unless top is less than bottom.
type span struct{ top, bottom float64 }

// core is the pixels that a crowded stroke certainly covers: one span in each column.
//
// A chart with hundreds of points to a column paints each pixel hundreds of
// times. Drawing the core once, and then only what sticks out of it, gives the
// same picture for work that follows the silhouette.
type core struct {
	left    float64 // of the first column
	lanes   []span
	columns []span // where a point of the path draws only on the core; none if there is no core
}

// find adds the core's outline. The stroke goes at most margin from its path.
func (c *core) find(p *pen, path Path, margin vec) {
	if margin.x > maxCoreReach {
		return
	}
	// The columns go far enough out of view that no line in view is treated differently for it.
	c.left = p.out.view.lo.x - 4*maxCoreReach
	n := int(p.out.view.hi.x + 4*maxCoreReach - c.left)
	c.lanes = append(c.lanes[:0], make([]span, n*lanes)...)
	for sub := range path.subpaths {
		for s := range sub.segments {
			if d := s.curve[3].sub(s.curve[0]); s.straight && d != (vec{}) && p.out.budget.spend(costEdge) {
				p.out.budget.spend(c.cover(p.m.apply(s.curve[0]), p.m.apply(s.curve[3]), p.m.linear(p.reach(0, d.unit()))))
			}
		}
	}
	solid := c.lanes[:n]
	last := span{}
	for x := range solid {
		s := common(c.lanes[x*lanes : (x+1)*lanes])
		s = (span{math.Ceil(s.top), math.Floor(s.bottom)})
		if s.top >= s.bottom || x == n-1 {
			s = span{last.top, last.top}
		}
		// The level edges lie between rows, so they are not needed. The others wind as the pen's do.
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
		s := common(solid[x-reach : x+reach+1])
		c.columns[x] = span{s.top + margin.y, s.bottom - margin.y}
	}
}

// cover adds a steep line whose sides are at ±across, and returns the steps taken.
func (c *core) cover(a, b, across vec) int {
	if a.y > b.y {
		a, b = b, a
	}
	d := b.sub(a)
	whole := span{a.y + math.Abs(across.y), b.y - math.Abs(across.y)}
	if whole.bottom-whole.top < 1 || math.Abs(d.x) > maxCoreReach {
		return 0
	}
	half := min(math.Abs(across.cross(d))/d.y, maxCoreReach) // of the width along a row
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

// hides returns the fractions of the way from a to b between which a line draws only on the core, or 1 and 1.
func (c *core) hides(a, b vec) (from, to float64) {
	lo, hi := min(a.x, b.x)-c.left, max(a.x, b.x)-c.left
	if lo < 0 || hi >= float64(len(c.columns)) || hi-lo > maxCoreReach {
		return 1, 1
	}
	s := common(c.columns[int(lo) : int(hi)+1])
	if s.top >= s.bottom || max(a.y, b.y) <= s.top || min(a.y, b.y) >= s.bottom {
		return 1, 1
	}
	from, to = (s.top-a.y)/(b.y-a.y), (s.bottom-a.y)/(b.y-a.y)
	return max(0, min(from, to)), min(1, max(from, to))
}

// common is the intersection of some spans.
func common(spans []span) span {
	s := spans[0]
	for _, t := range spans[1:] {
		s = span{max(s.top, t.top), min(s.bottom, t.bottom)}
	}
	return s
}
