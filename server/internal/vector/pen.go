package vector

import (
	"math"

	"github.com/gpusrv/gpusrv/protocol"
)

// pose is a point of a path and the unit direction of travel there.
type pose struct{ at, dir vec }

// pen draws the outline of a stroke: the area that is swept by a bar, which is a line of the stroke's width that stays
// perpendicular to the path.
//
// The outline is the sum of the outlines of simple parts, all wound the same
// way, less the edges that neighbours share. So the winding is never negative,
// and the non-zero rule gives the union of the parts however they overlap.
type pen struct {
	out        *outline
	m          affine
	radius     float64 // half the width, in the path's units
	pixels     float64 // the most that the radius comes to under m
	join       protocol.Join
	miterLimit float64

	pose
	open     bool    // a stroke has been started and not yet capped
	straight float64 // the length of the last move if it was straight; its edges are not added yet, since a join may trim them
	sides    [2]side
}

// side is the current end of one side of the outline, in pixels.
type side struct {
	tip    vec
	folded bool // the bar's end is moving backwards, round the pivot
	pivot  vec
}

// offset returns the vector from the path to side i.
func (p *pen) offset(i int, dir vec) vec { return dir.normal().mul(p.radius * float64(1-2*i)) }

// edge adds an edge of side i, given in the direction of travel.
func (p *pen) edge(i int, from, to vec) {
	if i == 0 {
		p.out.add(from, to)
	} else {
		p.out.add(to, from)
	}
}

// extend takes side i to a point.
func (p *pen) extend(i int, to vec) {
	p.unfold(i)
	to = p.m.apply(to)
	p.edge(i, p.sides[i].tip, to)
	p.sides[i].tip = to
}

// extendToBar extends side i to the end of the bar.
func (p *pen) extendToBar(i int) { p.extend(i, p.at.add(p.offset(i, p.dir))) }

// start begins a stroke with a cap.
func (p *pen) start(at pose, c protocol.Cap) {
	p.pose, p.open, p.straight = at, true, 0
	for i := range p.sides {
		p.sides[i] = side{tip: p.m.apply(at.at.add(p.offset(i, at.dir)))}
	}
	p.cap(c, at.dir.mul(-1), p.sides[1].tip, p.sides[0].tip)
}

// stop ends the stroke with a cap, if one has been started.
func (p *pen) stop(c protocol.Cap) {
	if p.open {
		p.extendToBar(0)
		p.extendToBar(1)
		p.cap(c, p.dir, p.sides[0].tip, p.sides[1].tip)
		p.open = false
	}
}

// cap connects the ends of the bar, round the side of it that faces outwards.
func (p *pen) cap(c protocol.Cap, outwards, from, to vec) {
	ahead, across := outwards.mul(p.radius), p.offset(0, outwards)
	switch c {
	case protocol.CapButt:
		p.out.add(from, to)
	case protocol.CapSquare:
		a, b := p.m.apply(p.at.add(ahead).add(across)), p.m.apply(p.at.add(ahead).sub(across))
		p.out.add(from, a)
		p.out.add(a, b)
		p.out.add(b, to)
	case protocol.CapRound:
		apex := p.m.apply(p.at.add(ahead))
		p.arc(0, from, apex, pose{p.at, outwards.normal()}, pose{p.at, outwards})
		p.arc(0, apex, to, pose{p.at, outwards}, pose{p.at, outwards.normal().mul(-1)})
	}
}

// arc adds edges of side i between two pixels, which are a radius away from a
// and b in their directions. Those differ by a right angle at most.
func (p *pen) arc(i int, from, to vec, a, b pose) {
	turn := a.dir.sub(b.dir)
	sag := p.pixels * turn.dot(turn) / 8
	if sag <= tolerance || boxOf(from, to, from, to).grow(vec{2 * sag, 2 * sag}).misses(p.out.view) || !p.out.budget.spend(costCurve) {
		p.edge(i, from, to)
		return
	}
	half := pose{a.at.mid(b.at), a.dir.add(b.dir).unit()}
	if half.dir == a.dir || half.dir == b.dir { // precision has run out
		p.edge(i, from, to)
		return
	}
	middle := p.m.apply(half.at.add(half.dir.mul(p.radius)))
	p.arc(i, from, middle, a, half)
	p.arc(i, middle, to, half, b)
}

