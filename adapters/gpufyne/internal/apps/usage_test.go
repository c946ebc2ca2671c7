package apps

import (
	"os/exec"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/tools/measure"
)

// processes are measured together.
type processes []int

func only(cmd *exec.Cmd) processes { return processes{cmd.Process.Pid} }

// processes returns the apps and their server, if they have one.
func (d *desktop) processes() (all processes) {
	for _, a := range d.apps {
		all = append(all, a.cmd.Process.Pid)
	}
	if d.server != nil {
		all = append(all, d.server.Process.Pid)
	}
	return all
}

// mib is PSS, and the shared memory that is in nobody's.
func (p processes) mib(t testing.TB) float64 {
	t.Helper()
	m, err := measure.Processes(p)
	check.OK(t, err)
	return float64(m.Total()) / (1 << 20)
}

// cpu is the time that the processes have run for. It comes from their clocks, since
// /proc counts in steps of 10 ms.
func (p processes) cpu(t testing.TB) (total time.Duration) {
	t.Helper()
	for _, pid := range p {
		const scheduled = 2
		var now unix.Timespec
		check.OK(t, unix.ClockGettime(int32(^pid<<3|scheduled), &now)) // as clock_getcpuclockid makes it
		total += time.Duration(now.Nano())
	}
	return total
}

// load is the share of one core that the processes use over a span.
func (p processes) load(t testing.TB, span time.Duration) float64 {
	t.Helper()
	before, start := p.cpu(t), time.Now()
	time.Sleep(span)
	return float64(p.cpu(t)-before) / float64(time.Since(start))
}

// rest waits until the processes have done starting. Stock Fyne never stops altogether.
func (p processes) rest(t testing.TB) {
	t.Helper()
	await(t, "the apps to rest", func() bool { return p.load(t, time.Second) < 0.03*float64(len(p)) })
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
