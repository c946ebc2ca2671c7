package worker

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// testJob names one of actions.
type testJob struct{ Action, Argument string }

type testResult struct {
	PID           int
	Text, Failure string
}

// tainted is set in a worker that an earlier job has damaged.
var tainted bool

var actions = map[string]func(argument string, files []int) (string, error){
	"echo": func(text string, _ []int) (string, error) { return text, nil },
	"read": func(path string, _ []int) (string, error) {
		text, err := os.ReadFile(path)
		return string(text), err
	},
	"write": func(path string, _ []int) (string, error) { return "", os.WriteFile(path, []byte("written"), 0o600) },
	"read the descriptor": func(fd string, files []int) (string, error) {
		if fd != "" {
			files = []int{check.Must(strconv.Atoi(fd))}
		}
		text := make([]byte, 64)
		n, err := unix.Pread(files[0], text, 0)
		return string(text[:max(n, 0)]), err
	},
	"dial": func(address string, _ []int) (string, error) {
		network, address, _ := strings.Cut(address, " ")
		_, err := net.Dial(network, address)
		return "", err
	},
	"start a process": func(string, []int) (string, error) {
		return "", (&exec.Cmd{Path: "/bin/true", Stdin: os.Stdin, Stdout: os.Stderr, Stderr: os.Stderr}).Run()
	},
	"signal the server": func(string, []int) (string, error) { return "", unix.Kill(os.Getppid(), 0) },
	"signal its thread": func(string, []int) (string, error) { return "", unix.Tgkill(os.Getppid(), os.Getppid(), 0) },
	"start threads": func(string, []int) (string, error) {
		var locked sync.WaitGroup
		for range 32 {
			locked.Go(func() {
				runtime.LockOSThread()
				time.Sleep(10 * time.Millisecond)
			})
		}
		locked.Wait()
		return "", nil
	},
	"spin": func(string, []int) (string, error) {
		for {
			runtime.Gosched()
		}
	},
	"sleep": func(string, []int) (string, error) {
		time.Sleep(time.Hour)
		return "", nil
	},
	"grow": func(mebibytes string, _ []int) (string, error) {
		_, err := unix.Mmap(-1, 0, check.Must(strconv.Atoi(mebibytes))<<20, unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_POPULATE)
		return "", err
	},
	"taint": func(string, []int) (string, error) {
		tainted = true
		return "", nil
	},
	"crash": func(string, []int) (string, error) { panic("a \x1b[31mfault") },
	"babble": func(string, []int) (string, error) {
		for fd, name := range sockets {
			if strings.HasPrefix(name, "socket:") {
				check.Must(unix.Write(fd, []byte(strings.Repeat("\xff", 64))))
			}
		}
		return "", nil
	},
}

// sockets is a worker's descriptors from before it was confined.
var sockets map[int]string

var testKind = Kind[testJob, testResult]{Name: "test", Open: func(args []string) (service Service[testJob, testResult], err error) {
	if len(args) > 0 && args[0] == "fail" {
		return service, errors.New("the library is missing")
	}
	sockets, err = openDescriptors()
	return Service[testJob, testResult]{Writable: args, Do: func(job *testJob, files []int) (result testResult, last bool) {
		if tainted {
			panic("an earlier job's damage")
		}
		result.PID = os.Getpid()
		for action := range strings.SplitSeq(job.Action, ", then ") {
			if action == "retire" {
				return result, true
			}
			text, err := actions[action](job.Argument, files)
			if err != nil {
				result.Failure = err.Error()
			}
			result.Text = text
		}
		return result, false
	}}, err
}}

func init() { testKind.Main() }

const parentVariable = "GPUSRV_TEST_PARENT"

func TestMain(m *testing.M) {
	if os.Getenv(parentVariable) != "" { // This process stands for a server with a busy worker.
		p := testKind.NewPool(Options{Memory: wire.MaxWorkerBytes, TotalMemory: wire.MaxWorkerBytes})
		fmt.Println(check.Must(p.Run(context.Background(), &testJob{Action: "echo"}, time.Minute)).PID)
		check.Must(p.Run(context.Background(), &testJob{Action: "sleep"}, time.Minute))
	}
	goleak.VerifyTestMain(m)
}

type testPool struct {
	*Pool[testJob, testResult]
	t *testing.T
}

func newPool(t *testing.T, opts Options) testPool {
	t.Parallel()
	if opts.Memory == 0 {
		opts.Memory = wire.MaxWorkerBytes
	}
	if opts.TotalMemory == 0 {
		opts.TotalMemory = wire.MaxWorkerBytes
	}
	p := testPool{testKind.NewPool(opts), t}
	t.Cleanup(func() {
		p.Close()
		check.Equal(t, "workers after Close", len(p.list()), 0)
	})
	return p
}

