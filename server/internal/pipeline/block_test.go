package pipeline_test

import (
	"fmt"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

func TestABlocksRangeMustReachItsLastMember(t *testing.T) {
	c := gpusrvtest.Connect(t)
	zeros := check.BufferOf(t, c, make([]byte, 256)...)
	const uniform, storage = "layout(std140) uniform", "layout(std430) readonly buffer"
	for _, block := range []struct {
		kind, members, last string
		bytes               int
	}{
		{uniform, "vec4 a;", "a.w", 16},
		{uniform, "vec4 a; float b;", "b", 20},
		{uniform, "float a[3];", "a[2]", 36},
		{uniform, "mat3 a;", "a[2][2]", 44},
		{uniform, "layout(row_major) mat2x3 a;", "a[1][2]", 40},
		{uniform, "dvec3 a;", "a.z", 24},
		{uniform, "Pair a[2];", "a[1].y", 28},
		{storage, "float a[3];", "a[2]", 12},
		{storage, "float a; float b[];", "b[0]", 8},
		{storage, "float a[3][3];", "a[2][2]", 36},
		{storage, "Pair a[3];", "a[2].y", 44},
		{storage, "Pair a[];", "a[0].y", 12},
	} {
		t.Run(block.kind+" "+block.members, func(t *testing.T) {
			pipeline := check.Covering(t, c, fmt.Sprintf("struct Pair { vec2 x; float y; }; %s Block { %s }; out vec4 colour; void main() { colour = vec4(%s); }",
				block.kind, block.members, block.last))
			draw := func(size int) error {
				check.Rendered(t, c, 1, 1, func(p *client.Pass) {
					p.SetPipeline(pipeline)
					p.SetBuffer("Block", client.BufferRange{Buffer: zeros, Size: size})
					p.Draw(check.ThreeVertices)
				})
				return c.Sync()
			}
			check.OK(t, draw(block.bytes))
			check.Mentions(t, draw(block.bytes-1), client.ErrInvalid, fmt.Sprintf("takes %d bytes, and has %d", block.bytes, block.bytes-1))
		})
	}
}
