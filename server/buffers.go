package server

import (
	"math/bits"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/gpusrv/gpusrv/internal/driver"
)

// buffers lends memory for bytes on their way to the device. Reuse matters:
// fresh pages cost several times what the copy into them does.
type buffers struct {
	pools [32]sync.Pool // of *[]byte, by the log of the capacity
	// allocated is the process's count of bytes allocated, at the last trim.
	allocated uint64
}

func sizeClass(n int) int { return bits.Len(uint(max(n, 256) - 1)) }

func (b *buffers) get(n int) *[]byte {
	buf, _ := b.pools[sizeClass(n)].Get().(*[]byte)
	if buf == nil {
		buf = new(make([]byte, 1<<sizeClass(n)))
	}
	*buf = (*buf)[:n]
	return buf
}

func (b *buffers) put(buf *[]byte) { b.pools[sizeClass(cap(*buf))].Put(buf) }

// trim gives memory back when the server has gone idle.
func (s *Server) trim(dev driver.Device) {
	s.store.Trim()
	dev.Trim()

	const worthCollecting = 1 << 20
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	if metrics.Read(allocated); allocated[0].Value.Uint64()-s.buffers.allocated >= worthCollecting {
		s.buffers.allocated = allocated[0].Value.Uint64()
		go func() {
			runtime.GC() // a pool lets go at the second collection
			debug.FreeOSMemory()
		}()
	}
}
