package render_test

import (
	"image"
	"image/color"
	"math"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// extended brings v within 0 to size.
func extended(e client.Extend, v, size float64) float64 {
	period := math.Floor(v / size)
	switch {
	case e == client.ExtendPad:
		return min(max(v, 0), size)
	case e == client.ExtendMirror && math.Mod(period, 2) != 0:
		return (period+1)*size - v
	}
	return v - period*size
}

func ramp(stops []client.Stop, t float64) check.Shade {
	for i, to := range stops {
		if t < float64(to.Offset) {
			from := stops[max(i-1, 0)]
			return check.ShadeOf(from.Color).Towards(check.ShadeOf(to.Color), (t-float64(from.Offset))/max(float64(to.Offset-from.Offset), 1e-6))
		}
	}
	return check.ShadeOf(stops[len(stops)-1].Color)
}

func flooded(t *testing.T, c *client.Conn, w, h int, with client.Paint) *client.Texture {
	return check.Drawn(t, c, w, h, func(cv *client.Canvas) {
		cv.Fill(client.XYWH(0, 0, float32(w), float32(h)), client.FillOptions{Paint: with})
	})
}

var extensions = []client.Extend{client.ExtendPad, client.ExtendRepeat, client.ExtendMirror}

func TestLinearGradients(t *testing.T) {
	c := gpusrvtest.Connect(t)
	stops := []client.Stop{{Offset: 0.1, Color: check.Red}, {Offset: 0.4, Color: color.Transparent}, {Offset: 0.9, Color: color.NRGBA{0, 0xff, 0x80, 0xc0}}}
	for _, e := range extensions {
		// No pixel's middle is on a seam.
		got := flooded(t, c, 64, 48, client.LinearGradient{From: client.Pt(20, 10), To: client.Pt(36, 18), Stops: stops, Extend: e})
		check.Shows(t, got, check.Computed(64, 48, func(x, y float64) check.Shade { return ramp(stops, extended(e, ((x-20)*16+(y-10)*8)/320, 1)) }), 2)
	}
}

func TestRadialGradients(t *testing.T) {
	c := gpusrvtest.Connect(t)
	stops := []client.Stop{{Color: check.Red}, {Offset: 0.3, Color: check.Blue}, {Offset: 1, Color: check.Red}}
	for _, focus := range []client.Point{{}, {X: 6, Y: -8}} {
		// The circle of t grows from the focus to the gradient's own, so bisection finds it.
		reach := func(x, y float64) (t float64) {
			for step := 8.0; step > 1e-5; step /= 2 {
				if next := t + step; !check.Disc(30+float64(focus.X)*(1-next), 24+float64(focus.Y)*(1-next), 16*next)(x, y) {
					t = next
				}
			}
			return t
		}
		for _, e := range extensions {
			got := flooded(t, c, 64, 48, client.RadialGradient{Center: client.Pt(30, 24), Radius: 16, Focus: focus, Stops: stops, Extend: e})
			check.Shows(t, got, check.Computed(64, 48, func(x, y float64) check.Shade { return ramp(stops, extended(e, reach(x, y), 1)) }), 2)
		}
	}
	outside := flooded(t, c, 8, 8, client.RadialGradient{Center: client.Pt(-20, 4), Radius: 10, Focus: client.Pt(50, 0), Stops: []client.Stop{{Color: check.Red}, {Offset: 1, Color: check.Blue}}})
	check.Shows(t, outside, check.Filled(8, 8, check.Blue), 0)
}

func TestStops(t *testing.T) {
	c, noise := gpusrvtest.Connect(t), check.Noise(1, 512, 1)
	var bands []client.Stop
	for x := range 512 {
		bands = append(bands, client.Stop{Offset: float32(x) / 512, Color: noise.At(x, 0)}, client.Stop{Offset: float32(x+1) / 512, Color: noise.At(x, 0)})
	}
	check.Shows(t, flooded(t, c, 512, 1, client.LinearGradient{To: client.Pt(512, 0), Stops: bands}), noise, 0)

	hardEnds := []client.Stop{{Offset: 1, Color: check.White}, {Offset: 7, Color: check.Blue}, {Offset: -1, Color: check.Red}, {Color: check.White}} // out of order, and of range
	want := check.Filled(12, 1, check.White)
	check.Fill(want, image.Rect(0, 0, 4, 1), check.Red)
	check.Fill(want, image.Rect(8, 0, 12, 1), check.Blue)
	check.Shows(t, flooded(t, c, 12, 1, &client.LinearGradient{From: client.Pt(4, 0), To: client.Pt(8, 0), Stops: hardEnds}), want, 0)
	for _, noLength := range []client.Paint{client.LinearGradient{Stops: hardEnds}, client.RadialGradient{Stops: hardEnds}} {
		check.Shows(t, flooded(t, c, 4, 4, noLength), check.Filled(4, 4, check.Blue), 0)
	}
}

func TestAPaintFollowsTheCanvasAndIsTinted(t *testing.T) {
	stops, tint := []client.Stop{{Color: check.White}, {Offset: 1, Color: check.Blue}}, color.RGBA{0xff, 0, 0xff, 0xff}
	got := check.Drawn(t, gpusrvtest.Connect(t), 48, 48, func(cv *client.Canvas) {
		cv.Transform(client.Affine(2, 0, 0.5, 1, 0, 0)).Opacity(0.5).Stroke(client.Circle(client.Pt(6, 24), 4), client.StrokeOptions{
			Width: 2, Color: tint, Paint: client.LinearGradient{To: client.Pt(12, 0), Stops: stops},
		})
	})
	band := check.Region(func(x, y float64) bool {
		return check.Disc(6, 24, 5)((x-y/2)/2, y) && !check.Disc(6, 24, 3)((x-y/2)/2, y)
	})
	check.Shows(t, got, check.Computed(48, 48, func(x, y float64) check.Shade {
		s := ramp(stops, (x-y/2)/2/12)
		return check.Shade{s[0], 0, s[2], s[3]}.Times(0.5 * band.Share(x, y))
	}), check.EdgeSlack/2)
}

// tiled is m, extended without end, at a position in texels.
func tiled(m *image.RGBA, e client.Extend, x, y float64) check.Shade {
	texel := func(x, y float64) check.Shade {
		w, h := m.Rect.Dx(), m.Rect.Dy()
		return check.ShadeOf(m.RGBAAt(min(int(extended(e, x+0.5, float64(w))), w-1), min(int(extended(e, y+0.5, float64(h))), h-1)))
	}
	left, top := math.Floor(x-0.5), math.Floor(y-0.5)
	row := func(y float64) check.Shade { return texel(left, y).Towards(texel(left+1, y), x-0.5-left) }
	return row(top).Towards(row(top+1), y-0.5-top)
}

func TestPatternsHaveNoSeamWhereverTheyLie(t *testing.T) {
	c := gpusrvtest.Connect(t)
	for i := range 4 { // neighbours in the atlas
		defer check.Texture(c, check.Noise(10+i, 7, 5)).Release()
	}
	small, large := check.Noise(1, 7, 5), check.Noise(2, 300, 300)
	inAtlas, alone := check.Texture(c, small), check.Texture(c, large)
	patched, edited := check.Must(alone.Clone()), check.Copy(large)
	check.OK(t, patched.Write(image.Pt(293, 0), small))
	check.Paste(edited, image.Pt(293, 0), small)
	for texture, picture := range map[*client.Texture]*image.RGBA{inAtlas: small, alone: large, patched: edited} {
		for _, e := range extensions {
			got := flooded(t, c, 64, 48, client.Pattern{Texture: texture, Extend: e, Transform: client.Scale(2, 4).Then(client.Translate(24.5, 16))})
			check.Shows(t, got, check.Computed(64, 48, func(x, y float64) check.Shade { return tiled(picture, e, (x-24.5)/2, (y-16)/4) }), 2)
		}
		texture.Release()
	}
}

func TestAPatternRepeatsByDefaultAndMayBeNearest(t *testing.T) {
	c, picture := gpusrvtest.Connect(t), check.Noise(1, 7, 5)
	got := flooded(t, c, 64, 48, client.Pattern{Texture: check.Texture(c, picture), Transform: client.Scale(3, 3), Nearest: true})
	check.Shows(t, got, check.Computed(64, 48, func(x, y float64) check.Shade { return check.ShadeOf(picture.At(int(x)/3%7, int(y)/3%5)) }), 0)
}

func TestAShrunkenPatternUsesItsMipmaps(t *testing.T) {
	c := gpusrvtest.Connect(t)
	stripes := check.Computed(64, 64, func(x, _ float64) check.Shade {
		if int(x)%4 == 0 {
			return check.ShadeOf(check.White)
		}
		return check.Shade{3: 1}
	})
	texture := check.Must(c.NewTexture(stripes, client.TextureOptions{Mipmaps: true}))
	defer texture.Release()
	got := flooded(t, c, 32, 32, client.Pattern{Texture: texture, Transform: client.Scale(0.11, 0.11).Then(client.Rotate(0.3))})
	check.Shows(t, got, check.Filled(32, 32, color.Gray{64}), 2)
}

func TestATargetMayBeItsOwnPattern(t *testing.T) {
	c, picture := gpusrvtest.Connect(t), check.Noise(1, 40, 40)
	target := check.Texture(c, picture)
	defer target.Release()
	for range 2 {
		target.Canvas().Fill(client.XYWH(0, 0, 40, 40), client.FillOptions{Paint: client.Pattern{Texture: target, Transform: client.Translate(-3, 0)}})
	}
	check.Shows(t, target, check.Computed(40, 40, func(x, y float64) check.Shade { return tiled(picture, client.ExtendRepeat, x+6, y) }), 0)
}
