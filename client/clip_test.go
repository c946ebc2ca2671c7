package client_test

import (
	"image/color"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestShapeClipsNestAndApplyToEverything(t *testing.T) {
	c := gpusrvtest.Connect(t)
	lens := computed(64, 48, func(x, y float64) shade {
		return shade{3: disc(24, 24, 20).share(x, y) * disc(40, 24, 20).share(x, y) * box(0, 10, 64, 48).share(x, y)}
	})
	text := client.TextOptions{Font: goFont(t, c), Size: 40, Color: red}
	picture := check.Texture(c, check.Noise(1, 64, 48))
	defer picture.Release()
	for name, draw := range map[string]func(*client.Canvas){
		"clear": func(cv *client.Canvas) { cv.Clear(color.NRGBA{0xff, 0, 0, 0x80}) },
		"text":  func(cv *client.Canvas) { cv.DrawText("WM", text) },
		"image": func(cv *client.Canvas) { cv.DrawImage(picture, client.ImageOptions{}) },
		"layer": func(cv *client.Canvas) {
			cv.Layer(client.LayerOptions{}, func(cv *client.Canvas) {
				cv.Clear(white) // its edge would show round the red, were each draw clipped
				cv.FillRect(client.XYWH(0, 0, 64, 48), red)
			})
		},
		"blended layer": func(cv *client.Canvas) {
			cv.Layer(client.LayerOptions{Blend: client.BlendReplace}, func(cv *client.Canvas) { cv.DrawText("WM", text) })
		},
	} {
		t.Run(name, func(t *testing.T) {
			unclipped := check.Must(sketch(t, c, 64, 48, func(cv *client.Canvas) {
				cv.Clear(blue)
				draw(cv)
			}).Image())
			got := sketch(t, c, 64, 48, func(cv *client.Canvas) {
				cv.Clear(blue)
				left := cv.ClipShape(client.Circle(client.Pt(24, 24), 20)).Clip(client.XYWH(0, 10, 64, 48))
				draw(left.Transform(client.Translate(16, 0)).ClipShape(client.Circle(client.Pt(24, 24), 20)).Transform(client.Translate(-16, 0)))
			})
			check.Shows(t, got, computed(64, 48, func(x, y float64) shade {
				return shadeOf(blue).towards(shadeOf(unclipped.At(int(x), int(y))), shadeOf(lens.At(int(x), int(y)))[3])
			}), edgeSlack)
		})
	}
}

func TestAShapeClipBelongsToItsCanvasAlone(t *testing.T) {
	got := sketch(t, gpusrvtest.Connect(t), 12, 4, func(cv *client.Canvas) {
		p := polygon(client.Pt(0, 0), client.Pt(8, 0), client.Pt(8, 4), client.Pt(0, 4))
		outer := cv.ClipShape(p)
		p.Reset()
		left, right := outer.ClipShape(client.XYWH(0, 0, 2, 4)), outer.ClipShape(client.XYWH(6, 0, 6, 4))
		cv.Clear(white)
		right.Clear(red)
		outer.FillRect(client.XYWH(0, 0, 6, 4), blue)
		left.Clear(red)
		outer.ClipShape(p).Clear(nil)
	})
	check.Shows(t, got, computed(12, 4, func(x, _ float64) shade { return shadeOf([]color.Color{red, blue, blue, red, white, white}[int(x)/2]) }), 0)
}
