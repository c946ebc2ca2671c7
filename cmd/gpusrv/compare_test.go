package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"github.com/gpusrv/gpusrv/internal/test/e2e"
	"github.com/gpusrv/gpusrv/internal/tools/compare"
)

// compareRig runs the real `gpusrv compare` on a folder that holds one picture
// of 16 MiB, decoded, and one file that is cut short.
type compareRig struct {
	*testing.T
	bin, assets string
	temp        string // its TMPDIR, which also marks every process that it starts
}

func newCompareRig(t *testing.T, bin string) compareRig {
	t.Parallel()
	r := compareRig{t, bin, filepath.Join(t.TempDir(), "<b>\x1b[2J"), e2e.TempDir(t)}
	var picture bytes.Buffer
	r.must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2048, 2048))))
	r.must(os.Mkdir(r.assets, 0o700))
	r.must(os.WriteFile(filepath.Join(r.assets, "a.png"), picture.Bytes(), 0o600))
	r.must(os.WriteFile(filepath.Join(r.assets, "cut.png"), picture.Bytes()[:100], 0o600))
	return r
}

func (r compareRig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r compareRig) command(args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(r.bin, "gpusrv"), append([]string{"compare"}, args...)...)
	cmd.Env = append(os.Environ(), "TMPDIR="+r.temp, "GPUSRV_SOCKET="+filepath.Join(r.temp, "unused"),
		"DEMO="+filepath.Join(r.bin, "demo-client"), "PICTURE="+filepath.Join(r.assets, "a.png"))
	return cmd
}

// run expects the given exit code, and nothing left behind.
func (r compareRig) run(code int, args ...string) (stdout, stderr string) {
	r.Helper()
	return r.complete(r.command(args...), code)
}

func (r compareRig) complete(cmd *exec.Cmd, code int) (stdout, stderr string) {
	r.Helper()
	var out, errs strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != code {
		r.Fatalf("%q: got %v, want exit %d\n%s", cmd.Args[1:], err, code, &errs)
	}
	if strings.Contains(out.String()+errs.String(), "\x1b") {
		r.Errorf("an escape reached the terminal: %q %q", &out, &errs)
	}
	r.checkClean()
	return out.String(), errs.String()
}

func (r compareRig) result(args ...string) compare.Result {
	r.Helper()
	stdout, _ := r.run(0, append([]string{"--json"}, args...)...)
	var result compare.Result
	r.must(json.Unmarshal([]byte(stdout), &result))
	return result
}

func (r compareRig) survivors() []int {
	procs, err := procfs.AllProcs()
	r.must(err)
	var pids []int
	for _, p := range procs {
		if env, _ := p.Environ(); strings.Contains(strings.Join(env, "\n"), "TMPDIR="+r.temp) {
			pids = append(pids, p.PID)
		}
	}
	return pids
}

func (r compareRig) checkClean() {
	r.Helper()
	files, err := os.ReadDir(r.temp)
	r.must(err)
	if pids := r.survivors(); len(files)+len(pids) > 0 {
		r.Errorf("left behind: files %v, processes %v", files, pids)
	}
}

// signalAt sends a signal once the progress has reached a stage.
func (r compareRig) signalAt(stage string, signal syscall.Signal) *os.ProcessState {
	cmd := r.command("--apps=2", "--assets", r.assets)
	stderr, err := cmd.StderrPipe()
	r.must(err)
	r.must(cmd.Start())
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if lines.Text() == stage {
			break
		}
	}
	r.must(cmd.Process.Signal(signal))
	_, err = io.Copy(io.Discard, stderr)
	r.must(err)
	_ = cmd.Wait()
	return cmd.ProcessState
}

func TestCompare(t *testing.T) {
	bin := e2e.Binaries(t)
	for name, test := range map[string]func(compareRig){
		"built-in app":      compareBuiltIn,
		"nothing in common": compareDisjoint,
		"wrapped program":   compareWrapped,
		"silent program":    compareSilent,
		"refusals":          compareRefusals,
		"signals":           compareSignals,
	} {
		t.Run(name, func(t *testing.T) { test(newCompareRig(t, bin)) })
	}
}

