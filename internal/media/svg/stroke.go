package svg

import (
	"cmp"
	"math"
	"strings"

	"github.com/srwiley/rasterx"
	"golang.org/x/image/math/fixed"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Package rasterx strokes with a round pen, in 32-bit integers. So a stroke is
// made in user space and then transformed, on a grid that is scaled to keep the
// library's products from overflowing.
const (
	gridPerPixel = 512
	gridReach    = wire.MaxSVGStroke * gridPerPixel // from the path's corner to any point, and of a dash
	gridLongest  = wire.MaxSVGStrokeWidth / 2       // line or half width
	gridShortest = 8                                // line whose direction survives rounding
)

// A stroker collects the edges that its dasher emits.
type stroker struct {
	rasterx.Scanner // nil: a dasher calls only Start and Line
	*meter
	dasher   rasterx.Dasher
	join     rasterx.JoinMode
	toPixels matrix
	pen      point
	edges    []edge
}

func (s *stroker) Start(p fixed.Point26_6) {
	s.pen = point{float64(p.X), float64(p.Y)}.through(s.toPixels)
}

func (s *stroker) Line(p fixed.Point26_6) {
	from := s.pen
	s.Start(p)
	s.edges = s.appendEdge(s.edges, from, s.pen)
}

// stroke returns the boundary of e's stroke along p.
func (m *meter) stroke(e *element, p *path, f frame) []edge {
	whole := f.viewport.diagonal()
	width := m.resolve(e, "stroke-width", cmp.Or(m.inherited(e, "stroke-width"), "1"), whole)
	if width <= 0 || m.err != nil {
		return nil
	}
	if v := m.own(e, "vector-effect"); v != "" && v != "none" {
		m.refuse("vector-effect", v)
	}
	grid := min(gridPerPixel*p.scale, 2*gridLongest/width)
	m.reaches("pixels across a stroked path in an SVG", p.bounds.size().norm()*p.scale, wire.MaxSVGStroke)
	m.reaches("pixels in the width of an SVG's stroke", width*p.scale, wire.MaxSVGStrokeWidth)
	s := &stroker{meter: m, join: rasterx.Miter, toPixels: f.matrix.Translate(p.bounds.min.x, p.bounds.min.y).Scale(1/grid, 1/grid)}
	switch m.inherited(e, "stroke-linejoin") {
	case "round":
		s.join = rasterx.Round
	case "bevel":
		s.join = rasterx.Bevel
	}
	ends := rasterx.ButtCap
	switch m.inherited(e, "stroke-linecap") {
	case "round":
		ends = rasterx.RoundCap
	case "square":
		ends = rasterx.SquareCap
	}
	limit := m.resolve(e, "stroke-miterlimit", cmp.Or(m.inherited(e, "stroke-miterlimit"), "4"), 0)
	dashes, offset := m.dashes(e, whole, grid)
	s.dasher.Scanner = s
	s.dasher.SetStroke(fixed.Int26_6(width*grid+0.5), fixed.Int26_6(64*min(max(limit, 1), 1000)), ends, nil, nil, s.join, dashes, offset)
	for _, c := range p.contours {
		if m.work(len(dashes)) && c.vertices != nil {
			s.follow(onGrid(c, p.bounds.min, grid))
		}
	}
	return s.edges
}

// dashes returns e's pattern and its offset, in the library's unit of 64 grid steps.
func (m *meter) dashes(e *element, whole, grid float64) (dashes []float64, offset float64) {
	list, period := m.inherited(e, "stroke-dasharray"), 0.0
	for v := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r <= ' ' }) {
		if v == "none" || !m.hold(2*bytesPerNumber) {
			return nil, 0
		}
		n := m.resolve(e, "stroke-dasharray", v, whole)
		if !(n >= 0) {
			return nil, 0
		}
		n = math.Round(min(n*grid, gridReach)) / 64
		dashes, period = append(dashes, n), period+n
	}
	if period == 0 {
		return nil, 0
	}
	if e.attrs["pathLength"] != "" {
		m.fail(unsupported("pathLength on a dashed stroke"))
	}
	period *= float64(1 + len(dashes)%2)
	offset = m.resolve(e, "stroke-dashoffset", m.inherited(e, "stroke-dashoffset"), whole) * grid / 64
	offset = math.Mod(math.Mod(offset, period)+period, period)
	if !(offset < 2*gridReach/64) {
		m.fail(unsupported("a dash offset far into a vast pattern"))
	}
	return dashes, offset
}

