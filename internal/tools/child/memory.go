package child

import (
	"context"
	"time"

	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

// Settle waits for idle processes to give memory back, and then samples until
// two samples in a row agree. It reports false if they never do.
func Settle(ctx context.Context, sample func() (measure.Memory, error)) (measure.Memory, bool, error) {
	const (
		idle      = 1500 * time.Millisecond
		interval  = 300 * time.Millisecond
		samples   = 16
		tolerance = 200 // one part in this many
	)
	var last measure.Memory
	for n, pause := 0, idle; n < samples; n, pause = n+1, interval {
		if err := Sleep(ctx, pause); err != nil {
			return last, false, err
		}
		m, err := sample()
		if err != nil {
			return last, false, err
		}
		if change := m.Total() - last.Total(); max(change, -change) <= m.Total()/tolerance {
			return m, true, nil
		}
		last = m
	}
	return last, false, nil
}
