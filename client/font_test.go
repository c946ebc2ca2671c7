package client_test

import (
	"bytes"
	"slices"
	"testing"

	"golang.org/x/image/font/gofont/goregular"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

// Two installed fonts that have a snowman, which the Go font lacks. Only the second has Hebrew.
const (
	monoFile = "/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf"
	boldFile = "/usr/share/fonts/truetype/dejavu/DejaVuSans-Bold.ttf"
)

func goFontWith(c *client.Conn, fallback ...*client.Font) (*client.Font, error) {
	return c.LoadFont(client.Reader("Go", bytes.NewReader(goregular.TTF)), client.FontOptions{Fallback: fallback})
}

// chained returns the Go font with files to fall back on, which only it holds.
func chained(t *testing.T, c *client.Conn, paths ...string) *client.Font {
	var fallback []*client.Font
	for _, path := range paths {
		f := check.Must(c.LoadFont(client.File(path), client.FontOptions{}))
		defer f.Release()
		fallback = append(fallback, f)
	}
	font := check.Must(goFontWith(c, fallback...))
	t.Cleanup(font.Release)
	return font
}

func advance(c *client.Conn, f *client.Font, text string) float32 {
	return check.Must(c.MeasureText(text, client.TextOptions{Font: f})).Size.X
}

func TestFallbacksAreTriedInOrderBeforeInstalledFonts(t *testing.T) {
	c := gpusrvtest.Connect(t)
	mono, bold := check.Must(c.LoadFont(client.File(monoFile), client.FontOptions{})), check.Must(c.LoadFont(client.File(boldFile), client.FontOptions{}))
	defer mono.Release()
	defer bold.Release()
	plain, monoFirst, boldFirst := goFont(t, c), chained(t, c, monoFile, boldFile), chained(t, c, boldFile, monoFile)
	nested := check.Must(goFontWith(c, monoFirst, bold))
	defer nested.Release()
	check.Equal(t, "the samples differ", advance(c, mono, "☃") != advance(c, bold, "☃") && advance(c, plain, "ש") != advance(c, bold, "ש"), true)
	for name, tc := range map[string]struct {
		text       string
		font, from *client.Font
	}{
		"its own":           {"i", monoFirst, plain},
		"the first":         {"☃", monoFirst, mono},
		"the other order":   {"☃", boldFirst, bold},
		"the second":        {"ש", monoFirst, bold},
		"a fallback's own":  {"☃", nested, mono},
		"an installed font": {"漢", monoFirst, plain},
	} {
		check.Equal(t, name, advance(c, tc.font, tc.text), advance(c, tc.from, tc.text))
	}
	near(t, "after a later fallback's letter", float64(advance(c, monoFirst, "ש☃")), float64(advance(c, bold, "ש")+advance(c, mono, "☃")), 0.01)
}

func TestEqualFallbacksShareLayouts(t *testing.T) {
	c := gpusrvtest.NewServer(t, server.Options{}).Connect(t, client.Options{})
	for _, tc := range []struct {
		paths    []string
		shapings int64
	}{{[]string{monoFile, boldFile}, 1}, {[]string{monoFile, boldFile}, 1}, {[]string{boldFile, monoFile}, 2}, {nil, 3}} {
		advance(c, chained(t, c, tc.paths...), "☃")
		check.Equal(t, "shapings", check.Must(c.Stats()).Counters.Shapings, tc.shapings)
	}
}

func TestAFontKeepsItsFallbacksThroughACrash(t *testing.T) {
	r := relayed(t)
	c := r.Conn
	held := func() int64 { return check.Must(c.Stats()).Kinds["font"].LogicalBytes }
	font := chained(t, c, boldFile)
	draw := func(cv *client.Canvas) { cv.DrawText("aש", client.TextOptions{Font: font}) }
	want, before := page(c, 40, 20, draw), held()
	check.Equal(t, "the fallback is charged", before > 1<<20, true)
	r.crash()
	check.Equal(t, "the same picture", bytes.Equal(page(c, 40, 20, draw).Pix, want.Pix), true)
	check.Equal(t, "bytes held", held(), before)
	font.Release()
	check.Equal(t, "bytes held after Release", held(), 0)
}

func TestLimitOnFallbacks(t *testing.T) {
	c := gpusrvtest.Connect(t)
	most := slices.Repeat([]*client.Font{goFont(t, c)}, wire.MaxFallbacks)
	full := check.Must(goFontWith(c, most...))
	defer full.Release()
	_, err := goFontWith(c, append(most, most[0])...)
	check.JustPast(t, err, wire.MaxFallbacks)
	_, err = goFontWith(c, full)
	check.JustPast(t, err, wire.MaxFallbacks)
}

func TestUnusableFallbacksAreRefused(t *testing.T) {
	c := gpusrvtest.Connect(t)
	released := goFont(t, c)
	released.Release()
	for _, f := range []*client.Font{nil, released, goFont(t, gpusrvtest.Connect(t))} {
		_, err := c.FindFont(client.FontOptions{Fallback: []*client.Font{f}})
		check.Is(t, err, client.ErrHandle)
	}
}