// onGrid moves c onto the grid, without its shortest lines. If it is closed it
// ends where it starts.
func onGrid(c contour, origin point, grid float64) contour {
	kept := make([]vertex, 0, len(c.vertices)+1)
	for _, v := range c.vertices {
		v.point = v.minus(origin).times(grid)
		if n := len(kept); n == 0 || v.minus(kept[n-1].point).norm() >= gridShortest {
			kept = append(kept, v)
		} else {
			kept[n-1].smooth = kept[n-1].smooth && v.smooth
		}
	}
	if n := len(kept); c.closed && n > 1 {
		if kept[n-1].minus(kept[0].point).norm() < gridShortest {
			kept = kept[:n-1]
		}
		kept = append(kept, kept[0])
	}
	return contour{kept, c.closed && len(kept) > 2}
}

func (s *stroker) follow(c contour) {
	v := c.vertices
	s.dasher.Start(rounded(v[0].point))
	if len(v) == 1 { // a dot, which only caps make visible
		s.dasher.Line(rounded(v[0].point))
	}
	for i := 1; i < len(v); i++ {
		from, along := v[i-1], v[i].minus(v[i-1].point)
		s.setJoin(from.smooth)
		if i > 1 {
			s.roundReversal(from, from.minus(v[i-2].point), along)
		} else if c.closed {
			s.roundReversal(from, from.minus(v[len(v)-2].point), along)
		}
		n := math.Ceil(along.norm() / gridLongest)
		for j := 1.0; j <= n && s.work(64+len(s.dasher.Dashes)+s.dashesIn(along.norm()/n)); j++ {
			s.dasher.Line(rounded(from.towards(v[i].point, j/n)))
			s.dasher.JoinMode, s.dasher.JoinGap = rasterx.Bevel, rasterx.FlatGap
		}
	}
	s.setJoin(false)
	s.dasher.Stop(c.closed)
}

// dashesIn returns the steps that dashing a line takes, since nothing interrupts it.
func (s *stroker) dashesIn(length float64) int {
	period := 0
	for _, d := range s.dasher.Dashes {
		period += int(d)
	}
	return 64 * len(s.dasher.Dashes) * int(length) / max(period, 1)
}

func (s *stroker) setJoin(smooth bool) {
	s.dasher.JoinMode, s.dasher.JoinGap = s.join, rasterx.FlatGap
	if smooth || s.join == rasterx.Round {
		s.dasher.JoinMode, s.dasher.JoinGap = rasterx.Round, rasterx.RoundGap
	}
}

// roundReversal adds the round join that the library omits where a path doubles back.
func (s *stroker) roundReversal(v vertex, in, out point) {
	if s.dasher.JoinMode == rasterx.Round && len(s.dasher.Dashes) == 0 && math.Abs(in.cross(out)) < -in.dot(out)/256 {
		dot := s.dasher.Stroker
		dot.CapL, dot.CapT = rasterx.RoundCap, rasterx.RoundCap
		dot.Start(rounded(v.point))
		dot.Line(rounded(v.point))
		dot.Stop(false)
	}
}

func rounded(p point) fixed.Point26_6 {
	return fixed.Point26_6{X: fixed.Int26_6(math.Round(p.x)), Y: fixed.Int26_6(math.Round(p.y))}
}
