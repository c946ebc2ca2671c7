package resources

import (
	"errors"
	"io"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Backing is the regular file that an array lies in. It is read and written, never mapped,
// so one that shrinks gives an error. Any goroutine may use it.
type Backing struct {
	file   *os.File
	info   os.FileInfo // identifies the inode
	offset int64
	size   int64
	refs   atomic.Int32
}

// NewBacking takes a descriptor over, and returns one reference.
func NewBacking(fd int, offset, size int64) (*Backing, error) {
	b := &Backing{file: os.NewFile(uintptr(fd), "the array's file"), offset: offset, size: size}
	b.refs.Store(1)
	var err error
	b.info, err = b.statFor(size)
	if err != nil {
		b.Release()
		return nil, err
	}
	return b, nil
}

// statFor fails unless the file is a regular one that has some bytes after the offset.
func (b *Backing) statFor(need int64) (os.FileInfo, error) {
	info, err := b.file.Stat()
	switch {
	case err != nil || !info.Mode().IsRegular():
		return nil, wire.Errorf(protocol.CodeFile, "an array's file must be a regular one")
	case b.offset < 0 || need > info.Size()-b.offset:
		return nil, wire.Errorf(protocol.CodeFile, "the array's file is too short: it has %d bytes, and %d are needed from %d", info.Size(), need, b.offset)
	}
	return info, nil
}

// CheckWritable reports what is sure to fail a write that ends at a byte of the array, so that
// an operation can be refused before it changes anything.
func (b *Backing) CheckWritable(end int64) error {
	flags, err := unix.FcntlInt(b.file.Fd(), unix.F_GETFL, 0)
	if err != nil {
		return fileError(err)
	}
	if flags&unix.O_ACCMODE == unix.O_RDONLY || flags&unix.O_APPEND != 0 {
		return wire.Errorf(protocol.CodeFile, "the array's file is open only for reading or for appending")
	}
	_, err = b.statFor(end)
	return err
}

// Offset is where the array starts in its file.
func (b *Backing) Offset() int64 { return b.offset }

// SameFile reports whether two arrays lie in one inode, by whatever paths and descriptors.
func (b *Backing) SameFile(other *Backing) bool { return os.SameFile(b.info, other.info) }

// Overlaps reports whether two arrays share bytes of a file.
func (b *Backing) Overlaps(other *Backing) bool {
	return b.SameFile(other) && max(b.offset, other.offset) < min(b.offset+b.size, other.offset+other.size)
}

// Retain takes a further reference.
func (b *Backing) Retain() { b.refs.Add(1) }

// Release drops a reference, and closes the file after the last.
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
	if _, err := b.statFor(at + int64(len(data))); err != nil {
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
