package gpuplot_test

import (
	"image"
	"testing"

	"gonum.org/v1/plot/vg"
)

// tolerance is how far two pictures may differ. Anti-aliasing moves a little ink between
// neighbours, so it is the mean of each square of pixels that is compared.
type tolerance struct {
	side   int     // of the squares
	levels float64 // of 255, in any channel
}

var (
	exact  = tolerance{1, 0}
	shapes = tolerance{3, 24}
	text   = tolerance{6, 28}  // the server puts a baseline on a whole pixel
	whole  = tolerance{12, 36} // vgimg kerns too much
)

// worst returns the greatest difference between two pictures of one size, and its square's corner.
// The race detector has nothing to find here, and would slow it many times over.
//
//go:norace
func (w tolerance) worst(a, b *image.RGBA) (levels float64, at image.Point) {
	size, most := a.Rect.Size(), 0
	columns := make([]int, 4*size.X) // each the sum of the last rows' differences
	for y := range size.Y {
		for i := range columns {
			columns[i] += int(a.Pix[y*a.Stride+i]) - int(b.Pix[y*b.Stride+i])
			if old := y - w.side; old >= 0 {
				columns[i] -= int(a.Pix[old*a.Stride+i]) - int(b.Pix[old*b.Stride+i])
			}
		}
		var sums [4]int
		for i, column := range columns {
			sum := sums[i%4] + column
			if old := i - 4*w.side; old >= 0 {
				sum -= columns[old]
			}
			sums[i%4] = sum
			if max(sum, -sum) > most {
				most, at = max(sum, -sum), image.Pt(i/4+1-w.side, y+1-w.side)
			}
		}
	}
	return float64(most) / float64(w.side*w.side), at
}

func (w tolerance) check(t *testing.T, got, want *image.RGBA) {
	t.Helper()
	levels, at := w.worst(got, want)
	report := t.Logf
	if levels > w.levels {
		report = t.Errorf
	}
	report("the square of %d pixels at %v differs by %.1f levels; %v are allowed", w.side, at, levels, w.levels)
}

func TestTheTolerancesNoticeSmallFaults(t *testing.T) {
	const pixel = vg.Inch / 96
	outline := func(x, width vg.Length) *image.RGBA {
		return byVgimg(96, func(v vg.Canvas) {
			v.SetLineWidth(width)
			v.Stroke(box(x, 10, 50, 50).Path())
		})
	}
	word := func(s string, x, y vg.Length) *image.RGBA {
		return byVgimg(96, func(v vg.Canvas) { v.FillString(serif(12), pt(x, y), s) })
	}
	for fault, tc := range map[string]struct {
		within tolerance
		a, b   *image.RGBA
	}{
		"a lost quarter-point line":  {shapes, outline(10, 0.25), outline(10, 0)},
		"a line twice as wide":       {shapes, outline(10, 0.5), outline(10, 1)},
		"a line half a pixel off":    {shapes, outline(10, 1), outline(10+pixel/2, 1)},
		"a lost letter":              {text, word("Label", 9, 9), word("Labe", 9, 9)},
		"a word a pixel to the side": {text, word("Label", 9, 9), word("Label", 9+pixel, 9)},
		"a word a pixel too high":    {text, word("Label", 9, 9), word("Label", 9, 9+pixel)},
	} {
		if levels, _ := tc.within.worst(tc.a, tc.b); levels <= tc.within.levels {
			t.Errorf("%s differs by only %.1f levels", fault, levels)
		}
	}
}
