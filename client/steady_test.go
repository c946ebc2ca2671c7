//go:build !race

package client_test

import (
	"image"
	"image/color"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// steadyDrawings are frames that show what they have shown before, by each way of drawing.
func steadyDrawings(t *testing.T, c *client.Conn) map[string]func(*client.Canvas) {
	icon := check.Texture(c, check.Noise(1, 16, 16))
	t.Cleanup(icon.Release)
	sprites := make([]client.Sprite, 10_000)
	for i := range sprites {
		sprites[i] = client.Sprite{Texture: icon, ImageOptions: client.ImageOptions{At: client.Pt(float32(i%300), float32(i/8))}}
	}
	// Putting a value in an interface is the application's own allocation, so these are made once.
	var ink color.Color = color.RGBA{0x20, 0x40, 0x80, 0xff}
	var tick client.Path
	tick.MoveTo(client.Pt(2, 8))
	tick.QuadTo(client.Pt(6, 14), client.Pt(14, 2))
	var fade client.Paint = client.LinearGradient{To: client.Pt(30, 9), Stops: []client.Stop{{Color: ink}, {Offset: 1, Color: color.White}}}
	controls := func(cv *client.Canvas) {
		cv.Clear(ink)
		for i := range 4 {
			row, box := cv.Transform(client.Translate(0, float32(10*i))), client.XYWH(float32(i), 0, 30, 9)
			row.Shadow(box.Rounded(3), client.ShadowOptions{Blur: 2})
			row.Fill(box.Rounded(3), client.FillOptions{Paint: fade})
			row.FillRect(box, ink)
			row.Opacity(0.5).Stroke(&tick, client.StrokeOptions{Color: ink, Width: 2})
			row.DrawImage(icon, client.ImageOptions{})
			row.Clip(box).DrawText("Documents", client.TextOptions{Size: 8, Color: ink})
		}
	}
	list := check.Must(c.Record(controls))
	t.Cleanup(list.Release)
	scene := check.Must(c.NewScene())
	t.Cleanup(scene.Release)
	scene.Root().Add().SetList(list)
	check.OK(t, scene.Commit())
	pipeline := check.Covering(t, c, "uniform vec4 tint; out vec4 colour; void main() { colour = tint; }")
	glyphs := []client.Glyph{{ID: 40}, {ID: 41, Pos: client.Pt(9, 0)}, {ID: 40, Pos: client.Pt(18, 0)}}
	return map[string]func(*client.Canvas){
		"sprites":      func(cv *client.Canvas) { cv.DrawImages(sprites) },
		"controls":     controls,
		"glyphs":       func(cv *client.Canvas) { cv.DrawGlyphs(glyphs, client.TextOptions{At: client.Pt(0, 20)}) },
		"display list": func(cv *client.Canvas) { cv.DrawList(list) },
		"scene":        func(cv *client.Canvas) { cv.DrawScene(scene) },
		"pass": func(cv *client.Canvas) {
			cv.Render(client.PassOptions{}, func(p *client.Pass) {
				p.SetPipeline(pipeline)
				p.SetFloats("tint", 0, 1, 0, 1)
				p.Draw(client.DrawOptions{Count: 3})
			})
		},
	}
}

// The server is in this process, so its allocations count too. The race detector makes pools
// forget, and so make test runs this without it.
func TestASteadyFrameAllocatesNothing(t *testing.T) {
	c := gpusrvtest.Connect(t)
	target := check.Target(c, 40, 40)
	defer target.Release()
	win := check.Must(c.NewWindow(client.WindowOptions{Size: image.Pt(40, 40)}))
	defer win.Close()
	for name, draw := range steadyDrawings(t, c) {
		cv := target.Canvas()
		inTarget := func() {
			draw(cv)
			check.OK(t, c.Finish())
		}
		inWindow := func() {
			win.RequestFrame()
			for event := range win.Events() {
				if frame, ok := event.(client.FrameEvent); ok {
					draw(frame.Canvas)
					check.OK(t, win.Present())
					break
				}
			}
		}
		for where, frame := range map[string]func(){"a target": inTarget, "a window": inWindow} {
			for range 8 {
				frame()
			}
			if n := testing.AllocsPerRun(20, frame); n != 0 {
				t.Errorf("%s in %s: %v allocations a frame", name, where, n)
			}
		}
	}
}

func BenchmarkSync(b *testing.B) {
	c := gpusrvtest.Connect(b)
	for b.Loop() {
		_ = c.Sync()
	}
}
