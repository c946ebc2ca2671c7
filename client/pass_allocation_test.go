package client_test

import (
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestRecordingADrawAllocatesNothing(t *testing.T) {
	c := alone(t)
	pipeline := check.Covering(t, c, "uniform float spare; uniform vec4 tint; uniform sampler2D picture; out vec4 colour; void main() { colour = tint * texture(picture, vec2(0.0)); }")
	picture := check.TextureOf(t, c, check.Strip(check.Red), client.TextureOptions{})
	check.Rendered(t, c, 1, 1, func(p *client.Pass) {
		check.Equal(t, "allocations", testing.AllocsPerRun(1000, func() {
			p.SetPipeline(pipeline)
			p.SetFloats("tint", 1, 1, 1, 1)
			p.SetFloats("spare", 1)
			p.SetTexture("picture", picture, check.Nearest)
			p.Draw(check.ThreeVertices)
		}), 0)
	})
	check.OK(t, c.Sync())
}
