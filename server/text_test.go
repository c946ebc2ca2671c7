package server_test

import (
	"bytes"
	"image"
	"image/color"
	"testing"

	"golang.org/x/image/font/gofont/goregular"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/server"
)

func label(t *testing.T, c *client.Conn, text string, opts client.TextOptions) *client.Texture {
	target := keep(t, check.Target(c, 400, 40))
	target.Canvas().Clear(color.White)
	target.Canvas().DrawText(text, opts)
	check.OK(t, c.Sync())
	return target
}

func (d *desktop) textBytes() int64 {
	kinds := d.stats().Kinds
	return kinds["font"].PhysicalBytes + kinds["glyph"].PhysicalBytes
}

func TestFontsAndGlyphsAreStoredOnceForEveryAppUnlessNothingIsShared(t *testing.T) {
	inParallel(t)
	const text, apps = "Latin, 漢字 and 🙂", 4
	var first image.Image
	for copies, opts := range map[int64]server.Options{1: {}, apps: {NoDedup: true}} {
		d := newDesktop(t, opts)
		var one int64
		for app := range apps {
			c := d.app()
			drawn := label(t, c, text, client.TextOptions{Size: 24})
			check.Equal(t, "the app's shapings", check.Must(c.Stats()).Counters.Shapings, 1)
			if app == 0 {
				one = d.textBytes()
			}
			if first == nil {
				first = check.Must(drawn.Image())
			}
			check.Shows(t, drawn, first, 0)
		}
		check.Equal(t, "font and glyph bytes", d.textBytes(), copies*one)
	}
}

func TestAPrivateConnectionLeavesNoTextBehind(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	c := d.Connect(t, client.Options{Private: true})
	label(t, c, "secret", client.TextOptions{})
	d.leave(c)
	check.Equal(t, "font and glyph bytes", d.textBytes(), 0)
}

func TestAFontFileIsStoredOnceAndCountsForEachHolder(t *testing.T) {
	inParallel(t)
	size := int64(len(goregular.TTF))
	d := newDesktop(t, server.Options{})
	for _, weight := range []float32{400, 700} {
		font := check.Must(d.app().LoadFont(client.Reader("Go", bytes.NewReader(goregular.TTF)), client.FontOptions{Weight: weight}))
		defer font.Release()
	}
	fonts := d.stats().Kinds["font"]
	check.Equal(t, "files", fonts.Resources, 1)
	check.Equal(t, "both are charged", fonts.LogicalBytes >= 2*size, true)

	_, err := newDesktop(t, server.Options{Quota: size - 1}).app().LoadFont(client.Reader("Go", bytes.NewReader(goregular.TTF)), client.FontOptions{})
	check.Is(t, err, client.ErrLimit)
}

func TestOneAppZoomingNeverChangesAnothersText(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	a, b := d.app(), d.app()
	const fixed = "The quick brown fox"
	steady := label(t, b, fixed, client.TextOptions{})
	want := check.Must(steady.Image())

	glyphs := make([]client.Glyph, 300)
	for i := range glyphs {
		glyphs[i] = client.Glyph{ID: uint32(4 + i), Pos: client.Pt(float32(i%20)*24.25, float32(24+i/20*24))}
	}
	zooming := keep(t, check.Target(a, 500, 400))
	for size := float32(12); size <= 24; size += 1.0 / 16 {
		zooming.Canvas().DrawGlyphs(glyphs, client.TextOptions{Size: size})
		check.OK(t, a.Flush())
		steady.Canvas().Clear(color.White)
		steady.Canvas().DrawText(fixed, client.TextOptions{})
		check.Shows(t, steady, want, 0)
		if held := d.stats().Kinds["glyph"].PhysicalBytes; held > 13*mib {
			t.Fatalf("at %v px glyphs take %d bytes", size, held)
		}
	}
	check.OK(t, a.Sync())
	check.Equal(t, "the page, which has been full until it reached its largest size", d.stats().Kinds["glyph"].DeviceBytes, 2048*(2048+64))
}

func TestTextInASharedTextureCopiesItsTiles(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	c, picture := d.app(), check.Noise(1, 1024, 1024)
	original, flat := upload(t, c, picture, client.TextureOptions{}), upload(t, c, picture, client.TextureOptions{Private: true})
	clone := keep(t, check.Must(original.Clone()))
	for _, tex := range []*client.Texture{clone, flat} {
		tex.Canvas().DrawText("across two blocks", client.TextOptions{At: client.Pt(450, 495)})
	}
	check.Shows(t, clone, check.Must(flat.Image()), 0)
	check.Shows(t, original, picture, 0)
	check.Equal(t, "a few tiles", d.stats().Counters.CopiedBytes <= 8*tileBytes, true)
}

func TestSixteenAppsWithManyGlyphsFillTheAtlasAsOneDoes(t *testing.T) {
	inParallel(t)
	d := newDesktop(t, server.Options{})
	glyphs := make([]client.Glyph, 700) // about half of a page of 512²
	for i := range glyphs {
		glyphs[i] = client.Glyph{ID: uint32(4 + i), Pos: client.Pt(float32(i%30)*20, float32(20+i/30*20))}
	}
	var first image.Image
	for range 16 {
		target := keep(t, check.Target(d.app(), 600, 500))
		target.Canvas().DrawGlyphs(glyphs, client.TextOptions{Size: 16})
		if first == nil {
			first = check.Must(target.Image())
		}
		check.Shows(t, target, first, 0)
	}
	check.Equal(t, "the page", d.stats().Kinds["glyph"].DeviceBytes, 512*(512+64))
}
