package main

import (
	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/tools/compare"
)

// firstFrame times apps of compare's default workload, from exec to a finished frame.
func firstFrame(r *harness.Harness) {
	own, served, err := compare.FirstFrames(r.Context(), compare.Config{
		Apps: 1 + r.Rounds, Unique: compare.DefaultUnique, Gpusrv: r.Gpusrv, DemoClient: demoClient(r),
	})
	check.OK(r, err)
	c := harness.Comparison{Name: "a warm app", Peer: "own context", Unit: "ms", Form: harness.TheirsOverOurs, Target: harness.Target{AtLeast: 20}}
	for i := 1; i < len(own); i++ { // the first warms the server, and the driver's cache of shaders
		c.Ours, c.Theirs = append(c.Ours, 1000*served[i].Seconds()), append(c.Theirs, 1000*own[i].Seconds())
	}
	r.Report(c)
}

func demoClient(r *harness.Harness) string {
	path, err := compare.FindDemoClient(r.Gpusrv)
	check.OK(r, err)
	return path
}
