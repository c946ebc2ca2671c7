package demo

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/big"
	"os"
	"syscall"
	"time"

	"github.com/gpusrv/gpusrv/client"
)

// Summed is the result of SumFile, and the time that it took.
type Summed struct {
	Elem  client.Elem
	Count int
	Sum   Total
	Time  time.Duration
}

// Total is a sum. One of its fields is in use, and the other is zero.
type Total struct {
	Whole big.Int    // of whole numbers
	Float complex128 // of any others; the imaginary part is 0 for a real type
}

// SumFile adds up a file's elements as they stream through the GPU: whole numbers exactly, and
// others in double precision. A .npy file has its own type, which must agree with elem unless that
// is nil. Any other is raw little-endian elements, of float32 if elem is nil.
func SumFile(ctx context.Context, c *client.Conn, path string, elem *client.Elem, progress client.Progress) (Summed, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe is refused, not waited for
	if err != nil {
		return Summed{}, err
	}
	defer f.Close()
	h, err := layoutOf(f, elem)
	if err != nil {
		return Summed{}, fmt.Errorf("%s: %w", path, err)
	}
	sum := map[client.Elem]func(context.Context, *client.Conn, *os.File, client.NPYHeader, client.Progress, *Total) error{
		client.TypeOf[float32](): sumAs[float32], client.TypeOf[float64](): sumAs[float64],
		client.TypeOf[complex64](): sumAs[complex64], client.TypeOf[complex128](): sumAs[complex128],
		client.TypeOf[int32](): sumAs[int32], client.TypeOf[uint32](): sumAs[uint32], client.TypeOf[uint8](): sumAs[uint8],
	}[h.Elem]
	done, start := Summed{Elem: h.Elem, Count: h.Dims.Len()}, time.Now()
	err = sum(ctx, c, f, h, progress, &done.Sum)
	done.Time = time.Since(start)
	return done, err
}

// layoutOf returns the header of a .npy file, or an equivalent header for a raw file.
func layoutOf(f *os.File, elem *client.Elem) (h client.NPYHeader, err error) {
	const magic = "\x93NUMPY"
	info, err := f.Stat()
	if err != nil {
		return h, err
	} else if !info.Mode().IsRegular() {
		return h, errors.New("it is not a regular file")
	}
	var start [len(magic)]byte
	if _, err := f.ReadAt(start[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return h, err
	}
	if string(start[:]) != magic {
		h.Elem = client.TypeOf[float32]()
		if elem != nil {
			h.Elem = *elem
		}
		h.Dims = client.Dims{int(info.Size() / h.Elem.Bytes())}
		if info.Size()%h.Elem.Bytes() != 0 {
			err = fmt.Errorf("its %d bytes are not a multiple of the %d that a %v takes", info.Size(), h.Elem.Bytes(), h.Elem)
		}
		return h, err
	}
	h, err = client.ReadNPYHeader(f)
	switch need := int64(h.Dims.Len()) * h.Elem.Bytes(); {
	case err != nil:
	case elem != nil && *elem != h.Elem:
		err = fmt.Errorf("it is a .npy file of %v, not of %v", h.Elem, *elem)
	case info.Size()-h.Offset < need:
		err = fmt.Errorf("it is truncated: %v of %v take %d bytes, and it has %d", h.Dims, h.Elem, need, info.Size()-h.Offset)
	}
	return h, err
}

// sumAs sums the file as elements of T. It ignores Fortran order, which does not affect a sum.
func sumAs[T client.Number](ctx context.Context, c *client.Conn, f *os.File, h client.NPYHeader, progress client.Progress, total *Total) error {
	if h.BigEndian {
		return sumBigEndian[T](ctx, c, io.NewSectionReader(f, h.Offset, int64(h.Dims.Len())*h.Elem.Bytes()), h.Dims.Len(), progress, total)
	}
	a, err := client.NewFileArray[T](c, f, h.Offset, h.Dims)
	if err != nil {
		return err
	}
	defer a.Release()
	return addTo(ctx, total, a, progress)
}

// sumBigEndian swaps the bytes in host memory first, since the server reads a file only as little-endian.
func sumBigEndian[T client.Number](ctx context.Context, c *client.Conn, r io.Reader, count int, progress client.Progress, total *Total) error {
	a, err := client.NewHostArray[T](c, client.Dims{min(count, 1<<18)})
	if err != nil {
		return err
	}
	defer a.Release()
	for room, done := a.Host(), 0; done < count; {
		n := min(len(room), count-done)
		if err := binary.Read(r, binary.BigEndian, room[:n]); err != nil {
			return fmt.Errorf("reading element %d onwards: %w", done, err)
		}
		clear(room[n:])
		if err := addTo(ctx, total, a, nil); err != nil {
			return err
		}
		done += n
		if progress != nil {
			progress(int64(done), int64(count))
		}
	}
	return nil
}

// addTo adds the sum of an array to a total.
func addTo[T client.Number](ctx context.Context, total *Total, a *client.Array[T], progress client.Progress) error {
	switch client.TypeOf[T]() {
	case client.ElemComplex64, client.ElemComplex128:
		sum, err := client.WideSumContext[complex128](ctx, a, progress)
		total.Float += sum
		return err
	case client.ElemFloat32, client.ElemFloat64:
		sum, err := client.WideSumContext[float64](ctx, a, progress)
		total.Float += complex(sum, 0)
		return err
	}
	sum, err := client.WideSumContext[int64](ctx, a, progress)
	total.Whole.Add(&total.Whole, big.NewInt(sum))
	return err
}
