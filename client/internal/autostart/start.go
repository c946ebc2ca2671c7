package client

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/gpusrv/gpusrv/internal/daemon/inherit"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	// restartGrace is left for a service manager to start its server again.
	restartGrace = time.Second
	// restrictedDelay lets another application start the server, if this one would pass on
	// restrictions that cannot be reset.
	restrictedDelay = 250 * time.Millisecond

	// Applications wait this long for the one that they have elected, which may have been stopped.
	// Then they elect another, and wait twice as long.
	firstRound = 2 * time.Second
	// startPatience bounds the wait for a server that neither listens nor fails.
	startPatience = time.Minute

	// A start that has not helped is repeated after twice as long each time.
	firstRestart   = 250 * time.Millisecond
	longestRestart = 8 * time.Second
)

func mayStart(opts Options) bool {
	off := os.Getenv("GPUSRV_NO_START")
	return !opts.NoStart && (off == "" || off == "0")
}

// unattended reports whether dialling failed for want of a server.
func unattended(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ENOTDIR)
}

// awaitServer connects to a server that this application or another starts, no sooner than due.
// The applications that need one elect a starter, and the rest sleep until that has finished.
func awaitServer(ctx context.Context, path string, due time.Time) (*net.UnixConn, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startPatience, fmt.Errorf("it does not listen after %v; run `gpusrv doctor`", startPatience))
	defer cancel()
	heardFailure := false
	for round := 0; ; {
		// An application that cannot start a server must not be elected, or all would fail with it.
		failure, starter, timedOut := checkCanStart(), true, false
		if failure == nil {
			turn, cancel := context.WithTimeout(ctx, max(time.Until(due), 0)+firstRound<<round)
			starter, failure = newElection(path, round).run(turn, func() error { return startServer(turn, path, due) })
			timedOut = turn.Err() != nil
			cancel()
		}
		socket, err := dial(ctx, path)
		switch {
		case err == nil:
			return socket, nil
		case ctx.Err() != nil:
			failure = context.Cause(ctx)
		case failure == nil && (starter || !unattended(err)):
			return nil, err
		case timedOut:
			round++
			continue
		case failure == nil: // The starter was killed, or has given up.
			continue
		case !starter && !heardFailure: // The cause may lie with that application, so another tries.
			heardFailure = true
			continue
		}
		return nil, fmt.Errorf("no server answers on %q, and starting one failed: %w", path, failure)
	}
}

// checkCanStart fails if gpusrv is not installed, or if this process's limits are too low for
// shared memory. A server would inherit those limits, and this process could not use it.
func checkCanStart() error {
	if _, err := exec.LookPath("gpusrv"); err != nil {
		return fmt.Errorf("%w; install gpusrv or add its folder to PATH, or run `gpusrv serve` yourself", err)
	}
	mem, fd, err := newStagingMemory()
	if err == nil {
		mem.Unmap()
		wire.CloseFiles([]int{fd})
	}
	return err
}

// startServer runs `gpusrv start` when it is due, unless a server listens by then. That command
// detaches the server, and exits when the server listens.
func startServer(ctx context.Context, path string, due time.Time) error {
	const lookEvery = 20 * time.Millisecond
	for {
		socket, err := dial(ctx, path)
		if err == nil {
			return socket.Close()
		}
		if !unattended(err) {
			return err
		}
		if !time.Now().Before(due) {
			break
		}
		sleep(ctx, lookEvery)
	}
	var words strings.Builder
	cmd := exec.CommandContext(ctx, "gpusrv", "start", "--on-demand", "--socket="+path)
	cmd.Stderr, cmd.SysProcAttr, cmd.WaitDelay = &words, &syscall.SysProcAttr{Setsid: true}, time.Second
	err := cmd.Run()
	switch {
	case words.Len() > 0 && err != nil:
		return errors.New(strings.TrimSpace(strings.TrimPrefix(words.String(), "gpusrv: ")))
	case errors.Is(err, syscall.ECHILD): // This program reaps its children itself.
		return nil
	}
	return err
}

// restarter starts servers during one wait for a server that has died.
type restarter struct {
	path    string // empty if none is to be started
	due     time.Time
	pause   time.Duration
	failure error // of the last start
}

// newRestarter returns one that starts nothing for a sandboxed application, since every other
// application's content would then pass through the sandbox.
func (c *Conn) newRestarter() *restarter {
	r := &restarter{due: time.Now()}
	if !c.sandboxed {
		r.path = c.startAt
	}
	if !c.onDemand {
		r.due = r.due.Add(min(restartGrace, c.opts.Patience/2))
	}
	return r
}

// after is given the failure of a try at connecting, and has a server started if it is time.
func (r *restarter) after(ctx context.Context, failure error) (*net.UnixConn, error) {
	if r.path == "" || !unattended(failure) {
		return nil, failure
	}
	if r.failure != nil && time.Now().Before(r.due) {
		return nil, r.failure // which says more
	}
	if len(inherit.Restrictions(0)) > 0 {
		sleep(ctx, restrictedDelay)
	}
	socket, err := awaitServer(ctx, r.path, r.due)
	r.pause = min(max(2*r.pause, firstRestart), longestRestart)
	r.due, r.failure = time.Now().Add(r.pause), err
	return socket, err
}
