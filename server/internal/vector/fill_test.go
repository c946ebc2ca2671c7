package vector

import (
	"image"
	"math"
	"slices"
	"testing"

	xvector "golang.org/x/image/vector"
	"pgregory.net/rapid"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func TestAreas(t *testing.T) {
	line, ring := polyline(20.3, 30.1, 80.3, 110.1), Path{}.circle(100.2, 100.7, 60)
	for _, c := range []struct {
		name  string
		path  Path
		style *Style
		want  float64
	}{
		{"disc", ring, &Style{}, math.Pi * 3600},
		{"open triangle", polyline(1, 1, 101, 1, 30, 51), &Style{}, 2500},
		{"parabola", Path{}.move(0, 0).quad(75, 150, 150, 0), &Style{}, 7500},
		{"blurred disc", ring, blurred(3), math.Pi * 3600},
		{"ring", ring, plain(10), math.Pi * 1200},
		{"ring wider than its circle", Path{}.circle(100, 100, 8), plain(120), math.Pi * 68 * 68},
		{"half a ring", ring, plain(10, 6*math.Pi), math.Pi * 600},
		{"quarter of a tight ring", Path{}.move(110, 100).cubic(110, 105.519, 105.519, 110, 100, 110), plain(140), math.Pi / 4 * (80*80 + 60*60)},
		{"butt", line, plain(40), 4000},
		{"round", line, round(40), 4000 + math.Pi*400},
		{"square", line, stroked(20, protocol.CapSquare, 0), 2400},
		{"square dot", Path{}.move(50.5, 50.5).close(), stroked(20, protocol.CapSquare, 0), 400},
		{"miters", Path{}.rect(50.5, 50.5, 150.5, 150.5), plain(20), 8000},
		{"bevels", Path{}.rect(50.5, 50.5, 150.5, 150.5), plain(20).limit(1.4), 7800},
	} {
		if got := area(picture(t, c.path, c.style, identity, image.Rect(0, 0, 200, 200))); math.Abs(got-c.want) > 0.002*c.want {
			t.Errorf("%s: the area is %.1f, want %.1f", c.name, got, c.want)
		}
	}
}

// The other rasteriser sums signed areas, which is exact for a polygon that does not cross itself.
func TestAgreesWithImageVector(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const side = 120
		radii := rapid.SliceOfN(rapid.Float64Range(1, 70), 4, 40).Draw(t, "radii")
		var xy []float64
		for i, r := range radii {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(radii)))
			xy = append(xy, 60.25+r*cos, 60+r*sin)
		}
		p := polyline(xy...)
		z := xvector.NewRasterizer(600, side) // so wide that it works in floating point
		z.MoveTo(p.Points[0].X, p.Points[0].Y)
		for _, q := range p.Points[1:] {
			z.LineTo(q.X, q.Y)
		}
		z.ClosePath()
		want := image.NewAlpha(z.Bounds())
		z.Draw(want, want.Rect, image.Opaque, image.Point{})
		alike(t, picture(t, p, &Style{}, identity, image.Rect(0, 0, side, side)), (*image.Gray)(want), 2)
	})
}

// scanned fills a polygon by measuring many lines across each row.
func scanned(p Path, evenOdd bool, side int) *image.Gray {
	const lines = 128
	sums := make([]float64, side*side)
	var edges []edge
	for sub := range p.subpaths {
		for i, a := range sub.Points {
			edges = append(edges, edge{vecOf(a), vecOf(sub.Points[(i+1)%len(sub.Points)])})
		}
	}
	for i := range side * lines {
		y := (float64(i) + 0.5) / lines
		var hits []vec // x and direction
		for _, e := range edges {
			if a, b := e.from, e.to; (a.y < y) != (b.y < y) {
				hits = append(hits, vec{a.x + (y-a.y)*(b.x-a.x)/(b.y-a.y), math.Copysign(1, b.y-a.y)})
			}
		}
		slices.SortFunc(hits, func(a, b vec) int { return int(1e9 * (a.x - b.x)) })
		winding := 0
		for j, h := range hits {
			winding += int(h.y)
			if winding&1 != 0 || winding != 0 && !evenOdd {
				for x := math.Floor(h.x); x < min(hits[j+1].x, float64(side)); x++ {
					sums[i/lines*side+int(x)] += (min(x+1, hits[j+1].x) - max(x, h.x)) / lines
				}
			}
		}
	}
	return drawn(image.Rect(0, 0, side, side), func(x, y float64) float64 { return sums[int(y)*side+int(x)] })
}

func TestTrueWinding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		side := rapid.SampledFrom([]int{2, 6, 10}).Draw(t, "side")
		p, s := anyPath(t, side, wire.VerbLine), &Style{}
		s.EvenOdd = rapid.Uint8Range(0, 1).Draw(t, "rule")
		levels := 3
		if len(p.Points) > maxExact {
			levels = 20
		}
		alike(t, picture(t, p, s, identity, image.Rect(0, 0, side, side)), scanned(p, s.EvenOdd == 1, side), levels)
	})
}

func TestOverlapsLeaveNoMarks(t *testing.T) {
	clip := image.Rect(0, 0, 100, 100)
	whole := Path{}.rect(10.3, 10.5, 90.5, 90.7)
	want := picture(t, whole, &Style{}, identity, clip)
	for name, p := range map[string]Path{
		"twice":     Path{}.rect(10.3, 10.5, 90.5, 90.7).rect(10.3, 10.5, 90.5, 90.7),
		"abutting":  Path{}.rect(10.3, 10.5, 50.5, 90.7).rect(50.5, 10.5, 90.5, 90.7),
		"opposed":   Path{}.rect(10.3, 10.5, 90.5, 40.5).rect(90.5, 40.5, 10.3, 90.7),
		"triangles": polyline(10.3, 10.5, 90.5, 10.5, 90.5, 90.7).move(10.3, 10.5).lines(10.3, 90.7, 90.5, 90.7),
	} {
		t.Run(name, func(t *testing.T) { alike(t, picture(t, p, &Style{}, identity, clip), want, 1) })
	}
}

func TestNearlyLevelEdgesAreSmooth(t *testing.T) {
	clip := image.Rect(0, 0, 255, 1)
	want := drawn(clip, func(x, _ float64) float64 { return x / 255 })
	twice := polyline(0, 0, 255, 0, 255, 1).move(0, 0).lines(255, 0, 255, 1)
	alike(t, picture(t, twice, &Style{}, identity, clip), want, 1)
}
