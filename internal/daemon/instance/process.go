package instance

import (
	"bytes"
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

// What Find returns in place of a process.
var (
	ErrNone     = errors.New("no server is running")
	ErrUnsigned = errors.New("the server is part of another program, or its process cannot be seen from here")
)

// Process is a running server. It refers to that process even once its id is another's.
type Process struct {
	PID   int
	pidfd int
}

// Find returns the process that has signed a socket's lock, and that the kernel shows to hold
// it. The socket's peer would not do: that is whoever began to listen, which may be systemd.
func Find(socket string) (*Process, error) {
	p := signer(socket)
	if p != nil {
		return p, nil
	}
	locked, err := Locked(socket)
	switch {
	case err != nil:
		return nil, err
	case locked:
		return nil, ErrUnsigned
	}
	return nil, ErrNone
}

func signer(socket string) *Process {
	file, err := openLock(socket)
	if err != nil {
		return nil
	}
	defer file.Close()
	var p Process
	if _, err := fmt.Fscan(file, &p.PID); err != nil {
		return nil
	}
	// The handle comes before the proof, so that the proof cannot be of an earlier process.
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
	descriptors, _ := os.ReadDir(p.proc("fd")) // none, if it has gone or is another user's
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

// read returns nothing once the process has gone.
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

// Stop has the server say goodbye, which a paused one is resumed for, and waits until it has gone.
func (p *Process) Stop(ctx context.Context) error {
	for _, signal := range []unix.Signal{unix.SIGTERM, unix.SIGCONT} {
		if err := unix.PidfdSendSignal(p.pidfd, signal, nil, 0); err != nil && !errors.Is(err, unix.ESRCH) {
			return fmt.Errorf("signalling process %d: %w", p.PID, err)
		}
	}
	const look = 50 * time.Millisecond
	for ctx.Err() == nil {
		if n, _ := unix.Poll([]unix.PollFd{{Fd: int32(p.pidfd), Events: unix.POLLIN}}, int(look.Milliseconds())); n > 0 {
			return nil
		}
	}
	return context.Cause(ctx)
}

// Close lets go of the process, and does nothing to it.
func (p *Process) Close() { _ = unix.Close(p.pidfd) }
