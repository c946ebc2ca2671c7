// Package child runs the processes that a measurement needs, servers among them,
// so that none of them, and none of their files, outlives it.
package child

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gpusrv/gpusrv/internal/daemon/pdeathsig"
	"github.com/gpusrv/gpusrv/internal/tools/measure"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Process is a child in its own session. The session identifies its descendants, and keeps the terminal's Ctrl-C from
// it.
type Process struct {
	PID    int
	Stdin  *os.File
	Stdout *bufio.Reader

	name   string
	pipe   *os.File      // the pipe that Stdout reads
	log    string        // the file that takes its standard error
	exited chan struct{} // closed once state is set
	state  *os.ProcessState
}

// Start runs argv with env added to the environment.
func (d *Dir) Start(name string, argv []string, env ...string) (*Process, error) {
	p := &Process{name: name, log: d.NewPath(".log"), exited: make(chan struct{})}
	stderr, logErr := os.Create(p.log)
	stdin, stdinWriter, inErr := os.Pipe()
	stdoutReader, stdout, outErr := os.Pipe()
	defer stderr.Close()
	defer stdin.Close()
	defer stdout.Close()
	p.Stdin, p.pipe, p.Stdout = stdinWriter, stdoutReader, bufio.NewReader(stdoutReader)

	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = append(append(os.Environ(), "GPUSRV_NO_START=1"), env...) // A server that an app started would be outside its session.
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err := errors.Join(logErr, inErr, outErr)
	if err == nil {
		err = pdeathsig.Start(cmd, syscall.SIGKILL)
	}
	if err != nil {
		p.closePipes()
		return nil, fmt.Errorf("starting %s: %w", name, err)
	}
	p.PID = cmd.Process.Pid
	go func() {
		_ = cmd.Wait() // ProcessState holds the outcome.
		p.state = cmd.ProcessState
		close(p.exited)
	}()
	return p, nil
}

func (p *Process) closePipes() {
	_ = p.Stdin.Close()
	_ = p.pipe.Close()
}

// Gone reports whether p has exited, and left no process running.
func (p *Process) Gone() bool {
	select {
	case <-p.exited:
		pids, err := measure.SessionProcesses(p.PID)
		return err == nil && len(pids) == 0
	default:
		return false
	}
}

// Failure returns an error that says what p did, with its exit status and the end of its standard error.
func (p *Process) Failure(what string) error {
	select {
	case <-p.exited:
		what += " (" + p.state.String() + ")"
	case <-time.After(100 * time.Millisecond): // A child's pipes close a moment before it is reaped.
	}
	if logTail := tail(p.log); len(logTail) > 0 {
		return fmt.Errorf("%s %s; it wrote:\n%s", p.name, what, logTail)
	}
	return fmt.Errorf("%s %s", p.name, what)
}

func tail(path string) []byte {
	const most = 2048
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	_, _ = f.Seek(-most, io.SeekEnd) // fails if the file is shorter, and all of it is read
	text, _ := io.ReadAll(io.LimitReader(f, most))
	return bytes.TrimSpace(text)
}

// Read runs a read of p's output that ends when ctx does.
func (p *Process) Read(ctx context.Context, from func(*bufio.Reader) error) error {
	defer context.AfterFunc(ctx, func() { _ = p.pipe.SetReadDeadline(time.Now()) })()
	if err := from(p.Stdout); err != nil {
		return p.Failure("stopped answering")
	}
	return nil
}

// Leaders returns the ids of procs, which lead their sessions.
func Leaders(procs []*Process) []int {
	pids := make([]int, len(procs))
	for i, p := range procs {
		pids[i] = p.PID
	}
	return pids
}

// Stop ends procs and their descendants, first with SIGTERM and then with SIGKILL.
func Stop(procs []*Process) {
	const grace = 2 * time.Second
	signalSessions(procs, syscall.SIGTERM)
	for _, p := range procs {
		_ = p.Stdin.Close() // A child that reads commands exits at the end of its input.
	}
	for start := time.Now(); time.Since(start) < 3*grace; time.Sleep(10 * time.Millisecond) {
		var signal syscall.Signal // 0 only counts them
		if time.Since(start) > grace {
			signal = syscall.SIGKILL
		}
		if signalSessions(procs, signal) == 0 {
			break
		}
	}
	for _, p := range procs {
		p.closePipes()
	}
}

func signalSessions(procs []*Process, signal syscall.Signal) int {
	pids, _ := measure.SessionProcesses(Leaders(procs)...) // Without /proc, the parent-death signal still ends the children.
	for _, pid := range pids {
		_ = syscall.Kill(pid, signal) // The process may have just exited.
	}
	return len(pids)
}

// Dir is a private folder for children's sockets, logs and inputs.
type Dir struct {
	path  string
	named int // paths handed out so far
}

// NewDir makes a folder, named for the command, whose path leaves room for
// sockets' names.
func NewDir(command string) (*Dir, error) {
	prefix, parent := "gpusrv-"+command+"-", os.TempDir()
	if len(parent+"/"+prefix+"4294967295/9999999999.socket") > wire.MaxSocketPath || parent[0] != '/' {
		parent = "/tmp"
	}
	path, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return nil, err
	}
	return &Dir{path: path}, nil
}

// NewPath returns a name in the folder that has not been used.
func (d *Dir) NewPath(extension string) string {
	d.named++
	return filepath.Join(d.path, fmt.Sprint(d.named, extension))
}

// Remove deletes the folder and all that is in it.
func (d *Dir) Remove() { _ = os.RemoveAll(d.path) }
