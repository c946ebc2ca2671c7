package files

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// Replace has write fill a temporary file in the folder of path, and renames that file to path only if all
// succeeds. It follows a link, and writes a pipe or a device directly.
func Replace(path string, write func(io.Writer) error) error {
	old, err := os.OpenFile(path, os.O_WRONLY, 0) // a rename would not ask whether it may be written
	if errors.Is(err, fs.ErrNotExist) {
		return writeAndRename(path, nil, write)
	} else if err != nil {
		return errors.Unwrap(err) // the caller names the path
	}
	defer old.Close()
	info, err := old.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return write(old)
	}
	path, err = filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return writeAndRename(path, info, write)
}

func writeAndRename(path string, old fs.FileInfo, write func(io.Writer) error) error {
	dir, _ := filepath.Split(path)
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	f, err := os.OpenFile(fmt.Sprintf("%s.gpusrv-%016x", dir, rand.Uint64()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return errors.Unwrap(err)
	}
	if old != nil {
		_ = f.Chmod(mode) // this undoes the umask, where the file system has permissions
	}
	err = write(f)
	if err == nil {
		err = f.Sync()
	}
	err = cmp.Or(err, f.Close())
	if err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name()) // the first failure is the one to report
	}
	return err
}
