package bench

import (
	"slices"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/check"
	"github.com/gpusrv/gpusrv/internal/e2e"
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

// side does its work once, and returns how long the part that counts took.
type side func() time.Duration

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

// repeated makes a side of n steps and a wait for them all. It gives the time
// for each step.
func repeated(n int, step, finish func()) side {
	return func() time.Duration {
		return timed(func() {
			for range n {
				step()
			}
			finish()
		}) / time.Duration(n)
	}
}

// race runs the sides in turn, after a round to warm up, and returns each one's
// median in microseconds.
func race(b *testing.B, rounds int, sides ...side) []float64 {
	times := make([][]time.Duration, len(sides))
	for round := range rounds + 1 {
		for i, s := range sides {
			if took := s(); round > 0 {
				times[i] = append(times[i], took)
			}
		}
	}
	medians := make([]float64, len(sides))
	for i, t := range times {
		slices.Sort(t)
		medians[i] = float64(t[len(t)/2]) / float64(time.Microsecond)
	}
	b.ReportMetric(0, "ns/op")
	return medians
}

func finisher(b *testing.B, c *client.Conn) func() { return func() { check.OK(b, c.Finish()) } }

// scaled is a count of steps that takes long enough to time on c's device.
func scaled(c *client.Conn, software, gpu int) int {
	if c.Info().Software {
		return software
	}
	return gpu
}
