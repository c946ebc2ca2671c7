package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
)

func expect(t *testing.T, f Finding, status Status, words string) {
	t.Helper()
	if f.Status != status || !strings.Contains(f.Detail+f.Remedy, words) {
		t.Errorf("got %+v, want %s and %q", f, status, words)
	}
}

func TestSoftwareIsAFaultOnlyBesideAGPU(t *testing.T) {
	dri, software := t.TempDir(), probeResult{Renderer: "llvmpipe", Software: true}
	node := filepath.Join(dri, "renderD128")
	expect(t, checkDriver(software, Failure, dri)[1], OK, "no GPU")
	check.OK(t, os.Symlink("target", node)) // which not even root can open
	expect(t, checkDriver(software, Failure, dri)[1], Warning, "usermod -aG render")
	expect(t, checkDriver(probeResult{Renderer: "a card"}, Failure, dri)[1], OK, "a card")
	check.OK(t, os.WriteFile(filepath.Join(dri, "target"), nil, 0o600))
	expect(t, checkDriver(software, Failure, dri)[1], Warning, "install a driver")
}

func TestNoFontsIsAWarning(t *testing.T) {
	expect(t, checkFonts(probeResult{}), Warning, "apt install fonts-")
}
