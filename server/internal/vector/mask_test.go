package vector

import (
	"errors"
	"image"
	"math"
	"reflect"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func TestMasksAreSparse(t *testing.T) {
	card := Path{}.rounded(50.5, 50.5, 850.5, 650.5, 12)
	for _, c := range []struct {
		name          string
		path          Path
		style         *Style
		pieces, bytes int
	}{
		{"icon", Path{}.circle(32, 32, 30), round(4), 1, 64 * 64},
		{"card", card, &Style{}, 16, 64 << 10},
		{"border", card, plain(1), 20, 48 << 10},
		{"pill", Path{}.rounded(0, 0, 800, 600, 100), &Style{}, 40, 40 << 10},
		{"shadow", card, blurred(12), 24, 256 << 10},
		{"disc", Path{}.circle(0, 0, 4000), &Style{}, 900, 700 << 10},
	} {
		if m := tessellate(t, c.path, c.style, identity, everywhere); len(m.Pieces) > c.pieces || m.bytes() > c.bytes {
			t.Errorf("%s: %d pieces and %d bytes, want at most %d and %d", c.name, len(m.Pieces), m.bytes(), c.pieces, c.bytes)
		}
	}
}

func TestAlignedRectanglesAreOneSolidPiece(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		at, size := rapid.Int32Range(-999, 999), rapid.Int32Range(1, 1500)
		want := Piece{X: at.Draw(t, "x"), Y: at.Draw(t, "y"), W: size.Draw(t, "w"), H: size.Draw(t, "h"), Sheet: solid}
		p := Path{}.rect(float64(want.X), float64(want.Y), float64(want.X+want.W), float64(want.Y+want.H))
		if m := tessellate(t, p, &Style{}, identity, everywhere); !slices.Equal(m.Pieces, []Piece{want}) || len(m.Sheets) > 0 {
			t.Fatalf("got %+v, want %+v", m.Pieces, want)
		}
	})
}

func TestClipChangesNoPixel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, s, m := anyPath(t, 100, allVerbs...), anyStyle(t), anyMatrix(t)
		whole := picture(t, p, s, m, image.Rect(-20, -20, 120, 120))
		for range 3 {
			at := rapid.IntRange(-20, 120)
			clip := image.Rect(at.Draw(t, "x0"), at.Draw(t, "y0"), at.Draw(t, "x1"), at.Draw(t, "y1"))
			if !clip.Empty() {
				alike(t, picture(t, p, s, m, clip), whole, 1)
			}
		}
	})
}

func TestBoundsHoldTheShape(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, s, m := anyPath(t, 20, allVerbs...), anyStyle(t), anyMatrix(t)
		s.Width, s.Blur = min(s.Width, 12), 0
		lo, hi := p.Extent()
		reach := Bounds(lo, hi, s, m)
		// Tessellate clips to the bounds itself, so this goes beneath it.
		if got := new(scratch).tessellate(p, s, affineOf(m), reach.Inset(-20)).Bounds; !got.In(reach) {
			t.Fatalf("%v is not in %v", got, reach)
		}
	})
}

func TestConcurrentCallsAgree(t *testing.T) {
	list := scenes()
	var want []*Mask
	for _, c := range list {
		want = append(want, tessellate(t, c.path, c.style, c.m, everywhere))
	}
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for i, c := range slices.Backward(list) {
				if got, err := new(Meter).Tessellate(c.path, c.style, c.m, everywhere); err != nil || !reflect.DeepEqual(got, want[i]) {
					t.Errorf("%s differs; the error is %v", c.name, err)
				}
			}
		})
	}
	group.Wait()
}

