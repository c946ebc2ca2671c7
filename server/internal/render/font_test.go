package render_test

import (
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

func advance(c *client.Conn, f *client.Font, text string) float32 {
	return check.Must(c.MeasureText(text, client.TextOptions{Font: f})).Size.X
}

func TestFallbacksAreTriedInOrderBeforeInstalledFonts(t *testing.T) {
	c := gpusrvtest.Connect(t)
	mono, bold := check.Must(c.LoadFont(client.File(check.MonoFontFile), client.FontOptions{})), check.Must(c.LoadFont(client.File(check.BoldFontFile), client.FontOptions{}))
	defer mono.Release()
	defer bold.Release()
	plain, monoFirst, boldFirst := check.GoFont(t, c), check.GoFontWithFiles(t, c, check.MonoFontFile, check.BoldFontFile), check.GoFontWithFiles(t, c, check.BoldFontFile, check.MonoFontFile)
	nested := check.Must(check.GoFontWith(c, monoFirst, bold))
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
	check.Near(t, "after a later fallback's letter", float64(advance(c, monoFirst, "ש☃")), float64(advance(c, bold, "ש")+advance(c, mono, "☃")), 0.01)
}

func TestEqualFallbacksShareLayouts(t *testing.T) {
	c := gpusrvtest.NewServer(t, server.Options{}).Connect(t, client.Options{})
	for _, tc := range []struct {
		paths    []string
		shapings int64
	}{{[]string{check.MonoFontFile, check.BoldFontFile}, 1}, {[]string{check.MonoFontFile, check.BoldFontFile}, 1}, {[]string{check.BoldFontFile, check.MonoFontFile}, 2}, {nil, 3}} {
		advance(c, check.GoFontWithFiles(t, c, tc.paths...), "☃")
		check.Equal(t, "shapings", check.Must(c.Stats()).Counters.Shapings, tc.shapings)
	}
}

func TestLimitOnFallbacks(t *testing.T) {
	c := gpusrvtest.Connect(t)
	most := slices.Repeat([]*client.Font{check.GoFont(t, c)}, wire.MaxFallbacks)
	full := check.Must(check.GoFontWith(c, most...))
	defer full.Release()
	_, err := check.GoFontWith(c, append(most, most[0])...)
	check.JustPast(t, err, wire.MaxFallbacks)
	_, err = check.GoFontWith(c, full)
	check.JustPast(t, err, wire.MaxFallbacks)
}

func TestUnusableFallbacksAreRefused(t *testing.T) {
	c := gpusrvtest.Connect(t)
	released := check.GoFont(t, c)
	released.Release()
	for _, f := range []*client.Font{nil, released, check.GoFont(t, gpusrvtest.Connect(t))} {
		_, err := c.FindFont(client.FontOptions{Fallback: []*client.Font{f}})
		check.Is(t, err, client.ErrHandle)
	}
}
