package e2e_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/daemon/instance"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

func systemdTests() map[string]func(shell) {
	return map[string]func(shell){
		"only a client activates the server":    activating,
		"the socket outlasts its servers":       borrowing,
		"it takes over from an earlier server":  takingOver,
		"stop reaches the earlier server too":   stoppingDisplaced,
		"the user manager runs the server":      underUserManager,
		"a manager that refuses is passed over": refusingUserManager,
		"the units and the entry are well made": units,
	}
}

func activating(s shell) {
	notices := check.Must(net.ListenUnixgram("unixgram", &net.UnixAddr{Name: e2e.Socket(s)}))
	defer notices.Close()
	check.OK(s, os.Mkdir(filepath.Dir(s.socket), 0o700))
	systemd := e2e.Start(s, exec.Command("systemd-socket-activate", "--listen", s.socket, "-E", "XDG_RUNTIME_DIR", "-E", "XDG_STATE_HOME",
		"-E", "NOTIFY_SOCKET="+notices.LocalAddr().String(), filepath.Join(s.bin, "gpusrv"), "serve"))
	s.until("it listens", func() bool { return check.Must(instance.Probe(s.socket)) == instance.Bound })
	file := check.Must(os.Stat(s.socket))

	s.says(s.run(0, "", "gpusrv", "stop"), "No server is running", "systemctl --user stop gpusrv.socket")
	s.says(s.run(0, "", "gpusrv", "start"), "Started nothing")
	s.run(1, "already listening", "gpusrv", "serve")
	s.says(check.Must(os.Readlink(fmt.Sprintf("/proc/%d/exe", systemd.Process.Pid))), "systemd-socket-activate")

	c := s.dial("app")
	check.Equal(s, "the server", serverOf(c), systemd.Process.Pid)
	notice := make([]byte, 64)
	check.OK(s, notices.SetDeadline(time.Now().Add(time.Minute)))
	check.Equal(s, "notice", string(notice[:check.Must(notices.Read(notice))]), "READY=1")
	s.run(1, "already running", "gpusrv", "serve")
	s.run(0, "", "gpusrv", "stop")
	check.OK(s, systemd.Wait())
	check.Is(s, c.Sync(), client.ErrClosed)
	check.Equal(s, "the same socket", os.SameFile(file, check.Must(os.Stat(s.socket))), true)
}

// activate passes a socket that this process goes on holding, and is the peer of, as systemd does.
func (s shell) activate(socket *os.File) *exec.Cmd {
	cmd := exec.Command("sh", "-c", `LISTEN_PID=$$ LISTEN_FDS=1 exec gpusrv serve`)
	cmd.ExtraFiles = []*os.File{socket}
	return e2e.Start(s, cmd)
}

func borrowing(s shell) {
	socket := s.listen()
	first, c := s.activate(socket), s.dial("app")
	check.OK(s, first.Process.Kill())
	_ = first.Wait() // it was killed
	second := s.activate(socket)
	check.Equal(s, "the server", serverOf(c), second.Process.Pid)
	s.says(s.run(0, "", "gpusrv", "stop"), fmt.Sprintf("process %d)", second.Process.Pid))
	check.OK(s, second.Wait())
	check.Equal(s, "the socket", check.Must(instance.Probe(s.socket)), instance.Bound)
	s.nothingStarted()
}

func takingOver(s shell) {
	earlier, old := e2e.Serve(s, s.bin, s.socket, "--idle", "1s"), s.dial("old")
	later := s.activate(s.listen())
	check.Equal(s, "a new app's server", serverOf(s.dial("new")), later.Process.Pid)
	check.Equal(s, "an old app's server", serverOf(old), earlier.Process.Pid)
	check.OK(s, old.Close())
	check.OK(s, earlier.Wait())
	check.Equal(s, "the server afterwards", serverOf(s.dial("newer")), later.Process.Pid)
}

