package vector

import (
	"image"
	"math"
	"math/rand/v2"

	"pgregory.net/rapid"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

var (
	identity   = wire.Matrix{1, 0, 0, 1, 0, 0}
	everywhere = image.Rect(-1<<17, -1<<17, 1<<17, 1<<17)
)

func (p Path) with(v wire.Verb, xy ...float64) Path {
	p.Verbs = append(p.Verbs, v)
	for i := 0; i < len(xy); i += 2 {
		p.Points = append(p.Points, wire.Point{X: float32(xy[i]), Y: float32(xy[i+1])})
	}
	return p
}

func (p Path) move(x, y float64) Path   { return p.with(wire.VerbMove, x, y) }
func (p Path) quad(xy ...float64) Path  { return p.with(wire.VerbQuad, xy...) }
func (p Path) cubic(xy ...float64) Path { return p.with(wire.VerbCubic, xy...) }
func (p Path) close() Path              { return p.with(wire.VerbClose) }

func (p Path) lines(xy ...float64) Path {
	for i := 0; i < len(xy); i += 2 {
		p = p.with(wire.VerbLine, xy[i], xy[i+1])
	}
	return p
}

func (p Path) rect(x0, y0, x1, y1 float64) Path {
	return p.move(x0, y0).lines(x1, y0, x1, y1, x0, y1).close()
}

func (p Path) rounded(x0, y0, x1, y1, r float64) Path {
	k := r * (1 - 0.5519150244) // which makes a corner's area very nearly a quarter circle's
	return p.move(x0+r, y0).
		lines(x1-r, y0).cubic(x1-k, y0, x1, y0+k, x1, y0+r).
		lines(x1, y1-r).cubic(x1, y1-k, x1-k, y1, x1-r, y1).
		lines(x0+r, y1).cubic(x0+k, y1, x0, y1-k, x0, y1-r).
		lines(x0, y0+r).cubic(x0, y0+k, x0+k, y0, x0+r, y0).close()
}

func (p Path) circle(x, y, r float64) Path { return p.rounded(x-r, y-r, x+r, y+r, r) }

func polyline(xy ...float64) Path { return Path{}.move(xy[0], xy[1]).lines(xy[2:]...) }

// chart is a wave with noise of the given height on it.
func chart(points int, w, h, noise float64) Path {
	random := rand.New(rand.NewPCG(1, 2))
	p := Path{}.move(0, h/2)
	for i := 1; i < points; i++ {
		t := float64(i) / float64(points)
		p = p.lines(t*w, h/2+math.Sin(20*t)*(h-noise)*0.45+noise*(random.Float64()-0.5))
	}
	return p
}

func stroked(width float32, c protocol.Cap, j protocol.Join, pattern ...float32) *Style {
	return &Style{wire.ShapeStyle{Width: width, Cap: c, Join: j}, pattern}
}

func plain(width float32, pattern ...float32) *Style {
	return stroked(width, protocol.CapButt, protocol.JoinMiter, pattern...)
}

func round(width float32, pattern ...float32) *Style {
	return stroked(width, protocol.CapRound, protocol.JoinRound, pattern...)
}

func blurred(sigma float32) *Style { return &Style{ShapeStyle: wire.ShapeStyle{Blur: sigma}} }
func evenOdd() *Style              { return &Style{ShapeStyle: wire.ShapeStyle{EvenOdd: 1}} }

func (s *Style) offset(by float32) *Style { s.DashOffset = by; return s }
func (s *Style) limit(to float32) *Style  { s.MiterLimit = to; return s }
func (s *Style) blur(by float32) *Style   { s.Blur = by; return s }

// anyPath draws coordinates from 0 to size, often on a coarse grid so that edges coincide.
func anyPath(t *rapid.T, size int, verbs ...wire.Verb) Path {
	unit := rapid.SampledFrom([]float64{float64(size) / 4, 1, 0.5, 0.0137}).Draw(t, "unit")
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "points"), 0))
	var p Path
	add := func(v wire.Verb) {
		xy := make([]float64, 2*pointsOf(v))
		for i := range xy {
			xy[i] = unit * float64(random.IntN(int(float64(size)/unit)+1))
		}
		p = p.with(v, xy...)
	}
	for range rapid.IntRange(1, 3).Draw(t, "subpaths") {
		add(wire.VerbMove)
		for _, v := range rapid.SliceOfN(rapid.SampledFrom(verbs), 1, 6).Draw(t, "verbs") {
			add(v)
		}
		if rapid.Bool().Draw(t, "closed") {
			add(wire.VerbClose)
		}
	}
	return p
}

var allVerbs = []wire.Verb{wire.VerbLine, wire.VerbQuad, wire.VerbCubic}

func anyStyle(t *rapid.T) *Style {
	pick := func(name string, from ...float32) float32 { return rapid.SampledFrom(from).Draw(t, name) }
	s := stroked(pick("width", 0, 0, 0.3, 1, 2, 9, 40, 700), protocol.Cap(pick("cap", 0, 1, 2)), protocol.Join(pick("join", 0, 1, 2)))
	s.EvenOdd = uint8(pick("rule", 0, 1))
	s.Pattern = rapid.SampledFrom([][]float32{nil, nil, {8}, {0, 12}, {20, 3, 1.5, 3}}).Draw(t, "pattern")
	return s.offset(pick("offset", 0, 8, -3.3)).blur(pick("blur", 0, 0, 0, 0.4, 2, 9))
}

func anyMatrix(t *rapid.T) wire.Matrix {
	return rapid.SampledFrom([]wire.Matrix{
		identity, {1, 0, 0, -1, 0.5, 100}, {0.8, 0.6, -0.6, 0.8, 20, -20}, {2, 0.1, 0.7, 0.4, -60, 10}, {0.1, 0, 0, 0.1, 40, 40},
	}).Draw(t, "matrix")
}
