package text_test

import (
	"bytes"
	"compress/gzip"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// buildSVGFont gives glyphs 1 and 2 one SVG document.
func buildSVGFont(document string) []byte {
	return buildFont(map[string][]byte{"SVG ": slices.Concat(words(0), long(10), long(0), words(1, 1, 2), long(14), long(len(document)), []byte(document))})
}

func zipped(s string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	check.Must(w.Write([]byte(s)))
	w.Close()
	return packed.String()
}

func TestSVGGlyphs(t *testing.T) {
	// Each is a half-transparent red rectangle, from 0.2 to 1.2 em along the line, and from 0.6 em above it to 0.2 below.
	const (
		inUnits = `<rect x="200" y="-600" width="1000" height="800" fill="red" opacity="0.5"/>`
		shared  = `<svg><rect id="glyph2" y="-1000" width="1000" height="1000"/><g transform="scale(3)"><g id="glyph1">` + inUnits + `</g></g></svg>`
	)
	for name, document := range map[string]string{
		"the root":   `<svg id="glyph1">` + inUnits + `</svg>`,
		"a view box": `<svg id="glyph1" viewBox="0 8 10 10"><rect x="2" y="2" width="10" height="8" fill="red" opacity="0.5"/></svg>`,
		"one of two": shared,
		"zipped":     zipped(shared),
	} {
		t.Run(name, func(t *testing.T) {
			g := newLayoutFixture(t, buildSVGFont(document)).set("A", text.Style{}).Glyphs[0]
			whole, inside := rasterise(t, g, 20, 0, noClip()), image.Rect(4, -12, 24, 4)
			check.Equal(t, "in colour", whole.Color, true)
			for y := -25; y < 10; y++ {
				for x := -5; x < 30; x++ {
					want := []byte{0, 0, 0, 0}
					if image.Pt(x, y).In(inside) {
						want = []byte{128, 0, 0, 128}
					}
					if got := pixel(whole, x, y); !bytes.Equal(got, want) {
						t.Fatalf("(%d, %d) is %v, not %v", x, y, got, want)
					}
				}
			}
			part := rasterise(t, g, 20, 0.5, image.Rect(24, 0, 25, 1))
			check.Equal(t, "half of a pixel", string(part.Pix), "\x40\x00\x00\x40")
		})
	}
}

func TestAnSVGGlyphThatCannotBeDrawnIsItsOutline(t *testing.T) {
	const good = `<svg id="glyph1"><rect width="9" height="9"/></svg>`
	for name, font := range map[string][]byte{
		"cut short":      buildSVGFont(good[:30]),
		"no element":     buildSVGFont(strings.Replace(good, "glyph1", "glyph2", 1)),
		"unsupported":    buildSVGFont(`<svg id="glyph1"><text>A</text></svg>`),
		"too large":      buildSVGFont(zipped(good + strings.Repeat(" ", wire.MaxSVGBytes))),
		"a broken table": buildFont(map[string][]byte{"SVG ": words(0, 9, 9)}),
		"past the table": buildFont(map[string][]byte{"SVG ": slices.Concat(words(0), long(10), long(0), words(1, 1, 2), long(-1), long(9))}),
	} {
		b := check.Must(text.NewTypesetter(nil).Rasterise(newLayoutFixture(t, font).font.Face(), 1, 2, 0, noClip()))
		check.Equal(t, name, string(b.Pix), "\xff\xff\xff\xff")
		check.Equal(t, name+" in colour", b.Color, false)
	}
}
