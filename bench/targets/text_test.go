package targets

import (
	"testing"

	"github.com/gpusrv/gpusrv/bench/internal/work"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// The target: sixteen apps take at most 1.1 times the font and glyph memory of one.
func BenchmarkTextMemory(b *testing.B) {
	connect := serve(b)
	var one, all int64
	for app := range 16 {
		c := connect()
		target := check.Target(c, work.FrameWidth, work.FrameHeight)
		defer target.Release()
		target.Canvas().DrawText("Documents and pictures, 書類と写真 📁📷 of app "+string(rune('A'+app)), client.TextOptions{})
		kinds := check.Must(c.Stats()).Kinds
		all = kinds["font"].PhysicalBytes + kinds["glyph"].PhysicalBytes
		if app == 0 {
			one = all
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(one)/(1<<20), "one-MiB")
	b.ReportMetric(float64(all)/float64(one), "sixteen/one")
}
