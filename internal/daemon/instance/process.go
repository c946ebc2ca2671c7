package instance

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// The errors of Find.
var (
	ErrNone  = errors.New("no server is running")
	ErrNoPID = errors.New("the server is part of another program, or its process cannot be seen from here")
)

// Process is a running server. It holds a pidfd, so it refers to the same process even if the id is reused.
type Process struct {
	PID   int
	pidfd int
}

// Find returns the process whose id is in a socket's lock file, if the kernel confirms that it holds the lock. The
// socket's peer credentials name the process that called listen, which may be systemd.
func Find(socket string) (*Process, error) {
	p := lockHolder(socket)
	if p != nil {
		return p, nil
	}
	locked, err := Locked(socket)
	switch {
	case err != nil:
		return nil, err
	case locked:
		return nil, ErrNoPID
	}
	return nil, ErrNone
}

func lockHolder(socket string) *Process {
	file, err := openLock(socket)
	if err != nil {
		return nil
	}
	defer file.Close()
	var p Process
	if _, err := fmt.Fscan(file, &p.PID); err != nil {
		return nil
	}
	// The pidfd is opened before the lock is checked, so that a reused id cannot pass the check.
	p.pidfd, err = unix.PidfdOpen(p.PID, 0)
	if err != nil {
		return nil
	}
	if lock, err := file.Stat(); err != nil || !p.holds(lock) {
		p.Close()
		return nil
	}
	return &p
}

func (p *Process) holds(lock fs.FileInfo) bool {
	descriptors, _ := os.ReadDir(p.proc("fd")) // The list is empty if the process has exited or is another user's.
	for _, fd := range descriptors {
		if info, err := os.Stat(p.proc("fd", fd.Name())); err == nil && os.SameFile(info, lock) && bytes.Contains(p.read("fdinfo", fd.Name()), []byte("\nlock:")) {
			return true
		}
	}
	return false
}

func (p *Process) proc(names ...string) string {
	return filepath.Join(fmt.Sprint("/proc/", p.PID), filepath.Join(names...))
}

// read returns a file of the process's /proc folder, or nil if the process has exited.
func (p *Process) read(names ...string) []byte {
	text, _ := os.ReadFile(p.proc(names...))
	return text
}

// Paused reports whether a signal or a debugger has stopped the process.
func (p *Process) Paused() bool {
	return bytes.Contains(bytes.ToUpper(p.read("status")), []byte("\nSTATE:\tT"))
}

// Getenv returns a variable as it was when the process started.
func (p *Process) Getenv(name string) string {
	for entry := range strings.SplitSeq(string(p.read("environ")), "\x00") {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Resume continues a server that is paused.
func (p *Process) Resume() error { return p.signal(unix.SIGCONT) }

// signal succeeds too if the process has exited.
func (p *Process) signal(signal unix.Signal) error {
	if err := unix.PidfdSendSignal(p.pidfd, signal, nil, 0); err != nil && !errors.Is(err, unix.ESRCH) {
		return fmt.Errorf("signalling process %d: %w", p.PID, err)
	}
	return nil
}

// Stop sends the server SIGTERM, resumes it if it is paused, and waits until it exits.
func (p *Process) Stop(ctx context.Context) error {
	if err := cmp.Or(p.signal(unix.SIGTERM), p.Resume()); err != nil {
		return err
	}
	const pollInterval = 50 * time.Millisecond
	for ctx.Err() == nil {
		if n, _ := unix.Poll([]unix.PollFd{{Fd: int32(p.pidfd), Events: unix.POLLIN}}, int(pollInterval.Milliseconds())); n > 0 {
			return nil
		}
	}
	return context.Cause(ctx)
}

// Close closes the pidfd. It does not affect the process.
func (p *Process) Close() { _ = unix.Close(p.pidfd) }
