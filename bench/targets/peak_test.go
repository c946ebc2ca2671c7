package targets

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"strings"
	"sync"
	"testing"

	"github.com/prometheus/procfs"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// mistake is what each of several apps does at once. It returns what the app holds.
type mistake struct {
	name string
	apps int
	run  func(c *client.Conn, app int) any
}

// The target: under each mistake, the server's peak stays within its budget and 256 MiB, and a new
// app can then draw text in a window.
func BenchmarkPeakMemory(b *testing.B) {
	const budget = 64 << 20
	for _, m := range mistakes() {
		b.Run(m.name, func(b *testing.B) {
			connect := serve(b, "--budget", fmt.Sprint(budget))
			held := make([]any, m.apps)
			var apps sync.WaitGroup
			for i := range held {
				c := connect()
				apps.Go(func() {
					held[i] = m.run(c, i)
					_ = c.Finish() // most are refused
				})
			}
			apps.Wait()
			c := connect()
			win := check.Must(c.NewWindow(client.WindowOptions{Size: image.Pt(800, 600)}))
			check.Next[client.FrameEvent](b, win).Canvas.DrawText("Hello", client.TextOptions{})
			check.OK(b, win.Present())
			check.OK(b, c.Finish())
			peak := float64(check.Must(check.Must(procfs.NewProc(check.Must(c.Stats()).Process.PID)).NewStatus()).VmHWM)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(peak/(1<<20), "peak-MiB")
			b.ReportMetric(peak/(budget+256<<20), "peak/allowed")
			b.Cleanup(func() { clear(held) })
		})
	}
}

func mistakes() []mistake {
	photo := sync.OnceValue(func() []byte { return flatJPEG(2400, 1500) })
	large := sync.OnceValue(func() []byte { return flatJPEG(4000, 3000) })
	return []mistake{
		{"idle", 0, nil},
		{"dashes", 4, drawing(dashes)},
		{"dashes-32-apps", 32, drawing(dashes)},
		{"blurs", 4, drawing(func(cv *client.Canvas) {
			for i := range 40 {
				cv.Shadow(client.Circle(client.Pt(512, 512), float32(300+i)), client.ShadowOptions{Blur: 200})
			}
		})},
		{"huge-text", 8, drawing(func(cv *client.Canvas) {
			for i := range 400 {
				cv.DrawText("@#%&", client.TextOptions{Size: float32(600 + i)})
			}
		})},
		{"long-text", 8, drawing(func(cv *client.Canvas) {
			for i := range 8 {
				cv.DrawText(fmt.Sprint(i, strings.Repeat("a b ", 16000)), client.TextOptions{Size: 3, Width: 1000})
			}
		})},
		{"paths", 4, hugePath},
		{"replays", 8, replays},
		{"200-photos", 1, func(c *client.Conn, app int) any { return load(c, photo(), app, 200) }},
		{"12-megapixels", 4, func(c *client.Conn, app int) any { return load(c, large(), app, 3) }},
		{"svg", 8, func(c *client.Conn, app int) any {
			return load(c, []byte(`<svg xmlns="http://www.w3.org/2000/svg" width="99" height="99"><path d="M0 0`+strings.Repeat("h1v1", 500_000)+`"/></svg>`), app, 1)
		}},
		{"scenes", 2, millionNodes},
		{"texture-leaks", 2, leakTextures},
		{"tiny-leaks", 2, func(c *client.Conn, _ int) any {
			return leak(200_000, func(int) (*client.Buffer, error) { return c.NewEmptyBuffer(4, client.BufferOptions{}) })
		}},
		{"path-leaks", 2, leakPaths},
		{"everything", 6, func(c *client.Conn, app int) any {
			return []func(*client.Conn, int) any{leakTextures, leakPaths, drawing(dashes)}[app%3](c, app)
		}},
	}
}

func drawing(draw func(*client.Canvas)) func(*client.Conn, int) any {
	return func(c *client.Conn, _ int) any {
		target := check.Target(c, 1024, 1024)
		draw(target.Canvas())
		return target
	}
}

func dashes(cv *client.Canvas) {
	cv.Stroke(client.Circle(client.Pt(512, 512), 500), client.StrokeOptions{Width: 4, Dashes: []float32{0.001}})
}

func zigzag(points, seed int) *client.Path {
	var p client.Path
	for i := range points {
		p.LineTo(client.Pt(float32(i*7919%1000), float32((i+seed)%1009)))
	}
	return &p
}

func hugePath(c *client.Conn, app int) any {
	path := check.Must(c.StorePath(zigzag(1<<21, app)))
	return [2]any{path, drawing(func(cv *client.Canvas) { cv.Stroke(path, client.StrokeOptions{}) })(c, app)}
}

func replays(c *client.Conn, app int) any {
	list := check.Must(c.Record(func(cv *client.Canvas) { cv.FillRect(client.XYWH(0, 0, 1, 1), color.White) }))
	for range 30 {
		inner := list
		list = check.Must(c.Record(func(cv *client.Canvas) {
			cv.DrawList(inner)
			cv.DrawList(inner)
		}))
	}
	return drawing(func(cv *client.Canvas) { cv.DrawList(list) })(c, app)
}

func flatJPEG(w, h int) []byte {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, image.NewYCbCr(image.Rect(0, 0, w, h), image.YCbCrSubsampleRatio420), nil)
	return file.Bytes()
}

// load loads files that differ only in the white space after their ends.
func load(c *client.Conn, file []byte, app, count int) any {
	var sources []client.Source
	for i := range count {
		sources = append(sources, client.Reader("file", bytes.NewReader(append(bytes.Clone(file), strings.Repeat(" ", app*count+i)...))))
	}
	textures, _ := c.LoadTextures(sources, client.TextureOptions{Private: true})
	return textures
}

func millionNodes(c *client.Conn, app int) any {
	s := check.Must(c.NewScene())
	for i := range 1_000_000 {
		s.Root().Add().SetTransform(client.Translate(float32(i), float32(app)))
	}
	_ = s.Commit()
	return s
}

func leak[T any](count int, create func(i int) (T, error)) (held []T) {
	for i := range count {
		made, _ := create(i)
		held = append(held, made)
	}
	return held
}

func leakTextures(c *client.Conn, app int) any {
	return leak(80, func(i int) (*client.Texture, error) {
		return c.NewTexture(check.Noise(app*100+i, 1024, 512), client.TextureOptions{})
	})
}

func leakPaths(c *client.Conn, app int) any {
	return leak(400, func(i int) (*client.StoredPath, error) { return c.StorePath(zigzag(20_000+i, app)) })
}
