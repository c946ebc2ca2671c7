package render_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"math"
	"strings"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/servertest"
)

// ink returns how many pixels' worth of black there is on white, and its centre.
func ink(m *image.RGBA) (amount float64, centre client.Point) {
	var x, y float64
	for i := 0; i < len(m.Pix); i += 4 {
		dark := 1 - float64(m.Pix[i+1])/255
		amount, x, y = amount+dark, x+dark*(float64(i/4%m.Rect.Dx())+0.5), y+dark*(float64(i/4/m.Rect.Dx())+0.5)
	}
	return amount, client.Pt(float32(x/amount), float32(y/amount))
}

func TestGlyphsMatchAnotherRasteriser(t *testing.T) {
	c := gpusrvtest.Connect(t)
	parsed := check.Must(opentype.Parse(goregular.TTF))
	for _, size := range []float32{13, 40, 900} { // the last is in several parts
		for _, x := range []float32{10, 10.25} {
			if size > 48 && x != 10 {
				continue
			}
			side, id := int(size)+20, check.Must(parsed.GlyphIndex(new(sfnt.Buffer), 'R'))
			target, want := check.Target(c, side, side), check.Filled(side, side, color.White)
			target.Canvas().Clear(color.White)
			target.Canvas().DrawGlyphs([]client.Glyph{{ID: uint32(id), Pos: client.Pt(x, size)}}, client.TextOptions{Font: check.GoFont(t, c), Size: size, Color: check.Blue})
			face := check.Must(opentype.NewFace(parsed, &opentype.FaceOptions{Size: float64(size), DPI: 72}))
			(&font.Drawer{Dst: want, Src: image.NewUniform(check.Blue), Face: face, Dot: fixed.Point26_6{X: fixed.Int26_6(x * 64), Y: fixed.I(int(size))}}).DrawString("R")
			check.Shows(t, target, want, min(24+int(size)/8, 128)) // they flatten curves differently, by up to half a pixel
		}
	}
}

func TestTextKeepsItsInkAndPlaceUnderAnyTransform(t *testing.T) {
	c := gpusrvtest.Connect(t)
	for text, size := range map[string]float32{"Hamburgefonts": 30, "H": 420} {
		opts := client.TextOptions{Font: check.GoFont(t, c), Size: size, At: client.Pt(-100, -size/2)}
		middle := client.Translate(400, 400)
		amount, centre := ink(check.OnWhite(c, 800, 800, func(cv *client.Canvas) { cv.Transform(middle).DrawText(text, opts) }))
		for area, transform := range map[float64]client.Transform{
			1: client.Rotate(0.7), 1.001: client.Rotate(math.Pi / 2), 1.44: client.Scale(1.2, 1.2), 0.6: client.Scale(-1.2, 0.5),
		} {
			got, at := ink(check.OnWhite(c, 800, 800, func(cv *client.Canvas) { cv.Transform(transform.Then(middle)).DrawText(text, opts) }))
			want := transform.Then(middle).Apply(client.Pt(centre.X-400, centre.Y-400))
			check.Near(t, fmt.Sprint("ink of ", text, area), got, amount*area, amount*area*0.02)
			check.Near(t, fmt.Sprint("distance of ", text, area), math.Hypot(float64(at.X-want.X), float64(at.Y-want.Y)), 0, 1.2)
		}
	}
}

func TestVastTextIsDrawnOnlyWhereItShows(t *testing.T) {
	c := servertest.ConnectAlone(t)
	for _, angle := range []float64{0, 0.05, 0.1, 0.2, 0.3} { // inside the stem, across the seams of several parts
		got := check.OnWhite(c, 400, 400, func(cv *client.Canvas) {
			cv.Transform(client.Rotate(angle)).DrawText("█", client.TextOptions{Font: check.GoFont(t, c), Size: 16000, At: client.Pt(-4000, -8000)})
		})
		check.Shows(t, check.Texture(c, got), check.Filled(400, 400, color.Black), 0)
	}
	if held := check.Must(c.Stats()).Kinds["glyph"].PhysicalBytes; held > 13<<20 {
		t.Errorf("glyphs take %d bytes", held)
	}
}

