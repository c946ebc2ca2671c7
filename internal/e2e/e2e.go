// Package e2e builds the real commands for tests, and tests them as a user runs
// them.
package e2e

import (
	"os"
	"os/exec"
	"testing"
)

// Binaries returns a folder that holds gpusrv and a cgo-free demo-client: the one
// named by $GPUSRV_TEST_BIN, else one that it builds them in.
func Binaries(t testing.TB) string {
	t.Helper()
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
