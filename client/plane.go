package client

import (
	"math"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Point is a position or a size, in pixels until a transform says otherwise. X grows to the right and Y downwards; the
// middle of the first pixel is at (0.5, 0.5).
type Point struct{ X, Y float32 }

// Pt returns Point{x, y}.
func Pt(x, y float32) Point { return Point{x, y} }

// Rect is the rectangle between two corners. It is empty unless Min is above and to the left of Max.
type Rect struct{ Min, Max Point }

// XYWH returns the rectangle with the given corner and size.
func XYWH(x, y, w, h float32) Rect { return Rect{Point{x, y}, Point{x + w, y + h}} }

func (r Rect) empty() bool { return r.Min.X >= r.Max.X || r.Min.Y >= r.Max.Y }

// Size returns the width and height.
func (r Rect) Size() Point { return Point{r.Max.X - r.Min.X, r.Max.Y - r.Min.Y} }

// Inset returns r with each edge moved inwards, or outwards if by is negative.
func (r Rect) Inset(by float32) Rect {
	return Rect{Point{r.Min.X + by, r.Min.Y + by}, Point{r.Max.X - by, r.Max.Y - by}}
}

// Contains reports whether p is in r.
func (r Rect) Contains(p Point) bool {
	return r.Min.X <= p.X && p.X < r.Max.X && r.Min.Y <= p.Y && p.Y < r.Max.Y
}

func (r Rect) intersect(o Rect) Rect {
	return Rect{Point{max(r.Min.X, o.Min.X), max(r.Min.Y, o.Min.Y)}, Point{min(r.Max.X, o.Max.X), min(r.Max.Y, o.Max.Y)}}
}

// Transform is an affine map of the plane. The zero value changes nothing.
type Transform struct {
	m   wire.Matrix
	set bool
}

// Affine maps (x, y) to (ax + cy + e, bx + dy + f).
func Affine(a, b, c, d, e, f float32) Transform {
	return Transform{wire.Matrix{a, b, c, d, e, f}, true}
}

// Translate moves by (x, y).
func Translate(x, y float32) Transform { return Affine(1, 0, 0, 1, x, y) }

// Scale stretches about the origin.
func Scale(x, y float32) Transform { return Affine(x, 0, 0, y, 0, 0) }

// Rotate turns clockwise about the origin.
func Rotate(radians float64) Transform {
	sin, cos := math.Sincos(radians)
	// A quarter turn is exact, so that it keeps pixels on the grid.
	exact := func(v float64) float32 {
		if math.Abs(v) < 1e-7 {
			return 0
		}
		return float32(v)
	}
	return Affine(exact(cos), exact(sin), exact(-sin), exact(cos), 0, 0)
}

// Then returns the map that applies t and then next.
func (t Transform) Then(next Transform) Transform {
	if !t.set {
		return next
	}
	m, n := &t.m, next.matrix()
	origin := next.Apply(Point{m[4], m[5]})
	return Affine(n[0]*m[0]+n[2]*m[1], n[1]*m[0]+n[3]*m[1], n[0]*m[2]+n[2]*m[3], n[1]*m[2]+n[3]*m[3], origin.X, origin.Y)
}

// Apply returns where t takes p.
func (t Transform) Apply(p Point) Point {
	m := t.matrix()
	return Point{m[0]*p.X + m[2]*p.Y + m[4], m[1]*p.X + m[3]*p.Y + m[5]}
}

func (t Transform) matrix() wire.Matrix {
	if !t.set {
		return wire.Matrix{1, 0, 0, 1, 0, 0}
	}
	return t.m
}

// place sets dst to the map that scales, moves to at, and then applies m.
func place(dst, m *wire.Matrix, at, scale Point) {
	dst[0], dst[1] = m[0]*scale.X, m[1]*scale.X
	dst[2], dst[3] = m[2]*scale.Y, m[3]*scale.Y
	dst[4], dst[5] = m[0]*at.X+m[2]*at.Y+m[4], m[1]*at.X+m[3]*at.Y+m[5]
}

// bounds returns the smallest rectangle around what t makes of r.
func (t Transform) bounds(r Rect) Rect {
	a, b := t.Apply(r.Min), t.Apply(r.Max)
	c, d := t.Apply(Point{r.Min.X, r.Max.Y}), t.Apply(Point{r.Max.X, r.Min.Y})
	return Rect{
		Point{min(a.X, b.X, c.X, d.X), min(a.Y, b.Y, c.Y, d.Y)},
		Point{max(a.X, b.X, c.X, d.X), max(a.Y, b.Y, c.Y, d.Y)},
	}
}

// inverse returns the map that undoes t, unless t flattens the plane.
func (t Transform) inverse() (Transform, bool) {
	m := t.matrix()
	det := m[0]*m[3] - m[1]*m[2]
	return Translate(-m[4], -m[5]).Then(Affine(m[3]/det, -m[1]/det, -m[2]/det, m[0]/det, 0, 0)), det != 0
}
