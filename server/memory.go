package server

import (
	"cmp"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/resources"
)

// memoryConfig fills in the limits that the options leave out, given the system's memory.
// docs/memory.md has the reasons.
func memoryConfig(opts Options, info gpu.Info, system int64) resources.Config {
	budget := cmp.Or(opts.Budget, info.Memory/4*3, system/2)
	spill := system / 4
	if info.Memory == 0 { // the device's memory is the host's, so only a low budget leaves any over
		spill = system/2 - budget
	}
	if opts.Budget != 0 {
		spill = min(spill, 4*min(budget, system))
	}
	spill = max(cmp.Or(opts.Spill, spill), 0)
	return resources.Config{
		Budget: budget, Spill: spill, Quota: cmp.Or(opts.Quota, max(budget/2+spill/2, min(budget, 256<<20))),
		Items: cmp.Or(opts.Items, system/4), Cache: max(cmp.Or(opts.Cache, 256<<20), 0),
	}
}
