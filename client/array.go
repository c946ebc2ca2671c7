package client

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpusrv/gpusrv/client/internal/handle"
	"github.com/gpusrv/gpusrv/client/internal/transport"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Number is the set of types that the elements of an [Array] can have.
type Number interface {
	float32 | float64 | complex64 | complex128 | int32 | uint32 | uint8
}

// Elem names a type of an array's elements, at run time.
type Elem = protocol.Elem

// These are the element types, one for each [Number].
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

// Len returns the number of elements.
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
// Elements are packed in row-major order, as in C and in NumPy by default: the last index varies fastest. There are no
// strides and no views. On the GPU an array lies in chunks of 16 MiB. Equal chunks that applications supply are stored
// once, and a change to a shared one copies it, so no other holder ever sees a change.
//
// Operations do not wait, unless they return a value. An error that the client can detect is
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
	return newArray[T](c, dims, opts, readerOf(shm.Bytes(data)))
}

// readerOf returns a function that copies the next part of data at each call.
func readerOf(data []byte) func([]byte) {
	return func(dst []byte) { data = data[copy(dst, data):] }
}

// newArray has fill, unless that is nil, give the bytes in order, a part at a time.
func newArray[T Number](c *Conn, dims Dims, opts ArrayOptions, fill func([]byte)) (*Array[T], error) {
	a, n := &array{elem: TypeOf[T](), dims: slices.Clone(dims)}, dims.Len()
	return makeArray[T](c, a, opts.Private, func(h wire.Handle) error {
		if fill == nil {
			c.handles.SetRecipe(h, zerosMaker(c, a.elem, n, opts.Private))
		}
		return sendArray(c, h, a.elem, n, opts.Private, fill)
	})
}

func zerosMaker(c *Conn, elem Elem, n int, private bool) handle.Maker {
	return handle.Simple(func(h wire.Handle) error { return sendArray(c, h, elem, n, private, nil) })
}

func sendArray(c *Conn, h wire.Handle, elem Elem, n int, private bool, fill func([]byte)) error {
	err := c.out.Send(&wire.CreateArray{Handle: h, Elem: elem, Len: int64(n), Private: private, Pending: fill != nil})
	if fill == nil || err != nil {
		return err
	}
	return writeArray(c, wire.WriteArray{Handle: h, Fills: true, Private: private}, int64(n)*elem.Bytes(), fill)
}

// makeArray checks a's shape, and has request make it, under mu.
func makeArray[T Number](c *Conn, a *array, private bool, request func(wire.Handle) error) (_ *Array[T], err error) {
	err = a.dims.check()
	if err == nil && a.backing == nil {
		err = wire.CheckLimit("elements in an array on the device", int64(a.dims.Len()), wire.MaxElements)
	}
	if err == nil {
		a.res, err = createResource(c, wire.KindArray, private, request)
	}
	return unlessError(&Array[T]{a}, err)
}

// changed starts a new version of a, which the next request writes. The caller holds mu.
func (a *array) changed() {
	a.res.changed()
	if a.backing != nil {
		a.backing.written = a.res.conn.out.NextSeq()
	}
}

func (a *array) bytes() int64 { return int64(a.dims.Len()) * a.elem.Bytes() }

