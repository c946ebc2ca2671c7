package text_test

import (
	"image"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// checkFont holds for any file: opening it takes bounded memory, a refusal leaves nothing
// behind, and a glyph's picture is whole, premultiplied and within its clip.
func checkFont(t *testing.T, installed *text.System, file []byte, index int) {
	var font *text.Font
	var err error
	l := text.NewLibrary(installed)
	check.Allocates(t, 2*wire.MaxFontBytes, func() { font, err = l.Load(file, index, text.Query{}) })
	if err != nil {
		check.Equal(t, "fonts kept", l.Stats().Fonts, 0)
		return
	}
	defer font.Release()
	clip := image.Rect(-2, -10, 10, 2)
	for id := range uint32(min(font.Face().Glyphs(), 4)) {
		b, err := text.NewTypesetter(l).Rasterise(font.Face(), id, 8, 0.25, clip)
		if err != nil {
			continue
		}
		texel := 1
		if b.Color {
			texel = 4
		}
		if !b.Rect.In(clip) || len(b.Pix) != texel*b.Rect.Dx()*b.Rect.Dy() {
			t.Fatalf("glyph %d has %d bytes for %v", id, len(b.Pix), b.Rect)
		}
		for p := range slices.Chunk(b.Pix, texel) {
			check.Equal(t, "the greatest channel", slices.Max(p), p[texel-1])
		}
	}
}

func FuzzFontFile(f *testing.F) {
	plain := buildFont(nil)
	f.Add(plain, 0)
	f.Add(toWOFF(plain), 0)
	f.Add(slices.Concat([]byte("ttcf"), long(1<<16), long(2), long(20), long(20), plain), 1)
	f.Add(buildBitmapFont(check.PNG(check.Noise(1, 2, 2))), 0)
	installed := text.NewSystem(text.Options{CacheDir: f.TempDir()})
	f.Fuzz(func(t *testing.T, file []byte, index int) { checkFont(t, installed, file, index) })
}

func FuzzCOLR(f *testing.F) {
	f.Add(words(0, 1, 0, 14, 0, 20, 2, 1, 0, 2, 1, 1, 2, 0))
	for _, paint := range [][]byte{
		chained(2), forked(7), nest(26, words(1<<14, 500, 500), chained(0)), {11, 0, 1},
		gradient(4, 1, 0, 0, 625, 0, 0, 1000), gradient(6, 0, 0, 500, 0, 0, 500, 500), gradient(8, 2, 500, 250, -1<<14, 0),
	} {
		f.Add(paintTable(nest(10, words(1), paint)))
	}
	installed := text.NewSystem(text.Options{CacheDir: f.TempDir()})
	f.Fuzz(func(t *testing.T, colr []byte) { checkFont(t, installed, buildColour(colr), 0) })
}
