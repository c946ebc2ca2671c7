package npy

import (
	"encoding/binary"
	"errors"
	"os"
	"runtime"
	"runtime/debug"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Swap changes the byte order of whole elements. The parts of a complex one keep their places.
func Swap(data []byte, e protocol.Elem) {
	size := e.Bytes()
	if wire.IsComplex(e) {
		size /= 2
	}
	for ; size == 4 && len(data) >= 4; data = data[4:] {
		binary.LittleEndian.PutUint32(data, binary.BigEndian.Uint32(data))
	}
	for ; size == 8 && len(data) >= 8; data = data[8:] {
		binary.LittleEndian.PutUint64(data, binary.BigEndian.Uint64(data))
	}
}

// OrderMatters reports whether C and Fortran order differ for a shape.
func OrderMatters(dims []int) bool {
	long := 0
	for _, n := range dims {
		if n == 0 {
			return false
		} else if n > 1 {
			long++
		}
	}
	return long > 1
}

// Transposer gives the elements of a file with the last index varying fastest, where the file has the first doing so.
// It maps the file, since neighbours in one order are far apart in the other.
type Transposer struct {
	mapping []byte
	size    int    // of an element
	axes    []axis // the last first
	at      int    // the next element's place in mapping
}

type axis struct{ length, stride, index int }

// NewTransposer takes the Elem, Dims and Offset of h, which has elements. The file can be closed afterwards.
func NewTransposer(f *os.File, h Header) (*Transposer, error) {
	start := h.Offset - h.Offset%int64(os.Getpagesize())
	t := &Transposer{size: int(h.Elem.Bytes()), at: int(h.Offset - start)}
	stride := t.size
	for _, n := range h.Dims {
		t.axes = append([]axis{{length: n, stride: stride}}, t.axes...)
		stride *= n
	}
	var err error
	t.mapping, err = unix.Mmap(int(f.Fd()), start, t.at+stride, unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return nil, &os.PathError{Op: "mmap", Path: f.Name(), Err: err}
	}
	return t, nil
}

// Next fills dst with the next elements. A file that has shrunk gives an error.
func (t *Transposer) Next(dst []byte) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		type fault interface {
			runtime.Error
			Addr() uintptr
		}
		if cause := recover(); cause != nil {
			failure, _ := cause.(error)
			if _, ok := errors.AsType[fault](failure); !ok {
				panic(cause)
			}
			err = refuse("the file has shrunk, or cannot be read")
		}
	}()
	for row := &t.axes[0]; len(dst) >= t.size; {
		n := min(row.length-row.index, len(dst)/t.size)
		gather(dst[:n*t.size], t.mapping[t.at:], t.size, row.stride)
		dst = dst[n*t.size:]
		for i := range t.axes {
			a := &t.axes[i]
			a.index, t.at = a.index+n, t.at+n*a.stride
			if a.index < a.length {
				break
			}
			a.index, t.at, n = 0, t.at-a.length*a.stride, 1
		}
	}
	return nil
}

// gather has a loop for each size, since a call to copy costs more than an element does.
func gather(dst, src []byte, size, stride int) {
	switch size {
	case 1:
		for i := range dst {
			dst[i] = src[i*stride]
		}
	case 4:
		for i := range len(dst) / 4 {
			*(*[4]byte)(dst[4*i:]) = [4]byte(src[i*stride:])
		}
	case 8:
		for i := range len(dst) / 8 {
			*(*[8]byte)(dst[8*i:]) = [8]byte(src[i*stride:])
		}
	default:
		for i := range len(dst) / 16 {
			*(*[16]byte)(dst[16*i:]) = [16]byte(src[i*stride:])
		}
	}
}

// Close ends the mapping.
func (t *Transposer) Close() { _ = unix.Munmap(t.mapping) } // it fails only for what is not mapped
