package targets

import (
	"testing"

	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
)

// serve starts a server, and returns a way to connect to it.
func serve(b *testing.B, flags ...string) func() *client.Conn {
	socket := e2e.Socket(b)
	e2e.Serve(b, e2e.Binaries(b), socket, flags...)
	return func() *client.Conn {
		c := check.Must(client.Dial(b.Context(), client.Options{Socket: socket}))
		b.Cleanup(func() { _ = c.Close() })
		return c
	}
}

// race runs the sides in turn, after a round to warm up, and returns each one's
// median in microseconds.
func race(b *testing.B, rounds int, sides ...harness.Side) []float64 {
	var medians []float64
	for _, seconds := range harness.Interleave(rounds, sides...) {
		medians = append(medians, 1e6*seconds.Median())
	}
	b.ReportMetric(0, "ns/op")
	return medians
}

// scaled is a count of steps that takes long enough to time on c's device.
func scaled(c *client.Conn, software, gpu int) int {
	if c.Info().Software {
		return software
	}
	return gpu
}
