package server_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/glstream"
	"github.com/gpusrv/gpusrv/server"
)

func TestAWorkerCompilesEachVariantOfASlowGLProgramOnce(t *testing.T) {
	d := newDesktop(t, server.Options{Device: "software"})
	p := d.openGL(t)
	p.atlas(1, 0, [4]byte{0, 255, 0, 255})
	// The random number keeps the program out of the caches.
	slow := strings.Repeat("sin(", 40) + "gl_FragCoord.xy * %d.0" + strings.Repeat(")", 40)
	p.useProgram(fmt.Sprintf("vec4(0.0, texture(a, "+slow+strings.Repeat(" + "+slow, 3)+").g, 0.0, 1.0)", rand.Int32(), 2, 3, 5))
	starts := func() int64 {
		check.Must(d.watcher.GC()) // which ends the workers
		before := d.stats().Counters.WorkerStarts
		check.Equal(t, "the pixel", p.drawn(), [4]byte{0, 255, 0, 255})
		return d.stats().Counters.WorkerStarts - before
	}
	p.do(glCommand(glstream.OpPolygonOffset, math.Float32bits(float32(math.NaN()))))
	check.Equal(t, "whether the first draw starts a worker", starts() > 0, true)
	check.Equal(t, "workers for the same state", starts(), 0)
	p.do(glCommand(glstream.OpSetEnabled, gl.BLEND, 1), glCommand(glstream.OpBlendFuncSeparate, gl.ONE, gl.ONE, gl.ONE, gl.ONE))
	check.Equal(t, "whether other state starts a worker", starts() > 0, true)
}
