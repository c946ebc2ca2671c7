// Bench measures gpusrv beside its peers, on the same work and in one run. README.md gives the method.
package main

import (
	"fmt"
	"os"

	"github.com/gpusrv/gpusrv/bench/internal/harness"
)

// rows are in the order of the report. Each has a file.
func rows() []harness.Row {
	return []harness.Row{
		{Name: "many-apps", Measure: manyApps, App: quadsApp},
		{Name: "quads", Measure: quads},
		{Name: "text", Measure: text},
		{Name: "draws", Measure: draws},
		{Name: "gio", Measure: gioFrame},
		{Name: "x-glyphs", Measure: xGlyphs},
		{Name: "x-round-trip", Measure: xRoundTrip},
		{Name: "virgl", Measure: virgl, App: virglApp},
		{Name: "idle-app", Measure: idleApp, App: ownContextApp},
		{Name: "first-frame", Measure: firstFrame},
		{Name: "ten-times", Measure: tenTimes},
		{Name: "burst", Measure: burst},
	}
}

func main() {
	if err := harness.Main(rows()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}
