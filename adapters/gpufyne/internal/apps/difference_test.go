package apps

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

// alike compares two pictures square by square, but for a part that it ignores. It
// forgives anti-aliasing, and a position that is rounded the other way.
func alike(stock, ours *image.RGBA, ignore image.Rectangle) error {
	if stock.Rect != ours.Rect {
		return fmt.Errorf("the window measures %v, and stock's %v", ours.Rect.Size(), stock.Rect.Size())
	}
	stock, ours = soften(stock), soften(ours)
	for _, r := range []rule{
		{side: 10, tolerance: 20, distance: shapeDistance}, // a wrong letter
		{side: 32, tolerance: 6, distance: colourDistance}, // a faint fill
	} {
		if worst, where := r.worst(stock, ours, ignore); worst > r.tolerance {
			return fmt.Errorf("%v differs from stock's by %d in 255", where, worst)
		}
	}
	return nil
}

// soften blurs over 3×3 pixels, since stock Fyne squeezes some lines of text by one,
// which leaves their letters at any fraction of it.
func soften(m *image.RGBA) *image.RGBA { return blur(blur(m, 4), m.Stride) }

// blur averages each byte with those a step to either side.
//
//go:norace
func blur(m *image.RGBA, step int) *image.RGBA {
	soft := image.NewRGBA(m.Rect)
	for i := step; i < len(m.Pix)-step; i++ {
		soft.Pix[i] = uint8((int(m.Pix[i-step]) + int(m.Pix[i]) + int(m.Pix[i+step])) / 3)
	}
	return soft
}

// A rule holds all squares of a size, which overlap by half, to a tolerance in 255ths.
type rule struct {
	side, tolerance int
	distance        func(a, b *image.RGBA, square image.Rectangle) int
}

func (r rule) worst(a, b *image.RGBA, ignore image.Rectangle) (worst int, where image.Rectangle) {
	inner := a.Rect.Inset(2) // leaves room to shift
	for y := inner.Min.Y; y+r.side <= inner.Max.Y; y += r.side / 2 {
		for x := inner.Min.X; x+r.side <= inner.Max.X; x += r.side / 2 {
			square := image.Rect(x, y, x+r.side, y+r.side)
			if square.Overlaps(ignore) || same(a, b, square) {
				continue
			}
			if d := r.distance(a, b, square); d > worst {
				worst, where = d, square
			}
		}
	}
	return worst, where
}

// shapeDistance is the mean difference between pixels, at the shift that fits best:
// up to two pixels along, over which a long line drifts, and one up or down.
func shapeDistance(a, b *image.RGBA, square image.Rectangle) int {
	best := 255
	for i := range 15 {
		_, apart := meanDifferences(a, b, square, image.Pt(i%5-2, i/5-1))
		best = min(best, apart)
	}
	return best
}

// colourDistance is the difference between mean colours.
func colourDistance(a, b *image.RGBA, square image.Rectangle) int {
	net, _ := meanDifferences(a, b, square, image.Point{})
	return net
}

// meanDifferences gives the worst channel's, with their signs and without.
//
//go:norace
func meanDifferences(a, b *image.RGBA, square image.Rectangle, shift image.Point) (net, apart int) {
	var signed, absolute [4]int
	for y := square.Min.Y; y < square.Max.Y; y++ {
		other := b.Pix[b.PixOffset(square.Min.X+shift.X, y+shift.Y):]
		for i, v := range a.Pix[a.PixOffset(square.Min.X, y):][:4*square.Dx()] {
			d := int(v) - int(other[i])
			signed[i&3] += d
			absolute[i&3] += max(d, -d)
		}
	}
	for i := range signed {
		net, apart = max(net, signed[i], -signed[i]), max(apart, absolute[i])
	}
	area := square.Dx() * square.Dy()
	return net / area, apart / area
}

func TestAlikeSeesSmallFaults(t *testing.T) {
	label := func(text string, x int, background uint8) *image.RGBA {
		m := image.NewRGBA(image.Rect(0, 0, 100, 50))
		draw.Draw(m, m.Rect, image.NewUniform(color.Gray{background}), image.Point{}, draw.Src)
		(&font.Drawer{Dst: m, Src: image.White, Face: basicfont.Face7x13, Dot: fixed.P(x, 30)}).DrawString(text)
		return m
	}
	for name, c := range map[string]struct {
		picture *image.RGBA
		alike   bool
	}{
		"moved by one":   {label("item 0.3", 21, 23), true},
		"moved by four":  {label("item 0.3", 24, 23), false},
		"another digit":  {label("item 0.4", 20, 23), false},
		"a field's fill": {label("item 0.3", 20, 32), false},
	} {
		if err := alike(label("item 0.3", 20, 23), c.picture, image.Rectangle{}); (err == nil) != c.alike {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
