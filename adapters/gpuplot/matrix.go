package gpuplot

import (
	"math"

	"gonum.org/v1/plot/vg"

	"github.com/gpusrv/gpusrv/client"
)

// matrix takes (x, y) to (xx·x + xy·y + dx, yx·x + yy·y + dy). It has gonum's double precision,
// which a client.Transform lacks.
type matrix struct{ xx, yx, xy, yy, dx, dy float64 }

// placing scales, and then moves the origin to a point.
func placing(origin vg.Point, x, y float64) matrix {
	return matrix{xx: x, yy: y, dx: origin.X.Points(), dy: origin.Y.Points()}
}

func (m matrix) apply(x, y float64) (float64, float64) {
	return m.xx*x + m.xy*y + m.dx, m.yx*x + m.yy*y + m.dy
}

// after returns the matrix that applies n, then m.
func (m matrix) after(n matrix) matrix {
	dx, dy := m.apply(n.dx, n.dy)
	return matrix{m.xx*n.xx + m.xy*n.yx, m.yx*n.xx + m.yy*n.yx, m.xx*n.xy + m.xy*n.yy, m.yx*n.xy + m.yy*n.yy, dx, dy}
}

// leastStretch is the length of the shorter of the two axes' units.
func (m matrix) leastStretch() float64 { return min(math.Hypot(m.xx, m.yx), math.Hypot(m.xy, m.yy)) }

func (m matrix) transform() client.Transform {
	return client.Affine(float32(m.xx), float32(m.yx), float32(m.xy), float32(m.yy), float32(m.dx), float32(m.dy))
}
