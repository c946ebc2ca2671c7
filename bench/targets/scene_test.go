package targets

import (
	"image/color"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/gpusrv/gpusrv/bench/internal/harness"
	"github.com/gpusrv/gpusrv/bench/internal/work"
	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// grove is a scene of icons in a grid, all in different places.
type grove struct {
	*client.Scene
	nodes []*client.Node // but for the root
}

// newGrove gives each group as many children as width says, or all if that is 0.
func newGrove(b *testing.B, c *client.Conn, count, width int) grove {
	const across, pitch = 400, 2
	icon := check.Texture(c, check.Noise(1, pitch, pitch))
	defer icon.Release()
	g := grove{Scene: check.Must(c.NewScene())}
	for i := range count - 1 {
		parent := g.Root()
		if width > 0 && i >= width {
			parent = g.nodes[i/width-1]
		}
		n := parent.Add()
		if width == 0 || (i+1)*width >= count-1 {
			n.SetTransform(client.Translate(float32(i%across*pitch), float32(i/across*pitch))).SetImage(icon, client.ImageOptions{})
		}
		g.nodes = append(g.nodes, n)
	}
	check.OK(b, g.Commit())
	return g
}

// change gives a random node a transform that no node has had.
func (g grove) change(b *testing.B, random *rand.Rand) func() {
	return func() {
		g.nodes[random.IntN(len(g.nodes))].SetTransform(client.Translate(random.Float32()*800, random.Float32()*500))
		check.OK(b, g.Commit())
	}
}

// The target: changing one node in a scene of 100,000 sends under 256 bytes, and its
// commit costs at most twice what it does in a scene of 1,000. A commit is timed from
// the edit to the server's answer.
func BenchmarkSceneCommit(b *testing.B) {
	for name, width := range map[string]int{"flat": 0, "tree": 10} {
		b.Run(name, func(b *testing.B) {
			// Each has a server, so that the small one does not pay for the large one's heap.
			small, large := newGrove(b, serve(b)(), 1000, width), newGrove(b, serve(b)(), 100000, width)
			random, nothing := rand.New(rand.NewPCG(1, 2)), func() {}
			t := race(b, 15, harness.Repeated(500, small.change(b, random), nothing), harness.Repeated(500, large.change(b, random), nothing))
			b.ReportMetric(t[0], "small-µs")
			b.ReportMetric(t[1], "large-µs")
			b.ReportMetric(t[1]/t[0], "large/small")
		})
	}
}

// What a scene of 100,000 costs to build, to hold, to draw whole and in part, and to add to.
func BenchmarkSceneSize(b *testing.B) {
	const count = 100000
	for name, width := range map[string]int{"flat": 0, "tree": 10} {
		b.Run(name, func(b *testing.B) {
			c := serve(b)()
			var g grove
			built := harness.Timed(func() { g = newGrove(b, c, count, width) })
			b.ReportMetric(float64(built)/float64(time.Millisecond), "build-ms")
			b.ReportMetric(float64(check.Must(c.Stats()).Kinds["scene"].PhysicalBytes)/count, "B/node")

			target := check.Target(c, work.FrameWidth, work.FrameHeight)
			defer target.Release()
			draw := func(cv *client.Canvas) harness.Side {
				return harness.Repeated(scaled(c, 2, 20), func() {
					cv.Clear(color.White)
					cv.DrawScene(g.Scene)
					check.OK(b, c.Flush())
				}, harness.Finisher(b, c))
			}
			insert := func(index int) harness.Side {
				return harness.Repeated(4, func() {
					g.Root().Insert(index).SetOpacity(0.5)
					check.OK(b, g.Commit())
				}, func() {})
			}
			t := race(b, 7, draw(target.Canvas()), draw(target.Canvas().Clip(client.XYWH(300, 200, 40, 40))), insert(-1), insert(0))
			for i, unit := range []string{"draw-µs", "corner-µs", "append-µs", "prepend-µs"} {
				b.ReportMetric(t[i], unit)
			}
		})
	}
}
