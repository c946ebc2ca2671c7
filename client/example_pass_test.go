package client_test

import (
	"fmt"
	"image"
	"image/color"

	"github.com/gpusrv/gpusrv/client"
)

func ExampleCanvas_Render() {
	c, stop := embedded()
	defer stop()
	program := must(c.NewProgram(client.ProgramOptions{
		Vertex: `in vec2 place;
			void main() { gl_Position = vec4(place, 0.0, 1.0); }`,
		Fragment: `uniform vec4 tint;
			out vec4 colour;
			void main() { colour = tint; }`,
	}))
	defer program.Release()
	pipeline := must(c.NewPipeline(program, client.PipelineOptions{
		Vertices: []client.VertexLayout{{Stride: 8, Attributes: []client.Attribute{{Name: "place"}}}},
	}))
	defer pipeline.Release()
	triangle := must(c.NewBuffer(client.Bytes([]float32{-1, -1, 1, -1, 0, 1}), client.BufferOptions{}))
	defer triangle.Release()
	frame := must(c.NewTarget(image.Pt(100, 100), client.TargetOptions{}))
	defer frame.Release()

	canvas := frame.Canvas()
	canvas.Clear(color.White)
	canvas.Render(client.PassOptions{Samples: 4}, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		p.SetVertices(0, triangle.All())
		p.SetFloats("tint", 0, 0, 1, 1)
		p.Draw(client.DrawOptions{Count: 3})
	})

	picture := must(frame.Image())
	fmt.Println(picture.At(10, 10), picture.At(10, 90))
	// Output: {255 255 255 255} {0 0 255 255}
}
