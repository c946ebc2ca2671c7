package targets

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/bench/internal/work"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// novelProgram repeats a statement that no compiler can fold, with constants that are in no cache.
func novelProgram(statements int, statement string) client.ProgramOptions {
	var body strings.Builder
	for range statements {
		fmt.Fprintf(&body, statement+"\n", 1+rand.Float32(), rand.Float32())
	}
	return work.TriangleProgram("flat in vec2 shade; out vec4 colour; void main() { vec4 v = shade.xyyx;\n" + body.String() + "colour = v; }")
}

const (
	fractions = "v = fract(v.yzwx * %.6f + %.6f) + 0.1 * v;"
	sines     = "v = sin(v.yzwx * %.6f + %.6f) + 0.1 * v;"
)

// longestGap is the longest that a frame takes while other work goes on.
func longestGap(frame, other func()) (gap time.Duration) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		other()
	}()
	for {
		gap = max(gap, harness.Timed(frame))
		select {
		case <-done:
			return gap
		default:
		}
	}
}

// compileAndDraw returns the refusal of a program that passes a limit.
func compileAndDraw(b *testing.B, c *client.Conn, source client.ProgramOptions) error {
	program, err := c.NewProgram(source)
	if err == nil {
		draw, _ := work.PipelineDraws(b, c, program, work.Scattered(1), nil)
		draw()
		err = c.Finish()
	}
	if err != nil && !errors.Is(err, client.ErrLimit) && !errors.Is(err, client.ErrShader) {
		b.Error(err)
	}
	return err
}

// A neighbour draws small frames, each through Finish, while an app compiles a new program and draws with it. The target for
// the longest gap is 250 ms on llvmpipe, and two refreshes on a GPU. "largest" and "slowest" double a program until it is
// refused, and report the longest gap of all.
func BenchmarkCompileStall(b *testing.B) {
	oneRun := func(source client.ProgramOptions) func(int) (client.ProgramOptions, bool) {
		return func(run int) (client.ProgramOptions, bool) { return source, run == 0 }
	}
	for _, c := range []struct {
		name   string
		source func(run int) (client.ProgramOptions, bool)
	}{
		{"ordinary", oneRun(novelProgram(5, fractions))},
		{"100 sines", oneRun(novelProgram(100, sines))},
		{"500 sines", oneRun(novelProgram(500, sines))},
		{"array of 100000", oneRun(novelProgram(1, "float a[100000]; for (int i = 0; i < int(v.x * 9.0); i++) a[i] = v.y * %.6f + float(i); v.x = a[int(v.y + %.6f)];"))},
		{"largest", func(run int) (client.ProgramOptions, bool) { return novelProgram(1000<<run, fractions), true }},
		{"slowest", func(run int) (client.ProgramOptions, bool) { return novelProgram(1000<<run, sines), true }},
	} {
		b.Run(c.name, func(b *testing.B) {
			connect := serve(b)
			neighbour, app := connect(), connect()
			draw, _ := work.PipelineDraws(b, neighbour, check.Must(neighbour.NewProgram(work.TriangleProgram(work.ShadedFragment))), work.Scattered(100), nil)
			finish := harness.Finisher(b, neighbour)
			frame := func() { draw(); finish() }
			frame()
			check.Must(neighbour.GC()) // The app's worker must start too.
			alone := longestGap(frame, func() { time.Sleep(2 * time.Second) })

			var gap, waited time.Duration
			var refusal error
			for run := 0; refusal == nil; run++ {
				source, more := c.source(run)
				if !more {
					break
				}
				var took time.Duration
				gap = max(gap, longestGap(frame, func() { took = harness.Timed(func() { refusal = compileAndDraw(b, app, source) }) }))
				if refusal != nil {
					b.Logf("%d bytes are refused after %v: %v", len(source.Fragment), took.Round(time.Millisecond), refusal)
				} else {
					waited = took
				}
			}
			target := time.Duration(scaled(app, 250_000, 2*16_667)) * time.Microsecond
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(gap.Seconds()*1e3, "gap-ms")
			b.ReportMetric(alone.Seconds()*1e3, "gap-ms(alone)")
			b.ReportMetric(gap.Seconds()/target.Seconds(), "gap/target")
			b.ReportMetric(waited.Seconds(), "app-waits-s")
		})
	}
}

func BenchmarkCompileEight(b *testing.B) {
	c := serve(b)()
	inGroups := func(size int) harness.Side {
		return func() (took time.Duration) {
			for range 8 / size {
				sources := make([]client.ProgramOptions, size)
				for i := range sources {
					sources[i] = novelProgram(250, fractions)
				}
				took += harness.Timed(func() {
					programs, errs := c.NewPrograms(sources)
					for i, program := range programs {
						check.OK(b, errs[i])
						b.Cleanup(program.Release)
					}
				})
			}
			return took
		}
	}
	t := race(b, 3, inGroups(1), inGroups(8))
	b.ReportMetric(t[0]/1000, "one-at-a-time-ms")
	b.ReportMetric(t[0]/t[1], "rate/one-at-a-time")
}
