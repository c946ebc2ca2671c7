// Package measure asks the kernel and the GPU driver what processes cost.
package measure

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// Memory is the main memory that a set of processes takes, in bytes.
type Memory struct {
	// PSS is the kernel's proportional set size, pages in swap included.
	PSS int64
	// Anonymous is the part that no file backs, which a second copy of the
	// processes would take again.
	Anonymous int64
	// Unmapped is shared memory that the processes keep alive but that is in
	// none of their page tables, and so in nobody's PSS.
	Unmapped int64
	// Observer is the share of the processes' programs and libraries that the
	// kernel charges to the calling process because it maps them too. That is
	// half of such a page for one process, and little for many.
	Observer int64
}

// Total returns the PSS that the processes would have with no observer, and with all of their shared memory mapped.
func (m Memory) Total() int64 { return m.PSS + m.Unmapped + m.Observer }

// Processes measures the given processes together.
func Processes(pids []int) (Memory, error) {
	var m Memory
	mapped := make(map[fileID]int64)   // the PSS of each file
	resident := make(map[fileID]int64) // the size of each shared memory object
	for _, pid := range pids {
		proc, err := procfs.NewProc(pid)
		if err != nil {
			return Memory{}, err
		}
		rollup, err := proc.ProcSMapsRollup()
		if err != nil {
			return Memory{}, err
		}
		m.PSS += int64(rollup.Pss + rollup.SwapPss)
		m.Anonymous += int64(rollup.Anonymous)
		maps, err := fileMappings(pid)
		if err != nil {
			return Memory{}, err
		}
		for _, mp := range maps {
			mapped[mp.file] += mp.pss
			if isSharedMemory(mp.path) { // only a privileged caller can follow this link
				noteSharedMemory(resident, fmt.Sprintf("/proc/%d/map_files/%s", pid, mp.addresses))
			}
		}
		for _, link := range descriptors(pid) {
			if path, err := os.Readlink(link); err == nil && isSharedMemory(path) {
				noteSharedMemory(resident, link)
			}
		}
	}
	for file, size := range resident {
		m.Unmapped += max(size-mapped[file], 0)
	}
	own, err := fileMappings(os.Getpid())
	for _, mp := range own {
		if _, shared := mapped[mp.file]; shared && !isSharedMemory(mp.path) {
			m.Observer += max(mp.pss-mp.private, 0)
		}
	}
	return m, err
}

// descriptors returns the /proc link of each file that a process has open.
func descriptors(pid int) []string {
	links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid)) // Glob fails only for a malformed pattern.
	return links
}

func isSharedMemory(path string) bool {
	return strings.HasPrefix(path, "/memfd:") || strings.HasPrefix(path, "/SYSV") ||
		path == "/dev/zero (deleted)" || strings.HasPrefix(path, "/dev/shm/") && strings.HasSuffix(path, " (deleted)")
}

func noteSharedMemory(resident map[fileID]int64, link string) {
	var stat unix.Stat_t
	if unix.Stat(link, &stat) == nil {
		resident[fileID{unix.Major(stat.Dev), unix.Minor(stat.Dev), stat.Ino}] = stat.Blocks * 512
	}
}

// Resident returns the calling process's resident memory, or 0 without /proc. Unlike PSS, it takes constant time to
// read.
func Resident() int64 {
	self, err := procfs.Self()
	if err != nil {
		return 0
	}
	status, _ := self.NewStatus() // it is zero after an error
	return int64(status.VmRSS)
}

// Proportional returns a process's PSS, pages in swap included.
func Proportional(pid int) (int64, error) {
	proc, err := procfs.NewProc(pid)
	if err != nil {
		return 0, err
	}
	rollup, err := proc.ProcSMapsRollup()
	return int64(rollup.Pss + rollup.SwapPss), err
}

// OwnDRM returns the DRM files that the calling process has open now.
func OwnDRM() DRMFiles { return drmFiles([]int{os.Getpid()}) }
