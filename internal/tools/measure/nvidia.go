package measure

import (
	"context"
	"encoding/xml"
	"os/exec"
	"slices"
	"time"
)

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

// usedBy also counts the entries that it finds a figure in.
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
