package e2e_test

import (
	"log/slog"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/gpusrv/gpusrv/internal/daemon/blame"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

func TestTheDoctorNamesIncidentsAndForgiveForgetsThem(t *testing.T) {
	s := newShell(t, e2e.Binaries(t))
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("PATH", s.bin)
	var hang blame.Record
	hang.SetDriver(gpu.Info{})
	hang.Cause, hang.App = blame.Hang, blame.NewApp("", "game\x1b[2J", 7)
	hang.Add(gpu.ProgramID{Kernel: true}, "blur")
	ledger := blame.Open(blame.FoldersOf(s.socket), slog.New(slog.DiscardHandler))
	ledger.Add(&hang)
	ledger.Close()

	server := e2e.Serve(t, s.bin, s.socket)
	check.OK(t, server.Process.Signal(syscall.SIGSEGV))
	_ = server.Wait() // It has been ended.
	report := s.run(0, "", "gpusrv", "doctor")
	for _, want := range []string{`"game\x1b[2J" (process 7) is to blame: its kernel "blur"`, "another process ended the server with SIGSEGV"} {
		if !strings.Contains(report, want) {
			t.Errorf("%q is not in:\n%s", want, report)
		}
	}
	s.run(2, "name an incident", "gpusrv", "forgive")
	s.run(1, `no incident "../x"`, "gpusrv", "forgive", "../x")
	s.run(0, "", "gpusrv", "forgive", regexp.MustCompile("`gpusrv forgive (\\w+)` lifts").FindStringSubmatch(report)[1])
	check.Equal(t, "what is left", s.run(0, "", "gpusrv", "forgive", "--all"), "Incidents forgotten: 1.\n")
}
