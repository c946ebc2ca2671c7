package measure

import (
	"context"
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// VRAMSource says how a figure for GPU memory was obtained.
type VRAMSource string

// The sources, the best first.
const (
	FromDRM    VRAMSource = "drm-fdinfo"    // by process, from the kernel
	FromNvidia VRAMSource = "nvidia-smi"    // by process
	FromChange VRAMSource = "device-change" // other programs' changes are in it too
)

// VRAM is memory that the GPU driver holds, which PSS does not show. The zero
// value means that the driver gives no figure.
type VRAM struct {
	Bytes  int64
	Source VRAMSource
}

// VRAMMeter measures the GPU memory of processes that start after it does.
type VRAMMeter struct{ before int64 }

// StartVRAM notes how much of the devices' memory is in use.
func StartVRAM(ctx context.Context) VRAMMeter {
	return VRAMMeter{queryNvidia(ctx).used() + sysfsUsed()}
}

// Read measures pids, of which at least contexts have a GL context. A list by
// process that shows fewer is incomplete, as in a container, and is not used.
func (m VRAMMeter) Read(ctx context.Context, pids []int, contexts int) VRAM {
	if bytes := drmFiles(pids).Used(); bytes > 0 {
		return VRAM{bytes, FromDRM}
	}
	nvidia := queryNvidia(ctx)
	if bytes, listed := nvidia.usedBy(pids); bytes > 0 && listed >= contexts {
		return VRAM{bytes, FromNvidia}
	}
	if change := nvidia.used() + sysfsUsed() - m.before; change > 0 {
		return VRAM{change, FromChange}
	}
	return VRAM{}
}

// sysfsUsed sums over the devices whose driver is amdgpu.
func sysfsUsed() int64 {
	var used int64
	files, _ := filepath.Glob("/sys/class/drm/renderD*/device/mem_info_vram_used") // Glob fails only for a malformed pattern.
	for _, file := range files {
		if text, err := os.ReadFile(file); err == nil {
			used += parseAmount(string(text))
		}
	}
	return used
}

// nvidiaLog is part of what `nvidia-smi -q -x` prints: its CSV queries leave
// graphics processes out.
type nvidiaLog struct {
	GPUs []struct {
		Used      string `xml:"fb_memory_usage>used"`
		Processes []struct {
			PID  int    `xml:"pid"`
			Used string `xml:"used_memory"`
		} `xml:"processes>process_info"`
	} `xml:"gpu"`
}

// queryNvidia returns an empty log where nvidia-smi is missing or fails.
func queryNvidia(ctx context.Context) nvidiaLog {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	var log nvidiaLog
	out, err := exec.CommandContext(ctx, "nvidia-smi", "-q", "-x").Output()
	if err != nil || xml.Unmarshal(out, &log) != nil {
		return nvidiaLog{}
	}
	return log
}

func (l nvidiaLog) used() int64 {
	var bytes int64
	for _, gpu := range l.GPUs {
		bytes += parseAmount(gpu.Used)
	}
	return bytes
}

// usedBy returns the GPU memory of the given processes, and how many entries of the log report a figure for them.
func (l nvidiaLog) usedBy(pids []int) (bytes int64, listed int) {
	for _, gpu := range l.GPUs {
		for _, p := range gpu.Processes {
			if used := parseAmount(p.Used); used > 0 && slices.Contains(pids, p.PID) {
				bytes += used
				listed++
			}
		}
	}
	return bytes, listed
}
