package compare

import (
	"context"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/measure"
)

// contextBytes is a round figure above what a process with a GL context and an
// 800×600 target takes before it loads anything.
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

// touchMemory takes and frees as much memory as the apps will. In a virtual
// machine a page's first use is slow, since the host has to supply it, and the
// first arm would otherwise pay that for the other two.
func touchMemory(ctx context.Context, apps int, each int64) error {
	for range apps {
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
