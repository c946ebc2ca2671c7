// Package autostart connects to the server on a socket, and starts one if there is none. However many
// applications need a server at once, one of them starts it and the rest wait.
package autostart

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

	"github.com/gpusrv/gpusrv/client/internal/backoff"
	"github.com/gpusrv/gpusrv/client/internal/transport"
	"github.com/gpusrv/gpusrv/internal/daemon/inherit"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	// restartGrace is the time that a service manager has to start its server again.
	restartGrace = time.Second
	// restrictedDelay lets another application start the server, if this one would pass on
	// restrictions that cannot be reset.
	restrictedDelay = 250 * time.Millisecond

	// Applications wait this long for the one that they have elected, which may have been stopped.
	// Then they elect another, and wait twice as long.
	firstRound = 2 * time.Second
	// startTimeout bounds the wait for a server that neither listens nor fails.
	startTimeout = time.Minute

	// A start that has not helped is repeated after twice as long each time.
	firstRestart   = 250 * time.Millisecond
	longestRestart = 8 * time.Second
)

// Enabled reports whether the environment lets this application start a server.
func Enabled() bool {
	off := os.Getenv("GPUSRV_NO_START")
	return off == "" || off == "0"
}

// IsNoServer reports whether dialling failed because no server listens.
func IsNoServer(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ENOTDIR)
}

// Await connects to a server that this application or another starts, no sooner than due.
// The applications that need one elect a starter, and the rest sleep until that has finished.
func Await(ctx context.Context, path string, due time.Time) (*net.UnixConn, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("it does not listen after %v; run `gpusrv doctor`", startTimeout))
	defer cancel()
	sawFailure := false
	for round := 0; ; {
		// An application that cannot start a server must not be elected, or all would fail with it.
		failure, starter, timedOut := checkCanStart(), true, false
		if failure == nil {
			roundCtx, cancel := context.WithTimeout(ctx, max(time.Until(due), 0)+firstRound<<round)
			starter, failure = newElection(path, round).run(roundCtx, func() error { return startServer(roundCtx, path, due) })
			timedOut = roundCtx.Err() != nil
			cancel()
		}
		socket, err := Dial(ctx, path)
		switch {
		case err == nil:
			return socket, nil
		case ctx.Err() != nil:
			failure = context.Cause(ctx)
		case failure == nil && (starter || !IsNoServer(err)):
			return nil, err
		case timedOut:
			round++
			continue
		case failure == nil: // The starter was killed, or has given up.
			continue
		case !starter && !sawFailure: // The cause may lie with that application, so another tries.
			sawFailure = true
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
	mem, fd, err := transport.NewStagingMemory()
	if err == nil {
		mem.Unmap()
		wire.CloseFiles([]int{fd})
	}
	return err
}

// startServer runs `gpusrv start` when it is due, unless a server listens by then. That command
// detaches the server, and exits when the server listens.
func startServer(ctx context.Context, path string, due time.Time) error {
	const pollInterval = 20 * time.Millisecond
	for {
		socket, err := Dial(ctx, path)
		if err == nil {
			return socket.Close()
		}
		if !IsNoServer(err) {
			return err
		}
		if !time.Now().Before(due) {
			break
		}
		backoff.Sleep(ctx, pollInterval)
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "gpusrv", "start", "--on-demand", "--socket="+path)
	cmd.Stderr, cmd.SysProcAttr, cmd.WaitDelay = &stderr, &syscall.SysProcAttr{Setsid: true}, time.Second
	err := cmd.Run()
	switch {
	case stderr.Len() > 0 && err != nil:
		return errors.New(strings.TrimSpace(strings.TrimPrefix(stderr.String(), "gpusrv: ")))
	case errors.Is(err, syscall.ECHILD): // This program reaps its children itself.
		return nil
	}
	return err
}

// Restarter starts servers during one wait for a server that has died.
type Restarter struct {
	path    string // empty if none is to be started
	due     time.Time
	pause   time.Duration
	failure error // of the last start
}

// NewRestarter returns a Restarter for the socket at path. With an empty path it starts nothing. If the last
// server had a supervisor, the first start is delayed by up to half of timeout.
func NewRestarter(path string, supervised bool, timeout time.Duration) *Restarter {
	r := &Restarter{path: path, due: time.Now()}
	if supervised {
		r.due = r.due.Add(min(restartGrace, timeout/2))
	}
	return r
}

// Retry takes the error of an attempt to connect. If that says that there is no server and a start is due, it
// starts one and connects.
func (r *Restarter) Retry(ctx context.Context, failure error) (*net.UnixConn, error) {
	if r.path == "" || !IsNoServer(failure) {
		return nil, failure
	}
	if r.failure != nil && time.Now().Before(r.due) {
		return nil, r.failure // It says more than failure does.
	}
	if len(inherit.Restrictions(0)) > 0 {
		backoff.Sleep(ctx, restrictedDelay)
	}
	socket, err := Await(ctx, r.path, r.due)
	r.pause = min(max(2*r.pause, firstRestart), longestRestart)
	r.due, r.failure = time.Now().Add(r.pause), err
	return socket, err
}

// Dial connects to the socket at path, and starts no server.
func Dial(ctx context.Context, path string) (*net.UnixConn, error) {
	socket, err := new(net.Dialer).DialContext(ctx, "unix", path)
	if errors.Is(err, os.ErrPermission) {
		return nil, fmt.Errorf("the socket or its folder is closed to you (`gpusrv doctor` says how to mend that): %w", err)
	}
	if err != nil {
		return nil, fmt.Errorf("no server answers (start one with `gpusrv serve`): %w", err)
	}
	return socket.(*net.UnixConn), nil
}
