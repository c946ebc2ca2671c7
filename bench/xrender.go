package main

import (
	"image"
	"time"

	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/bench/internal/likeness"
	"github.com/gpusrv/gpusrv/bench/internal/x11perf"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

func xGlyphs(r *harness.Harness) {
	display, c := x11perf.Start(r), r.Connect(r.Serve().Socket)
	screen, finish := x11perf.NewText(display, c), harness.Finisher(r, c)

	const captured = 60 // lines: a window, and some over the first ones
	screen.Clear()
	screen.Draw(captured)
	ours := screen.Picture()
	check.OK(r, display.Capture(x11perf.TextTest, captured, func(theirs *image.RGBA) error {
		return likeness.Check(ours, theirs, 0, 24)
	}))

	lines := r.Count(200, 4_000, 40_000)
	t := harness.Interleave(r.Rounds, func() time.Duration {
		screen.Draw(lines) // the second of two runs counts, as it does for x11perf
		screen.Clear()
		finish()
		return harness.Timed(func() { screen.Draw(lines); finish() }) / time.Duration(lines)
	}, display.Side(x11perf.TextTest, lines, x11perf.LineLength))
	r.Report(harness.Comparison{
		Name: "cached glyphs", Peer: "X RENDER", Unit: "million/s",
		Ours: t[0].Rate(x11perf.LineLength).Times(1e-6), Theirs: t[1].Rate(x11perf.LineLength).Times(1e-6),
		Target: r.ByDevice(harness.Target{}, harness.Target{AtLeast: 10}),
	})
}

func xRoundTrip(r *harness.Harness) {
	display, c := x11perf.Start(r), r.Connect(r.Serve().Socket)
	n := r.Count(200, 10_000, 10_000)
	t := harness.Interleave(r.Rounds,
		harness.Repeated(n, func() { check.OK(r, c.Sync()) }, func() {}), display.Side("-pointer", n, 1), display.Side("-prop", n, 1))
	r.Report(harness.Comparison{
		Name: "a round trip", Peer: "X", Unit: "µs", Ours: t[0].Times(1e6), Theirs: harness.Fastest(t[1:]...).Times(1e6),
		Target: harness.Target{AtMost: 1.5},
	})
}
