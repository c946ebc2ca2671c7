package report

import (
	"image"
	"math"
	"slices"
	"strings"
	"testing"
)

func TestTableAlignsAndEscapes(t *testing.T) {
	var out strings.Builder
	table := Table{Columns: []string{"name", "size"}, Rows: [][]string{{"a\x1b[2J", "1"}, {"é", "12345"}}}
	if err := table.WriteText(&out); err != nil {
		t.Fatal(err)
	}
	if want := "name       size\na\\x1b[2J      1\né         12345\n"; out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}

func TestBarsAreInProportion(t *testing.T) {
	chart := BarChart{Title: "t", Bars: []Bar{
		{Values: []float64{6, 2}}, {Values: []float64{2}}, {Values: []float64{-1, math.NaN(), math.Inf(1)}},
	}}
	var out strings.Builder
	if err := chart.WriteText(&out); err != nil {
		t.Fatal(err)
	}
	var got []int
	for line := range strings.Lines(out.String()) {
		got = append(got, strings.Count(line, "█"), strings.Count(line, "▒"))
	}
	if want := []int{0, 0, 33, 11, 11, 0, 0, 0}; !slices.Equal(got, want) {
		t.Errorf("the bars have %v blocks, want %v", got, want)
	}
	rows := chart.layOut().Rows
	if first, second := rows[0].Parts[0], rows[0].Parts[1]; first.Width != 3*rows[1].Parts[0].Width || second.X != first.X+first.Width {
		t.Errorf("the SVG's bars are %+v", rows)
	}
}

func TestAxes(t *testing.T) {
	for _, test := range []struct {
		axis          Axis
		values, ticks []float64
		middle        float64
	}{
		{Axis{}, []float64{3, 37}, []float64{0, 10, 20, 30, 40}, 20},
		{Axis{}, []float64{-3, 3}, []float64{-3, -2, -1, 0, 1, 2, 3}, 0},
		{Axis{}, []float64{0}, []float64{0}, 0},
		{Axis{Log: true}, []float64{2, 70}, []float64{1, 10, 100}, 10},
		{Axis{Log: true}, nil, []float64{1}, 1},
		{Axis{Log: true, Ticks: []float64{0, 1, 16}}, []float64{2}, []float64{1, 16}, 4},
	} {
		s := test.axis.scale(test.values, 0, 100)
		if at := s.place(test.middle); !slices.Equal(s.Ticks, test.ticks) || math.Abs(at-50) > 1e-9 {
			t.Errorf("%v: ticks %v with %v at %v, want %v and 50", test.values, s.Ticks, test.middle, at, test.ticks)
		}
	}
}

func TestPageShowsTextAsTextAndStandsAlone(t *testing.T) {
	const text = `"><script>alert(1)</script>` + "\u202e\x1b"
	page := Page{Title: text, Lead: text, Headlines: []Headline{{text, text}}, Sections: []Section{{
		Title: text, Paragraphs: []string{text}, Notes: []string{text},
		BarCharts: []BarChart{{Title: text, Series: []string{text}, Bars: []Bar{{text, []float64{0}, text}}}},
		LineCharts: []LineChart{{Title: text, X: Axis{Label: text, Log: true}, Y: Axis{Label: text},
			Lines: []Line{{text, []Point{{0, 1}, {1, 2}, {10, math.NaN()}, {100, 3}}}}}},
		Table:   &Table{Columns: []string{text}, Rows: [][]string{{text}}},
		Picture: &Picture{image.NewGray(image.Rect(0, 0, 2, 2)), text},
	}}}
	var out strings.Builder
	if err := page.WriteHTML(&out); err != nil {
		t.Fatal(err)
	}
	for part, want := range map[string]int{
		"<script": 0, "http": 0, "href": 0, "NaN": 0, "ZgotmplZ": 0,
		"\u202e": 0, "\x1b": 0, `<svg role="img"`: 2, "<circle": 2, "src=": 1, `src="data:image/png;base64,`: 1,
	} {
		if got := strings.Count(out.String(), part); got != want {
			t.Errorf("the page has %q %d times, want %d", part, got, want)
		}
	}
}

func TestParagraphsWrap(t *testing.T) {
	var out strings.Builder
	long := strings.Repeat("x", 75)
	if err := WriteParagraphs(&out, long+" four five", "", "a\nb"); err != nil {
		t.Fatal(err)
	}
	if want := long + " four\n  five\n\na\\nb\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}

func TestProgressOffATerminalIsALineForEachStage(t *testing.T) {
	var out strings.Builder
	p := NewProgress(&out)
	p.Show("one", 1, 2)
	p.Show("one", 2, 2)
	p.Show("two", 0, 0)
	p.Clear()
	if out.String() != "one\ntwo\n" {
		t.Errorf("got %q", &out)
	}
}
