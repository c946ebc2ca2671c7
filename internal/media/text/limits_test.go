package text_test

import (
	"bytes"
	"encoding/binary"
	"image"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// chained is so many transforms, and then a solid paint.
func chained(transforms int) []byte {
	return slices.Concat(bytes.Repeat([]byte{14, 0, 0, 8, 0, 0, 0, 0}, transforms), []byte{2, 0, 0, 0x40, 0})
}

// forked is a graph of a few bytes in which n paints are reached: a composite has the same
// paint on both sides.
func forked(n int) []byte {
	switch {
	case n == 1:
		return chained(0)
	case n%2 == 0:
		return nest(14, words(0, 0), forked(n-1))
	}
	return nest(32, []byte{3, 0, 0, 8}, forked(n/2))
}

// buildBitmapFont gives glyph 1 a PNG.
func buildBitmapFont(png []byte) []byte {
	end := 28 + len(png)
	return buildFont(map[string][]byte{"sbix": slices.Concat(words(1, 1, 0, 1, 0, 12, 200, 72), long(20), long(20), long(end), long(end), words(0, 0), []byte("png "), png)})
}

func TestLimitsOnAFont(t *testing.T) {
	l := newLibrary(t)
	open := func(data []byte) (err error) {
		check.Allocates(t, 1<<20, func() { _, err = l.Load(data, 0, text.Query{}) })
		return err
	}
	check.OK(t, open(buildPainted(chained(wire.MaxPaintDepth))))
	check.JustPast(t, open(buildPainted(chained(wire.MaxPaintDepth+1))), wire.MaxPaintDepth)
	check.JustPast(t, open(buildPainted(forked(wire.MaxFontPaints+1))), wire.MaxFontPaints)

	woff := toWOFF(buildFont(nil))
	binary.BigEndian.PutUint32(woff[44+12:], wire.MaxFontBytes+1) // the first table's unpacked length
	check.JustPast(t, open(woff), wire.MaxFontBytes)
}

func TestLimitsOnAGlyph(t *testing.T) {
	draw := func(font []byte) (text.Bitmap, error) {
		return text.NewTypesetter(nil).Rasterise(newLayoutFixture(t, font).font.Face(), 1, 4, 0, image.Rect(0, -4, 4, 0))
	}
	// The glyph and its outline count as a paint each.
	const most = wire.MaxGlyphPaints
	check.Equal(t, "in colour at the limit", check.Must(draw(buildPainted(nest(10, words(1), forked(most-2))))).Color, true)
	check.Equal(t, "in colour past it", check.Must(draw(buildPainted(nest(10, words(1), forked(most-1))))).Color, false)

	check.Must(draw(buildBitmapFont(check.PNG(check.Noise(1, wire.MaxStrikeSide, 200)))))
	_, err := draw(buildBitmapFont(check.PNG(check.Noise(1, wire.MaxStrikeSide+1, 200))))
	check.JustPast(t, err, wire.MaxStrikeSide)
}
