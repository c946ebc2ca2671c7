package client

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol"
)

// Source is a file for the server to read. Its format is known by its content.
type Source struct {
	name string
	open func() (fd int, err error)
	once bool // opening it uses it up
}

// File is the file at path.
func File(path string) Source {
	return Source{name: path, open: func() (int, error) {
		// Not os.Open, which spends several system calls on polling the file.
		fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
		for err == unix.EINTR {
			fd, err = unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
		}
		if err != nil {
			return -1, err
		}
		var stat unix.Stat_t
		if unix.Fstat(fd, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG {
			return fd, nil
		}
		stream := os.NewFile(uintptr(fd), path) // a pipe, say
		defer stream.Close()
		return spool(stream)
	}}
}

// FS is the file called name in fsys.
func FS(fsys fs.FS, name string) Source {
	return Source{name: name, open: func() (int, error) {
		f, err := fsys.Open(name)
		if err != nil {
			return -1, err
		}
		defer f.Close()
		return spool(f)
	}}
}

// Reader is the rest of r. The name appears in errors.
func Reader(name string, r io.Reader) Source {
	return Source{name: name, once: true, open: func() (int, error) { return spool(r) }}
}

// repeatable reports whether opening s again gives the same bytes.
func (s Source) repeatable() bool {
	info, err := os.Stat(s.name)
	return !s.once && (err != nil || info.Mode().IsRegular()) // not a pipe
}

func (s Source) descriptor() (int, error) {
	if s.open == nil {
		return -1, protocol.Errorf(ErrInvalid, "the Source is empty")
	}
	return s.open()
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
	if _, err := io.Copy(f, io.LimitReader(r, protocol.MaxFileBytes+1)); err != nil {
		return -1, err
	}
	return unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 0)
}
