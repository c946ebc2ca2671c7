package targets

import (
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

// novelProgram has 250 statements that no compiler can fold, with constants that are in no
// driver's cache on disk.
func novelProgram() client.ProgramOptions {
	var body strings.Builder
	for range 250 {
		fmt.Fprintf(&body, "v = fract(v.yzwx * %.6f + %.6f) + 0.1 * v;\n", 1+rand.Float32(), rand.Float32())
	}
	return work.TriangleProgram("flat in vec2 shade; out vec4 colour; void main() { vec4 v = shade.xyyx;\n" + body.String() + "colour = v; }")
}

// worstFrame is the longest that a frame takes while other work goes on.
func worstFrame(frame, other func()) (worst time.Duration) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		other()
	}()
	for {
		worst = max(worst, harness.Timed(frame))
		select {
		case <-done:
			return worst
		default:
		}
	}
}

// One client draws small frames, each through Finish, while another compiles a large
// program, and then while that draws with it for the first time.
func BenchmarkCompileStall(b *testing.B) {
	connect := serve(b)
	bystander, compiler := connect(), connect()
	draw, _ := work.PipelineDraws(b, bystander, check.Must(bystander.NewProgram(work.TriangleProgram(work.ShadedFragment))), work.Scattered(100), nil)
	finish := harness.Finisher(b, bystander)
	frame := func() { draw(); finish() }
	var program *client.Program
	var compiling time.Duration
	t := race(b, 5,
		func() time.Duration {
			source := novelProgram()
			return worstFrame(frame, func() { compiling = harness.Timed(func() { program = check.Must(compiler.NewProgram(source)) }) })
		},
		func() time.Duration {
			first, _ := work.PipelineDraws(b, compiler, program, work.Scattered(1), nil)
			check.OK(b, compiler.Finish())
			var err error
			defer func() { check.OK(b, err) }()
			return worstFrame(frame, func() { first(); err = compiler.Finish() })
		},
		func() time.Duration { return worstFrame(frame, func() { time.Sleep(compiling) }) },
		func() time.Duration { return compiling })
	b.ReportMetric(t[0]/1000, "worst-ms(compile)")
	b.ReportMetric(t[1]/1000, "worst-ms(first-draw)")
	b.ReportMetric(t[2]/1000, "worst-ms(alone)")
	b.ReportMetric(t[3]/1000, "NewProgram-ms")
}

func BenchmarkCompileEight(b *testing.B) {
	c := serve(b)()
	inGroups := func(size int) harness.Side {
		return func() (took time.Duration) {
			for range 8 / size {
				sources := make([]client.ProgramOptions, size)
				for i := range sources {
					sources[i] = novelProgram()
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
