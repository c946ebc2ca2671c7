package vector

import "math"

// maxChords is the most chords that are made of a curve without looking for parts to cull.
const maxChords = 24

// fill adds the edges of the path, with every subpath closed.
func fill(o *outline, p Path, m *affine) {
	for sub := range p.subpaths {
		start := m.apply(vecOf(sub.Points[0]))
		at := start
		for s := range sub.segments {
			end := m.apply(s.curve[3])
			if s.straight {
				o.add(at, end)
			} else {
				flatten(o, &cubic{at, m.apply(s.curve[1]), m.apply(s.curve[2]), end})
			}
			at = end
		}
		o.add(at, start)
	}
}

// flatten adds chords of c. Out of view, one chord winds round each visible pixel as the curve does.
func flatten(o *outline, c *cubic) {
	n := math.Ceil(math.Sqrt(c.flatness() / tolerance))
	switch {
	case !o.budget.spend(costCurve):
	case c.box().misses(o.view):
		o.add(c[0], c[3])
	case n > maxChords:
		a, b := c.halves()
		flatten(o, &a)
		flatten(o, &b)
	default:
		at := c[0]
		for i := 1.0; i < n; i++ {
			next := c.at(i / n)
			o.add(at, next)
			at = next
		}
		o.add(at, c[3])
	}
}
