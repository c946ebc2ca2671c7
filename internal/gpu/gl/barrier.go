package gl

import "github.com/go-gl/gl/v4.3-core/gl"

// GL orders all that touches a buffer, except for a shader's writes. Those need a barrier on
// each side: afterwards to be seen, which callers ask for, and beforehand so as not to overtake
// a draw or a copy, which is done here.

func (d *device) Barrier() {
	d.pass.batch.run()
	gl.MemoryBarrier(gl.ALL_BARRIER_BITS)
	d.unordered = false
}

// beforeWrites comes ahead of a shader that may write to a buffer.
func (d *device) beforeWrites() {
	if d.unordered {
		d.pass.batch.run()
		gl.MemoryBarrier(gl.SHADER_STORAGE_BARRIER_BIT)
		d.unordered = false
	}
}
