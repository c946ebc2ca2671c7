package soak

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/daemon/pdeathsig"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// process is an application, from outside.
type process struct {
	cmd           *exec.Cmd
	stdin         io.Closer
	stderr        bytes.Buffer
	ended         chan struct{}
	steps, losses atomic.Int64

	seen     int64     // steps
	since    time.Time // when those last rose, or it was started or continued
	proven   bool      // they have risen since then
	resuming time.Time // zero unless it is stopped
}

func (s *soak) startApp() *process {
	s.counts.started++
	p := &process{cmd: exec.Command(os.Args[0], "-app", string(s.dir), "-seed", fmt.Sprint(s.random.Uint64())), ended: make(chan struct{}), since: time.Now()}
	p.cmd.Stderr = &p.stderr
	p.cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0 halt_on_error=1")
	p.stdin = check.Must(p.cmd.StdinPipe())
	reports := bufio.NewReader(check.Must(p.cmd.StdoutPipe()))
	check.OK(s.t, pdeathsig.Start(p.cmd, syscall.SIGKILL))
	go func() {
		defer close(p.ended)
		for report, err := reports.ReadByte(); err == nil; report, err = reports.ReadByte() {
			if report == reportLoss {
				p.losses.Add(1)
			} else {
				p.steps.Add(1)
			}
		}
		_ = p.cmd.Wait() // its state says why it ended
	}()
	return p
}

func (p *process) signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) } // if it has ended, watch finds that

func (s *soak) startApps() {
	for range *clients {
		s.apps = append(s.apps, s.startApp())
	}
	s.t.Cleanup(func() {
		for _, p := range s.apps {
			p.signal(syscall.SIGKILL)
			<-p.ended
		}
	})
}

// end kills an application, or asks it to leave.
func (s *soak) end(p *process, kill bool) {
	want := "exit status 0"
	if kill {
		s.counts.killed++
		want = "signal: killed"
		p.signal(syscall.SIGKILL)
	} else {
		check.OK(s.t, p.stdin.Close())
	}
	select {
	case <-p.ended:
	case <-time.After(patience):
		s.hung(p)
	}
	if p.cmd.ProcessState.String() != want || p.stderr.Len() > 0 {
		s.failed(p)
	}
	s.counts.steps, s.counts.losses = s.counts.steps+int(p.steps.Load()), s.counts.losses+int(p.losses.Load())
}

func (s *soak) failed(p *process) {
	s.t.Fatalf("%v ended with %v in epoch %d, after %d steps:\n%s", p.cmd.Args[1:], p.cmd.ProcessState, s.epoch, p.steps.Load(), &p.stderr)
}

func (s *soak) hung(p *process) {
	s.t.Errorf("an application has made no progress for %v", patience)
	p.signal(syscall.SIGQUIT) // for their stacks
	check.OK(s.t, s.server.Process.Signal(syscall.SIGQUIT))
	_ = s.server.Wait()
	<-p.ended
	s.failed(p)
}

// watch fails the test if a process has ended or hangs, and continues those whose time has come.
func (s *soak) watch() {
	var ending unix.Siginfo
	check.OK(s.t, unix.Waitid(unix.P_PID, s.server.Process.Pid, &ending, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil))
	check.Equal(s.t, "whether the server has ended by itself", ending.Signo != 0, false)
	for _, p := range s.apps {
		select {
		case <-p.ended:
			s.failed(p)
		default:
		}
		switch steps := p.steps.Load(); {
		case !p.resuming.IsZero():
			if time.Now().After(p.resuming) {
				p.seen, p.since, p.proven, p.resuming = steps, time.Now(), false, time.Time{}
				p.signal(syscall.SIGCONT)
			}
		case steps > p.seen:
			p.seen, p.since, p.proven = steps, time.Now(), true
		case time.Since(p.since) > patience:
			s.hung(p)
		}
	}
}

// disturb stops and kills applications for a while. It spares those that may be hung, so
// that watch finds out.
func (s *soak) disturb(d time.Duration) {
	const lately = time.Second
	longest := min(*duration/8, 10*time.Second)
	for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
		s.watch()
		i, action, pause := s.random.IntN(len(s.apps)), s.random.IntN(4), time.Duration(s.random.Int64N(int64(longest)))
		switch p := s.apps[i]; {
		case p.resuming.IsZero() && (time.Since(p.since) > lately || !p.proven && p.seen > 0):
		case action == 0:
			s.end(p, true)
			s.apps[i] = s.startApp()
		case p.resuming.IsZero():
			s.counts.stopped++
			p.resuming = time.Now().Add(pause)
			p.signal(syscall.SIGSTOP)
		}
	}
}

// awaitSteps has each application take a turn at all of its activities.
func (s *soak) awaitSteps() {
	var goals []int64
	for _, p := range s.apps {
		goals = append(goals, p.steps.Load()+activities)
		if !p.resuming.IsZero() {
			p.resuming = time.Now()
		}
	}
	for i, p := range s.apps {
		for s.watch(); p.seen < goals[i]; s.watch() {
			time.Sleep(10 * time.Millisecond)
		}
	}
}

// endApps kills half, and asks the others to leave.
func (s *soak) endApps() {
	s.awaitSteps()
	for i, p := range s.apps {
		s.end(p, i%2 == 0)
	}
	s.apps = nil
}
