package vector

import (
	"math"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	// densePoints is the number of points from which a solid stroke is decimated and its interior is drawn separately.
	densePoints = 4096
	// maxHalvings ends the division of a curve when precision has run out.
	maxHalvings = 64
	// maxDashSpan is the longest line, in pixels, that is dashed without looking for parts to cull.
	maxDashSpan = 256
	// wideRadius is the radius, in pixels, beyond which a curve is divided no finer. The pen then rounds the sides
	// itself, and only where they are in view.
	wideRadius = 256
)

// stroker moves a pen along a path, in the path's units, and skips the parts that cannot be seen.
type stroker struct {
	pen       pen
	dash      dasher
	interior  interior
	decimated Path
	cap       protocol.Cap
	near      box     // in pixels: a piece of the path outside it draws nothing in view
	beyond    float64 // how far the caps of dashes go along the path
}

func (s *stroker) stroke(o *outline, p Path, style *Style, width float64, m affine) {
	r := width / 2
	s.pen = pen{out: o, m: m, radius: r, pixels: r * m.stretch(), join: style.Join, miterLimit: style.miterLimit()}
	s.dash.reset(style)
	s.cap, s.beyond = style.Cap, 0
	if s.dash.dashed() && s.cap != protocol.CapButt {
		s.beyond = r
	}
	s.near = o.view.grow(m.ellipseExtent(math.Hypot(r, s.beyond)))
	s.interior.columns = s.interior.columns[:0]
	if len(p.Points) >= densePoints && !s.dash.dashed() && o.budget.reserve(sizeOf(p.Verbs)+sizeOf(p.Points)) {
		s.decimated = decimate(s.decimated, p, &m)
		p = s.decimated
		s.interior.find(&s.pen, p, m.ellipseExtent(r*style.overhang()))
	}
	for sub := range p.subpaths {
		if len(sub.Verbs) > 1 && o.budget.spend(costCurve) {
			s.subpath(sub)
		}
	}
}

func (s *stroker) subpath(p Path) {
	pen := &s.pen
	s.dash.seek(0)
	// The start of a closed subpath gets its cap last, and only if the end does not come round to join it.
	loop := p.Verbs[len(p.Verbs)-1] == wire.VerbClose && s.dash.on() && s.dash.next > 0
	first, begun, distance := pose{vecOf(p.Points[0]), vec{1, 0}}, false, 0.0
	for seg := range p.segments {
		c := &seg.curve
		var dir vec
		var length, ahead float64
		if seg.straight {
			if c[0] == c[3] {
				continue
			}
			length = c[3].sub(c[0]).length()
			dir = vec{(c[3].x - c[0].x) / length, (c[3].y - c[0].y) / length}
			if !s.dash.dashed() {
				ahead = length
			}
		} else if h, ok := c.directions(); ok {
			dir, length = h[0], s.measure(c)
		} else {
			continue
		}
		from := pose{c[0], dir}
		hideFrom, hideTo := 1.0, 1.0
		if seg.straight && len(s.interior.columns) > 0 {
			hideFrom, hideTo = s.interior.hides(pen.m.apply(c[0]), pen.m.apply(c[3]))
		}
		switch {
		case !begun:
			first, begun = from, true
			if loop {
				pen.start(from, protocol.CapButt)
			} else if s.dash.on() {
				pen.start(from, s.cap)
			}
		case hideFrom == 0 || !s.dash.on():
		case pen.open:
			pen.corner(dir, ahead*hideFrom)
		default: // the interior hides the corner
			pen.start(from, protocol.CapButt)
		}
		switch {
		case hideFrom < hideTo:
			s.lineEnds(from, c[3], length, hideFrom, hideTo)
		case seg.straight:
			s.line(from, c[3], distance, distance+length, length)
		default:
			s.curve(c, distance, distance+length, maxHalvings)
		}
		distance += length
		if !pen.out.budget.spend(costEdge) {
			return
		}
	}
	switch {
	case !begun:
		if s.dash.on() && s.cap != protocol.CapButt {
			pen.start(first, s.cap)
		}
	case loop && pen.open:
		pen.corner(first.dir, 0)
		pen.stop(protocol.CapButt)
	case loop && s.dash.dashed():
		pen.start(first, s.cap)
		pen.stop(protocol.CapButt)
	}
	pen.stop(s.cap)
}

// lineEnds draws the ends of a line whose middle, between two fractions of its length, is hidden by the interior.
func (s *stroker) lineEnds(from pose, to vec, length, hideFrom, hideTo float64) {
	if hideFrom > 0 {
		s.pen.line(from.at.lerp(to, hideFrom), 0)
	}
	s.pen.stop(protocol.CapButt)
	if hideTo < 1 {
		s.pen.start(pose{from.at.lerp(to, hideTo), from.dir}, protocol.CapButt)
		s.pen.line(to, length*(1-hideTo))
	}
}

