package render_test

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestLayersFadeAsAWholeAndNest(t *testing.T) {
	got := check.Drawn(t, gpusrvtest.Connect(t), 200, 8, func(cv *client.Canvas) {
		cv.Clear(check.White)
		cv.Transform(client.Translate(10, 0)).Opacity(0.5).Layer(client.LayerOptions{}, func(cv *client.Canvas) {
			cv.FillRect(client.XYWH(0, 0, 100, 8), check.Red)
			cv.FillRect(client.XYWH(50, 0, 100, 8), check.Blue)
			cv.Clip(client.XYWH(0, 0, 10, 8)).Clear(nil) // the sheet, and not what is under it
			cv.Opacity(0.25).Layer(client.LayerOptions{}, func(cv *client.Canvas) {
				cv.FillRect(client.XYWH(130, 0, 40, 8), check.Blue)
				cv.FillRect(client.XYWH(130, 0, 40, 8), check.Red)
			})
			cv.Layer(client.LayerOptions{}, func(*client.Canvas) {})
		})
		cv.FillRect(client.XYWH(170, 0, 30, 8), check.Blue)
	})
	check.Shows(t, got, check.Computed(200, 8, func(x, _ float64) check.Shade {
		band := func(from, to float64, c color.Color) check.Shade {
			return check.ShadeOf(c).Times(check.Box(from, 0, to, 8).Share(x, 4))
		}
		sheet := band(140, 180, check.Red).Times(0.25).Over(band(60, 160, check.Blue).Over(band(20, 110, check.Red)))
		return band(170, 200, check.Blue).Over(sheet.Times(0.5).Over(check.ShadeOf(check.White)))
	}), 2)
}

// rgb is a colour that is not premultiplied. The formulas from here to composited are
// those of the W3C's Compositing and BlendState Level 1.
type rgb [3]float64

func (c rgb) lum() float64 { return 0.3*c[0] + 0.59*c[1] + 0.11*c[2] }

func (c rgb) sat() float64 { return slices.Max(c[:]) - slices.Min(c[:]) }

func (c rgb) each(f func(float64) float64) rgb { return rgb{f(c[0]), f(c[1]), f(c[2])} }

func (c rgb) setLum(l float64) rgb {
	d := l - c.lum()
	c = c.each(func(v float64) float64 { return v + d })
	least, most := slices.Min(c[:]), slices.Max(c[:])
	if least < -1e-9 {
		c = c.each(func(v float64) float64 { return l + (v-l)*l/(l-least) })
	}
	if most > 1+1e-9 {
		c = c.each(func(v float64) float64 { return l + (v-l)*(1-l)/(most-l) })
	}
	return c
}

func (c rgb) setSat(s float64) rgb {
	if c.sat() == 0 {
		return rgb{}
	}
	return c.each(func(v float64) float64 { return (v - slices.Min(c[:])) * s / c.sat() })
}

func mixedChannel(mode client.BlendMode, b, s float64) float64 {
	switch mode {
	case client.BlendMultiply:
		return b * s
	case client.BlendScreen:
		return b + s - b*s
	case client.BlendOverlay:
		return mixedChannel(client.BlendHardLight, s, b)
	case client.BlendDarken:
		return min(b, s)
	case client.BlendLighten:
		return max(b, s)
	case client.BlendColorDodge:
		if b == 0 {
			return 0
		}
		return min(1, b/(1-s))
	case client.BlendColorBurn:
		if b == 1 {
			return 1
		}
		return 1 - min(1, (1-b)/s)
	case client.BlendHardLight:
		if s <= 0.5 {
			return b * 2 * s
		}
		return mixedChannel(client.BlendScreen, b, 2*s-1)
	case client.BlendSoftLight:
		if s <= 0.5 {
			return b - (1-2*s)*b*(1-b)
		}
		if b <= 0.25 {
			return b + (2*s-1)*(((16*b-12)*b+4)*b-b)
		}
		return b + (2*s-1)*(math.Sqrt(b)-b)
	case client.BlendDifference:
		return math.Abs(b - s)
	case client.BlendExclusion:
		return b + s - 2*b*s
	}
	return s
}

func mixed(mode client.BlendMode, b, s rgb) rgb {
	switch mode {
	case client.BlendHue:
		return s.setSat(b.sat()).setLum(b.lum())
	case client.BlendSaturation:
		return b.setSat(s.sat()).setLum(b.lum())
	case client.BlendColor:
		return s.setLum(b.lum())
	case client.BlendLuminosity:
		return b.setLum(s.lum())
	}
	return rgb{mixedChannel(mode, b[0], s[0]), mixedChannel(mode, b[1], s[1]), mixedChannel(mode, b[2], s[2])}
}

func composited(mode client.BlendMode, b, s check.Shade) check.Shade {
	porterDuff := map[client.BlendMode][2]float64{
		client.BlendAdd: {1, 1}, client.BlendErase: {0, 1 - s[3]}, client.BlendAtop: {b[3], 1 - s[3]}, client.BlendMask: {0, s[3]}, client.BlendReplace: {1, 0},
	}
	if f, ok := porterDuff[mode]; ok {
		return s.Times(f[0]).Plus(b.Times(f[1]))
	}
	if b[3] > 0 && s[3] > 0 {
		straight := func(c check.Shade) rgb { return rgb(c[:3]).each(func(v float64) float64 { return v / c[3] }) }
		m := mixed(mode, straight(b), straight(s))
		s = s.Towards(check.Shade{m[0], m[1], m[2], 1}.Times(s[3]), b[3])
	}
	return s.Over(b)
}

