package client

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// backing is the file of an array that is not on the GPU. Conn.mu guards it.
type backing struct {
	file     *os.File
	offset   int64
	mem      shm.Memory // if it is host memory
	lent     bool       // the application may have a slice of that
	transfer *pending   // the last, which may be under way
	filling  *pending   // the last that writes to it
	written  uint64     // the request of the last other operation that does, as in slot.touched
}

// interrupted reports whether a server that had carried out all requests up to one may have
// been writing to b when it went.
func (b *backing) interrupted(settled uint64) bool {
	if b.filling != nil {
		if _, cut := errors.AsType[*interruption](b.filling.wait()); cut {
			return true
		}
	}
	return b.written > settled
}

func errBacked() error {
	return wire.Errorf(ErrInvalid, "the array is in a file or in host memory, and this needs it on the GPU: copy it there")
}

// NewFileArray makes an array that is the bytes of a regular file from an offset on, and
// takes no memory on the GPU. Expressions, reductions and chunked kernels stream it through
// a small buffer there, so it may be far larger than the GPU is. To be written, f must be
// open for that. It can be closed afterwards.
func NewFileArray[T Number](c *Conn, f *os.File, offset int64, dims Dims) (*Array[T], error) {
	if f == nil {
		return nil, errNilArgument("file")
	}
	fd, err := unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, &os.PathError{Op: "dup", Path: f.Name(), Err: err}
	}
	return newBacked[T](c, &backing{file: os.NewFile(uintptr(fd), f.Name()), offset: offset}, dims)
}

// NewHostArray is NewFileArray for zeros in memory that this process shares with the
// server: see [Array.Host].
func NewHostArray[T Number](c *Conn, dims Dims) (*Array[T], error) {
	if err := dims.check(); err != nil {
		return nil, err
	}
	mem, fd, err := shm.Create("gpusrv-array", max(dims.Len()*int(TypeOf[T]().Bytes()), 1))
	if err != nil {
		return nil, err
	}
	return newBacked[T](c, &backing{file: os.NewFile(uintptr(fd), "host memory"), mem: mem}, dims)
}

func newBacked[T Number](c *Conn, b *backing, dims Dims) (*Array[T], error) {
	a := &array{elem: TypeOf[T](), dims: slices.Clone(dims), backing: b}
	made, err := makeArray[T](c, a, false, func(h wire.Handle) error {
		if info, err := b.file.Stat(); err != nil || !info.Mode().IsRegular() || b.offset < 0 {
			return wire.Errorf(ErrFile, "%s is not a regular file, or the offset is negative", b.file.Name())
		} else if info.Size()-b.offset < a.bytes() {
			return wire.Errorf(ErrFile, "%s has %d bytes, and %v of %v take %d from %d", b.file.Name(), info.Size(), dims, a.elem, a.bytes(), b.offset)
		}
		m := wire.CreateArray{Handle: h, Elem: a.elem, Len: int64(dims.Len()), Offset: b.offset}
		request := func(wire.Handle) error { return c.send(&m, int(b.file.Fd())) }
		err := request(h)
		if err == nil {
			c.backings[h], c.version(h).reload = b, plain(request)
		}
		return err
	})
	if err != nil {
		b.mem.Unmap()
		_ = b.file.Close() // nothing has been written
	}
	return made, err
}

// Host returns the elements of an array from NewHostArray, or nil for any other. The slice
// must not be used while an operation or a transfer uses the array, or after Release.
func (a *Array[T]) Host() []T {
	a = a.orPlaceholder()
	a.res.conn.mu.Lock()
	defer a.res.conn.mu.Unlock()
	if a.backing == nil || a.backing.mem == nil || a.res.released {
		return nil
	}
	a.backing.lent = true
	return shm.View[T](a.backing.mem)[:a.dims.Len():a.dims.Len()]
}

// takeBack says that the slice from Host is no longer in use, so that Close may unmap it. If Close
// has come meanwhile, takeBack unmaps it.
func (a *array) takeBack() {
	c := a.res.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	a.backing.lent = false
	if c.backings[a.res.handle] != a.backing {
		a.backing.unmap()
	}
}

// endBacking lets go of h's file, if it has one. Memory that the application may still be
// using stays mapped until it releases the array. The caller holds mu.
func (c *Conn) endBacking(h wire.Handle) {
	if b := c.backings[h]; b != nil {
		delete(c.backings, h)
		_ = b.file.Close() // its writes have been checked
		if !b.lent {
			b.unmap()
		}
	}
}

func (b *backing) unmap() {
	b.mem.Unmap()
	b.mem = nil
}

// settle waits until the server is done with a's file. The caller holds mu.
func (a *array) settle() error {
	if t := a.backing.transfer; t != nil {
		_ = t.wait() // its Transfer reports that
	}
	return a.res.conn.ask(&wire.Sync{}, nil).wait()
}

func (b *backing) read(dst []byte, at int64) error {
	_, err := b.file.ReadAt(dst, b.offset+at)
	if errors.Is(err, io.EOF) {
		return b.errShrunk(b.offset + at + int64(len(dst)))
	}
	return fileError(err)
}

// write does not make a file that has shrunk grow again, which would hide the loss.
func (b *backing) write(data []byte, at int64) error {
	info, err := b.file.Stat()
	if end := b.offset + at + int64(len(data)); err == nil && info.Size() < end {
		return b.errShrunk(end)
	} else if err == nil {
		_, err = b.file.WriteAt(data, b.offset+at)
	}
	return fileError(err)
}

func (b *backing) errShrunk(end int64) error {
	return wire.Errorf(ErrFile, "%s has shrunk: it ends before byte %d", b.file.Name(), end)
}

func fileError(err error) error {
	if err == nil {
		return nil
	}
	return wire.Errorf(ErrFile, "%v", err)
}

// Transfer is a copy that is under way.
type Transfer struct {
	conn  *Conn
	parts []*pending
}

// Wait returns when the copy is complete, with its error. It may be called again, or never.
func (t *Transfer) Wait() error {
	t = t.orPlaceholder()
	return t.conn.once(func() (err error) {
		for _, p := range t.parts {
			err = cmp.Or(err, p.wait())
		}
		return err
	})
}

// CopyFrom starts replacing count elements of a, from the index to, with those of src from
// the index from. They are two arrays, and either may be anywhere. Later operations see the
// result, and those that use neither array's file run while the copy does. Arrays that overlap in a
// file are copied as by memmove.
func (a *Array[T]) CopyFrom(to int, src *Array[T], from, count int) (*Transfer, error) {
	a = a.orPlaceholder()
	if src == nil {
		return nil, errNilArray()
	}
	c, t := a.res.conn, &Transfer{conn: a.res.conn}
	if err := a.res.use(func() error {
		for _, err := range [...]error{src.res.usable(c), a.checkRun(to, count), src.checkRun(from, count)} {
			if err != nil {
				return err
			}
		}
		if count > 0 {
			c.changed(a.res.handle)
		}
		done := c.ask(&wire.CopyArray{Dst: a.res.handle, To: int64(to), Src: src.res.handle, From: int64(from), Count: int64(count)}, nil)
		for _, b := range [...]*backing{a.backing, src.backing} {
			if b != nil { // a transfer waits for the one before it with the same file
				b.transfer = done
			}
		}
		if a.backing != nil && count > 0 {
			a.backing.filling = done
		}
		t.parts = append(t.parts, done)
		return nil
	}); err != nil {
		return nil, err
	}
	return t, nil
}

func errNilArray() error { return wire.Errorf(ErrHandle, "the array is nil") }