// extendArc extends side i along an arc to a radius away from b, with edges that wind as those of side way do.
func (p *pen) extendArc(i, way int, a, b pose) {
	to := p.m.apply(b.at.add(b.dir.mul(p.radius)))
	p.arc(way, p.sides[i].tip, to, a, b)
	p.sides[i].tip = to
}

// facing returns the pose with its direction turned to side i.
func (a pose) facing(i int) pose { return pose{a.at, a.dir.normal().mul(float64(1 - 2*i))} }

// line moves straight ahead.
func (p *pen) line(to vec, length float64) { p.at, p.straight = to, length }

// corner joins to a new direction. If a straight move follows, ahead is its length.
func (p *pen) corner(dir vec, ahead float64) {
	sin, cos := p.dir.cross(dir), p.dir.dot(dir)
	room := min(p.straight, ahead)
	if cos > 0 && math.Abs(sin)*p.pixels < tolerance/16 { // too slight to see
		p.extendToBar(0)
		p.extendToBar(1)
		p.dir, p.straight = dir, 0
		return
	}
	inner, outer := 0, 1
	if sin < 0 {
		inner, outer = 1, 0
	}
	miter := p.offset(outer, p.dir.add(dir)).mul(1 / (1 + cos))

	// The inner sides stop where they meet, if both moves cover all that this cuts off.
	if cos > -0.999999 && p.radius*math.Abs(sin) <= room*min(1, 1+cos) {
		p.extend(inner, p.at.sub(miter))
	} else {
		p.extendToBar(inner)
		p.extend(inner, p.at)
		p.extend(inner, p.at.add(p.offset(inner, dir)))
	}

	next := pose{p.at, dir}
	switch {
	case p.join == protocol.JoinMiter && (1+cos)*p.miterLimit*p.miterLimit >= 2 && cos > 1e-12-1:
		p.extend(outer, p.at.add(miter))
	case p.join == protocol.JoinRound:
		p.extendToBar(outer)
		from := p.facing(outer)
		if cos < 0 {
			apex := pose{p.at, p.dir.sub(dir).unit()}
			p.extendArc(outer, outer, from, apex)
			from = apex
		}
		p.extendArc(outer, outer, from, next.facing(outer))
	default:
		p.extendToBar(outer)
		p.extend(outer, p.at.add(p.offset(outer, dir)))
	}
	p.pose, p.straight = next, 0
}

// turn rotates the bar without moving it, as at a cusp.
func (p *pen) turn(dir vec) {
	if p.dir.dot(dir) < 0 {
		p.sweep(pose{p.at, p.dir.normal().mul(math.Copysign(1, p.dir.cross(dir)))})
	}
	if turn := p.dir.sub(dir); turn.dot(turn) > 1e-18 {
		p.sweep(pose{p.at, dir})
	}
}

// sweep moves along a curve that is nearly flat, and turns by a right angle at most.
//
// Where the curve is tighter than the radius, the bar turns about a pivot on itself, and its inner end sweeps a fan
// backwards. That fan would have negative winding and cancel whatever overlaps it. So its winding is inverted: the
// end's edges are reversed, and the edges through the pivots are added twice.
func (p *pen) sweep(to pose) {
	chord, sin := to.at.sub(p.at), p.dir.cross(to.dir)
	for i := range p.sides {
		s := &p.sides[i]
		if end := p.at.add(p.offset(i, p.dir)); p.m.apply(end) != s.tip {
			p.extend(i, end)
		}
		limit := sin * p.radius * float64(1-2*i)
		if math.Abs(chord.dot(p.dir)) >= limit || math.Abs(chord.dot(to.dir)) >= limit {
			p.unfold(i)
			p.extendArc(i, i, p.facing(i), to.facing(i))
			continue
		}
		if !s.folded {
			s.folded, s.pivot = true, s.tip
		}
		p.movePivot(i, p.m.apply(p.at.add(p.dir.normal().mul(chord.dot(to.dir)/sin))))
		p.extendArc(i, 1-i, p.facing(i), to.facing(i))
	}
	p.pose, p.straight = to, 0
}

func (p *pen) movePivot(i int, to vec) {
	s := &p.sides[i]
	p.edge(i, s.pivot, to)
	p.edge(i, s.pivot, to)
	s.pivot = to
}

func (p *pen) unfold(i int) {
	if s := &p.sides[i]; s.folded {
		p.movePivot(i, s.tip)
		s.folded = false
	}
}
