package gpufyne_test

import (
	"image"
	"image/color"
	"math"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"

	"github.com/gpusrv/gpusrv/internal/test/check"
)

// A layout that divides by zero, or a chart that is zoomed far in, costs no more than that object.
func TestOddObjectsSpoilNoFrame(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	kinds := map[string]func(v float32) fyne.CanvasObject{
		"rectangle": func(v float32) fyne.CanvasObject {
			return &canvas.Rectangle{FillColor: blue, StrokeColor: green, StrokeWidth: v, CornerRadius: v}
		},
		"circle": func(v float32) fyne.CanvasObject {
			return &canvas.Circle{FillColor: blue, StrokeColor: green, StrokeWidth: v}
		},
		"line": func(v float32) fyne.CanvasObject { return &canvas.Line{StrokeColor: blue, StrokeWidth: v} },
		"polygon": func(v float32) fyne.CanvasObject {
			return &canvas.Polygon{FillColor: blue, Sides: 5, Angle: v, CornerRadius: v}
		},
		"arc":    func(v float32) fyne.CanvasObject { return &canvas.Arc{FillColor: blue, EndAngle: v, CutoutRatio: v} },
		"linear": func(v float32) fyne.CanvasObject { return canvas.NewLinearGradient(nil, blue, float64(v)) },
		"radial": func(v float32) fyne.CanvasObject {
			return &canvas.RadialGradient{StartColor: blue, CenterOffsetX: float64(v)}
		},
		"text": func(v float32) fyne.CanvasObject {
			return &canvas.Text{Text: "odd\x00\xff" + strings.Repeat("x", 9), TextSize: v, Color: color.RGBA{0xff, 0, 0, 0x10}}
		},
		"image": func(v float32) fyne.CanvasObject {
			return &canvas.Image{Image: image.NewGray(image.Rect(3, 3, 9, 9)), CornerRadius: v, Translucency: float64(v) - 2}
		},
		"scroll": func(float32) fyne.CanvasObject { return container.NewScroll(block(blue, 5, 5)) },
	}
	holder := container.NewWithoutLayout()
	d := open(t, func(fyne.Window) fyne.CanvasObject {
		return container.NewWithoutLayout(holder, at(0, 0, 10, 10, block(red, 1, 1)))
	})
	for name, kind := range kinds {
		for _, v := range []float32{nan, inf, -inf, 1e12, 1e6, -5} {
			for where, o := range map[string]fyne.CanvasObject{
				"field": at(20, 20, 50, 50, kind(v)), "place": at(v, 20, 50, 50, kind(2)), "width": at(20, 20, v, 50, kind(2)), "size": at(20, 20, v, v, kind(2)),
			} {
				fyne.DoAndWait(func() { holder.Objects = []fyne.CanvasObject{o} })
				picture := ask(d.window.Canvas().Capture)
				if err := d.conn.Sync(); err != nil || picture.Bounds().Empty() || check.Copy(picture).RGBAAt(5, 5) != red {
					t.Errorf("a %s whose %s is %g spoils the frame: %v", name, where, v, err)
				}
			}
		}
	}
}
