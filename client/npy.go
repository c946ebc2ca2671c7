package client

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/gpusrv/gpusrv/client/internal/files"
	"github.com/gpusrv/gpusrv/client/internal/handle"
	"github.com/gpusrv/gpusrv/client/internal/npy"
	"github.com/gpusrv/gpusrv/client/internal/transport"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// NPYHeader is what a NumPy .npy file says of its array.
type NPYHeader struct {
	_ struct{}

	Elem      Elem
	Dims      Dims
	Fortran   bool  // the first index varies fastest
	BigEndian bool  // never for uint8
	Offset    int64 // of the first element, in bytes
}

// ReadNPYHeader reads a .npy file up to its first element. One that is damaged, or that no
// Array can hold, gives an error that matches ErrFile and names the cause.
func ReadNPYHeader(r io.Reader) (NPYHeader, error) {
	if r == nil {
		return NPYHeader{}, errNilArgument("reader")
	}
	h, err := npy.Read(r)
	if err != nil {
		return NPYHeader{}, err
	}
	return NPYHeader{Elem: h.Elem, Dims: h.Dims, Fortran: h.Fortran, BigEndian: h.BigEndian, Offset: h.Offset}, nil
}

// readNPYHeader reads the header of a file that must be of T. It sets Fortran only where the order makes a
// difference.
func readNPYHeader[T Number](r io.Reader) (npy.Header, error) {
	h, err := npy.Read(r)
	if err == nil && h.Elem != TypeOf[T]() {
		err = wire.Errorf(ErrInvalid, "it holds %v, and an array of %v was asked for", h.Elem, TypeOf[T]())
	}
	h.Fortran = h.Fortran && npy.OrderMatters(h.Dims)
	return h, err
}

func npyBytes(h npy.Header) int64 { return int64(Dims(h.Dims).Len()) * h.Elem.Bytes() }

// checkNPYSize refuses a file that has too few bytes after its header.
func checkNPYSize(h npy.Header, has int64) error {
	if has < npyBytes(h) {
		return wire.Errorf(ErrFile, "it is truncated: %v of %v take %d bytes, and it has %d", h.Dims, h.Elem, npyBytes(h), has)
	}
	return nil
}

// LoadNPY makes an array on the GPU of a NumPy .npy file of T, in either order and either byte order, and waits as Sync
// does. This process holds no copy, and all that load equal arrays share one, however their files store them.
func LoadNPY[T Number](c *Conn, path string, opts ArrayOptions) (*Array[T], error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	a, err := loadNPY[T](c, f, File(path).withAbsolutePath(), opts)
	if err != nil {
		return nil, &os.PathError{Op: "load", Path: path, Err: err}
	}
	return a, nil
}

func loadNPY[T Number](c *Conn, f *os.File, src Source, opts ArrayOptions) (*Array[T], error) {
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return ReadNPY[T](c, f, opts)
	}
	h, err := readNPYHeader[T](f)
	if err == nil {
		err = cmp.Or(checkNPYSize(h, info.Size()-h.Offset), checkNPYQuota(c, h))
	}
	if err != nil {
		return nil, err
	}
	file, err := newNPYFile(f, h)
	if err != nil { // not every file system can map
		return streamNPY[T](c, h, f, opts)
	}
	defer file.close()
	a, err := makeArray[T](c, &array{elem: h.Elem, dims: slices.Clone(h.Dims)}, opts.Private, func(target wire.Handle) error {
		err := file.send(c, target, opts.Private)
		sum := file.sum
		c.handles.SetRecipe(target, handle.Simple(func(target wire.Handle) error { return src.wrapError(reloadNPY(c, target, src, h, sum, opts.Private)) }))
		return err
	})
	if err != nil {
		return nil, err
	}
	return finishLoad(a, file.failure)
}

func reloadNPY(c *Conn, target wire.Handle, src Source, was npy.Header, sum wire.Checksum, private bool) error {
	fd, err := src.reopen()
	if err != nil {
		return err
	}
	f := os.NewFile(uintptr(fd), src.name)
	defer f.Close()
	h, err := npy.Read(f)
	h.Fortran = h.Fortran && npy.OrderMatters(h.Dims)
	if err != nil || h.Elem != was.Elem || !slices.Equal(h.Dims, was.Dims) {
		return errChanged()
	}
	file, err := newNPYFile(f, h)
	if err != nil {
		return err
	}
	defer file.close()
	err = cmp.Or(file.send(c, target, private), file.failure)
	if err == nil && file.sum != sum {
		err = errChanged()
	}
	return err
}

// npyFile is a regular file that has been read up to its first element.
type npyFile struct {
	f          *os.File
	header     npy.Header
	transposer *npy.Transposer // if it is in Fortran order
	sum        wire.Checksum   // of the elements that were sent
	failure    error
}

func newNPYFile(f *os.File, h npy.Header) (file *npyFile, err error) {
	file = (&npyFile{f: f, header: h})
	if h.Fortran {
		file.transposer, err = npy.NewTransposer(f, h)
	}
	return file, err
}

func (n *npyFile) close() {
	if n.transposer != nil {
		n.transposer.Close()
	}
}

func (n *npyFile) next(dst []byte) error {
	if n.transposer != nil {
		return n.transposer.Next(dst)
	}
	_, err := io.ReadFull(n.f, dst)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return wire.Errorf(ErrFile, "the file has shrunk")
	}
	return err
}

