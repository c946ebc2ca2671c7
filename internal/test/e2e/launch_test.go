package e2e_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/daemon/instance"
	"github.com/gpusrv/gpusrv/internal/daemon/launch"
	"github.com/gpusrv/gpusrv/internal/daemon/pdeathsig"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

// newSession is a desktop session of the test's own, with gpusrv installed and no display.
func newSession(t *testing.T, bin string) shell {
	run := e2e.TempDir(t)
	s := shell{t, bin, filepath.Join(run, "gpusrv", "socket")}
	t.Setenv("XDG_RUNTIME_DIR", run)
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	for _, name := range []string{"DBUS_SESSION_BUS_ADDRESS", "GPUSRV_SOCKET", "GPUSRV_NO_START", "GPUSRV_IDLE", "DISPLAY", "WAYLAND_DISPLAY", "SSH_CONNECTION"} {
		t.Setenv(name, "")
	}
	s.stopAtEnd(s.socket)
	return s
}

func inSessions(t *testing.T, bin string, tests map[string]func(shell)) {
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { test(newSession(t, bin)) })
	}
}

func (s shell) stopAtEnd(socket string) {
	s.Cleanup(func() {
		if server, err := instance.Find(socket); err == nil {
			defer server.Close()
			check.OK(s, server.Stop(context.Background()))
		}
	})
}

func (s shell) until(what string, done func() bool) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatal("it never came to this: " + what)
		}
	}
}

func (s shell) says(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Fatalf("%q is not in:\n%s", part, text)
		}
	}
}

func (s shell) server() *instance.Process {
	server := check.Must(instance.Find(s.socket))
	s.Cleanup(server.Close)
	return server
}

func (s shell) pause(pid int) {
	check.OK(s, syscall.Kill(pid, syscall.SIGSTOP))
	s.until("the server is paused", s.server().Paused)
}

func (s shell) vacant() bool { return !check.Must(instance.Locked(s.socket)) }

func (s shell) signed() bool {
	text, _ := os.ReadFile(s.socket + ".lock") // there may be none yet
	return len(text) > 0
}

func (s shell) log() string { return string(check.Must(os.ReadFile(s.socket + ".log"))) }

func (s shell) nothingStarted() {
	s.Helper()
	_, err := os.Stat(s.socket + ".log")
	check.Is(s, err, fs.ErrNotExist)
}

func (s shell) refusal(opts client.Options) string {
	s.Helper()
	c, err := client.Dial(s.Context(), opts)
	if err == nil {
		s.Fatal("it connected", c.Close())
	}
	return err.Error()
}

// startDial dials in the background. The function that it returns cancels the dial, and returns its error.
func (s shell) startDial() (cancel func() error) {
	ctx, stop := context.WithCancel(s.Context())
	failure := make(chan error, 1)
	go func() {
		_, err := client.Dial(ctx, client.Options{})
		failure <- err
	}()
	return func() error {
		stop()
		return <-failure
	}
}

func serverOf(c *client.Conn) int { return check.Must(c.Stats()).Process.PID }

func TestLaunch(t *testing.T) {
	bin := e2e.Binaries(t)
	t.Run("on demand", func(t *testing.T) {
		inSessions(t, bin, map[string]func(shell){
			"the server is detached":                    detached,
			"it is on the socket that is wanted":        namedSocket,
			"sixteen apps get one server":               sixteenAtOnce,
			"it exits when idle":                        idling,
			"a client that comes as it exits is served": comingLate,
			"its log is bounded":                        boundedLog,
			"it can be turned off":                      turnedOff,
			"a failure says why":                        failedStarts,
			"a start that hangs ends with the context":  hangingStart,
			"a crash starts one and a goodbye none":     afterACrash,
			"a supervisor has time to start its own":    grace,
			"failed starts are spaced out":              backingOff,
			"it does not take a forwarded display":      forwardedDisplay,
		})
	})
	t.Run("election", func(t *testing.T) { inSessions(t, bin, electionTests()) })
	t.Run("successor", func(t *testing.T) { inSessions(t, bin, successorTests()) })
	t.Run("limits", func(t *testing.T) { inSessions(t, bin, limitTests()) })
	t.Run("systemd", func(t *testing.T) { inSessions(t, bin, systemdTests()) })
	t.Run("stop", func(t *testing.T) { inSessions(t, bin, stopTests()) })
	t.Run("run", func(t *testing.T) { inSessions(t, installWithLibrary(t, bin), runTests()) })
	t.Run("doctor", func(t *testing.T) { inSessions(t, bin, doctorTests()) })
}

