package gpuplot_test

import (
	"image"
	"image/color"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/gpusrv/gpusrv/adapters/gpuplot"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// side is the pixels along a test's picture: 144 points, at the default DPI.
const side = 192

func pt(x, y vg.Length) vg.Point { return vg.Point{X: x, Y: y} }

func box(x, y, w, h vg.Length) vg.Rectangle { return vg.Rectangle{Min: pt(x, y), Max: pt(x+w, y+h)} }

func serif(size vg.Length) font.Face { return font.DefaultCache.Lookup(plot.DefaultFont, size) }

func zigzag() (p vg.Path) {
	p.Move(pt(10, 10))
	p.Line(pt(50, 60))
	p.Line(pt(55, 12))
	return p
}

func renderer(t *testing.T, c *client.Conn) *gpuplot.Renderer {
	r := gpuplot.New(c)
	t.Cleanup(r.Release)
	return r
}

// onWhite returns what paint draws in a new target.
func onWhite(t *testing.T, c *client.Conn, paint func(*client.Canvas)) *image.RGBA {
	t.Helper()
	target := check.Target(c, side, side)
	defer target.Release()
	target.Canvas().Clear(color.White)
	paint(target.Canvas())
	check.OK(t, c.Sync())
	return check.Copy(check.Must(target.Image()))
}

func byGpuplot(t *testing.T, c *client.Conn, r *gpuplot.Renderer, opts gpuplot.Options, paint func(vg.Canvas)) *image.RGBA {
	t.Helper()
	return onWhite(t, c, func(dst *client.Canvas) {
		canvas := r.Canvas(dst, client.Pt(side, side), opts)
		paint(canvas)
		check.OK(t, canvas.Err())
	})
}

func byVgimg(dpi int, paint func(vg.Canvas)) *image.RGBA {
	inches := side * vg.Inch / vg.Length(dpi)
	canvas := vgimg.NewWith(vgimg.UseWH(inches, inches), vgimg.UseDPI(dpi))
	paint(canvas)
	return check.Copy(canvas.Image())
}

func TestEachCallMatchesVgimg(t *testing.T) {
	c := gpusrvtest.Connect(t)
	r := renderer(t, c)
	blank := byVgimg(96, func(vg.Canvas) {})
	for name, tc := range map[string]struct {
		within tolerance
		paint  func(vg.Canvas)
	}{
		"the first state": {shapes, func(v vg.Canvas) { v.Stroke(zigzag()) }},
		"ends and corners": {shapes, func(v vg.Canvas) {
			v.SetLineWidth(9)
			v.Stroke(zigzag())
		}},
		"dashes": {shapes, func(v vg.Canvas) {
			v.SetLineWidth(3)
			v.SetLineDash([]vg.Length{9, 4, 3, 4}, 5)
			v.Stroke(zigzag())
		}},
		"scale leaves widths alone": {shapes, func(v vg.Canvas) {
			v.SetLineWidth(3)
			v.Scale(1.5, 0.5)
			v.Stroke(zigzag())
		}},
		"curves": {shapes, func(v vg.Canvas) {
			p := zigzag()
			p.QuadTo(pt(90, 20), pt(80, 60))
			p.CubeTo(pt(60, 90), pt(30, 40), pt(10, 80))
			p.Close()
			v.SetColor(color.NRGBA{200, 30, 0, 128})
			v.Fill(p)
			v.Stroke(p)
		}},
		"a squashed and turned arc": {shapes, func(v vg.Canvas) {
			var p vg.Path
			p.Move(pt(0, 0))
			p.Arc(pt(0, 0), 30, 1, -4)
			v.Translate(pt(45, 45))
			v.Rotate(0.5)
			v.Scale(1.2, 0.6)
			v.Fill(p)
		}},
		"overlaps are filled": {shapes, func(v vg.Canvas) {
			v.Fill(append(box(10, 10, 40, 40).Path(), box(30, 30, 40, 40).Path()...))
		}},
		"pop restores": {shapes, func(v vg.Canvas) {
			v.Push()
			v.SetColor(color.White)
			v.SetLineWidth(8)
			v.SetLineDash([]vg.Length{9, 9}, 0)
			v.Rotate(1)
			v.Pop()
			v.Stroke(zigzag())
		}},
		"nil is black": {shapes, func(v vg.Canvas) {
			v.SetColor(color.White)
			v.SetColor(nil)
			v.Fill(zigzag())
		}},
		"a colour too bright for its alpha": {shapes, func(v vg.Canvas) {
			v.SetColor(color.RGBA{127, 188, 165, 1})
			v.Fill(box(12, 12, 48, 48).Path())
		}},
		"text has no ligatures": {text, func(v vg.Canvas) {
			v.SetColor(color.RGBA{0, 0, 200, 255})
			v.FillString(serif(18), pt(6, 30), " fifi flfl µ")
		}},
		"turned text": {text, func(v vg.Canvas) {
			v.Rotate(0.6)
			v.FillString(serif(18), pt(30, 6), "Hedge")
		}},
		"an enlarged image": {shapes, func(v vg.Canvas) { v.DrawImage(box(12, 12, 72, 48), check.Noise(1, 6, 4)) }},
		"a shrunken image":  {shapes, func(v vg.Canvas) { v.DrawImage(box(12, 12, 48, 48), check.Noise(1, 700, 700)) }},
	} {
		t.Run(name, func(t *testing.T) {
			for _, dpi := range []int{96, 144} {
				want := byVgimg(dpi, tc.paint)
				tc.within.check(t, byGpuplot(t, c, r, gpuplot.Options{DPI: float64(dpi)}, tc.paint), want)
				if levels, _ := tc.within.worst(blank, want); levels <= tc.within.levels {
					t.Error("drawing nothing would pass too")
				}
			}
		})
	}
}

func TestSizeIsInPoints(t *testing.T) {
	c := gpusrvtest.Connect(t)
	target := check.Target(c, 8, 8)
	defer target.Release()
	for dpi, want := range map[float64]vg.Point{0: pt(144, 72), 192: pt(72, 36)} {
		check.Equal(t, "size", pt(renderer(t, c).Canvas(target.Canvas(), client.Pt(192, 96), gpuplot.Options{DPI: dpi}).Size()), want)
	}
}

func TestWhatGonumLeavesOutIsNotDrawn(t *testing.T) {
	c := gpusrvtest.Connect(t)
	got := byGpuplot(t, c, renderer(t, c), gpuplot.Options{}, func(v vg.Canvas) {
		v.Fill(nil)
		v.Stroke(vg.Path{{Type: vg.CloseComp}})
		v.FillString(serif(0), pt(20, 20), "no size")
		v.DrawImage(box(10, 10, 20, 20), &image.RGBA{})
		v.DrawImage(box(10, 10, 0, 20), check.Noise(1, 4, 4))
		for _, width := range []vg.Length{0, -1} {
			v.SetLineWidth(width)
			v.Stroke(zigzag())
		}
	})
	exact.check(t, got, byVgimg(96, func(vg.Canvas) {}))
}

// It draws in a display list, which the server would refuse whole for one bad number.
func TestAMistakeIsReportedAndSparesTheRest(t *testing.T) {
	c := gpusrvtest.Connect(t)
	r := renderer(t, c)
	rest := func(v vg.Canvas) { v.Stroke(zigzag()) }
	want := byGpuplot(t, c, r, gpuplot.Options{}, rest)
	nan, inf, picture := vg.Length(math.NaN()), vg.Length(math.Inf(1)), check.Noise(1, 4, 4)
	for name, tc := range map[string]struct {
		errorText string
		mistake   func(vg.Canvas)
	}{
		"pop":         {"no Push", vg.Canvas.Pop},
		"NaN point":   {"not within", func(v vg.Canvas) { v.Fill(box(0, 0, nan, 9).Path()) }},
		"far point":   {"not within", func(v vg.Canvas) { v.Stroke(box(0, 0, 1e12, 9).Path()) }},
		"endless arc": {"arc", func(v vg.Canvas) { v.Fill(vg.Path{{Type: vg.ArcComp, Radius: 9, Angle: math.Inf(1)}}) }},
		"bad curve":   {"0 control points", func(v vg.Canvas) { v.Fill(vg.Path{{Type: vg.CurveComp}}) }},
		"no font":     {"font cache", func(v vg.Canvas) { v.FillString(font.Face{Font: font.Font{Size: 9}}, pt(9, 9), "a") }},

		"NaN text":      {"not within", func(v vg.Canvas) { v.FillString(serif(9), pt(nan, 9), "a") }},
		"endless text":  {"not within", func(v vg.Canvas) { v.FillString(serif(9), pt(9, -inf), "a") }},
		"far text":      {"not within", func(v vg.Canvas) { v.FillString(serif(9), pt(1e12, 9), "a") }},
		"NaN text size": {"size", func(v vg.Canvas) { v.FillString(serif(nan), pt(9, 9), "a") }},
		"NaN text turn": {"not within", func(v vg.Canvas) { v.Push(); v.Rotate(math.NaN()); v.FillString(serif(9), pt(9, 9), "a"); v.Pop() }},
		"NaN image":     {"not within", func(v vg.Canvas) { v.DrawImage(box(nan, 0, 9, 9), picture) }},
		"endless image": {"not within", func(v vg.Canvas) { v.DrawImage(box(0, 0, 9, inf), picture) }},
	} {
		t.Run(name, func(t *testing.T) {
			list, err := c.Record(func(dst *client.Canvas) {
				canvas := r.Canvas(dst, client.Pt(side, side), gpuplot.Options{})
				tc.mistake(canvas)
				rest(canvas)
				if err := canvas.Err(); err == nil || !strings.Contains(err.Error(), tc.errorText) {
					t.Errorf("got %v, want an error with %q", err, tc.errorText)
				}
			})
			check.OK(t, err)
			defer list.Release()
			exact.check(t, onWhite(t, c, func(dst *client.Canvas) { dst.DrawList(list) }), want)
		})
	}
}

func TestABadDPIIsReported(t *testing.T) {
	c := gpusrvtest.Connect(t)
	target := check.Target(c, 8, 8)
	defer target.Release()
	for _, dpi := range []float64{-1, math.NaN(), math.Inf(1)} {
		canvas := renderer(t, c).Canvas(target.Canvas(), client.Pt(8, 8), gpuplot.Options{DPI: dpi})
		if err := canvas.Err(); err == nil || !strings.Contains(err.Error(), "DPI") {
			t.Errorf("a DPI of %v gives %v", dpi, err)
		}
	}
}

func TestAWindowShowsWhatATargetDoes(t *testing.T) {
	c := gpusrvtest.Connect(t)
	r := renderer(t, c)
	win := check.Must(c.NewWindow(client.WindowOptions{Size: image.Pt(side, side)}))
	defer win.Close()
	frame := check.Next[client.FrameEvent](t, win)
	wave().Draw(draw.New(r.Canvas(frame.Canvas, frame.Size, gpuplot.Options{})))
	check.OK(t, win.Present())
	want := byGpuplot(t, c, r, gpuplot.Options{}, func(v vg.Canvas) { wave().Draw(draw.NewCanvas(v, 144, 144)) })
	tolerance{1, 1}.check(t, check.Copy(check.Must(win.Image())), want)
}

// Package vgimg displaces an image whose corner is not the origin.
func TestAPartOfAnImageFillsItsRectangle(t *testing.T) {
	c := gpusrvtest.Connect(t)
	show := func(img image.Image) *image.RGBA {
		return byGpuplot(t, c, renderer(t, c), gpuplot.Options{}, func(v vg.Canvas) { v.DrawImage(box(12, 12, 72, 48), img) })
	}
	part := check.Noise(1, 9, 9).SubImage(image.Rect(2, 3, 8, 7))
	exact.check(t, show(part), show(check.Copy(part)))
}

func TestAUniformImageOfAnySizeIsAFill(t *testing.T) {
	c := gpusrvtest.Connect(t)
	ink, r := color.RGBA{0, 0, 200, 255}, box(12, 12, 72, 48)
	got := byGpuplot(t, c, renderer(t, c), gpuplot.Options{}, func(v vg.Canvas) { v.DrawImage(r, image.NewUniform(ink)) })
	exact.check(t, got, byVgimg(96, func(v vg.Canvas) {
		v.SetColor(ink)
		v.Fill(r.Path())
	}))
}
