package client

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Number is the types that the elements of an [Array] can have.
type Number interface {
	float32 | float64 | complex64 | complex128 | int32 | uint32 | uint8
}

// Elem names a type of an array's elements, at run time.
type Elem = protocol.Elem

// The element types, one for each [Number].
const (
	ElemFloat32    = protocol.ElemFloat32
	ElemFloat64    = protocol.ElemFloat64
	ElemComplex64  = protocol.ElemComplex64
	ElemComplex128 = protocol.ElemComplex128
	ElemInt32      = protocol.ElemInt32
	ElemUint32     = protocol.ElemUint32
	ElemUint8      = protocol.ElemUint8
)

// TypeOf returns the [Elem] that names T.
func TypeOf[T Number]() Elem {
	var zero T
	switch any(zero).(type) {
	case float32:
		return protocol.ElemFloat32
	case float64:
		return protocol.ElemFloat64
	case complex64:
		return protocol.ElemComplex64
	case complex128:
		return protocol.ElemComplex128
	case int32:
		return protocol.ElemInt32
	case uint32:
		return protocol.ElemUint32
	}
	return protocol.ElemUint8
}

// Dims are the lengths of up to four dimensions. With none, an array has one element.
type Dims []int

// Len is the number of elements.
func (d Dims) Len() int {
	n := 1
	for _, length := range d {
		n *= length
	}
	return n
}

// String returns the lengths in brackets, such as "[2 3]".
func (d Dims) String() string { return fmt.Sprint([]int(d)) }

func (d Dims) check() error {
	if err := wire.CheckLimit("dimensions", int64(len(d)), wire.MaxDims); err != nil {
		return err
	}
	n := 1.0
	for _, length := range d {
		n *= float64(max(length, 1))
		if length < 0 {
			return wire.Errorf(ErrInvalid, "an array cannot have the shape %v", d)
		}
	}
	return wire.CheckLimit("elements", int64(min(n, 1<<62)), wire.MaxBackedElements)
}

func (d Dims) checkAxis(axis int) error {
	if axis < 0 || axis >= len(d) {
		return wire.Errorf(ErrInvalid, "the shape %v has no axis %d", d, axis)
	}
	return nil
}

// around returns the elements before, along and after an axis.
func (d Dims) around(axis int) [3]int64 {
	return [3]int64{int64(d[:axis].Len()), int64(d[axis]), int64(d[axis+1:].Len())}
}

// Array is numbers on the GPU, in a file, or in host memory.
//
// Elements are packed in row-major order, as in C and in NumPy by default: the last index
// varies fastest. There are no strides and no views. On the GPU an array lies in chunks of 16
// MiB. Equal chunks that applications supply are stored once, and a change to a shared one
// copies it, so no other holder ever sees a change.
//
// Operations do not wait, unless they return a value. A mistake that the client can see is
// returned at once, and any other by the next call that waits: see [Conn.Sync].
//
// An operation that is cancelled or fails after it has begun to change an array leaves the elements
// that it was to write lost. Reading them gives ErrLost, with the cause, until Write, CopyFrom, Fill
// or an Assign that does not use the array has replaced them.
type Array[T Number] struct{ *array }

// array is what does not depend on the type.
type array struct {
	res     *resource
	elem    Elem
	dims    Dims     // conn.mu guards it; the slice is replaced, never changed
	backing *backing // or nil
}

// ArrayOptions say how an array is kept.
type ArrayOptions struct {
	_ struct{}

	Private bool // it is never shared or cached, nor is what is computed from it
}

// NewArray makes an array of zeros on the GPU.
func NewArray[T Number](c *Conn, dims Dims, opts ArrayOptions) (*Array[T], error) {
	return newArray[T](c, dims, opts, nil)
}

// NewArrayOf makes an array of data on the GPU. Nil dims are one dimension.
func NewArrayOf[T Number](c *Conn, dims Dims, data []T, opts ArrayOptions) (*Array[T], error) {
	if dims == nil {
		dims = Dims{len(data)}
	}
	if dims.check() == nil && dims.Len() != len(data) {
		return nil, wire.Errorf(ErrInvalid, "the shape %v has %d elements, and the data %d", dims, dims.Len(), len(data))
	}
	return newArray[T](c, dims, opts, pour(shm.Bytes(data)))
}

// pour returns a function that gives data in order, a part at a time.
func pour(data []byte) func([]byte) {
	return func(dst []byte) { data = data[copy(dst, data):] }
}

// newArray has fill, unless that is nil, give the bytes in order, a part at a time.
func newArray[T Number](c *Conn, dims Dims, opts ArrayOptions, fill func([]byte)) (*Array[T], error) {
	a, n := &array{elem: TypeOf[T](), dims: slices.Clone(dims)}, dims.Len()
	return makeArray[T](c, a, opts.Private, func(h wire.Handle) error {
		if fill == nil {
			c.remember(h, c.zeros(a.elem, n, opts.Private))
		}
		return c.sendArray(h, a.elem, n, opts.Private, fill)
	})
}

func (c *Conn) zeros(elem Elem, n int, private bool) maker {
	return plain(func(h wire.Handle) error { return c.sendArray(h, elem, n, private, nil) })
}

func (c *Conn) sendArray(h wire.Handle, elem Elem, n int, private bool, fill func([]byte)) error {
	err := c.send(&wire.CreateArray{Handle: h, Elem: elem, Len: int64(n), Private: private, Pending: fill != nil})
	if fill == nil || err != nil {
		return err
	}
	return c.writeArray(wire.WriteArray{Handle: h, Fills: true, Private: private}, int64(n)*elem.Bytes(), fill)
}

