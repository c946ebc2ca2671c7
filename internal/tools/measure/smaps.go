package measure

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

type fileID struct {
	major, minor uint32
	inode        uint64
}

// mapping is one entry of /proc/PID/smaps, which package procfs only sums.
type mapping struct {
	addresses    string // as /proc/PID/map_files spells them
	file         fileID
	path         string
	pss, private int64
}

func fileMappings(pid int) ([]mapping, error) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/smaps", pid))
	if err != nil {
		return nil, err
	}
	var maps []mapping
	for line := range strings.Lines(string(text)) {
		key, value, _ := strings.Cut(line, " ")
		switch {
		case !strings.HasSuffix(key, ":"):
			maps = append(maps, parseMapping(line))
		case key == "Pss:":
			maps[len(maps)-1].pss = parseAmount(value)
		case key == "Private_Clean:" || key == "Private_Dirty:":
			maps[len(maps)-1].private += parseAmount(value)
		}
	}
	return slices.DeleteFunc(maps, func(m mapping) bool { return m.file.inode == 0 }), nil
}

func parseMapping(line string) mapping {
	var m mapping
	var start, end, offset uint64
	var mode string
	if _, err := fmt.Sscanf(line, "%x-%x %s %x %x:%x %d", &start, &end, &mode, &offset, &m.file.major, &m.file.minor, &m.file.inode); err != nil {
		return mapping{}
	}
	m.addresses = fmt.Sprintf("%x-%x", start, end)
	if i := strings.IndexByte(line, '/'); i >= 0 {
		m.path = strings.TrimSuffix(line[i:], "\n")
	}
	return m
}

// parseAmount reads bytes as the kernel and nvidia-smi write them, where kB is
// 1024. Anything else, such as "N/A", is 0.
func parseAmount(text string) int64 {
	number, unit, _ := strings.Cut(strings.TrimSpace(text), " ")
	n, _ := strconv.ParseInt(number, 10, 64)
	switch unit {
	case "kB", "KiB":
		return n << 10
	case "MiB":
		return n << 20
	}
	return n
}
