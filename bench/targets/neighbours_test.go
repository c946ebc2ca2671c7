package targets

import (
	"bufio"
	"context"
	"fmt"
	"image"
	"image/color"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/bench/internal/work"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

// floodVariable makes this program a client that floods the server with one kind of work.
const floodVariable = "GPUSRV_BENCH_FLOOD"

func TestMain(m *testing.M) {
	if kind := os.Getenv(floodVariable); kind != "" {
		c := check.Must(client.Dial(context.Background(), client.Options{Name: kind}))
		step := floodOf(c, kind)
		step()
		fmt.Println(c.Finish())
		for c.Err() == nil {
			step()
		}
		return
	}
	m.Run()
}

// floodOf returns a step of work that never waits for its result.
func floodOf(c *client.Conn, kind string) func() {
	large := check.Noise(1, 4096, 4096)
	switch kind {
	case "uploads":
		return func() {
			large.Pix[0]++ // so that it is not found stored; the private one is not hashed at all
			check.Texture(c, large).Release()
			check.Must(c.NewTexture(large, client.TextureOptions{Private: true, Mipmaps: true})).Release()
		}
	case "new-sizes": // for which the driver must allocate each time
		return func() {
			large.Rect.Max.Y = 3500 + (large.Rect.Max.Y+1)%500
			check.Must(c.NewTexture(large, client.TextureOptions{Private: true})).Release()
		}
	case "compute":
		a := check.Must(client.NewArray[float32](c, client.Dims{scaled(c, 4096, 16384), 8192}, client.ArrayOptions{}))
		square := check.Must(client.NewArray[float32](c, client.Dims{scaled(c, 512, 4096), scaled(c, 512, 4096)}, client.ArrayOptions{}))
		return func() {
			_ = a.Assign(a.Expr().Sin().Offset(1)) // the connection's error ends the flood
			_ = a.Flip(1)
			check.Must(square.MatMul(square)).Release()
		}
	}
	canvas, picture := check.Target(c, 1920, 1080).Canvas(), check.Texture(c, check.Noise(2, 512, 512))
	if kind == "frames" { // so small that what it has sent when it is stopped is soon done
		return func() { canvas.DrawImage(picture, client.ImageOptions{Size: client.Pt(4, 4)}) }
	}
	if kind == "text" {
		words := strings.Repeat("flood of words ", 4000)
		return func() { canvas.DrawText(fmt.Sprint(time.Now(), words), client.TextOptions{Width: 1920, Size: 9}) }
	}
	return func() {
		for i := range 1000 {
			canvas.Transform(client.Rotate(float64(i%7)/40)).DrawImage(picture, client.ImageOptions{Size: client.Pt(1920, 1080)})
			for j := range 10 {
				canvas.DrawImage(picture, client.ImageOptions{At: client.Pt(float32(i), float32(20*j)), Size: client.Pt(16, 16)})
			}
		}
	}
}

// flood starts a process that does, and returns once it is under way.
func flood(b *testing.B, socket, kind string) *exec.Cmd {
	cmd := exec.Command(check.Must(os.Executable()))
	cmd.Env = append(os.Environ(), floodVariable+"="+kind, "GPUSRV_SOCKET="+socket)
	out := bufio.NewReader(check.Must(cmd.StdoutPipe()))
	e2e.Start(b, cmd)
	check.Equal(b, "the flood's first step", check.Must(out.ReadString('\n')), "<nil>\n")
	return cmd
}

// interactive is an application that draws a page of icons, boxes and changing text at 60 Hz.
type interactive struct {
	b      *testing.B
	conn   *client.Conn
	socket string
	canvas *client.Canvas
	icons  []*client.Texture
	drawn  int
}

func newInteractive(b *testing.B) *interactive {
	a := &interactive{b: b, socket: e2e.Socket(b)}
	e2e.Serve(b, e2e.Binaries(b), a.socket)
	a.conn = check.Must(client.Dial(b.Context(), client.Options{Socket: a.socket}))
	b.Cleanup(func() { _ = a.conn.Close() })
	a.canvas = check.Target(a.conn, work.FrameWidth, work.FrameHeight).Canvas()
	for i := range 60 {
		a.icons = append(a.icons, check.Texture(a.conn, check.Noise(i, 32, 32)))
	}
	a.frames(30)
	b.ReportMetric(0, "ns/op")
	return a
}

// frames returns the time from the start of each until it is finished.
func (a *interactive) frames(n int) (times []time.Duration) {
	refresh := time.NewTicker(time.Second / 60)
	defer refresh.Stop()
	for range n {
		<-refresh.C
		times = append(times, harness.Timed(func() {
			a.canvas.Clear(color.White)
			for i, icon := range a.icons {
				at := image.Pt(i%4*200, i/4*40)
				box := client.XYWH(float32(at.X), float32(at.Y), 196, 38)
				a.canvas.Fill(box.Rounded(6), client.FillOptions{Color: color.Gray{Y: 0xe0}})
				a.canvas.DrawImage(icon, client.ImageOptions{At: box.Inset(3).Min})
				a.canvas.DrawText(fmt.Sprint("Document ", i), client.TextOptions{At: client.Pt(box.Min.X+40, box.Min.Y+10), Size: 14})
			}
			a.drawn++
			a.canvas.DrawText(fmt.Sprint(a.drawn), client.TextOptions{})
			check.OK(a.b, a.conn.Finish())
		}))
	}
	return times
}

// leave kills neighbours, and waits until the server is done with them.
func (a *interactive) leave(neighbours ...*exec.Cmd) {
	for _, n := range neighbours {
		check.OK(a.b, n.Process.Kill())
	}
	check.Stats(a.b, a.conn, func(s client.Stats) bool { return s.Totals.Clients == 1 })
	time.Sleep(time.Second)
}

// awaitQuiet returns once the server has done all that it has been sent.
func (a *interactive) awaitQuiet() {
	check.Stats(a.b, a.conn, func(s client.Stats) bool {
		time.Sleep(time.Second)
		return check.Must(a.conn.Stats()).Counters == s.Counters
	})
}

func percentile(times []time.Duration, p int) float64 {
	return slices.Sorted(slices.Values(times))[(len(times)-1)*p/100].Seconds() * 1000
}

// The target: beside one flooding client, the 99th percentile of a frame's time is at most a
// 60 Hz frame more than alone.
func BenchmarkBesideAFlood(b *testing.B) {
	for _, kind := range []string{"draws", "uploads", "compute", "text", "new-sizes"} {
		b.Run(kind, func(b *testing.B) {
			a := newInteractive(b)
			var alone, beside []time.Duration
			for range 2 {
				alone = append(alone, a.frames(200)...)
				neighbour := flood(b, a.socket, kind)
				beside = append(beside, a.frames(300)...)
				a.leave(neighbour)
			}
			b.ReportMetric(percentile(alone, 99), "alone-p99-ms")
			b.ReportMetric(percentile(beside, 50), "beside-p50-ms")
			b.ReportMetric(percentile(beside, 100), "beside-worst-ms")
			b.ReportMetric((percentile(beside, 99)-percentile(alone, 99))*60/1000, "p99-frames-more")
		})
	}
}

// The target: beside 12 clients that were stopped in the middle of their work, a frame takes
// at most 1.1 times as long as alone.
func BenchmarkBesideFrozenClients(b *testing.B) {
	a := newInteractive(b)
	var alone, beside []time.Duration
	for range 3 {
		alone = append(alone, a.frames(200)...)
		var frozen []*exec.Cmd
		for i := range 12 {
			frozen = append(frozen, flood(b, a.socket, [...]string{"uploads", "frames"}[i%2]))
			time.Sleep(time.Duration(3*i) * time.Millisecond)
			check.OK(b, frozen[i].Process.Signal(syscall.SIGSTOP))
		}
		a.awaitQuiet()
		beside = append(beside, a.frames(200)...)
		a.leave(frozen...)
	}
	b.ReportMetric(percentile(alone, 50), "alone-ms")
	b.ReportMetric(percentile(beside, 50)/percentile(alone, 50), "frozen/alone")
}

// Two clients flood, one with quads that cost a hundred times the other's. Each should get
// half of what it gets alone.
func BenchmarkFairShares(b *testing.B) {
	connect := serve(b)
	var steps [2]func()
	for i, side := range [...]float32{600, 60} {
		c := connect()
		canvas, picture, n := check.Target(c, work.FrameWidth, work.FrameHeight).Canvas(), check.Texture(c, check.Noise(i, 256, 256)), scaled(c, 20*(1+9*i), 4000*(1+9*i))
		steps[i] = func() {
			for range n {
				canvas.DrawImage(picture, client.ImageOptions{Size: client.Pt(side, side)})
			}
			check.OK(b, c.Finish())
		}
	}
	rate := func(step func()) float64 {
		n, start := 0.0, time.Now()
		for ; time.Since(start) < 3*time.Second; n++ {
			step()
		}
		return n / time.Since(start).Seconds()
	}
	large, small, shared := rate(steps[0]), rate(steps[1]), make(chan float64)
	go func() { shared <- rate(steps[0]) }()
	b.ReportMetric(rate(steps[1])/small, "small/alone")
	b.ReportMetric(<-shared/large, "large/alone")
	b.ReportMetric(0, "ns/op")
}
