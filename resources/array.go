package resources

import (
	"cmp"
	"slices"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Array is one handle's elements. On the device they lie in chunks, each of which is
// content of its own: shared, cached and copied on a write by itself. The bytes that pad
// the last chunk are zero, and only chunks that a client has supplied whole are hashed.
type Array struct {
	Elem    protocol.Elem
	Len     int64
	Private bool
	Backing *Backing // nil if the array is on the device
	// Refused is where the next part of a write that was refused would go, or 0.
	Refused int64

	chunks []*chunk // nil where a chunk is pending
	lost   lostRanges
}

// Bytes is the size of the elements.
func (a *Array) Bytes() int64 { return a.Len * a.Elem.Bytes() }

func (a *Array) logical() int64 {
	if a.Backing != nil || a.Len == 0 {
		return 0
	}
	return padded(a.Bytes())
}

// ChunkBytes is the size of the elements in one chunk.
func (a *Array) ChunkBytes(i int) int64 {
	return min(a.Bytes()-int64(i)*wire.ChunkBytes, wire.ChunkBytes)
}

func (a *Array) check() error {
	if a.Elem.Bytes() == 0 || a.Len < 0 {
		return wire.Errorf(protocol.CodeInvalid, "an array cannot have %d elements of %v", a.Len, a.Elem)
	}
	if a.Backing != nil {
		return wire.CheckLimit("elements in a file", a.Len, wire.MaxBackedElements)
	}
	return wire.CheckLimit("elements in an array on the device", a.Len, wire.MaxElements)
}

// arrayHandles is the part of a Client that makes arrays, and reads and writes their chunks.
type arrayHandles struct {
	*handleTable
	memory  *deviceMemory
	blocks  *blockPool
	spiller *spiller
}

// CreateArray gives h an array, all of whose chunks are pending. It takes over the Backing.
func (c *arrayHandles) CreateArray(h wire.Handle, a *Array) error {
	err := c.create(h, wire.KindArray, func(sl *slot) error {
		if err := cmp.Or(a.check(), c.quota.check(a.logical())); err != nil {
			return err
		}
		if a.Backing == nil {
			a.chunks = make([]*chunk, (a.Bytes()+wire.ChunkBytes-1)/wire.ChunkBytes)
		} else if err := wire.CheckLimit("arrays in files or host memory", int64(c.fileArrays)+1, wire.MaxBackedArrays); err != nil {
			return err
		} else {
			c.fileArrays++
			c.fileBytes += a.Bytes()
		}
		sl.array = a
		c.quota.logical.Add(a.logical())
		return nil
	})
	if err != nil && a.Backing != nil {
		a.Backing.Release()
	}
	return err
}

func (c *handleTable) cloneArray(sl *slot, from *Array) error {
	if from.Backing != nil {
		return wire.Errorf(protocol.CodeInvalid, "an array in a file or in host memory cannot be cloned")
	}
	if err := c.quota.check(from.logical()); err != nil {
		return err
	}
	a := *from
	sl.array, a.chunks = &a, make([]*chunk, len(from.chunks))
	for i, k := range from.chunks {
		if k != nil {
			c.index.retain(k)
			c.setChunk(&a, i, k)
		}
	}
	c.quota.logical.Add(a.logical())
	return nil
}

// setChunk gives a the caller's reference, and drops the reference that a had.
func (c *handleTable) setChunk(a *Array, i int, to *chunk) {
	old := a.chunks[i]
	a.chunks[i] = to
	if to != nil {
		to.handles++
	}
	if old != nil {
		old.handles--
		c.index.release(old)
	}
}

func (c *handleTable) dropArray(sl *slot) {
	a := sl.array
	if a == nil {
		return
	}
	for i := range a.chunks {
		c.setChunk(a, i, nil)
	}
	c.quota.logical.Add(-a.logical())
	if a.Backing != nil {
		a.Backing.Release()
		c.fileArrays--
		c.fileBytes -= a.Bytes()
	}
	sl.array = nil
}

// Discard frees an array that could not be filled, and leaves h with the cause, which it returns.
func (c *arrayHandles) Discard(h wire.Handle, cause error) error {
	if sl, err := c.lookup(h, wire.KindArray); err == nil && cause != nil {
		c.dropArray(sl)
		sl.poison = wire.AsError(cause, h)
	}
	return cause
}

// PendingArray returns h's array, whose chunks may be pending. The array is valid until h changes.
func (c *arrayHandles) PendingArray(h wire.Handle) (*Array, error) {
	sl, err := c.lookup(h, wire.KindArray)
	if err != nil {
		return nil, err
	}
	return sl.array, nil
}

// Pending returns the index of a chunk that has no memory yet, or -1.
func (a *Array) Pending() int { return slices.Index(a.chunks, nil) }

// IsChunkExclusive reports whether a chunk is there, and nobody else can see it.
func (*arrayHandles) IsChunkExclusive(a *Array, i int) bool {
	return a.chunks[i] != nil && a.chunks[i].holders() == 1
}

// MakeChunkWritable is copy-on-write for a chunk that is about to change, and may unbind. Without keep, the chunk may
// then have any client's bytes, so the caller overwrites them all, or marks the array as lost.
func (c *arrayHandles) MakeChunkWritable(a *Array, i int, keep bool) error {
	old := a.chunks[i]
	if c.IsChunkExclusive(a, i) {
		c.index.dropKeys(old)
		if !keep { // a kernel may have written the padding, which the chunk's next key does not cover
			c.zeroPadding(old, a.ChunkBytes(i))
		}
		return nil
	}
	c.Unbind()
	k, err := c.newChunk(a, a.ChunkBytes(i))
	switch {
	case err != nil:
		return err
	case keep && old == nil:
		c.memory.zeroSpan(k.span())
	case keep:
		c.memory.copySpan(k.span(), old.span())
		countCopy(c.counters, old.logical)
	}
	c.setChunk(a, i, k)
	return nil
}

// ShareChunk replaces a chunk with the stored chunk that has a digest, and reports whether there is one.
// If there is none and the chunk has been filled, ShareChunk publishes it under the digest.
func (c *arrayHandles) ShareChunk(a *Array, i int, d Digest, filled bool) bool {
	if d.leaves == nil || a.Private {
		return false
	}
	found := c.findDigest(d)
	if found != nil {
		c.index.retain(found)
		c.setChunk(a, i, found.(*chunk))
	} else if filled {
		c.publishDigest(a.chunks[i], d)
	}
	return found != nil
}

// ResizeArray cuts an array on the device short, or adds pending chunks and zeros to it.
func (c *arrayHandles) ResizeArray(a *Array, n int64) error {
	next := Array{Elem: a.Elem, Len: n, Private: a.Private, lost: a.lost}
	if err := cmp.Or(next.check(), c.quota.check(next.logical()-a.logical())); err != nil {
		return err
	}
	count := int((next.Bytes() + wire.ChunkBytes - 1) / wire.ChunkBytes)
	if i := min(count, len(a.chunks)) - 1; i >= 0 && a.chunks[i] != nil && a.ChunkBytes(i) != next.ChunkBytes(i) {
		k, err := c.newChunk(a, next.ChunkBytes(i))
		if err != nil {
			return err
		}
		c.memory.zeroSpan(k.span())
		kept := int(min(a.ChunkBytes(i), next.ChunkBytes(i)))
		c.memory.copySpan(k.span().slice(0, kept), a.chunks[i].span().slice(0, kept))
		c.setChunk(a, i, k)
	}
	for i := count; i < len(a.chunks); i++ {
		c.setChunk(a, i, nil)
	}
	next.chunks = make([]*chunk, count)
	copy(next.chunks, a.chunks)
	c.quota.logical.Add(next.logical() - a.logical())
	next.Overwritten(next.Bytes(), max(a.Bytes()-next.Bytes(), 0)) // what is cut off returns as zeros
	*a = next
	return nil
}
