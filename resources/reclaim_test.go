package resources

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/gpusrv/gpusrv/internal/gpu/fault"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
)

func TestOthersWorkAtEveryPauseUnderPressure(t *testing.T) {
	const mib, plenty = 1 << 20, 1 << 30
	for name, c := range map[string]struct {
		budget, spill, driver int64
		refusal               error
	}{
		"a small budget":          {budget: 5 * mib, spill: plenty},
		"a full host too":         {budget: mib + mib/2, spill: mib / 2, refusal: protocol.CodeLimit},
		"a driver with no memory": {budget: plenty, spill: plenty, driver: mib, refusal: protocol.CodeDevice},
	} {
		t.Run(name, func(t *testing.T) {
			var restores, refusals int64
			for seed := range uint64(seeds) {
				t.Run(fmt.Sprint(seed), func(t *testing.T) {
					var faults fault.Injector
					faults.LimitMemory(c.driver)
					r := newInterleaver(t, faults.Wrap(openDevice(t)), Config{Dedup: true, Budget: c.budget, Spill: c.spill, Quota: plenty, Cache: mib}, seed)
					restores += r.runApps(func(err error) bool {
						refusals++
						return errors.Is(err, c.refusal)
					}).Restores
					check.Equal(t, "bytes left with the driver", faults.Allocated(), 0)
				})
			}
			check.Equal(t, "content came back", restores > 0, true)
			check.Equal(t, "there were refusals", refusals > 0, c.refusal != nil)
		})
	}
}

func TestHostMemoryGoesBackToTheSystem(t *testing.T) {
	h := newHostMemory()
	var runs []*hostRun
	for i := range 300 {
		run := check.Must(h.take(1 + i*37))
		runs = append(runs, run)
		copy(run.data, check.Bytes(i, len(run.data)))
	}
	check.Equal(t, "mappings", len(h.segments), 1)
	for i, run := range runs {
		if i%100 != 50 {
			h.put(run)
		}
	}
	kept := len(runs[0].segment.mem) - bytes.Count(runs[0].segment.mem, []byte{0}) // a page that has gone back reads as zeros
	check.Equal(t, "only the pages of three runs are left", kept <= 3*4*os.Getpagesize(), true)
	for i := 50; i < len(runs); i += 100 {
		check.Equal(t, "the neighbours are intact", slices.Equal(runs[i].data, check.Bytes(i, len(runs[i].data))), true)
		h.put(runs[i])
	}
	check.Equal(t, "mappings and bytes left", len(h.segments)+int(h.bytes), 0)
}
