package measure

import (
	"errors"
	"iter"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// Available returns the bytes that this process and its children can still take
// without swapping or meeting the limit of a control group.
func Available() (int64, error) { return available("/") }

// available reads proc and sys/fs/cgroup under root.
func available(root string) (int64, error) {
	fs, err := procfs.NewFS(filepath.Join(root, "proc"))
	if err != nil {
		return 0, err
	}
	info, err := fs.Meminfo()
	if err != nil {
		return 0, err
	}
	if info.MemAvailableBytes == nil {
		return 0, errors.New("/proc/meminfo does not give MemAvailable")
	}
	free := int64(*info.MemAvailableBytes)
	for h, dir := range controlGroups(root) {
		if room, ok := h.room(dir); ok {
			free = min(free, room)
		}
	}
	return free, nil
}

// Total returns the system's memory, or the lowest limit of the process's control groups if that is less.
func Total() (int64, error) {
	var system unix.Sysinfo_t
	if err := unix.Sysinfo(&system); err != nil {
		return 0, os.NewSyscallError("sysinfo", err)
	}
	return limited("/", int64(system.Totalram)*int64(system.Unit)), nil
}

func limited(root string, bytes int64) int64 {
	for h, dir := range controlGroups(root) {
		if limit, ok := h.limit(dir); ok {
			bytes = min(bytes, limit)
		}
	}
	return bytes
}

// controlGroups yields the folders of the process's memory groups and their ancestors. Every ancestor's limit
// applies, and in a container only the top may be visible.
func controlGroups(root string) iter.Seq2[hierarchy, string] {
	return func(yield func(hierarchy, string) bool) {
		for _, g := range ownGroups(root) {
			h := hierarchy{"sys/fs/cgroup", []string{"memory.max", "memory.high"}, "memory.current", "inactive_file"}
			if slices.Contains(g.Controllers, "memory") {
				h = hierarchy{"sys/fs/cgroup/memory", []string{"memory.limit_in_bytes"}, "memory.usage_in_bytes", "total_inactive_file"}
			} else if g.HierarchyID != 0 {
				continue
			}
			for path, top := filepath.Clean("/"+g.Path), false; !top; path, top = filepath.Dir(path), path == "/" {
				if !yield(h, filepath.Join(root, h.mount, path)) {
					return
				}
			}
		}
	}
}

// ownGroups returns none if the system has no /proc, or no control groups.
func ownGroups(root string) []procfs.Cgroup {
	fs, err := procfs.NewFS(filepath.Join(root, "proc"))
	if err != nil {
		return nil
	}
	self, err := fs.Self()
	if err != nil {
		return nil
	}
	groups, _ := self.Cgroups()
	return groups
}

// hierarchy names the files of one version of control groups.
type hierarchy struct {
	mount       string
	limits      []string
	usage       string
	reclaimable string // a key in memory.stat
}

func readSetting(dir, name string) string {
	text, _ := os.ReadFile(filepath.Join(dir, name)) // a missing file sets no limit
	return strings.TrimSpace(string(text))
}

// limit returns the lowest of a group's limits, and whether it has any.
func (h hierarchy) limit(dir string) (bytes int64, ok bool) {
	bytes = math.MaxInt64
	for _, name := range h.limits {
		if n, err := strconv.ParseInt(readSetting(dir, name), 10, 64); err == nil {
			bytes, ok = min(bytes, n), true
		}
	}
	return bytes, ok
}

func (h hierarchy) room(dir string) (bytes int64, ok bool) {
	limit, ok := h.limit(dir)
	if !ok {
		return 0, false
	}
	used := parseAmount(readSetting(dir, h.usage))
	for line := range strings.Lines(readSetting(dir, "memory.stat")) {
		if value, ok := strings.CutPrefix(line, h.reclaimable+" "); ok {
			used -= parseAmount(value)
		}
	}
	return max(limit-max(used, 0), 0), true
}
