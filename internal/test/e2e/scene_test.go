package e2e_test

import (
	"bufio"
	"image"
	"image/color"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

// manualsProgram builds the first Go code in a page of the docs, without cgo.
func manualsProgram(t *testing.T, page string) string {
	_, rest, _ := strings.Cut(string(check.Must(os.ReadFile(filepath.Join("../../../docs", page)))), "```go\n")
	code, _, _ := strings.Cut(rest, "```")
	source, program := filepath.Join(t.TempDir(), "main.go"), filepath.Join(t.TempDir(), "app")
	check.OK(t, os.WriteFile(source, []byte(code), 0o600))
	build := exec.Command("go", "build", "-o", program, source)
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), t.Output()
	check.OK(t, build.Run())
	return program
}

// The application is the one in the manual.
func TestAStoppedAppsAnimationGoesOn(t *testing.T) {
	s := newShell(t, e2e.Binaries(t))
	e2e.Serve(t, s.bin, s.socket)
	app := exec.Command(manualsProgram(t, "scenes.md"))
	out := check.Must(app.StdoutPipe())
	e2e.Start(t, app)
	token := strings.TrimSpace(check.Must(bufio.NewReader(out).ReadString('\n')))
	c := s.dial("embedder")
	check.Stats(t, c, func(s client.Stats) bool { return s.Counters.Frames > 0 })
	check.OK(t, app.Process.Signal(syscall.SIGSTOP))
	check.OK(t, unix.Waitid(unix.P_PID, app.Process.Pid, nil, unix.WSTOPPED, nil))
	frames := check.Must(c.Stats()).Counters.Frames
	check.Stats(t, c, func(s client.Stats) bool { return s.Counters.Frames > frames+5 }) // in its own window

	scene, win := check.Must(c.NewScene()), check.Must(c.NewWindow(client.WindowOptions{Size: image.Pt(200, 120)}))
	scene.Root().SetEmbed(token)
	check.OK(t, scene.Commit())
	win.SetScene(scene)
	bar, card := color.RGBA{0x42, 0x63, 0xeb, 0xff}, color.RGBA{0xee, 0xee, 0xee, 0xff}
	for _, want := range []color.RGBA{bar, card, bar} {
		check.Becomes(t, win, 120, 75, want)
	}

	check.OK(t, app.Process.Kill())
	check.Equal(t, "the token that ends", check.Next[client.WithdrawnEvent](t, win).Token, token)
	check.Becomes(t, win, 120, 75, color.RGBA{0xff, 0xff, 0xff, 0xff})
	win.Close()
	scene.Release()
	check.Empty(t, c)
}
