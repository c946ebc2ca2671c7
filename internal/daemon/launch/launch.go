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
	// pollEvery is how often the one process that holds the start lock looks at the socket.
	pollEvery = 4 * time.Millisecond
	// lockPatience is how long the others wait for that process, which may have been stopped,
	// before they look for themselves.
	lockPatience = time.Second
)

// Options say what server to start.
type Options struct {
	Socket string   // an absolute path
	Flags  []string // of the serve command
	// OnDemand says that an application needs the server. If the last server has crashed, its
	// flags are used in place of Flags.
	OnDemand bool
}

// Start returns once something listens at the socket. If nothing does or is about to, it runs
// this program's serve command, and reports that it did. It resets this process's limits.
func Start(ctx context.Context, opts Options) (started bool, err error) {
	inherit.ResetProcess()
	started, err = start(ctx, opts)
	if err != nil {
		// A server cannot write to its log that the log's folder is full.
		err = errors.Join(instance.CheckRoom(filepath.Dir(opts.Socket)), err)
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
	for pause := lockPatience; ; {
		select {
		case <-ctx.Done():
			return false, fmt.Errorf("another server has the right to %q, and does not listen: %w", opts.Socket, context.Cause(ctx))
		case err := <-locked:
			if err != nil {
				return false, err
			}
			pause = pollEvery
		case <-time.After(pause):
		}
		if state, err := instance.Look(opts.Socket); err != nil || state == instance.Held {
			return false, err
		}
		free, err := vacant(opts.Socket)
		if err != nil {
			return false, err
		}
		if free {
			err := run(ctx, opts)
			if free, _ := vacant(opts.Socket); err == nil || free || ctx.Err() != nil {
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

// vacant reports that no server is starting, serving or leaving.
func vacant(socket string) (bool, error) {
	if locked, err := instance.Locked(socket); err != nil || locked {
		return false, err
	}
	state, err := instance.Look(socket)
	return state != instance.Held, err
}
