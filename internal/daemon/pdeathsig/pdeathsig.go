// Package pdeathsig starts a child process that does not outlive its parent.
package pdeathsig

import (
	"cmp"
	"errors"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// Start is cmd.Start for a child that receives the signal when this process ends for any reason.
//
// Linux sends the signal when the forking thread ends, and Go ends a thread when a goroutine exits while locked to it.
// Start therefore reserves the forking thread for as long as the child runs.
func Start(cmd *exec.Cmd, signal syscall.Signal) error {
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, new(syscall.SysProcAttr))
	cmd.SysProcAttr.Pdeathsig = signal
	started := make(chan error)
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		if err := cmd.Start(); err != nil {
			started <- err
			return
		}
		pid := cmd.Process.Pid
		started <- nil
		for err := error(unix.EINTR); errors.Is(err, unix.EINTR); {
			err = unix.Waitid(unix.P_PID, pid, nil, unix.WEXITED|unix.WNOWAIT, nil) // WNOWAIT leaves the child for cmd.Wait to reap.
		}
	}()
	return <-started
}
