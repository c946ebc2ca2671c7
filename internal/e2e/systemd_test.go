package e2e_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/check"
	"github.com/gpusrv/gpusrv/internal/e2e"
	"github.com/gpusrv/gpusrv/internal/instance"
)

func systemdTests() map[string]func(shell) {
	return map[string]func(shell){
		"only a client activates the server":    activating,
		"the socket outlasts its servers":       borrowing,
		"it takes over from an earlier server":  takingOver,
		"the units and the entry are well made": units,
	}
}

func activating(s shell) {
	notices := check.Must(net.ListenUnixgram("unixgram", &net.UnixAddr{Name: e2e.Socket(s)}))
	defer notices.Close()
	check.OK(s, os.Mkdir(filepath.Dir(s.socket), 0o700))
	systemd := e2e.Start(s, exec.Command("systemd-socket-activate", "--listen", s.socket, "-E", "XDG_RUNTIME_DIR",
		"-E", "NOTIFY_SOCKET="+notices.LocalAddr().String(), filepath.Join(s.bin, "gpusrv"), "serve"))
	s.until("it listens", func() bool { return check.Must(instance.Look(s.socket)) == instance.Held })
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
	check.Equal(s, "the socket", check.Must(instance.Look(s.socket)), instance.Held)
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

func units(s shell) {
	dir := s.TempDir()
	for _, name := range []string{"gpusrv.socket", "gpusrv.service"} {
		unit := strings.ReplaceAll(string(check.Must(os.ReadFile("../../packaging/systemd/"+name))), "/usr/bin", s.bin)
		check.OK(s, os.WriteFile(filepath.Join(dir, name), []byte(unit), 0o600))
	}
	for _, cmd := range []*exec.Cmd{
		exec.Command("systemd-analyze", "--user", "--man=no", "verify", dir+"/gpusrv.socket", dir+"/gpusrv.service"),
		exec.Command("desktop-file-validate", "../../packaging/gpusrv.desktop"),
	} {
		if out, err := cmd.CombinedOutput(); err != nil || strings.Contains(string(out), "gpusrv.") {
			s.Fatalf("%s: %v\n%s", cmd, err, out)
		}
	}
	s.says(string(check.Must(os.ReadFile("../../packaging/gpusrv.desktop"))), "\nExec=gpusrv start\n")
	s.run(2, "before --", "gpusrv", "start", "--", "--socket", "elsewhere")
	s.says(s.run(0, "", "gpusrv", "start", "--", "--dedup=off"), "Started a server")
	s.says(s.run(0, "", "gpusrv", "start"), "Started nothing")
	check.Equal(s, "dedup", s.dial("app").Info().Dedup, false)
}
