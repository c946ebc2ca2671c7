package text_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/gpusrv/gpusrv/internal/media/text"
	"github.com/gpusrv/gpusrv/protocol"
)

func linesOf(sample string, layout *text.Layout) (lines []string) {
	for _, line := range layout.Lines {
		lines = append(lines, sample[line.Start:line.End])
	}
	return lines
}

func TestLines(t *testing.T) {
	s := newLayoutFixture(t, dejavu().read(t))
	width := func(sample string) float32 { return s.set(sample, text.Style{}).Width }
	for _, c := range []struct {
		sample    string
		style     text.Style
		want      []string
		truncated bool
	}{
		{"", text.Style{}, []string{""}, false},
		{"a\r\nb\n\nc\n", text.Style{}, []string{"a", "b", "", "c", ""}, false},
		{"one two three", text.Style{Width: width("one two")}, []string{"one two ", "three"}, false},
		{"a 0000000", text.Style{Width: width("000")}, []string{"a ", "000", "000", "0"}, false},
		{"ffi", text.Style{Width: 1}, []string{"f", "f", "i"}, false},
		{"你好，世界", text.Style{Width: 45}, []string{"你", "好，", "世界"}, false},
		{"a\nb\nc", text.Style{MaxLines: 2}, []string{"a", "b"}, true},
		{"a\nb\n", text.Style{MaxLines: 2}, []string{"a", "b"}, false},
		{"00 0000000", text.Style{MaxLines: 1, Width: width("00 00…")}, []string{"00 00"}, true},
		{"00 00", text.Style{MaxLines: 1, Width: width("00 00")}, []string{"00 00"}, false},
		{"wide", text.Style{MaxLines: 1, Width: 1}, []string{""}, true},
	} {
		layout := s.set(c.sample, c.style)
		if got := linesOf(c.sample, layout); !slices.Equal(got, c.want) || layout.Truncated != c.truncated {
			t.Errorf("%q: %q, truncated %v; want %q, %v", c.sample, got, layout.Truncated, c.want, c.truncated)
		}
		if c.truncated && layout.Glyphs[len(layout.Glyphs)-1].ID != s.set("…", text.Style{}).Glyphs[0].ID {
			t.Errorf("%q has no ellipsis", c.sample)
		}
	}
	if got := s.set("ffi", text.Style{Width: 1}).Glyphs; len(got) != 3 {
		t.Errorf("a broken ligature has %d glyphs", len(got))
	}
	if got := s.set("a\nb", text.Style{LineHeight: 2}).Height; got != 80 {
		t.Errorf("height %v, want 80", got)
	}
	if a, b := width("i\tx"), width("WW\tx"); !near(a, b, 0.01) || !near(a, width("        x"), 0.01) {
		t.Errorf("tabs end at %v and %v", a, b)
	}
}

func TestVisualOrder(t *testing.T) {
	s := newLayoutFixture(t, dejavu().read(t))
	for sample, want := range map[string]string{
		"ab אבג cd":   "ab גבא cd",
		"אבג ab cd!":  "!ab cd גבא",
		"a אב 12 cd":  "a 12 בא cd",
		"a אב 12cd":   "a 12 באcd",
		"12 אב":       "בא 12",
		"אב\nab גד.":  "באab דג.",
		"ab\u202ecd ": "ab\u202edc ",
	} {
		got := ""
		for _, line := range s.set(sample, text.Style{}).Lines {
			for _, c := range line.Clusters {
				got += sample[c.Start:c.End]
			}
		}
		if got != want {
			t.Errorf("%+q: %+q, want %+q", sample, got, want)
		}
	}
}

func TestAlignment(t *testing.T) {
	s := newLayoutFixture(t, dejavu().read(t))
	for align, shares := range map[protocol.Align][2]float32{
		protocol.AlignStart: {0, 1}, protocol.AlignCenter: {0.5, 0.5}, protocol.AlignEnd: {1, 0}, protocol.AlignLeft: {0, 0}, protocol.AlignRight: {1, 1},
	} {
		layout := s.set("a\nא", text.Style{Width: 100, Align: align})
		for i, line := range layout.Lines {
			if want := (100 - line.Right + line.Left) * shares[i]; !near(line.Left, want, 0.01) || layout.Glyphs[i].X != line.Left {
				t.Errorf("alignment %d, line %d: at %v, want %v", align, i, line.Left, want)
			}
		}
	}
}

func TestClusters(t *testing.T) {
	s := newLayoutFixture(t, dejavu().read(t))
	for sample, rtl := range map[string]bool{"fi": false, "لا": true} {
		layout := s.set(sample, text.Style{})
		c := layout.Lines[0].Clusters
		if len(layout.Glyphs) != 1 || layout.Glyphs[0].X != 0 || len(c) != 2 || !near(c[0].Right, layout.Width/2, 0.01) || c[0].RTL != rtl {
			t.Errorf("%q: %+v", sample, layout)
		}
	}
	bad := s.set("a\xff\xc3b", text.Style{})
	if !slices.Equal(bad.Glyphs, s.set("a\ufffd\ufffdb", text.Style{}).Glyphs) || bad.Lines[0].Clusters[3].Start != 3 {
		t.Errorf("invalid UTF-8: %+v", bad)
	}
}

