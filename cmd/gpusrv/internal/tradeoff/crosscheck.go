package tradeoff

import (
	"context"
	"time"

	"github.com/gpusrv/gpusrv/internal/tools/child"
	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

// crossCheck vacates r, and notes how much the kernel and the driver get back.
func (b *bench) crossCheck(ctx context.Context, r *rig, way Way) (CrossCheck, error) {
	check := CrossCheck{Way: way}
	fullPSS, fullVRAM, err := b.footprint(ctx, r)
	if err != nil {
		return check, err
	}
	check.CountedBytes, _, err = r.held()
	if err != nil {
		return check, err
	}
	if err := r.vacate(); err != nil {
		return check, err
	}
	pss, vram, err := b.footprint(ctx, r)
	check.PSSBytes = fullPSS - pss
	if vram.Source != "" && vram.Source == fullVRAM.Source {
		check.VRAMBytes, check.VRAMSource = new(fullVRAM.Bytes-vram.Bytes), vram.Source
	}
	return check, err
}

// footprint is what the server takes once it has given back all that it can.
func (b *bench) footprint(ctx context.Context, r *rig) (int64, measure.VRAM, error) {
	if _, err := r.conn.GC(); err != nil {
		return 0, measure.VRAM{}, err
	}
	const emptying = 500 * time.Millisecond // its heap, and the clients' staging memory
	if err := child.Sleep(ctx, emptying); err != nil {
		return 0, measure.VRAM{}, err
	}
	pids := []int{r.server.PID}
	m, err := measure.Processes(pids)
	return m.PSS, b.vram.Read(ctx, pids, 1), err
}
