package instance_test

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/daemon/instance"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/server"
)

func refused(t *testing.T, path, cause string) {
	t.Helper()
	if _, err := instance.Claim(path); err == nil || !strings.Contains(err.Error(), cause) {
		t.Fatalf("claiming %q: got %v, want %q", path, err, cause)
	}
}

func TestSocketPathLimit(t *testing.T) {
	t.Chdir(t.TempDir())
	refused(t, strings.Repeat("x", 108), "108 asked, 107 allowed")
	socket := check.Must(instance.Claim(strings.Repeat("x", 107)))
	defer socket.Close()
	check.OK(t, check.Must(socket.Listen()).Close())
}

func TestTheDefaultSocketIsPrivate(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("GPUSRV_SOCKET", "")
	t.Setenv("XDG_RUNTIME_DIR", "run")
	socket := check.Must(instance.Claim(""))
	listener := check.Must(socket.Listen())
	check.Equal(t, "path", socket.Path(), filepath.Join("run", "gpusrv", "socket"))
	check.Equal(t, "the socket's mode", check.Must(os.Stat(socket.Path())).Mode().Perm(), 0o600)
	check.Equal(t, "the folder's mode", check.Must(os.Stat("run/gpusrv")).Mode().Perm(), 0o700)
	check.OK(t, listener.Close())
	check.OK(t, socket.Close())

	check.OK(t, os.Chmod("run/gpusrv", 0o777))
	refused(t, "", "yours alone")
}

func TestOnlyAStaleSocketIsReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	check.OK(t, os.WriteFile("notes", []byte("mine"), 0o600))
	refused(t, "notes", "not a socket")
	check.Equal(t, "the file", string(check.Must(os.ReadFile("notes"))), "mine")

	other := check.Must(net.ListenUnix("unix", &net.UnixAddr{Name: "socket"}))
	refused(t, "socket", "already listening")
	other.SetUnlinkOnClose(false)
	check.OK(t, other.Close())

	socket := check.Must(instance.Claim("socket"))
	defer socket.Close()
	refused(t, "socket", "already running")
	check.OK(t, check.Must(socket.Listen()).Close())
}

func TestAnUnknownDeviceListsTheKnownOnes(t *testing.T) {
	_, err := server.New(server.Options{Device: "no such device"})
	if err == nil || !strings.Contains(err.Error(), "there are:\n  device ") {
		t.Fatalf("got %v", err)
	}
}
