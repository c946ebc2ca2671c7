package measure

import (
	"slices"

	"github.com/prometheus/procfs"
)

// Family returns the running processes in the sessions that leaders started,
// and all their descendants. A leader itself may have exited.
func Family(leaders ...int) ([]int, error) {
	procs, err := procfs.AllProcs()
	if err != nil {
		return nil, err
	}
	var family []int
	children := make(map[int][]int) // of the processes outside those sessions
	for _, proc := range procs {
		stat, err := proc.Stat()
		switch {
		case err != nil || stat.State == "Z" && stat.NumThreads <= 1: // it has exited
		case slices.Contains(leaders, stat.Session):
			family = append(family, stat.PID)
		default:
			children[stat.PPID] = append(children[stat.PPID], stat.PID)
		}
	}
	for i := 0; i < len(family); i++ {
		family = append(family, children[family[i]]...)
	}
	return family, nil
}