// send makes the array, even if the file fails. The caller holds mu.
func (n *npyFile) send(c *Conn, target wire.Handle, private bool) error {
	h := n.header
	err := sendArray(c, target, h.Elem, Dims(h.Dims).Len(), private, func(dst []byte) {
		if n.failure == nil {
			n.failure = n.next(dst)
		}
		if n.failure != nil { // the payload has been announced, and must come
			clear(dst)
		} else if h.BigEndian {
			npy.Swap(dst, h.Elem)
		}
		n.sum = n.sum.Add(dst)
	})
	if now, err := n.f.Stat(); err == nil { // a mapping has zeros for what the file has lost of its last page
		n.failure = cmp.Or(n.failure, checkNPYSize(h, max(now.Size()-h.Offset, 0)))
	}
	return err
}

// checkNPYQuota spares reading a file that the server is sure to refuse.
func checkNPYQuota(c *Conn, h npy.Header) error {
	return wire.CheckLimit(wire.LimitQuota, npyBytes(h), c.Info().QuotaBytes)
}

// finishLoad returns a if both the client and the server have filled it, and otherwise releases it.
func finishLoad[T Number](a *Array[T], failure error) (*Array[T], error) {
	if failure == nil { // otherwise a read would have the server make the chunks that never came
		failure = a.Read(0, nil)
	}
	if failure != nil {
		a.Release()
		return nil, failure
	}
	return a, nil
}

// ReadNPY loads an array as LoadNPY does, from a stream such as a member of a .npz archive, which it reads no
// further than the array's end. It holds 16 MiB at a time. An array in Fortran order is transposed on the GPU,
// and so is not shared.
func ReadNPY[T Number](c *Conn, r io.Reader, opts ArrayOptions) (*Array[T], error) {
	if r == nil {
		return nil, errNilArgument("reader")
	}
	if err := c.checkCaller(); err != nil {
		return nil, err
	}
	h, err := readNPYHeader[T](r)
	if err == nil {
		err = checkNPYQuota(c, h)
	}
	if err != nil {
		return nil, err
	}
	return streamNPY[T](c, h, r, opts)
}

func streamNPY[T Number](c *Conn, h npy.Header, r io.Reader, opts ArrayOptions) (*Array[T], error) {
	stored := &array{elem: h.Elem, dims: slices.Clone(h.Dims)}
	if h.Fortran {
		slices.Reverse(stored.dims)
	}
	a, err := makeArray[T](c, stored, opts.Private, func(target wire.Handle) error {
		return c.out.Send(&wire.CreateArray{Handle: target, Elem: h.Elem, Len: int64(stored.dims.Len()), Private: opts.Private, Pending: true})
	})
	if err != nil {
		return nil, err
	}
	err = a.fillFrom(r, h)
	if err == nil && h.Fortran {
		err = a.Transpose()
	}
	return finishLoad(a, err)
}

// fillFrom reads each chunk before it takes the connection's lock, since r may be slow, end
// early, or be fed through the same connection.
func (a *array) fillFrom(r io.Reader, h npy.Header) error {
	var parts [][]byte // made as the bytes come, so that a header alone takes little memory
	for at, total := int64(0), npyBytes(h); at < total; at += wire.ChunkBytes {
		size := min(total-at, wire.ChunkBytes)
		for i, got := 0, int64(0); got < size; i++ {
			n := min(size-got, transport.ChunkBytes)
			if i == len(parts) {
				parts = append(parts, make([]byte, n))
			}
			read, err := io.ReadFull(r, parts[i][:n])
			got += int64(read)
			if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
				return checkNPYSize(h, at+got)
			} else if err != nil {
				return err
			}
		}
		rest := parts
		if err := a.res.useForWrite(func() error {
			return writeArray(a.res.conn, wire.WriteArray{Handle: a.res.handle, Offset: at, Fills: true, Private: a.res.private}, size, func(dst []byte) {
				copy(dst, rest[0]) // it asks for transport.ChunkBytes at a time
				rest = rest[1:]
				if h.BigEndian {
					npy.Swap(dst, h.Elem)
				}
			})
		}); err != nil {
			return err
		}
	}
	return nil
}

// OpenNPY makes an array that is the elements of a .npy file of T, as [NewFileArray] does. The file must be
// little-endian and in C order.
func OpenNPY[T Number](c *Conn, f *os.File) (*Array[T], error) {
	if f == nil {
		return nil, errNilArgument("file")
	}
	h, err := inspectNPY[T](f)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: f.Name(), Err: err}
	}
	return NewFileArray[T](c, f, h.Offset, h.Dims)
}

func inspectNPY[T Number](f *os.File) (h npy.Header, err error) {
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return h, cmp.Or(err, wire.Errorf(ErrFile, "it is not a regular file"))
	}
	switch h, err = readNPYHeader[T](io.NewSectionReader(f, 0, info.Size())); {
	case err != nil:
		return h, err
	case h.BigEndian:
		return h, wire.Errorf(ErrFile, "it is big-endian, so it cannot be used where it lies: load it instead")
	case h.Fortran:
		return h, wire.Errorf(ErrFile, "it is in Fortran order, so it cannot be used where it lies: load it instead")
	}
	return h, checkNPYSize(h, info.Size()-h.Offset)
}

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
	if err := files.Replace(path, func(w io.Writer) error { return a.WriteNPY(w, opts) }); err != nil {
		return &os.PathError{Op: "save", Path: path, Err: err}
	}
	return nil
}

// WriteNPY writes a to w as a NumPy .npy file. It writes a few MiB at a time, in either order, and does not
// change a. Nothing else may change a meanwhile. Like Sync, it reports an earlier call's error.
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
