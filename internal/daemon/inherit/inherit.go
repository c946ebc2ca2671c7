// Package inherit deals with the process attributes that a child takes from its parent, such as
// priority, CPU affinity and resource limits. A server must not take them from the application
// that happens to start it, since they would then apply to every application's drawing.
package inherit

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"

	"golang.org/x/sys/unix"
)

// ResetProcess gives the attributes of the whole process their defaults, as far as the kernel
// allows. It ignores refusals: [Restrictions] names what they leave.
func ResetProcess() {
	unix.Umask(0o022)
	for _, l := range limits() {
		if unix.Setrlimit(l.resource, &unix.Rlimit{Cur: unix.RLIM_INFINITY, Max: unix.RLIM_INFINITY}) != nil {
			setSoftLimit(l.resource, unix.RLIM_INFINITY)
		}
	}
	for _, resource := range []int{
		unix.RLIMIT_NOFILE, unix.RLIMIT_NPROC, unix.RLIMIT_MEMLOCK, unix.RLIMIT_SIGPENDING, unix.RLIMIT_MSGQUEUE,
		unix.RLIMIT_RSS, unix.RLIMIT_LOCKS, unix.RLIMIT_RTTIME, unix.RLIMIT_NICE,
	} {
		setSoftLimit(resource, unix.RLIM_INFINITY)
	}
	setSoftLimit(unix.RLIMIT_STACK, 8<<20) // The C library sizes the stacks of the driver's threads by it.
	setSoftLimit(unix.RLIMIT_CORE, 0)      // A core file would hold every application's content.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("0"), 0)
	_ = unix.Prctl(unix.PR_SET_THP_DISABLE, 0, 0, 0, 0)
	// An ignored signal stays ignored across exec, and a handled one gets its default action. The Go
	// runtime handles all signals but these.
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU, unix.SIGCONT)
}

// setSoftLimit sets a soft limit to value, or to the hard limit if that is lower.
func setSoftLimit(resource int, value uint64) {
	var l unix.Rlimit
	if unix.Getrlimit(resource, &l) == nil {
		l.Cur = min(value, l.Max)
		_ = unix.Setrlimit(resource, &l)
	}
}

// Start is cmd.Start from a thread whose own attributes have been given their defaults, as far
// as the kernel allows. Call [ResetProcess] first.
func Start(cmd *exec.Cmd) error {
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // The thread ends with the goroutine, so nothing else runs on it.
		resetThread()
		started <- cmd.Start()
	}()
	return <-started
}

func resetThread() {
	var all unix.CPUSet
	all.Fill()
	_ = unix.SchedSetaffinity(0, &all) // The kernel leaves out the CPUs that the cpuset forbids.

	// The policy is set apart from the nice value, since the kernel may allow only one of the two.
	_ = unix.Setpriority(unix.PRIO_PROCESS, 0, 0)
	if now, err := unix.SchedGetAttr(0, 0); err == nil {
		_ = unix.SchedSetAttr(0, &unix.SchedAttr{Policy: unix.SCHED_NORMAL, Nice: now.Nice}, 0)
	}

	const (
		ioprioWhoProcess = 1
		timerSlackNanos  = 50_000
	)
	_, _, _ = unix.Syscall(unix.SYS_IOPRIO_SET, ioprioWhoProcess, 0, 0) // The I/O priority follows the nice value.
	_, _, _ = unix.Syscall(unix.SYS_SET_MEMPOLICY, 0, 0, 0)             // Memory comes from any NUMA node.
	_, _, _ = unix.Syscall(unix.SYS_PERSONALITY, 0, 0, 0)               // A debugger turns address randomisation off.
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, timerSlackNanos, 0, 0, 0)
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, new(unix.Sigset_t), nil)
}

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
