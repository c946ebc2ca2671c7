// Package likeness compares the pictures of two rasterisers, which may differ only in their antialiasing.
package likeness

import (
	"fmt"
	"image"
)

// roundingError is the largest difference between two roundings of one colour.
const roundingError = 2

// Check returns an error unless each pixel of either picture is within tolerance, of 255, of the
// range that the other has within reach pixels. Where neither has an edge they must be the same.
func Check(a, b *image.RGBA, reach, tolerance int) error {
	if a.Rect != b.Rect {
		return fmt.Errorf("one picture is %v, and the other %v", a.Rect, b.Rect)
	}
	var unlike []image.Point
	for y := a.Rect.Min.Y; y < a.Rect.Max.Y; y++ {
		for x := a.Rect.Min.X; x < a.Rect.Max.X; x++ {
			if p := image.Pt(x, y); a.RGBAAt(x, y) != b.RGBAAt(x, y) && !alike(a, b, p, reach, tolerance) {
				unlike = append(unlike, p)
			}
		}
	}
	if len(unlike) > 0 {
		p := unlike[0]
		return fmt.Errorf("the pictures differ in %d pixels, first at %v: %v and %v", len(unlike), p, a.At(p.X, p.Y), b.At(p.X, p.Y))
	}
	return nil
}

func alike(a, b *image.RGBA, p image.Point, reach, tolerance int) bool {
	for channel := range 4 {
		allowed := tolerance
		if around(a, p, channel, 1).width() <= roundingError && around(b, p, channel, 1).width() <= roundingError {
			allowed = roundingError
		}
		for _, pair := range [][2]*image.RGBA{{a, b}, {b, a}} {
			own, other := around(pair[0], p, channel, 0), around(pair[1], p, channel, reach)
			if own.low < other.low-allowed || own.high > other.high+allowed {
				return false
			}
		}
	}
	return true
}

// span is the range of one channel's values.
type span struct{ low, high int }

func (s span) width() int { return s.high - s.low }

func around(m *image.RGBA, p image.Point, channel, reach int) span {
	s, area := span{0xff, 0}, image.Rect(p.X, p.Y, p.X+1, p.Y+1).Inset(-reach).Intersect(m.Rect)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			v := int(m.Pix[m.PixOffset(x, y)+channel])
			s = span{min(s.low, v), max(s.high, v)}
		}
	}
	return s
}
