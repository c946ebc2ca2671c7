package gles

import (
	"cmp"

	"github.com/go-gl/gl/v4.3-core/gl"
)

// mapping is the part of a buffer that the program has mapped. The memory is the library's, which reads and writes the
// buffer with commands of its own, so the server only judges these calls.
type mapping struct {
	offset, length int
	access         uint32 // 0 if the buffer is not mapped
}

func (b *buffer) mapped() bool { return b != nil && b.mapping.access != 0 }

func (c *context) mapBufferRange(target uint32, offset, length int, access uint32) {
	const discards = gl.MAP_INVALIDATE_RANGE_BIT | gl.MAP_INVALIDATE_BUFFER_BIT | gl.MAP_UNSYNCHRONIZED_BIT
	b, reads, writes := c.boundBuffer(target), access&gl.MAP_READ_BIT != 0, access&gl.MAP_WRITE_BIT != 0
	require(b.holds(offset, length) && access&^(gl.MAP_READ_BIT|gl.MAP_WRITE_BIT|gl.MAP_FLUSH_EXPLICIT_BIT|discards) == 0, invalidValue)
	require(length > 0 && !b.mapped() && (reads || writes), invalidOperation)
	require((!reads || access&discards == 0) && (writes || access&gl.MAP_FLUSH_EXPLICIT_BIT == 0), invalidOperation)
	b.mapping = mapping{offset, length, access}
}

func (c *context) flushMappedBufferRange(target uint32, offset, length int) {
	m := c.boundBuffer(target).mapping
	require(m.access&gl.MAP_FLUSH_EXPLICIT_BIT != 0, invalidOperation)
	require(length <= m.length-offset, invalidValue)
}

func (c *context) unmapBuffer(target uint32) {
	b := c.boundBuffer(target)
	require(b.mapped(), invalidOperation)
	b.mapping = mapping{}
}

func (c *context) getBufferParameteriv(target, name uint32) {
	c.result.asIntegers(c.bufferParameter(target, name))
}

func (c *context) getBufferParameteri64v(target, name uint32) {
	c.result.asLongs(c.bufferParameter(target, name))
}

func (c *context) bufferParameter(target, name uint32) value {
	b := cmp.Or(*c.binding(target), new(buffer))
	v, known := map[uint32]int{
		gl.BUFFER_SIZE: b.size, gl.BUFFER_USAGE: int(b.usage), gl.BUFFER_MAPPED: btoi(b.mapped()), gl.BUFFER_ACCESS: gl.WRITE_ONLY,
		gl.BUFFER_ACCESS_FLAGS: int(b.mapping.access), gl.BUFFER_MAP_OFFSET: b.mapping.offset, gl.BUFFER_MAP_LENGTH: b.mapping.length,
	}[name]
	require(known, invalidEnum)
	require(b.exists, invalidOperation)
	return valueOf(v)
}
