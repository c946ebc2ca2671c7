package client_test

import (
	"image/color"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// A window's image may be stored in another order of channels than a target is.
func TestAWindowDrawsAsATargetDoes(t *testing.T) {
	c := gpusrvtest.Connect(t)
	win, target, noise := check.OpenWindow(t, c, client.WindowOptions{}), check.Target(c, 40, 30), check.Texture(c, check.Noise(1, 40, 30))
	defer target.Release()
	defer noise.Release()
	tint := check.PipelineOf(t, c, "void main() { gl_Position = vec4(gl_VertexID & 1, gl_VertexID >> 1, 0, 1); }",
		"out vec4 colour; void main() { colour = vec4(1, 0.5, 0, 1); }", client.PipelineOptions{})
	for _, cv := range []*client.Canvas{target.Canvas(), check.NextFrame(t, win).Canvas} {
		cv.Clear(color.RGBA{0x20, 0x40, 0xc0, 0xff})
		cv.DrawImage(noise, client.ImageOptions{At: client.Pt(10, 0)})
		cv.Layer(client.LayerOptions{Blend: client.BlendDifference}, func(cv *client.Canvas) {
			cv.FillRect(client.XYWH(5, 5, 20, 20), color.RGBA{0xff, 0x80, 0, 0xff})
		})
		cv.Render(client.PassOptions{Samples: 4}, func(p *client.Pass) {
			p.SetPipeline(tint)
			p.Draw(client.DrawOptions{Count: 3})
		})
		check.OK(t, c.Flush())
	}
	check.OK(t, win.Present())
	check.Shows(t, target, check.Must(win.Image()), 0)
}
