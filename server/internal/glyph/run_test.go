package glyph

import (
	"image"
	"slices"
	"testing"

	"golang.org/x/image/font/gofont/goregular"

	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func goFont(t *testing.T) *text.Font {
	library := text.NewLibrary(text.NewSystem(text.Options{CacheDir: t.TempDir()}))
	font := check.Must(library.Load(goregular.TTF, 0, text.Query{}))
	t.Cleanup(font.Release)
	return font
}

// column is n different glyphs, one under another, of which the first few are in sight.
func column(n int, size float32) (record *wire.TextRun, glyphs []wire.Glyph) {
	for i := range n {
		glyphs = append(glyphs, wire.Glyph{ID: uint32(40 + i), Y: size * float32(i)})
	}
	return &wire.TextRun{
		Matrix: wire.Matrix{0: 1, 3: 1}, Visible: wire.RectOf(image.Rect(0, 0, 200, int(4*size))), Style: wire.TextStyle{Size: size},
	}, glyphs
}

func TestALargeRunIsRasterisedOnlyWhereItShows(t *testing.T) {
	font := goFont(t)
	cost := func(n int) int64 {
		s := Batch{Rasterizer: NewRasterizer(nil, nil)}
		record, glyphs := column(n, 100)
		_, _, err := s.Glyphs(record, font, glyphs)
		check.OK(t, err)
		return s.Bytes()
	}
	if long, short := cost(600), cost(8); long > short {
		t.Errorf("600 glyphs take %d bytes of pictures, and the first 8, which fill the view, %d", long, short)
	}
}

// A list goes back to a copy of its Batch when another client's subtree fails.
func TestNoPictureOutlastsItsList(t *testing.T) {
	font, s := goFont(t), new(Batch)
	record, glyphs := column(1, 12)
	place := func() []Placed {
		s.Rasterizer = NewRasterizer(nil, nil)
		placed, _, err := s.Glyphs(record, font, glyphs)
		check.OK(t, err)
		return placed
	}
	place()
	s.Reset()
	before := *s
	dropped := place()
	*s = before
	s.Reset()
	check.Equal(t, "another rasterizer has the same pictures", slices.Equal(place(), dropped), false)
}
