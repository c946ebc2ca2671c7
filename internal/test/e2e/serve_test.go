package e2e_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

// shell runs the commands against one socket.
type shell struct {
	*testing.T
	bin, socket string
}

func newShell(t *testing.T, bin string) shell {
	s := shell{t, bin, e2e.Socket(t)}
	t.Setenv("GPUSRV_SOCKET", s.socket)
	return s
}

func (s shell) command(name string, args ...string) *exec.Cmd {
	return exec.Command(filepath.Join(s.bin, name), args...)
}

// run returns standard output, having checked the exit code and standard error.
func (s shell) run(code int, errorText, name string, args ...string) string {
	s.Helper()
	var stdout, stderr strings.Builder
	cmd := s.command(name, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != code || !strings.Contains(stderr.String(), errorText) {
		s.Fatalf("%s %q: %v, and on standard error %q; want code %d and %q", name, args, err, &stderr, code, errorText)
	}
	return stdout.String()
}

func (s shell) hold(args ...string) *exec.Cmd {
	cmd := s.command("demo-client", append(args, "--hold")...)
	out := check.Must(cmd.StdoutPipe())
	e2e.Start(s, cmd)
	check.Equal(s, "first line", check.Must(bufio.NewReader(out).ReadString('\n')), "ready\n")
	return cmd
}

func (s shell) dial(name string) *client.Conn {
	c := check.Must(client.Dial(s.Context(), client.Options{Name: name}))
	s.Cleanup(func() { _ = c.Close() })
	return c
}

func (s shell) picture(m image.Image) string {
	path := filepath.Join(s.TempDir(), "picture.png")
	check.OK(s, os.WriteFile(path, check.PNG(m), 0o600))
	return path
}

func TestCommands(t *testing.T) {
	bin := e2e.Binaries(t)
	for name, test := range map[string]func(shell){
		"a killed server is replaced and a paused one is not": replacing,
		"a killed app's memory is freed":                      killedApp,
		"a poke is one app's alone, at any size":              poking,
		"few descriptors lose no file":                        fewDescriptors,
		"info gives the device's limits":                      deviceLimits,
		"apps outlive a killed server":                        outliving,
		"a steady frame keeps no recipes":                     steadyFrames,
		"a server outlives the reader of its log":             closedLog,
		"names stay text":                                     hostileName,
		"failures say why":                                    failures,
	} {
		t.Run(name, func(t *testing.T) { test(newShell(t, bin)) })
	}
}

func replacing(s shell) {
	first := e2e.Serve(s, s.bin, s.socket)
	check.OK(s, first.Process.Kill())
	_ = first.Wait() // it was killed
	check.Must(os.Stat(s.socket))

	second := e2e.Serve(s, s.bin, s.socket)
	live := check.Must(os.Stat(s.socket))
	check.OK(s, second.Process.Signal(syscall.SIGSTOP))
	s.run(1, "already running", "gpusrv")
	check.Equal(s, "the same socket", os.SameFile(live, check.Must(os.Stat(s.socket))), true)
	check.OK(s, second.Process.Signal(syscall.SIGCONT))

	c := s.dial("app")
	check.OK(s, second.Process.Signal(syscall.SIGTERM))
	check.OK(s, second.Wait())
	check.Is(s, c.Sync(), client.ErrClosed)
	_, err := os.Stat(s.socket)
	check.Is(s, err, fs.ErrNotExist)
}

func killedApp(s shell) {
	e2e.Serve(s, s.bin, s.socket)
	file := s.picture(check.Noise(1, 512, 512))
	apps := []*exec.Cmd{s.hold("view", file), s.hold("view", file)}
	var stats client.Stats
	check.OK(s, json.Unmarshal([]byte(s.run(0, "", "gpusrv", "stats", "--json")), &stats))
	check.Equal(s, "clients", stats.Totals.Clients, 2)
	check.Equal(s, "logical texture bytes", stats.Kinds["texture"].LogicalBytes, 2<<20)
	check.Equal(s, "physical texture bytes", stats.Kinds["texture"].PhysicalBytes, 1<<20)

	for _, app := range apps {
		check.OK(s, app.Process.Kill())
	}
	watcher := s.dial("watcher")
	check.Stats(s, watcher, func(s client.Stats) bool { return s.Totals.Clients == 0 })
	check.Equal(s, "what gc says", strings.HasPrefix(s.run(0, "", "gpusrv", "gc"), "Freed 1.0 MiB."), true)
	check.Equal(s, "physical bytes", check.Must(watcher.Stats()).Totals.PhysicalBytes, 0)
}

func poking(s shell) {
	e2e.Serve(s, s.bin, s.socket)
	c, out := s.dial("watcher"), filepath.Join(s.TempDir(), "out.png")
	for _, size := range []image.Point{{X: 1000, Y: 700}, {X: c.Info().TextureSide + 1, Y: 40}} {
		picture := check.Noise(1, size.X, size.Y)
		file, before := s.picture(picture), check.Must(c.Stats()).Counters.CopiedBytes
		shows := func(args ...string) bool {
			s.run(0, "", "demo-client", append([]string{"view", file, "--out", out}, args...)...)
			return bytes.Equal(check.Copy(check.Must(png.Decode(bytes.NewReader(check.Must(os.ReadFile(out)))))).Pix, picture.Pix)
		}
		s.hold("view", file)
		check.Equal(s, "the picture", shows(), true)
		region := image.Rect(size.X-16, 20, size.X, 36)
		check.Paste(picture.SubImage(region).(*image.RGBA), image.Point{}, image.NewUniform(color.RGBA{R: 0xff, A: 0xff}))
		check.Equal(s, "the poked picture", shows("--poke", fmt.Sprintf("%d,20,16,16", region.Min.X)), true)
		check.Equal(s, "at most two tiles copied", check.Must(c.Stats()).Counters.CopiedBytes-before <= 2*64*64*4, true)
	}
}

func fewDescriptors(s shell) {
	server := e2e.Serve(s, s.bin, s.socket)
	watcher := s.dial("watcher")
	room := uint64(check.Must(watcher.Stats()).Process.Descriptors + 20)
	check.OK(s, unix.Prlimit(server.Process.Pid, unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: room, Max: room}, nil))
	dir := s.TempDir()
	for i := range 300 {
		check.OK(s, os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), check.PNG(check.Noise(i, 4, 4)), 0o600))
	}
	out, err := exec.Command("sh", "-c", `ulimit -n 32 && exec "$@"`, "sh", filepath.Join(s.bin, "demo-client"), "gallery", dir).CombinedOutput()
	check.OK(s, err)
	check.Equal(s, "warnings", string(out), "")
	check.Equal(s, "decodes", check.Must(watcher.Stats()).Counters.Decodes, 300)
}

