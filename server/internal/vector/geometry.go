package vector

import (
	"image"
	"math"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// tolerance is how far, in pixels, an edge may stray from the curve that it stands for.
const tolerance = 1.0 / 24

// vec is a point or a direction.
type vec struct{ x, y float64 }

func vecOf(p wire.Point) vec            { return vec{float64(p.X), float64(p.Y)} }
func (a vec) add(b vec) vec             { return vec{a.x + b.x, a.y + b.y} }
func (a vec) sub(b vec) vec             { return vec{a.x - b.x, a.y - b.y} }
func (a vec) mul(k float64) vec         { return vec{a.x * k, a.y * k} }
func (a vec) dot(b vec) float64         { return a.x*b.x + a.y*b.y }
func (a vec) cross(b vec) float64       { return a.x*b.y - a.y*b.x }
func (a vec) length() float64           { return math.Sqrt(a.dot(a)) }
func (a vec) unit() vec                 { l := a.length(); return vec{a.x / l, a.y / l} }
func (a vec) mid(b vec) vec             { return vec{(a.x + b.x) / 2, (a.y + b.y) / 2} }
func (a vec) normal() vec               { return vec{-a.y, a.x} }
func (a vec) lerp(b vec, t float64) vec { return vec{a.x + (b.x-a.x)*t, a.y + (b.y-a.y)*t} }

// affine is a wire.Matrix in float64, which keeps the precision of a pixel for distant points.
type affine struct{ x, y, origin vec }

func affineOf(m wire.Matrix) affine {
	return affine{vec{float64(m[0]), float64(m[1])}, vec{float64(m[2]), float64(m[3])}, vec{float64(m[4]), float64(m[5])}}
}

func (m *affine) linear(p vec) vec { return vec{m.x.x*p.x + m.y.x*p.y, m.x.y*p.x + m.y.y*p.y} }
func (m *affine) apply(p vec) vec  { return m.linear(p).add(m.origin) }
func (m *affine) det() float64     { return m.x.cross(m.y) }

func (m *affine) scaled(k float64) affine { return affine{m.x.mul(k), m.y.mul(k), m.origin.mul(k)} }

// stretch is the most that m lengthens anything: its larger singular value.
func (m *affine) stretch() float64 {
	return (vec{m.x.x + m.y.y, m.x.y - m.y.x}.length() + vec{m.x.x - m.y.y, m.x.y + m.y.x}.length()) / 2
}

// invert undoes linear.
func (m *affine) invert(p vec) vec { return vec{p.cross(m.y), m.x.cross(p)}.mul(1 / m.det()) }

// ellipseExtent returns half the width and height of a circle of radius r under m.
func (m *affine) ellipseExtent(r float64) vec {
	return vec{r * vec{m.x.x, m.y.x}.length(), r * vec{m.x.y, m.y.y}.length()}
}

// box is an axis-aligned rectangle.
type box struct{ lo, hi vec }

func boxOf(a, b, c, d vec) box {
	return box{vec{min(a.x, b.x, c.x, d.x), min(a.y, b.y, c.y, d.y)}, vec{max(a.x, b.x, c.x, d.x), max(a.y, b.y, c.y, d.y)}}
}

func (b box) grow(by vec) box { return box{b.lo.sub(by), b.hi.add(by)} }

func (b box) diagonal() float64 { return b.hi.sub(b.lo).length() }

func (b box) misses(c box) bool {
	return b.hi.x < c.lo.x || b.lo.x > c.hi.x || b.hi.y < c.lo.y || b.lo.y > c.hi.y
}

// pixels rounds outwards.
func (b box) pixels() image.Rectangle {
	return image.Rect(clampInt(math.Floor(b.lo.x)), clampInt(math.Floor(b.lo.y)), clampInt(math.Ceil(b.hi.x)), clampInt(math.Ceil(b.hi.y)))
}

// clampInt converts an integral v, clamped so that sums of coordinates fit in 32 bits.
func clampInt(v float64) int { return int(max(-1<<29, min(v, 1<<29))) }
