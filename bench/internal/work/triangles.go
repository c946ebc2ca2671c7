package work

import (
	"image"
	"image/color"
	"math/rand/v2"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// A triangle's uniform is its place in pixels and its shade. The plain program's first row
// is at y = -1, and a pipeline's at y = 1.
const (
	TriangleVertex = `layout(location = 0) in vec2 corner; uniform vec4 item; flat out vec2 shade;
		void main() { shade = item.zw; gl_Position = vec4(((corner + item.xy) / vec2(400, 300) - 1.0) * vec2(1, DOWN), 0.0, 1.0); }`
	ShadedFragment   = "flat in vec2 shade; out vec4 colour; void main() { colour = vec4(shade, 0.0, 1.0); }"
	TexturedFragment = "uniform sampler2D picture; flat in vec2 shade; out vec4 colour; void main() { colour = texture(picture, shade); }"
)

// TriangleCorners has no edge through the middle of a pixel.
func TriangleCorners() []float32 { return []float32{0, 0, 4.25, 0, 0, 4.25} }

// TriangleProgram is TriangleVertex with a fragment shader.
func TriangleProgram(fragment string) client.ProgramOptions {
	return client.ProgramOptions{Vertex: TriangleVertex, Fragment: fragment, Defines: map[string]string{"DOWN": "-1"}}
}

// PipelineDraws makes a draw for each item, after setting the next picture if there are any.
func PipelineDraws(t T, c *client.Conn, program *client.Program, items [][4]float32, pictures []*image.RGBA) (frame func(), target *client.Texture) {
	pipeline := check.Must(c.NewPipeline(program, client.PipelineOptions{
		Vertices: []client.VertexLayout{{Stride: 8, Attributes: []client.Attribute{{Name: "corner"}}}},
	}))
	corners := check.Must(c.NewBuffer(client.Bytes(TriangleCorners()), client.BufferOptions{}))
	target = check.Target(c, FrameWidth, FrameHeight)
	for _, release := range []func(){program.Release, pipeline.Release, corners.Release, target.Release} {
		t.Cleanup(release)
	}
	var textures []*client.Texture
	for i, m := range pictures {
		textures = append(textures, check.Texture(c, m))
		t.Cleanup(textures[i].Release)
	}
	canvas, nearest := target.Canvas(), client.Sampler{Mag: client.FilterNearest, Min: client.FilterNearest, Mip: client.FilterNone}
	return func() {
		canvas.Clear(color.White)
		canvas.Render(client.PassOptions{}, func(p *client.Pass) {
			p.SetPipeline(pipeline)
			p.SetVertices(0, corners.All())
			for i := range items {
				if textures != nil {
					p.SetTexture("picture", textures[i%len(textures)], nearest)
				}
				v := &items[i]
				p.SetFloats("item", v[0], v[1], v[2], v[3])
				p.Draw(client.DrawOptions{Count: 3})
			}
		})
	}, target
}

// Scattered returns the uniforms of n triangles.
func Scattered(n int) [][4]float32 {
	random, items := rand.New(rand.NewPCG(1, 2)), make([][4]float32, n)
	texel := func() float32 { return (float32(random.IntN(IconSide)) + 0.5) / IconSide }
	for i := range items {
		items[i] = [4]float32{float32(random.IntN(FrameWidth - 5)), float32(random.IntN(FrameHeight - 5)), texel(), texel()}
	}
	return items
}
