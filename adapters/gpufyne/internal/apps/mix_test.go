package apps

import (
	"fmt"
	"image"
	"image/png"
	"path/filepath"
	"testing"
)

// A placed program has a corner of the screen to itself.
type placed struct {
	program
	at image.Point
}

// mix leaves out the extras' map, which fetches tiles.
func mix() []placed {
	return []placed{
		{demo(), image.Pt(10, 30)},
		{program{fyneVersion, "fyne_settings", "Fyne Settings"}, image.Pt(665, 30)},
		{program{fyneVersion, "hello", "Hello"}, image.Pt(790, 600)},
		{program{extrasVersion, "calendar_demo", "Calendar"}, image.Pt(10, 530)},
		{program{extrasVersion, "hexwidget_demo", "Hex Widget Demo"}, image.Pt(280, 530)},
		{program{extrasVersion, "portion_demo", "Portions"}, image.Pt(280, 850)},
		{program{extrasVersion, "responsive_layout", "Responsive"}, image.Pt(1200, 30)},
		{program{extrasVersion, "wrapper", "Wrapper example"}, image.Pt(1012, 600)},
	}
}

// BenchmarkMix opens different programs together: stock, through one context without
// dedup, and with it. With -artifacts, it keeps a screenshot of each.
func BenchmarkMix(b *testing.B) {
	var programs []program
	for _, p := range mix() {
		programs = append(programs, p.program)
	}
	stock, ours := buildBoth(b, programs...)
	arm := func(name string, build build, flags ...string) float64 {
		d := newDesktop(b, build, image.Pt(1530, 1015))
		defer d.display.Close()
		defer d.closeAll()
		d.serve(flags...)
		for _, p := range mix() {
			d.open(p.program).do(fmt.Sprintf("windowmove WINDOW %d %d", p.at.X, p.at.Y))
		}
		d.apps[0].do(closeNotice) // the demo's
		d.processes().rest(b)
		mib := d.processes().mib(b)
		b.ReportMetric(mib, "MiB-"+name)
		if d.server != nil {
			b.ReportMetric(only(d.server).mib(b), "MiB-"+name+"-server")
		}
		save(b, filepath.Join(b.ArtifactDir(), name+".png"), d.screen.read(d.screen.bounds), png.BestCompression)
		return mib
	}
	own, shared, dedup := arm("stock", stock), arm("shared", ours, "--dedup=off"), arm("dedup", ours)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(dedup/own, "ratio")
	b.ReportMetric(100*(own-shared)/(own-dedup), "%saved-by-context")
	b.ReportMetric(100*(shared-dedup)/(own-dedup), "%saved-by-dedup")
}