func (p testPool) try(action, argument string, files ...int) (testResult, error) {
	return p.Run(p.t.Context(), &testJob{action, argument}, time.Minute, files...)
}

func (p testPool) do(action, argument string, files ...int) testResult {
	p.t.Helper()
	result, err := p.try(action, argument, files...)
	check.OK(p.t, err)
	return result
}

func (p testPool) list() []Status {
	workers, _ := p.Status()
	return workers
}

func (p testPool) starts() int64 {
	_, started := p.Status()
	return started
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never happened that", what)
		}
	}
}

// hasEnded is also true of a zombie.
func hasEnded(pid int) bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return err != nil || strings.Contains(string(status), "State:\tZ")
}

func wantCause(t *testing.T, err error, want Cause) {
	t.Helper()
	if failure, ok := errors.AsType[*Error](err); !ok || failure.Cause != want {
		t.Fatalf("got %v, want %v", err, &Error{Cause: want})
	}
}

func TestAWorkerIsStartedOnDemandReusedAndEndedWhenIdle(t *testing.T) {
	p := newPool(t, Options{})
	check.Equal(t, "workers before a job", p.starts(), 0)
	long := strings.Repeat("more than a socket's buffer ", 1<<16)
	first, second := p.do("echo", long), p.do("start threads", "")
	check.Equal(t, "the reply is the job's text", first.Text == long, true)
	check.Equal(t, "the second job's worker", second.PID, first.PID)
	check.Equal(t, "status", p.list()[0], Status{Kind: "test", PID: first.PID})
	check.Equal(t, "name", string(check.Must(os.ReadFile(fmt.Sprintf("/proc/%d/comm", first.PID)))), processName+"\n")
	eventually(t, "the idle worker ended", func() bool { return len(p.list()) == 0 && hasEnded(first.PID) })
	check.Equal(t, "a later job's reply", p.do("echo", "again").Text, "again")
}

func TestAWorkerThatHasGrownOrAsksToIsNotReused(t *testing.T) {
	p := newPool(t, Options{})
	for _, action := range []string{"grow", "retire"} {
		pid := p.do(action, fmt.Sprint(2*reusableGrowth>>20)).PID
		check.Equal(t, action+": the worker has ended", hasEnded(pid), true)
	}
}

func TestAWorkerReachesOnlyWhatItIsHanded(t *testing.T) {
	writable, other := t.TempDir(), t.TempDir()
	p := newPool(t, Options{Args: []string{writable}})
	secret := filepath.Join(other, "secret")
	check.OK(t, os.WriteFile(secret, []byte("secret"), 0o600))
	leaked := check.Must(unix.Open(secret, unix.O_RDONLY, 0)) // not close-on-exec
	defer unix.Close(leaked)
	far := check.Must(unix.FcntlInt(uintptr(leaked), unix.F_DUPFD, 200))
	defer unix.Close(far)
	tcp, local := check.Must(net.Listen("tcp", "127.0.0.1:0")), check.Must(net.Listen("unix", fmt.Sprint("@gpusrv-worker-test-", os.Getpid())))
	defer tcp.Close()
	defer local.Close()

	check.Equal(t, "a file that it is handed", p.do("read the descriptor", "", leaked).Text, "secret")
	kernel := KernelSupport()
	for _, c := range []struct {
		action, argument string
		denied           bool
	}{
		{"write", filepath.Join(writable, "new"), false},
		{"read", filepath.Join(writable, "new"), false},
		{"read the descriptor", fmt.Sprint(far), true},
		{"read", secret, kernel.Landlock},
		{"read", fmt.Sprintf("/proc/%d/environ", os.Getpid()), kernel.Landlock},
		{"write", filepath.Join(other, "new"), kernel.Landlock},
		{"dial", "tcp " + tcp.Addr().String(), kernel.Seccomp},
		{"dial", "udp " + tcp.Addr().String(), kernel.Seccomp},
		{"dial", "unix " + local.Addr().String(), kernel.Seccomp},
		{"start a process", "", kernel.Seccomp},
		{"signal the server", "", kernel.Seccomp},
		{"signal its thread", "", kernel.Seccomp},
	} {
		if failure := p.do(c.action, c.argument).Failure; (failure != "") != c.denied {
			t.Errorf("%s %s: the failure is %q", c.action, c.argument, failure)
		}
	}
}

