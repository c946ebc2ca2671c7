package compiler_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/internal/test/servertest"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/server"
	"github.com/gpusrv/gpusrv/server/internal/compiler"
)

// sines is a fragment shader that is in no cache, and draws red. llvmpipe takes about 5 ms for each sine at the first draw.
func sines(n int) string {
	var body strings.Builder
	for range n {
		fmt.Fprintf(&body, "v = sin(v.yzwx * %.6f + 1.0);\n", 1+rand.Float32())
	}
	return fmt.Sprintf("in vec2 uv; out vec4 colour; void main() { vec4 v = uv.xyyx + %d.0;\n%scolour = vec4(v.x < 2e7 || v.y + v.z + v.w < 4.0, 0.0, 0.0, 1.0); }",
		rand.IntN(1<<23), body.String())
}

func cover(c *client.Conn, pipeline *client.Pipeline) (*client.Texture, error) {
	target := check.Target(c, 4, 4)
	target.Canvas().Render(client.PassOptions{}, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		p.Draw(check.ThreeVertices)
	})
	return target, c.Finish()
}

func drawsRed(t *testing.T, c *client.Conn, pipeline *client.Pipeline) {
	t.Helper()
	target, err := cover(c, pipeline)
	defer target.Release()
	check.OK(t, err)
	check.Shows(t, target, check.Filled(4, 4, check.Red), 0)
}

func workerStarts(c *client.Conn) int64 { return check.Must(c.Stats()).Counters.WorkerStarts }

func TestAKnownShaderStartsNoWorker(t *testing.T) {
	quick, slow := sines(0), sines(100)
	kernel := client.KernelOptions{Args: check.SrcAndDst[float32](true), Source: fmt.Sprintf("void main() { dst[0] = src[0] + %d.0; }", rand.IntN(1<<23))}
	for _, known := range []bool{false, true} {
		c := servertest.ConnectAlone(t)
		drawsRed(t, c, check.Covering(t, c, quick))
		drawsRed(t, c, check.Covering(t, c, slow))
		check.KernelOf(t, c, kernel)
		array := check.ArrayOf(t, c, client.Dims{2}, []float32{0, 0})
		check.Equal(t, "the sum of a long expression", check.Must(array.Expr().Exp().Sum()), 2)
		check.Equal(t, fmt.Sprint("known ", known, ": no worker has started"), workerStarts(c) == 0, known)
	}
}

func TestAPrivateShaderHasNoVerdict(t *testing.T) {
	c, opts := servertest.ConnectAlone(t), client.ProgramOptions{Vertex: check.CoverVertex, Fragment: sines(0)}
	for _, private := range []bool{true, false, true} {
		check.Must(c.GC())
		before := workerStarts(c)
		opts.Private = private
		check.ProgramOf(t, c, opts)
		check.Equal(t, "a worker has started", workerStarts(c) > before, true)
	}
}

// stoppedWorker has an app draw with a slow program, and stops the worker that compiles it.
type stoppedWorker struct {
	app, neighbour *client.Conn
	pipeline       *client.Pipeline
	pid            int
	drawn          chan error
}

func stopAWorker(t *testing.T) stoppedWorker {
	srv := servertest.NewServer(t, server.Options{Device: "software"})
	s := stoppedWorker{app: srv.Connect(t, client.Options{}), neighbour: srv.Connect(t, client.Options{}), drawn: make(chan error, 1)}
	s.pipeline = check.Covering(t, s.app, sines(200))
	go func() {
		target, err := cover(s.app, s.pipeline)
		target.Release()
		s.drawn <- err
	}()
	check.Stats(t, s.neighbour, func(stats client.Stats) bool {
		i := slices.IndexFunc(stats.Workers, func(w protocol.WorkerStats) bool { return w.Busy && w.Kind == "shader" && w.MemoryBytes > 0 })
		if i >= 0 {
			s.pid = stats.Workers[i].PID
		}
		return i >= 0
	})
	check.OK(t, syscall.Kill(s.pid, syscall.SIGSTOP))
	return s
}

