package targets

import (
	"image"
	"image/color"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/bench/internal/work"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// The target: a sample a second costs an application under 1% of its frame rate. That is less than
// runs differ by, so samples are taken back to back, and the time that each adds to the frames is
// given as a part of a second. With a list, the viewer also reads a page of one client's resources.
func BenchmarkWatching(b *testing.B) {
	for name, fill := range map[string]func(*testing.B, func() *client.Conn) (change func()){
		"alone": func(*testing.B, func() *client.Conn) func() { return func() {} },
		"16x1000": func(b *testing.B, connect func() *client.Conn) func() {
			for app := range 16 {
				c := connect()
				for i := range 1000 { // half are shared by all
					b.Cleanup(check.Texture(c, check.Noise(i+i%2*app*1000, 16, 16)).Release)
				}
				check.OK(b, c.Finish())
			}
			return func() {}
		},
		"scene": func(b *testing.B, connect func() *client.Conn) func() {
			return newGrove(b, connect(), 100000, 10).change(b, rand.New(rand.NewPCG(1, 2)))
		},
	} {
		b.Run(name, func(b *testing.B) {
			connect := serve(b)
			change, c, viewer := fill(b, connect), connect(), connect()
			target := check.Target(c, work.FrameWidth, work.FrameHeight)
			defer target.Release()
			frame := func() {
				change()
				target.Canvas().Clear(color.White)
				target.Canvas().FillRect(client.XYWH(0, 0, 300, 300), color.Black)
				check.OK(b, c.Finish())
			}
			sample := func() { check.Must(viewer.Stats()) }
			list := func() { check.Must(viewer.Resources(check.Must(viewer.Stats()).Clients[0].ID, 0, 0)) }
			t := race(b, 15, harness.Repeated(100, frame, func() {}), lostTo(sample, frame), lostTo(list, frame))
			b.ReportMetric(t[0], "frame-µs")
			b.ReportMetric(t[1]/1e4, "%-lost")
			b.ReportMetric(t[2]/1e4, "%-lost-with-list")
		})
	}
}

// lostTo gives the time that frames lose to each look.
func lostTo(look, frame func()) harness.Side {
	const looks = 30
	return func() time.Duration {
		done, frames := make(chan struct{}, 1), 0
		go func() {
			for range looks {
				look()
			}
			done <- struct{}{}
		}()
		watched := harness.Timed(func() {
			for ; frames == 0 || len(done) == 0; frames++ {
				frame()
			}
		})
		return (watched - harness.Repeated(frames, frame, func() {})()*time.Duration(frames)) / looks
	}
}

// The target: when 1 GiB is allocated, the server's figure and the kernel's or the driver's rise
// by the same amount, to within 5%.
func BenchmarkAgreement(b *testing.B) {
	const side, each, count = 1024, 4 << 20, 256
	for name, allocate := range map[string]func(c *client.Conn, i int) (release func()){
		"textures": func(c *client.Conn, i int) func() { return check.Texture(c, check.Noise(i, side, side)).Release },
		"arrays": func(c *client.Conn, i int) func() {
			return check.Must(client.NewArrayOf(c, nil, check.Bytes(i, each), client.ArrayOptions{})).Release
		},
		"targets": func(c *client.Conn, _ int) func() {
			return check.Must(c.NewTarget(image.Pt(side, side), client.TargetOptions{})).Release
		},
	} {
		b.Run(name, func(b *testing.B) {
			c := serve(b, "--budget", "2GiB", "--quota", "2GiB")()
			settled := func() client.Stats {
				check.OK(b, c.Finish())
				time.Sleep(2 * time.Second) // upload buffers go back
				return check.Must(c.Stats())
			}
			before := settled().Driver
			if before == nil {
				b.Skip("neither the kernel nor the driver gives a figure")
			}
			for i := range count {
				defer allocate(c, i)()
			}
			after := settled().Driver
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(after.AccountedBytes-before.AccountedBytes)/(1<<30), "our-GiB")
			b.ReportMetric(float64(after.Bytes-before.Bytes)/float64(after.AccountedBytes-before.AccountedBytes), after.Source+"/ours")
			b.ReportMetric(float64(before.Bytes)/(1<<20), "idle-MiB")
		})
	}
}
