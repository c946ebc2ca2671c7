package targets

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

// gauge reads a server's memory from the kernel and the driver.
type gauge struct {
	b    *testing.B
	pid  int
	vram measure.VRAMMeter
}

// watch starts a server that has drawn nothing, and returns a way to connect to it.
func watch(b *testing.B) (gauge, func() *client.Conn) {
	vram := measure.StartVRAM(b.Context())
	connect := serve(b)
	return gauge{b, check.Must(connect().Stats()).Process.PID, vram}, connect
}

// read returns what is resident now, and the most that has been since the last read. Freed
// blocks stay in the pool, so video memory is at its most now.
func (g gauge) read() (now, peak float64) {
	status := check.Must(check.Must(procfs.NewProc(g.pid)).NewStatus())
	video := float64(g.vram.Read(g.b.Context(), []int{g.pid}, 1).Bytes)
	_ = os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", g.pid), []byte("5"), 0) // if the peak stays, it is only higher
	return float64(status.VmRSS) + video, float64(max(status.VmHWM, status.VmRSS)) + video
}

// The target: flipping and transposing 768×16384×3 complex128 in place peaks at 1.05 times the
// array or less above the idle server. The first time includes compiling, and the compiler's own pages.
func BenchmarkTransposeMemory(b *testing.B) {
	const rows, columns, depth, size = 768, 16384, 3, 768 * 16384 * 3 * 16
	g, connect := watch(b)
	c := connect()
	b.ReportMetric(0, "ns/op")
	for _, name := range []string{"first", "again"} {
		check.Must(c.GC())
		time.Sleep(time.Second)
		idle, _ := g.read()
		a := check.Must(client.NewArray[complex128](c, client.Dims{rows, columns, depth}, client.ArrayOptions{}))
		check.OK(b, a.Assign(client.Index[complex128]()))
		check.OK(b, c.Finish())
		took := harness.Timed(func() {
			check.OK(b, a.Flip(1))
			check.OK(b, a.Transpose(1, 0, 2))
			check.OK(b, c.Finish())
		})
		_, peak := g.read()
		var second [1]complex128
		check.OK(b, a.Read(depth, second[:]))
		check.Equal(b, "the element at 0, 1, 0", second[0], (2*columns-1)*depth)
		a.Release()
		b.ReportMetric((peak-idle)/size, name+"-peak/array")
		b.ReportMetric(took.Seconds()*1e3, name+"-ms")
	}
}

// The target: eight clients with the same 256 MiB take at most 1.05 times one copy.
func BenchmarkEightArrays(b *testing.B) {
	const size = 256 << 20
	g, connect := watch(b)
	data := check.Bytes(1, size)
	idle, _ := g.read()
	var c *client.Conn
	for range 8 {
		c = connect()
		defer check.Must(client.NewArrayOf(c, nil, data, client.ArrayOptions{})).Release()
		check.OK(b, c.Finish())
	}
	time.Sleep(2 * time.Second) // upload buffers go back
	now, _ := g.read()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric((now-idle)/size, "memory/one")
	b.ReportMetric(float64(check.Must(c.Stats()).Totals.PhysicalBytes)/size, "physical/one")
}