func detached(s shell) {
	s.Setenv("NOTIFY_SOCKET", filepath.Join(s.TempDir(), "the-apps"))
	r, w, err := os.Pipe()
	check.OK(s, err)
	defer r.Close()
	app := s.command("demo-client", "text", "a", "--hold")
	app.Stdout, app.Stderr, app.ExtraFiles = w, w, []*os.File{w, w, w} // these have no close-on-exec
	app.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	check.OK(s, errors.Join(pdeathsig.Start(app, syscall.SIGKILL), w.Close(), r.SetDeadline(time.Now().Add(time.Minute))))
	defer app.Process.Kill() //nolint:errcheck // it has ended, unless the test failed
	check.Equal(s, "first line", check.Must(bufio.NewReader(r).ReadString('\n')), "ready\n")

	server := s.server()
	check.Equal(s, "session", check.Must(unix.Getsid(server.PID)), server.PID)
	check.Equal(s, "folder", check.Must(os.Readlink(fmt.Sprintf("/proc/%d/cwd", server.PID))), "/")
	check.Equal(s, "NOTIFY_SOCKET", server.Getenv("NOTIFY_SOCKET"), "")
	s.says(string(check.Must(os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", server.PID)))), "--idle\x005m")
	for _, p := range check.Must(procfs.AllProcs()) {
		if stat, err := p.Stat(); err == nil && stat.PPID == app.Process.Pid {
			s.Fatalf("the app has a child, %s, in state %s", stat.Comm, stat.State)
		}
	}
	check.OK(s, syscall.Kill(-app.Process.Pid, syscall.SIGINT)) // Ctrl-C
	check.OK(s, app.Wait())
	check.Must(io.ReadAll(r)) // which ends only if the server does not hold the pipe
	check.Equal(s, "the server", serverOf(s.dial("next")), server.PID)
}

func namedSocket(s shell) {
	dir := e2e.TempDir(s)
	s.Chdir(dir)
	s.stopAtEnd(filepath.Join(dir, "-a b/socket"))
	c := check.Must(client.Dial(s.Context(), client.Options{Socket: "-a b/socket"}))
	check.OK(s, c.Close())
	check.Equal(s, "its folder's mode", check.Must(os.Stat("-a b")).Mode().Perm(), 0o700)
	s.nothingStarted()
}

func sixteenAtOnce(s shell) {
	var apps []*exec.Cmd
	for range 16 {
		app := s.command("demo-client", "churn", "--cycles", "1")
		app.Stderr = s.Output()
		apps = append(apps, e2e.Start(s, app))
	}
	for _, app := range apps {
		check.OK(s, app.Wait())
	}
	check.Equal(s, "servers that were run", strings.Count(s.log(), "windows will be refused"), 1)
}

func idling(s shell) {
	s.Setenv("GPUSRV_IDLE", "400ms")
	c := s.dial("app")
	first := serverOf(c)
	check.OK(s, s.dial("passing").Close())
	time.Sleep(600 * time.Millisecond)
	check.Equal(s, "the server of an idle client", serverOf(c), first)
	check.OK(s, c.Close())
	s.until("the server has left", s.vacant)
	s.says(s.log(), "no client has come")
	check.Equal(s, "the socket", check.Must(instance.Probe(s.socket)), instance.Absent)
}

func comingLate(s shell) {
	// This is the moment between a server's last accept and its exit.
	leaving := s.listen()
	go func() {
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(leaving.Fd()), Events: unix.POLLIN}}, 60_000)
		_ = errors.Join(os.Remove(s.socket), leaving.Close())
	}()
	check.OK(s, s.dial("late").Finish())
	s.run(0, "", "gpusrv", "stop")

	// Here the client and the end of the idle time are both due when the server resumes.
	const idle = 400 * time.Millisecond
	pid := e2e.Serve(s, s.bin, s.socket, "--idle", idle.String()).Process.Pid
	check.OK(s, syscall.Kill(pid, syscall.SIGSTOP))
	time.AfterFunc(idle*5/4, func() { _ = syscall.Kill(pid, syscall.SIGCONT) })
	check.OK(s, s.dial("late").Finish())
}

func boundedLog(s shell) {
	// As a driver writes, past the logger.
	stderr := check.Must(os.OpenFile(fmt.Sprintf("/proc/%d/fd/2", serverOf(s.dial("app"))), os.O_WRONLY|os.O_APPEND, 0))
	defer stderr.Close()
	check.Must(stderr.WriteString(strings.Repeat("the driver complains\n", 200_000)))
	s.until("the log is trimmed", func() bool {
		log := s.log()
		return len(log) <= 1<<20 && strings.HasPrefix(log, "the driver complains\n")
	})
}

func turnedOff(s shell) {
	s.says(s.refusal(client.Options{NoStart: true}), "gpusrv serve")
	for _, command := range []string{"stats", "gc", "info"} {
		s.run(1, "no server answers", "gpusrv", command)
	}
	s.Setenv("GPUSRV_NO_START", "1")
	s.run(1, "gpusrv serve", "demo-client", "text", "a")
	s.nothingStarted()
}

