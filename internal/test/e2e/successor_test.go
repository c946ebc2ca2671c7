package e2e_test

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/daemon/launch"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

func successorTests() map[string]func(shell) {
	return map[string]func(shell){
		"it has the same flags and display":     sameFlags,
		"flags are forgotten after a stop":      forgottenFlags,
		"flags that cannot work are named":      unusableFlags,
		"flags that others can write are not":   foreignFlags,
		"a taken metrics port does not stop it": takenMetricsPort,
		"a sandboxed app does not start it":     sandboxedApp,
	}
}

func (s shell) serverArgs() string {
	args := strings.Split(string(check.Must(os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", s.server().PID)))), "\x00")
	return strings.TrimSpace(strings.Join(args[1:], " "))
}

// crash kills a server that has no clients.
func (s shell) crash() {
	check.OK(s, syscall.Kill(s.server().PID, syscall.SIGKILL))
	s.until("it has gone", s.vacant)
}

func sameFlags(s shell) {
	s.Setenv("DISPLAY", ":first")
	s.Setenv("LP_NUM_THREADS", "1")
	s.run(0, "", "gpusrv", "start", "--", "--budget", "2147483649", "--headless", "--dedup=off")
	s.Setenv("DISPLAY", "")
	s.Setenv("LP_NUM_THREADS", "0")
	c := s.dial("app")
	for range 2 {
		check.OK(s, syscall.Kill(serverOf(c), syscall.SIGKILL))
		awaitRecovery(c)
		check.Equal(s, "budget", check.Must(c.Limits()).BudgetBytes, 2<<30+1)
		check.Equal(s, "arguments", s.serverArgs(), "serve --budget=2147483649 --headless=true --dedup=off --on-demand --socket "+s.socket+" --own-log")
		check.Equal(s, "display", s.server().Getenv("DISPLAY"), ":first")
		check.Equal(s, "driver setting", s.server().Getenv("LP_NUM_THREADS"), "1")
	}
}

func forgottenFlags(s shell) {
	for name, end := range map[string]func(){
		"SIGTERM":            func() { check.OK(s, s.server().Stop(s.Context())) },
		"a crash and a stop": func() { s.crash(); s.run(0, "", "gpusrv", "stop") },
		"a crash and a start": func() {
			s.crash()
			s.says(s.run(0, "", "gpusrv", "doctor"), "flags of the one that crashed (--dedup=off)")
			s.run(0, "", "gpusrv", "start")
		},
		"a failed start": func() {
			s.run(0, "", "gpusrv", "stop")
			s.run(1, "", "gpusrv", "start", "--", "--dedup=off", "--device=there is none")
		},
	} {
		s.run(0, "", "gpusrv", "start", "--", "--dedup=off")
		end()
		check.Equal(s, "dedup after "+name, s.dial("app").Info().Dedup, true)
		s.run(0, "", "gpusrv", "stop")
	}
}

func (s shell) remember(flags ...string) {
	check.OK(s, os.MkdirAll(filepath.Dir(s.socket), 0o700))
	check.OK(s, launch.SaveRecord(s.socket, flags))
}

func unusableFlags(s shell) {
	s.remember("--device=unplugged")
	s.says(s.refusal(client.Options{}), "(--device=unplugged); `gpusrv stop` forgets them")
}

func foreignFlags(s shell) {
	s.remember("--dedup=off")
	check.OK(s, os.Chmod(launch.RecordPath(s.socket), 0o666))
	check.Equal(s, "dedup", s.dial("app").Info().Dedup, true)
}

func takenMetricsPort(s shell) {
	taken := check.Must(net.Listen("tcp", "127.0.0.1:0"))
	defer taken.Close()
	s.remember("--metrics=" + taken.Addr().String())
	check.OK(s, s.dial("app").Finish())
	s.says(s.log(), "metrics are not served")
}

// unshared returns a command that runs in new namespaces, or skips the test if this user may make none.
func (s shell) unshared(flags string, args ...string) *exec.Cmd {
	if out, err := exec.Command("unshare", append(strings.Fields(flags), "true")...).CombinedOutput(); err != nil {
		s.Skipf("unshare %s: %v: %s", flags, err, out)
	}
	return exec.Command("unshare", append(strings.Fields(flags), args...)...)
}

func sandboxedApp(s shell) {
	const sandbox = "--map-current-user --pid --kill-child"
	starters := s.watchStarters("")
	s.run(0, "", "gpusrv", "start")
	app := s.unshared(sandbox, "demo-client", "text", "a", "--hold")
	out := check.Must(app.StdoutPipe())
	e2e.Start(s, app)
	check.Equal(s, "first line", check.Must(bufio.NewReader(out).ReadString('\n')), "ready\n")
	s.crash()

	// A new app in a sandbox has no connection to judge by, and goes by the record.
	record := launch.RecordPath(s.socket)
	onDesktop := strings.Replace(string(check.Must(os.ReadFile(record))), check.Must(os.Readlink("/proc/self/ns/pid")), "pid:[4026531836]", 1)
	check.OK(s, os.WriteFile(record, []byte(onDesktop), 0o600))
	refusal, _ := s.unshared(sandbox, "demo-client", "text", "a").CombinedOutput() // It fails.
	s.says(string(refusal), "run `gpusrv start` outside the sandbox")

	s.run(0, "", "gpusrv", "start")
	check.Stats(s, s.dial("watcher"), func(stats client.Stats) bool { return stats.Totals.Clients == 1 })
	check.Equal(s, "starters, of which the new app's is one", len(starters()), 1)
}
