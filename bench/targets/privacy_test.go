package targets

import (
	"image"
	"image/color"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// The target: work takes as long when another app has just done the same as when none has.
// Each guess is made on a new connection, and the two secrets swap roles in each round, so that their
// own costs cancel.
func BenchmarkGuess(b *testing.B) {
	page, secrets := check.Noise(1, 512, 512), [2]string{"hunter2 QXZ", "Klmop73 WVY"}
	pixels := func(secret string) *image.RGBA {
		m := check.Filled(64, 64, color.White)
		copy(m.Pix, secret)
		return m
	}
	for name, use := range map[string]func(c *client.Conn, own *client.Texture, secret string) (release func()){
		"measure": func(c *client.Conn, _ *client.Texture, secret string) func() {
			check.Must(c.MeasureText(secret, client.TextOptions{}))
			return func() {}
		},
		"draw": func(_ *client.Conn, own *client.Texture, secret string) func() {
			own.Canvas().DrawText(secret, client.TextOptions{})
			return func() {}
		},
		"upload": func(c *client.Conn, _ *client.Texture, secret string) func() {
			return check.Texture(c, pixels(secret)).Release
		},
		"patch": func(_ *client.Conn, own *client.Texture, secret string) func() {
			check.OK(b, own.Write(image.Point{}, pixels(secret)))
			return func() {}
		},
	} {
		b.Run(name, func(b *testing.B) {
			const rounds = 200
			connect := serve(b)
			app := func(secret string) (took time.Duration, leave func()) {
				c := connect()
				own := check.Texture(c, page)
				own.Canvas().DrawText(".", client.TextOptions{})
				check.OK(b, c.Finish())
				start := time.Now()
				release := use(c, own, secret)
				check.OK(b, c.Finish())
				return time.Since(start), func() {
					release()
					own.Release()
					check.OK(b, c.Close())
				}
			}
			watcher := connect()
			defer check.Texture(watcher, page).Release()
			var right, wrong harness.Samples
			for round := range rounds {
				for i := range secrets {
					check.Must(watcher.GC())
					_, victimLeaves := app(secrets[(round+i)%2])
					took, spyLeaves := app(secrets[round%2])
					if i == 0 {
						right = append(right, took.Seconds())
					} else {
						wrong = append(wrong, took.Seconds())
					}
					spyLeaves()
					victimLeaves()
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(1e6*wrong.Median(), "wrong-µs")
			b.ReportMetric(right.Median()/wrong.Median(), "right/wrong")
		})
	}
}
