package worker

import (
	"os"
	"slices"
	"strings"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/sys/unix"
)

// allowedCalls are the system calls that a worker may make with any arguments. Each line is a topic: memory, threads,
// signals, time, waiting, descriptors, names of files, which Landlock governs, and facts about the process.
const allowedCalls = `
	brk mmap mmap2 mprotect mremap munmap madvise membarrier memfd_create
	futex futex_time64 set_robust_list rseq sched_yield sched_getaffinity exit exit_group
	rt_sigaction rt_sigprocmask rt_sigreturn sigreturn sigaltstack restart_syscall
	clock_gettime clock_gettime64 clock_getres gettimeofday time nanosleep clock_nanosleep
	poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
	read readv pread64 write writev pwrite64 recvmsg sendmsg lseek close dup dup2 dup3 pipe2 fcntl flock ioctl
	fstat fstatfs ftruncate fallocate fsync getdents64
	open openat stat lstat newfstatat statx access faccessat faccessat2 readlink readlinkat
	mkdir mkdirat rename renameat renameat2 unlink unlinkat
	getpid gettid getuid geteuid getgid getegid getrusage getrandom uname sysinfo`

// systemCallPolicy makes every other call fail with EPERM. Killing the worker instead would turn a new driver's harmless
// call into a refused shader.
func systemCallPolicy() seccomp.Policy {
	names := strings.Fields(allowedCalls)
	if machine, err := arch.GetInfo(""); err == nil { // Otherwise loading the policy reports the error.
		names = slices.DeleteFunc(names, func(name string) bool {
			_, exists := machine.SyscallNames[name]
			return !exists
		})
	}
	withFirstArgument := func(name string, is seccomp.Operation, value int) seccomp.NameWithConditions {
		return seccomp.NameWithConditions{Name: name, Conditions: seccomp.ArgumentConditions{{Operation: is, Value: uint64(value)}}}
	}
	return seccomp.Policy{DefaultAction: seccomp.ActionErrno, Syscalls: []seccomp.SyscallGroup{
		// A filter cannot read clone3's flags, and ENOSYS makes the C library use clone.
		{Action: seccomp.ActionErrno | seccomp.Action(unix.ENOSYS), Names: []string{"clone3"}},
		{Action: seccomp.ActionAllow, Names: names, NamesWithCondtions: []seccomp.NameWithConditions{
			withFirstArgument("prctl", seccomp.Equal, unix.PR_SET_NAME),
			withFirstArgument("tgkill", seccomp.Equal, os.Getpid()),
			withFirstArgument("clone", seccomp.BitsSet, unix.CLONE_THREAD),
		}},
	}}
}
