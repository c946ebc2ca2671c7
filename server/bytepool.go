package server

import (
	"math/bits"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

const (
	// Buffers above this size are mappings of their own. Those can have huge pages,
	// do not set the collector off, and can be refused without ending the process.
	heapClass = 19
	// keptBytes is the most of the mappings that wait for reuse, on any server.
	keptBytes = 256 << 20
)

// bytePool lends memory for bytes on their way to the device. Reuse matters:
// fresh pages cost several times what the copy into them does.
type bytePool struct {
	limit int64                    // on the mappings that wait for reuse
	small [heapClass + 1]sync.Pool // of *[]byte, by the log of the capacity

	mu     sync.Mutex
	large  []*[]byte   // the least recently used first
	kept   int         // their capacity
	expiry *time.Timer // unmaps them once none has been returned for a while
}

func sizeClass(n int) int { return bits.Len(uint(max(n, 256) - 1)) }

// get returns n bytes of any value, which must be given to put.
func (b *bytePool) get(n int) (*[]byte, error) {
	class := sizeClass(n)
	var buf *[]byte
	if class <= heapClass {
		buf, _ = b.small[class].Get().(*[]byte)
		if buf == nil {
			buf = new(make([]byte, 1<<class))
		}
	} else {
		buf = b.reuse(1 << class)
		if buf == nil {
			mem, err := unix.Mmap(-1, 0, 1<<class, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
			if err != nil {
				return nil, wire.Errorf(protocol.CodeDevice, "the server has no room for %d bytes: %v", n, err)
			}
			_ = unix.Madvise(mem, unix.MADV_HUGEPAGE) // only a hint
			buf = &mem
		}
	}
	*buf = (*buf)[:n]
	return buf, nil
}

func (b *bytePool) reuse(capacity int) *[]byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	for i, buf := range slices.Backward(b.large) {
		if cap(*buf) == capacity {
			b.large, b.kept = slices.Delete(b.large, i, i+1), b.kept-capacity
			return buf
		}
	}
	return nil
}

// put takes back a buffer, or nil.
func (b *bytePool) put(buf *[]byte) {
	if buf == nil {
		return
	}
	if class := sizeClass(cap(*buf)); class <= heapClass {
		b.small[class].Put(buf)
		return
	}
	b.mu.Lock()
	b.large, b.kept = append(b.large, buf), b.kept+cap(*buf)
	if b.expiry == nil {
		b.expiry = time.AfterFunc(sched.IdleAfter, func() { b.shrink(0) })
	}
	b.expiry.Reset(sched.IdleAfter)
	b.mu.Unlock()
	b.shrink(int(b.limit))
}

func (b *bytePool) shrink(to int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.kept > to {
		mem := (*b.large[0])[:cap(*b.large[0])]
		b.large, b.kept = slices.Delete(b.large, 0, 1), b.kept-len(mem)
		_ = unix.Munmap(mem) // fails only for what is not a mapping
	}
}
