package vector

import "math"

// cubic is a Bézier curve.
type cubic [4]vec

func (c *cubic) transformed(m *affine) cubic {
	return cubic{m.apply(c[0]), m.apply(c[1]), m.apply(c[2]), m.apply(c[3])}
}

func (c *cubic) box() box { return boxOf(c[0], c[1], c[2], c[3]) }

func (c *cubic) halves() (cubic, cubic) {
	p, q, r := c[0].mid(c[1]), c[1].mid(c[2]), c[2].mid(c[3])
	pq, qr := p.mid(q), q.mid(r)
	middle := pq.mid(qr)
	return cubic{c[0], p, pq, middle}, cubic{middle, qr, r, c[3]}
}

func (c *cubic) at(t float64) vec {
	q := c[1].lerp(c[2], t)
	return c[0].lerp(c[1], t).lerp(q, t).lerp(q.lerp(c[2].lerp(c[3], t), t), t)
}

// legs returns the sides of the control polygon. Every tangent is a positive combination of them.
func (c *cubic) legs() [3]vec { return [3]vec{c[1].sub(c[0]), c[2].sub(c[1]), c[3].sub(c[2])} }

// flatness bounds the distance between the curve and its chord. It falls with the square of the number of chords.
func (c *cubic) flatness() float64 {
	l := c.legs()
	a, b := l[1].sub(l[0]), l[2].sub(l[1])
	return 0.75 * math.Sqrt(max(a.dot(a), b.dot(b)))
}

// directions returns the unit directions of the legs, of which the first and last are the tangents at the ends. A leg
// of zero length takes its neighbour's direction. It fails if the curve is a point.
func (c *cubic) directions() (h [3]vec, ok bool) {
	h = c.legs()
	for _, pair := range [...][2]int{{1, 0}, {1, 2}, {0, 1}, {2, 1}} {
		if h[pair[0]] == (vec{}) {
			h[pair[0]] = h[pair[1]]
		}
	}
	if h[1] == (vec{}) {
		return h, false
	}
	return [3]vec{h[0].unit(), h[1].unit(), h[2].unit()}, true
}

// length is the arc length, to about a part in a million.
func (c *cubic) length() float64 { return c.refine(c.quadrature(), 10) }

func (c *cubic) refine(whole float64, depth int) float64 {
	a, b := c.halves()
	la, lb := a.quadrature(), b.quadrature()
	if depth == 0 || math.Abs(la+lb-whole) <= 1e-5*whole {
		return la + lb
	}
	return a.refine(la, depth-1) + b.refine(lb, depth-1)
}

// quadrature integrates the speed by the three-point Gauss-Legendre rule.
func (c *cubic) quadrature() float64 {
	const node = 0.3872983346207417 // √15/10
	l := c.legs()
	speed := func(t float64) float64 { return l[0].lerp(l[1], t).lerp(l[1].lerp(l[2], t), t).length() }
	return (5*speed(0.5-node) + 8*speed(0.5) + 5*speed(0.5+node)) / 6
}
