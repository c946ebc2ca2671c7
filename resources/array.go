package resources

import (
	"slices"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Array is one handle's elements. On the device they lie in chunks, each of which is
// content of its own: shared, cached and copied on a write by itself. The bytes that pad
// the last are zero, and only those that a client has supplied whole are hashed.
type Array struct {
	Elem    protocol.Elem
	Len     int64
	Private bool
	Backing *Backing // or nil, if it is on the device
	// Refused is where the next part of a write that was refused would go, or 0.
	Refused int64

	chunks []*content // nil where it is pending
	lost   loss
}

// Bytes is the size of the elements.
func (a *Array) Bytes() int64 { return a.Len * a.Elem.Bytes() }

func (a *Array) logical() int64 {
	if a.Backing != nil || a.Len == 0 {
		return 0
	}
	return int64(padded(a.Bytes()))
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

// CreateArray gives h an array, all of whose chunks are pending. It takes over the Backing.
func (c *Client) CreateArray(h wire.Handle, a *Array) error {
	err := c.create(h, wire.KindArray, func(sl *slot) error {
		if err := a.check(); err != nil {
			return err
		}
		if err := c.checkQuota(a.logical()); err != nil {
			return err
		}
		if a.Backing == nil {
			a.chunks = make([]*content, (a.Bytes()+wire.ChunkBytes-1)/wire.ChunkBytes)
		} else if err := wire.CheckLimit("arrays in files or host memory", int64(c.backed)+1, wire.MaxBackedArrays); err != nil {
			return err
		} else {
			c.backed++
		}
		sl.array = a
		c.logical.Add(a.logical())
		return nil
	})
	if err != nil && a.Backing != nil {
		a.Backing.Release()
	}
	return err
}

func (c *Client) cloneArray(sl *slot, from *Array) error {
	if from.Backing != nil {
		return wire.Errorf(protocol.CodeInvalid, "an array in a file or in host memory cannot be cloned")
	}
	if err := c.checkQuota(from.logical()); err != nil {
		return err
	}
	a := *from
	sl.array, a.chunks = &a, make([]*content, len(from.chunks))
	for i, chunk := range from.chunks {
		if chunk != nil {
			c.store.index.Retain(chunk.entry)
			c.store.setChunk(&a, i, chunk)
		}
	}
	c.logical.Add(a.logical())
	return nil
}

// setChunk gives a the caller's reference, and drops the one that it had.
func (s *Store) setChunk(a *Array, i int, to *content) {
	old := a.chunks[i]
	a.chunks[i] = to
	if to != nil {
		to.handles++
	}
	if old != nil {
		old.handles--
		s.release(old)
	}
}

func (c *Client) dropArray(sl *slot) {
	a := sl.array
	if a == nil {
		return
	}
	for i := range a.chunks {
		c.store.setChunk(a, i, nil)
	}
	c.logical.Add(-a.logical())
	if a.Backing != nil {
		a.Backing.Release()
		c.backed--
	}
	sl.array = nil
}

// Discard frees an array that could not be filled, and leaves h with the cause, which it returns.
func (c *Client) Discard(h wire.Handle, cause error) error {
	if sl, err := c.lookup(h, wire.KindArray); err == nil && cause != nil {
		c.dropArray(sl)
		sl.poison = wire.AsError(cause, h)
	}
	return cause
}

// PendingArray returns h's as it is. It is good until h changes.
func (c *Client) PendingArray(h wire.Handle) (*Array, error) {
	sl, err := c.lookup(h, wire.KindArray)
	if err != nil {
		return nil, err
	}
	return sl.array, nil
}

// Pending returns the index of a chunk that has no memory yet, or -1.
func (a *Array) Pending() int { return slices.Index(a.chunks, nil) }

// newChunk returns a reference to one whose elements may be anybody's.
func (s *Store) newChunk(a *Array, bytes int64) (*content, error) {
	b, err := s.takeBlock(claim{bytes: int64(padded(bytes))}, false)
	if err != nil {
		return nil, err
	}
	b.chunk = s.enter(&content{kind: kindArray, private: a.Private, logical: int64(b.Size), block: b})
	s.zeroPadding(b.chunk, bytes)
	return b.chunk, nil
}

// zeroPadding may zero some of the elements before it too.
func (s *Store) zeroPadding(chunk *content, bytes int64) {
	if bytes < chunk.logical {
		chunk.touched = s.clock
		s.zeroSpan(chunk.span(int(chunk.logical)-256, 256))
	}
}

// Owns reports whether a chunk is there, and nobody else can see it.
func (*Client) Owns(a *Array, i int) bool { return a.chunks[i] != nil && a.chunks[i].holders() == 1 }

// Own leaves a chunk that nobody else can see, and that is about to change. Unless it is to
// be kept, it may have anybody's bytes: the caller overwrites them all, or spoils the array. It unbinds.
func (c *Client) Own(a *Array, i int, keep bool) error {
	s, old := c.store, a.chunks[i]
	if c.Owns(a, i) {
		s.index.Forget(old.entry)
		if !keep { // a kernel may have written there, and the key that it gets next does not cover that
			s.zeroPadding(old, a.ChunkBytes(i))
		}
		return nil
	}
	c.Unbind()
	chunk, err := s.newChunk(a, a.ChunkBytes(i))
	switch {
	case err != nil:
		return err
	case keep && old == nil:
		s.dev.ZeroRange(chunk.block.Range)
	case keep:
		s.copySpan(span{device: chunk.block.Range}, old.span(0, chunk.block.Size))
		s.countCopy(old.logical)
	}
	s.setChunk(a, i, chunk)
	return nil
}

// ShareChunk makes a chunk the stored one that has a digest, if there is such. If not, and
// the chunk has been filled, it becomes that one.
func (c *Client) ShareChunk(a *Array, i int, d Digest, filled bool) bool {
	s := c.store
	if d.leaves == nil || a.Private {
		return false
	}
	found := c.hit(d)
	if found != nil {
		s.index.Retain(found.entry)
		s.setChunk(a, i, found)
	} else if filled {
		s.counters.Misses++
		a.chunks[i].confined = d.small
		c.publish(a.chunks[i], d.key)
	}
	return found != nil
}

// ResizeArray cuts an array on the device short, or adds pending chunks and zeros to it.
func (c *Client) ResizeArray(a *Array, n int64) error {
	s, next := c.store, Array{Elem: a.Elem, Len: n, Private: a.Private, lost: a.lost}
	if err := next.check(); err != nil {
		return err
	}
	if err := c.checkQuota(next.logical() - a.logical()); err != nil {
		return err
	}
	count := int((next.Bytes() + wire.ChunkBytes - 1) / wire.ChunkBytes)
	if i := min(count, len(a.chunks)) - 1; i >= 0 && a.chunks[i] != nil && a.ChunkBytes(i) != next.ChunkBytes(i) {
		chunk, err := s.newChunk(a, next.ChunkBytes(i))
		if err != nil {
			return err
		}
		s.dev.ZeroRange(chunk.block.Range)
		kept := int(min(a.ChunkBytes(i), next.ChunkBytes(i)))
		s.copySpan(chunk.span(0, kept), a.chunks[i].span(0, kept))
		s.setChunk(a, i, chunk)
	}
	for i := count; i < len(a.chunks); i++ {
		s.setChunk(a, i, nil)
	}
	next.chunks = make([]*content, count)
	copy(next.chunks, a.chunks)
	c.logical.Add(next.logical() - a.logical())
	next.Overwritten(next.Bytes(), max(a.Bytes()-next.Bytes(), 0)) // what is cut off returns as zeros
	*a = next
	return nil
}
