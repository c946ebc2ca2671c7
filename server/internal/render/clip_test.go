package render_test

import (
	"image/color"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestShapeClipsNestAndApplyToEverything(t *testing.T) {
	c := gpusrvtest.Connect(t)
	lens := check.Computed(64, 48, func(x, y float64) check.Shade {
		return check.Shade{3: check.Disc(24, 24, 20).Share(x, y) * check.Disc(40, 24, 20).Share(x, y) * check.Box(0, 10, 64, 48).Share(x, y)}
	})
	text := client.TextOptions{Font: check.GoFont(t, c), Size: 40, Color: check.Red}
	picture := check.Texture(c, check.Noise(1, 64, 48))
	defer picture.Release()
	for name, draw := range map[string]func(*client.Canvas){
		"clear": func(cv *client.Canvas) { cv.Clear(color.NRGBA{0xff, 0, 0, 0x80}) },
		"text":  func(cv *client.Canvas) { cv.DrawText("WM", text) },
		"image": func(cv *client.Canvas) { cv.DrawImage(picture, client.ImageOptions{}) },
		"layer": func(cv *client.Canvas) {
			cv.Layer(client.LayerOptions{}, func(cv *client.Canvas) {
				cv.Clear(check.White) // its edge would show round the red, were each draw clipped
				cv.FillRect(client.XYWH(0, 0, 64, 48), check.Red)
			})
		},
		"blended layer": func(cv *client.Canvas) {
			cv.Layer(client.LayerOptions{Blend: client.BlendReplace}, func(cv *client.Canvas) { cv.DrawText("WM", text) })
		},
	} {
		t.Run(name, func(t *testing.T) {
			unclipped := check.Must(check.Drawn(t, c, 64, 48, func(cv *client.Canvas) {
				cv.Clear(check.Blue)
				draw(cv)
			}).Image())
			got := check.Drawn(t, c, 64, 48, func(cv *client.Canvas) {
				cv.Clear(check.Blue)
				left := cv.ClipShape(client.Circle(client.Pt(24, 24), 20)).Clip(client.XYWH(0, 10, 64, 48))
				draw(left.Transform(client.Translate(16, 0)).ClipShape(client.Circle(client.Pt(24, 24), 20)).Transform(client.Translate(-16, 0)))
			})
			check.Shows(t, got, check.Computed(64, 48, func(x, y float64) check.Shade {
				return check.ShadeOf(check.Blue).Towards(check.ShadeOf(unclipped.At(int(x), int(y))), check.ShadeOf(lens.At(int(x), int(y)))[3])
			}), check.EdgeSlack)
		})
	}
}

func TestAShapeClipBelongsToItsCanvasAlone(t *testing.T) {
	got := check.Drawn(t, gpusrvtest.Connect(t), 12, 4, func(cv *client.Canvas) {
		p := check.Polygon(client.Pt(0, 0), client.Pt(8, 0), client.Pt(8, 4), client.Pt(0, 4))
		outer := cv.ClipShape(p)
		p.Reset()
		left, right := outer.ClipShape(client.XYWH(0, 0, 2, 4)), outer.ClipShape(client.XYWH(6, 0, 6, 4))
		cv.Clear(check.White)
		right.Clear(check.Red)
		outer.FillRect(client.XYWH(0, 0, 6, 4), check.Blue)
		left.Clear(check.Red)
		outer.ClipShape(p).Clear(nil)
	})
	check.Shows(t, got, check.Computed(12, 4, func(x, _ float64) check.Shade {
		return check.ShadeOf([]color.Color{check.Red, check.Blue, check.Blue, check.Red, check.White, check.White}[int(x)/2])
	}), 0)
}
