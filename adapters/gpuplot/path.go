package gpuplot

import (
	"fmt"
	"math"

	"gonum.org/v1/plot/vg"

	"github.com/gpusrv/gpusrv/client"
)

// pathBuilder adds transformed points to a path, and records an error if a point is invalid.
type pathBuilder struct {
	path   *client.Path
	matrix matrix
	err    error
}

// convert replaces dst with p, transformed by m. Transforming the points, and not the canvas,
// leaves a stroke's width alone.
func convert(dst *client.Path, p vg.Path, m matrix) error {
	dst.Reset()
	t := pathBuilder{path: dst, matrix: m}
	for _, part := range p {
		switch {
		case part.Type == vg.MoveComp:
			dst.MoveTo(t.place(part.Pos))
		case part.Type == vg.LineComp:
			dst.LineTo(t.place(part.Pos))
		case part.Type == vg.ArcComp:
			t.arc(part)
		case part.Type == vg.CurveComp && len(part.Control) == 1:
			dst.QuadTo(t.place(part.Control[0]), t.place(part.Pos))
		case part.Type == vg.CurveComp && len(part.Control) == 2:
			dst.CubicTo(t.place(part.Control[0]), t.place(part.Control[1]), t.place(part.Pos))
		case part.Type == vg.CloseComp:
			dst.Close()
		default:
			return fmt.Errorf("a path has a component of type %d with %d control points", part.Type, len(part.Control))
		}
	}
	return t.err
}

func (t *pathBuilder) place(p vg.Point) client.Point {
	x, y := t.matrix.apply(p.X.Points(), p.Y.Points())
	if !(max(math.Abs(x), math.Abs(y)) <= maxCoordinate) {
		t.err = fmt.Errorf("a path's point (%g, %g) is not within ±%d", x, y, maxCoordinate)
	}
	return client.Pt(float32(x), float32(y))
}

// arc adds a line to an arc's start, and then a curve for each eighth of a turn. Path.Arc is not used, since the axes
// of a transformed circle may be rotated.
func (t *pathBuilder) arc(a vg.PathComp) {
	at := func(angle, ahead float64) client.Point { // The point lies on the tangent at the angle.
		sin, cos := math.Sincos(angle)
		return t.place(a.Pos.Add(vg.Point{X: vg.Length(cos - ahead*sin), Y: vg.Length(sin + ahead*cos)}.Scale(a.Radius)))
	}
	sweep := a.Angle
	if math.Abs(sweep) > 2*math.Pi { // further whole turns add nothing
		sweep = math.Copysign(2*math.Pi, sweep) + math.Mod(sweep, 2*math.Pi)
	}
	if math.IsNaN(sweep) {
		t.err = fmt.Errorf("a path's arc turns by %v", a.Angle)
		return
	}
	t.path.LineTo(at(a.Start, 0))
	steps := math.Ceil(math.Abs(sweep) / (math.Pi / 4))
	step := sweep / steps
	for i, ahead := 0.0, 4.0/3*math.Tan(step/4); i < steps; i++ {
		from, to := a.Start+i*step, a.Start+(i+1)*step
		t.path.CubicTo(at(from, ahead), at(to, -ahead), at(to, 0))
	}
}