func TestEmojiKeepTheirColours(t *testing.T) {
	m := check.OnWhite(gpusrvtest.Connect(t), 100, 50, func(cv *client.Canvas) { cv.DrawText("a🍊b", client.TextOptions{Size: 32, Color: check.Blue}) })
	var orange, blues int
	for i := 0; i < len(m.Pix); i += 4 {
		if p := m.Pix[i:]; p[0] > 200 && p[2] < 80 {
			orange++
		} else if p[0] < 30 && p[2] > 200 {
			blues++
		}
	}
	if orange < 300 || blues < 100 {
		t.Errorf("%d orange and %d blue pixels", orange, blues)
	}
}

func TestInvalidUTF8DrawsReplacementCharacters(t *testing.T) {
	c := gpusrvtest.Connect(t)
	drawn := func(text string) string {
		return string(check.OnWhite(c, 80, 30, func(cv *client.Canvas) { cv.DrawText(text, client.TextOptions{}) }).Pix)
	}
	check.Equal(t, "equal", drawn("a\xffb") == drawn("a\ufffdb") && drawn("a\xffb") != drawn("ab"), true)
}

func TestAScreenOfTextIsTwoDrawCallsAtMost(t *testing.T) {
	c := servertest.ConnectAlone(t)
	screen := func(cv *client.Canvas) {
		for row := range 60 {
			cv.DrawText(strings.Repeat(fmt.Sprintf("row%02d", row), 40), client.TextOptions{At: client.Pt(0, float32(16*row)), Size: 12})
		}
	}
	first := check.OnWhite(c, 1600, 960, screen)
	before := check.Must(c.Stats()).Counters
	second := check.OnWhite(c, 1600, 960, screen)
	after := check.Must(c.Stats()).Counters
	calls := after.DrawCalls - before.DrawCalls
	check.Equal(t, "one or two draw calls", calls == 1 || calls == 2, true)
	check.Equal(t, "shapings", after.Shapings, before.Shapings)
	check.Equal(t, "equal", bytes.Equal(first.Pix, second.Pix), true)
}

func TestMeasuringAgreesWithDrawingAndIsRemembered(t *testing.T) {
	c := gpusrvtest.Connect(t)
	const text = "one two three four five six seven"
	opts := client.TextOptions{Font: check.GoFont(t, c), Size: 20, Width: 120, Align: client.AlignRight}
	layout := check.Must(c.MeasureText(text, opts))
	check.Equal(t, "lines", len(layout.Lines), 4)
	check.Equal(t, "remembered", check.Must(c.MeasureText(strings.Clone(text), opts)), layout)

	all := func(cv *client.Canvas) { cv.DrawText(text, opts) }
	whole, _ := ink(check.OnWhite(c, 200, 200, all))
	inside, _ := ink(check.OnWhite(c, 200, 200, func(cv *client.Canvas) {
		for _, line := range layout.Lines {
			all(cv.Clip(line.Bounds))
		}
	}))
	check.Near(t, "ink inside the lines' bounds", inside, whole, whole/100)

	opts.MaxLines = 2
	check.Equal(t, "truncated", check.Must(c.MeasureText(text, opts)).Truncated, true)

	labels := make([]string, 5000) // several batches
	for i := range labels {
		labels[i] = strings.Repeat("m", i%9) + strings.Repeat("\u200b", i/500)
	}
	opts = client.TextOptions{Font: opts.Font}
	for i, l := range check.Must(c.MeasureTexts(labels, opts)) {
		check.Near(t, "width", float64(l.Size.X), float64(i%9)*float64(check.Must(c.MeasureText("m", opts)).Size.X), 0.1)
	}
}

func TestTextFromItsBaseline(t *testing.T) {
	c := gpusrvtest.Connect(t)
	for _, lineHeight := range []float32{0, 40} {
		opts := client.TextOptions{Size: 20, LineHeight: lineHeight}
		opts.At.Y = 30 - check.Must(c.MeasureText("Ag", opts)).Lines[0].Baseline
		want := check.OnWhite(c, 40, 40, func(cv *client.Canvas) { cv.DrawText("Ag", opts) })
		opts.At.Y, opts.FromBaseline = 30, true
		got := check.OnWhite(c, 40, 40, func(cv *client.Canvas) { cv.DrawText("Ag", opts) })
		amount, _ := ink(got)
		check.Equal(t, "the same picture", amount > 50 && bytes.Equal(got.Pix, want.Pix), true)
		check.Equal(t, "baseline", check.Must(c.MeasureText("Ag", opts)).Lines[0].Baseline, 0)
	}
}

