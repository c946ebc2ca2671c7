package compare

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"syscall"

	"github.com/gpusrv/gpusrv/internal/tools/child"
	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

func (a *armRun) measureMemory(ctx context.Context, meter measure.VRAMMeter) error {
	if a.isBuiltIn() {
		if err := a.freeGarbage(ctx); err != nil {
			return err
		}
	}
	m, settled, err := child.Settle(ctx, a.sample)
	if err != nil {
		return err
	}
	pids, err := a.pids()
	if err != nil {
		return err
	}
	arm := a.arm
	arm.settled, arm.Processes = settled, len(pids)
	arm.PSSBytes, arm.UnmappedBytes, arm.ObserverBytes = m.Total(), m.Unmapped, m.Observer
	contexts := a.Apps
	if arm.oneServer {
		contexts = 1
	}
	if vram := meter.Read(ctx, pids, contexts); vram.Source != "" {
		arm.VRAMBytes, arm.VRAMSource = &vram.Bytes, vram.Source
	}
	return nil
}

// pids lists every process of the arm. It fails if an app or a server has exited, since the sum would be too low.
func (a *armRun) pids() ([]int, error) {
	all := slices.Concat(a.servers, a.apps)
	for _, p := range all {
		if p.Gone() {
			return nil, p.Failure(exitedEarly)
		}
	}
	return measure.SessionProcesses(child.Leaders(all)...)
}

func (a *armRun) sample() (measure.Memory, error) {
	// A wrapper's short-lived children can exit between the listing and the reading.
	for tries := 1; ; tries++ {
		pids, err := a.pids()
		if err != nil {
			return measure.Memory{}, err
		}
		m, err := measure.Processes(pids)
		if vanished := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ESRCH); !vanished || tries == 20 {
			return m, err
		}
	}
}

// contextBytes is an upper estimate of the memory of a process that has only a GL context and an 800×600 target.
const contextBytes = 64 << 20

// checkFits refuses more apps of the given size than there is memory for.
func checkFits(apps int, each int64) error {
	free, err := measure.Available()
	if err != nil {
		return err
	}
	if fit := free / max(each, 1); int64(apps) > fit {
		return fmt.Errorf("the run would not fit in free memory: %d more apps need about %v each, and %v is free, enough for %d; use fewer apps or less content",
			apps, size(each), size(free), fit)
	}
	return nil
}
