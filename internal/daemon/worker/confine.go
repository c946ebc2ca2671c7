package worker

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/landlock-lsm/go-landlock/landlock"
	landlocksys "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Support says which means of confinement the kernel has. A worker runs without those that it lacks.
type Support struct {
	Landlock bool // keeps a worker from the user's files
	Seccomp  bool // keeps a worker from the network, and from starting, signalling or tracing processes
}

// KernelSupport asks the kernel.
func KernelSupport() Support {
	version, err := landlocksys.LandlockGetABIVersion()
	return Support{Landlock: err == nil && version > 0, Seccomp: seccomp.Supported()}
}

// exit ends a worker without running the exit hooks of the program that it is a copy of.
func exit() { unix.Exit(0) }

// prepareProcess drops what a new worker has inherited, and makes it the process that a lack of memory ends first.
func prepareProcess() error {
	descriptors, err := openDescriptors()
	if err != nil {
		return err
	}
	for fd := range descriptors {
		// The Go runtime's own descriptors are close-on-exec. The rest have leaked from the server or its parent.
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 && fd > unix.Stderr {
			_ = unix.Close(fd)
		}
	}
	// A worker is as safe without these two, and some containers refuse them.
	_ = os.WriteFile("/proc/self/comm", []byte(processName), 0)
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	return unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{})
}

// openDescriptors returns the file name of each of this process's descriptors.
func openDescriptors() (map[int]string, error) {
	self, err := procfs.Self()
	if err != nil {
		return nil, err
	}
	numbers, err := self.FileDescriptors()
	names := make(map[int]string)
	for _, fd := range numbers {
		names[int(fd)], _ = os.Readlink(fmt.Sprint("/proc/self/fd/", fd)) // The listing's own descriptor has been closed.
	}
	return names, err
}

// confine applies to all threads, those that libraries have started too.
func confine(writable []string) error {
	if err := limitData(); err != nil {
		return fmt.Errorf("limiting memory: %w", err)
	}
	if err := restrictFiles(writable); err != nil {
		return fmt.Errorf("applying Landlock: %w", err)
	}
	if !seccomp.Supported() {
		return nil
	}
	return seccomp.LoadFilter(seccomp.Filter{NoNewPrivs: true, Flag: seccomp.FilterFlagTSync, Policy: systemCallPolicy()})
}

// limitData bounds a worker whose server has been stopped, and so cannot watch it. The limit counts memory that is mapped
// and never touched, so it is well above the one that the pool applies.
func limitData() error {
	self, err := procfs.Self()
	if err != nil {
		return err
	}
	status, err := self.NewStatus()
	var limit unix.Rlimit
	if err := errors.Join(err, unix.Getrlimit(unix.RLIMIT_DATA, &limit)); err != nil {
		return err
	}
	most := min(limit.Cur, status.VmData+3*wire.MaxWorkerBytes)
	return unix.Setrlimit(unix.RLIMIT_DATA, &unix.Rlimit{Cur: most, Max: most})
}

func restrictFiles(writable []string) error {
	descriptors, err := openDescriptors()
	if err != nil {
		return err
	}
	var devices []string // NVIDIA's driver opens its devices again for each mapping.
	for _, name := range descriptors {
		if info, err := os.Stat(name); err == nil && info.Mode()&fs.ModeCharDevice != 0 && !slices.Contains(devices, name) {
			devices = append(devices, name)
		}
	}
	return landlock.V10.BestEffort().Restrict(landlock.RWFiles(devices...).WithIoctlDev(), landlock.RWDirs(writable...).IgnoreIfMissing())
}