func TestTextWithoutLigatures(t *testing.T) {
	c := gpusrvtest.Connect(t)
	bold := check.Must(c.LoadFont(client.File(check.BoldFontFile), client.FontOptions{}))
	defer bold.Release()
	width := func(text string, none bool) float32 {
		return check.Must(c.MeasureText(text, client.TextOptions{Font: bold, Size: 100, NoLigatures: none})).Size.X
	}
	check.Equal(t, "joined", width("fi", false), width("\ufb01", false))
	check.Equal(t, "apart", width("fi", true), width("f", false)+width("i", false))
	check.Equal(t, "the two differ", width("fi", true) != width("fi", false), true)
	check.Equal(t, "lam and alef", width("لا", true), width("لا", false))
}

func TestCaretsAndHits(t *testing.T) {
	c := gpusrvtest.Connect(t)
	for text, offsets := range map[string][]int{
		"":             {0},
		"fie\u0301\nx": {0, 1, 2, 5, 6, 7}, // a ligature, a combining mark and a new line
		"שלום":         {0, 2, 4, 6, 8},
	} {
		layout := check.Must(c.MeasureText(text, client.TextOptions{}))
		for _, offset := range offsets {
			caret := layout.Caret(offset)
			check.Equal(t, fmt.Sprintf("the hit at the caret of %q", text), layout.Hit(client.Pt(caret.Min.X, (caret.Min.Y+caret.Max.Y)/2)), offset)
		}
	}
	hebrew := check.Must(c.MeasureText("שלום", client.TextOptions{}))
	check.Equal(t, "far right", hebrew.Hit(client.Pt(999, -999)), 0)
	check.Equal(t, "far left", hebrew.Hit(client.Pt(-999, 999)), 8)
	check.Equal(t, "inside a character", hebrew.Caret(3), hebrew.Caret(2))
}

func TestTextMistakesAreRefusedAndHarmNothing(t *testing.T) {
	c := gpusrvtest.Connect(t)
	released, nan := check.GoFont(t, c), float32(math.NaN())
	released.Release()
	target := check.Target(c, 40, 40)
	for name, tc := range map[string]struct {
		text string
		opts client.TextOptions
		want error
	}{
		"size not a number":  {"x", client.TextOptions{Size: nan}, client.ErrInvalid},
		"negative size":      {"x", client.TextOptions{Size: -1}, client.ErrInvalid},
		"vast size":          {"x", client.TextOptions{Size: 1e6}, client.ErrLimit},
		"width not a number": {"x", client.TextOptions{Width: nan}, client.ErrInvalid},
		"vast width":         {"x", client.TextOptions{Width: 1 << 25}, client.ErrLimit},
		"vast line height":   {"x", client.TextOptions{LineHeight: 100.5}, client.ErrLimit},
		"unknown alignment":  {"x", client.TextOptions{Align: 9}, client.ErrInvalid},
		"released font":      {"x", client.TextOptions{Font: released}, client.ErrHandle},
		"foreign font":       {"x", client.TextOptions{Font: check.GoFont(t, gpusrvtest.Connect(t))}, client.ErrHandle},
		"too long":           {strings.Repeat("x", 64<<10+1), client.TextOptions{}, client.ErrLimit},
	} {
		t.Run(name, func(t *testing.T) {
			target.Canvas().DrawText(tc.text, tc.opts)
			check.Is(t, c.Sync(), tc.want)
			_, err := c.MeasureText(tc.text, tc.opts)
			check.Is(t, err, tc.want)
		})
	}
	target.Canvas().DrawGlyphs([]client.Glyph{{ID: 1 << 20}}, client.TextOptions{})
	check.Is(t, c.Sync(), client.ErrInvalid)
	target.Canvas().DrawText("x", client.TextOptions{At: client.Pt(nan, 0)})
	check.Is(t, c.Sync(), client.ErrInvalid)
	target.Canvas().Transform(client.Scale(1e8, 1e8)).DrawText("x", client.TextOptions{})
	check.Is(t, c.Sync(), client.ErrLimit)
	target.Canvas().Transform(client.Scale(0, 0)).DrawText("x", client.TextOptions{})
	target.Canvas().DrawText("x", client.TextOptions{At: client.Pt(1e9, -1e9)})
	check.Shows(t, target, check.Filled(40, 40, color.Transparent), 0)

	_, err := c.LoadFont(client.Reader("half.ttf", bytes.NewReader(goregular.TTF[:999])), client.FontOptions{})
	check.Is(t, err, client.ErrFont)
	check.Equal(t, "named in "+err.Error(), strings.Contains(err.Error(), "half.ttf"), true)
}
