package main

import (
	"fmt"
	"image/color"
	"strings"

	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/bench/internal/work"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

// burst measures the memory that a server keeps after 16 apps load it heavily and exit. The cache is off, since it
// keeps content on purpose.
func burst(r *harness.Harness) {
	c := harness.Comparison{Name: "what the server keeps of its rise", Peer: "the rise:", Unit: "MiB", Target: harness.Target{AtMost: 0.1}}
	for range r.FewRounds() {
		r.Scope(func() {
			meter, server := measure.StartVRAM(r.Context()), r.Serve("--cache", "0")
			pids := []int{server.PID}
			mebibytes := func(m measure.Memory) float64 {
				if r.Software {
					return float64(m.Total()) / (1 << 20)
				}
				return float64(m.Total()+meter.Read(r.Context(), pids, 1).Bytes) / (1 << 20)
			}
			r.Scope(func() { drawHeavyFrames(r, r.Connect(server.Socket), 0, 1) }) // This warm-up excludes one-time costs.
			before := mebibytes(r.Settled(pids...))
			r.Scope(func() {
				for app := range r.Count(2, 16, 16) {
					drawHeavyFrames(r, r.Connect(server.Socket), 1+app, r.Count(2, 32, 32))
				}
				c.Theirs = append(c.Theirs, mebibytes(check.Must(measure.Processes(pids)))-before)
			})
			c.Ours = append(c.Ours, mebibytes(r.Settled(pids...))-before)
		})
	}
	r.Report(c)
}

// drawHeavyFrames makes frames, each with a new MiB of texture, a new paragraph and a new shape, and 10,000 sprites.
func drawHeavyFrames(r *harness.Harness, c *client.Conn, app, frames int) {
	canvas, font, sprites := work.Target(r, c).Canvas(), work.Font(r, c), work.Specks(4).Sprites(r, c)
	for i := range frames {
		n := app*frames + i
		picture := check.Texture(c, check.Noise(n, 512, 512))
		r.Cleanup(picture.Release)
		canvas.Clear(color.White)
		canvas.DrawImage(picture, client.ImageOptions{})
		canvas.DrawText(strings.Repeat(fmt.Sprint("frame ", n, " "), 200), client.TextOptions{Font: font, Size: 10 + float32(n)/64, Width: work.FrameWidth})
		canvas.Stroke(client.XYWH(9, 9, 200+float32(n), 500).Rounded(90), client.StrokeOptions{Width: 3})
		canvas.DrawImages(sprites)
	}
	check.OK(r, c.Finish())
}
