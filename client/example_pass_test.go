package client_test

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"strings"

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

// cover returns a pipeline that runs a fragment shader for every pixel, in a draw of three vertices.
func cover(c *client.Conn, fragment string, opts client.PipelineOptions) *client.Pipeline {
	program := must(c.NewProgram(client.ProgramOptions{
		Vertex: `uniform float z;
			void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, z, 1); }`,
		Fragment: "out vec4 colour;\n" + fragment,
	}))
	defer program.Release()
	return must(c.NewPipeline(program, opts))
}

// printPass prints the pixel at 10, 10 after a pass over white.
func printPass(c *client.Conn, opts client.PassOptions, draw func(*client.Pass)) {
	frame := must(c.NewTarget(image.Pt(20, 20), client.TargetOptions{}))
	defer frame.Release()
	frame.Canvas().Clear(color.White)
	frame.Canvas().Render(opts, draw)
	fmt.Println(must(frame.Image()).At(10, 10))
}

func ExampleConn_NewProgram_error() {
	c, stop := embedded()
	defer stop()
	_, err := c.NewProgram(client.ProgramOptions{Vertex: "void main() { gl_Position = missing; }", Fragment: "void main() {}"})
	fmt.Println(errors.Is(err, client.ErrShader), strings.Contains(err.Error(), "missing"))
	// Output: true true
}

func ExamplePass_SetBuffer() {
	c, stop := embedded()
	defer stop()
	pipeline := cover(c, `layout(std140) uniform Style { vec4 tint; };
		void main() { colour = tint; }`, client.PipelineOptions{Blend: client.Over()})
	defer pipeline.Release()
	style := must(c.NewBuffer(client.Bytes([]float32{0, 0, 0.8, 0.8}), client.BufferOptions{}))
	defer style.Release()
	indices := must(c.NewBuffer(client.Bytes([]uint16{0, 1, 2}), client.BufferOptions{}))
	defer indices.Release()

	printPass(c, client.PassOptions{}, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		p.SetBuffer("Style", style.All())
		p.SetIndices(indices.All(), client.Uint16)
		p.DrawIndexed(client.DrawOptions{Count: 3})
	})
	// Output: {51 51 255 255}
}

func ExampleTextureArray() {
	c, stop := embedded()
	defer stop()
	var layers []*client.Texture
	for _, rgba := range [][]byte{{255, 0, 0, 255}, {0, 255, 0, 255}} {
		layer := must(c.NewTexturePixels(client.Pixels{Size: image.Pt(1, 1), Data: rgba}, client.TextureOptions{}))
		defer layer.Release()
		layers = append(layers, layer)
	}
	tiles := must(c.NewTextureArray(layers))
	defer tiles.Release()
	pipeline := cover(c, `uniform sampler2DArray tiles;
		uniform int layer;
		void main() { colour = texture(tiles, vec3(0.5, 0.5, layer)); }`, client.PipelineOptions{})
	defer pipeline.Release()

	printPass(c, client.PassOptions{}, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		p.SetTexture("tiles", tiles, client.Sampler{Mag: client.FilterNearest})
		p.SetInts("layer", 1)
		p.Draw(client.DrawOptions{Count: 3})
	})
	// Output: {0 255 0 255}
}

// The second pass draws behind what the first left in the depth buffer, so nothing shows.
func ExampleDepthBuffer() {
	c, stop := embedded()
	defer stop()
	depth := must(c.NewDepthBuffer(image.Pt(20, 20), client.DepthBufferOptions{}))
	defer depth.Release()
	pipeline := cover(c, "void main() { colour = vec4(1, 0, 0, 1); }", client.PipelineOptions{DepthTest: client.CompareLess, DepthWrite: true})
	defer pipeline.Release()

	for _, z := range []float32{-0.5, 0.5} {
		printPass(c, client.PassOptions{Depth: depth}, func(p *client.Pass) {
			p.SetPipeline(pipeline)
			p.SetFloats("z", z)
			p.Draw(client.DrawOptions{Count: 3})
		})
	}
	// Output:
	// {255 0 0 255}
	// {255 255 255 255}
}

// One draw marks the left or the right of the target, and the next shows only there.
func ExampleStencil() {
	c, stop := embedded()
	defer stop()
	const red = "void main() { colour = vec4(1, 0, 0, 1); }"
	replace, equal := client.StencilFace{Pass: client.StencilReplace}, client.StencilFace{Test: client.CompareEqual}
	mark := cover(c, red, client.PipelineOptions{NoColor: true, Stencil: &client.Stencil{Front: replace, Back: replace}})
	defer mark.Release()
	paint := cover(c, red, client.PipelineOptions{Stencil: &client.Stencil{Front: equal, Back: equal}})
	defer paint.Release()

	for _, marked := range []image.Rectangle{image.Rect(0, 0, 5, 20), image.Rect(5, 0, 20, 20)} {
		printPass(c, client.PassOptions{}, func(p *client.Pass) {
			p.SetStencil(1)
			p.SetScissor(marked)
			p.SetPipeline(mark)
			p.Draw(client.DrawOptions{Count: 3})
			p.SetScissor(image.Rect(0, 0, 20, 20))
			p.SetPipeline(paint)
			p.Draw(client.DrawOptions{Count: 3})
		})
	}
	// Output:
	// {255 255 255 255}
	// {255 0 0 255}
}