// measure returns a curve's length if dashes need it.
func (s *stroker) measure(c *cubic) float64 {
	if !s.dash.dashed() {
		return 0
	}
	s.pen.out.budget.spend(2 * costCurve)
	return c.length()
}

// line draws a straight piece that lies between two distances along the subpath.
func (s *stroker) line(from pose, to vec, start, end, length float64) {
	if !s.dash.dashed() {
		s.pen.line(to, length)
		return
	}
	c := cubic{from.at, from.at, to, to}
	pixels := c.transformed(&s.pen.m)
	switch middle := from.at.mid(to); {
	case !s.pen.out.budget.spend(costCurve):
	case s.culled(&c, &pixels, &[3]vec{from.dir, from.dir, from.dir}):
		s.skip(pose{to, from.dir}, end)
	case pixels[3].sub(pixels[0]).length() > maxDashSpan && middle != from.at && middle != to:
		s.line(from, middle, start, (start+end)/2, length/2)
		s.line(pose{middle, from.dir}, to, (start+end)/2, end, length/2)
	default:
		s.step(from, pose{to, from.dir}, start, end)
	}
}

// curve draws a curved piece. The distances are shared out from the top down,
// so a dash lands in the same place whichever pieces before it are culled.
func (s *stroker) curve(c *cubic, start, end float64, halvings int) {
	h, ok := c.directions()
	if !ok || !s.pen.out.budget.spend(costCurve) {
		return
	}
	from, to := pose{c[0], h[0]}, pose{c[3], h[2]}
	if s.pen.open {
		s.pen.turn(from.dir)
	}
	pixels := c.transformed(&s.pen.m)
	if s.culled(c, &pixels, &h) {
		s.skip(to, end)
		return
	}
	turn := h[0].sub(h[1]).length() + h[1].sub(h[2]).length()
	switch {
	case turn < 0.5 && pixels.flatness()+min(s.pen.pixels, wideRadius)*turn*turn/8 <= tolerance:
		s.step(from, to, start, end)
	case halvings == 0 || pixels[3].sub(pixels[0]).length() < tolerance/8 && pixels.box().diagonal() < tolerance/8:
		s.cusp(from, to, start, end)
	default:
		a, b := c.halves()
		middle := start
		if la, lb := s.measure(&a), s.measure(&b); la > 0 {
			middle += (end - start) * la / (la + lb)
		}
		s.curve(&a, start, middle, halvings-1)
		s.curve(&b, middle, end, halvings-1)
	}
}

// cusp draws a piece too short to see, in which the path turns sharply.
func (s *stroker) cusp(from, to pose, start, end float64) {
	s.step(from, pose{to.at, from.dir}, start, end)
	if s.pen.open {
		s.pen.turn(to.dir)
	}
}

// culled reports whether a piece is far from the view, or has the whole view on one side of its bar.
func (s *stroker) culled(c, pixels *cubic, directions *[3]vec) bool {
	if (box{pixels[0], pixels[0]}).misses(s.near) && pixels.box().misses(s.near) {
		return true
	}
	if s.pen.pixels < wideRadius {
		return false
	}
	m, view := &s.pen.m, s.pen.out.view
	centre, half := m.invert(view.lo.mid(view.hi).sub(m.origin)), view.hi.sub(view.lo).mul(0.5)
	u, v := m.invert(vec{half.x, 0}), m.invert(vec{0, half.y})
	ahead, behind := true, true
	for _, h := range directions {
		margin := math.Abs(u.dot(h)) + math.Abs(v.dot(h)) + s.beyond
		for _, q := range c {
			along := centre.sub(q).dot(h)
			ahead, behind = ahead && along > margin, behind && along < -margin
		}
	}
	return ahead || behind
}

// skip moves on without drawing.
func (s *stroker) skip(to pose, distance float64) {
	s.pen.stop(protocol.CapButt)
	s.dash.seek(distance)
	if s.dash.on() {
		s.pen.start(to, protocol.CapButt)
	}
}

// step draws the dashes of a flat piece. One that only touches an end of the piece is left to its neighbour.
func (s *stroker) step(from, to pose, start, end float64) {
	for d := &s.dash; (d.next < end || d.next == end && d.on()) && s.pen.out.budget.spend(costCurve); d.advance() {
		at := from
		if d.next >= end {
			at = to
		} else if d.next > start {
			t := (d.next - start) / (end - start)
			at.at = from.at.lerp(to.at, t)
			if from.dir != to.dir {
				at.dir = from.dir.lerp(to.dir, t).unit()
			}
		}
		if d.on() {
			s.draw(at)
			s.pen.stop(s.cap)
		} else {
			s.pen.start(at, s.cap)
		}
	}
	s.draw(to)
}

func (s *stroker) draw(to pose) {
	switch {
	case !s.pen.open:
	case to.dir == s.pen.dir:
		s.pen.line(to.at, 0)
	default:
		s.pen.sweep(to)
	}
}
