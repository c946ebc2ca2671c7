package likeness

import (
	"image"
	"image/color"
	"image/draw"
	"testing"
)

func TestCheck(t *testing.T) {
	bar := func(x int, ink, paper uint8) *image.RGBA {
		m := image.NewRGBA(image.Rect(0, 0, 16, 16))
		draw.Draw(m, m.Rect, image.NewUniform(color.Gray{paper}), image.Point{}, draw.Src)
		draw.Draw(m, image.Rect(x, 2, x+1, 14), image.NewUniform(color.Gray{ink}), image.Point{}, draw.Src)
		return m
	}
	for name, c := range map[string]struct {
		other *image.RGBA
		alike bool
	}{
		"a lighter edge":     {bar(8, 60, 255), true},
		"within reach":       {bar(9, 0, 255), true},
		"out of reach":       {bar(10, 0, 255), false},
		"missing":            {bar(8, 255, 255), false},
		"another background": {bar(8, 0, 250), false},
		"another size":       {image.NewRGBA(image.Rect(0, 0, 8, 8)), false},
	} {
		own := bar(8, 0, 255)
		for _, err := range []error{Check(own, c.other, 1, 80), Check(c.other, own, 1, 80)} {
			if (err == nil) != c.alike {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}
