package gl

import (
	"errors"
	"math"
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

const (
	segments   = 4
	texelBytes = 16 // of the ring as shaders see it
	lineBytes  = 64 // whole cache lines suit write-combined memory
)

// stream is a persistently mapped ring that carries bytes to the GPU.
type stream struct {
	buffer  uint32
	mem     []byte
	segment int               // the one being filled
	used    int               // how much of it is taken
	fences  [segments]uintptr // passed when the GPU has read the segment
}

func (s *stream) setUp(software bool) error {
	size := segments * 8 * gpu.MaxStream
	if software { // the ring is ordinary memory, and carries no pixels
		size = segments * gpu.MaxStream
	}
	const flags = gl.MAP_WRITE_BIT | gl.MAP_PERSISTENT_BIT | gl.MAP_COHERENT_BIT
	gl.GenBuffers(1, &s.buffer)
	gl.BindBuffer(gl.COPY_READ_BUFFER, s.buffer)
	gl.BufferStorage(gl.COPY_READ_BUFFER, size, nil, flags)
	mem := gl.MapBufferRange(gl.COPY_READ_BUFFER, 0, size, flags)
	if mem == nil {
		return errors.New("the driver cannot map a buffer persistently")
	}
	s.mem = unsafe.Slice((*byte)(mem), size)
	if getInteger(gl.MAX_TEXTURE_BUFFER_SIZE) < size/texelBytes {
		return errors.New("the driver's buffer textures are too small")
	}
	var view uint32
	gl.GenTextures(1, &view)
	gl.ActiveTexture(gl.TEXTURE0 + gpu.StreamBinding)
	gl.BindTexture(gl.TEXTURE_BUFFER, view)
	gl.TexBuffer(gl.TEXTURE_BUFFER, gl.RGBA32UI, s.buffer)
	gl.ActiveTexture(editUnit)
	if !software {
		gl.BindBuffer(gl.PIXEL_UNPACK_BUFFER, s.buffer)
	}
	return nil
}

func (d *device) Stream(a, b []byte) int {
	mem, r := d.stream.take(len(a) + len(b))
	copy(mem[copy(mem, a):], b)
	return r.Offset / texelBytes
}

func (s *stream) segmentBytes() int { return len(s.mem) / segments }

// take returns n write-only bytes. The command that reads them must be issued before the next call.
func (s *stream) take(n int) ([]byte, gpu.Range) {
	size := s.segmentBytes()
	if s.used+n > size {
		s.advance()
	}
	offset := s.segment*size + s.used
	s.used += (n + lineBytes - 1) / lineBytes * lineBytes
	return s.mem[offset:][:n], gpu.Range{Buffer: gpu.Buffer(s.buffer), Offset: offset, Size: n}
}

func (s *stream) advance() {
	s.fences[s.segment] = gl.FenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0)
	s.segment, s.used = (s.segment+1)%segments, 0
	await(&s.fences[s.segment])
}

// await waits for a fence, if there is one, and deletes it.
func await(fence *uintptr) {
	if *fence != 0 {
		gl.ClientWaitSync(*fence, gl.SYNC_FLUSH_COMMANDS_BIT, math.MaxInt64)
		gl.DeleteSync(*fence)
		*fence = 0
	}
}
