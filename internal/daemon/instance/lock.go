// Package instance locks a socket's path for a server. It also finds out, without connecting, whether a server holds
// the lock, which process that is, and whether anything listens.
package instance

import (
	"errors"
	"io/fs"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// ErrLocked means that another process holds the socket's lock.
var ErrLocked = errors.New("the socket's lock is held")

// LockPath returns the name of a socket's lock file.
func LockPath(socket string) string { return socket + ".lock" }

// Displaced is the name under which [Find] finds a server whose socket systemd has replaced with its own.
func Displaced(socket string) string { return socket + ".displaced" }

// Lock locks a socket's path until the file is closed. The lock belongs to the open file description, so it is kept
// across exec. Unlike flock's, it can be queried without being taken.
func Lock(socket string) (*os.File, error) {
	file, err := os.OpenFile(LockPath(socket), os.O_RDWR|os.O_CREATE|unix.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, err
	}
	err = unix.FcntlFlock(file.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_WRLCK})
	if errors.Is(err, unix.EAGAIN) {
		err = ErrLocked
	} else if err == nil {
		err = file.Truncate(0) // This erases the last holder's process id.
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Locked reports whether a server holds a socket's lock. The server may be starting or exiting.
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

// WritePID writes this process's id to the lock file, which it must hold, so that Find returns it and it can be signalled.
// A program that embeds a server does not call WritePID.
func WritePID(socket string) error {
	return os.WriteFile(LockPath(socket), []byte(strconv.Itoa(os.Getpid())+"\n"), 0o600)
}
