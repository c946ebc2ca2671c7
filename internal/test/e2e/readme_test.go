package e2e_test

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

func TestTheReadmesAppDraws(t *testing.T) {
	s := newShell(t, e2e.Binaries(t))
	e2e.Serve(t, s.bin, s.socket)
	_, rest, _ := strings.Cut(string(check.Must(os.ReadFile("../../../README.md"))), "```go\n")
	code, _, _ := strings.Cut(rest, "```")
	source := filepath.Join(t.TempDir(), "main.go")
	check.OK(t, os.WriteFile(source, []byte(code), 0o600))

	run := exec.Command("go", "run", source, s.picture(image.NewGray(image.Rect(0, 0, 300, 300))))
	run.Env, run.Stderr = append(os.Environ(), "CGO_ENABLED=0"), t.Output()
	frame := check.Copy(check.Must(png.Decode(bytes.NewReader(check.Must(run.Output())))))
	check.Equal(t, "the photo and the paper", [2]uint8{frame.RGBAAt(200, 200).R, frame.RGBAAt(700, 500).R}, [2]uint8{0, 0xff})
}
