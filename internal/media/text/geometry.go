package text

import (
	"image"
	"math"

	"github.com/go-text/typesetting/font"
)

type point struct{ x, y float64 }

func (p point) minus(q point) point { return point{p.x - q.x, p.y - q.y} }
func (p point) dot(q point) float64 { return p.x*q.x + p.y*q.y }

func (p point) towards(q point, t float64) point {
	return point{p.x + (q.x-p.x)*t, p.y + (q.y-p.y)*t}
}

// affine takes (x, y) to (xx·x + xy·y + dx, yx·x + yy·y + dy).
type affine struct{ xx, yx, xy, yy, dx, dy float64 }

func (m affine) apply(x, y float64) point {
	return point{m.xx*x + m.xy*y + m.dx, m.yx*x + m.yy*y + m.dy}
}

func (m affine) place(p font.SegmentPoint) point { return m.apply(float64(p.X), float64(p.Y)) }

// after returns the transform that applies n, then m.
func (m affine) after(n affine) affine {
	d := m.apply(n.dx, n.dy)
	return affine{m.xx*n.xx + m.xy*n.yx, m.yx*n.xx + m.yy*n.yx, m.xx*n.xy + m.xy*n.yy, m.yx*n.xy + m.yy*n.yy, d.x, d.y}
}

// about returns m with its fixed point moved from the origin to (x, y).
func (m affine) about(x, y int16) affine {
	moved := m.apply(float64(x), float64(y))
	m.dx, m.dy = float64(x)-moved.x, float64(y)-moved.y
	return m
}

func (m affine) inverse() (affine, bool) {
	det := m.xx*m.yy - m.xy*m.yx
	n := affine{xx: m.yy / det, yx: -m.yx / det, xy: -m.xy / det, yy: m.xx / det}
	d := n.apply(-m.dx, -m.dy)
	n.dx, n.dy = d.x, d.y
	return n, det != 0
}

type bounds struct{ x0, y0, x1, y1 float64 }

func noBounds() bounds { return bounds{math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)} }

// boundsOf encloses an outline's control points, and so the outline.
func boundsOf(outline []font.Segment, m affine) bounds {
	b := noBounds()
	for i := range outline {
		for _, p := range outline[i].ArgsSlice() {
			b = b.with(m.place(p))
		}
	}
	return b
}

func (b bounds) with(p point) bounds { return b.union(bounds{p.x, p.y, p.x, p.y}) }

func (b bounds) union(c bounds) bounds {
	return bounds{min(b.x0, c.x0), min(b.y0, c.y0), max(b.x1, c.x1), max(b.y1, c.y1)}
}

// within returns b clamped to ±limit, or zero if it encloses nothing or has a NaN.
func (b bounds) within(limit float64) bounds {
	b = bounds{max(b.x0, -limit), max(b.y0, -limit), min(b.x1, limit), min(b.y1, limit)}
	if b.x0 < b.x1 && b.y0 < b.y1 {
		return b
	}
	return bounds{}
}

func (b bounds) glyphBox(kind glyphFormat) glyphBox {
	const maxEms = 64
	b = b.within(maxEms)
	return glyphBox{float32(b.x0), float32(b.y0), float32(b.x1), float32(b.y1), kind}
}

func (b bounds) pixels() image.Rectangle {
	b = b.within(1 << 28)
	return image.Rect(int(math.Floor(b.x0)), int(math.Floor(b.y0)), int(math.Ceil(b.x1)), int(math.Ceil(b.y1)))
}
