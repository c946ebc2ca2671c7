package main

import (
	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/bench/internal/likeness"
	"github.com/gpusrv/gpusrv/bench/internal/ui"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

func gioFrame(r *harness.Harness) {
	c := r.Connect(r.Serve().Socket)
	gpusrv, gio := ui.NewGpusrv(r, c), ui.NewGio(r)
	check.Equal(r, "Gio's renderer", gio.Renderer(), c.Info().Renderer)

	animate := func(p ui.Painter) func() {
		frame, number := ui.NewFrame(p), 0
		return func() {
			number++
			frame.Draw(number)
		}
	}
	ours, theirs, finish := animate(gpusrv), animate(gio), harness.Finisher(r, c)
	n := r.Count(2, 8, 200)
	t := harness.Interleave(r.Rounds,
		harness.Repeated(n, ours, finish), harness.Repeated(n, theirs, gio.Finish),
		harness.Waited(n, ours, finish), harness.Waited(n, theirs, gio.Finish))

	// Gio blends in linear light, which makes a part-covered pixel up to 74 lighter, and
	// gpusrv moves a glyph to a quarter of a pixel.
	check.OK(r, likeness.Check(gpusrv.Picture(), gio.Picture(), 1, 104))
	for i, name := range []string{"a UI frame", "a UI frame, each finished"} {
		r.Report(harness.Comparison{
			Name: name, Peer: "Gio", Unit: "frames/s", Ours: t[2*i].Rate(1), Theirs: t[2*i+1].Rate(1), Target: harness.Target{AtLeast: 2},
		})
	}
}
