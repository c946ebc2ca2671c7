// Package programs runs other people's OpenGL programs on a desktop of their own, through gpusrv or on the system's driver.
package programs

import (
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
	"github.com/gpusrv/gpusrv/internal/test/xtest"
)

// Options describe a desktop.
type Options struct {
	Served  bool // programs start through gpusrv run
	Wayland bool // programs are clients of a weston that fills the X display, which so gives them input
	Size    image.Point
}

// Desktop ends with its test.
type Desktop struct {
	*xtest.Display
	Home   string       // of the programs and the server, with their caches
	Screen string       // an XWD file
	Server *exec.Cmd    // nil unless programs are served
	Conn   *client.Conn // to Server
	t      testing.TB
	bin    string
	env    []string
}

// NewDesktop needs the OpenGL library beside the commands of e2e.Binaries.
func NewDesktop(t testing.TB, opts Options) *Desktop {
	d := &Desktop{t: t, bin: e2e.Binaries(t), Home: e2e.TempDir(t)}
	d.Display, d.Screen = check.Must(xtest.Start(xtest.Options{Size: opts.Size, Framebuffer: d.Home})), filepath.Join(d.Home, "Xvfb_screen0")
	t.Cleanup(d.Close)
	socket := filepath.Join(d.Home, "socket")
	d.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + d.Home, "XDG_RUNTIME_DIR=" + d.Home, "DISPLAY=" + d.Name, "LC_ALL=C.UTF-8",
		"GPUSRV_SOCKET=" + socket, "GPUSRV_NO_START=1", "DBUS_SESSION_BUS_ADDRESS=disabled:", "GTK_A11Y=none", "GSETTINGS_BACKEND=memory", "SDL_AUDIODRIVER=dummy",
		"QSG_DISTANCEFIELD_ANTIALIASING=gray", // On desktop OpenGL, Qt would smooth text by subpixels.
	}
	if opts.Served {
		d.Server = exec.Command(filepath.Join(d.bin, "gpusrv"), "serve", "--headless")
		d.Server.Env, d.Server.SysProcAttr = d.env, &syscall.SysProcAttr{Setsid: true}
		e2e.Start(t, d.Server)
		e2e.AwaitSocket(t, socket)
		d.Conn = check.Must(client.Dial(t.Context(), client.Options{Socket: socket}))
		t.Cleanup(func() { _ = d.Conn.Close() })
	}
	if opts.Wayland {
		d.startWeston()
	}
	return d
}

func (d *Desktop) startWeston() {
	const name = "wayland-test"
	d.start(nil, "weston", "--backend=x11-backend.so", "--use-pixman", "--shell=kiosk-shell.so", "--no-config", "--width=800", "--height=600", "--socket="+name)
	e2e.AwaitSocket(d.t, filepath.Join(d.Home, name))
	d.env = slices.DeleteFunc(d.env, func(entry string) bool { return strings.HasPrefix(entry, "DISPLAY=") })
	d.env = append(d.env, "WAYLAND_DISPLAY="+name, "QT_QPA_PLATFORM=wayland", "SDL_VIDEODRIVER=wayland")
}

// Start runs a program with some more variables, in a session of its own and with no network. Its output goes to a file
// that a failed test shows.
func (d *Desktop) Start(env []string, argv ...string) *exec.Cmd {
	if d.Server != nil {
		argv = append([]string{filepath.Join(d.bin, "gpusrv"), "run", "--timeout=1m", "--"}, argv...)
	}
	return d.start(env, append([]string{"unshare", "--map-current-user", "--net"}, argv...)...)
}

func (d *Desktop) start(env []string, argv ...string) *exec.Cmd {
	output := check.Must(os.CreateTemp(d.Home, "output"))
	d.t.Cleanup(func() {
		if d.t.Failed() {
			d.t.Logf("%q has written:\n%s", argv, check.Must(os.ReadFile(output.Name())))
		}
		_ = output.Close()
	})
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = slices.Concat(d.env, env), output, output, &syscall.SysProcAttr{Setsid: true}
	return e2e.Start(d.t, cmd)
}

// Output returns what a program has written so far.
func Output(cmd *exec.Cmd) string {
	return string(check.Must(os.ReadFile(cmd.Stdout.(*os.File).Name())))
}

// Picture returns what is on the screen, without the pointer.
func (d *Desktop) Picture() *image.RGBA { return xtest.DecodeScreen(check.Must(os.ReadFile(d.Screen))) }

// Await waits until the screen is drawn, or until it is blank, and stops the test if that takes longer than patience.
func (d *Desktop) Await(drawn bool, patience time.Duration) {
	for deadline := time.Now().Add(patience); IsDrawn(d.Picture()) != drawn; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.t.Fatal("the screen has not changed")
		}
	}
}

// IsDrawn reports whether a picture has more colours than an empty window does.
func IsDrawn(m *image.RGBA) bool {
	const limit = 64
	seen := make(map[[4]byte]struct{})
	for i := 0; i < len(m.Pix) && len(seen) < limit; i += 4 {
		if i == 0 || [4]byte(m.Pix[i:]) != [4]byte(m.Pix[i-4:]) {
			seen[[4]byte(m.Pix[i:])] = struct{}{}
		}
	}
	return len(seen) == limit
}
