// Package tether starts a child process that does not outlive its parent.
package tether

import (
	"cmp"
	"errors"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// Start is cmd.Start for a child that gets the signal when this process ends, however it does.
//
// Linux sends the signal when the thread that forked ends, and Go ends a thread with any
// goroutine that is locked to it. So that thread is kept apart for as long as the child runs.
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
			err = unix.Waitid(unix.P_PID, pid, nil, unix.WEXITED|unix.WNOWAIT, nil) // which leaves it for cmd.Wait
		}
	}()
	return <-started
}
