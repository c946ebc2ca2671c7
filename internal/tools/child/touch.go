package child

import (
	"context"
	"os"

	"golang.org/x/sys/unix"
)

// TouchMemory takes and frees as much memory as some children will. In a virtual
// machine a page's first use is slow, since the host has to supply it, and the
// first to be measured would otherwise pay that for the others.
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
