package top

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/gpusrv/gpusrv/internal/tools/report"
)

// Page lays the snapshot out for HTML.
func (s *Snapshot) Page() report.Page {
	t := s.Totals
	page := report.Page{
		Title: "gpusrv stats",
		Lead:  fmt.Sprintf("%s on %s.", count(len(s.Clients), "app"), s.Renderer),
		Headlines: []report.Headline{
			{Value: size(t.LogicalBytes), Label: "logical: with nothing shared"},
			{Value: size(t.PhysicalBytes), Label: fmt.Sprintf("physical, of which %s is cached", size(t.CachedBytes))},
			{Value: size(t.SavedBytes), Label: fmt.Sprintf("saved, net of %s of index", size(t.IndexBytes))},
		},
		Sections: []report.Section{s.appSection(), s.placeSection(), s.historySection(), s.driverSection()},
	}
	if s.Counters.WorkerStarts > 0 {
		page.Sections = append(page.Sections, report.Section{Title: "Workers", Paragraphs: []string{workersLine(s.Stats)}})
	}
	for _, app := range s.largestFirst() {
		if list := app.Resources; list != nil {
			page.Sections = append(page.Sections, report.Section{
				Title: fmt.Sprintf("%s of pid %v", count(list.Total, "resource"), app), Table: new(s.resourceTable(list.Resources)),
			})
		}
	}
	page.Sections = append(page.Sections, report.Section{Title: "Sharing and work", Table: new(s.kindTable()), Notes: s.work()})
	return page
}

func (s *Snapshot) appSection() report.Section {
	const mostBars = 16
	if len(s.Clients) == 0 {
		return report.Section{Title: "Apps", Paragraphs: []string{"No app is connected."}}
	}
	chart := report.BarChart{Title: "Each app's share of memory", Series: []string{"exclusive", "its part of what is shared"}}
	if len(s.Clients) > mostBars {
		chart.Title = fmt.Sprintf("The %d largest shares of memory", mostBars)
	}
	for _, a := range s.largestFirst()[:min(len(s.Clients), mostBars)] {
		chart.Bars = append(chart.Bars, report.Bar{
			Label: a.String(), Values: []float64{float64(a.ExclusiveBytes), float64(a.ShareBytes - a.ExclusiveBytes)}, Text: size(a.ShareBytes),
		})
	}
	return report.Section{Title: "Apps", BarCharts: []report.BarChart{chart}, Table: new(s.appTable(defaultWidth))}
}

func (s *Snapshot) placeSection() report.Section {
	section := report.Section{Title: "Kinds and places", Table: new(s.placeTable())}
	chart := report.BarChart{Title: "Memory of each kind", Series: []string{"device", "host", "file"}}
	for _, p := range s.Places {
		if all := p.DeviceBytes + p.HostBytes + p.FileBytes; all > 0 {
			chart.Bars = append(chart.Bars, report.Bar{Label: p.Kind, Values: []float64{float64(p.DeviceBytes), float64(p.HostBytes), float64(p.FileBytes)}, Text: size(all)})
		}
	}
	if len(chart.Bars) > 0 {
		section.BarCharts = []report.BarChart{chart}
	}
	return section
}

func (s *Snapshot) historySection() report.Section {
	if len(s.History) < 2 {
		return report.Section{Title: "History", Paragraphs: []string{"There is only one sample, so there are no history and no rates."}}
	}
	peak := int64(1)
	for _, m := range s.History {
		peak = max(peak, m.LogicalBytes, m.PhysicalBytes)
	}
	power := min(int(math.Log2(float64(peak))/10), 4) // so that round ticks are round in the unit shown
	unit := math.Pow(1024, float64(power))
	chart := report.LineChart{
		Title: "Memory", Lines: []report.Line{{Name: "logical"}, {Name: "physical"}, {Name: "saved"}},
		X: report.Axis{Label: "seconds"}, Y: report.Axis{Label: [...]string{"bytes", "KiB", "MiB", "GiB", "TiB"}[power]},
	}
	for _, m := range s.History {
		// The last sample is a little late, which would add a whole tick to the axis.
		at := time.Duration(m.ClockNanos - s.History[0].ClockNanos).Seconds()
		at = min(at, roundPeriod(s.PeriodSeconds))
		for i, v := range [...]int64{m.LogicalBytes, m.PhysicalBytes, m.SavedBytes} {
			chart.Lines[i].Points = append(chart.Lines[i].Points, report.Point{X: at, Y: float64(v) / unit})
		}
	}
	return report.Section{
		Title: "History", LineCharts: []report.LineChart{chart},
		Paragraphs: []string{fmt.Sprintf("%d samples over %g s. Frame rates and GPU use are means over that time; all other figures are from its end.",
			len(s.History), roundPeriod(s.PeriodSeconds))},
	}
}

// roundPeriod rounds to two significant figures.
func roundPeriod(seconds float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(seconds, 'g', 2, 64), 64) // FormatFloat's output always parses.
	return rounded
}

func (s *Snapshot) driverSection() report.Section {
	section, d := report.Section{Title: "The driver's figure"}, s.Driver
	if d == nil {
		section.Paragraphs = []string{"This driver gives none."}
		return section
	}
	section.Paragraphs = []string{fmt.Sprintf("%s is unaccounted: it is in the driver's figure, and is no app's content.", size(d.UnaccountedBytes))}
	section.BarCharts = []report.BarChart{{Title: "Memory in use", Series: []string{"accounted", "unaccounted"}, Bars: []report.Bar{
		{Label: "ours", Values: []float64{float64(d.AccountedBytes)}, Text: size(d.AccountedBytes)},
		{Label: "driver (" + driverScope(d) + ")", Values: []float64{float64(min(d.AccountedBytes, d.Bytes)), float64(d.UnaccountedBytes)}, Text: size(d.Bytes)},
	}}}
	return section
}
