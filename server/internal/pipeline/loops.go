package pipeline

import (
	"slices"
	"time"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

func (p *Pass) checksLoops() bool {
	return slices.ContainsFunc(p.Pipelines, func(one *Pipeline) bool { return one.Shader.ChecksLoops })
}

// awaitLoopFlag waits until the GPU has drawn an ended pass, and returns the flag's error. Other clients' work runs
// meanwhile.
func awaitLoopFlag(dev gpu.Device, meter *sched.Meter, flag gpu.LoopFlag) error {
	for fence := dev.Fence(); !dev.Wait(fence, 500*time.Microsecond); {
		if meter.Cut() {
			meter.Pause()
		}
	}
	return flag.Check(dev)
}
