package targets

import (
	"image"
	"image/color"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

const largeSide = 4096

func somewhere(random *rand.Rand) image.Point {
	return image.Pt(random.IntN(largeSide-16), random.IntN(largeSide-16))
}

// The targets, for the first 16×16 write to a shared 4096² texture, through
// Finish: at most 2 times a private write's time, and at least 100 times faster
// than a whole copy (10 on a real GPU); at most 512 KiB of new memory, or 1 MiB
// with mipmaps, here at the worst of the places tried.
func BenchmarkFirstWrite(b *testing.B) {
	picture, patch := check.Noise(1, largeSide, largeSide), check.Noise(2, 16, 16)
	for _, name := range []string{"plain", "mipmaps"} {
		b.Run(name, func(b *testing.B) {
			opts, random := client.TextureOptions{Mipmaps: name == "mipmaps"}, rand.New(rand.NewPCG(1, 2))
			write := func(c *client.Conn, t *client.Texture, at image.Point) time.Duration {
				check.OK(b, c.Finish())
				return harness.Timed(func() {
					check.OK(b, t.Write(at, patch))
					check.OK(b, c.Finish())
				})
			}
			// Each round writes to a fresh holder of what another connection holds too.
			var grown int64
			shared := func(connect func() *client.Conn, measure bool) harness.Side {
				other, c := connect(), connect()
				b.Cleanup(check.Must(other.NewTexture(picture, opts)).Release)
				original := check.Must(c.NewTexture(picture, opts))
				check.OK(b, other.Finish())
				if measure {
					screen := check.Target(c, 1, 1)
					defer screen.Release()
					for i := range 50 {
						t, at := check.Must(original.Clone()), somewhere(random)
						if i == 0 {
							at = image.Pt(2016-8, 2016-8) // where four tiles meet, in six levels
						}
						check.Must(c.GC())
						before := check.Must(c.Stats()).Totals.PhysicalBytes
						write(c, t, at)
						screen.Canvas().DrawImage(t, client.ImageOptions{Size: client.Pt(1, 1)})
						grown = max(grown, check.Must(c.Stats()).Totals.PhysicalBytes-before)
						t.Release()
					}
				}
				return func() time.Duration {
					t := check.Must(original.Clone())
					took := write(c, t, somewhere(random))
					t.Release()
					check.OK(b, c.Finish())
					return took
				}
			}
			connect := serve(b)
			c, privately := connect(), opts
			privately.Private = true
			private := check.Must(c.NewTexture(picture, privately))
			t := race(b, 501, func() time.Duration { return write(c, private, somewhere(random)) }, shared(connect, true))
			whole := race(b, 11, shared(serve(b, "--cow=whole"), false))
			b.ReportMetric(t[1], "µs")
			b.ReportMetric(t[1]/t[0], "time/private")
			b.ReportMetric(whole[0]/t[1], "whole/tile")
			b.ReportMetric(float64(grown)/1024, "new-KiB")
		})
	}
}

// The targets: a shared texture draws in the time of a private one, and with 1%
// of its tiles patched, here each somewhere else, in at most 1.1 times that.
func BenchmarkDrawShared(b *testing.B) {
	connect := serve(b)
	c, picture := connect(), check.Noise(1, largeSide, largeSide)
	defer check.Texture(connect(), picture).Release()
	private := check.Must(c.NewTexture(picture, client.TextureOptions{Private: true}))
	shared, patched := check.Texture(c, picture), check.Texture(c, picture)
	const across = 65 // tiles, 63 texels apart
	for _, tile := range rand.New(rand.NewPCG(1, 2)).Perm(across * across)[:(across*across+99)/100] {
		check.OK(b, patched.Write(image.Pt(tile%across*63+20, tile/across*63+20), check.Noise(tile, 16, 16)))
	}
	check.Must(c.GC())
	for _, tc := range []struct {
		name string
		side int
	}{{"full-size", largeSide}, {"scaled-to-1000", 1000}} {
		b.Run(tc.name, func(b *testing.B) {
			target := check.Target(c, tc.side, tc.side)
			defer target.Release()
			draw := func(t *client.Texture) harness.Side {
				return harness.Repeated(scaled(c, 2, 200), func() {
					target.Canvas().Clear(color.White)
					target.Canvas().DrawImage(t, client.ImageOptions{Size: client.Pt(float32(tc.side), float32(tc.side))})
				}, harness.Finisher(b, c))
			}
			t := race(b, 15, draw(private), draw(shared), draw(patched))
			b.ReportMetric(t[0], "private-µs")
			b.ReportMetric(t[1]/t[0], "shared/private")
			b.ReportMetric(t[2]/t[0], "patched/private")
		})
	}
}
