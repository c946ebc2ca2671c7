package server

import (
	"cmp"
	"context"
	"errors"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// fileReader reads the files that one client sends, within that client's part of the decode budget.
// Any goroutine may use it.
type fileReader struct {
	ctx     context.Context // ends with the connection
	budget  decodeBudget
	buffers *bytePool
}

// regularSize is called before any read of a client's descriptor, since a read of a device may never return.
func regularSize(fd int, unreadable protocol.Code) (int64, error) {
	if fd == wire.LostFile {
		return 0, errOutOfFiles()
	}
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return 0, wire.Errorf(unreadable, "not a regular file")
	}
	return stat.Size, nil
}

// read passes the bytes of a file to use. It does not map the file: a mapped file that shrinks
// raises SIGBUS.
func (r *fileReader) read(fd int, unreadable protocol.Code, limit int64, use func([]byte) error) error {
	size, err := regularSize(fd, unreadable)
	if err := cmp.Or(err, wire.CheckLimit("file bytes", size, limit)); err != nil {
		return err
	}
	release, err := r.budget.files.reserve(r.ctx, size)
	if err != nil {
		return err
	}
	defer release()
	buf, err := r.buffers.get(int(size))
	if err != nil {
		return err
	}
	defer r.buffers.put(buf)
	got := 0
	for got < len(*buf) {
		n, err := unix.Pread(fd, (*buf)[got:], int64(got))
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			return wire.Errorf(unreadable, "the file cannot be read: %v", err)
		}
		got += n
		if n == 0 {
			break
		}
	}
	return use((*buf)[:got])
}

func errOutOfFiles() error {
	return &protocol.Error{Code: protocol.CodeLimit, Limit: wire.LimitFiles, Message: "the server has too many files open"}
}

// withCode gives a parser's error a code, unless it is a refusal past a limit.
func withCode(code protocol.Code, err error) error {
	if errors.Is(err, protocol.CodeLimit) {
		return err
	}
	return wire.Errorf(code, "%v", err)
}
