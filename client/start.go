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
)

const (
	// restartGrace is left for a person or systemd to start their server again, with their flags.
	restartGrace = 3 * time.Second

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

// startServer has `gpusrv start` see to it that there is a server, and connects. That command
// detaches the server, and takes turns with other applications' at starting one.
func startServer(ctx context.Context, path string) (*net.UnixConn, error) {
	var words strings.Builder
	cmd := exec.CommandContext(ctx, "gpusrv", "start", "--on-demand", "--socket="+path)
	cmd.Stderr, cmd.SysProcAttr, cmd.WaitDelay = &words, &syscall.SysProcAttr{Setsid: true}, time.Second
	failure := cmd.Run()
	// In a program that reaps its children itself, Run fails whatever has happened.
	socket, err := dial(ctx, path)
	switch {
	case err == nil || failure == nil:
		return socket, err
	case ctx.Err() != nil:
		failure = context.Cause(ctx)
	case errors.Is(failure, exec.ErrNotFound):
		failure = fmt.Errorf("%w; install gpusrv or add its folder to PATH, or run `gpusrv serve` yourself", failure)
	case words.Len() > 0:
		failure = errors.New(strings.TrimSpace(strings.TrimPrefix(words.String(), "gpusrv: ")))
	}
	return nil, fmt.Errorf("no server answers on %q, and starting one failed: %w", path, failure)
}

// restarter starts servers during one wait for a server that has died.
type restarter struct {
	path    string // empty if none is to be started
	due     time.Time
	pause   time.Duration
	failure error // of the last start
}

func (c *Conn) newRestarter() *restarter {
	r := &restarter{path: c.startAt, due: time.Now()}
	if !c.onDemand {
		r.due = r.due.Add(min(restartGrace, c.opts.Patience/2))
	}
	return r
}

// after is given the failure of a try at connecting, and starts a server if it is time.
func (r *restarter) after(ctx context.Context, failure error) (*net.UnixConn, error) {
	if r.path == "" || !unattended(failure) {
		return nil, failure
	}
	if time.Now().Before(r.due) {
		if r.failure != nil { // which says more
			return nil, r.failure
		}
		return nil, failure
	}
	socket, err := startServer(ctx, r.path)
	r.pause = min(max(2*r.pause, firstRestart), longestRestart)
	r.due, r.failure = time.Now().Add(r.pause), err
	return socket, err
}
