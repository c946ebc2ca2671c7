package check

import (
	"image"
	"image/color"
)

// Shade is a premultiplied colour, from 0 to 1.
type Shade [4]float64

// ShadeOf converts a colour.
func ShadeOf(c color.Color) Shade {
	r, g, b, a := c.RGBA()
	return Shade{float64(r), float64(g), float64(b), float64(a)}.Times(1.0 / 0xffff)
}

// Times scales every channel by k.
func (s Shade) Times(k float64) Shade { return Shade{s[0] * k, s[1] * k, s[2] * k, s[3] * k} }

// Plus adds two colours.
func (s Shade) Plus(o Shade) Shade { return Shade{s[0] + o[0], s[1] + o[1], s[2] + o[2], s[3] + o[3]} }

// Over composites s over another colour.
func (s Shade) Over(under Shade) Shade { return s.Plus(under.Times(1 - s[3])) }

// Towards interpolates from s, where t is 0, to o, where t is 1.
func (s Shade) Towards(o Shade, t float64) Shade { return s.Times(1 - t).Plus(o.Times(t)) }

// Computed is the picture of a formula, which is given the middle of each pixel.
func Computed(w, h int, at func(x, y float64) Shade) *image.RGBA {
	m := image.NewRGBA(image.Rect(0, 0, w, h))
	for i := range w * h {
		for channel, v := range at(float64(i%w)+0.5, float64(i/w)+0.5) {
			m.Pix[4*i+channel] = uint8(min(max(v, 0), 1)*255 + 0.5)
		}
	}
	return m
}

// Region says whether a point is in a shape.
type Region func(x, y float64) bool

// Share is how much of the pixel around a point is in r, counted on a grid.
func (r Region) Share(x, y float64) float64 {
	const grid = 16
	inside := 0
	for i := range grid * grid {
		if r(x+(float64(i%grid)+0.5)/grid-0.5, y+(float64(i/grid)+0.5)/grid-0.5) {
			inside++
		}
	}
	return float64(inside) / (grid * grid)
}

// EdgeSlack allows for that grid, and for the straight lines that stand for a curve.
const EdgeSlack = 20

// Silhouette is r in black, on a picture 40 pixels high.
func (r Region) Silhouette(width int) *image.RGBA {
	return Computed(width, 40, func(x, y float64) Shade { return Shade{3: r.Share(x, y)} })
}

// Disc returns the inside of a circle.
func Disc(cx, cy, radius float64) Region {
	return func(x, y float64) bool { return (x-cx)*(x-cx)+(y-cy)*(y-cy) < radius*radius }
}

// Box returns the inside of a rectangle.
func Box(x0, y0, x1, y1 float64) Region {
	return func(x, y float64) bool { return x0 <= x && x < x1 && y0 <= y && y < y1 }
}
