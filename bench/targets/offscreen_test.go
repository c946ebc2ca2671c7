package targets

import (
	"bufio"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

// Eight copies of testdata/offscreen.c need no display, so they run on any GPU. $GPUSRV_TEST_OFFSCREEN names one that is built.
func BenchmarkEightOffscreenPrograms(b *testing.B) {
	bin, program := e2e.Binaries(b), os.Getenv("GPUSRV_TEST_OFFSCREEN")
	if program == "" {
		program = filepath.Join(b.TempDir(), "offscreen")
		check.OK(b, exec.Command("cc", "-Wall", "-Wextra", "-Werror", "-o", program, "testdata/offscreen.c", "-lEGL", "-lGLESv2").Run())
	}
	b.Setenv("EGL_PLATFORM", cmp.Or(os.Getenv("EGL_PLATFORM"), "surfaceless"))
	b.Run("system", func(b *testing.B) { weighOffscreen(b, measure.StartVRAM(b.Context()), 0, program) })
	b.Run("gpusrv", func(b *testing.B) {
		vram, socket := measure.StartVRAM(b.Context()), e2e.Socket(b)
		b.Setenv("GPUSRV_SOCKET", socket)
		weighOffscreen(b, vram, e2e.Serve(b, bin, socket).Process.Pid, filepath.Join(bin, "gpusrv"), "run", "--timeout=1m", program)
	})
}

// weighOffscreen counts the server, unless that is 0, once it has merged what it can and has ended its workers.
func weighOffscreen(b *testing.B, vram measure.VRAMMeter, server int, argv ...string) {
	var pids []int
	for range 8 {
		cmd := exec.Command(argv[0], argv[1:]...)
		input, output := check.Must(cmd.StdinPipe()), bufio.NewReader(check.Must(cmd.StdoutPipe()))
		b.Cleanup(func() { _ = input.Close() })
		pids = append(pids, e2e.Start(b, cmd).Process.Pid)
		check.Equal(b, "whether gpusrv has drawn", strings.HasPrefix(check.Must(output.ReadString('\n')), "gpusrv"), server != 0)
	}
	contexts := len(pids)
	if server != 0 {
		check.OK(b, exec.Command(argv[0], "gc").Run())
		pids, contexts = append(pids, server), 1
	}
	time.Sleep(2 * time.Second)
	b.ReportMetric(float64(check.Must(measure.Processes(pids)).Total())/(1<<20), "PSS-MiB")
	b.ReportMetric(float64(vram.Read(b.Context(), pids, contexts).Bytes)/(1<<20), "VRAM-MiB")
	b.ReportMetric(0, "ns/op")
}
