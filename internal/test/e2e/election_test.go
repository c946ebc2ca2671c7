package e2e_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

func electionTests() map[string]func(shell) {
	return map[string]func(shell){
		"one of many apps runs the starter":  oneStarter,
		"all hear why the server failed":     sharedFailure,
		"a killed starter is replaced":       func(s shell) { replacedStarter(s, syscall.SIGKILL) },
		"a stopped starter is replaced":      func(s shell) { replacedStarter(s, syscall.SIGSTOP) },
		"a held start lock is passed over":   heldStartLock,
		"a wait for another ends on request": cancelledWait,
	}
}

// install puts a shell script first on PATH.
func (s shell) install(name, script string) {
	dir := s.TempDir()
	check.OK(s, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	s.Setenv("PATH", dir+":"+os.Getenv("PATH"))
}

// watchStarters has each gpusrv that is run from PATH note its process id, and run a line of
// shell in which $n counts the runs so far. It returns a function that lists the ids.
func (s shell) watchStarters(line string) func() []string {
	notes := filepath.Join(s.TempDir(), "starters")
	s.install("gpusrv", fmt.Sprintf("echo $$ >>'%s'\nn=$(wc -l <'%[1]s')\n%s\nexec '%s/gpusrv' \"$@\"", notes, line, s.bin))
	return func() []string {
		text, _ := os.ReadFile(notes) // There may be none yet.
		return strings.Fields(string(text))
	}
}

func awaitRecovery(c *client.Conn) {
	for range c.Events() {
		break
	}
}

func oneStarter(s shell) {
	var apps []*client.Conn
	for range 40 {
		apps = append(apps, s.dial("app"))
	}
	starters := s.watchStarters("")
	check.OK(s, syscall.Kill(serverOf(apps[0]), syscall.SIGKILL))
	for _, c := range apps {
		awaitRecovery(c)
		check.OK(s, c.Sync())
	}
	if n := len(starters()); n > 4 { // A slow machine may take several rounds.
		s.Fatalf("%d starters for %d apps", n, len(apps))
	}
}

func sharedFailure(s shell) {
	s.Setenv("__EGL_VENDOR_LIBRARY_FILENAMES", os.DevNull)
	starters := s.watchStarters("sleep 0.1")
	failures := make([]error, 40)
	var apps sync.WaitGroup
	for i := range failures {
		apps.Go(func() { _, failures[i] = client.Dial(s.Context(), client.Options{}) })
	}
	apps.Wait()
	for _, err := range failures {
		s.says(fmt.Sprint(err), "no usable GL device")
	}
	if n := len(starters()); n > 8 {
		s.Fatalf("%d starters for %d apps", n, len(failures))
	}
}

// electHungApp returns an app that has won the election, and whose starter never starts a server.
func (s shell) electHungApp() *exec.Cmd {
	starters := s.watchStarters(`[ $n = 1 ] && exec sleep 600`)
	app := e2e.Start(s, s.command("demo-client", "text", "a"))
	s.until("the app has run its starter", func() bool { return len(starters()) > 0 })
	starter := check.Must(os.FindProcess(check.Must(strconv.Atoi(starters()[0]))))
	s.Cleanup(func() { _ = starter.Kill() }) // The app may have killed it.
	return app
}

func replacedStarter(s shell, signal syscall.Signal) {
	app := s.electHungApp()
	failure := make(chan error)
	go func() {
		c, err := client.Dial(s.Context(), client.Options{})
		if err == nil {
			err = c.Close()
		}
		failure <- err
	}()
	s.until("another app waits for it", s.someoneAwaitsElection)
	check.OK(s, app.Process.Signal(signal))
	check.OK(s, <-failure)
}

// someoneAwaitsElection looks for an election's address twice: a connection that has not been
// accepted has its listener's address.
func (s shell) someoneAwaitsElection() bool {
	return strings.Count(string(check.Must(os.ReadFile("/proc/net/unix"))), "@gpusrv-start-") > 1 || s.signed()
}

func cancelledWait(s shell) {
	s.electHungApp()
	cancel := s.startDial()
	s.until("another app waits for it", s.someoneAwaitsElection)
	check.Is(s, cancel(), context.Canceled)
}

// heldStartLock does what a `gpusrv start` that has been stopped does.
func heldStartLock(s shell) {
	check.OK(s, os.Mkdir(filepath.Dir(s.socket), 0o700))
	log := check.Must(os.Create(s.socket + ".log"))
	defer log.Close()
	check.OK(s, syscall.Flock(int(log.Fd()), syscall.LOCK_EX))
	check.OK(s, s.dial("app").Finish())
}