func TestBlendModesFollowTheirFormulas(t *testing.T) {
	c := gpusrvtest.Connect(t)
	// Each colour meets each other one. The formulas have special cases for full and empty channels.
	var colours []color.Color
	for i := range 96 {
		v := check.Bytes(i, 4)
		if i%2 == 0 {
			v[0], v[1], v[2] = v[0]&1*0xff, v[1]&1*0xff, v[2]&1*0xff
		}
		colours = append(colours, color.RGBAModel.Convert(color.NRGBA{v[0], v[1], v[2], []uint8{0xff, v[3], v[3], v[3], 0}[i%5]}))
	}
	n := len(colours)
	under := func(x, _ float64) check.Shade { return check.ShadeOf(colours[int(x)]) }
	over := func(_, y float64) check.Shade {
		if int(y) >= n { // the layer has nothing here
			return check.Shade{}
		}
		return check.ShadeOf(colours[int(y)])
	}
	backdrop, source := check.Texture(c, check.Computed(n, n+4, under)), check.Texture(c, check.Computed(n, n, over))
	defer backdrop.Release()
	defer source.Release()
	for mode := client.BlendNormal; mode <= client.BlendReplace; mode++ {
		t.Run(fmt.Sprint(mode), func(t *testing.T) {
			opacity := []float64{1, 0.6}[mode%2]
			got := check.Drawn(t, c, n, n+4, func(cv *client.Canvas) {
				cv.DrawImage(backdrop, client.ImageOptions{})
				cv.Opacity(float32(opacity)).Layer(client.LayerOptions{Blend: mode}, func(cv *client.Canvas) { cv.DrawImage(source, client.ImageOptions{}) })
			})
			check.Shows(t, got, check.Computed(n, n+4, func(x, y float64) check.Shade { return composited(mode, under(x, y), over(x, y).Times(opacity)) }), 2)
		})
	}
}

func TestALayerOnEachFormat(t *testing.T) {
	c := gpusrvtest.Connect(t)
	for _, format := range []client.Format{client.R8, client.RGBA16, client.RGBA16F, client.R32F} {
		target := check.Must(c.NewTarget(image.Pt(8, 8), client.TargetOptions{Format: format}))
		target.Canvas().Clear(color.Gray{200})
		target.Canvas().Layer(client.LayerOptions{Blend: client.BlendDifference}, func(cv *client.Canvas) { cv.Clear(color.Gray{50}) })
		check.Shows(t, check.Drawn(t, c, 8, 8, func(cv *client.Canvas) { cv.DrawImage(target, client.ImageOptions{}) }), check.Filled(8, 8, color.Gray{150}), 1)
		target.Release()
	}
}

func TestASharedTargetGetsThePixelsOfAPlainOne(t *testing.T) {
	c, picture := gpusrvtest.Connect(t), check.Noise(1, 640, 512)
	tile := check.Texture(c, check.Noise(2, 7, 5))
	defer tile.Release()
	stops := []client.Stop{{Color: check.Red}, {Offset: 1}}
	draw := func(cv *client.Canvas) {
		for _, at := range []client.Point{{X: 126, Y: 126}, {X: 441.5, Y: 378}} { // on the corners of tiles, far apart
			cv := cv.Transform(client.Translate(at.X, at.Y))
			cv.Shadow(client.XYWH(-20, -20, 40, 40), client.ShadowOptions{Blur: 6})
			inside := cv.ClipShape(client.Circle(client.Point{}, 30))
			inside.Stroke(client.XYWH(-25, -25, 50, 50), client.StrokeOptions{Width: 6, Paint: client.Pattern{Texture: tile}})
			inside.Layer(client.LayerOptions{Blend: client.BlendMultiply}, func(cv *client.Canvas) {
				cv.Fill(client.Circle(client.Pt(5, 5), 30), client.FillOptions{Paint: client.RadialGradient{Radius: 40, Stops: stops}})
			})
			inside.Clip(client.XYWH(-40, 10, 30, 30)).Layer(client.LayerOptions{Blend: client.BlendMask}, func(*client.Canvas) {})
		}
	}
	plain := check.Drawn(t, c, 640, 512, func(*client.Canvas) {})
	check.OK(t, plain.Write(image.Point{}, picture))
	original := check.Texture(c, picture)
	defer original.Release()
	shared := check.Must(original.Clone())
	defer shared.Release()
	for range 2 { // shared, and then patched
		draw(plain.Canvas())
		draw(shared.Canvas())
		check.Shows(t, shared, check.Must(plain.Image()), 0)
	}
	check.Shows(t, original, picture, 0)
}

// A sheet is sampled, lent again, drawn into and then copied as a backdrop, all while
// the device may still be at work on the layer before.
func TestBlendedLayersInReusedSheets(t *testing.T) {
	c := gpusrvtest.Connect(t)
	const side, rows = 256, 64
	got := check.Drawn(t, c, side, side, func(cv *client.Canvas) {
		for row := range rows {
			cv.Clip(client.Rect{Min: client.Pt(0, float32(row*side/rows)), Max: client.Pt(side, side)}).Layer(client.LayerOptions{}, func(cv *client.Canvas) {
				cv.FillRect(client.XYWH(0, 0, side, side), color.Gray{uint8(row * 4)})
				if row%2 == 1 {
					cv.Layer(client.LayerOptions{Blend: client.BlendMultiply}, func(cv *client.Canvas) { cv.FillRect(client.XYWH(0, 0, side, side), check.Red) })
				}
			})
		}
	})
	check.Shows(t, got, check.Computed(side, side, func(_, y float64) check.Shade {
		row := int(y) * rows / side
		grey := check.ShadeOf(color.Gray{uint8(row * 4)})
		if row%2 == 1 {
			return composited(client.BlendMultiply, grey, check.ShadeOf(check.Red))
		}
		return grey
	}), 1)
}
