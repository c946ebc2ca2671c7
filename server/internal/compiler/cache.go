package compiler

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/daemon/instance"
)

// Cache is the folder that holds verdicts and Mesa's disk cache, or "" if there is none.
//
// Mesa's cache is not the user's usual one, because workers write to it, and what is in it gets run.
type Cache string

// OpenCache points Mesa at the cache, which it reads from the environment when a device is opened. It changes the
// environment once for the process, since a C library cannot do that safely while a driver's threads read it.
var OpenCache = sync.OnceValue(func() Cache {
	c := chooseCache()
	if c == "" {
		return c
	}
	for _, setting := range [...][2]string{
		{"MESA_SHADER_CACHE_DIR", c.driverFolder()}, {"MESA_SHADER_CACHE_DISABLE", "false"}, {"MESA_SHADER_CACHE_MAX_SIZE", "1G"},
		// Mesa's other formats are files that it keeps open, which trim could not remove.
		{"MESA_DISK_CACHE_MULTI_FILE", "true"}, {"MESA_DISK_CACHE_SINGLE_FILE", "false"}, {"MESA_DISK_CACHE_DATABASE", "false"},
	} {
		_ = os.Setenv(setting[0], setting[1]) // Setenv fails only for an invalid name or a NUL byte.
	}
	return c
})

// chooseCache falls back on the temporary folder, since llvmpipe has no other way to hand machine code over.
func chooseCache() Cache {
	candidates := []Cache{Cache(filepath.Join(os.TempDir(), fmt.Sprintf("gpusrv-shaders-%d", os.Geteuid())))}
	if home, err := os.UserCacheDir(); err == nil {
		candidates = slices.Insert(candidates, 0, Cache(filepath.Join(home, "gpusrv", "shaders")))
	}
	for _, c := range candidates {
		if c.create() == nil && c.isWritable() {
			return c
		}
	}
	return ""
}

func (c Cache) verdictFolder() string { return filepath.Join(string(c), "verdicts") }

func (c Cache) driverFolder() string { return filepath.Join(string(c), "driver") }

// create makes the folders, and refuses a cache that another user could write to.
func (c Cache) create() error {
	if err := os.MkdirAll(string(c), 0o700); err != nil {
		return err
	}
	info, err := os.Lstat(string(c))
	if err != nil {
		return err
	}
	if !info.IsDir() || instance.Owner(info) != os.Geteuid() || info.Mode().Perm()&0o022 != 0 {
		return fmt.Errorf("%q must be a folder that only you can write to", string(c))
	}
	// A running Mesa does not make its own folder again.
	return errors.Join(os.MkdirAll(c.verdictFolder(), 0o700), os.MkdirAll(filepath.Join(c.driverFolder(), "mesa_shader_cache"), 0o700))
}

func (c Cache) isWritable() bool {
	probe, err := os.CreateTemp(string(c), "probe")
	if err != nil {
		return false
	}
	_, err = probe.Write(make([]byte, os.Getpagesize()))
	return errors.Join(err, probe.Close(), os.Remove(probe.Name())) == nil
}

// files yields the files in a folder. Another server may be removing them.
func files(folder string) iter.Seq2[string, fs.FileInfo] {
	return func(yield func(string, fs.FileInfo) bool) {
		_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return nil
			}
			if info, err := entry.Info(); err == nil && !yield(path, info) {
				return fs.SkipAll
			}
			return nil
		})
	}
}

// codeSince lists the entries that Mesa has written since a time, by their paths under the driver's folder.
func (c Cache) codeSince(start time.Time) (names []string) {
	const clockTick = 20 * time.Millisecond // of a file's times
	for path, info := range files(c.driverFolder()) {
		if info.ModTime().After(start.Add(-clockTick)) && filepath.Ext(path) != ".tmp" {
			names = append(names, strings.TrimPrefix(path, c.driverFolder()))
		}
	}
	return names
}

// hasCode reports whether the entries are still there, which a cleaner of old files may have changed.
func (c Cache) hasCode(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return unix.Access(c.driverFolder()+name, unix.R_OK) != nil })
}

// trim empties a cache that is larger than most, and reports whether it has.
func (c Cache) trim(most int64) (emptied bool, err error) {
	var paths []string
	var bytes int64
	for path, info := range files(string(c)) {
		paths, bytes = append(paths, path), bytes+max(info.Size(), int64(os.Getpagesize()))
	}
	if bytes <= most {
		return false, nil
	}
	for _, path := range paths {
		if failure := os.Remove(path); failure != nil {
			err = failure
		}
	}
	return true, err
}
