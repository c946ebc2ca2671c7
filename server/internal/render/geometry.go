package render

import (
	"image"
	"math"

	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// pixelBounds returns the pixels around a box that is transformed by m, with a margin.
func pixelBounds(m *wire.Matrix, b resources.Box, margin float64) image.Rectangle {
	span := func(a, c, origin float32) (int, int) {
		x0, x1 := float64(a)*float64(b.X0), float64(a)*float64(b.X1)
		y0, y1 := float64(c)*float64(b.Y0), float64(c)*float64(b.Y1)
		from, to := float64(origin)+min(x0, x1)+min(y0, y1), float64(origin)+max(x0, x1)+max(y0, y1)
		limit := func(v float64) int { return int(min(max(v, -1), wire.MaxSide+1)) }
		return limit(math.Floor(from - margin)), limit(math.Ceil(to + margin))
	}
	x0, x1 := span(m[0], m[2], m[4])
	y0, y1 := span(m[1], m[3], m[5])
	return image.Rect(x0, y0, x1, y1)
}

func pixels(r image.Rectangle) int { return r.Dx() * r.Dy() }

func determinant(m *wire.Matrix) float32 { return m[0]*m[3] - m[1]*m[2] }

// box returns the rectangle that q's matrix transforms.
func (q *quad) box() resources.Box {
	size := q.Source.Rectangle().Size()
	return resources.Box{X1: float32(size.X), Y1: float32(size.Y)}
}

func tilted(m *wire.Matrix) bool { return (m[1] != 0 || m[2] != 0) && (m[0] != 0 || m[3] != 0) }

// quadBounds returns a rectangle around all pixels that q colours.
func quadBounds(q *quad) image.Rectangle {
	m, b := &q.Matrix, q.box()
	if !tilted(m) {
		return pixelBounds(m, b, 0)
	}
	// A soft edge is half a pixel wide, which reaches further at a sharp corner.
	x, y := texelsPerPixel(m)
	return pixelBounds(m, resources.Box{X0: -x, Y0: -y, X1: b.X1 + x, Y1: b.Y1 + y}, 0)
}

// texelsPerPixel returns the furthest that a step of one pixel moves along each of the source's axes.
func texelsPerPixel(m *wire.Matrix) (x, y float32) {
	area := max(math.Abs(float64(m[0])*float64(m[3])-float64(m[1])*float64(m[2])), 1e-20)
	return float32(math.Hypot(float64(m[2]), float64(m[3])) / area), float32(math.Hypot(float64(m[0]), float64(m[1])) / area)
}

// slab describes the strip between two opposite edges of a parallelogram with a corner at (x, y). The edges run in the
// direction along, and step leads from one to the other. It returns their unit normal and their distances along it, the
// lesser first.
func slab(x, y, stepX, stepY, alongX, alongY float32) [4]float32 {
	length := float32(math.Hypot(float64(alongX), float64(alongY)))
	nx, ny := alongY/length, -alongX/length
	from := nx*x + ny*y
	to := from + nx*stepX + ny*stepY
	return [4]float32{nx, ny, min(from, to), max(from, to)}
}

// compose returns the map that applies m and then n.
func compose(m, n *wire.Matrix) wire.Matrix {
	x, y := float64(m[4]), float64(m[5]) // a list that is scrolled far subtracts large numbers, which needs the precision
	return wire.Matrix{
		n[0]*m[0] + n[2]*m[1], n[1]*m[0] + n[3]*m[1], n[0]*m[2] + n[2]*m[3], n[1]*m[2] + n[3]*m[3],
		float32(float64(n[0])*x + float64(n[2])*y + float64(n[4])), float32(float64(n[1])*x + float64(n[3])*y + float64(n[5])),
	}
}
