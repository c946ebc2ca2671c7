package text

import (
	"testing"

	"github.com/go-text/typesetting/fontscan"

	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestWithNoFontForTextTheGoFontsServe(t *testing.T) {
	var emoji []fontscan.Footprint
	for _, f := range NewSystem(Options{CacheDir: t.TempDir()}).fonts() {
		if isEmojiFamily(f.Family) {
			emoji = append(emoji, f)
		}
	}
	for name, installed := range map[string][]fontscan.Footprint{"none": nil, "only emoji": emoji} {
		system := NewSystem(Options{})
		system.fonts = func() []fontscan.Footprint { return installed }
		library, faces := NewLibrary(system), make(map[*Face]bool)
		for family, want := range map[string]string{"": "Go", "monospace": "Go Mono"} {
			for _, q := range []Query{{}, {Weight: 700}, {Italic: true}, {Weight: 700, Italic: true}} {
				q.Family = family
				font := check.Must(library.Find(q))
				check.Equal(t, name+": the family", font.Family(), want)
				faces[font.Face()] = true
			}
		}
		check.Equal(t, name+": faces", len(faces), 8)

		symbols := check.Must(library.Find(Query{Family: "emoji"}))
		letter := check.Must(NewTypesetter(library).Layout(symbols, "ж", Style{Size: 12})).Glyphs[0]
		check.Equal(t, name+": a letter's family", letter.Face.parsed.family, "Go")
	}
}
