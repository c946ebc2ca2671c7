package text_test

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"runtime"
	"slices"
	"testing"

	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func TestOutlinesMatchOpentype(t *testing.T) {
	for file, sample := range map[fontFile]string{dejavu(): "ag@Wé&", thai(): "กญฮS"} {
		s := newLayoutFixture(t, file.read(t))
		parsed, err := opentype.Parse(file.read(t))
		if err != nil {
			t.Fatal(err)
		}
		// The reference rounds coordinates and flattens curves coarsely, so it is drawn larger and averaged.
		const zoom = 16
		for _, size := range []float32{13, 64} {
			reference, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: float64(size) * zoom, DPI: 72})
			if err != nil {
				t.Fatal(err)
			}
			for _, r := range sample {
				got := rasterise(t, s.set(string(r), text.Style{}).Glyphs[0], size, 0.25, noClip())
				box, mask, at, _, _ := reference.Glyph(fixed.P(zoom/4, 0), r)
				area := got.Rect.Inset(-2)
				large := image.NewAlpha(image.Rectangle{area.Min.Mul(zoom), area.Max.Mul(zoom)})
				draw.Draw(large, box, mask, at, draw.Src)
				sums := make([]int, area.Dx()*area.Dy())
				for i, v := range large.Pix {
					sums[i/large.Stride/zoom*area.Dx()+i%large.Stride/zoom] += int(v)
				}
				worst := 0
				for i, sum := range sums {
					d := sum/(zoom*zoom) - int(pixel(got, area.Min.X+i%area.Dx(), area.Min.Y+i/area.Dx())[0])
					worst = max(worst, d, -d)
				}
				if worst > 12 {
					t.Errorf("%c at %v: a pixel is out by %d", r, size, worst)
				}
			}
		}
	}
}

func TestCoverageIsArea(t *testing.T) {
	b := rasterise(t, newLayoutFixture(t, buildFont(nil)).set("B", text.Style{}).Glyphs[0], 2.5, 0.25, noClip())
	if want := []byte{96, 64, 191, 128, 191, 128}; b.Rect != image.Rect(0, -3, 2, 0) || !slices.EqualFunc(b.Pix, want, nearByte) {
		t.Errorf("%+v, want %v", b, want)
	}
}

func nearByte(a, b byte) bool { return near(float32(a), float32(b), 3) }

func gradient(format byte, extend byte, geometry ...int) []byte {
	return nest(format, words(geometry...), slices.Concat([]byte{extend}, words(2, 0, 0, 1<<14, 1<<14, 1, 1<<14)))
}

