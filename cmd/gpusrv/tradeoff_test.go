package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/cmd/gpusrv/internal/tradeoff"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

// tradeoffRig runs the real `gpusrv tradeoff`, with a listener in the place of
// the user's server.
type tradeoffRig struct {
	compareRig
	users *net.UnixListener
}

func newTradeoffRig(t *testing.T, bin string) tradeoffRig {
	t.Parallel()
	users := check.Must(net.ListenUnix("unix", &net.UnixAddr{Name: e2e.Socket(t)}))
	t.Cleanup(func() { _ = users.Close() })
	return tradeoffRig{compareRig{T: t, bin: bin, temp: e2e.TempDir(t)}, users}
}

func (r tradeoffRig) command(args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(r.bin, "gpusrv"), append([]string{"tradeoff", "--size=256", "--repeats=3"}, args...)...)
	cmd.Env = append(os.Environ(), "TMPDIR="+r.temp, "GPUSRV_SOCKET="+r.users.Addr().String())
	return cmd
}

// run expects the given exit code, nothing left behind, and no call on the
// user's server.
func (r tradeoffRig) run(code int, args ...string) (stdout, stderr string) {
	r.Helper()
	stdout, stderr = r.complete(r.command(args...), code)
	r.must(check.Must(r.users.SyscallConn()).Control(func(fd uintptr) {
		_, _, err := unix.Accept(int(fd))
		check.Is(r, err, unix.EAGAIN)
	}))
	return stdout, stderr
}

func TestTradeoff(t *testing.T) {
	bin := e2e.Binaries(t)
	for name, test := range map[string]func(tradeoffRig){
		"figures":  tradeoffFigures,
		"text":     tradeoffText,
		"refusals": tradeoffRefusals,
		"Ctrl-C":   tradeoffInterrupted,
	} {
		t.Run(name, func(t *testing.T) { test(newTradeoffRig(t, bin)) })
	}
}

func tradeoffFigures(r tradeoffRig) {
	const texture = 512 * 512 * 4
	stdout, _ := r.run(0, "--size=512", "--json")
	var got tradeoff.Result
	r.must(json.Unmarshal([]byte(stdout), &got))
	check.Equal(r, "pixels_correct", got.PixelsCorrect, true)
	check.Equal(r, "cross-checks", len(got.CrossChecks), 3)

	s := got.Sweeps
	for _, c := range slices.Concat(s.EditSize.Cases, s.ScatteredEdits.Cases, s.Sharers.Cases, s.OverlapTiles.Cases) {
		check.Equal(r, c.Label+": private memory", c.Ways.Private.MemoryBytes-c.Ways.Private.IndexBytes, int64(c.Apps)*texture)
		check.Equal(r, c.Label+": private hashing", c.Ways.Private.Hash.MedianMS, 0)
		check.Equal(r, c.Label+": samples", len(c.Ways.Tile.Upload.SamplesMS), 3)
	}
	if w := s.EditSize.Cases[1].Ways; w.Whole.MemoryBytes < 2*texture || w.Tile.MemoryBytes > texture*9/8 || w.Tile.RehashedBytes == 0 {
		r.Errorf("an edit of one pixel gives %+v", w)
	}
	for _, c := range s.EditSize.Cases[1:3] {
		if w := c.Ways.Tile; w.MemoryBytes <= w.UneditedBytes {
			r.Errorf("%s: the edit is charged nothing", c.Label)
		}
	}
	if w := s.OverlapTiles.Cases[3].Ways; w.Whole.UneditedBytes < 2*texture || w.Tile.UneditedBytes > texture*3/2 {
		r.Errorf("a near-duplicate gives %+v", w)
	}
	if !slices.ContainsFunc(got.Findings.Losses, func(l tradeoff.Loss) bool {
		return l.Case == "100% edited" && l.Metric == "memory_bytes" && l.Way == tradeoff.Tile && l.Against == tradeoff.Private
	}) {
		r.Errorf("the index is no loss when everything is edited: %+v", got.Findings.Losses)
	}
	if b := got.Findings.BreakEvens[0]; b.Metric != "memory_bytes" || len(b.Between) != 2 {
		r.Errorf("memory has no break-even over edit size: %+v", b)
	}
}

func tradeoffText(r tradeoffRig) {
	page := filepath.Join(r.TempDir(), "report.html")
	stdout, stderr := r.run(0, "--report", page)
	html := string(check.Must(os.ReadFile(page)))
	for _, part := range []string{"repeated write", "Break-even lies between", "Every case where dedup loses", "Tile COW loses to private copies on memory"} {
		if !strings.Contains(strings.Join(strings.Fields(stdout), " "), part) || !strings.Contains(html, part) {
			r.Errorf("%q is missing from the report, or from\n%s", part, stdout)
		}
	}
	check.Equal(r, "the report has charts", strings.Contains(html, "<polyline"), true)
	check.Equal(r, "a figure is not a number", strings.Contains(stdout+html, "NaN"), false)
	check.Equal(r, "progress is on stderr", strings.Contains(stderr, "measuring: sharers"), true)
}

func tradeoffRefusals(r tradeoffRig) {
	for _, test := range []struct {
		arg  string
		code int
		says string
	}{
		{"--size=0", 2, "--size"},
		{"--size=1000", 2, "multiple of 64"},
		{"--repeats=1", 2, "--repeats"},
		{"stray", 2, "stray"},
		{"--report=" + filepath.Join(r.temp, "missing", "a.html"), 1, "cannot write the report"},
		{"--device=no-such-gpu", 1, "no-such-gpu"},
	} {
		if stdout, stderr := r.run(test.code, test.arg); stdout != "" || !strings.Contains(stderr, test.says) {
			r.Errorf("%s: printed %q and %q, want only %q", test.arg, stdout, stderr, test.says)
		}
	}
}

func tradeoffInterrupted(r tradeoffRig) {
	cmd := r.command("--repeats=1000000")
	stderr := check.Must(cmd.StderrPipe())
	r.must(cmd.Start())
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "measuring") {
			break
		}
	}
	r.must(cmd.Process.Signal(syscall.SIGINT))
	check.Must(io.Copy(io.Discard, stderr))
	_ = cmd.Wait()
	check.Equal(r, "exit code", cmd.ProcessState.ExitCode(), 1)
	r.checkClean()
}
