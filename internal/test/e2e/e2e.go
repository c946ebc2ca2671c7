// Package e2e builds the real commands for tests, and tests them as a user runs
// them.
package e2e

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/internal/daemon/pdeathsig"
)

// Binaries returns a folder that holds gpusrv and a cgo-free demo-client: the one
// named by $GPUSRV_TEST_BIN, else one that it builds them in. From then on,
// neither this process nor its children start a server on demand, and a server keeps its
// incidents beside its socket, and not in the user's folder.
func Binaries(t testing.TB) string {
	t.Helper()
	_ = os.Setenv("GPUSRV_NO_START", "1")       //nolint:usetesting // callers may be parallel
	_ = os.Setenv("XDG_STATE_HOME", os.DevNull) //nolint:usetesting // likewise
	if dir := os.Getenv("GPUSRV_TEST_BIN"); dir != "" {
		return dir
	}
	dir := t.TempDir()
	for command, cgo := range map[string]string{"gpusrv": "1", "demo-client": "0"} {
		build := exec.Command("go", "build", "-o", dir, "github.com/gpusrv/gpusrv/cmd/"+command)
		build.Env = append(os.Environ(), "CGO_ENABLED="+cgo)
		if out, err := build.CombinedOutput(); err != nil {
			t.Fatalf("building %s: %v\n%s", command, err, out)
		}
	}
	return dir
}

// Start runs a command in the background. It is killed when the test ends.
func Start(t testing.TB, cmd *exec.Cmd) *exec.Cmd {
	t.Helper()
	if err := pdeathsig.Start(cmd, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()
	})
	return cmd
}

// TempDir is t.TempDir with a path short enough for the sockets in it.
func TempDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "gpusrv-test-") //nolint:usetesting // see above
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// Socket returns a path for a socket.
func Socket(t testing.TB) string {
	t.Helper()
	return filepath.Join(TempDir(t), "socket")
}

// Serve starts `gpusrv serve` from the folder bin, and waits until it listens.
func Serve(t testing.TB, bin, socket string, flags ...string) *exec.Cmd {
	t.Helper()
	cmd := Start(t, exec.Command(filepath.Join(bin, "gpusrv"), append([]string{"serve", "--headless", "--socket", socket}, flags...)...))
	AwaitSocket(t, socket)
	return cmd
}

// AwaitSocket returns once a server listens.
func AwaitSocket(t testing.TB, socket string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(2 * time.Millisecond) {
		conn, err := net.Dial("unix", socket)
		if err == nil {
			_ = conn.Close()
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("the server never listened: %v", err)
		}
	}
}