func TestClipping(t *testing.T) {
	s := newLayoutFixture(t, dejavu().read(t))
	painted := newLayoutFixture(t, buildPainted(nest(10, words(1), gradient(4, 0, 0, 0, 1000, 0, 0, 1000))))
	for _, g := range slices.Concat(s.set("@😀", text.Style{}).Glyphs, painted.set("A", text.Style{}).Glyphs) {
		whole, clip := rasterise(t, g, 300, 0.5, noClip()), image.Rect(70, -190, 230, -20)
		part := rasterise(t, g, 300, 0.5, clip)
		for i := range clip.Dx() * clip.Dy() {
			if x, y := clip.Min.X+i%clip.Dx(), clip.Min.Y+i/clip.Dx(); part.Rect != clip || !slices.EqualFunc(pixel(part, x, y), pixel(whole, x, y), nearByte) {
				t.Fatalf("glyph %d differs at %d, %d", g.ID, x, y)
			}
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		rasterise(t, g, wire.MaxTextSize, 0, image.Rect(8000, -8064, 8064, -8000))
		runtime.ReadMemStats(&after)
		if after.TotalAlloc-before.TotalAlloc > 1<<20 {
			t.Errorf("a small part of huge glyph %d takes %d bytes", g.ID, after.TotalAlloc-before.TotalAlloc)
		}
		if b := rasterise(t, g, 20, 0, image.Rect(500, 500, 600, 600)); !b.Rect.Empty() || len(b.Pix) > 0 {
			t.Errorf("outside the glyph: %+v", b)
		}
	}
}

func TestBadRasterRequests(t *testing.T) {
	face, nan := newLayoutFixture(t, buildFont(nil)).font.Face(), float32(math.NaN())
	for _, c := range []struct {
		id           uint32
		size, offset float32
	}{{3, 10, 0}, {1, nan, 0}, {1, 0, 0}, {1, 1e9, 0}, {1, 10, nan}, {1, wire.MaxTextSize, 0}} {
		if _, err := text.NewTypesetter(nil).Rasterise(face, c.id, c.size, c.offset, noClip()); err == nil {
			t.Errorf("%+v is accepted", c)
		}
	}
}

func TestColourGlyphs(t *testing.T) {
	solid := func(index int) []byte { return append([]byte{2}, words(index, 1<<14)...) }
	square, half := nest(10, words(1), solid(1)), nest(10, words(2), solid(0))
	filled := func(paint []byte) []byte { return buildPainted(nest(10, words(1), paint)) }
	composite := func(mode byte) []byte {
		return buildPainted(slices.Concat([]byte{32}, offset(8), []byte{mode}, offset(8+len(half)), half, square))
	}
	picture := image.NewNRGBA(image.Rect(0, 0, 200, 200))
	draw.Draw(picture, image.Rect(0, 0, 100, 200), image.NewUniform(color.NRGBA{255, 0, 0, 128}), image.Point{}, draw.Src)
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		t.Fatal(err)
	}

	// Each font is sampled a quarter and three quarters of the way across, at half height.
	type rgba = [4]byte
	red, blue, none := rgba{255, 0, 0, 255}, rgba{0, 0, 255, 255}, rgba{}
	mix := func(share float32) rgba { return rgba{byte(255 * (1 - share)), 0, byte(255 * share), 255} }
	for name, c := range map[string]struct {
		font        []byte
		left, right rgba
	}{
		"version 0": {buildColour(words(0, 1, 0, 14, 0, 20, 2, 1, 0, 2, 1, 1, 2, 0)), red, blue},
		"solid":     {buildPainted(half), red, none},
		"translate": {buildPainted(nest(14, words(500, 0), half)), none, red},
		"rotate":    {buildPainted(nest(26, words(1<<14, 500, 500), half)), none, red},
		"linear":    {filled(gradient(4, 0, 0, 0, 1000, 0, 0, 1000)), mix(0.25), mix(0.75)},
		"repeat":    {filled(gradient(4, 1, 0, 0, 625, 0, 0, 1000)), mix(0.4), mix(0.2)},
		"reflect":   {filled(gradient(4, 2, 0, 0, 625, 0, 0, 1000)), mix(0.4), mix(0.8)},
		"radial":    {filled(gradient(6, 0, 0, 500, 0, 0, 500, 500)), mix(0.5), blue},
		"sweep":     {filled(gradient(8, 0, 500, 250, -1<<14, 0)), mix(0.75), mix(0.25)},
		"dest out":  {composite(8), none, blue},
		"screen":    {composite(13), rgba{255, 0, 255, 255}, blue},
		"sbix":      {buildBitmapFont(encoded.Bytes()), rgba{128, 0, 0, 128}, none},
	} {
		b := rasterise(t, newLayoutFixture(t, c.font).set("A", text.Style{}).Glyphs[0], 400, 0, noClip())
		left, right := pixel(b, 100, -200), pixel(b, 300, -200)
		if !slices.EqualFunc(left, c.left[:], nearByte) || !slices.EqualFunc(right, c.right[:], nearByte) {
			t.Errorf("%s: %v and %v, want %v and %v", name, left, right, c.left, c.right)
		}
	}
	cycle := newLayoutFixture(t, buildPainted(append([]byte{11}, words(1)...))).set("A", text.Style{})
	if b := rasterise(t, cycle.Glyphs[0], 20, 0, noClip()); b.Color || b.Rect.Empty() {
		t.Errorf("a glyph that paints itself is not a box: %v", b.Rect)
	}
}
