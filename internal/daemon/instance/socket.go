package instance

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// State says what is at a socket's path.
type State int

// The states.
const (
	Absent State = iota
	Stale        // a socket file that no process has bound
	Bound        // bound by a server, by systemd on its behalf, or by another program
)

// Probe returns the state of a path without connecting, since a connection would make systemd start its server. It dials
// as a datagram socket, which Linux refuses with EPROTOTYPE only if a process has bound the path.
func Probe(socket string) (State, error) {
	info, err := os.Lstat(socket)
	if errors.Is(err, fs.ErrNotExist) {
		return Absent, nil
	}
	if err != nil {
		return Absent, err
	}
	if info.Mode().Type() != fs.ModeSocket {
		return Absent, fmt.Errorf("%q exists and is not a socket", socket)
	}
	probe, err := net.Dial("unixgram", socket)
	switch {
	case err == nil:
		return Bound, probe.Close()
	case errors.Is(err, unix.EPROTOTYPE):
		return Bound, nil
	case errors.Is(err, unix.ECONNREFUSED):
		return Stale, nil
	case errors.Is(err, fs.ErrNotExist):
		return Absent, nil
	}
	return Absent, err
}

// CheckPath refuses a name that a server cannot listen at.
func CheckPath(socket string) error {
	if socket[0] == '@' {
		return fmt.Errorf("%q would be an abstract socket, which has no permissions: name a file", socket)
	}
	return wire.CheckSocketPath(socket)
}

// Prepare checks a socket's path, and creates missing folders with mode 0700.
func Prepare(socket string) error {
	if err := CheckPath(socket); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(socket), 0o700); err != nil {
		return fmt.Errorf("making the socket's folder: %w", err)
	}
	return CheckFolder(socket)
}

// CheckFolder refuses a default folder that is not private, since its name is predictable and may be in /tmp.
func CheckFolder(socket string) error {
	dir := filepath.Dir(socket)
	if dir != wire.SocketDir() {
		return nil
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if !info.IsDir() || Owner(info) != os.Geteuid() || info.Mode().Perm()&0o077 != 0 {
		return fmt.Errorf("%q must be a folder that is yours alone (mode 0700)", dir)
	}
	return nil
}

// Owner is the user that a file belongs to.
func Owner(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }

// CheckFreeSpace returns an error if a folder's file system has no block or inode left for this user.
// It writes a file to find out, since the free space that statfs gives ignores quotas.
func CheckFreeSpace(dir string) error {
	probe, err := os.CreateTemp(dir, ".gpusrv-probe-")
	if err == nil {
		_, err = probe.Write(make([]byte, os.Getpagesize()))
		err = errors.Join(err, probe.Close(), os.Remove(probe.Name()))
	}
	for _, cause := range []error{unix.ENOSPC, unix.EDQUOT} {
		if errors.Is(err, cause) {
			return fmt.Errorf("the socket's folder %q is full: %w", dir, cause)
		}
	}
	return nil
}
