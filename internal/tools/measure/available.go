package measure

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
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
	self, err := fs.Self()
	if err != nil {
		return 0, err
	}
	groups, _ := self.Cgroups() // A kernel may have no control groups.
	for _, g := range groups {
		h := hierarchy{"sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"}
		if slices.Contains(g.Controllers, "memory") {
			h = hierarchy{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"}
		} else if g.HierarchyID != 0 {
			continue
		}
		// Every ancestor's limit applies, and in a container only the top may be visible.
		for path := filepath.Clean("/" + g.Path); ; path = filepath.Dir(path) {
			if room, limited := h.room(filepath.Join(root, h.mount, path)); limited {
				free = min(free, room)
			}
			if path == "/" {
				break
			}
		}
	}
	return free, nil
}

// hierarchy names the files of one version of control groups.
type hierarchy struct {
	mount, limit, usage string
	reclaimable         string // a key in memory.stat
}

func (h hierarchy) room(dir string) (bytes int64, limited bool) {
	read := func(name string) string {
		text, _ := os.ReadFile(filepath.Join(dir, name)) // a missing file sets no limit
		return strings.TrimSpace(string(text))
	}
	limit, err := strconv.ParseInt(read(h.limit), 10, 64)
	if err != nil {
		return 0, false
	}
	used := parseAmount(read(h.usage))
	for line := range strings.Lines(read("memory.stat")) {
		if value, ok := strings.CutPrefix(line, h.reclaimable+" "); ok {
			used -= parseAmount(value)
		}
	}
	return max(limit-max(used, 0), 0), true
}
