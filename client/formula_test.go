package client_test

import (
	"image"
	"image/color"
	"math"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// shade is a premultiplied colour, from 0 to 1.
type shade [4]float64

func shadeOf(c color.Color) shade {
	r, g, b, a := c.RGBA()
	return shade{float64(r), float64(g), float64(b), float64(a)}.times(1.0 / 0xffff)
}

func (s shade) times(k float64) shade { return shade{s[0] * k, s[1] * k, s[2] * k, s[3] * k} }

func (s shade) plus(o shade) shade { return shade{s[0] + o[0], s[1] + o[1], s[2] + o[2], s[3] + o[3]} }

func (s shade) over(under shade) shade { return s.plus(under.times(1 - s[3])) }

func (s shade) towards(o shade, t float64) shade { return s.times(1 - t).plus(o.times(t)) }

// computed is the picture of a formula, which is given the middle of each pixel.
func computed(w, h int, at func(x, y float64) shade) *image.RGBA {
	m := image.NewRGBA(image.Rect(0, 0, w, h))
	for i := range w * h {
		for channel, v := range at(float64(i%w)+0.5, float64(i/w)+0.5) {
			m.Pix[4*i+channel] = uint8(min(max(v, 0), 1)*255 + 0.5)
		}
	}
	return m
}

// region says whether a point is in a shape.
type region func(x, y float64) bool

// share is how much of the pixel around a point is in r, counted on a grid.
func (r region) share(x, y float64) float64 {
	const grid = 16
	inside := 0
	for i := range grid * grid {
		if r(x+(float64(i%grid)+0.5)/grid-0.5, y+(float64(i/grid)+0.5)/grid-0.5) {
			inside++
		}
	}
	return float64(inside) / (grid * grid)
}

// edgeSlack allows for that grid, and for the straight lines that stand for a curve.
const edgeSlack = 20

// silhouette is r in black, on a picture 40 pixels high.
func (r region) silhouette(width int) *image.RGBA {
	return computed(width, 40, func(x, y float64) shade { return shade{3: r.share(x, y)} })
}

func disc(cx, cy, radius float64) region {
	return func(x, y float64) bool { return (x-cx)*(x-cx)+(y-cy)*(y-cy) < radius*radius }
}

func box(x0, y0, x1, y1 float64) region {
	return func(x, y float64) bool { return x0 <= x && x < x1 && y0 <= y && y < y1 }
}

// sketch draws on a new, transparent target.
func sketch(t *testing.T, c *client.Conn, w, h int, draw func(*client.Canvas)) *client.Texture {
	target := check.Target(c, w, h)
	t.Cleanup(target.Release)
	draw(target.Canvas())
	return target
}

func polygon(points ...client.Point) *client.Path {
	var p client.Path
	for _, to := range points {
		p.LineTo(to)
	}
	p.Close()
	return &p
}

// ring is a circle of n straight lines.
func ring(cx, cy, radius float64, n int) *client.Path {
	points := make([]client.Point, n)
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(n))
		points[i] = client.Pt(float32(cx+radius*cos), float32(cy+radius*sin))
	}
	return polygon(points...)
}
