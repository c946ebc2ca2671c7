package worker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/daemon/pdeathsig"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

const (
	// niceness is added to the server's, so that frames go before a worker's job.
	niceness = 5
	// pollInterval is how often a busy worker's time and memory are read. A process can fill about 20 MiB meanwhile.
	pollInterval = 10 * time.Millisecond
	// A job has stalled if it has lasted for patience, and for slowdown times the processor time that it has had.
	patience = 20 * time.Second
	slowdown = 20
)

// process is the server's side of one worker.
type process struct {
	cmd      *exec.Cmd
	socket   *net.UnixConn
	replies  *wire.Reader
	output   firstLines
	resident atomic.Int64 // bytes, when it was last read
	fresh    atomic.Int64 // resident bytes before the first job; 0 until then
	cpu      time.Duration
	idle     *time.Timer // ends the worker; nil while it has a job
}

// startProcess runs /proc/self/exe, which is the server's program even after an upgrade has replaced its file.
func startProcess(args, env []string) (*process, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
	}
	theirs := os.NewFile(uintptr(ends[1]), "worker")
	defer theirs.Close()
	p := new(process)
	p.socket, err = asSocket(os.NewFile(uintptr(ends[0]), "pool"))
	if err != nil {
		return nil, err
	}
	p.replies = wire.NewReader(p.socket, wire.MaxReply)
	p.cmd = &exec.Cmd{
		Path: "/proc/self/exe", Args: append([]string{processName}, args...), Env: env, Stderr: &p.output, ExtraFiles: []*os.File{theirs},
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true}, // A terminal's signals are for the server.
	}
	if err := pdeathsig.Start(p.cmd, syscall.SIGKILL); err != nil {
		return nil, errors.Join(err, p.socket.Close())
	}
	// A thread has its own priority, and only a group's reaches them all. The kernel reports 20 less the niceness.
	if priority, err := unix.Getpriority(unix.PRIO_PROCESS, 0); err == nil {
		_ = unix.Setpriority(unix.PRIO_PGRP, p.pid(), 20-priority+niceness) // The worker may have exited already.
	}
	return p, nil
}

func (p *process) pid() int { return p.cmd.Process.Pid }

// growth is the resident memory that the worker's jobs have added.
func (p *process) growth() int64 {
	if fresh := p.fresh.Load(); fresh > 0 {
		return p.resident.Load() - fresh
	}
	return 0
}

func (p *process) hasExited() bool {
	var info unix.Siginfo
	err := unix.Waitid(unix.P_PID, p.pid(), &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil)
	return err != nil || info.Signo != 0
}

// exchange sends a job, unless it is nil, and receives the reply. Meanwhile it calls check with the processor time that
// the job has had. After an error the worker has ended.
func (p *process) exchange(ctx context.Context, job any, files []int, reply any, check func(used time.Duration) error) error {
	p.output.reset()
	p.readUsage()
	before, answered := p.cpu, make(chan error, 1)
	go func() {
		var err error
		if job != nil {
			err = send(p.socket, job, files)
		}
		if err == nil {
			err = receive(p.replies, reply)
		}
		answered <- err
	}()
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	// Counting ticks leaves out the time for which the server is stopped or the machine suspended.
	for waited := time.Duration(0); ; waited += pollInterval {
		var err error
		select {
		case err := <-answered:
			if err != nil {
				return p.explain(err)
			}
			p.readUsage()
			return nil
		case <-ctx.Done():
			err = context.Cause(ctx)
		case <-ticker.C:
			p.readUsage()
			err = check(p.cpu - before)
			if waited > patience+slowdown*(p.cpu-before) {
				err = &Error{Cause: Stalled, Detail: fmt.Sprint("it made no progress for ", waited.Round(time.Second))}
			}
		}
		if err != nil {
			_ = p.cmd.Process.Kill() // Its socket then closes, which ends the goroutine.
			<-answered               //nolint:errcheck // The kill has caused it.
			p.end()
			return err
		}
	}
}

// readUsage keeps the last figures if the worker has exited.
func (p *process) readUsage() {
	proc, err := procfs.NewProc(p.pid())
	if err != nil {
		return
	}
	if stat, err := proc.Stat(); err == nil {
		p.cpu = time.Duration(stat.CPUTime() * float64(time.Second))
		p.resident.Store(int64(stat.ResidentMemory()))
	}
}

// end kills the worker, and waits for it.
func (p *process) end() {
	_ = p.cmd.Process.Kill() // A worker that has exited keeps its own status.
	_ = p.cmd.Wait()
	p.replies.Close()
	_ = p.socket.Close()
}

// explain ends a worker whose socket has failed, and returns the cause.
func (p *process) explain(failure error) error {
	p.end()
	if !slices.ContainsFunc([]error{io.EOF, unix.EPIPE, unix.ECONNRESET}, func(hangUp error) bool { return errors.Is(failure, hangUp) }) {
		return &Error{Cause: Crashed, Detail: "its reply cannot be read: " + failure.Error()}
	}
	// The Go runtime reports a fault, and then exits with a status. It dies of the signals that other processes send.
	status := p.cmd.ProcessState.Sys().(syscall.WaitStatus)
	if slices.Contains([]syscall.Signal{syscall.SIGKILL, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP}, status.Signal()) {
		return &Error{Cause: Killed, Detail: "it got " + unix.SignalName(status.Signal())}
	}
	if line := p.output.first(); line != "" {
		return &Error{Cause: Crashed, Detail: fmt.Sprintf("%.200q", line)}
	}
	return &Error{Cause: Crashed, Detail: p.cmd.ProcessState.String()}
}

// firstLines keeps the start of what a worker writes to its standard error during a job, since a crash's cause precedes
// its stack traces.
type firstLines struct {
	mu   sync.Mutex
	text []byte
}

func (f *firstLines) Write(text []byte) (int, error) {
	const most = 1024
	f.mu.Lock()
	defer f.mu.Unlock()
	f.text = append(f.text, text[:min(len(text), most-len(f.text))]...)
	return len(text), nil
}

func (f *firstLines) reset() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.text = nil
}

func (f *firstLines) first() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	line, _, _ := strings.Cut(string(bytes.TrimSpace(f.text)), "\n")
	return line
}
