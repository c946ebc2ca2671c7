package child

import (
	"context"
	"os"
	"time"

	"golang.org/x/sys/unix"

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

// TouchMemory allocates, touches and frees as much memory as some children will use. In a virtual machine a page's
// first use is slow, since the host must supply it, and the first child to be measured would pay for the others.
func TouchMemory(ctx context.Context, children int, each int64) error {
	for range children {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		mem, err := unix.Mmap(-1, 0, int(each), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_POPULATE)
		if err != nil {
			return os.NewSyscallError("mmap", err)
		}
		defer unix.Munmap(mem) //nolint:errcheck // fails only for a slice that Mmap did not return
	}
	return nil
}
