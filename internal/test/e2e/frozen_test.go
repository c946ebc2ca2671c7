package e2e_test

import (
	"io"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

// Each app is stopped wherever it happens to be, again and again, and ends as if it had not been.
func TestStoppedProcessesDelayNobodyAndResume(t *testing.T) {
	s := newShell(t, e2e.Binaries(t))
	e2e.Serve(t, s.bin, s.socket)
	c, file := s.dial("bystander"), s.picture(check.Noise(1, 200, 200))
	var apps []*exec.Cmd
	var outputs []io.Reader
	for _, args := range [][]string{
		{"view", file, "--poke", "1,1,9,9", "--frames", "2000"}, {"text", "frozen", "--frames", "3000"},
		{"churn", "--cycles", "300"}, {"transpose", "--dims", "96,4096,3", "--type", "complex128"},
	} {
		app := s.command("demo-client", args...)
		app.Stderr = t.Output()
		outputs = append(outputs, check.Must(app.StdoutPipe()))
		apps = append(apps, e2e.Start(t, app))
	}
	for round := range 20 {
		for _, app := range apps {
			check.OK(t, app.Process.Signal(syscall.SIGSTOP))
			check.OK(t, unix.Waitid(unix.P_PID, app.Process.Pid, nil, unix.WSTOPPED|unix.WEXITED|unix.WNOWAIT, nil))
		}
		picture := check.Noise(round+2, 64, 64)
		tex, target := check.Texture(c, picture), check.Target(c, 64, 64)
		target.Canvas().DrawImage(tex, client.ImageOptions{})
		check.Shows(t, target, picture, 0)
		tex.Release()
		target.Release()
		for _, app := range apps {
			check.OK(t, app.Process.Signal(syscall.SIGCONT))
		}
		check.Refreshes(t, c, 1)
	}
	for i, app := range apps {
		check.Equal(t, "whether "+app.Args[1]+" reports", len(check.Must(io.ReadAll(outputs[i]))) > 0, true)
		check.OK(t, app.Wait())
	}
	check.Empty(t, c)
}
