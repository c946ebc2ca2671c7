package vector

import (
	"image"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// With round caps and joins, a stroke is all that is within its radius of the path.
func TestRoundStrokesAreWithinTheirRadius(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := anyPath(t, 24, allVerbs...)
		radius := rapid.SampledFrom([]float64{1, 2.5, 8, 20, 400}).Draw(t, "radius")
		var chords []edge
		for sub := range p.subpaths {
			for s := range sub.segments {
				n := 24.0
				if s.straight {
					n = 1
				}
				for i := 0.0; i < n; i++ {
					chords = append(chords, edge{s.curve.at(i / n), s.curve.at((i + 1) / n)})
				}
			}
		}
		corner := image.Pt(rapid.IntRange(-8, 16).Draw(t, "x"), rapid.IntRange(-1, 1).Draw(t, "y")*int(radius)+4)
		got := picture(t, p, round(float32(2*radius)), identity, image.Rect(0, 0, 16, 16).Add(corner))
		for i, v := range got.Pix {
			at, nearest := vec{float64(corner.X+i%16) + 0.5, float64(corner.Y+i/16) + 0.5}, math.Inf(1)
			for _, c := range chords {
				d := c.to.sub(c.from)
				along := max(0, min(1, at.sub(c.from).dot(d)/(d.dot(d)+1e-30)))
				nearest = min(nearest, c.from.lerp(c.to, along).sub(at).length())
			}
			if inside := radius - nearest; inside > 0.8 && v != 255 || inside < -0.8 && v != 0 || inside > 0.1 && v < 100 {
				t.Fatalf("the pixel at %v is %.2f inside, but is %d", at, inside, v)
			}
		}
	})
}

func TestCuspsAreRound(t *testing.T) {
	cusp := Path{}.move(20, 80).cubic(80, 16, 20, 16, 80, 80) // its tip is (50, 32)
	clip := image.Rect(30, 10, 70, 32)
	alike(t, picture(t, cusp, plain(16), identity, clip), picture(t, Path{}.circle(50, 32, 8), &Style{}, identity, clip), 16)
}

func TestThinStrokesAreFaintButWhole(t *testing.T) {
	for _, width := range []float32{0.5, 0.1, 1e-3, 1e-30} {
		for _, slope := range []float64{0, 0.01, 0.7} {
			for x := range 20 {
				column := picture(t, polyline(-9, 5.01, 91, 5.01+100*slope), plain(width), identity, image.Rect(x, 0, x+1, 40))
				if got, want := area(column), max(float64(width), hairline)*math.Hypot(1, slope); math.Abs(got-want) > 2.0/255 {
					t.Fatalf("width %g, slope %g: column %d holds %.3f, want %.3f", width, slope, x, got, want)
				}
			}
		}
	}
}

func TestDenseStrokesLookTheSame(t *testing.T) {
	clip := image.Rect(0, 0, 40, 90)
	for _, m := range []wire.Matrix{identity, {1, 0, 0, -1, 0, 90}} {
		for _, s := range []*Style{round(1.5), round(5), plain(1)} {
			p := chart(densePoints-1, 36, 90, 60)
			want := picture(t, p, s, m, clip)
			p = p.move(0, 0)
			got := picture(t, p, s, m, clip)
			alike(t, got, want, 40)
			if a, b := area(got), area(want); math.Abs(a-b) > 0.002*b {
				t.Errorf("the area is %.1f, want %.1f", a, b)
			}
			alike(t, picture(t, p, s, m, image.Rect(11, 7, 23, 50)), got, 1)
		}
	}
}