func TestClustersTileTextAndLines(t *testing.T) {
	s := newLayoutFixture(t, dejavu().read(t))
	pieces := []string{"a", "ffi", "AV", " ", "\t", "\n", "אב", "سلام", "12", "(", ")", "क्षि", "你", "👍🏽", "\u200d", "\u0301", "\u2067", "\u2069", "\xff"}
	rapid.Check(t, func(t *rapid.T) {
		sample := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		style := text.Style{Size: 20, Width: float32(rapid.IntRange(60, 200).Draw(t, "width"))}
		layout, err := s.typesetter.Layout(s.font, sample, style)
		if err != nil {
			t.Fatal(err)
		}
		seen := ""
		for _, line := range layout.Lines {
			x := line.Left
			for _, c := range line.Clusters {
				if !near(c.Left, x, 0.01) || c.Right < c.Left {
					t.Fatalf("gap before %+v", c)
				}
				x = c.Right
			}
			if !near(x, line.Right, 0.01) || line.Right-line.Left > style.Width+0.01 && !strings.ContainsAny(sample[line.Start:line.End], "\t") {
				t.Fatalf("line %+v", line)
			}
			for _, c := range slices.SortedFunc(slices.Values(line.Clusters), func(a, b text.Cluster) int { return a.Start - b.Start }) {
				seen += sample[c.Start:c.End]
			}
		}
		if seen != strings.ReplaceAll(sample, "\n", "") {
			t.Fatalf("clusters spell %q", seen)
		}
	})
}

// The target is a ratio near 8. Quadratic growth would give 64.
func BenchmarkTimeFollowsLength(b *testing.B) {
	s := newLayoutFixture(b, dejavu().read(b))
	var worst float64
	for _, unit := range []string{"w", "fi", "س", "aא你😀क्षि ก1", "\u0301", " ", "\n", "\t", "1", "🇯", "\u2067", "א(", "👩\u200d", "\xff"} {
		seconds := func(bytes int, width float32) float64 {
			start := time.Now()
			s.set(strings.Repeat(unit, bytes/len(unit)), text.Style{Width: width})
			return time.Since(start).Seconds()
		}
		seconds(64, 0)
		worst = max(worst, seconds(64<<10, 300)/seconds(8<<10, 300))
	}
	b.ReportMetric(worst, "64KiB/8KiB")
}

func TestTheCacheOfLayoutsIsBounded(t *testing.T) {
	s := newLayoutFixture(t, dejavu().read(t))
	for _, letter := range "abcdeg" {
		s.set(strings.Repeat(string(letter), 64<<10), text.Style{Width: 300})
	}
	if held := layoutBytes(s); held > 16<<20 || held == 0 {
		t.Errorf("the cache holds %d bytes", held)
	}
}

func TestBadStyles(t *testing.T) {
	s := newLayoutFixture(t, buildFont(nil))
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for _, style := range []text.Style{
		{}, {Size: nan}, {Size: -1}, {Size: 1e9}, {Size: 1, Width: nan}, {Size: 1, Width: inf},
		{Size: 1, LineHeight: nan}, {Size: 1, MaxLines: -1}, {Size: 1, Align: 9}, {Size: 1, Language: strings.Repeat("x", 99)},
	} {
		if _, err := s.typesetter.Layout(s.font, "A", style); err == nil {
			t.Errorf("%+v is accepted", style)
		}
	}
}

func TestLayoutCache(t *testing.T) {
	s := newLayoutFixture(t, buildFont(nil))
	buffer := []byte("ABen")
	first := s.set(unsafe.String(&buffer[0], 2), text.Style{Language: unsafe.String(&buffer[2], 2)})
	copy(buffer, "BBfr")
	s.font = load(t, s.library, buildFont(nil), 0, text.Query{})
	style := text.Style{Size: 20, Language: "en"}
	allocations := testing.AllocsPerRun(10, func() {
		if again, _ := s.typesetter.Layout(s.font, "AB", style); again != first {
			t.Fatal("the layout is not shared")
		}
	})
	if _, made := s.typesetter.Stats(); allocations != 0 || made != 1 {
		t.Errorf("%v allocations, %d layouts", allocations, made)
	}
	if other, _ := text.NewTypesetter(s.library).Layout(s.font, "AB", style); other == first {
		t.Error("another typesetter has found the layout")
	}
}

func TestAgeForgetsWhatIsNotUsed(t *testing.T) {
	s := newLayoutFixture(t, buildFont(nil))
	used, unused := s.set("A", text.Style{}), s.set("B", text.Style{})
	for range 2 {
		s.typesetter.Age()
		if s.set("A", text.Style{}) != used {
			t.Error("a layout that is in use is dropped")
		}
	}
	if s.set("B", text.Style{}) == unused {
		t.Error("a layout that is not in use is kept")
	}
	s.typesetter.Age()
	s.typesetter.Age()
	if bytes, _ := s.typesetter.Stats(); bytes != 0 {
		t.Errorf("%d bytes are left", bytes)
	}
}

func BenchmarkLayout(b *testing.B) {
	s := newLayoutFixture(b, dejavu().read(b))
	const label = "The quick brown fox jumps over the lazy dog"
	b.Run("hit", func(b *testing.B) {
		for b.Loop() {
			_, _ = s.typesetter.Layout(s.font, label, text.Style{Size: 14})
		}
	})
	b.Run("miss", func(b *testing.B) {
		for width := float32(1000); b.Loop(); width++ {
			_, _ = s.typesetter.Layout(s.font, label, text.Style{Size: 14, Width: width})
		}
	})
}
