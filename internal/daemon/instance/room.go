package instance

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// CheckRoom returns an error if a folder's file system has no block or inode left for this user.
// It writes a file to find out, since the free space that statfs gives ignores quotas.
func CheckRoom(dir string) error {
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
