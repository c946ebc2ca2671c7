package gl

import (
	"slices"
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

func (d *device) NewBuffer(size int) (gpu.Buffer, error) {
	var id uint32
	gl.GenBuffers(1, &id)
	gl.BindBuffer(gl.COPY_WRITE_BUFFER, id)
	padded := size + 16 + -size&15
	gl.BufferStorage(gl.COPY_WRITE_BUFFER, padded, nil, 0)
	gl.ClearBufferSubData(gl.COPY_WRITE_BUFFER, gl.R8, size, padded-size, gl.RED, gl.UNSIGNED_BYTE, nil)
	if err := d.Err(); err != nil {
		gl.DeleteBuffers(1, &id)
		return 0, err
	}
	return gpu.Buffer(id), nil
}

func (d *device) FreeBuffer(b gpu.Buffer) {
	d.detach(b)
	id := uint32(b)
	gl.DeleteBuffers(1, &id)
	d.dummy.due = true
}

func (d *device) WriteBuffer(dst gpu.Range, data []byte) {
	d.pass.batch.run() // its draws may read the ring
	for part := range slices.Chunk(data, gpu.MaxStream) {
		mem, src := d.stream.take(len(part))
		copy(mem, part)
		d.CopyBuffer(dst, src)
		dst.Offset += len(part)
	}
}

func (d *device) ReadBuffer(src gpu.Range, data []byte) {
	d.hasRead = true
	d.pass.batch.run()
	gl.BindBuffer(gl.COPY_READ_BUFFER, uint32(src.Buffer))
	gl.GetBufferSubData(gl.COPY_READ_BUFFER, src.Offset, len(data), unsafe.Pointer(&data[0]))
}

func (d *device) CopyBuffer(dst, src gpu.Range) {
	d.pass.batch.run()
	d.needsBarrier = true
	gl.BindBuffer(gl.COPY_READ_BUFFER, uint32(src.Buffer))
	gl.BindBuffer(gl.COPY_WRITE_BUFFER, uint32(dst.Buffer))
	gl.CopyBufferSubData(gl.COPY_READ_BUFFER, gl.COPY_WRITE_BUFFER, src.Offset, dst.Offset, src.Size)
}
