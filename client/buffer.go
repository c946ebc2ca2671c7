package client

import (
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Buffer is bytes on the GPU, for a pipeline's vertices, indices or blocks. Equal
// buffers are stored once, and a shared one is copied when it is written.
type Buffer struct {
	res  *resource
	size int
}

// BufferOptions say how a buffer is kept.
type BufferOptions struct {
	_ struct{}

	Private bool // it is never shared or cached: see TextureOptions
}

// Bytes returns the memory of a slice, with no copy. T must hold numbers only.
func Bytes[T any](s []T) []byte { return shm.Bytes(s) }

// NewBuffer makes a buffer of data.
func (c *Conn) NewBuffer(data []byte, opts BufferOptions) (*Buffer, error) {
	return c.newBuffer(len(data), data, nil, opts)
}

// NewEmptyBuffer makes a buffer of zeros.
func (c *Conn) NewEmptyBuffer(size int, opts BufferOptions) (*Buffer, error) {
	return c.newBuffer(size, nil, nil, opts)
}

func (c *Conn) newBuffer(size int, a, b []byte, opts BufferOptions) (*Buffer, error) {
	if size <= 0 {
		return nil, wire.Errorf(ErrInvalid, "a buffer cannot have %d bytes", size)
	}
	if err := wire.CheckLimit("buffer bytes", int64(size), wire.MaxBufferBytes); err != nil {
		return nil, err
	}
	res, err := c.create(wire.KindBuffer, func(h wire.Handle) error {
		if len(a)+len(b) == 0 {
			c.remember(h, plain(func(h wire.Handle) error { return c.sendBuffer(h, size, nil, nil, opts.Private) }))
		}
		return c.sendBuffer(h, size, a, b, opts.Private)
	})
	if err != nil {
		return nil, err
	}
	res.private = opts.Private
	return &Buffer{res, size}, nil
}

func (c *Conn) sendBuffer(h wire.Handle, size int, a, b []byte, private bool) error {
	m := wire.CreateBuffer{Handle: h, Size: uint32(size), Zero: len(a)+len(b) == 0, Private: private}
	if m.Zero {
		return c.send(&m)
	}
	return (&payload{c, &m, &m.Data}).addBytes(a, b)
}

// Size is the number of bytes.
func (b *Buffer) Size() int { return b.orPlaceholder().size }

func (b *Buffer) checkRange(offset, size int) error {
	if offset < 0 || size < 0 || offset > b.size || size > b.size-offset {
		return wire.Errorf(ErrInvalid, "%d bytes from %d do not fit in a buffer of %d", size, offset, b.size)
	}
	return nil
}

// Write replaces the bytes from offset onwards.
func (b *Buffer) Write(offset int, data []byte) error {
	b = b.orPlaceholder()
	if err := b.checkRange(offset, len(data)); err != nil {
		return err
	}
	return b.res.alter(func() error {
		m := wire.WriteBuffer{Handle: b.res.handle, Offset: uint32(offset), Size: uint32(len(data))}
		return (&payload{b.res.conn, &m, &m.Data}).addBytes(data, nil)
	})
}

// Read fills dst with the bytes from offset onwards. Like Sync, it reports an earlier
// call's error.
func (b *Buffer) Read(offset int, dst []byte) error {
	b = b.orPlaceholder()
	if err := b.checkRange(offset, len(dst)); err != nil {
		return err
	}
	c := b.res.conn
	return c.firstError(b.res.insist(func() error {
		return c.downloadBytes(dst, func(at int, into wire.Span) wire.Message {
			return &wire.ReadBuffer{Handle: b.res.handle, Offset: uint32(offset + at), Into: into}
		})
	}))
}

// Clone returns an independent copy, which takes no memory until one of the two
// is changed.
func (b *Buffer) Clone() (*Buffer, error) {
	b = b.orPlaceholder()
	res, err := b.res.clone()
	if err != nil {
		return nil, err
	}
	return &Buffer{res, b.size}, nil
}

// Release gives the buffer up. Releasing it again does nothing.
func (b *Buffer) Release() { b.orPlaceholder().res.release() }

// BufferRange is a part of a buffer.
type BufferRange struct {
	Buffer       *Buffer
	Offset, Size int // a Size of 0 is all the rest
}

// All returns the whole of b.
func (b *Buffer) All() BufferRange { return BufferRange{Buffer: b} }
