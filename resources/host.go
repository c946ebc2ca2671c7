package resources

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Spilled content lies in mappings, which the system can refuse and gets back at once. Small
// content shares them, since a process may have only about 65,000.
const (
	segmentBytes   = 32 << 20
	maxSharedBytes = segmentBytes / 8
)

// hostMemory is all that spilled content lies in.
type hostMemory struct {
	segments map[*segment]struct{}
	shared   []*segment
	bytes    int64
}

type segment struct {
	mem   []byte
	free  gaps
	taken int
}

// hostRun is some bytes of a segment.
type hostRun struct {
	data    []byte
	segment *segment
	at      int
}

// take returns memory whose bytes may be anybody's.
func (h *hostMemory) take(n int) (*hostRun, error) {
	if n <= maxSharedBytes {
		for _, g := range slices.Backward(h.shared) {
			if run := h.takeFrom(g, n); run != nil {
				return run, nil
			}
		}
	}
	size := aligned(n)
	if n <= maxSharedBytes {
		size = segmentBytes
	}
	mem, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return nil, wire.Errorf(protocol.CodeDevice, "no host memory to move content to: %v", err)
	}
	g := &segment{mem: mem, free: gaps{{0, size}}}
	h.segments[g] = struct{}{}
	if n <= maxSharedBytes {
		h.shared = append(h.shared, g)
	}
	return h.takeFrom(g, n), nil
}

func aligned(n int) int { return (n + 15) &^ 15 }

func (h *hostMemory) takeFrom(g *segment, n int) *hostRun {
	at, ok := g.free.take(aligned(n))
	if !ok {
		return nil
	}
	g.taken++
	h.bytes += int64(n)
	return &hostRun{g.mem[at:][:n:n], g, at}
}

func (h *hostMemory) give(run *hostRun) {
	g, n, page := run.segment, aligned(len(run.data)), os.Getpagesize()
	h.bytes -= int64(len(run.data))
	g.taken--
	if g.taken == 0 {
		h.unmap(g)
		return
	}
	free := g.free.give(run.at, n)
	from, to := max(free.from+page-1, run.at)/page*page, min(free.to, run.at+n+page-1)/page*page
	if from < to {
		_ = unix.Madvise(g.mem[from:to], unix.MADV_DONTNEED) // otherwise the pages go with the segment
	}
}

func (h *hostMemory) unmap(g *segment) {
	delete(h.segments, g)
	h.shared = slices.DeleteFunc(h.shared, func(o *segment) bool { return o == g })
	_ = unix.Munmap(g.mem) // it is a whole mapping
}

func (h *hostMemory) close() {
	for g := range h.segments {
		h.unmap(g)
	}
}
