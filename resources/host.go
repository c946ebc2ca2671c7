package resources

import (
	"image"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Spilled content lies in mappings, which the system can refuse and gets back at once. Small
// content shares them, since a process may have only about 65,000.
const (
	segmentBytes   = 32 << 20
	maxSharedBytes = segmentBytes / 8
)

// hostMemory holds all spilled content. It returns a page to the system as soon as no run uses the page.
type hostMemory struct {
	segments map[*segment]struct{}
	shared   []*segment
	bytes    int64
	textures map[*gpu.Texture]*hostRun
}

func newHostMemory() *hostMemory {
	return &hostMemory{segments: make(map[*segment]struct{}), textures: make(map[*gpu.Texture]*hostRun)}
}

type segment struct {
	mem   []byte
	free  freeList
	taken int
}

// hostRun is some bytes of a segment.
type hostRun struct {
	data    []byte
	segment *segment
	at      int
}

// take returns memory that may have any client's bytes.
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
	g := &segment{mem: mem, free: freeList{{0, size}}}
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

func (h *hostMemory) put(run *hostRun) {
	g, n, page := run.segment, aligned(len(run.data)), os.Getpagesize()
	h.bytes -= int64(len(run.data))
	g.taken--
	if g.taken == 0 {
		h.unmap(g)
		return
	}
	free := g.free.put(run.at, n)
	from, to := max(free.from+page-1, run.at)/page*page, min(free.to, run.at+n+page-1)/page*page
	if from < to {
		_ = unix.Madvise(g.mem[from:to], unix.MADV_DONTNEED) // otherwise the pages go with the segment
	}
}

func (h *hostMemory) unmap(g *segment) {
	delete(h.segments, g)
	h.shared = slices.DeleteFunc(h.shared, func(o *segment) bool { return o == g })
	_ = unix.Munmap(g.mem) // unmapping a whole mapping cannot fail
}

func (h *hostMemory) close() {
	for g := range h.segments {
		h.unmap(g)
	}
}

// A spilled texture has no ID, and its levels and layers are packed one after another in host memory.
func onHost(t *gpu.Texture) bool { return t != nil && t.ID == 0 }

func (h *hostMemory) newTexture(desc gpu.TextureDesc) (*gpu.Texture, error) {
	run, err := h.take(int(desc.Bytes()))
	if err != nil {
		return nil, err
	}
	t := &gpu.Texture{TextureDesc: desc}
	h.textures[t] = run
	return t, nil
}

func (h *hostMemory) freeTexture(t *gpu.Texture) {
	h.put(h.textures[t])
	delete(h.textures, t)
}

// rows returns a spilled texture's pixels from a corner on.
func (h *hostMemory) rows(at gpu.Surface, corner image.Point) (rows []byte, stride int) {
	t, above := at.Texture, at.Texture.TextureDesc
	above.Levels = at.Level
	size, texel := t.LevelSize(at.Level), t.Format.Bytes()
	return h.textures[t].data[int(above.Bytes())+((at.Layer*size.Y+corner.Y)*size.X+corner.X)*texel:], size.X * texel
}
