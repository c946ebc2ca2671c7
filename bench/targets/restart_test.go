package targets

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

// The target: after the server is killed and started again, sixteen applications have each shown
// a frame within twice the time that it takes to start them and the server.
func BenchmarkRestart(b *testing.B) {
	const apps = 16
	bin, pictures := e2e.Binaries(b), b.TempDir()
	for i := range 200 {
		check.OK(b, os.WriteFile(filepath.Join(pictures, fmt.Sprint(i, ".png")), check.PNG(check.Noise(i, 96, 96)), 0o600))
	}
	var socket string
	var server *exec.Cmd
	var running []*exec.Cmd
	allDrawn := func() {
		c := check.Must(client.Dial(b.Context(), client.Options{Socket: socket}))
		defer c.Close()
		check.Stats(b, c, func(s client.Stats) bool {
			time.Sleep(5 * time.Millisecond) // asking is work too
			return s.Counters.Frames >= apps && s.Totals.Clients == apps
		})
	}
	kill := func(cmd *exec.Cmd) {
		check.OK(b, cmd.Process.Kill())
		_ = cmd.Wait() // it was killed
	}
	cold := func() time.Duration {
		for _, cmd := range running {
			kill(cmd)
		}
		socket, running = e2e.Socket(b), nil
		return harness.Timed(func() {
			server = e2e.Serve(b, bin, socket)
			for range apps {
				running = append(running, e2e.Start(b, exec.Command(filepath.Join(bin, "demo-client"), "gallery", pictures, "--window", "--socket", socket)))
			}
			allDrawn()
		})
	}
	again := func() time.Duration {
		defer func() { running = append(running, server) }()
		return harness.Timed(func() {
			kill(server)
			server = e2e.Serve(b, bin, socket)
			allDrawn()
		})
	}
	t := race(b, 5, cold, again)
	b.ReportMetric(t[0]/1000, "cold-ms")
	b.ReportMetric(t[1]/t[0], "again/cold")
}

// The target: 1,000 idle connections cost the server at most 64 KiB each.
func BenchmarkIdleConnections(b *testing.B) {
	const n = 1000
	g, connect := watch(b)
	time.Sleep(time.Second)
	before, _ := g.read()
	for range n {
		check.OK(b, connect().Sync())
	}
	time.Sleep(2 * time.Second)
	after, _ := g.read()
	b.ReportMetric((after-before)/n/1024, "KiB/connection")
	b.ReportMetric(0, "ns/op")
}