// writeArray sends a request like m for each chunk that some bytes lie in.
func writeArray(c *Conn, like wire.WriteArray, size int64, fill func([]byte)) error {
	for end := like.Offset + size; like.Offset < end; like.Offset += int64(like.Size) {
		like.Size = uint32(min(end-like.Offset, wire.ChunkBytes-like.Offset%wire.ChunkBytes))
		like.Rest = end - like.Offset - int64(like.Size)
		m := like
		like.Follows = true
		p := c.out.Payload(&m, &m.Data)
		for left := int(m.Size); left > 0; left -= transport.ChunkBytes {
			if err := p.Add(min(left, transport.ChunkBytes), fill); err != nil {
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

// Len returns the number of elements.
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
		return writeArray(a.res.conn, wire.WriteArray{Handle: a.res.handle, Offset: at}, int64(len(rest)), readerOf(rest))
	})
}

// writeFile writes through the client's own descriptor, and tells the server the outcome.
func (a *array) writeFile(data []byte, at int64) error {
	outcome := wire.AccessFile{Handle: a.res.handle, Offset: at, Size: int64(len(data)), Access: wire.HasWritten}
	err := a.backing.write(data, at)
	if err != nil {
		outcome.Access = wire.WriteFailed
	}
	return cmp.Or(err, a.res.conn.out.Send(&outcome))
}

// Read fills dst with the elements from offset onwards. Like Sync, it reports an earlier call's error.
func (a *Array[T]) Read(offset int, dst []T) error {
	a = a.orPlaceholder()
	c, into, at := a.res.conn, shm.Bytes(dst), int64(offset)*a.elem.Bytes()
	return c.firstError(a.access(offset, len(dst), wire.WillRead, func() error { return a.backing.read(into, at) }, func() error {
		return c.out.DownloadBytes(into, func(from int, span wire.Span) wire.Message {
			return &wire.ReadArray{Handle: a.res.handle, Offset: at + int64(from), Into: span}
		})
	}))
}

// access calls inFile or onDevice under mu, for some elements of a. Before inFile it waits until the server
// has done all that it was asked to do with the file.
func (a *array) access(offset, count int, access wire.FileAccess, inFile, onDevice func() error) error {
	return a.res.useWithRetry(func() error {
		if err := a.checkRun(offset, count); err != nil {
			return err
		}
		if a.backing == nil {
			return onDevice()
		}
		each := a.elem.Bytes()
		if err := a.res.conn.out.Send(&wire.AccessFile{Handle: a.res.handle, Offset: int64(offset) * each, Size: int64(count) * each, Access: access}); err != nil {
			return err
		}
		if err := a.awaitFile(); err != nil {
			return err
		}
		return inFile()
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

// Clone returns an independent copy of an array on the GPU, which takes no memory until one of the two is changed.
func (a *Array[T]) Clone() (*Array[T], error) {
	a = a.orPlaceholder()
	clone, err := a.clone()
	return unlessError(&Array[T]{clone}, err)
}

func (a *array) clone() (*array, error) {
	if a.backing != nil {
		return nil, errNotOnGPU()
	}
	clone, err := &array{elem: a.elem, dims: a.shape()}, error(nil)
	clone.res, err = a.res.clone()
	return clone, err
}

// Release frees the array. Releasing it again does nothing.
func (a *Array[T]) Release() {
	a = a.orPlaceholder()
	a.res.conn.mu.Lock()
	defer a.res.conn.mu.Unlock()
	a.res.releaseLocked()
	if a.backing != nil {
		a.backing.unmap()
	}
}

// SetReload says how to get the elements of an array on the GPU again, should the server be lost. The
// function returns all of them, in row-major order. [Texture.SetReload] has its rules.
func (a *Array[T]) SetReload(reload func() ([]T, error)) error {
	a = a.orPlaceholder()
	if a.backing != nil {
		return errNotOnGPU()
	}
	c, n, private := a.res.conn, a.Len(), a.res.private
	return a.res.setReload(reload != nil, func() (func(wire.Handle) error, error) {
		data, err := reload()
		err = cmp.Or(err, checkReloaded("elements", len(data), n))
		return func(h wire.Handle) error { return sendArray(c, h, TypeOf[T](), n, private, readerOf(shm.Bytes(data))) }, err
	})
}

// Lost returns why a recovery has lost the array, or nil: see [Texture.Lost].
func (a *Array[T]) Lost() error { return a.orPlaceholder().res.lost() }

// SetLabel names the array in statistics: see [Texture.SetLabel].
func (a *Array[T]) SetLabel(label string) error { return a.orPlaceholder().res.setLabel(label) }

func (a *Array[T]) orPlaceholder() *Array[T] {
	if a == nil || a.array == nil {
		return &Array[T]{&array{res: nilResource("array"), elem: TypeOf[T](), dims: Dims{0}}}
	}
	return a
}

func (a *array) untyped() *array { return a }
