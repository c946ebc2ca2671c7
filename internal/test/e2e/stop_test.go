package e2e_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/gpusrv/gpusrv/internal/daemon/instance"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

func stopTests() map[string]func(shell) {
	return map[string]func(shell){
		"a paused server says goodbye":  stoppingPaused,
		"no other process is signalled": stoppingNoOther,
		"a stuck server is named":       stoppingStuck,
	}
}

func stoppingPaused(s shell) {
	s.says(s.run(0, "", "gpusrv", "stop"), "No server is running")
	pid, c := e2e.Serve(s, s.bin, s.socket).Process.Pid, s.dial("app")
	s.pause(pid)
	s.says(s.run(0, "", "gpusrv", "stop"), "paused", "Stopped the server")
	var status syscall.WaitStatus
	check.Equal(s, "who had exited by then", check.Must(syscall.Wait4(pid, &status, syscall.WNOHANG, nil)), pid)
	check.Equal(s, "exit status", status.ExitStatus(), 0)
	s.says(fmt.Sprint(c.Sync()), client.ErrClosed.Error(), "told to stop")
}

func stoppingNoOther(s shell) {
	// The id in the lock file has become another's, who even has that file open.
	check.OK(s, os.Mkdir(filepath.Dir(s.socket), 0o700))
	lock := check.Must(os.Create(s.socket + ".lock"))
	defer lock.Close()
	other := exec.Command("sleep", "600")
	other.Stdin = lock
	pid := e2e.Start(s, other).Process.Pid
	check.Must(fmt.Fprintln(lock, pid))
	s.says(s.run(0, "", "gpusrv", "stop"), "No server is running")

	embedded := check.Must(instance.Claim(s.socket))
	defer embedded.Close()
	s.run(1, "part of another program", "gpusrv", "stop")
	check.Must(lock.WriteAt(fmt.Appendln(nil, pid), 0))
	s.run(1, "part of another program", "gpusrv", "stop")
	check.Equal(s, "who has exited", check.Must(syscall.Wait4(pid, nil, syscall.WNOHANG, nil)), 0)
}

// hangDriver has GLVND wait for ever on a pipe.
func (s shell) hangDriver() {
	pipe := filepath.Join(s.TempDir(), "vendor.json")
	check.OK(s, syscall.Mkfifo(pipe, 0o600))
	s.Setenv("__EGL_VENDOR_LIBRARY_FILENAMES", pipe)
}

func stoppingStuck(s shell) {
	s.hangDriver()
	pid := e2e.Start(s, s.command("gpusrv", "serve")).Process.Pid
	s.until("it has signed", s.signed)
	s.finds(1, "failure server", "stuck in starting", "--timeout=300ms")
	s.run(1, fmt.Sprint("kill -KILL ", pid), "gpusrv", "stop", "--timeout=100ms")
}
