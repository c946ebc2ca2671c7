package client

import (
	"cmp"

	"github.com/gpusrv/gpusrv/client/internal/handle"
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
	return newBuffer(c, len(data), data, nil, opts)
}

// NewEmptyBuffer makes a buffer of zeros.
func (c *Conn) NewEmptyBuffer(size int, opts BufferOptions) (*Buffer, error) {
	return newBuffer(c, size, nil, nil, opts)
}

func newBuffer(c *Conn, size int, a, b []byte, opts BufferOptions) (*Buffer, error) {
	if size <= 0 {
		return nil, wire.Errorf(ErrInvalid, "a buffer cannot have %d bytes", size)
	}
	if err := wire.CheckLimit("buffer bytes", int64(size), wire.MaxBufferBytes); err != nil {
		return nil, err
	}
	res, err := createResource(c, wire.KindBuffer, opts.Private, func(h wire.Handle) error {
		if len(a)+len(b) == 0 {
			c.handles.SetRecipe(h, handle.Simple(func(h wire.Handle) error { return sendBuffer(c, h, size, nil, nil, opts.Private) }))
		}
		return sendBuffer(c, h, size, a, b, opts.Private)
	})
	return unlessError(&Buffer{res, size}, err)
}

func sendBuffer(c *Conn, h wire.Handle, size int, a, b []byte, private bool) error {
	m := wire.CreateBuffer{Handle: h, Size: uint32(size), Zero: len(a)+len(b) == 0, Private: private}
	if m.Zero {
		return c.out.Send(&m)
	}
	return c.out.SendBytes(&m, &m.Data, a, b)
}

// Size returns the number of bytes.
func (b *Buffer) Size() int { return orZero(b).size }

func (b *Buffer) checkRange(offset, size int) error {
	if offset < 0 || size < 0 || offset > b.size || size > b.size-offset {
		return wire.Errorf(ErrInvalid, "%d bytes from %d do not fit in a buffer of %d", size, offset, b.size)
	}
	return nil
}

// Write replaces the bytes from offset onwards.
func (b *Buffer) Write(offset int, data []byte) error {
	b = orZero(b)
	if err := b.checkRange(offset, len(data)); err != nil {
		return err
	}
	return b.resource().useForWrite(func() error {
		m := wire.WriteBuffer{Handle: b.res.handle, Offset: uint32(offset), Size: uint32(len(data))}
		return b.res.conn.out.SendBytes(&m, &m.Data, data, nil)
	})
}

// Read fills dst with the bytes from offset onwards. Like Sync, it reports an earlier call's error.
func (b *Buffer) Read(offset int, dst []byte) error {
	b = orZero(b)
	if err := b.checkRange(offset, len(dst)); err != nil {
		return err
	}
	res := b.resource()
	c := res.conn
	return c.firstError(res.useWithRetry(func() error {
		return c.out.DownloadBytes(dst, func(at int, into wire.Span) wire.Message {
			return &wire.ReadBuffer{Handle: b.res.handle, Offset: uint32(offset + at), Into: into}
		})
	}))
}

// Clone returns an independent copy, which takes no memory until one of the two is changed.
func (b *Buffer) Clone() (*Buffer, error) {
	res, err := b.resource().clone()
	return unlessError(&Buffer{res, b.Size()}, err)
}

// Release frees the buffer. Releasing it again does nothing.
func (b *Buffer) Release() { b.resource().release() }

// BufferRange is a part of a buffer.
type BufferRange struct {
	Buffer       *Buffer
	Offset, Size int // a Size of 0 is all the rest
}

// All returns the whole of b.
func (b *Buffer) All() BufferRange { return BufferRange{Buffer: b} }

// SetReload says how to get the buffer's bytes again, should the server be lost. The function returns all
// of them. [Texture.SetReload] has its rules.
func (b *Buffer) SetReload(reload func() ([]byte, error)) error {
	res := b.resource()
	c, size, private := res.conn, b.Size(), res.private
	return res.setReload(reload != nil, func() (func(wire.Handle) error, error) {
		data, err := reload()
		err = cmp.Or(err, checkReloaded("bytes", len(data), size))
		return func(h wire.Handle) error { return sendBuffer(c, h, size, data, nil, private) }, err
	})
}

// Lost returns why a recovery has lost the buffer, or nil: see [Texture.Lost].
func (b *Buffer) Lost() error { return b.resource().lost() }

// SetLabel names the buffer in statistics: see [Texture.SetLabel].
func (b *Buffer) SetLabel(label string) error { return b.resource().setLabel(label) }

func (b *Buffer) resource() *resource { return orZero(b).res.orPlaceholder("buffer") }
