package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol"
)

// Socket is the sole right to listen at a path.
//
// The right is a lock on a file beside the socket. The kernel drops it when its
// holder dies, however that happens, and not when the holder is merely stopped.
// So a socket found under a free lock is stale, and any other is left alone.
type Socket struct {
	path string
	lock *os.File
	// passed is the listening socket of the process that this one has replaced, if any.
	passed   *os.File
	listener atomic.Pointer[net.UnixListener]
}

// Claim takes the right to a path, or to the default one if it is empty. It
// makes missing folders, for this user alone.
func Claim(path string) (*Socket, error) {
	path = cmp.Or(path, protocol.SocketPath())
	if s := inherit(path); s != nil {
		return s, nil
	}
	if err := protocol.CheckSocketPath(path); err != nil {
		return nil, err
	}
	if path[0] == '@' {
		return nil, fmt.Errorf("%q would be an abstract socket, which has no permissions: name a file", path)
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("making the socket's folder: %w", err)
	}
	if dir == protocol.SocketDir() { // its name is predictable, and may be in /tmp
		if err := checkPrivate(dir); err != nil {
			return nil, err
		}
	}
	// The lock file is never removed: two servers could then each lock another.
	lock, err := os.OpenFile(path+".lock", os.O_RDWR|os.O_CREATE|unix.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, err
	}
	if err = unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		err = fmt.Errorf("a server is already running on %q", path)
	} else if err == nil {
		err = removeStale(path)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return &Socket{path: path, lock: lock}, nil
}

func checkPrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if !info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() || info.Mode().Perm()&0o077 != 0 {
		return fmt.Errorf("%q must be a folder that is yours alone (mode 0700)", dir)
	}
	return nil
}

// removeStale does not trust the lock alone: the socket may be another
// program's, or a cleaner may have removed a live server's lock file.
func removeStale(path string) error {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if info.Mode().Type() != fs.ModeSocket {
		return fmt.Errorf("%q exists and is not a socket", path)
	}
	probe, err := net.Dial("unix", path)
	if errors.Is(err, unix.ECONNREFUSED) {
		return os.Remove(path)
	}
	if err == nil {
		_ = probe.Close()
	}
	return fmt.Errorf("a program is already listening on %q", path)
}

// Path is the socket's file name.
func (s *Socket) Path() string { return s.path }

// Listen creates the socket. Closing the listener removes it.
func (s *Socket) Listen() (*net.UnixListener, error) {
	l, err := s.listen()
	if err != nil {
		return nil, err
	}
	listener := l.(*net.UnixListener)
	listener.SetUnlinkOnClose(true)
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

// Close gives the right up. Close the listener first.
func (s *Socket) Close() error { return s.lock.Close() }
