package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/cmd/gpusrv/internal/top"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

// watchRig runs the commands that watch a server.
type watchRig struct {
	*testing.T
	bin, socket string
}

func TestWatching(t *testing.T) {
	bin := e2e.Binaries(t)
	for name, test := range map[string]func(watchRig){
		"top outlasts servers":                     topOutlastsServers,
		"top cleans up after a signal":             topSignalled,
		"other commands leave a terminal be":       quietTerminal,
		"a pipe gets a snapshot, with rates":       snapshots,
		"metrics are at the address and no client": metricsAddress,
	} {
		t.Run(name, func(t *testing.T) { test(watchRig{t, bin, e2e.Socket(t)}) })
	}
}

// command would be free to start a server, if it were to try.
func (r watchRig) command(args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(r.bin, "gpusrv"), append(args, "--socket", r.socket)...)
	cmd.Env = append(os.Environ(), "TERM=xterm-256color", "NO_COLOR=", "GPUSRV_NO_START=", "PATH="+r.bin)
	return cmd
}

func (r watchRig) app(name, label string) {
	c := check.Must(client.Dial(r.Context(), client.Options{Name: name, Socket: r.socket, Patience: -1}))
	r.Cleanup(func() { _ = c.Close() })
	tex := check.Texture(c, check.Noise(1, 64, 64))
	r.Cleanup(tex.Release)
	check.OK(r, tex.SetLabel(label))
	check.OK(r, c.Sync())
}

// terminal is a command on a pty of 80×24.
type terminal struct {
	*testing.T
	cmd           *exec.Cmd
	master, slave *os.File
	modes         unix.Termios // at the start

	mu     sync.Mutex
	output bytes.Buffer
}

func onTerminal(t *testing.T, cmd *exec.Cmd) *terminal {
	master, slave, err := pty.Open()
	check.OK(t, err)
	term := &terminal{T: t, cmd: cmd, master: master, slave: slave}
	term.modes = term.currentModes()
	check.OK(t, pty.Setsize(master, &pty.Winsize{Cols: 80, Rows: 24}))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = slave, slave, slave
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	t.Cleanup(func() { _, _ = slave.Close(), master.Close() })
	e2e.Start(t, cmd)
	go func() { _, _ = io.Copy(term, master) }()
	return term
}

func (t *terminal) currentModes() unix.Termios {
	return *check.Must(unix.IoctlGetTermios(int(t.slave.Fd()), unix.TCGETS))
}

func (t *terminal) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.output.Write(p)
}

func (t *terminal) written() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.output.String()
}

// await returns when text has been written n times.
func (t *terminal) await(n int, text string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); strings.Count(t.written(), text) < n; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("no %q in %q", text, t.written())
		}
	}
}

func (t *terminal) checkLeftClean() {
	t.Helper()
	check.OK(t, t.cmd.Wait())
	t.await(1, "\x1b[?1049l") // the ordinary screen
	t.await(1, "\x1b[?25h")   // the cursor
	check.Equal(t, "the terminal's modes", t.currentModes(), t.modes)
}

func topOutlastsServers(r watchRig) {
	cmd := r.command("top", "--interval", "100ms")
	cmd.Env = append(cmd.Env, "NO_COLOR=please")
	term := onTerminal(r.T, cmd)
	term.await(1, "answers")
	_, err := os.Stat(r.socket)
	check.Is(r, err, os.ErrNotExist)

	first := e2e.Serve(r, r.bin, r.socket)
	r.app("\x1b]0;NAME\a", "\u009b31mLABEL")
	term.await(1, `\x1b]0;NAME\a`)
	check.OK(r, pty.Setsize(term.master, &pty.Winsize{Cols: 130, Rows: 40}))
	term.await(1, "HANDLES")
	check.Must(term.master.WriteString("\r"))
	term.await(1, `\u009b31mLABEL`)

	waits := strings.Count(term.written(), "Waiting")
	check.OK(r, first.Process.Kill())
	_ = first.Wait() // it was killed
	term.await(waits+1, "Waiting")
	e2e.Serve(r, r.bin, r.socket)
	r.app("\x1b]0;NAME\a", "AGAIN")
	term.await(1, "AGAIN")

	check.Must(term.master.WriteString("q"))
	term.checkLeftClean()
	check.Equal(r, "a command from an app, or a colour", regexp.MustCompile("\x1b]0;|\u009b|\x1b\\[([0-9]+;)*3[0-8][;m]").FindString(term.written()), "")
}

func topSignalled(r watchRig) {
	term := onTerminal(r.T, r.command("top"))
	term.await(1, "Waiting")
	check.OK(r, term.cmd.Process.Signal(syscall.SIGTERM))
	term.checkLeftClean()
}

func quietTerminal(r watchRig) {
	term := onTerminal(r.T, r.command("stats", "--help"))
	check.OK(r, term.cmd.Wait())
	term.await(1, "--socket")
	check.Equal(r, "escapes", strings.Count(term.written(), "\x1b"), 0)
}

func snapshots(r watchRig) {
	out, err := r.command("top").CombinedOutput()
	check.Equal(r, "a failure with advice", err != nil && bytes.Contains(out, []byte("no server answers")), true)

	e2e.Serve(r, r.bin, r.socket)
	r.app("still", "sky")
	out = check.Must(r.command("top", "--interval", "100ms").Output())
	check.Equal(r, "a plain row in\n"+string(out), regexp.MustCompile(`(?m)^\d+( +16.0 KiB){3} +0.0 +[\d.]+%  native  still$`).Match(out), true)

	page := filepath.Join(r.TempDir(), "stats.html")
	var s top.Snapshot
	check.OK(r, json.Unmarshal(check.Must(r.command("stats", "--json", "--app", fmt.Sprint(os.Getpid()), "--period", "100ms", "--report", page).Output()), &s))
	check.Equal(r, "the label", s.Clients[0].Resources.Resources[0].Label, "sky")
	check.Equal(r, "the frame rate", *s.Clients[0].FrameRate, 0)
	check.Equal(r, "the page has a history", bytes.Contains(check.Must(os.ReadFile(page)), []byte("<polyline")), true)
}

func metricsAddress(r watchRig) {
	taken := check.Must(net.Listen("tcp", "127.0.0.1:0"))
	address := taken.Addr().String()
	out, err := r.command("serve", "--headless", "--metrics", address).CombinedOutput()
	check.Equal(r, "a failure in "+string(out), err != nil && bytes.Contains(out, []byte("cannot serve metrics at")), true)
	check.OK(r, taken.Close())

	e2e.Serve(r, r.bin, r.socket, "--metrics", address)
	r.app("viewer", "")
	response := check.Must(http.Get("http://" + address + "/metrics"))
	defer response.Body.Close()
	text := string(check.Must(io.ReadAll(response.Body)))
	check.Equal(r, "one app in\n"+text, strings.Contains(text, "\ngpusrv_apps 1\n") && strings.Contains(text, `name="viewer"`), true)
}