// makeArray checks a's shape, and has request make it, under mu.
func makeArray[T Number](c *Conn, a *array, private bool, request func(wire.Handle) error) (_ *Array[T], err error) {
	err = a.dims.check()
	if err == nil && a.backing == nil {
		err = wire.CheckLimit("elements in an array on the device", int64(a.dims.Len()), wire.MaxElements)
	}
	if err == nil {
		a.res, err = c.create(wire.KindArray, request)
	}
	if err != nil {
		return nil, err
	}
	a.res.private = private
	return &Array[T]{a}, nil
}

// changed is Conn.changed, for a request that has the server write a. The caller holds mu.
func (a *array) changed() {
	a.res.conn.changed(a.res.handle)
	if a.backing != nil {
		a.backing.written = a.res.conn.seq + 1
	}
}

func (a *array) bytes() int64 { return int64(a.dims.Len()) * a.elem.Bytes() }

// writeArray sends a request like m for each chunk that some bytes lie in.
func (c *Conn) writeArray(like wire.WriteArray, size int64, fill func([]byte)) error {
	for end := like.Offset + size; like.Offset < end; like.Offset += int64(like.Size) {
		like.Size = uint32(min(end-like.Offset, wire.ChunkBytes-like.Offset%wire.ChunkBytes))
		like.Rest = end - like.Offset - int64(like.Size)
		m := like
		like.Follows = true
		p := payload{c, &m, &m.Data}
		for left := int(m.Size); left > 0; left -= chunkBytes {
			if err := p.add(min(left, chunkBytes), fill); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *array) shape() Dims {
	a.res.conn.mu.Lock()
	defer a.res.conn.mu.Unlock()
	return a.dims
}

// Dims returns the shape, which is never nil.
func (a *Array[T]) Dims() Dims { return append(Dims{}, a.orPlaceholder().shape()...) }

// Len is the number of elements.
func (a *Array[T]) Len() int { return a.orPlaceholder().shape().Len() }

func (a *array) checkRun(offset, count int) error {
	if n := a.dims.Len(); offset < 0 || count < 0 || offset > n || count > n-offset {
		return wire.Errorf(ErrInvalid, "%d elements from %d do not fit in an array of %d", count, offset, n)
	}
	return nil
}

// Write replaces the elements from offset onwards, counted in row-major order.
func (a *Array[T]) Write(offset int, data []T) error {
	a = a.orPlaceholder()
	rest, at := shm.Bytes(data), int64(offset)*a.elem.Bytes()
	return a.access(offset, len(data), wire.WillWrite, func() error { return a.writeFile(rest, at) }, func() error {
		a.changed()
		return a.res.conn.writeArray(wire.WriteArray{Handle: a.res.handle, Offset: at}, int64(len(rest)), pour(rest))
	})
}

// writeFile writes through the client's own descriptor, and tells the server the outcome.
func (a *array) writeFile(data []byte, at int64) error {
	outcome := wire.AccessFile{Handle: a.res.handle, Offset: at, Size: int64(len(data)), Access: wire.HasWritten}
	err := a.backing.write(data, at)
	if err != nil {
		outcome.Access = wire.WriteFailed
	}
	return cmp.Or(err, a.res.conn.send(&outcome))
}

// Read fills dst with the elements from offset onwards. Like Sync, it reports an earlier
// call's error.
func (a *Array[T]) Read(offset int, dst []T) error {
	a = a.orPlaceholder()
	c, into, at := a.res.conn, shm.Bytes(dst), int64(offset)*a.elem.Bytes()
	return c.firstError(a.access(offset, len(dst), wire.WillRead, func() error { return a.backing.read(into, at) }, func() error { return c.readArray(a.res.handle, at, into) }))
}

// access runs one of two ways to some elements, under mu. The way through a file waits for
// all that the server has been asked to do with it.
func (a *array) access(offset, count int, access wire.FileAccess, inFile, onDevice func() error) error {
	return a.res.insist(func() error {
		if err := a.checkRun(offset, count); err != nil {
			return err
		}
		if a.backing == nil {
			return onDevice()
		}
		each := a.elem.Bytes()
		if err := a.res.conn.send(&wire.AccessFile{Handle: a.res.handle, Offset: int64(offset) * each, Size: int64(count) * each, Access: access}); err != nil {
			return err
		}
		if err := a.settle(); err != nil {
			return err
		}
		return inFile()
	})
}

func (c *Conn) readArray(h wire.Handle, offset int64, dst []byte) error {
	return c.downloadBytes(dst, func(at int, into wire.Span) wire.Message {
		return &wire.ReadArray{Handle: h, Offset: offset + int64(at), Into: into}
	})
}

// Values returns all elements.
func (a *Array[T]) Values() ([]T, error) {
	values, err := allocate[T](a.Len())
	if err == nil {
		err = a.Read(0, values)
	}
	if err != nil {
		return nil, err
	}
	return values, nil
}

// Clone returns an independent copy of an array on the GPU, which takes no memory until one
// of the two is changed.
func (a *Array[T]) Clone() (*Array[T], error) {
	a = a.orPlaceholder()
	clone, err := a.clone()
	if err != nil {
		return nil, err
	}
	return &Array[T]{clone}, nil
}

func (a *array) clone() (*array, error) {
	if a.backing != nil {
		return nil, errBacked()
	}
	clone, err := &array{elem: a.elem, dims: a.shape()}, error(nil)
	clone.res, err = a.res.clone()
	return clone, err
}

// Release gives the array up. Releasing it again does nothing.
func (a *Array[T]) Release() {
	a = a.orPlaceholder()
	a.res.conn.mu.Lock()
	defer a.res.conn.mu.Unlock()
	a.res.releaseLocked()
	if a.backing != nil {
		a.backing.unmap()
	}
}