func hostileName(s shell) {
	e2e.Serve(s, s.bin, s.socket)
	s.dial("a\x1b[2J\n\tb")
	check.Equal(s, "the escaped name", strings.Contains(s.run(0, "", "gpusrv", "stats"), `  a\x1b[2J\n\tb`+"\n"), true)
}

func deviceLimits(s shell) {
	s.run(1, "gpusrv serve", "gpusrv", "info")
	e2e.Serve(s, s.bin, s.socket)
	var limits client.Limits
	check.OK(s, json.Unmarshal([]byte(s.run(0, "", "gpusrv", "info", "--json")), &limits))
	check.Equal(s, "limits", limits, check.Must(s.dial("app").Limits()))
	check.Equal(s, "OpenGL's least limits are met", limits.SharedBytes >= 32<<10 && limits.Invocations >= 1024 && limits.Arguments >= 8, true)
	for _, part := range []string{limits.Renderer, "16 MiB", strconv.Itoa(limits.SharedBytes) + " bytes"} {
		check.Equal(s, "whether it prints "+part, strings.Contains(s.run(0, "", "gpusrv", "info"), part), true)
	}
}

func failures(s shell) {
	s.run(1, "gpusrv serve", "gpusrv", "stats")
	s.run(1, "108 asked, 107 allowed", "gpusrv", "--socket", "/"+strings.Repeat("x", 107))
	s.run(2, "want on or off", "gpusrv", "--dedup=maybe")
	s.run(2, "not a size", "gpusrv", "serve", "--budget", "lots")
	s.run(2, "unknown command", "gpusrv", "stast")
	s.Setenv("__EGL_VENDOR_LIBRARY_FILENAMES", os.DevNull) // leaves GLVND no driver
	s.run(1, "apt install libegl1", "gpusrv", "serve")
}

func closedLog(s shell) {
	reader, log, err := os.Pipe()
	check.OK(s, err)
	defer log.Close()
	check.OK(s, reader.Close())
	cmd := s.command("gpusrv", "serve", "--headless")
	cmd.Stderr = log
	e2e.Start(s, cmd)
	e2e.AwaitSocket(s, s.socket)
	check.OK(s, s.dial("app").Sync()) // it logs that it is serving before it answers anyone
	check.OK(s, cmd.Process.Signal(syscall.SIGTERM))
	check.OK(s, cmd.Wait())
}
