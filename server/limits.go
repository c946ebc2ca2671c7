package server

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/resources"
)

// These are the default limits on host memory under a small budget. The driver and the runtime take over
// 100 MiB besides, and the server is to stay within the budget and 256 MiB.
const (
	smallSpill   = 64 << 20
	smallItems   = 64 << 20
	smallWorking = 64 << 20
)

// memoryLimits is every limit on a server's memory. docs/memory.md has the reasons.
type memoryLimits struct {
	resources.Config
	working int64 // bytes of host memory for one request
}

// newMemoryLimits fills in the limits that the options leave out, given the memory that the system
// allows the process.
func newMemoryLimits(opts Options, info gpu.Info, system int64) memoryLimits {
	dedicated := info.Memory / 4 * 3
	integrated := info.Memory == 0 || info.SharedMemory > 0 // the device's memory is the host's
	budget, spill, items := cmp.Or(opts.Budget, dedicated), system/4, system/4
	if integrated {
		budget = cmp.Or(opts.Budget, dedicated+min(cmp.Or(info.SharedMemory/4*3, system), system/2))
		spill = system/2 - max(budget-dedicated, 0)
	}
	if opts.Budget != 0 {
		spill, items = min(spill, 4*min(budget, system), max(budget, smallSpill)), min(items, max(budget/2, smallItems))
		if integrated {
			spill = min(spill, smallSpill)
		}
	}
	spill = max(cmp.Or(opts.Spill, spill), 0)
	least := budget // the quota, where half of what there is would be under 256 MiB
	if opts.Budget != 0 && opts.Spill == 0 {
		least = max(budget, min(budget/2*5, (budget+spill)/8*7))
	}
	quota := cmp.Or(opts.Quota, max(budget/2+spill/2, min(least, 256<<20)))
	return memoryLimits{
		Config: resources.Config{
			Budget: budget, Spill: spill, Quota: quota, Items: cmp.Or(opts.Items, items), Cache: max(cmp.Or(opts.Cache, 256<<20), 0),
		},
		working: max(min(system/8, budget/2, quota), smallWorking),
	}
}

// limitHeap has the collector keep the process's heap within some bytes until ctx ends, unless the user
// has set a limit. Where what is live leaves no room, it allows an eighth more than that, so that the
// collector does not run without a pause.
func limitHeap(ctx context.Context, bytes int64) {
	if ctx.Err() != nil || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	const slack = 24 << 20 // also for stacks and the collector's own tables, which the limit covers
	debug.SetMemoryLimit(max(bytes, metric("/gc/heap/live:bytes")/8*9+slack))
	runtime.AddCleanup(new([32]byte), func(bytes int64) { limitHeap(ctx, bytes) }, bytes) // after the next collection
}
