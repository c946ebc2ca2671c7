package gles

import (
	"cmp"
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// realBuffer is a buffer of the driver's, which never changes its size.
type realBuffer struct {
	host *Host
	id   uint32
	size int
	mem  []byte // if it is mapped for reading frames
}

// Free implements resources.GLObject.
func (b *realBuffer) Free() { b.host.dev.FreeBuffer(gpu.Buffer(b.id)) }

// name returns 0 for nil.
func (b *realBuffer) name() uint32 {
	if b == nil {
		return 0
	}
	return b.id
}

func (b *realBuffer) zero(size int) {
	gl.BindBuffer(gl.COPY_WRITE_BUFFER, b.id)
	gl.ClearBufferSubData(gl.COPY_WRITE_BUFFER, gl.R8, 0, size, gl.RED, gl.UNSIGNED_BYTE, nil)
}

// newRealBuffer returns a buffer of zeros. The context is not lent.
func newRealBuffer(h *Host, size int) (*realBuffer, error) {
	b := &realBuffer{host: h, size: size}
	gl.GenBuffers(1, &b.id)
	gl.BindBuffer(gl.COPY_WRITE_BUFFER, b.id)
	gl.BufferStorage(gl.COPY_WRITE_BUFFER, size, nil, gl.DYNAMIC_STORAGE_BIT*uint32(btoi(h.direct)))
	err := h.dev.Err()
	if err == nil {
		b.zero(size)
		err = h.dev.Err()
	}
	if err != nil {
		b.Free()
		return nil, err
	}
	return b, nil
}

// buffer is a buffer object. Robust access keeps a draw within its real buffer, which has nothing of another object's.
type buffer struct {
	object
	handle   resources.GLHandle // none if the capacity is 0
	size     int
	capacity int // of the real buffer
	usage    uint32
	mapping  mapping
}

// real returns the buffer, for a command that reads it before the next pause.
func (b *buffer) real() *realBuffer { return b.handle.Object().(*realBuffer) }

// writeBuffer returns the buffer, for a command that changes it before the next pause. Every change goes through here.
// It may pause itself, so it comes before the command binds anything.
func (s *Session) writeBuffer(b *buffer) *realBuffer {
	s.unsettle(b.handle)
	return s.client.Resources.ChangeGL(b.handle).(*realBuffer)
}

func (b *buffer) free(s *Session) {
	if b.capacity > 0 {
		s.real.forgetBuffer(b.real())
		s.unreleased = append(s.unreleased, b.handle)
	}
	b.handle, b.size, b.capacity = resources.GLHandle{}, 0, 0
}

func (b *buffer) holds(offset, size int) bool {
	return offset >= 0 && size >= 0 && size <= b.size-offset
}

// resize keeps the real buffer if that is about the right size, since programs that stream vertices define a buffer
// anew for each draw. Otherwise the buffer is zeros.
func (s *Session) resize(b *buffer, size int) (kept bool) {
	const small, alignment = 64 << 10, 16 // the size of a uniform block is rounded up so
	if size <= b.capacity && b.capacity <= max(2*size, small) {
		b.size = size
		return size > 0
	}
	require(size <= wire.MaxBufferBytes, outOfMemory)
	b.free(s)
	if capacity := alignUp(size, alignment); size > 0 {
		desc := resources.GLDesc{Kind: wire.KindGLBuffer, Bytes: int64(capacity)}
		b.handle = s.allocate(desc, func() (resources.GLObject, error) { return newRealBuffer(s.Host, capacity) })
		b.size, b.capacity = size, capacity
	}
	return false
}

// writeBytes has a GPU copy the bytes. NVIDIA's glBufferSubData can overtake a clear of the buffer, which then erases them.
func (s *Session) writeBytes(b *buffer, offset int, data []byte) {
	if len(data) == 0 {
		return
	}
	s.spend(&s.byteRate, len(data))
	target := s.writeBuffer(b).id
	if s.direct {
		gl.BindBuffer(gl.COPY_WRITE_BUFFER, target)
		gl.BufferSubData(gl.COPY_WRITE_BUFFER, offset, len(data), unsafe.Pointer(&data[0]))
	} else {
		staged := s.dev.StreamRange(data)
		gl.BindBuffer(gl.COPY_READ_BUFFER, uint32(staged.Buffer))
		gl.BindBuffer(gl.COPY_WRITE_BUFFER, target)
		gl.CopyBufferSubData(gl.COPY_READ_BUFFER, gl.COPY_WRITE_BUFFER, staged.Offset, offset, len(data))
	}
	s.checkDriver()
}

func (s *Session) readBytes(b *buffer, offset int, data []byte) {
	if len(data) > 0 {
		s.awaitGPU()
		s.meter.Spend(&s.byteRate, int64(len(data)))
		gl.BindBuffer(gl.COPY_READ_BUFFER, b.real().id)
		gl.GetBufferSubData(gl.COPY_READ_BUFFER, offset, len(data), unsafe.Pointer(&data[0]))
		s.endBand()
	}
}

func (c *context) binding(target uint32) **buffer {
	if target == gl.ELEMENT_ARRAY_BUFFER {
		return &c.vertexArray.indices
	}
	return &c.buffers[enumBufferTarget(target)-1]
}

func (c *context) boundBuffer(target uint32) *buffer {
	b := *c.binding(target)
	require(b != nil, invalidOperation)
	return b
}

func (c *context) namedBuffer(name uint32) *buffer {
	return c.group.buffers.bind(c.Session, name, objectBytes, func() *buffer { return &buffer{usage: gl.STATIC_DRAW} })
}

func (c *context) bindBuffer(target, name uint32) {
	assign(c.Session, c.binding(target), c.namedBuffer(name))
}

func (c *context) unbindBuffer(b *buffer) {
	s := c.Session
	b.mapping = mapping{}
	unbind(s, b, nil, &c.vertexArray.indices)
	for i := range c.buffers {
		unbind(s, b, nil, &c.buffers[i])
	}
	for i := range c.vertexArray.attributes {
		unbind(s, b, nil, &c.vertexArray.attributes[i].buffer)
	}
	for _, ranges := range [...][]bufferRange{c.blocks[:], c.feedback.ranges[:]} {
		for i := range ranges {
			if ranges[i].buffer == b {
				ranges[i].set(s, bufferRange{})
			}
		}
	}
}

// defineBuffer is glBufferData, whose data follow if the buffer is filled.
func (c *context) defineBuffer(target uint32, size int, usage uint32, filled bool) {
	b := c.boundBuffer(target)
	b.usage, b.mapping = usage, mapping{}
	if c.resize(b, size) && !filled {
		c.spend(&c.byteRate, size)
		c.writeBuffer(b).zero(size)
	}
}

// checkBufferRange is glBufferSubData, whose data follow.
func (c *context) checkBufferRange(target uint32, offset, size int) {
	b := c.boundBuffer(target)
	require(b.holds(offset, size), invalidValue)
	require(!b.mapped(), invalidOperation)
}

func (c *context) writeBufferData(target uint32, offset int, data []byte) {
	b := c.boundBuffer(target)
	require(b.holds(offset, len(data)), invalidValue)
	c.writeBytes(b, offset, data)
}

func (c *context) readBufferData(target uint32, offset, size int) {
	b := c.boundBuffer(target)
	require(b.holds(offset, size) && size <= len(c.result.ring), invalidValue)
	c.readBytes(b, offset, c.result.grow(size))
}

func (c *context) copyBufferSubData(readTarget, writeTarget uint32, from, to, size int) {
	source, target := c.boundBuffer(readTarget), c.boundBuffer(writeTarget)
	require(!source.mapped() && !target.mapped(), invalidOperation)
	require(source.holds(from, size) && target.holds(to, size) && (source != target || max(from-to, to-from) >= size), invalidValue)
	const band = 8 * bandBytes
	for done := 0; done < size; done += band {
		c.spend(&c.byteRate, min(size-done, band))
		gl.BindBuffer(gl.COPY_WRITE_BUFFER, c.writeBuffer(target).id)
		gl.BindBuffer(gl.COPY_READ_BUFFER, source.real().id)
		gl.CopyBufferSubData(gl.COPY_READ_BUFFER, gl.COPY_WRITE_BUFFER, from+done, to+done, min(size-done, band))
		c.endBand()
	}
}

// bufferRange is an indexed binding. A size of 0 is all of the buffer.
type bufferRange struct {
	buffer       *buffer
	offset, size int
}

func (r *bufferRange) set(s *Session, to bufferRange) {
	assign(s, &r.buffer, to.buffer)
	*r = to
}

// available returns the bytes of the range that its buffer has.
func (r *bufferRange) available() int {
	if r.buffer == nil {
		return 0
	}
	return max(min(r.buffer.size-r.offset, cmp.Or(r.size, r.buffer.size)), 0)
}

func (c *context) bindIndexed(target, index, name uint32, whole bool, offset, size int) {
	ranges, alignment := c.blocks[:], c.limits.blockAlignment
	if target == gl.TRANSFORM_FEEDBACK_BUFFER {
		ranges, alignment = c.feedback.ranges[:], 4
		require(!c.feedback.active(), invalidOperation)
		require(name == 0 || size%4 == 0, invalidValue)
	}
	require(int(index) < len(ranges), invalidValue)
	if whole || name == 0 {
		offset, size = 0, 0
	} else {
		require(offset >= 0 && size > 0 && offset%alignment == 0, invalidValue)
	}
	b := c.namedBuffer(name)
	ranges[index].set(c.Session, bufferRange{b, offset, size})
	assign(c.Session, c.binding(target), b)
}
