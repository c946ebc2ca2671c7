// Package launch starts a server in the background. It runs in `gpusrv start`, a process
// between the application and the server that exits as soon as the server listens. So the
// server is not the application's child, and clients need to know nothing of how it is started.
package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/daemon/inherit"
	"github.com/gpusrv/gpusrv/internal/daemon/instance"
)

const (
	// pollInterval is how often the one process that holds the start lock looks at the socket.
	pollInterval = 4 * time.Millisecond
	// startLockTimeout is how long other processes wait for the start lock, whose holder may be stopped, before they check
	// the socket themselves.
	startLockTimeout = time.Second
)

// Options say what server to start.
type Options struct {
	Socket string   // an absolute path
	Flags  []string // the flags of the serve command
	// OnDemand says that an application needs the server. If the last server has crashed, its
	// flags are used in place of Flags.
	OnDemand bool
}

// Start returns once something listens at the socket. If no server is running or starting, it runs this program's serve
// command, and reports that it did. It resets this process's resource limits.
func Start(ctx context.Context, opts Options) (started bool, err error) {
	inherit.ResetProcess()
	started, err = start(ctx, opts)
	if err != nil {
		// A server cannot write to its log that the log's folder is full.
		err = errors.Join(instance.CheckFreeSpace(filepath.Dir(opts.Socket)), err)
	}
	return started, err
}

func start(ctx context.Context, opts Options) (started bool, err error) {
	if err := instance.Prepare(opts.Socket); err != nil {
		return false, fmt.Errorf("%w; `gpusrv doctor` says how to mend that", err)
	}
	// The start lock is on this open file. The server opens the log separately, so it does not hold that lock.
	lock, err := openLog(opts.Socket)
	if err != nil {
		return false, fmt.Errorf("the socket's folder cannot hold the log: %w", err)
	}
	defer lock.Close()
	locked := lockAsync(lock)
	for pause := startLockTimeout; ; {
		select {
		case <-ctx.Done():
			return false, fmt.Errorf("another server has the right to %q, and does not listen: %w", opts.Socket, context.Cause(ctx))
		case err := <-locked:
			if err != nil {
				return false, err
			}
			pause = pollInterval
		case <-time.After(pause):
		}
		if state, err := instance.Probe(opts.Socket); err != nil || state == instance.Bound {
			return false, err
		}
		free, err := isUnused(opts.Socket)
		if err != nil {
			return false, err
		}
		if free {
			err := run(ctx, opts)
			if free, _ := isUnused(opts.Socket); err == nil || free || ctx.Err() != nil {
				return err == nil, err
			} // Otherwise another server got there first.
		}
	}
}

// lockAsync waits for an exclusive lock in the background, since flock cannot be interrupted.
func lockAsync(file *os.File) <-chan error {
	locked, fd := make(chan error, 1), int(file.Fd())
	go func() { locked <- os.NewSyscallError("flock", unix.Flock(fd, unix.LOCK_EX)) }()
	return locked
}

// isUnused reports whether no server is starting, serving or exiting at a socket.
func isUnused(socket string) (bool, error) {
	if locked, err := instance.Locked(socket); err != nil || locked {
		return false, err
	}
	state, err := instance.Probe(socket)
	return state != instance.Bound, err
}
