package client

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Source is a file for the server to read. Its format is known by its content.
type Source struct {
	name   string
	kind   sourceKind
	fsys   fs.FS
	reader io.Reader
}

type sourceKind uint8

const (
	fromPath sourceKind = 1 + iota
	fromFS
	fromReader
)

// File returns the source that is the file at path.
func File(path string) Source { return Source{name: path, kind: fromPath} }

// FS returns the source that is the file called name in fsys. After a recovery it is opened again, on
// another goroutine.
func FS(fsys fs.FS, name string) Source { return Source{name: name, kind: fromFS, fsys: fsys} }

// Reader returns the source that is the rest of r. The name appears in errors. An image from it cannot
// be loaded again after a recovery, so it is lost unless it has a reload function.
func Reader(name string, r io.Reader) Source { return Source{name: name, kind: fromReader, reader: r} }

// descriptor opens s. If that has used it up, the descriptor has the only copy.
func (s Source) descriptor() (fd int, spent bool, err error) {
	if s.kind == fromFS && s.fsys == nil || s.kind == fromReader && s.reader == nil {
		return -1, false, errNilArgument("source")
	}
	switch s.kind {
	case fromPath:
		fd, regular, err := openPath(s.name, 0)
		if err != nil || regular {
			return fd, false, err
		}
		stream := os.NewFile(uintptr(fd), s.name) // a pipe, say
		defer stream.Close()
		fd, err = spool(stream)
		return fd, true, err
	case fromFS:
		f, err := s.fsys.Open(s.name)
		if err != nil {
			return -1, false, err
		}
		defer f.Close()
		fd, err = spool(f)
		return fd, false, err
	case fromReader:
		fd, err = spool(s.reader)
		return fd, true, err
	}
	return -1, false, wire.Errorf(ErrInvalid, "the Source is empty")
}

// reopen is descriptor for a source that was not spent. It does not wait for a pipe that has
// taken the file's place.
func (s Source) reopen() (int, error) {
	if s.kind != fromPath {
		fd, _, err := s.descriptor()
		return fd, err
	}
	fd, regular, err := openPath(s.name, unix.O_NONBLOCK)
	if err == nil && !regular {
		wire.CloseFiles([]int{fd})
		return -1, errChanged()
	}
	return fd, err
}

// openPath is not os.Open, which spends several system calls on polling the file.
func openPath(path string, flags int) (fd int, regular bool, err error) {
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		fd, err = unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|flags, 0)
	}
	var stat unix.Stat_t
	return fd, err == nil && unix.Fstat(fd, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG, err
}

// anchored returns s as it can be opened from any working directory.
func (s Source) anchored() Source {
	if s.kind == fromPath {
		s.name = absolute(s.name)
	}
	return s
}

// absolute is not filepath.Abs, which would take ".." out of a path that goes through a link.
func absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	dir, err := unix.Getwd()
	if err != nil {
		return path
	}
	return dir + "/" + path
}

// blame names the file in an error.
func (s Source) blame(err error) error {
	if err == nil {
		return nil
	}
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		err = named.Err
	}
	return &fs.PathError{Op: "load", Path: s.name, Err: err}
}

// spool copies r to a file in memory, since the server takes only descriptors.
func spool(r io.Reader) (int, error) {
	fd, err := unix.MemfdCreate("gpusrv-file", unix.MFD_CLOEXEC)
	if err != nil {
		return -1, os.NewSyscallError("memfd_create", err)
	}
	f := os.NewFile(uintptr(fd), "memory")
	defer f.Close()
	// One byte more than the limit is enough for the server to refuse it.
	if _, err := io.Copy(f, io.LimitReader(r, wire.MaxFileBytes+1)); err != nil {
		return -1, err
	}
	return unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 0)
}
