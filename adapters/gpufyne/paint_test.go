package gpufyne_test

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/software"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/theme"

	"github.com/gpusrv/gpusrv/internal/test/check"
)

// difference is the share of pixels that differ by more than anti-aliasing does.
func difference(got, want *image.RGBA) float64 {
	if got.Rect != want.Rect {
		return 1
	}
	wrong := 0
	for i := 0; i < len(got.Pix); i += 4 {
		for c := range 3 {
			if d := int(got.Pix[i+c]) - int(want.Pix[i+c]); max(d, -d) > 64 {
				wrong++
				break
			}
		}
	}
	return float64(wrong) / float64(len(got.Pix)/4)
}

func quarters(side int) image.Image {
	m := image.NewRGBA(image.Rect(0, 0, side, side))
	for y := range side {
		for x := range side {
			m.Set(x, y, []color.Color{red, green, blue, color.Black}[2*x/side+2*y/side*2])
		}
	}
	return m
}

// TestObjects takes Fyne's software painter for the truth.
func TestObjects(t *testing.T) {
	objects := map[string]fyne.CanvasObject{
		"rectangle":       &canvas.Rectangle{FillColor: red},
		"corners":         &canvas.Rectangle{FillColor: red, CornerRadius: 30, TopLeftCornerRadius: 80},
		"pill":            &canvas.Rectangle{FillColor: blue, CornerRadius: canvas.RadiusMaximum},
		"aspect":          &canvas.Rectangle{FillColor: blue, Aspect: 0.5},
		"line":            &canvas.Line{StrokeColor: blue, StrokeWidth: 6},
		"triangle":        &canvas.Polygon{FillColor: red, Sides: 3, Angle: 20},
		"round hexagon":   &canvas.Polygon{FillColor: red, Sides: 6, CornerRadius: 4},
		"pie":             &canvas.Arc{FillColor: red, StartAngle: 30, EndAngle: 280},
		"ring":            &canvas.Arc{FillColor: red, EndAngle: 360, CutoutRatio: 0.5},
		"round arc":       &canvas.Arc{FillColor: blue, StartAngle: 100, EndAngle: -60, CutoutRatio: 0.4, CornerRadius: 12},
		"downwards":       canvas.NewVerticalGradient(red, blue),
		"leftwards":       canvas.NewLinearGradient(red, color.Transparent, 90),
		"diagonal":        canvas.NewLinearGradient(red, blue, 225),
		"other diagonal":  canvas.NewLinearGradient(red, blue, -45),
		"radial":          &canvas.RadialGradient{StartColor: red, EndColor: blue, CenterOffsetX: 0.2, CenterOffsetY: -0.4},
		"stretched image": &canvas.Image{Image: quarters(2), ScaleMode: canvas.ImageScalePixels},
		"shrunk image":    &canvas.Image{Image: quarters(1024), FillMode: canvas.ImageFillContain},
		"icon":            &canvas.Image{Resource: theme.HomeIcon(), FillMode: canvas.ImageFillContain},
		"raster":          canvas.NewRasterWithPixels(func(x, y, w, h int) color.Color { return color.Gray{uint8(x * y * 255 / w / h)} }),
		"plain raster":    canvas.NewRasterFromImage(image.NewUniform(green)),
		"text":            &canvas.Text{Text: "Waves\tof fire", TextSize: 24, Color: blue},
		"centred text":    &canvas.Text{Text: "Bold", TextSize: 40, Color: red, Alignment: fyne.TextAlignCenter, TextStyle: fyne.TextStyle{Bold: true}},
	}
	d := open(t, func(fyne.Window) fyne.CanvasObject { return nil })
	for name, o := range objects {
		content := container.NewWithoutLayout(at(50, 40, 300, 200, o))
		fyne.DoAndWait(func() { d.window.SetContent(content) })
		got := d.capture()
		want := check.Copy(ask(func() image.Image {
			c := software.NewCanvas()
			c.SetPadded(false)
			c.SetContent(content)
			c.Resize(fyne.NewSize(400, 300))
			return c.Capture()
		}))
		if wrong := difference(got, want); wrong > 0.008 {
			t.Errorf("%s: %.1f%% of the pixels differ", name, 100*wrong)
			check.OK(t, os.WriteFile(filepath.Join(t.ArtifactDir(), name+".png"), check.PNG(got), 0o644))
			check.OK(t, os.WriteFile(filepath.Join(t.ArtifactDir(), name+" wanted.png"), check.PNG(want), 0o644))
		}
	}
}

