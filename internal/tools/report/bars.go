package report

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/gpusrv/gpusrv/internal/tools/cli"
)

// BarChart is horizontal bars on a scale that starts at zero.
type BarChart struct {
	Title  string
	Series []string // names the parts of stacked bars; nil if each has one part
	Bars   []Bar
}

// Bar is one row of a BarChart.
type Bar struct {
	Label  string
	Values []float64 // stacked; one that is negative or not finite takes no room
	Text   string    // the figure, with its unit
}

func length(v float64) float64 {
	if v > 0 && !math.IsInf(v, 0) {
		return v
	}
	return 0
}

// extent returns the length of the longest bar, and the widths of the widest label and the widest text.
func (c BarChart) extent() (longest float64, label, text int) {
	for _, bar := range c.Bars {
		var sum float64
		for _, v := range bar.Values {
			sum += length(v)
		}
		longest, label, text = max(longest, sum), max(label, width(bar.Label)), max(text, width(bar.Text))
	}
	if longest == 0 {
		longest = 1
	}
	return longest, label, text
}

// WriteText writes the chart for a terminal.
func (c BarChart) WriteText(w io.Writer) error {
	const columns = 44
	shade := func(series int) string { return [...]string{"█", "▒", "▓", "░"}[series%4] }
	var b strings.Builder
	b.WriteString(cli.Printable(c.Title))
	for i, name := range c.Series {
		fmt.Fprintf(&b, "   %s %s", shade(i), cli.Printable(name))
	}
	longest, label, text := c.extent()
	for _, bar := range c.Bars {
		fmt.Fprintf(&b, "\n  %-*s  %*s  ", label, cli.Printable(bar.Label), text, cli.Printable(bar.Text))
		sum, drawn := 0.0, 0
		for i, v := range bar.Values {
			sum += length(v)
			end := int(math.Round(sum / longest * columns))
			b.WriteString(strings.Repeat(shade(i), end-drawn))
			drawn = end
		}
		if drawn == 0 && sum > 0 {
			b.WriteString("▏")
		}
	}
	_, err := fmt.Fprintln(w, b.String())
	return err
}

// barDrawing is the layout of a BarChart, in percent of the width that the page gives to the bars.
type barDrawing struct {
	Title  string
	Legend []legendEntry
	Rows   []barRow
}

type barRow struct {
	Bar
	Parts []barPart
	End   float64
}

type barPart struct {
	X, Width float64
	Colour   int
}

func (c BarChart) layOut() barDrawing {
	d := barDrawing{Title: c.Title}
	for i, name := range c.Series {
		d.Legend = append(d.Legend, legendEntry{name, i % seriesColours})
	}
	longest, _, _ := c.extent()
	for _, bar := range c.Bars {
		row := barRow{Bar: bar}
		for i, v := range bar.Values {
			part := barPart{row.End, length(v) / longest * 100, i % seriesColours}
			row.Parts, row.End = append(row.Parts, part), part.X+part.Width
		}
		d.Rows = append(d.Rows, row)
	}
	return d
}
