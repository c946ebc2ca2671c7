package client

import (
	"io"
	"os"
	"slices"

	"github.com/gpusrv/gpusrv/client/internal/npy"
	"github.com/gpusrv/gpusrv/protocol/shm"
)

// NPYOptions say how a .npy file stores its elements. NumPy loads the same array from any.
type NPYOptions struct {
	_ struct{}

	Fortran   bool // the first index varies fastest
	BigEndian bool // rather than little-endian
}

// bandBytes is the most of an array that is on its way to a file at once.
const bandBytes = 4 << 20

// SaveNPY writes a as a NumPy .npy file. A file that is already there is replaced only by a
// complete one, which takes its permissions.
func (a *Array[T]) SaveNPY(path string, opts NPYOptions) error {
	if err := replaceFile(path, func(w io.Writer) error { return a.WriteNPY(w, opts) }); err != nil {
		return &os.PathError{Op: "save", Path: path, Err: err}
	}
	return nil
}

// WriteNPY is SaveNPY for a stream. It goes a few MiB at a time, in either order, and does
// not change a. Nor must anything else meanwhile. Like Sync, it reports an earlier call's error.
func (a *Array[T]) WriteNPY(w io.Writer, opts NPYOptions) error {
	if w == nil {
		return errNilArgument("writer")
	}
	if err := a.Read(0, nil); err != nil {
		return err
	}
	dims := a.shape()
	if _, err := w.Write(npy.Encode(npy.Header{Elem: a.elem, Dims: dims, Fortran: opts.Fortran, BigEndian: opts.BigEndian})); err != nil {
		return err
	}
	out := npyWriter[T]{w, make([]T, min(dims.Len(), bandBytes/int(a.elem.Bytes()))), opts.BigEndian}
	switch {
	case !opts.Fortran || !npy.OrderMatters(dims):
		return out.write(dims.Len(), a.Read)
	case a.backing != nil:
		return out.writeFileTransposed(a, dims)
	}
	return out.writeTransposed(a, dims, slices.Repeat([]Span{{To: End}}, len(dims)), len(dims)-1)
}

type npyWriter[T Number] struct {
	w         io.Writer
	band      []T
	bigEndian bool
}

// write passes on the elements that read gives, a band at a time.
func (o npyWriter[T]) write(count int, read func(offset int, dst []T) error) error {
	for at := 0; at < count; at += len(o.band) {
		part := o.band[:min(count-at, len(o.band))]
		if err := read(at, part); err != nil {
			return err
		}
		if o.bigEndian {
			npy.Swap(shm.Bytes(part), TypeOf[T]())
		}
		if _, err := o.w.Write(shm.Bytes(part)); err != nil {
			return err
		}
	}
	return nil
}

// writeTransposed goes along an axis, with the later ones fixed by their spans. Each band is
// cut out and transposed by itself, so the GPU never holds a second copy.
func (o npyWriter[T]) writeTransposed(a *Array[T], dims Dims, spans []Span, axis int) (err error) {
	spans = slices.Clone(spans)
	fit := len(o.band) / dims[:axis].Len() // indices in a band
	for at := 0; at < dims[axis] && err == nil; at = spans[axis].To {
		spans[axis] = (Span{From: at, To: min(at+max(fit, 1), dims[axis])})
		if fit == 0 {
			err = o.writeTransposed(a, dims, spans, axis-1)
		} else {
			err = o.writeBand(a, spans)
		}
	}
	return err
}

func (o npyWriter[T]) writeBand(a *Array[T], spans []Span) error {
	band, err := a.Slice(spans...)
	if err != nil {
		return err
	}
	defer band.Release()
	if err := band.Transpose(); err != nil {
		return err
	}
	return o.write(band.Len(), band.Read)
}

// writeFileTransposed takes the file to be in Fortran order for the reverse of its shape.
func (o npyWriter[T]) writeFileTransposed(a *Array[T], dims Dims) error {
	h := npy.Header{Elem: a.elem, Dims: slices.Clone(dims), Offset: a.backing.offset}
	slices.Reverse(h.Dims)
	var t *npy.Transposer
	if err := a.res.use(func() (err error) {
		// A mapping gives zeros, not a fault, for what the file lacks of its last page.
		err = a.backing.read(make([]byte, 1), a.bytes()-1)
		if err == nil {
			t, err = npy.NewTransposer(a.backing.file, h)
		}
		return err
	}); err != nil {
		return err
	}
	defer t.Close()
	return o.write(dims.Len(), func(_ int, dst []T) error { return t.Next(shm.Bytes(dst)) })
}
