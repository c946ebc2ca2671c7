package render_test

import (
	"image"
	"math"

	"github.com/gpusrv/gpusrv/client"
)

// bilinear is m at a position in texels, clamped to its bounds.
func bilinear(m *image.RGBA, x, y float64) (c [4]float64) {
	r := m.Rect
	x = min(max(x-0.5, float64(r.Min.X)), float64(r.Max.X-1))
	y = min(max(y-0.5, float64(r.Min.Y)), float64(r.Max.Y-1))
	for _, tx := range []float64{math.Floor(x), math.Floor(x) + 1} {
		for _, ty := range []float64{math.Floor(y), math.Floor(y) + 1} {
			if weight := (1 - math.Abs(x-tx)) * (1 - math.Abs(y-ty)); weight > 0 {
				for i := range c {
					c[i] += weight * float64(m.Pix[m.PixOffset(int(tx), int(ty))+i])
				}
			}
		}
	}
	return c
}

// paintImage is the canvas's DrawImage by arithmetic: back leads from dst's pixels
// to src's texels. Coverage is counted on a grid of points in each pixel.
func paintImage(dst, src *image.RGBA, back client.Transform, opacity float64) {
	const grid = 16
	size := src.Rect.Size()
	for y := range dst.Rect.Dy() {
		for x := range dst.Rect.Dx() {
			inside := 0
			for i := range grid * grid {
				p := back.Apply(client.Pt(float32(x)+(float32(i%grid)+0.5)/grid, float32(y)+(float32(i/grid)+0.5)/grid))
				if p.X >= 0 && p.Y >= 0 && p.X < float32(size.X) && p.Y < float32(size.Y) {
					inside++
				}
			}
			p := back.Apply(client.Pt(float32(x)+0.5, float32(y)+0.5))
			c, share := bilinear(src, float64(p.X)+float64(src.Rect.Min.X), float64(p.Y)+float64(src.Rect.Min.Y)), opacity*float64(inside)/grid/grid
			for i, old := range dst.Pix[dst.PixOffset(x, y):][:4] {
				dst.Pix[dst.PixOffset(x, y)+i] = uint8(c[i]*share + float64(old)*(1-c[3]/255*share) + 0.5)
			}
		}
	}
}
