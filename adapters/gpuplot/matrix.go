package gpuplot

import (
	"fmt"
	"math"

	"gonum.org/v1/plot/vg"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/protocol"
)

// maxCoordinate is the server's limit on coordinates. The server refuses a whole display list that has a larger one.
const maxCoordinate = protocol.MaxCoordinate

// matrix takes (x, y) to (xx·x + xy·y + dx, yx·x + yy·y + dy). It has gonum's double precision,
// which a client.Transform lacks.
type matrix struct{ xx, yx, xy, yy, dx, dy float64 }

// scaleThenMove returns the matrix that scales, and then moves the origin to a point.
func scaleThenMove(origin vg.Point, x, y float64) matrix {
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

// minScale returns the smaller of the scale factors along the two axes.
func (m matrix) minScale() float64 { return min(math.Hypot(m.xx, m.yx), math.Hypot(m.xy, m.yy)) }

// transform converts m, or returns an error that names what if the server would refuse m.
func (m matrix) transform(what string) (client.Transform, error) {
	for _, v := range [...]float64{m.xx, m.yx, m.xy, m.yy, m.dx, m.dy} {
		if !(math.Abs(v) <= maxCoordinate) {
			return client.Transform{}, fmt.Errorf("%s's position or scale has %g, which is not within ±%d", what, v, maxCoordinate)
		}
	}
	return client.Affine(float32(m.xx), float32(m.yx), float32(m.xy), float32(m.yy), float32(m.dx), float32(m.dy)), nil
}
