package check

import (
	"image"
	"image/color"
	"testing"

	"github.com/gpusrv/gpusrv/client"
)

// These shaders are the ones that most passes in tests use.
const (
	// CoverVertex makes a counter-clockwise triangle over all of the viewport, in which uv
	// runs from the top left. Its depth is z, from -1 to 1.
	CoverVertex = `uniform float z; out vec2 uv;
		void main() {
			vec2 p = vec2(gl_VertexID % 2, gl_VertexID / 2) * 4.0 - 1.0;
			uv = vec2(p.x + 1.0, 1.0 - p.y) / 2.0;
			gl_Position = vec4(p, z, 1.0);
		}`
	PlaceVertex     = "in vec2 place; void main() { gl_Position = vec4(place, 0.0, 1.0); }"
	TintFragment    = "uniform vec4 tint = vec4(1.0, 0.0, 0.0, 1.0); out vec4 colour; void main() { colour = tint; }"
	TextureFragment = "uniform sampler2D picture; in vec2 uv; out vec4 colour; void main() { colour = texture(picture, uv); }"
)

// These options are the ones that most passes in tests use.
var (
	ThreeVertices = client.DrawOptions{Count: 3}
	Nearest       = client.Sampler{Mag: client.FilterNearest, Min: client.FilterNearest}
	PlaceInput    = client.PipelineOptions{Vertices: []client.VertexLayout{{Stride: 8, Attributes: []client.Attribute{{Name: "place"}}}}}
)

// ProgramOf compiles a program, which is released when the test ends.
func ProgramOf(t *testing.T, c *client.Conn, opts client.ProgramOptions) *client.Program {
	t.Helper()
	program, err := c.NewProgram(opts)
	OK(t, err)
	t.Cleanup(program.Release)
	return program
}

// PipelineOf makes a pipeline of two shaders, which is released when the test ends.
func PipelineOf(t *testing.T, c *client.Conn, vertex, fragment string, opts client.PipelineOptions) *client.Pipeline {
	t.Helper()
	pipeline, err := c.NewPipeline(ProgramOf(t, c, client.ProgramOptions{Vertex: vertex, Fragment: fragment}), opts)
	OK(t, err)
	t.Cleanup(pipeline.Release)
	return pipeline
}

// Covering is a pipeline that runs a fragment shader over the viewport.
func Covering(t *testing.T, c *client.Conn, fragment string) *client.Pipeline {
	t.Helper()
	return PipelineOf(t, c, CoverVertex, fragment, client.PipelineOptions{})
}

// BufferOf uploads values to a new buffer, which is released when the test ends.
func BufferOf[T byte | uint16 | uint32 | float32](t *testing.T, c *client.Conn, values ...T) *client.Buffer {
	t.Helper()
	buffer, err := c.NewBuffer(client.Bytes(values), client.BufferOptions{})
	OK(t, err)
	t.Cleanup(buffer.Release)
	return buffer
}

// Rendered is a new, transparent target after one pass.
func Rendered(t *testing.T, c *client.Conn, w, h int, draw func(*client.Pass)) *client.Texture {
	return Drawn(t, c, w, h, func(cv *client.Canvas) { cv.Render(client.PassOptions{}, draw) })
}

// Strip is a picture one pixel high.
func Strip(pixels ...color.RGBA) *image.RGBA {
	m := image.NewRGBA(image.Rect(0, 0, len(pixels), 1))
	for x, c := range pixels {
		m.SetRGBA(x, 0, c)
	}
	return m
}
