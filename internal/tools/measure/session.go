package measure

import (
	"slices"

	"github.com/prometheus/procfs"
)

// SessionProcesses returns the running processes in the sessions that leaders started,
// and all their descendants. A leader itself may have exited.
func SessionProcesses(leaders ...int) ([]int, error) {
	procs, err := procfs.AllProcs()
	if err != nil {
		return nil, err
	}
	var pids []int
	children := make(map[int][]int) // by parent, for the processes outside those sessions
	for _, proc := range procs {
		stat, err := proc.Stat()
		switch {
		case err != nil || stat.State == "Z" && stat.NumThreads <= 1: // The process has exited.
		case slices.Contains(leaders, stat.Session):
			pids = append(pids, stat.PID)
		default:
			children[stat.PPID] = append(children[stat.PPID], stat.PID)
		}
	}
	for i := 0; i < len(pids); i++ {
		pids = append(pids, children[pids[i]]...)
	}
	return pids, nil
}