// TestWhatOnlyTheGLPainterDoes goes by arithmetic, where Fyne's software painter does otherwise.
func TestWhatOnlyTheGLPainterDoes(t *testing.T) {
	d := open(t, func(fyne.Window) fyne.CanvasObject {
		return container.NewWithoutLayout(
			at(0, 0, 400, 300, canvas.NewRectangle(color.Black)),
			at(10, 10, 50, 50, &canvas.Rectangle{FillColor: red, StrokeColor: color.NRGBA{B: 0xff, A: 0x80}, StrokeWidth: 4}),
			at(100, 10, 50, 50, &canvas.Circle{FillColor: red, StrokeColor: green, StrokeWidth: 5}),
			at(200, 10, 100, 100, &canvas.Arc{FillColor: red, StrokeColor: green, StrokeWidth: 5, EndAngle: 90}),
			at(10, 100, 100, 20, &canvas.Image{Image: quarters(64), FillMode: canvas.ImageFillCover}),
			at(10, 200, 64, 64, &canvas.Image{Image: quarters(64), CornerRadius: 20, Translucency: 0.5}),
			&canvas.Line{Position1: fyne.NewPos(350, 10), Position2: fyne.NewPos(350, 90), StrokeColor: green, StrokeWidth: 1},
		)
	})
	black, picture := color.RGBA{A: 0xff}, d.capture()
	for _, want := range []struct {
		what string
		x, y int
		is   color.RGBA
	}{
		{"outside a stroke", 9, 30, black}, {"a clear stroke has no fill under it", 13, 30, color.RGBA{B: 0x80, A: 0xff}}, {"the fill", 14, 30, red},
		{"a circle's stroke", 102, 35, green}, {"its fill", 107, 35, red}, {"its corner", 103, 13, black},
		{"a slice's straight side", 252, 35, green}, {"its fill", 265, 45, red}, {"beside it", 248, 35, black},
		{"a covering image", 20, 102, red}, {"what it leaves out", 20, 98, black},
		{"a faint image", 30, 220, color.RGBA{R: 0x80, A: 0xff}}, {"its corner", 11, 201, black},
		{"a thin line", 349, 50, green}, {"beside it", 350, 50, black},
	} {
		got := picture.RGBAAt(want.x, want.y)
		near := func(a, b uint8) bool { return max(a, b)-min(a, b) <= 1 }
		if !near(got.R, want.is.R) || !near(got.G, want.is.G) || !near(got.B, want.is.B) {
			t.Errorf("%s is %v, want %v", want.what, got, want.is)
		}
	}
}

func TestChangingImages(t *testing.T) {
	pixels := image.NewGray(image.Rect(0, 0, 4, 4))
	img, raster := &canvas.Image{Image: pixels}, canvas.NewRaster(func(int, int) image.Image { return pixels })
	d := open(t, func(fyne.Window) fyne.CanvasObject { return container.NewGridWithColumns(2, img, raster) })
	for shade := range uint8(8) { // long enough to be taken for video
		picture := ask(func() image.Image {
			for i := range pixels.Pix {
				pixels.Pix[i] = 30 * shade
			}
			d.window.Content().Refresh()
			return d.window.Canvas().Capture()
		})
		for _, x := range []int{100, 300} {
			check.Equal(t, "shade", check.Copy(picture).RGBAAt(x, 100).G, 30*shade)
		}
	}
}

func TestTextIsMeasuredAsFyneDoes(t *testing.T) {
	d := open(t, func(fyne.Window) fyne.CanvasObject { return nil })
	fynes := test.NewDriver()
	for _, style := range []fyne.TextStyle{{}, {Bold: true}, {Italic: true}, {Monospace: true}, {TabWidth: 8}} {
		for _, text := range []string{"", " ", "AVATAR office", "ends in spaces  ", "\ta\tb", "Ünïcödé\r", "Привет", "🙂!", strings.Repeat("word ", 20000)} {
			got, gotBase := d.app.Driver().RenderedTextSize(text, 14, style, nil)
			want, wantBase := fynes.RenderedTextSize(text, 14, style, nil)
			off := func(a, b float32) bool { return math.Abs(float64(a-b)) > 0.05+0.002*float64(b) }
			if off(got.Width, want.Width) || off(got.Height, want.Height) || off(gotBase, wantBase) {
				t.Errorf("%.20q in %+v: %v on %v, want %v on %v", text, style, got, gotBase, want, wantBase)
			}
		}
	}
}

func TestTextGoesAsStrings(t *testing.T) {
	d := open(t, func(fyne.Window) fyne.CanvasObject {
		return container.NewWithoutLayout(
			at(0, 0, 400, 40, container.NewHScroll(&canvas.Text{Text: strings.Repeat("very long ", 20000), TextSize: 14})),
			at(0, 50, 400, 40, &canvas.Text{Text: "Not a font", TextSize: 14, FontSource: fyne.NewStaticResource("bad.ttf", []byte("bad"))}),
		)
	})
	d.rest()
	picture := d.capture()
	for _, band := range []image.Rectangle{image.Rect(350, 0, 400, 40), image.Rect(0, 50, 100, 90)} {
		blank := check.Copy(picture.SubImage(band.Add(image.Pt(0, 200))))
		check.Equal(t, "there is ink", difference(check.Copy(picture.SubImage(band)), blank) > 0.02, true)
	}
	check.Equal(t, "bytes of textures", check.Must(d.conn.Stats()).Kinds["texture"].LogicalBytes, 0)
}

// A hundredth of a unit in a line's height moves the rows further down by a whole pixel.
func TestLinesAreAsHighAsFynes(t *testing.T) {
	d := open(t, func(fyne.Window) fyne.CanvasObject { return block(red, 1, 1) })
	for _, style := range []fyne.TextStyle{{}, {Bold: true}, {Italic: true}, {Monospace: true}} {
		for _, size := range []float32{9, 11, 14, 18, 24, 37} {
			got, gotBaseline := d.app.Driver().RenderedTextSize("M", size, style, nil)
			want, wantBaseline := test.NewDriver().RenderedTextSize("M", size, style, nil)
			check.Equal(t, fmt.Sprintf("height and baseline at %g in %+v", size, style), [2]float32{got.Height, gotBaseline}, [2]float32{want.Height, wantBaseline})
		}
	}
}
