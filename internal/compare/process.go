package compare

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
	"runtime"
	"syscall"
	"time"

	"github.com/gpusrv/gpusrv/internal/measure"
)

// process is a child in a session of its own, by which its own children are
// found, and which keeps the terminal's Ctrl-C from it.
type process struct {
	name   string
	pid    int
	stdin  *os.File
	stdout *bufio.Reader
	pipe   *os.File      // under stdout
	log    string        // the file that takes its standard error
	exited chan struct{} // closed once state is set
	state  *os.ProcessState
}

// newPath returns a name in the private folder that has not been used.
func (c *comparison) newPath(extension string) string {
	c.started++
	return filepath.Join(c.dir, fmt.Sprint(c.started, extension))
}

// start runs argv with env added to the environment.
func (c *comparison) start(name string, argv []string, env ...string) (*process, error) {
	p := &process{name: name, log: c.newPath(".log"), exited: make(chan struct{})}
	stderr, logErr := os.Create(p.log)
	stdin, orders, inErr := os.Pipe()
	answers, stdout, outErr := os.Pipe()
	defer stderr.Close()
	defer stdin.Close()
	defer stdout.Close()
	p.stdin, p.pipe, p.stdout = orders, answers, bufio.NewReader(answers)

	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	err := errors.Join(logErr, inErr, outErr)
	if err == nil {
		err = p.launch(cmd)
	}
	if err != nil {
		p.closePipes()
		return nil, fmt.Errorf("starting %s: %w", name, err)
	}
	return p, nil
}

func (p *process) launch(cmd *exec.Cmd) error {
	started := make(chan error)
	go func() {
		// Pdeathsig fires when the thread that forked ends, so that thread is kept.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		if err := cmd.Start(); err != nil {
			started <- err
			return
		}
		p.pid = cmd.Process.Pid
		started <- nil
		_ = cmd.Wait() // the state says it all
		p.state = cmd.ProcessState
		close(p.exited)
	}()
	return <-started
}

func (p *process) closePipes() {
	_ = p.stdin.Close()
	_ = p.pipe.Close()
}

// gone reports whether p has exited, and left no process running.
func (p *process) gone() bool {
	select {
	case <-p.exited:
		family, err := measure.Family(p.pid)
		return err == nil && len(family) == 0
	default:
		return false
	}
}

// failure says that p did what, with its exit status and its last words.
func (p *process) failure(what string) error {
	select {
	case <-p.exited:
		what += " (" + p.state.String() + ")"
	case <-time.After(100 * time.Millisecond): // its pipes close a moment before it is reaped
	}
	if words := tail(p.log); len(words) > 0 {
		return fmt.Errorf("%s %s; it wrote:\n%s", p.name, what, words)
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

// read runs a read of p's output that ends when ctx does.
func (p *process) read(ctx context.Context, from func(*bufio.Reader) error) error {
	defer context.AfterFunc(ctx, func() { _ = p.pipe.SetReadDeadline(time.Now()) })()
	if err := from(p.stdout); err != nil {
		return p.failure("stopped answering")
	}
	return nil
}

func leaders(procs []*process) []int {
	pids := make([]int, len(procs))
	for i, p := range procs {
		pids[i] = p.pid
	}
	return pids
}

// stop ends procs and their families: with SIGTERM, and then with SIGKILL.
func stop(procs []*process) {
	const grace = 2 * time.Second
	signalFamilies(procs, syscall.SIGTERM)
	for _, p := range procs {
		_ = p.stdin.Close() // which is what ends a built-in app
	}
	for start := time.Now(); time.Since(start) < 3*grace; time.Sleep(10 * time.Millisecond) {
		var signal syscall.Signal // 0 only counts them
		if time.Since(start) > grace {
			signal = syscall.SIGKILL
		}
		if signalFamilies(procs, signal) == 0 {
			break
		}
	}
	for _, p := range procs {
		p.closePipes()
	}
}

func signalFamilies(procs []*process, signal syscall.Signal) int {
	family, _ := measure.Family(leaders(procs)...) // without /proc, Pdeathsig remains
	for _, pid := range family {
		_ = syscall.Kill(pid, signal) // it may have just exited
	}
	return len(family)
}
