package inherit

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// limit is a resource limit that is normally absent, and that makes a server fail when it is reached.
type limit struct {
	resource int
	unit     string
}

func limits() []limit {
	return []limit{
		{unix.RLIMIT_CPU, "seconds of CPU time (ulimit -t)"},
		{unix.RLIMIT_AS, "bytes of address space (ulimit -v)"},
		{unix.RLIMIT_DATA, "bytes of data (ulimit -d)"},
		{unix.RLIMIT_FSIZE, "bytes in a file (ulimit -f)"},
	}
}

// Restrictions describes the attributes of a process that an ordinary user cannot reset, and that
// would slow a server or make it fail. A pid of 0 is the caller.
func Restrictions(pid int) (found []string) {
	if attr, err := unix.SchedGetAttr(pid, 0); err == nil {
		if attr.Nice > 0 {
			found = append(found, fmt.Sprint("a nice value of ", attr.Nice))
		}
		if attr.Policy == unix.SCHED_IDLE {
			found = append(found, "the idle scheduling policy")
		}
	}
	var l unix.Rlimit
	for _, kind := range limits() {
		if unix.Prlimit(pid, kind.resource, nil, &l) == nil && l.Max != unix.RLIM_INFINITY {
			found = append(found, fmt.Sprintf("a limit of %d %s", l.Max, kind.unit))
		}
	}
	const kernelDefault = 4096
	if unix.Prlimit(pid, unix.RLIMIT_NOFILE, nil, &l) == nil && l.Max < kernelDefault {
		found = append(found, fmt.Sprintf("a limit of %d open files (ulimit -n)", l.Max))
	}
	return found
}
