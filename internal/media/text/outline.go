package text

import (
	"image"
	"math"

	"github.com/go-text/typesetting/font"
	ot "github.com/go-text/typesetting/font/opentype"
)

// boxAdvance is the width, in ems, that missingBox needs.
const boxAdvance = 0.6

// missingBox is a hollow box in ems, y up.
func missingBox() []font.Segment {
	corners := [...][2]float32{
		{0.06, 0}, {0.06, 0.7}, {0.54, 0.7}, {0.54, 0},
		{0.12, 0.06}, {0.48, 0.06}, {0.48, 0.64}, {0.12, 0.64},
	}
	outline := make([]font.Segment, len(corners))
	for i, c := range corners {
		outline[i].Op, outline[i].Args[0] = ot.SegmentOpLineTo, font.SegmentPoint{X: c[0], Y: c[1]}
		if i%4 == 0 {
			outline[i].Op = ot.SegmentOpMoveTo
		}
	}
	return outline
}

// coverage returns the fraction of each pixel of r that lies inside an outline. Unlike x/image/vector, it clips edges to r
// before it walks them, so the cost does not depend on how far the outline extends beyond r.
func coverage(outline []font.Segment, m affine, r image.Rectangle) []float32 {
	m.dx -= float64(r.Min.X)
	m.dy -= float64(r.Min.Y)
	s := scanner{r.Dx(), r.Dy(), make([]float32, r.Dx()*r.Dy())}
	var first, pen point
	for _, segment := range outline {
		a, b, c := m.place(segment.Args[0]), m.place(segment.Args[1]), m.place(segment.Args[2])
		switch segment.Op {
		case ot.SegmentOpMoveTo:
			s.line(pen, first)
			first, pen = a, a
		case ot.SegmentOpLineTo:
			s.line(pen, a)
			pen = a
		case ot.SegmentOpQuadTo:
			s.cubic(pen, pen.towards(a, 2.0/3), b.towards(a, 2.0/3), b)
			pen = b
		case ot.SegmentOpCubeTo:
			s.cubic(pen, a, b, c)
			pen = c
		}
	}
	s.line(pen, first)
	for y := range s.height {
		row, sum := s.steps[y*s.width:][:s.width], float32(0)
		for x, step := range row {
			sum += step
			row[x] = min(max(sum, -sum), 1)
		}
	}
	return s.steps
}

// scanner accumulates, for each pixel, the difference between its signed coverage and that of the pixel on its left.
type scanner struct {
	width, height int
	steps         []float32
}

func (s *scanner) cubic(a, b, c, d point) {
	const tolerance, maxPieces = 0.02, 1024 // pixels
	hull := noBounds().with(a).with(b).with(c).with(d)
	pieces := 1.0
	if hull.x1 > 0 && hull.y1 > 0 && hull.x0 < float64(s.width) && hull.y0 < float64(s.height) {
		u, v := a.minus(b).minus(b.minus(c)), b.minus(c).minus(c.minus(d))
		pieces = min(math.Ceil(math.Sqrt(0.75*math.Sqrt(max(u.dot(u), v.dot(v)))/tolerance)), maxPieces)
	}
	from := a
	for i := 1.0; i < pieces; i++ {
		t := i / pieces
		middle := b.towards(c, t)
		to := a.towards(b, t).towards(middle, t).towards(middle.towards(c.towards(d, t), t), t)
		s.line(from, to)
		from = to
	}
	s.line(from, d)
}

func (s *scanner) line(p, q point) {
	sign := 1.0
	if p.y > q.y {
		p, q, sign = q, p, -1
	}
	top, bottom := max(p.y, 0), min(q.y, float64(s.height))
	if !(top < bottom) {
		return
	}
	slope := (q.x - p.x) / (q.y - p.y)
	for y := int(top); float64(y) < bottom; y++ {
		y0, y1 := max(float64(y), top), min(float64(y+1), bottom)
		xa, xb := p.x+(y0-p.y)*slope, p.x+(y1-p.y)*slope
		accumulateEdge(s.steps[y*s.width:][:s.width], min(xa, xb), max(xa, xb), sign*(y1-y0))
	}
}

// accumulateEdge adds an edge that spans x0 to x1 while it falls by height within one row.
func accumulateEdge(row []float32, x0, x1, height float64) {
	width := float64(len(row))
	if x1 <= 0 {
		row[0] += float32(height)
		return
	}
	if !(x0 < width) {
		return
	}
	x1 = max(x1, x0+1e-6) // A vertical edge is treated as a very steep one.
	density := height / (x1 - x0)
	if x0 < 0 {
		row[0] += float32(-x0 * density)
		x0 = 0
	}
	for x := int(x0); float64(x) < min(x1, width); x++ {
		left, right := max(float64(x), x0), min(float64(x+1), x1)
		fall, middle := (right-left)*density, (left+right)/2-float64(x)
		row[x] += float32(fall * (1 - middle))
		if x+1 < len(row) {
			row[x+1] += float32(fall * middle)
		}
	}
}
