package e2e_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/gpu/glvnd"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

func runTests() map[string]func(shell) {
	return map[string]func(shell){
		"the process becomes the program":    runBecomes,
		"exit codes are a shell's":           runExitCodes,
		"with no library":                    runWithNoLibrary,
		"with no server that answers":        runWithNoServer,
		"with a server of another build":     runWithAnotherBuild,
		"stop names programs":                stopNamesPrograms,
		"the library starts the next server": runAfterCrash,
		"a server does not load the library": serverAvoidsLibrary,
	}
}

// installWithLibrary returns the bin folder of a prefix that has gpusrv, its library, and the program testdata/context.c.
func installWithLibrary(t *testing.T, bin string) string {
	prefix := t.TempDir()
	installed := filepath.Join(prefix, "bin")
	for _, argv := range [][]string{
		{"install", "-Dt", installed, filepath.Join(bin, "gpusrv")},
		{"make", "-C", "../../../libgl", "CFLAGS=-O0 -Werror", "OUT=" + filepath.Join(prefix, "lib", "gpusrv")},
		{"cc", "-o", filepath.Join(installed, "context"), "testdata/context.c", "-lEGL"},
	} {
		if out, err := exec.Command(argv[0], argv[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%q: %v\n%s", argv, err, out)
		}
	}
	return installed
}

// served is what testdata/context.c prints when gpusrv has given it a context.
const served = "gpusrv: 1 context, 0 children, 0 signals\n"

// glProgram is testdata/context.c under gpusrv run.
type glProgram struct {
	pid    int
	in     io.Writer
	out    *bufio.Reader
	stderr string // a file
}

func (s shell) runGL(args ...string) glProgram {
	cmd := s.command("gpusrv", append([]string{"run", "--timeout=1m", "context"}, args...)...)
	stderr := check.Must(os.Create(filepath.Join(s.TempDir(), "stderr")))
	defer stderr.Close()
	cmd.Stderr = stderr
	p := glProgram{in: check.Must(cmd.StdinPipe()), out: bufio.NewReader(check.Must(cmd.StdoutPipe())), stderr: stderr.Name()}
	p.pid = e2e.Start(s, cmd).Process.Pid
	check.Equal(s, "the first context", check.Must(p.out.ReadString('\n')), served)
	return p
}

func (p glProgram) nextContext() string {
	check.Must(fmt.Fprintln(p.in))
	return check.Must(p.out.ReadString('\n'))
}

// fallsBack checks that gpusrv run gives a cause in one line, and that the program has the system's driver.
func (s shell) fallsBack(cause string, flags ...string) {
	s.Helper()
	out := string(check.Must(s.command("gpusrv", slices.Concat([]string{"run"}, flags, []string{"context"})...).CombinedOutput()))
	notice, rest, _ := strings.Cut(out, "\n")
	s.says(notice, "on the system's driver", cause)
	s.says(rest, "1 context")
	check.Equal(s, "gpusrv is in "+rest, strings.Contains(rest, "gpusrv"), false)
}

func runBecomes(s shell) {
	const script = `echo $$ $(ulimit -Sn) $(umask) $(grep SigIgn /proc/$$/status)`
	const outer = `trap "" HUP; ulimit -Sn 300; umask 077; ` + script + `; exec gpusrv run sh -c "$0"`
	before, after, _ := strings.Cut(string(check.Must(exec.Command("sh", "-c", outer, script).CombinedOutput())), "\n")
	check.Equal(s, "the process", after, before+"\n")
	check.Equal(s, "no server", s.vacant(), false)

	vendors := s.run(0, "", "gpusrv", "run", "gpusrv", "run", "--", "printenv", glvnd.FilesVariable)
	ours, rest, _ := strings.Cut(strings.TrimSpace(vendors), ":")
	s.says(string(check.Must(os.ReadFile(ours))), glvnd.Library)
	system, _ := glvnd.Others()
	check.Equal(s, "the other vendors", rest, strings.Join(system, ":"))
}

func runExitCodes(s shell) {
	dir := s.TempDir()
	s.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	check.OK(s, os.WriteFile(filepath.Join(dir, "plain"), nil, 0o600))
	check.OK(s, os.WriteFile(filepath.Join(dir, "script"), []byte("exit $2"), 0o700))
	check.OK(s, os.WriteFile(filepath.Join(dir, "foreign"), []byte("\x7fELF\x00"), 0o700))
	s.run(2, "at least 1", "gpusrv", "run")
	s.run(127, "no such file", "gpusrv", "run", "no-such-program")
	s.run(126, "permission denied", "gpusrv", "run", "plain")
	s.run(126, "is a directory", "gpusrv", "run", dir)
	s.nothingStarted()
	s.run(126, "exec format error", "gpusrv", "run", "foreign")
	s.run(42, "", "gpusrv", "run", "script", "--help", "42")
}

func runWithNoLibrary(s shell) {
	alone := s.TempDir()
	check.OK(s, os.Link(filepath.Join(s.bin, "gpusrv"), filepath.Join(alone, "gpusrv")))
	s.bin = alone
	s.fallsBack(glvnd.Library)
	s.nothingStarted()
	s.finds(0, "warning library", glvnd.Library)
}

func runWithNoServer(s shell) {
	s.Setenv("GPUSRV_NO_START", "1")
	s.fallsBack("GPUSRV_NO_START")
	s.nothingStarted()
	s.pause(e2e.Serve(s, s.bin, s.socket).Process.Pid)
	s.fallsBack("no server has answered", "--timeout=100ms")
}

func runWithAnotherBuild(s shell) {
	listening := s.listen()
	var refusal wire.Encoder
	refusal.Encode(&protocol.Error{Code: protocol.CodeUnsupported, Message: "another\nbuild"}, 2, 0)
	go func() {
		if fd, _, err := syscall.Accept4(int(listening.Fd()), syscall.SOCK_CLOEXEC); err == nil {
			conn := os.NewFile(uintptr(fd), "client")
			defer conn.Close()
			_, _ = refusal.WriteTo(conn)
			_, _ = io.Copy(io.Discard, conn)
		}
	}()
	s.fallsBack(`another\nbuild`)
}

func stopNamesPrograms(s shell) {
	p, native := s.runGL(), s.dial("native")
	for _, c := range check.Must(s.dial("viewer").Stats()).Clients {
		check.Equal(s, c.Name+" uses OpenGL", c.OpenGL, c.PID == p.pid)
	}
	s.says(s.run(0, "", "gpusrv", "stats", "--period=1ms"), "OpenGL  context")
	named := fmt.Sprintf("context (process %d)", p.pid)
	s.run(1, named, "gpusrv", "stop")
	s.pause(s.server().PID)
	s.run(1, named, "gpusrv", "stop")
	check.OK(s, native.Sync())
	s.says(s.run(0, "", "gpusrv", "stop", "--force"), named, "Stopped the server")
	s.says(s.log(), fmt.Sprintf(`loses its contexts" pid=%d name=context`, p.pid))
}

func runAfterCrash(s shell) {
	unaware, notified := s.runGL(), s.runGL("notified")
	check.OK(s, syscall.Kill(s.server().PID, syscall.SIGKILL))
	check.Equal(s, "the starter's next context", unaware.nextContext(), served)
	check.Equal(s, "the other's next context", notified.nextContext(), served)
	notice := string(check.Must(os.ReadFile(unaware.stderr)))
	s.says(notice, fmt.Sprintf(`"context" (process %d) has lost`, unaware.pid))
	check.Equal(s, "lines", strings.Count(notice, "\n"), 1)
	s.says(s.log(), notice)
	check.Equal(s, "the other's notice", string(check.Must(os.ReadFile(notified.stderr))), "")
}

func serverAvoidsLibrary(s shell) {
	vendor := filepath.Join(s.TempDir(), "vendor.json")
	check.OK(s, os.WriteFile(vendor, glvnd.Describe(filepath.Join(s.bin, "..", "lib", "gpusrv", glvnd.Library)), 0o600))
	s.Setenv(glvnd.FilesVariable, vendor)
	s.run(0, "", "gpusrv", "start")
	c := s.dial("app")
	check.Must(c.NewProgram(client.ProgramOptions{
		Vertex:   "#version 330\nvoid main() { gl_Position = vec4(0); }",
		Fragment: "#version 330\nout vec4 colour; void main() { colour = vec4(1); }",
	}))
	stats := check.Must(c.Stats())
	check.Equal(s, "workers", len(stats.Workers), 1)
	for _, pid := range []int{stats.Process.PID, stats.Workers[0].PID} {
		maps := string(check.Must(os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))))
		s.says(maps, "libEGL_")
		check.Equal(s, "the library is mapped", strings.Contains(maps, glvnd.Library), false)
	}
}
