package targets

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/daemon/instance"
	"github.com/gpusrv/gpusrv/internal/daemon/launch"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
	"github.com/gpusrv/gpusrv/internal/test/xtest"
	"github.com/gpusrv/gpusrv/internal/tools/child"
	"github.com/gpusrv/gpusrv/protocol"
)

// The target: when the server of 160 applications with an X window each is killed, they start
// one server between them, and have all shown a frame again within 5 s on two cores.
func BenchmarkCrashOfABusyDesktop(b *testing.B) {
	const apps, crashes = 160, 3
	bin, run := e2e.Binaries(b), e2e.TempDir(b)
	socket := filepath.Join(run, "gpusrv", "socket")
	display := check.Must(xtest.Start(xtest.Options{DPI: 96}))
	b.Cleanup(display.Close)
	for name, value := range map[string]string{
		"XDG_RUNTIME_DIR": run, "GPUSRV_SOCKET": socket, "GPUSRV_NO_START": "", "DISPLAY": display.Name, "PATH": bin + ":" + os.Getenv("PATH"),
	} {
		b.Setenv(name, value)
	}
	b.Cleanup(func() { check.OK(b, exec.Command("gpusrv", "stop").Run()) })
	check.OK(b, exec.Command("gpusrv", "start").Run())

	allDrawn := func() {
		ctx, cancel := context.WithTimeout(b.Context(), time.Minute)
		defer cancel()
		for {
			check.OK(b, child.Sleep(ctx, 20*time.Millisecond)) // Asking is work too.
			c, err := client.Dial(ctx, client.Options{NoStart: true, Patience: -1})
			if err != nil {
				continue
			}
			stats, err := c.Stats()
			check.OK(b, c.Close())
			if err == nil && len(stats.Clients) == apps && !slices.ContainsFunc(stats.Clients, func(c protocol.ClientStats) bool { return c.Frames == 0 }) {
				return
			}
		}
	}
	for range apps {
		e2e.Start(b, exec.Command("demo-client", "text", "hello", "--window"))
	}
	allDrawn()

	var longest time.Duration
	for range crashes {
		time.Sleep(4 * time.Second) // Clients stay away for a while from a server that fails again at once.
		server := check.Must(instance.Find(socket))
		longest = max(longest, harness.Timed(func() {
			check.OK(b, syscall.Kill(server.PID, syscall.SIGKILL))
			allDrawn()
		}))
		server.Close()
	}
	log := string(check.Must(os.ReadFile(launch.LogPath(socket))))
	b.ReportMetric(longest.Seconds(), "worst-s")
	b.ReportMetric(float64(strings.Count(log, "msg=serving")+strings.Count(log, "already running")-1)/crashes, "servers/crash")
	b.ReportMetric(0, "ns/op")
}