func TestOnlyTheAppWithASlowShaderWaits(t *testing.T) {
	s := stopAWorker(t)
	drawsRed(t, s.neighbour, check.Covering(t, s.neighbour, sines(1)))
	check.Equal(t, "draws that the app has finished", len(s.drawn), 0)
	check.OK(t, syscall.Kill(s.pid, syscall.SIGCONT))
	check.OK(t, <-s.drawn)
	drawsRed(t, s.app, s.pipeline)
}

func TestAWorkersDeathFailsOneRequest(t *testing.T) {
	s := stopAWorker(t)
	check.OK(t, syscall.Kill(s.pid, syscall.SIGKILL))
	check.Mentions(t, <-s.drawn, client.ErrDevice, "the worker was killed", "SIGKILL")
	drawsRed(t, s.app, s.pipeline)
}

func TestAWorkerEndsWhenItsAppLeaves(t *testing.T) {
	s := stopAWorker(t)
	check.OK(t, s.app.Close())
	check.Is(t, <-s.drawn, client.ErrClosed)
	stats := check.Stats(t, s.neighbour, func(stats client.Stats) bool { return len(stats.Workers) == 0 && stats.Totals.Clients == 0 })
	check.Equal(t, "handles", stats.Totals.Handles, 0)
}

func TestAnAppThatWaitsForAWorkerHoldsUpNobodysUpload(t *testing.T) {
	const large = 12 << 20
	srv := servertest.NewServer(t, server.Options{Device: "software", Budget: 64 << 20})
	neighbour := srv.Connect(t, client.Options{})
	for i := range 2 { // as many as there are large slots
		app := srv.Connect(t, client.Options{})
		pipeline, target := check.Covering(t, app, sines(200)), check.Target(app, 4, 4)
		t.Cleanup(target.Release)
		target.Canvas().Render(client.PassOptions{}, func(p *client.Pass) {
			p.SetPipeline(pipeline)
			p.Draw(check.ThreeVertices)
		})
		check.OK(t, app.Flush())
		stats := check.Stats(t, neighbour, func(s client.Stats) bool {
			return len(slices.DeleteFunc(slices.Clone(s.Workers), func(w protocol.WorkerStats) bool { return !w.Busy })) > i
		})
		for _, w := range stats.Workers {
			_ = syscall.Kill(w.PID, syscall.SIGSTOP) // An idle one may have exited.
		}
		check.Must(neighbour.GC())
		t.Cleanup(check.Must(app.NewBuffer(check.Bytes(i, large), client.BufferOptions{})).Release)
		t.Cleanup(func() { _ = app.Close() })
	}
	check.BufferOf(t, neighbour, check.Bytes(9, large)...)
	check.OK(t, neighbour.Finish())
}

func TestAPrivateShadersVariantsHaveNoVerdict(t *testing.T) {
	verdicts := func() int {
		return len(check.Must(os.ReadDir(filepath.Join(string(compiler.OpenCache()), "verdicts"))))
	}
	c := servertest.NewServer(t, withAllSlow()).Connect(t, client.Options{Private: true})
	before := verdicts()
	drawsRed(t, c, check.Covering(t, c, sines(1)))
	check.Equal(t, "verdicts", verdicts(), before)
}

func TestAVerdictWhoseCodeHasGoneIsNotTrusted(t *testing.T) {
	fragment := sines(1)
	for _, removed := range []bool{true, false, true} {
		if removed {
			for name := range machineCode() {
				check.OK(t, os.Remove(name))
			}
		}
		c := servertest.NewServer(t, withAllSlow()).Connect(t, client.Options{})
		drawsRed(t, c, check.Covering(t, c, fragment))
		check.Equal(t, "a worker has started", workerStarts(c) > 0, removed)
	}
}
