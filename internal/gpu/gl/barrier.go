package gl

import "github.com/go-gl/gl/v4.3-core/gl"

// GL orders all accesses to a buffer except a shader's writes, which need a barrier on each side. Callers ask for the
// one afterwards, which makes the writes visible. beforeWrites issues the one before, which keeps the writes from
// overtaking a draw or a copy.

func (d *device) Barrier() {
	d.pass.batch.run()
	gl.MemoryBarrier(gl.ALL_BARRIER_BITS)
	d.needsBarrier = false
}

// beforeWrites must precede a shader that may write to a buffer.
func (d *device) beforeWrites() {
	if d.needsBarrier {
		d.pass.batch.run()
		gl.MemoryBarrier(gl.SHADER_STORAGE_BARRIER_BIT)
		d.needsBarrier = false
	}
}
