// Package launch starts a server in the background. It runs in `gpusrv start`, a process
// between the application and the server that exits as soon as the server listens. So the
// server is nobody's child, and clients need to know nothing of how it is started.
package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/instance"
)

const pollEvery = 4 * time.Millisecond

// Start returns once something listens at socket, an absolute path. If nothing does or is about
// to, it runs this program's serve command with the flags, and reports that it did.
func Start(ctx context.Context, socket string, flags []string) (started bool, err error) {
	if err := instance.Prepare(socket); err != nil {
		return false, fmt.Errorf("%w; `gpusrv doctor` says how to mend that", err)
	}
	// The lock on this file is a turn at starting. The server gets a file of its own.
	turn, err := openLog(socket)
	if err != nil {
		return false, fmt.Errorf("the socket's folder cannot hold the log: %w", err)
	}
	defer turn.Close()
	for {
		if state, err := instance.Look(socket); err != nil || state == instance.Held {
			return false, err
		}
		if err := unix.Flock(int(turn.Fd()), unix.LOCK_EX|unix.LOCK_NB); err == nil {
			if free, err := vacant(socket); err != nil {
				return false, err
			} else if free {
				err := run(ctx, socket, flags)
				if free, _ := vacant(socket); err == nil || free || ctx.Err() != nil {
					return err == nil, err
				} // and otherwise a server that was started by hand got there first
			}
		} else if !errors.Is(err, unix.EWOULDBLOCK) {
			return false, os.NewSyscallError("flock", err)
		}
		select {
		case <-ctx.Done():
			return false, fmt.Errorf("another server has the right to %q, and does not listen: %w", socket, context.Cause(ctx))
		case <-time.After(pollEvery):
		}
	}
}

// vacant reports that no server is starting, serving or leaving.
func vacant(socket string) (bool, error) {
	if locked, err := instance.Locked(socket); err != nil || locked {
		return false, err
	}
	state, err := instance.Look(socket)
	return state != instance.Held, err
}

// run starts a server and waits until it listens. One that is given up on is left to go on starting.
func run(ctx context.Context, socket string, flags []string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	log, err := openLog(socket)
	if err != nil {
		return err
	}
	defer log.Close()
	from, err := trim(log)
	if err := errors.Join(err, withholdDescriptors()); err != nil {
		return err
	}
	cmd := exec.Command(program, slices.Concat([]string{"serve"}, flags, []string{"--socket", socket, "--own-log"})...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = "/", environment(os.Environ(), socket), log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	for {
		select {
		case err := <-exited:
			if err == nil { // it was stopped, or idle
				return nil
			}
			return fmt.Errorf("the server ended (%w), and wrote to %s:\n%s", err, log.Name(), since(log, from))
		case <-ctx.Done():
			return fmt.Errorf("the server (process %d) does not listen yet: %w", cmd.Process.Pid, context.Cause(ctx))
		case <-time.After(pollEvery):
		}
		if state, err := instance.Look(socket); err != nil || state == instance.Held {
			return err
		}
	}
}

// withholdDescriptors keeps from the server all that the application left open across exec.
func withholdDescriptors() error {
	entries, err := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		if fd, _ := strconv.Atoi(entry.Name()); fd > unix.Stderr {
			unix.CloseOnExec(fd)
		}
	}
	return err
}
