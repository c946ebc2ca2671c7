package resources

import (
	"iter"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Only a kernel needs a chunk to be on the device. Copies go to and from wherever it lies,
// so they cannot be refused. None of the chunks is pending, and one that changes has been owned.

// Chunk returns all of one's block, which is good until the next Unbind or pause. If it is for
// an operation that has begun to change things, the budget does not refuse it.
func (c *Client) Chunk(a *Array, i int, accepted bool) (gpu.Range, error) {
	if err := c.store.bring(a.chunks[i], accepted); err != nil {
		return gpu.Range{}, err
	}
	return a.chunks[i].block.Range, nil
}

// Spilled reports whether the chunk that has a byte is in host memory.
func (a *Array) Spilled(offset int64) bool { return a.chunks[offset/wire.ChunkBytes].away() }

// spans yields where some bytes lie, each part with how many came before it.
func (c *Client) spans(a *Array, offset, size int64) iter.Seq2[int, span] {
	return func(yield func(int, span) bool) {
		for done := int64(0); done < size; {
			chunk, at := a.chunks[(offset+done)/wire.ChunkBytes], (offset+done)%wire.ChunkBytes
			n := min(size-done, wire.ChunkBytes-at)
			chunk.touched = c.store.clock
			if !yield(int(done), chunk.span(int(at), int(n))) {
				return
			}
			done += n
		}
	}
}

func (s span) size() int { return max(len(s.host), s.device.Size) }

// part returns as much of s, from an offset on, as another span has.
func (s span) part(offset int, like span) span {
	size := like.size()
	if s.host != nil {
		return span{host: s.host[offset:][:size]}
	}
	return span{device: gpu.Range{Buffer: s.device.Buffer, Offset: s.device.Offset + offset, Size: size}}
}

func (c *Client) gather(dst span, a *Array, offset, size int64) {
	for done, src := range c.spans(a, offset, size) {
		c.store.copySpan(dst.part(done, src), src)
	}
}

func (c *Client) scatter(a *Array, offset, size int64, src span) {
	for done, dst := range c.spans(a, offset, size) {
		c.store.copySpan(dst, src.part(done, dst))
	}
}

// CopyOut copies some bytes of an array to the start of a range.
func (c *Client) CopyOut(dst gpu.Range, a *Array, offset, size int64) {
	c.gather(span{device: dst}, a, offset, size)
}

// CopyIn is the reverse of CopyOut.
func (c *Client) CopyIn(a *Array, offset, size int64, src gpu.Range) {
	c.scatter(a, offset, size, span{device: src})
}

// ReadArray fills data from an offset. It waits for the GPU, unless those bytes are spilled.
func (c *Client) ReadArray(a *Array, offset int64, data []byte) {
	c.gather(span{host: data}, a, offset, int64(len(data)))
}

// WriteArray is the reverse of ReadArray.
func (c *Client) WriteArray(a *Array, offset int64, data []byte) {
	c.scatter(a, offset, int64(len(data)), span{host: data})
}

// CopyArray copies bytes between two arrays.
func (c *Client) CopyArray(dst *Array, to int64, src *Array, from, size int64) {
	for done, part := range c.spans(dst, to, size) {
		c.gather(part, src, from+int64(done), int64(part.size()))
	}
}
