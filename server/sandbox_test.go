package server_test

import (
	"context"
	"fmt"
	"image"
	"io"
	"net"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/server"
)

const sandboxVariable = "GPUSRV_TEST_CONNECT_TO"

// connectInheritedSocket is the whole of a child process, so that the kernel takes that for the
// socket's peer. It stays until its input ends.
func connectInheritedSocket(path string) {
	fmt.Println(unix.Connect(3, &unix.SockaddrUnix{Name: path}))
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// dialFromChild returns a connection that a child process has opened, in a PID namespace of its own or not.
func (d *desktop) dialFromChild(t *testing.T, sandboxed bool) *client.Conn {
	socket := os.NewFile(uintptr(check.Must(unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0))), "socket")
	defer socket.Close()
	child := exec.Command(os.Args[0])
	child.Env, child.ExtraFiles = append(os.Environ(), sandboxVariable+"="+d.Socket), []*os.File{socket}
	if sandboxed {
		child.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWPID | syscall.CLONE_NEWUSER,
			UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}},
		}
	}
	input, output := check.Must(child.StdinPipe()), check.Must(child.StdoutPipe())
	check.OK(t, child.Start())
	var failure string
	check.Must(fmt.Fscanln(output, &failure))
	check.Equal(t, "the child's error", failure, "<nil>")
	c := check.Must(client.NewConn(context.Background(), check.Must(net.FileConn(socket)).(*net.UnixConn), client.Options{Name: "child"}))
	check.OK(t, input.Close())
	check.OK(t, child.Wait())
	t.Cleanup(func() { _ = c.Close() })
	return c
}

// useEverything makes content of the kinds that are shared.
func useEverything(t *testing.T, c *client.Conn) {
	v, picture := &memoryProbe{t: t, c: c}, check.Noise(1, 256, 256)
	t.Cleanup(v.release)
	hold(v, load(t, c, check.PNG(picture), client.TextureOptions{}))
	hold(v, check.Must(client.NewArrayOf(c, nil, picture.Pix, client.ArrayOptions{})))
	hold(v, check.Must(c.NewKernel(client.KernelOptions{Source: "void main() {}"})))
	v.target(64, 64).Canvas().DrawText("Hello", client.TextOptions{})
	check.OK(t, c.Sync())
}

func TestASandboxedAppSeesTheSameWhoeverElseIsThere(t *testing.T) {
	var views [2]string
	for others := range views {
		t.Run(fmt.Sprint(others), func(t *testing.T) {
			d := newDesktop(t, server.Options{})
			if others > 0 {
				useEverything(t, d.app())
			}
			c := d.dialFromChild(t, true)
			useEverything(t, c)
			stats := check.Must(c.Stats())
			check.Equal(t, "its clients, and the server's process", [2]int{len(stats.Clients), stats.Process.PID}, [2]int{1, 0})
			check.Equal(t, "its textures", stats.Kinds["texture"].PhysicalBytes, 256*256*4)
			views[others] = observe(c)
		})
	}
	checkSameView(t, views[1], views[0])
}

func TestASandboxedAppReachesNoOther(t *testing.T) {
	d := newDesktop(t, server.Options{AllowInject: true, Budget: 4 * mib, Spill: -1})
	other, c := d.named("other"), d.dialFromChild(t, true)
	check.Must(other.NewWindow(client.WindowOptions{Title: "other", Hidden: true}))
	check.OK(t, other.SetClipboard("secret"))
	keep(t, check.Target(other, 777, 777))
	check.Texture(other, check.Noise(1, 256, 256)).Release()
	check.OK(t, other.Sync())

	check.Equal(t, "it is shown as sandboxed", d.row("child").Sandboxed, true)
	check.Equal(t, "another's resources", check.Must(c.Resources(d.row("other").ID, 0, 0)).Total, 0)
	check.Is(t, c.Inject("other", client.CloseEvent{}), client.ErrDenied)
	_, err := c.ReadTrace()
	check.Is(t, err, client.ErrDenied)
	check.OK(t, check.Must(c.NewWindow(client.WindowOptions{Hidden: true})).Inject(client.FocusEvent{Focused: true}))
	_, err = c.Clipboard()
	check.Is(t, err, client.ErrDenied)
	check.Is(t, c.SetClipboard("planted"), client.ErrDenied)
	check.Equal(t, "the clipboard", check.Must(other.Clipboard()), "secret")
	check.Must(c.GC())
	check.Equal(t, "cached bytes", d.stats().Totals.CachedBytes, 256*256*4)

	defer check.Must(c.NewTarget(image.Pt(1000, 1000), client.TargetOptions{})).Release()
	check.Equal(t, "the bytes that a refusal gives", check.Past(t, c.Sync(), 4*mib)+4*mib, 0)
}

func TestOtherProcessesAndTrustedSandboxesShare(t *testing.T) {
	for _, sandboxed := range []bool{false, true} {
		t.Run(fmt.Sprint(sandboxed), func(t *testing.T) {
			d := newDesktop(t, server.Options{TrustSandboxes: sandboxed})
			useEverything(t, d.app())
			c := d.dialFromChild(t, sandboxed)
			useEverything(t, c)
			check.Equal(t, "hits", check.Must(c.Stats()).Counters.Hits, 3)
		})
	}
}