func failedStarts(s shell) {
	dir := filepath.Dir(s.socket)
	check.OK(s, os.WriteFile(dir, nil, 0o600))
	s.says(s.refusal(client.Options{}), "not a directory", "gpusrv doctor")
	check.OK(s, errors.Join(os.Remove(dir), os.Mkdir(dir, 0o700), os.Chmod(dir, 0o777)))
	s.says(s.refusal(client.Options{}), "mode 0700")
	check.OK(s, errors.Join(os.Chmod(dir, 0o700), os.WriteFile(s.socket, nil, 0o600)))
	s.says(s.refusal(client.Options{}), "is not a socket")
	check.OK(s, os.Remove(s.socket))
	s.Setenv("__EGL_VENDOR_LIBRARY_FILENAMES", os.DevNull)
	s.says(s.refusal(client.Options{}), "no usable GL device", "apt install libegl1", s.socket+".log")
	s.Setenv("PATH", s.TempDir())
	s.says(s.refusal(client.Options{}), "not found in $PATH", "install gpusrv")
}

func hangingStart(s shell) {
	s.hangDriver()
	cancel := s.startDial()
	s.until("a server has signed", s.signed)
	defer syscall.Kill(s.server().PID, syscall.SIGKILL) //nolint:errcheck // it is there
	check.Is(s, cancel(), context.Canceled)
}

func afterACrash(s shell) {
	apps := []*client.Conn{s.dial("a"), s.dial("b"), s.dial("c")}
	first := serverOf(apps[0])
	check.OK(s, syscall.Kill(first, syscall.SIGKILL))
	for _, c := range apps {
		for range c.Events() {
			break
		}
		check.Equal(s, "the server", serverOf(c), s.server().PID)
	}
	s.run(0, "", "gpusrv", "stop")
	for _, c := range apps {
		check.Is(s, c.Sync(), client.ErrClosed)
	}
	check.Equal(s, "servers that were run", strings.Count(s.log(), "windows will be refused"), 2)
	check.Equal(s, "none is left", s.vacant(), true)
}

func grace(s shell) {
	// The supervisor's next server is started beforehand, since on a busy machine a start takes longer than the client waits.
	next := filepath.Join(filepath.Dir(s.socket), "next")
	first, server := e2e.Serve(s, s.bin, s.socket, "--dedup=off"), e2e.Serve(s, s.bin, next, "--dedup=off")
	c := s.dial("app")
	check.OK(s, first.Process.Kill())
	time.Sleep(100 * time.Millisecond) // as systemd does
	check.OK(s, os.Rename(next, s.socket))
	check.Equal(s, "the server", serverOf(c), server.Process.Pid)
	s.nothingStarted()

	check.OK(s, server.Process.Kill())
	_ = server.Wait() // it was killed
	check.OK(s, c.Finish())
	check.Equal(s, "dedup in the server that the client started", c.Info().Dedup, false)
}

func backingOff(s shell) {
	c := check.Must(client.Dial(s.Context(), client.Options{Patience: 2 * time.Second}))
	defer c.Close()
	s.Setenv("__EGL_VENDOR_LIBRARY_FILENAMES", os.DevNull)
	check.OK(s, launch.RemoveRecord(s.socket)) // or the next server would take this one's driver variables
	check.OK(s, syscall.Kill(serverOf(c), syscall.SIGKILL))
	s.until("the client has given up", func() bool { return c.Err() != nil })
	s.says(c.Err().Error(), "no usable GL device")
	if starts := strings.Count(s.log(), "no usable GL device"); starts > 4 {
		s.Fatalf("%d starts", starts)
	}
}

func forwardedDisplay(s shell) {
	s.Setenv("SSH_CONNECTION", "a session")
	s.Setenv("DISPLAY", "a-host-with-no-display-number:") // which Xlib refuses unread, were it passed on
	s.dial("app")
	check.Equal(s, "a forwarded display", s.server().Getenv("DISPLAY"), "")
	s.run(0, "", "gpusrv", "stop")
	s.Setenv("DISPLAY", ":local")
	s.dial("app")
	check.Equal(s, "a local display", s.server().Getenv("DISPLAY"), ":local")
}

// listen makes the session's socket as systemd does, and never accepts.
func (s shell) listen() *os.File {
	check.OK(s, os.MkdirAll(filepath.Dir(s.socket), 0o700))
	_ = os.Remove(s.socket) // if there is one
	l := check.Must(net.ListenUnix("unix", &net.UnixAddr{Name: s.socket}))
	defer l.Close()
	l.SetUnlinkOnClose(false)
	check.OK(s, os.Chmod(s.socket, 0o600))
	file := check.Must(l.File())
	s.Cleanup(func() { _ = file.Close() })
	return file
}
