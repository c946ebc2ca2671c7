package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

// A row fails by itself if its outputs disagree or a figure is not finite.
func TestEveryRow(t *testing.T) {
	dir := t.TempDir()
	program, file := filepath.Join(dir, "bench"), filepath.Join(dir, "run.json")
	for _, cmd := range []*exec.Cmd{
		exec.Command("go", "build", "-o", program, "."),
		exec.Command(program, "--quick", "--json", file, "--gpusrv", filepath.Join(e2e.Binaries(t), "gpusrv")),
	} {
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", cmd, err, out)
		}
	}
	var run harness.Run
	check.OK(t, json.Unmarshal(check.Must(os.ReadFile(file)), &run))
	check.Equal(t, "rows", len(run.Results), len(rows()))
	for _, result := range run.Results {
		if len(result.Figures) == 0 || result.NotRun != "" {
			t.Errorf("%s lacks figures: %+v", result.Row, result)
		}
	}
	if run.Hardware.Renderer == "" {
		t.Errorf("the hardware is %+v", run.Hardware)
	}
}