func stoppingDisplaced(s shell) {
	earlier, old := e2e.Serve(s, s.bin, s.socket), s.dial("old")
	later := s.activate(s.listen())
	check.Equal(s, "a new app's server", serverOf(s.dial("new")), later.Process.Pid)
	s.run(0, "", "gpusrv", "stop")
	check.Is(s, old.Sync(), client.ErrClosed)
	check.OK(s, errors.Join(earlier.Wait(), later.Wait()))
}

// mockUserManager makes the manager's control socket, and has a script stand in for systemd-run.
func (s shell) mockUserManager(script string) {
	dir := filepath.Join(os.Getenv("XDG_RUNTIME_DIR"), "systemd")
	check.OK(s, os.Mkdir(dir, 0o700))
	control := check.Must(net.Listen("unix", filepath.Join(dir, "private")))
	s.Cleanup(func() { _ = control.Close() })
	s.install("systemd-run", script)
}

func underUserManager(s shell) {
	// As the manager does, this gives the server only the environment in the file.
	s.mockUserManager(`
		while [ "$1" != -- ]; do
			case $1 in
			--property=EnvironmentFile=*) file=${1#*=*=} ;;
			--property=StandardOutput=append:*) log=${1#*append:} ;;
			esac
			shift
		done
		shift
		env -i BY=manager sh -c 'set -a; . "$0"; exec "$@"' "$file" "$@" >>"$log" 2>&1 &
		until grep -q -e msg=serving -e '^gpusrv:' "$log"; do sleep 0.01; done
		grep -q msg=serving "$log"`)
	const awkward = "a \"b\" $c `d` \\e\nf"
	s.Setenv("AWKWARD", awkward)
	s.dial("app")
	check.Equal(s, "who started it", s.server().Getenv("BY"), "manager")
	check.Equal(s, "a variable", s.server().Getenv("AWKWARD"), awkward)
	_, err := os.Stat(s.socket + ".env")
	check.Is(s, err, fs.ErrNotExist)

	s.run(0, "", "gpusrv", "stop")
	check.OK(s, os.Remove(s.socket+".log"))
	s.Setenv("__EGL_VENDOR_LIBRARY_FILENAMES", os.DevNull)
	s.says(s.refusal(client.Options{}), "under systemd", "no usable GL device")
	check.Equal(s, "servers that were run", strings.Count(s.log(), "no usable GL device"), 1)
}

func refusingUserManager(s shell) {
	s.mockUserManager("echo Access denied >&2; exit 1")
	check.OK(s, s.dial("app").Finish())
	s.says(s.log(), "started directly", "Access denied")
}

func units(s shell) {
	dir := s.TempDir()
	for _, name := range []string{"gpusrv.socket", "gpusrv.service"} {
		unit := strings.ReplaceAll(string(check.Must(os.ReadFile("../../../packaging/systemd/"+name))), "/usr/bin", s.bin)
		check.OK(s, os.WriteFile(filepath.Join(dir, name), []byte(unit), 0o600))
	}
	for _, cmd := range []*exec.Cmd{
		exec.Command("systemd-analyze", "--user", "--man=no", "verify", dir+"/gpusrv.socket", dir+"/gpusrv.service"),
		exec.Command("desktop-file-validate", "../../../packaging/gpusrv.desktop"),
	} {
		if out, err := cmd.CombinedOutput(); err != nil || strings.Contains(string(out), "gpusrv.") {
			s.Fatalf("%s: %v\n%s", cmd, err, out)
		}
	}
	s.says(string(check.Must(os.ReadFile("../../../packaging/gpusrv.desktop"))), "\nExec=gpusrv start\n")
	s.run(2, "before --", "gpusrv", "start", "--", "--socket", "elsewhere")
	s.says(s.run(0, "", "gpusrv", "start", "--", "--dedup=off"), "Started a server")
	s.says(s.run(0, "", "gpusrv", "start"), "Started nothing")
	check.Equal(s, "dedup", s.dial("app").Info().Dedup, false)
}
