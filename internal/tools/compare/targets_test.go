package compare

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/e2e"
	"github.com/gpusrv/gpusrv/internal/tools/child"
)

// Each benchmark here is one whole measurement: run them with -benchtime 1x.

const mebibyte = 1 << 20

func defaults(b *testing.B) Config {
	bin := e2e.Binaries(b)
	return Config{
		Apps: 16, Unique: DefaultUnique, Timeout: time.Minute,
		Gpusrv: filepath.Join(bin, "gpusrv"), DemoClient: filepath.Join(bin, "demo-client"),
		Progress: func(string, int, int) {},
	}
}

// dedupArm is a server with no apps yet.
func dedupArm(b *testing.B) *armRun {
	dir, err := child.NewDir("compare")
	must(b, err)
	a := &armRun{comparison: &comparison{Config: defaults(b), dir: dir}, arm: new(Arms).each()[2]}
	b.Cleanup(func() {
		a.stop()
		dir.Remove()
	})
	must(b, a.addServer(b.Context()))
	return a
}

func settledBytes(b *testing.B, a *armRun) float64 {
	m, _, err := child.Settle(b.Context(), a.sample)
	must(b, err)
	return float64(m.Total())
}

// The targets: memory at most 0.25 of own-context's, and a first frame at least
// 10 times sooner. With nothing in common there is no target.
func BenchmarkSixteenApps(b *testing.B) {
	for _, name := range []string{"default", "nothing-in-common"} {
		b.Run(name, func(b *testing.B) {
			cfg := defaults(b)
			cfg.Disjoint = name != "default"
			var r *Result
			for b.Loop() {
				var err error
				r, err = Run(b.Context(), cfg)
				must(b, err)
			}
			if !*r.FramesIdentical {
				b.Error("the arms drew different frames")
			}
			own, shared, dedup := r.Arms.OwnContext, r.Arms.Shared, r.Arms.Dedup
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(own.TotalBytes)/mebibyte, "own-MiB")
			b.ReportMetric(float64(dedup.TotalBytes)/float64(own.TotalBytes), "memory-dedup/own")
			b.ReportMetric(float64(shared.TotalBytes)/float64(own.TotalBytes), "memory-shared/own")
			b.ReportMetric(*dedup.FirstFrameMS, "first-frame-ms")
			b.ReportMetric(*own.FirstFrameMS / *dedup.FirstFrameMS, "first-frame-own/dedup")
			b.ReportMetric(*dedup.FramesPerSecond / *own.FramesPerSecond, "rate-dedup/own")
		})
	}
}

// The target: at most 6 MiB, the server's growth included.
func BenchmarkFurtherGalleryApp(b *testing.B) {
	a := dedupArm(b)
	assets, _, err := a.chooseAssets(b.Context())
	must(b, err)
	dir := b.TempDir()
	for i, asset := range assets {
		must(b, os.Symlink(asset.path, filepath.Join(dir, fmt.Sprint(i))))
	}
	reportFurtherApp(b, a, "gallery", dir)
}

const mixedText = "Documents and pictures, 書類と写真 📁📷"

// The same target, for an app that shows a line of Latin, CJK and emoji.
func BenchmarkFurtherTextApp(b *testing.B) { reportFurtherApp(b, dedupArm(b), "text", mixedText) }

func reportFurtherApp(b *testing.B, a *armRun, scene, argument string) {
	const further = 15
	a.Command = []string{a.DemoClient, scene, argument, "--hold"}
	must(b, a.startCommand(b.Context(), 0))
	one := settledBytes(b, a)
	for i := range further {
		must(b, a.startCommand(b.Context(), 1+i))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric((settledBytes(b, a)-one)/further/mebibyte, "MiB/app")
}

// The target: eight viewers of one model hold one copy of its geometry, textures and programs.
// The programs of its materials are the server's own, which no client holds and statistics
// leave out, so a shader stands in to show that a client's program is held once too.
func BenchmarkEightViewers(b *testing.B) {
	model, shader := filepath.Join(b.TempDir(), "knot.glb"), filepath.Join(b.TempDir(), "ramp.frag")
	must(b, writeModel(model, 0))
	must(b, os.WriteFile(shader, []byte("void mainImage(out vec4 c, vec2 p) { c = vec4(p / iResolution.xy, 0, 1); }"), 0o600))
	b.Run("model", func(b *testing.B) { reportEightViewers(b, "model", model, "geometry", "texture") })
	b.Run("shader", func(b *testing.B) { reportEightViewers(b, "shader", shader, "program") })
}

func reportEightViewers(b *testing.B, scene, file string, kinds ...string) {
	a := dedupArm(b)
	a.Command = []string{a.DemoClient, scene, file, "--hold"}
	statsWith := func(viewers int) client.Stats {
		for len(a.apps) < viewers {
			must(b, a.startCommand(b.Context(), len(a.apps)))
		}
		conn, err := a.server.Dial(b.Context(), "compare")
		must(b, err)
		defer conn.Close()
		stats, err := conn.Stats()
		must(b, err)
		return stats
	}
	one, eight := statsWith(1), statsWith(8)
	if further := eight.Counters.Compilations - one.Counters.Compilations; further != 0 {
		b.Errorf("seven more viewers compile %d programs", further)
	}
	b.ReportMetric(0, "ns/op")
	for _, kind := range kinds {
		first, all := one.Kinds[kind].PhysicalBytes, eight.Kinds[kind].PhysicalBytes
		if all >= 2*first { // each viewer's pipeline adds a little to programs
			b.Errorf("one viewer holds %d bytes of %s, and eight hold %d", first, kind, all)
		}
		b.ReportMetric(float64(all)/float64(first), kind+"-eight/one")
	}
}

// The target: a warm app has that line drawn 10 times sooner than one that must first
// have a context and fonts of its own.
func BenchmarkFirstText(b *testing.B) {
	cfg := defaults(b)
	cfg.Command = []string{cfg.DemoClient, "text", mixedText, "--hold"}
	r, err := Run(b.Context(), cfg)
	must(b, err)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(*r.Arms.Dedup.FirstFrameMS, "first-frame-ms")
	b.ReportMetric(*r.Arms.OwnContext.FirstFrameMS / *r.Arms.Dedup.FirstFrameMS, "first-frame-own/dedup")
}

// The targets: at least 2,000 cycles a second, nothing left, and memory flat.
func BenchmarkChurn(b *testing.B) {
	const warmUp, cycles = 2000, 100_000
	a := dedupArm(b)
	churn := func(cycles int) {
		must(b, exec.Command(a.DemoClient, "churn", "--socket", a.server.Socket, "--cycles", fmt.Sprint(cycles)).Run())
	}
	state := func() (client.Stats, float64) {
		bytes := settledBytes(b, a)
		conn, err := a.server.Dial(b.Context(), "compare")
		must(b, err)
		defer conn.Close()
		stats, err := conn.Stats()
		must(b, err)
		return stats, bytes
	}
	churn(warmUp)
	before, bytesBefore := state()
	for b.Loop() {
		churn(cycles)
	}
	after, bytesAfter := state()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(b.N*cycles)/b.Elapsed().Seconds(), "cycles/s")
	b.ReportMetric(float64(after.Totals.Resources-before.Totals.Resources), "resources-left")
	b.ReportMetric(float64(after.Process.Descriptors-before.Process.Descriptors), "descriptors-left")
	b.ReportMetric(float64(after.Process.Goroutines-before.Process.Goroutines), "goroutines-left")
	b.ReportMetric(bytesBefore/mebibyte, "MiB-before")
	b.ReportMetric(bytesAfter/bytesBefore, "PSS-after/before")
}
