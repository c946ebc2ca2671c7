package instance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Socket is the exclusive right to listen at a path.
//
// A lock on a file beside the socket grants that right. The kernel releases the lock when its holder dies, but not when
// the holder is stopped. So a socket whose lock is free is stale, and no other socket is removed.
type Socket struct {
	path string
	lock *os.File
	// passed is a socket that listens already: one that was kept across Restart, or a borrowed one.
	passed   *os.File
	borrowed bool
	file     fs.FileInfo // the socket file that Listen created
	listener atomic.Pointer[net.UnixListener]
}

// Claim locks a socket's path, or the default path if it is empty. It creates missing folders with mode 0700.
func Claim(path string) (*Socket, error) {
	path = cmp.Or(path, wire.SocketPath())
	if s := socketFromRestart(); s != nil {
		return s, nil
	}
	if err := Prepare(path); err != nil {
		return nil, err
	}
	// The lock file is never removed, because two servers could then each lock a different file.
	lock, err := Lock(path)
	if errors.Is(err, ErrLocked) {
		return nil, fmt.Errorf("a server is already running on %q", path)
	}
	if err != nil {
		return nil, err
	}
	if err := removeStale(path); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return &Socket{path: path, lock: lock}, nil
}

// ClaimListening is Claim for a socket that listens already and belongs to another process, such as systemd. It takes ownership
// of the file, even if it fails.
func ClaimListening(listening *os.File) (*Socket, error) {
	path, err := pathOf(listening)
	if err != nil {
		return nil, errors.Join(err, listening.Close())
	}
	lock, err := Lock(path)
	if errors.Is(err, ErrLocked) && os.Rename(LockPath(path), LockPath(Displaced(path))) == nil {
		// The holder's socket has been replaced by this one, so no new client can reach it.
		// Its lock is kept under another name, so that gpusrv stop still finds it.
		lock, err = Lock(path)
	}
	if err != nil {
		return nil, errors.Join(err, listening.Close())
	}
	return &Socket{path: path, lock: lock, passed: listening, borrowed: true}, nil
}

func pathOf(listening *os.File) (string, error) {
	l, err := net.FileListener(listening)
	if err != nil {
		return "", err
	}
	defer l.Close()
	if l.Addr().Network() != "unix" {
		return "", fmt.Errorf("the socket that was passed, %s, is not a Unix stream socket", l.Addr())
	}
	return l.Addr().String(), CheckPath(l.Addr().String())
}

// removeStale does not trust the lock alone: the socket may be systemd's or another
// program's, or a cleaner may have removed a live server's lock file.
func removeStale(path string) error {
	state, err := Probe(path)
	switch state {
	case Stale:
		return os.Remove(path)
	case Bound:
		return fmt.Errorf("a program is already listening on %q (if it is systemd, `systemctl --user stop gpusrv.socket` frees the socket)", path)
	}
	return err
}

// Path is the socket's file name.
func (s *Socket) Path() string { return s.path }

// Listen creates the socket. Close removes it, unless it is borrowed.
func (s *Socket) Listen() (*net.UnixListener, error) {
	l, err := s.listen()
	if err != nil {
		return nil, err
	}
	listener := l.(*net.UnixListener)
	listener.SetUnlinkOnClose(false)
	s.file, _ = os.Lstat(s.path) // If the file is missing, Close has nothing to remove.
	s.listener.Store(listener)
	return listener, nil
}

func (s *Socket) listen() (net.Listener, error) {
	if s.passed != nil {
		defer s.passed.Close()
		return net.FileListener(s.passed)
	}
	// Linux gives the file the mode that the socket has when it is bound.
	config := net.ListenConfig{Control: func(_, _ string, raw syscall.RawConn) error {
		var err error
		closed := raw.Control(func(fd uintptr) { err = unix.Fchmod(int(fd), 0o600) })
		return errors.Join(closed, err)
	}}
	return config.Listen(context.Background(), "unix", s.path)
}

// Close removes the socket and releases the lock. Close the listener first.
func (s *Socket) Close() error {
	var err error
	// The file may have been replaced, since systemd binds over any socket that it finds.
	if now, _ := os.Lstat(s.path); os.SameFile(now, s.file) && !s.borrowed {
		err = os.Remove(s.path)
	}
	return errors.Join(err, s.lock.Close())
}
