package blame

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/daemon/instance"
)

// Each incident is a file that is named by its ID and holds one Record, so servers that share a
// folder never write to the same file. A server makes its file when it starts, and locks it while it lives.
const (
	fileName = `^[a-z2-7]{8}(\.new)?$`
	unlogged = ".new"
)

// Folders are where a socket's incidents are kept.
type Folders struct {
	State    string // outlasts a reboot; empty if the user has no home
	Fallback string // beside the socket, for when State cannot be written
}

// FoldersOf returns the folders of a socket. They need not exist.
func FoldersOf(socket string) Folders {
	f := Folders{Fallback: socket + ".blame"}
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		f.State = filepath.Join(state, "gpusrv", "blame")
	} else if home, err := os.UserHomeDir(); err == nil {
		f.State = filepath.Join(home, ".local", "state", "gpusrv", "blame")
	}
	return f
}

// History returns the incidents in the folders. It ignores what cannot be read.
func (f Folders) History() History {
	h, _ := f.scan()
	return slices.DeleteFunc(h, func(in *Incident) bool { return in.Cause == Unknown })
}

// scan returns the records of servers that have ended, and the files that hold no record.
func (f Folders) scan() (h History, corrupt []string) {
	named := regexp.MustCompile(fileName)
	for _, dir := range []string{f.State, f.Fallback} {
		if !isOurs(dir) {
			continue
		}
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if !entry.Type().IsRegular() || !named.MatchString(entry.Name()) {
				continue
			}
			path := filepath.Join(dir, entry.Name())
			if in, err := readIncident(path); err == nil {
				h = append(h, in)
			} else if errors.Is(err, errCorrupt) {
				corrupt = append(corrupt, path)
			}
		}
	}
	slices.SortStableFunc(h, func(a, b *Incident) int { return a.Time.Compare(b.Time) })
	return h, corrupt
}

// isOurs reports whether only this user can write in a folder, since the socket may be in /tmp.
func isOurs(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && instance.Owner(info) == os.Geteuid() && info.Mode().Perm()&0o022 == 0
}

var errCorrupt = errors.New("the file holds no record")

func readIncident(path string) (*Incident, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if err := unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	in := &Incident{ID: strings.TrimSuffix(info.Name(), unlogged), Time: info.ModTime(), path: path}
	err = binary.Read(file, binary.NativeEndian, &in.Record)
	switch {
	case info.Size() == 0 && time.Since(in.Time) < time.Minute: // Its server is about to lock it.
		return nil, err
	case err != nil || in.Version != recordVersion || in.Cause > Reset || int(in.Count) > len(in.Programs):
		return nil, errCorrupt
	}
	return in, nil
}

// Forgive removes the incidents with the given IDs, and all that have a program in common with
// one of those. It returns how many it has removed.
func (f Folders) Forgive(ids []string) (removed int, err error) {
	h := f.History()
	var named History
	for _, id := range ids {
		i := slices.IndexFunc(h, func(in *Incident) bool { return in.ID == id })
		if i < 0 {
			return 0, fmt.Errorf("there is no incident %q; `gpusrv doctor` lists them", id)
		}
		named = append(named, h[i])
	}
	for _, in := range h {
		if !slices.ContainsFunc(named, func(other *Incident) bool {
			return other == in || slices.ContainsFunc(other.programs(), func(p Program) bool { return in.involves(p.Key) })
		}) {
			continue
		}
		if err := os.Remove(in.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return removed, err
		}
		removed++
	}
	return removed, nil
}