func TestAFailureCostsOneJob(t *testing.T) {
	p := newPool(t, Options{Memory: 400 << 20})
	for _, c := range []struct {
		action string
		limit  time.Duration
		cause  Cause
		says   string
	}{
		{"crash", time.Minute, Crashed, `"panic: a \x1b[31mfault`},
		{"babble", time.Minute, Crashed, "its reply cannot be read"},
		{"spin", 50 * time.Millisecond, OutOfTime, "50ms"},
		{"grow, then sleep", time.Minute, OutOfMemory, "400 MiB"},
	} {
		_, err := p.Run(t.Context(), &testJob{c.action, "500"}, c.limit)
		wantCause(t, err, c.cause)
		if !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: %v", c.action, err)
		}
		check.Equal(t, "the next job's reply", p.do("echo", "next").Text, "next")
	}
}

func TestTheLimitOnMemoryHoldsWithNobodyWatching(t *testing.T) {
	p := newPool(t, Options{})
	if p.do("grow", fmt.Sprint(4*wire.MaxWorkerBytes>>20)).Failure == "" {
		t.Error("the kernel gave a worker four times its limit")
	}
}

func TestTheLargestWorkerIsEndedWhenTogetherTheyAreTooLarge(t *testing.T) {
	p := newPool(t, Options{TotalMemory: 200 << 20})
	ctx, cancel := context.WithCancel(t.Context())
	small := make(chan error)
	go func() {
		_, err := p.Run(ctx, &testJob{"grow, then sleep", "60"}, time.Minute)
		small <- err
	}()
	_, err := p.try("grow, then sleep", "170")
	wantCause(t, err, Crowded)
	cancel()
	check.Is(t, <-small, context.Canceled)
}

func TestAJobIsNotBlamedForAnEarlierOnesDamage(t *testing.T) {
	p := newPool(t, Options{})
	p.do("taint", "")
	check.Equal(t, "the reply", p.do("echo", "innocent").Text, "innocent")
	check.Equal(t, "workers", p.starts(), 2)
}

func TestAKilledWorkerFailsOnlyTheJobThatItHas(t *testing.T) {
	p := newPool(t, Options{})
	idle := p.do("echo", "").PID
	check.OK(t, unix.Kill(idle, unix.SIGKILL))
	eventually(t, "the idle worker died", func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		return len(p.workers) == 0 || p.workers[0].hasExited()
	})
	busy := p.do("echo", "").PID
	failed := make(chan error)
	go func() {
		_, err := p.try("sleep", "")
		failed <- err
	}()
	eventually(t, "the job began", func() bool {
		for _, w := range p.list() {
			if w.Busy {
				busy = w.PID
				return true
			}
		}
		return false
	})
	check.OK(t, unix.Kill(busy, unix.SIGKILL))
	wantCause(t, <-failed, Killed)
}

func TestAWorkerThatCannotStartSaysWhy(t *testing.T) {
	_, err := newPool(t, Options{Args: []string{"fail"}}).try("echo", "")
	wantCause(t, err, NotStarted)
	check.Equal(t, "the error", err.Error(), "no worker can be started: the library is missing")
}

func TestJobsPastTheLimitWaitTheirTurn(t *testing.T) {
	p := newPool(t, Options{})
	ctx, cancel := context.WithCancel(t.Context())
	var jobs sync.WaitGroup
	for range wire.MaxWorkers + 2 {
		jobs.Go(func() {
			if _, err := p.Run(ctx, &testJob{Action: "sleep"}, time.Minute); !errors.Is(err, context.Canceled) {
				t.Error(err)
			}
		})
	}
	eventually(t, "all workers started", func() bool { return p.starts() >= wire.MaxWorkers })
	check.Equal(t, "workers", len(p.list()), wire.MaxWorkers)
	cancel()
	jobs.Wait()
	check.Equal(t, "workers after their jobs were cancelled", len(p.list()), 0)
}

func TestAWorkerDiesWithItsServer(t *testing.T) {
	t.Parallel()
	server := exec.Command("/proc/self/exe")
	server.Env = append(os.Environ(), parentVariable+"=1")
	output := check.Must(server.StdoutPipe())
	check.OK(t, server.Start())
	pid := check.Must(strconv.Atoi(strings.TrimSpace(check.Must(bufio.NewReader(output).ReadString('\n')))))
	check.OK(t, unix.Kill(pid, unix.SIGSTOP)) // so that it cannot notice that its socket has closed
	check.OK(t, server.Process.Kill())
	_ = server.Wait()
	eventually(t, "the worker died", func() bool { return hasEnded(pid) })
}
