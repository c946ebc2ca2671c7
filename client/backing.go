package client

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/client/internal/handle"
	"github.com/gpusrv/gpusrv/client/internal/recovery"
	"github.com/gpusrv/gpusrv/client/internal/transport"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// backing is the file of an array that is not on the GPU. Conn.mu guards it.
type backing struct {
	handle    wire.Handle // 0 once it is detached
	file      *os.File
	offset    int64
	mem       shm.Memory         // if it is host memory
	hostInUse bool               // the application may have a slice of that
	transfer  *transport.Pending // the last copy to or from the file, which may be under way
	lastWrite *transport.Pending // the last copy to the file
	written   uint64             // the number of the last other request that writes the file, as in handle.Slot.ChangedAt
}

// Recover loses the array if the old server may have been writing to its file.
func (b *backing) Recover(r *recovery.Restorer) {
	if b.written > r.Settled || b.lastWrite != nil && transport.AsInterruption(b.lastWrite.Wait()) != nil {
		r.Lose(b.handle, fmt.Errorf("%w while it was writing to %s", r.Cause, b.file.Name()))
	}
}

func errNotOnGPU() error {
	return wire.Errorf(ErrInvalid, "the array is in a file or in host memory, and this needs it on the GPU: copy it there")
}

// NewFileArray makes an array that is the bytes of a regular file from an offset on, and takes no memory on the GPU.
// Expressions, reductions and chunked kernels stream it through a small buffer there, so it may be far larger than the
// GPU is. To be written, f must be open for that. It can be closed afterwards.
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

// NewHostArray makes an array of zeros in memory that this process shares with the server: see [Array.Host].
// In other ways it is like an array from [NewFileArray].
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
		request := func(wire.Handle) error { return c.out.Send(&m, int(b.file.Fd())) }
		err := request(h)
		if err == nil {
			b.handle, c.handles.Version(h).Reload = h, handle.Simple(request)
			c.handles.Attach(h, b)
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
	a.backing.hostInUse = true
	return shm.View[T](a.backing.mem)[:a.dims.Len():a.dims.Len()]
}

// endHostUse says that the slice from Host is no longer in use, so that Close may unmap it. If Close has been
// called meanwhile, endHostUse unmaps it.
func (a *array) endHostUse() {
	c := a.res.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	a.backing.hostInUse = false
	if a.backing.handle == 0 {
		a.backing.unmap()
	}
}

// Detach closes the file. Memory that the application may still be using stays mapped until it releases the array.
func (b *backing) Detach() {
	b.handle = 0
	_ = b.file.Close() // Its writes have been checked.
	if !b.hostInUse {
		b.unmap()
	}
}

func (b *backing) unmap() {
	b.mem.Unmap()
	b.mem = nil
}

// awaitFile waits until the server is done with a's file. The caller holds mu.
func (a *array) awaitFile() error {
	if t := a.backing.transfer; t != nil {
		_ = t.Wait() // Its Transfer reports the error.
	}
	return a.res.conn.out.Sync()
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
	parts []*transport.Pending
}

// Wait returns when the copy is complete, with its error. It may be called again, or never.
func (t *Transfer) Wait() error {
	if orZero(t).conn == nil {
		return errNilHandle("transfer")
	}
	return t.conn.attempt(1, func() (err error) {
		for _, p := range t.parts {
			err = cmp.Or(err, p.Wait())
		}
		return err
	})
}

// CopyFrom starts replacing count elements of a, from the index to, with those of src from the index from. They are two
// arrays, and either may be anywhere. Later operations see the result, and those that use neither array's file run
// while the copy does. Arrays that overlap in a file are copied as by memmove.
func (a *Array[T]) CopyFrom(to int, src *Array[T], from, count int) (*Transfer, error) {
	a = a.orPlaceholder()
	if src.untyped() == nil {
		return nil, errNilHandle("array")
	}
	c, t := a.res.conn, &Transfer{conn: a.res.conn}
	err := a.res.use(func() error {
		for _, err := range [...]error{src.res.checkUsable(c), a.checkRun(to, count), src.checkRun(from, count)} {
			if err != nil {
				return err
			}
		}
		if count > 0 {
			a.res.changed()
		}
		done := c.out.Ask(&wire.CopyArray{Dst: a.res.handle, To: int64(to), Src: src.res.handle, From: int64(from), Count: int64(count)}, nil)
		for _, b := range [...]*backing{a.backing, src.backing} {
			if b != nil { // a transfer waits for the one before it with the same file
				b.transfer = done
			}
		}
		if a.backing != nil && count > 0 {
			a.backing.lastWrite = done
		}
		t.parts = append(t.parts, done)
		return nil
	})
	return unlessError(t, err)
}

// markUnfinished makes a recovery lose the arrays in files that a failed request was writing. Their
// bytes outlast the server, and the next one would not know that they are half changed.
func markUnfinished(c *Conn, request uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, state := range c.handles.Attachments() {
		if b, ok := state.(*backing); ok && b.written == request {
			b.written = math.MaxUint64
		}
	}
}