func TestHugeShapesAreCulled(t *testing.T) {
	const far = 1 << 30
	clip := image.Rect(-100, -50, 100, 50)
	vast := wire.Matrix{far, 0, 0, far}
	all := func(_, _ float64) float64 { return 1 }
	below := func(_, y float64) float64 { return y + 0.5 }
	for _, c := range []struct {
		scene
		want func(x, y float64) float64
	}{
		{scene{"triangle", polyline(-far, -far, far, far, -far, far), &Style{}, vast}, func(x, y float64) float64 { return y - x + 0.5 }},
		{scene{"disc", Path{}.circle(0, far/2, far/2), &Style{}, identity}, below},
		{scene{"vast disc", Path{}.circle(0, far/2, far/2), &Style{}, vast}, below},
		{scene{"dashed ring", Path{}.circle(0, far/2, far/2), plain(20, 5, 0), identity}, func(_, y float64) float64 { return 10.5 - math.Abs(y) }},
		{scene{"dashes", polyline(-1e9, 0, 1e9, 0), plain(100, 6, 4), identity}, func(x, _ float64) float64 { return 6.5 - math.Mod(x+100, 10) }},
		{scene{"wide dashes", polyline(-1e9, 0, 1e9, 0), plain(1e9, 6, 4), identity}, func(x, _ float64) float64 { return 6.5 - math.Mod(x+100, 10) }},
		{scene{"wide line", polyline(-500, 5e8, 500, 5e8), round(1e9), identity}, below},
		{scene{"wide dot", polyline(0, 5e8, 0, 5e8), round(1e9), identity}, below},
		{scene{"wide ring", Path{}.circle(0, 0, 30), plain(1e9), identity}, all},
		{scene{"wide curve", Path{}.move(-far, 0).quad(0, far/4, far, 0), round(1e9), vast}, all},
		{scene{"shadow", Path{}.circle(0, 0, far), blurred(100), vast}, all},
	} {
		t.Run(c.name, func(t *testing.T) {
			alike(t, picture(t, c.path, c.style, c.m, clip), drawn(clip, c.want), 12)
			var w scratch
			w.tessellate(c.path, c.style, affineOf(c.m), clip)
			if w.budget.work > wire.MaxShapeSteps/200 {
				t.Errorf("it takes %d steps", w.budget.work)
			}
		})
	}
}

func TestExtremeNumbersDoNotPanic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.SampledFrom([]float32{0, 1, 1e-45, 1e-20, 1e-4, 0.5, 7, 1e5, 1 << 30})
		signed := func() float32 { return size.Draw(t, "size") * float32(1-2*rapid.IntRange(0, 1).Draw(t, "sign")) }
		p, s := anyPath(t, 4, allVerbs...), anyStyle(t)
		for i := range p.Points {
			p.Points[i] = wire.Point{X: signed(), Y: signed()}
		}
		s.Width, s.MiterLimit, s.Blur, s.DashOffset = size.Draw(t, "width"), size.Draw(t, "limit"), s.Blur*size.Draw(t, "blur")/9, signed()
		m := affineOf(wire.Matrix{signed(), signed(), signed(), signed(), signed(), signed()})
		if m.det() != 0 {
			short(1<<17).tessellate(p, s, m, image.Rect(-8, -8, 8, 8))
		}
	})
}

// short returns scratch with only some steps left.
func short(steps int64) *scratch {
	return &scratch{budget: budget{work: wire.MaxShapeSteps - steps}}
}

func TestLimits(t *testing.T) {
	refused := func(limit string, err error) {
		t.Helper()
		if e, ok := errors.AsType[*protocol.Error](err); !ok || e.Code != protocol.CodeLimit || e.Limit != limit {
			t.Errorf("got %v, want the limit on %s", err, limit)
		}
	}
	_, err := new(Meter).Tessellate(Path{}.rect(0, 0, 1e6, 1), &Style{}, identity, image.Rect(0, 0, 1e6, 1))
	refused(limitSide, err)
	for _, s := range []*Style{plain(1, 1e-30), blurred(300), round(900)} {
		w := short(1 << 16)
		if w.tessellate(Path{}.circle(0, 0, 1000), s, affineOf(identity), image.Rect(-2000, -2000, 2000, 2000)) != nil {
			t.Errorf("%+v: got a mask", s)
		}
		refused(limitWork, w.budget.err)
	}
}
