package svg

import (
	"image"
	"math"

	"github.com/srwiley/rasterx"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

type point struct{ x, y float64 }

func (p point) plus(q point) point    { return point{p.x + q.x, p.y + q.y} }
func (p point) minus(q point) point   { return point{p.x - q.x, p.y - q.y} }
func (p point) times(k float64) point { return point{p.x * k, p.y * k} }
func (p point) dot(q point) float64   { return p.x*q.x + p.y*q.y }
func (p point) cross(q point) float64 { return p.x*q.y - p.y*q.x }
func (p point) norm() float64         { return math.Sqrt(p.dot(p)) }

// towards returns the point a fraction t of the way to q.
func (p point) towards(q point, t float64) point { return p.plus(q.minus(p).times(t)) }

func (p point) through(m matrix) point {
	x, y := m.Transform(p.x, p.y)
	return point{x, y}
}

// completed gives a size's zero sides the proportions of another size.
func (p point) completed(like point) point {
	switch {
	case p == point{}:
		return like
	case p.x == 0:
		p.x = p.y * like.x / like.y
	case p.y == 0:
		p.y = p.x * like.y / like.x
	}
	return p
}

// diagonal is what a percentage that has no direction refers to.
func (p point) diagonal() float64 { return p.norm() / math.Sqrt2 }

type matrix = rasterx.Matrix2D

func identity() matrix { return matrix{A: 1, D: 1} }

// stretch is about the most by which m lengthens a line.
func stretch(m matrix) float64 { return max(math.Hypot(m.A, m.B), math.Hypot(m.C, m.D)) }

func flattens(m matrix) bool { return m.A*m.D == m.B*m.C }

// A box is a rectangle. The zero box holds nothing.
type box struct{ min, max point }

func (b box) size() point   { return b.max.minus(b.min) }
func (b box) hasArea() bool { return b.max.x > b.min.x && b.max.y > b.min.y }

func (b box) corners() [4]point {
	return [4]point{b.min, {b.max.x, b.min.y}, b.max, {b.min.x, b.max.y}}
}

func (b box) with(p point) box {
	return box{point{min(b.min.x, p.x), min(b.min.y, p.y)}, point{max(b.max.x, p.x), max(b.max.y, p.y)}}
}

func (b box) union(c box) box {
	if b == (box{}) {
		return c
	} else if c == (box{}) {
		return b
	}
	return b.with(c.min).with(c.max)
}

func (b box) through(m matrix) box {
	if b == (box{}) {
		return b
	}
	moved := box{b.min.through(m), b.min.through(m)}
	for _, p := range b.corners() {
		moved = moved.with(p.through(m))
	}
	return moved
}

// unit maps the unit square onto b.
func (b box) unit() matrix { return matrix{A: b.size().x, D: b.size().y, E: b.min.x, F: b.min.y} }

// pixels returns those that b touches.
func (b box) pixels() image.Rectangle {
	whole := func(v float64) int { return int(min(max(v, -wire.MaxCoordinate), wire.MaxCoordinate)) }
	return image.Rect(whole(math.Floor(b.min.x)), whole(math.Floor(b.min.y)), whole(math.Ceil(b.max.x)), whole(math.Ceil(b.max.y)))
}
