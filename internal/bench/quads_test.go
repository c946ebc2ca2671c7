package bench

import (
	"image"
	"image/color"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/check"
)

const (
	frameWidth, frameHeight = 800, 600
	iconSide, iconsAcross   = 16, 16
)

// quad is a rectangle of the frame, and the part of the baseline's atlas that it shows.
type quad struct{ x, y, w, h, u, v, du, dv float32 }

func quadOf(on, part image.Rectangle) quad {
	return quad{
		float32(on.Min.X), float32(on.Min.Y), float32(on.Dx()), float32(on.Dy()),
		float32(part.Min.X), float32(part.Min.Y), float32(part.Dx()), float32(part.Dy()),
	}
}

// The target: at least 0.8 of the plain program's rate. Both sides build and send
// all 10,000 quads for every frame. The baseline is the faster of two programs.
func BenchmarkQuads(b *testing.B) {
	for _, tc := range []struct {
		name   string
		side   int
		filter int32
	}{{"unscaled", iconSide, gl.NEAREST}, {"scaled", 12, gl.LINEAR}} {
		b.Run(tc.name, func(b *testing.B) {
			c, atlas := serve(b)(), check.Noise(1, iconSide*iconsAcross, iconSide*iconsAcross)
			var icons []*client.Texture
			for i := range iconsAcross * iconsAcross {
				corner := image.Pt(i%iconsAcross, i/iconsAcross).Mul(iconSide)
				icons = append(icons, check.Texture(c, atlas.SubImage(image.Rect(0, 0, iconSide, iconSide).Add(corner))))
			}
			for _, icon := range icons {
				b.Cleanup(icon.Release)
			}
			random, quads, sprites := rand.New(rand.NewPCG(1, 2)), make([]quad, 10_000), make([]client.Sprite, 10_000)
			for i := range quads {
				icon := random.IntN(len(icons))
				at, corner := image.Pt(random.IntN(frameWidth-iconSide), random.IntN(frameHeight-iconSide)), image.Pt(icon%iconsAcross, icon/iconsAcross).Mul(iconSide)
				q := quadOf(image.Rect(0, 0, tc.side, tc.side).Add(at), image.Rect(0, 0, iconSide, iconSide).Add(corner))
				quads[i] = q
				sprites[i] = client.Sprite{Texture: icons[icon], ImageOptions: client.ImageOptions{At: client.Pt(q.x, q.y), Size: client.Pt(q.w, q.h)}}
			}

			plain, read := plainQuads(b, atlas, quads, tc.filter)
			target, finish := check.Target(c, frameWidth, frameHeight), finisher(b, c)
			defer target.Release()
			canvas := target.Canvas()
			batched := func() {
				canvas.Clear(color.White)
				canvas.DrawImages(sprites)
			}
			single := func() {
				canvas.Clear(color.White)
				for i := range sprites {
					canvas.DrawImage(sprites[i].Texture, sprites[i].ImageOptions)
				}
			}
			waiting := func(frame, finish func()) func() { return func() { frame(); finish() } }
			n := scaled(c, 8, 400)
			t := race(b, 7,
				repeated(n, plain[0], gl.Finish), repeated(n, plain[1], gl.Finish), repeated(n, batched, finish), repeated(n, single, finish),
				repeated(n, waiting(plain[0], gl.Finish), gl.Finish), repeated(n, waiting(plain[1], gl.Finish), gl.Finish),
				repeated(n, waiting(batched, finish), finish))
			check.Shows(b, target, read(), 3)
			b.ReportMetric(min(t[0], t[1]), "plain-µs/frame")
			b.ReportMetric(min(t[0], t[1])/t[2], "rate/plain")
			b.ReportMetric(min(t[0], t[1])/t[3], "rate/plain(DrawImage)")
			b.ReportMetric(min(t[4], t[5])/t[6], "rate/plain(Finish-each)")
		})
	}
}
