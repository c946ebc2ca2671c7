package tradeoff

import (
	"fmt"

	"github.com/gpusrv/gpusrv/internal/tools/report"
)

// Page lays the result out for HTML.
func (r *Result) Page() report.Page {
	page := report.Page{Title: "gpusrv tradeoff", Lead: r.Findings.Summary, Headlines: r.headlines()}
	for _, s := range r.Sweeps.each() {
		section := report.Section{Title: capital(s.title), Paragraphs: []string{s.Workload}, Details: s.tables(), Notes: r.breakEvenTexts(s)}
		for _, m := range s.metrics() {
			section.LineCharts = append(section.LineCharts, s.chart(m))
		}
		page.Sections = append(page.Sections, section)
	}
	page.Sections = append(page.Sections,
		report.Section{Title: costsTitle, Notes: r.Findings.Costs},
		report.Section{Title: lossesTitle, Notes: r.lossTexts()},
		report.Section{Title: "Cross-check", Paragraphs: []string{r.crossCheckText()}, Table: new(r.crossCheckTable())},
		report.Section{Title: "Method", Paragraphs: r.method()},
	)
	return page
}

func (r *Result) headlines() []report.Headline {
	small, many, miss := r.smallEditCase(), r.Sweeps.Sharers.lastCase(), r.Sweeps.OverlapTiles.Cases[0]
	ofPrivate := func(m metric, c *Case) string { return times(m.value(c, Tile), m.value(c, Private)) }
	return []report.Headline{
		{Value: size(small.Ways.Tile.growth()), Label: fmt.Sprintf("for a %s edit; a whole copy takes %s", small.Label, size(small.Ways.Whole.growth()))},
		{Value: ofPrivate(memory, many), Label: fmt.Sprintf("the memory of private copies, for %s that all edit", many.Label)},
		{Value: ofPrivate(firstWrite, small), Label: "the time of a private write, for that first edit"},
		{Value: ofPrivate(upload, miss), Label: "the time of a private upload, with nothing in common"},
	}
}

// chart spaces the cases evenly, since their values are dense near the break-even point.
func (s *Sweep) chart(m metric) report.LineChart {
	cases := s.casesWith(m)
	chart := report.LineChart{
		Title: capital(m.String()), Half: true,
		X: report.Axis{Label: s.axis, Format: func(i float64) string { return cases[int(i)].tick }},
		Y: report.Axis{Format: duration, Log: m == firstWrite || m == repeatWrite || m == rehash},
	}
	unit := 1.0
	if m == memory { // so that round ticks are round in the unit shown
		unit, chart.Y.Format = 1<<20, func(v float64) string { return rounded(v) + " MiB" }
	}
	if chart.Y.Log {
		chart.Title += " (log scale)"
	}
	for i := range cases {
		chart.X.Ticks = append(chart.X.Ticks, float64(i))
	}
	for _, way := range allWays() {
		line := report.Line{Name: way.String()}
		for i, c := range cases {
			line.Points = append(line.Points, report.Point{X: float64(i), Y: m.value(c, way) / unit})
		}
		chart.Lines = append(chart.Lines, line)
	}
	return chart
}
