package compare

import (
	"fmt"
	"io"
	"strconv"

	"github.com/gpusrv/gpusrv/internal/tools/report"
)

// WriteText writes the result for a terminal.
func (r *Result) WriteText(w io.Writer) error {
	if err := report.WriteParagraphs(w, "Workload: "+r.Workload.String(), "Renderer: "+r.Renderer, ""); err != nil {
		return err
	}
	if err := r.table().WriteText(w); err != nil {
		return err
	}
	for _, chart := range append([]report.BarChart{r.memoryChart()}, r.speedCharts()...) {
		fmt.Fprintln(w)
		if err := chart.WriteText(w); err != nil {
			return err
		}
	}
	return report.WriteParagraphs(w, append([]string{"", r.finding(), r.Saving.split(), ""}, r.Notes...)...)
}

// Page lays the result out for HTML.
func (r *Result) Page() report.Page {
	own, dedup := r.Arms.OwnContext, r.Arms.Dedup
	page := report.Page{Title: "gpusrv compare", Lead: r.finding()}
	page.Headlines = append(page.Headlines, ratio(float64(own.TotalBytes), float64(dedup.TotalBytes), "less memory", "more memory"))
	if own.FirstFrameMS != nil {
		page.Headlines = append(page.Headlines, ratio(*own.FirstFrameMS, *dedup.FirstFrameMS, "sooner to the first frame", "later to the first frame"))
	}
	if own.FramesPerSecond != nil {
		page.Headlines = append(page.Headlines, ratio(*dedup.FramesPerSecond, *own.FramesPerSecond, "higher frame rate", "lower frame rate"))
	}

	page.Sections = []report.Section{{Title: "Memory", Paragraphs: []string{r.Saving.split()}, BarCharts: []report.BarChart{r.memoryChart()}}}
	if charts := r.speedCharts(); charts != nil {
		page.Sections = append(page.Sections, report.Section{Title: "Speed", BarCharts: charts})
	}
	var setups []string
	for _, arm := range r.Arms.each() {
		setups = append(setups, arm.name+": "+arm.Setup+".")
	}
	workload := report.Section{Title: "Workload", Paragraphs: []string{r.Workload.String(), "Renderer: " + r.Renderer}}
	if r.Frame != nil {
		workload.Picture = &report.Picture{Image: r.Frame, Caption: "The first app's frame: the assets, and below them the meshes and its own content."}
	}
	page.Sections = append(page.Sections, report.Section{Title: "Figures", Table: new(r.table()), Notes: append(setups, r.Notes...)}, workload)
	return page
}

// ratio returns a headline for a/b, or for b/a if that is larger.
func ratio(a, b float64, ifMore, ifLess string) report.Headline {
	if a < b {
		a, b, ifMore = b, a, ifLess
	}
	return report.Headline{Value: fmt.Sprintf("%.1f×", a/b), Label: ifMore}
}

const notMeasured = "n/a"

func figure(format string, v *float64) string {
	if v == nil {
		return notMeasured
	}
	return fmt.Sprintf(format, *v)
}

func (r *Result) table() report.Table {
	t := report.Table{Columns: []string{"arm", "processes", "PSS", "VRAM", "per app", "first frame", "frames/s"}}
	for _, arm := range r.Arms.each() {
		vram := notMeasured
		if arm.VRAMBytes != nil {
			vram = size(*arm.VRAMBytes)
		}
		t.Rows = append(t.Rows, []string{
			arm.name, strconv.Itoa(arm.Processes), size(arm.PSSBytes), vram, size(arm.TotalBytes / int64(r.Workload.Apps)),
			figure("%.1f ms", arm.FirstFrameMS), figure("%.0f", arm.FramesPerSecond),
		})
	}
	return t
}

func (r *Result) memoryChart() report.BarChart {
	chart := report.BarChart{Title: "Memory of all processes (less is better)"}
	if r.hasVRAM() {
		chart.Series = []string{"PSS", "VRAM"}
	}
	for _, arm := range r.Arms.each() {
		parts := []float64{float64(arm.PSSBytes), float64(arm.TotalBytes - arm.PSSBytes)}
		chart.Bars = append(chart.Bars, report.Bar{Label: arm.name, Values: parts, Text: size(arm.TotalBytes)})
	}
	return chart
}

// speedCharts leaves out whatever was not measured.
func (r *Result) speedCharts() []report.BarChart {
	var charts []report.BarChart
	add := func(title, format string, of func(*Arm) *float64) {
		chart := report.BarChart{Title: title}
		for _, arm := range r.Arms.each() {
			v := of(arm.Arm)
			if v == nil {
				return
			}
			chart.Bars = append(chart.Bars, report.Bar{Label: arm.name, Values: []float64{*v}, Text: figure(format, v)})
		}
		charts = append(charts, chart)
	}
	add("Time to first frame, median (less is better)", "%.1f ms", func(a *Arm) *float64 { return a.FirstFrameMS })
	add("Frames a second, all apps together (more is better)", "%.0f", func(a *Arm) *float64 { return a.FramesPerSecond })
	return charts
}
