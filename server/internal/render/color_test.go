package render_test

import (
	"fmt"
	"image"
	"image/color"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// swatch is one colour in each space. The values follow from CSS Color 4.
type swatch [3]rgb

var swatches = []swatch{
	{client.SRGB: {1, 0, 0}, client.LinearSRGB: {1, 0, 0}, client.DisplayP3: {0.9175, 0.2003, 0.1386}},
	{client.SRGB: {0, 1, 0}, client.LinearSRGB: {0, 1, 0}, client.DisplayP3: {0.4584, 0.9853, 0.2983}},
	{client.SRGB: {0, 0, 1}, client.LinearSRGB: {0, 0, 1}, client.DisplayP3: {0, 0, 0.9596}},
	{client.SRGB: {0.4, 0.2, 0.6}, client.LinearSRGB: {0.1329, 0.0331, 0.3185}, client.DisplayP3: {0.3737, 0.2103, 0.5791}}, // rebeccapurple
	{client.SRGB: {0.6, 0.6, 0.6}, client.LinearSRGB: {0.3185, 0.3185, 0.3185}, client.DisplayP3: {0.6, 0.6, 0.6}},
}

var spaces = []client.Space{client.SRGB, client.LinearSRGB, client.DisplayP3}

func (c rgb) with(alpha float64) color.Color {
	deep := c.each(func(v float64) float64 { return v*0xffff + 0.5 })
	return color.NRGBA64{uint16(deep[0]), uint16(deep[1]), uint16(deep[2]), uint16(alpha * 0xffff)}
}

func swatchTexture(t *testing.T, c *client.Conn, space client.Space, value color.Color) *client.Texture {
	m := image.NewRGBA64(image.Rect(0, 0, 4, 4))
	for i := range 16 {
		m.Set(i%4, i/4, value)
	}
	texture := check.Must(c.NewTexture(m, client.TextureOptions{Space: space}))
	t.Cleanup(texture.Release)
	return texture
}

func targetIn(t *testing.T, c *client.Conn, space client.Space, format client.Format) *client.Texture {
	target := check.Must(c.NewTarget(image.Pt(4, 4), client.TargetOptions{Space: space, Format: format}))
	t.Cleanup(target.Release)
	return target
}

func TestColoursAndTexturesAreConvertedToTheTargetsSpace(t *testing.T) {
	c, whole := gpusrvtest.Connect(t), client.XYWH(0, 0, 4, 4)
	font := check.GoFont(t, c)
	type way func(cv *client.Canvas, s swatch, alpha float64)
	ways := map[string]way{
		"clear":         func(cv *client.Canvas, s swatch, a float64) { cv.Clear(s[client.SRGB].with(a)) },
		"clipped clear": func(cv *client.Canvas, s swatch, a float64) { cv.ClipShape(whole).Clear(s[client.SRGB].with(a)) },
		"rectangle":     func(cv *client.Canvas, s swatch, a float64) { cv.FillRect(whole, s[client.SRGB].with(a)) },
		"text": func(cv *client.Canvas, s swatch, a float64) {
			cv.DrawText("█", client.TextOptions{Font: font, Size: 40, At: client.Pt(-10, -20), Color: s[client.SRGB].with(a)})
		},
		"gradient": func(cv *client.Canvas, s swatch, a float64) {
			cv.Fill(whole, client.FillOptions{Paint: client.LinearGradient{Stops: []client.Stop{{Color: s[client.SRGB].with(a)}}}})
		},
		"layer": func(cv *client.Canvas, s swatch, a float64) {
			cv.Opacity(float32(a)).Layer(client.LayerOptions{}, func(cv *client.Canvas) { cv.Fill(whole, client.FillOptions{Color: s[client.SRGB].with(1)}) })
		},
	}
	for _, from := range spaces {
		ways[fmt.Sprint("image in ", from)] = func(cv *client.Canvas, s swatch, a float64) {
			cv.DrawImage(swatchTexture(t, c, from, s[from].with(a)), client.ImageOptions{})
		}
		ways[fmt.Sprint("pattern in ", from)] = func(cv *client.Canvas, s swatch, a float64) {
			cv.Fill(whole, client.FillOptions{Paint: client.Pattern{Texture: swatchTexture(t, c, from, s[from].with(a))}})
		}
	}
	for name, draw := range ways {
		for _, to := range spaces {
			t.Run(fmt.Sprint(name, " to ", to), func(t *testing.T) {
				for i, s := range swatches {
					target, alpha := targetIn(t, c, to, client.RGBA8), []float64{1, 0.6}[i%2]
					draw(target.Canvas(), s, alpha)
					check.Shows(t, target, check.Filled(4, 4, s[to].with(alpha)), 2)
				}
			})
		}
	}
}

func TestGradientsRunInSRGBAndBlendingInTheTargetsSpace(t *testing.T) {
	c, whole := gpusrvtest.Connect(t), client.XYWH(0, 0, 4, 4)
	target := targetIn(t, c, client.LinearSRGB, client.RGBA16)
	stops := []client.Stop{{Color: color.Black}, {Offset: 1, Color: check.White}}
	target.Canvas().Fill(whole, client.FillOptions{Paint: client.LinearGradient{From: client.Pt(-5000, 0), To: client.Pt(5000, 0), Stops: stops}})
	check.Shows(t, target, check.Filled(4, 4, rgb{0.214, 0.214, 0.214}.with(1)), 1)

	target.Canvas().Clear(color.Black)
	target.Canvas().Opacity(0.5).FillRect(whole, check.White)
	check.Shows(t, check.Drawn(t, c, 4, 4, func(cv *client.Canvas) { cv.DrawImage(target, client.ImageOptions{}) }), check.Filled(4, 4, color.Gray{188}), 1)
}

func TestOnlyAFloatTargetKeepsWhatIsOutsideItsGamut(t *testing.T) {
	c := gpusrvtest.Connect(t)
	vivid := swatchTexture(t, c, client.DisplayP3, check.Red)
	for format, want := range map[client.Format]color.Color{client.RGBA16F: check.Red, client.RGBA16: swatches[0][client.DisplayP3].with(1)} {
		between, back := targetIn(t, c, client.LinearSRGB, format), targetIn(t, c, client.DisplayP3, client.RGBA8)
		between.Canvas().DrawImage(vivid, client.ImageOptions{})
		back.Canvas().DrawImage(between, client.ImageOptions{})
		check.Shows(t, back, check.Filled(4, 4, want), 2)
	}
}

func TestOneDrawListMayMixSpaces(t *testing.T) {
	c, purple := gpusrvtest.Connect(t), swatches[3]
	got := check.Drawn(t, c, 12, 4, func(cv *client.Canvas) {
		var sprites []client.Sprite
		for i, space := range spaces { // on one atlas page
			texture := check.Must(c.NewTexture(check.Filled(4, 4, purple[space].with(1)), client.TextureOptions{Space: space}))
			defer texture.Release()
			check.Equal(t, "space", texture.Space(), space)
			sprites = append(sprites, client.Sprite{Texture: texture, ImageOptions: client.ImageOptions{At: client.Pt(float32(4*i), 0)}})
		}
		cv.DrawImages(sprites)
	})
	check.Shows(t, got, check.Filled(12, 4, purple[client.SRGB].with(1)), 2)
}
