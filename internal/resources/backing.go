package resources

import (
	"errors"
	"io"
	"os"
	"sync/atomic"

	"github.com/gpusrv/gpusrv/internal/wire"
	"github.com/gpusrv/gpusrv/protocol"
)

// Backing is the regular file that an array lies in. It is read and written, never mapped,
// so one that shrinks gives an error. Any goroutine may use it.
type Backing struct {
	file   *os.File
	offset int64
	refs   atomic.Int32
}

// NewBacking takes a descriptor over, and returns one reference.
func NewBacking(fd int, offset, size int64) (*Backing, error) {
	b := &Backing{file: os.NewFile(uintptr(fd), "the array's file"), offset: offset}
	b.refs.Store(1)
	if err := b.checkSize(size); err != nil {
		b.Release()
		return nil, err
	}
	return b, nil
}

func (b *Backing) checkSize(need int64) error {
	info, err := b.file.Stat()
	switch {
	case err != nil || !info.Mode().IsRegular():
		return wire.Errorf(protocol.CodeFile, "an array's file must be a regular one")
	case b.offset < 0 || need > info.Size()-b.offset:
		return wire.Errorf(protocol.CodeFile, "the array's file is too short: it has %d bytes, and %d are needed from %d", info.Size(), need, b.offset)
	}
	return nil
}

// Retain takes a further reference.
func (b *Backing) Retain() { b.refs.Add(1) }

// Release drops one.
func (b *Backing) Release() {
	if b.refs.Add(-1) == 0 {
		_ = b.file.Close() // its writes have been checked
	}
}

// Read fills data from some bytes into the array.
func (b *Backing) Read(data []byte, at int64) error {
	_, err := b.file.ReadAt(data, b.offset+at)
	if errors.Is(err, io.EOF) {
		return wire.Errorf(protocol.CodeFile, "the array's file has shrunk: it ends before byte %d", b.offset+at+int64(len(data)))
	}
	return fileError(err)
}

// Write does not make a file that has shrunk grow again.
func (b *Backing) Write(data []byte, at int64) error {
	if err := b.checkSize(at + int64(len(data))); err != nil {
		return err
	}
	_, err := b.file.WriteAt(data, b.offset+at)
	return fileError(err)
}

func fileError(err error) error {
	if err == nil {
		return nil
	}
	return wire.Errorf(protocol.CodeFile, "%v", err)
}
