package text_test

import (
	"encoding/json"
	"os/exec"
	"testing"

	"github.com/gpusrv/gpusrv/internal/media/text"
)

func TestShapingMatchesHarfBuzz(t *testing.T) {
	for _, c := range []struct {
		name, words string
		file        fontFile
		query       text.Query
		flag        string
	}{
		{name: "latin", words: "AVATAR To office, waffle q\u0323\u0301 e\u0301", file: dejavu()},
		{name: "arabic", words: "السَّلَامُ عليكم لا إله", file: dejavu()},
		{name: "hebrew", words: "שָׁלוֹם (עולם)", file: dejavu()},
		{name: "devanagari", words: "हिन्दी क्षत्रिय कर्म श्री द्वि", file: hindi()},
		{name: "thai", words: "น้ำที่ป่าใหญ่ ผู้กำกับ", file: thai()},
		{name: "cjk", words: "你好，世界。こんにちは한국어", file: cjk()},
		{name: "emoji", words: "👩‍👩‍👧👍🏽🇯🇵❤️1️⃣", file: emoji()},
		{"variable", "AVATAR Type", inter(), text.Query{Weight: 700}, "--variations=wght=700"},
		{"language", "бгдпт", dejavu(), text.Query{}, "--language=sr"},
	} {
		t.Run(c.name, func(t *testing.T) {
			const size = 2048
			l := newLibrary(t)
			s := layoutFixture{t, l, text.NewTypesetter(l), load(t, l, c.file.read(t), 0, c.query)}
			command := exec.Command("hb-shape", "--output-format=json", "--no-glyph-names", "--show-extents", "--font-size=204800", c.file.name(), c.words)
			command.Env = []string{"LC_ALL=C.UTF-8"}
			style := text.Style{Size: size}
			if c.flag != "" {
				command.Args = append(command.Args, c.flag)
			}
			if c.name == "language" {
				style.Language = "sr"
			}
			out, err := command.Output()
			if err != nil {
				t.Fatalf("hb-shape, of libharfbuzz-bin: %v", err)
			}
			var want []struct {
				G             uint32
				Dx, Dy, Ax, W float32
			}
			if err := json.Unmarshal(out, &want); err != nil {
				t.Fatal(err)
			}
			layout := s.set(c.words, style)
			got, pen := layout.Glyphs, float32(0)
			for i, w := range want {
				// HarfBuzz rounds each variable advance to a font unit.
				x, y, slack := pen+w.Dx/100, layout.Lines[0].Baseline-w.Dy/100, 1+float32(i)/4
				pen += w.Ax / 100
				if w.W == 0 {
					continue
				}
				if len(got) == 0 || got[0].Face != s.font.Face() || got[0].ID != w.G || !near(got[0].X, x, slack) || !near(got[0].Y, y, 1) {
					t.Fatalf("glyph %d: want %d at %v, %v; the rest is %v", i, w.G, x, y, got)
				}
				got = got[1:]
			}
			if len(got) > 0 || !near(layout.Width, pen, 4) {
				t.Errorf("%d glyphs too many; width %v, want %v", len(got), layout.Width, pen)
			}
		})
	}
}

func TestFallback(t *testing.T) {
	s := newLayoutFixture(t, dejavu().read(t))
	s.set("plain", text.Style{})
	if s.library.Stats().Fonts != 1 {
		t.Error("fallback fonts are loaded before they are needed")
	}
	for sample, colour := range map[string]bool{
		"你": false, "क": false, "ก": false, "❤": false, "1": false, "☕\ufe0e": false,
		"😀": true, "☕": true, "❤️": true, "👩‍👩‍👧": true, "👍🏽": true, "🇯🇵": true, "1️⃣": true, "🏳️‍🌈": true,
	} {
		layout := s.set("a"+sample+"b", text.Style{})
		if len(layout.Glyphs) != 3 || len(layout.Lines[0].Clusters) != 3 {
			t.Errorf("%q: %d glyphs, %d clusters", sample, len(layout.Glyphs), len(layout.Lines[0].Clusters))
			continue
		}
		g := layout.Glyphs[1]
		if b := rasterise(t, g, 20, 0, noClip()); g.ID == 0 || b.Color != colour || b.Rect.Empty() {
			t.Errorf("%q: glyph %d, colour %v, in %v", sample, g.ID, b.Color, b.Rect)
		}
	}
	before := s.library.Stats()
	s.set("你😀 again", text.Style{})
	if s.library.Stats().FontBytes != before.FontBytes {
		t.Error("a fallback font is loaded twice")
	}
}

func TestMissingGlyphIsABox(t *testing.T) {
	for _, data := range [][]byte{dejavu().read(t), buildFont(nil), emoji().read(t)} {
		layout := newLayoutFixture(t, data).set("\U0010fffd", text.Style{Size: 100})
		if len(layout.Glyphs) != 1 || layout.Width < 50 {
			t.Fatalf("%+v", layout)
		}
		b := rasterise(t, layout.Glyphs[0], 100, 0, noClip())
		if pixel(b, b.Rect.Min.X+2, -30)[0] != 255 || pixel(b, 30, -30)[0] != 0 {
			t.Errorf("glyph in %v is not a hollow box", b.Rect)
		}
	}
}
