// Package instance finds out what is at a socket's path without disturbing it: whether a
// server has the right to it, which process that is, and whether anything listens.
package instance

import (
	"errors"
	"io/fs"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// ErrLocked says that another has the right to the path.
var ErrLocked = errors.New("the socket's lock is held")

// LockPath is the file beside a socket whose lock is the right to it.
func LockPath(socket string) string { return socket + ".lock" }

// Displaced is the name under which [Find] finds a server whose socket systemd has replaced with its own.
func Displaced(socket string) string { return socket + ".displaced" }

// Lock takes the right to a socket's path, until the file is closed. The lock is the open
// file's, so it outlasts exec; and unlike flock's, it can be looked at without being taken.
func Lock(socket string) (*os.File, error) {
	file, err := os.OpenFile(LockPath(socket), os.O_RDWR|os.O_CREATE|unix.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, err
	}
	err = unix.FcntlFlock(file.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_WRLCK})
	if errors.Is(err, unix.EAGAIN) {
		err = ErrLocked
	} else if err == nil {
		err = file.Truncate(0) // the last holder's signature
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Locked reports whether a server has the right to a socket's path. It may be starting, or on its way out.
func Locked(socket string) (bool, error) {
	file, err := openLock(socket)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer file.Close()
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	err = unix.FcntlFlock(file.Fd(), unix.F_OFD_GETLK, &lock)
	return err == nil && lock.Type != unix.F_UNLCK, err
}

func openLock(socket string) (*os.File, error) {
	return os.OpenFile(LockPath(socket), os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
}

// Sign tells Find that this process, which holds the lock, is a server and nothing else, so
// that it may be signalled. A program that embeds a server does not sign.
func Sign(socket string) error {
	return os.WriteFile(LockPath(socket), []byte(strconv.Itoa(os.Getpid())+"\n"), 0o600)
}
