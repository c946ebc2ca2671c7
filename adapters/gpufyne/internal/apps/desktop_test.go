package apps

import (
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
	"github.com/gpusrv/gpusrv/internal/test/xtest"
)

// patience is long because it only runs out in a run that fails.
const patience = 30 * time.Second

// A desktop is an X server with a window manager, on which one build's programs run.
// All of it ends with the test.
type desktop struct {
	t       testing.TB
	build   build
	display *xtest.Display
	screen  *screen
	home    string
	server  *exec.Cmd
	apps    []*app
}

func newDesktop(t testing.TB, b build, size image.Point) *desktop {
	t.Helper()
	d := &desktop{t: t, build: b, home: e2e.TempDir(t)}
	var err error
	d.display, err = xtest.Start(xtest.Options{Size: size, WindowManager: true, Framebuffer: d.home})
	check.OK(t, err)
	t.Cleanup(d.display.Close)
	d.screen = openScreen(t, filepath.Join(d.home, "Xvfb_screen0"))
	return d
}

func (d *desktop) socket() string { return filepath.Join(d.home, "socket") }

// start runs a program that inherits nothing of the user's. Caches are the desktop's,
// but settings are the process's own, since the demo remembers its page. With neither
// a PATH nor a bus, a stray click on a link finds no browser to open.
func (d *desktop) start(dir, path string, args ...string) *exec.Cmd {
	d.t.Helper()
	config := d.t.TempDir()
	output, err := os.Create(filepath.Join(config, "output"))
	check.OK(d.t, err)
	defer output.Close()
	d.t.Cleanup(func() {
		if d.t.Failed() {
			d.t.Logf("%s printed:\n%s", path, readFile(d.t, output.Name()))
		}
	})
	cmd := exec.Command(path, args...)
	noBus := "unix:path=" + filepath.Join(d.home, "no-bus")
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, output, output
	cmd.Env = []string{
		"DISPLAY=" + d.display.Name, "LANG=en_US.UTF-8", "HOME=" + d.home, "XDG_RUNTIME_DIR=" + d.home, "XDG_CONFIG_HOME=" + config, "TMPDIR=" + config,
		"DBUS_SESSION_BUS_ADDRESS=" + noBus, "DBUS_SYSTEM_BUS_ADDRESS=" + noBus, "GPUSRV_SOCKET=" + d.socket(), "GPUSRV_NO_START=1",
	}
	return e2e.Start(d.t, cmd)
}

// serve starts gpusrv, if the build needs it.
func (d *desktop) serve(flags ...string) {
	d.t.Helper()
	if d.build.gpusrv {
		d.server = d.start(d.home, d.build.server, append([]string{"serve"}, flags...)...)
		e2e.AwaitSocket(d.t, d.socket())
	}
}

// closeApps kills the apps, and waits until their windows have gone.
func (d *desktop) closeApps() {
	d.t.Helper()
	for _, a := range d.apps {
		kill(a.cmd)
	}
	d.apps = nil
	await(d.t, "an empty screen", func() bool { return blank(d.screen.read(d.screen.bounds)) })
}

func (d *desktop) closeAll() {
	d.t.Helper()
	d.closeApps()
	if d.server != nil {
		kill(d.server)
		d.server = nil
	}
}

func kill(cmd *exec.Cmd) {
	_ = cmd.Process.Kill() // it may have ended
	_ = cmd.Wait()
}

func await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}
