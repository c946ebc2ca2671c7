package e2e_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

const commands = "github.com/gpusrv/gpusrv/cmd/"

func output(t *testing.T, name string, args ...string) string {
	t.Helper()
	cmd := exec.Command(name, args...)
	cmd.Stderr = t.Output()
	return string(check.Must(cmd.Output()))
}

func TestTheHeadlessBuildHasNoX11(t *testing.T) {
	s, dir := newShell(t, e2e.Binaries(t)), t.TempDir()
	gpusrv := filepath.Join(dir, "gpusrv")
	output(t, "go", "build", "-tags", "headless", "-o", gpusrv, commands+"gpusrv")
	x11 := regexp.MustCompile(`lib(X|xcb|GLX|GL\.)\S*|glfw|internal/desktop/x11`)
	check.Equal(t, "among its libraries", x11.FindString(output(t, "ldd", gpusrv)), "")
	check.Equal(t, "among its packages", x11.FindString(output(t, "go", "list", "-tags", "headless", "-deps", commands+"gpusrv")), "")

	e2e.Start(t, exec.Command(gpusrv))
	e2e.AwaitSocket(t, s.socket)
	s.run(0, "", "demo-client", "transpose", "--dims", "5,7")
	s.run(0, "", "demo-client", "text", "Hello", "--out", filepath.Join(dir, "frame.png"))
	s.run(1, "built with the headless tag", "demo-client", "text", "Hello", "--window")
}

func TestBothProgramsSayTheirVersionAndCarryNoManual(t *testing.T) {
	s := newShell(t, e2e.Binaries(t))
	for _, name := range []string{"gpusrv", "demo-client"} {
		built := output(t, "go", "version", "-m", filepath.Join(s.bin, name))
		want := name + " version " + regexp.MustCompile(`\tmod\t\S+\t(\S+)`).FindStringSubmatch(built)[1] + ","
		if got := s.run(0, "", name, "--version"); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		check.Equal(t, name+" links what makes man pages", strings.Contains(built, "md2man"), false)
	}
}