func compareBuiltIn(r compareRig) {
	page := filepath.Join(r.TempDir(), "report.html")
	got := r.result("--apps=3", "--unique=1MiB", "--assets", r.assets, "--report", page, "--socket", filepath.Join(r.temp, "ignored"))
	if w := got.Workload; w.AssetFiles != 1 || w.AssetBytes != 16<<20 || w.UniqueBytes != 1<<20 {
		r.Errorf("the workload is %#v", w)
	}
	if got.FramesIdentical == nil || !*got.FramesIdentical {
		r.Error("the frames are not identical")
	}
	for i, arm := range []compare.Arm{got.Arms.OwnContext, got.Arms.Shared, got.Arms.Dedup} {
		if arm.Processes != 3+min(i, 1) || arm.PSSBytes <= 0 || *arm.FirstFrameMS <= 0 || *arm.FramesPerSecond <= 0 {
			r.Errorf("arm %d is %+v", i, arm)
		}
	}
	if s := got.Saving; s.DedupBytes < 16<<20 || s.SingleContextBytes+s.DedupBytes != s.TotalBytes {
		r.Errorf("with two spare copies of 16 MiB, the saving is %+v", s)
	}
	html, err := os.ReadFile(page)
	r.must(err)
	for _, part := range []string{"<svg", "data:image/png", "&lt;b&gt;"} {
		if !bytes.Contains(html, []byte(part)) {
			r.Errorf("the report lacks %q", part)
		}
	}
}

func compareDisjoint(r compareRig) {
	stdout, stderr := r.run(0, "--apps=2", "--disjoint", "--unique=0", "--assets", r.assets)
	for _, part := range []string{"2 apps at", "nothing in common", "own-context", "█", "identical frame", "cut.png: ", "dedup: settling"} {
		if !strings.Contains(strings.Join(strings.Fields(stdout+stderr), " "), part) {
			r.Errorf("%q is missing from\n%s%s", part, stderr, stdout)
		}
	}
}

func compareWrapped(r compareRig) {
	got := r.result("--apps=2", "--", "sh", "-c", `"$DEMO" view "$PICTURE" --hold; true`)
	own, dedup := got.Arms.OwnContext, got.Arms.Dedup
	if own.Processes != 6 || dedup.Processes != 5 || !strings.Contains(own.Setup, "private server") {
		r.Errorf("two shells with a child each give %+v", got.Arms)
	}
	if got.FramesIdentical != nil || dedup.FramesPerSecond != nil || dedup.FirstFrameMS == nil {
		r.Errorf("only the first frame should be measured: %+v", got)
	}
}

func compareSilent(r compareRig) {
	got := r.result("--apps=2", "--", "sh", "-c", `"$DEMO" view "$PICTURE" --hold >/dev/null &`)
	if dedup := got.Arms.Dedup; dedup.Processes != 3 || dedup.FirstFrameMS != nil || dedup.PSSBytes <= 0 {
		r.Errorf("two silent programs in the background give %+v", dedup)
	}
}

func compareRefusals(r compareRig) {
	for _, test := range []struct {
		args []string
		code int
		says string
	}{
		{[]string{"--apps=0"}, 2, "--apps"},
		{[]string{"--unique=lots"}, 2, "not a size"},
		{[]string{"stray"}, 2, "after --"},
		{[]string{"--"}, 2, "no program"},
		{[]string{"--unique=1", "--", "true"}, 2, "built-in app"},
		{[]string{"--apps=4000", "--unique=1000TiB"}, 1, "would not fit in free memory"},
		{[]string{"--apps=1", "--assets", r.TempDir()}, 1, "no images under"},
		{[]string{"--apps=1", "--assets", filepath.Join(r.assets, "missing")}, 1, "no such file"},
		{[]string{"--report", filepath.Join(r.assets, "missing", "a.html")}, 1, "cannot write the report"},
		{[]string{"--apps=1", "--assets", r.assets, "--device=no-such-gpu"}, 1, "no-such-gpu"},
		{[]string{"--apps=1", "--", filepath.Join(r.assets, "missing")}, 1, "no such file"},
		{[]string{"--apps=1", "--", "sh", "-c", "echo sorry >&2; exit 3"}, 1, "(exit status 3); it wrote:\nsorry"},
		{[]string{"--apps=1", "--", "sh", "-c", "echo ready; sleep 600"}, 1, "holds nothing"},
		{[]string{"--apps=1", "--timeout=300ms", "--", "sh", "-c", "trap '' TERM; sleep 600"}, 1, "not ready within"},
	} {
		if stdout, stderr := r.run(test.code, test.args...); stdout != "" || !strings.Contains(stderr, test.says) {
			r.Errorf("%q: printed %q and %q, want only %q", test.args, stdout, stderr, test.says)
		}
	}
}

func compareSignals(r compareRig) {
	if state := r.signalAt("shared: settling", syscall.SIGINT); state.ExitCode() != 1 {
		r.Errorf("after Ctrl-C: %v", state)
	}
	r.checkClean()

	r.signalAt("own-context: settling", syscall.SIGKILL)
	for start := time.Now(); len(r.survivors()) > 0; time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			r.Fatalf("%v outlive a compare that was killed", r.survivors())
		}
	}
}
