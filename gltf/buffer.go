package gltf

import (
	"errors"
	"fmt"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// readBuffers fetches every buffer, and checks that every view lies within its own.
func (r *reader) readBuffers(binary []byte) error {
	r.data = make([][]byte, len(r.Buffers))
	for i := range r.Buffers {
		if err := r.readBuffer(i, binary); err != nil {
			return fmt.Errorf("buffer %d: %w", i, err)
		}
	}
	for i, v := range r.BufferViews {
		const maxStride = 252
		if end, size := v.ByteOffset+v.ByteLength, r.Buffers[v.Buffer].ByteLength; end > size {
			return fmt.Errorf("buffer view %d is out of range: it ends at byte %d, and buffer %d has %d", i, end, v.Buffer, size)
		}
		if v.ByteStride > maxStride {
			return fmt.Errorf("buffer view %d: byteStride %d is more than %d", i, v.ByteStride, maxStride)
		}
	}
	return nil
}

func (r *reader) readBuffer(i int, binary []byte) error {
	uri, size := r.Buffers[i].URI, int64(r.Buffers[i].ByteLength)
	err := spend(&r.spent.buffers, "bytes in a model's buffers", size, wire.MaxModelBytes)
	switch {
	case err != nil:
	case uri != "":
		r.data[i], err = r.folder.read(uri, size)
	case i == 0 && binary != nil:
		r.data[i] = binary
	default:
		err = errors.New("it has no uri, and is not a GLB file's binary chunk")
	}
	if err == nil && int64(len(r.data[i])) < size {
		if uri == "" || isData(uri) {
			uri = "it"
		}
		err = fmt.Errorf("%s is cut short: it has %d bytes of %d", uri, len(r.data[i]), size)
	}
	return err
}

func (r *reader) view(index natural) []byte {
	v := r.BufferViews[index]
	return r.data[v.Buffer][v.ByteOffset : v.ByteOffset+v.ByteLength]
}
