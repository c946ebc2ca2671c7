package resources

import (
	"iter"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// chunk is at most wire.ChunkBytes of an array. Only a kernel needs a chunk to be on the device.
// Copies go to and from wherever the chunk lies, so they cannot be refused.
type chunk struct{ linear }

// newChunk returns a reference to a chunk whose elements may be any client's.
func (c *arrayHandles) newChunk(a *Array, bytes int64) (_ *chunk, err error) {
	k := &chunk{linear{header: header{kind: kindArray, private: a.Private, logical: padded(bytes)}, spiller: c.spiller, source: c.blocks}}
	k.block, err = k.takeBlock(allocation{})
	if err != nil {
		return nil, err
	}
	c.index.add(k)
	c.zeroPadding(k, bytes)
	return k, nil
}

// zeroPadding may also zero some of the elements before the padding.
func (c *arrayHandles) zeroPadding(k *chunk, bytes int64) {
	if bytes < k.logical {
		k.touched = c.clock.now
		c.memory.zeroSpan(k.span().slice(int(k.logical)-256, 256))
	}
}

// The methods below take arrays with no pending chunk. The caller has called Own for each chunk that changes.

// Chunk returns all of a chunk's block, which is valid until the next Unbind or pause. The budget
// does not refuse an accepted operation, which is one that has begun to change things.
func (c *arrayHandles) Chunk(a *Array, i int, accepted bool) (gpu.Range, error) {
	if err := c.spiller.makeResident(a.chunks[i], accepted); err != nil {
		return gpu.Range{}, err
	}
	return a.chunks[i].block.Range, nil
}

// IsSpilled reports whether the chunk that has a byte is in host memory.
func (a *Array) IsSpilled(offset int64) bool { return a.chunks[offset/wire.ChunkBytes].spilled != nil }

// spans yields where some bytes lie, each part with the number of bytes before it.
func (c *arrayHandles) spans(a *Array, offset, size int64) iter.Seq2[int, span] {
	return func(yield func(int, span) bool) {
		for done := int64(0); done < size; {
			k, at := a.chunks[(offset+done)/wire.ChunkBytes], (offset+done)%wire.ChunkBytes
			n := min(size-done, wire.ChunkBytes-at)
			k.touched = c.clock.now
			if !yield(int(done), k.span().slice(int(at), int(n))) {
				return
			}
			done += n
		}
	}
}

func (c *arrayHandles) gather(dst span, a *Array, offset, size int64) {
	for done, src := range c.spans(a, offset, size) {
		c.memory.copySpan(dst.slice(done, src.size()), src)
	}
}

func (c *arrayHandles) scatter(a *Array, offset, size int64, src span) {
	for done, dst := range c.spans(a, offset, size) {
		c.memory.copySpan(dst, src.slice(done, dst.size()))
	}
}

// CopyOut copies some bytes of an array to the start of a range.
func (c *arrayHandles) CopyOut(dst gpu.Range, a *Array, offset, size int64) {
	c.gather(span{device: dst}, a, offset, size)
}

// CopyIn is the reverse of CopyOut.
func (c *arrayHandles) CopyIn(a *Array, offset, size int64, src gpu.Range) {
	c.scatter(a, offset, size, span{device: src})
}

// ReadArray fills data from an offset. It waits for the GPU, unless those bytes are spilled.
func (c *arrayHandles) ReadArray(a *Array, offset int64, data []byte) {
	c.gather(span{host: data}, a, offset, int64(len(data)))
}

// WriteArray is the reverse of ReadArray.
func (c *arrayHandles) WriteArray(a *Array, offset int64, data []byte) {
	c.scatter(a, offset, int64(len(data)), span{host: data})
}

// CopyArray copies bytes between two arrays.
func (c *arrayHandles) CopyArray(dst *Array, to int64, src *Array, from, size int64) {
	for done, part := range c.spans(dst, to, size) {
		c.gather(part, src, from+int64(done), int64(part.size()))
	}
}
