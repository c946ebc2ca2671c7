package plain

import (
	"math"
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"
)

// Ring is three persistently mapped buffers, used in turn.
type Ring struct {
	buffers [3]uint32
	mem     [3][]byte
	fences  [3]uintptr
	turn    int
}

// NewRing makes buffers of size bytes each.
func NewRing(size int) *Ring {
	const flags = gl.MAP_WRITE_BIT | gl.MAP_PERSISTENT_BIT | gl.MAP_COHERENT_BIT
	r := new(Ring)
	gl.GenBuffers(3, &r.buffers[0])
	for i, id := range r.buffers {
		gl.BindBuffer(gl.ARRAY_BUFFER, id)
		gl.BufferStorage(gl.ARRAY_BUFFER, size, nil, flags)
		r.mem[i] = unsafe.Slice((*byte)(gl.MapBufferRange(gl.ARRAY_BUFFER, 0, size, flags)), size)
	}
	return r
}

// Use waits until the GPU has done with the next buffer, and lends it to work.
func (r *Ring) Use(work func(buffer uint32, mem []byte)) {
	r.turn = (r.turn + 1) % 3
	if fence := r.fences[r.turn]; fence != 0 {
		gl.ClientWaitSync(fence, gl.SYNC_FLUSH_COMMANDS_BIT, math.MaxInt64)
		gl.DeleteSync(fence)
	}
	work(r.buffers[r.turn], r.mem[r.turn])
	r.fences[r.turn] = gl.FenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0)
}
