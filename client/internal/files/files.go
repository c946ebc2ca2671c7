// Package files opens, copies and replaces the files that the client exchanges with a server.
package files

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Open opens a file for reading. It avoids os.Open, which spends several system calls on polling the file.
func Open(path string, flags int) (fd int, regular bool, err error) {
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		fd, err = unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|flags, 0)
	}
	var stat unix.Stat_t
	return fd, err == nil && unix.Fstat(fd, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG, err
}

// Absolute is like filepath.Abs, but keeps "..", which matters in a path that goes through a link.
func Absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	dir, err := unix.Getwd()
	if err != nil {
		return path
	}
	return dir + "/" + path
}

// Spool copies r to a file in memory, since the server takes only descriptors.
func Spool(r io.Reader) (int, error) {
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

// Exhausted reports whether err says that this process or the server has no descriptor left.
func Exhausted(err error) bool {
	serverErr, coded := errors.AsType[*protocol.Error](err)
	return coded && serverErr.Limit == wire.LimitFiles || errors.Is(err, unix.EMFILE)
}
