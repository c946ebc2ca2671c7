package pipeline_test

import (
	"image"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// The second draw would show any colour or depth that the first has left outside its scissor.
func TestAScissorHoldsForEverySample(t *testing.T) {
	c := gpusrvtest.Connect(t)
	pipeline := check.PipelineOf(t, c, check.CoverVertex, check.TintFragment, client.PipelineOptions{DepthTest: client.CompareLess, DepthWrite: true})
	inner := image.Rect(3, 2, 7, 5)
	want := check.Filled(10, 8, check.Blue)
	check.Fill(want, inner, check.Red)
	for name, first := range map[string]func(*client.Pass){
		"a draw": func(p *client.Pass) { p.Draw(check.ThreeVertices) },
		"a draw and a clear": func(p *client.Pass) {
			p.Draw(check.ThreeVertices)
			p.ClearDepth(0, 0)
		},
		"across a request": func(p *client.Pass) {
			p.Draw(check.ThreeVertices)
			check.OK(t, c.Sync())
		},
	} {
		t.Run(name, func(t *testing.T) {
			check.Shows(t, check.Drawn(t, c, 10, 8, func(cv *client.Canvas) {
				cv.Render(client.PassOptions{Samples: 4}, func(p *client.Pass) {
					p.SetPipeline(pipeline)
					p.SetScissor(inner)
					first(p)
					p.SetScissor(want.Rect)
					p.SetFloats("z", 0.5)
					setTint(p, check.Blue)
					p.Draw(check.ThreeVertices)
				})
			}), want, 0)
		})
	}
}
