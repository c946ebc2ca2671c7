package client

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/client/internal/files"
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

// descriptor opens s. If that consumes the source, the descriptor has the only copy of its bytes.
func (s Source) descriptor() (fd int, consumed bool, err error) {
	if s.kind == fromFS && s.fsys == nil || s.kind == fromReader && s.reader == nil {
		return -1, false, errNilArgument("source")
	}
	switch s.kind {
	case fromPath:
		fd, regular, err := files.Open(s.name, 0)
		if err != nil || regular {
			return fd, false, err
		}
		stream := os.NewFile(uintptr(fd), s.name) // It is a pipe, for example.
		defer stream.Close()
		fd, err = files.Spool(stream)
		return fd, true, err
	case fromFS:
		f, err := s.fsys.Open(s.name)
		if err != nil {
			return -1, false, err
		}
		defer f.Close()
		fd, err = files.Spool(f)
		return fd, false, err
	case fromReader:
		fd, err = files.Spool(s.reader)
		return fd, true, err
	}
	return -1, false, wire.Errorf(ErrInvalid, "the Source is empty")
}

// reopen opens a source that was not consumed again. It does not wait for a pipe that has taken the file's place.
func (s Source) reopen() (int, error) {
	if s.kind != fromPath {
		fd, _, err := s.descriptor()
		return fd, err
	}
	fd, regular, err := files.Open(s.name, unix.O_NONBLOCK)
	if err == nil && !regular {
		wire.CloseFiles([]int{fd})
		return -1, errChanged()
	}
	return fd, err
}

// withAbsolutePath returns s as it can be opened from any working directory.
func (s Source) withAbsolutePath() Source {
	if s.kind == fromPath {
		s.name = files.Absolute(s.name)
	}
	return s
}

// wrapError returns err with the file's name, or nil.
func (s Source) wrapError(err error) error {
	if err == nil {
		return nil
	}
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		err = named.Err
	}
	return &fs.PathError{Op: "load", Path: s.name, Err: err}
}

func errChanged() error { return errors.New("the file has changed") }

// reopen runs a function that opens a source again, which may call the application's fs.FS. The caller holds mu.
func reopen(c *Conn, open func() (int, error)) (fd int, err error) {
	c.mu.Call(func() { fd, err = open() })
	return fd, err
}
