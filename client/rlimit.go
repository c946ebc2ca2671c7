package client

import (
	"fmt"
	"math"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// The Go runtime ends the process when it cannot get a descriptor or memory for itself. These
// functions ask the kernel first, so that the application gets an error instead.

// checkDescriptors fails unless a socket can be opened, along with the two descriptors that the
// runtime's poller takes when a process opens its first.
func checkDescriptors() error {
	var taken []int
	defer func() { wire.CloseFiles(taken) }()
	for range 3 {
		fd, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
		if err != nil {
			return fmt.Errorf("this process has too few descriptors left: %w", err)
		}
		taken = append(taken, fd)
	}
	return nil
}

// allocate makes a slice whose length the application has not chosen directly, or fails if the process has no
// room for it.
func allocate[T Number](n int) ([]T, error) {
	const (
		worthChecking = 16 << 20
		heapArena     = 64 << 20 // The runtime reserves address space in multiples of this, and aligns it.
	)
	var elem T
	if size := int64(n) * int64(unsafe.Sizeof(elem)); size >= worthChecking {
		probe, err := unix.Mmap(-1, 0, int(min(size+2*heapArena, math.MaxInt)), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", wire.Errorf(ErrLimit, "this process has no room for %d bytes", size), err)
		}
		_ = unix.Munmap(probe) // It fails only for a slice that Mmap did not return.
	}
	return make([]T, n), nil
}
