package client_test

import (
	"image"
	"image/color"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

const (
	// coverVertex makes a counter-clockwise triangle over all of the viewport, in which uv
	// runs from the top left. Its depth is z, from -1 to 1.
	coverVertex = `uniform float z; out vec2 uv;
		void main() {
			vec2 p = vec2(gl_VertexID % 2, gl_VertexID / 2) * 4.0 - 1.0;
			uv = vec2(p.x + 1.0, 1.0 - p.y) / 2.0;
			gl_Position = vec4(p, z, 1.0);
		}`
	placeVertex     = "in vec2 place; void main() { gl_Position = vec4(place, 0.0, 1.0); }"
	tintFragment    = "uniform vec4 tint = vec4(1.0, 0.0, 0.0, 1.0); out vec4 colour; void main() { colour = tint; }"
	textureFragment = "uniform sampler2D picture; in vec2 uv; out vec4 colour; void main() { colour = texture(picture, uv); }"
)

var (
	lime       = color.RGBA{G: 0xff, A: 0xff}
	three      = client.DrawOptions{Count: 3}
	nearest    = client.Sampler{Mag: client.FilterNearest, Min: client.FilterNearest}
	placeInput = client.PipelineOptions{Vertices: []client.VertexLayout{{Stride: 8, Attributes: []client.Attribute{{Name: "place"}}}}}
)

func programOf(t *testing.T, c *client.Conn, opts client.ProgramOptions) *client.Program {
	t.Helper()
	program, err := c.NewProgram(opts)
	check.OK(t, err)
	t.Cleanup(program.Release)
	return program
}

func pipelineOf(t *testing.T, c *client.Conn, vertex, fragment string, opts client.PipelineOptions) *client.Pipeline {
	t.Helper()
	pipeline, err := c.NewPipeline(programOf(t, c, client.ProgramOptions{Vertex: vertex, Fragment: fragment}), opts)
	check.OK(t, err)
	t.Cleanup(pipeline.Release)
	return pipeline
}

// covering is a pipeline that runs a fragment shader over the viewport.
func covering(t *testing.T, c *client.Conn, fragment string) *client.Pipeline {
	t.Helper()
	return pipelineOf(t, c, coverVertex, fragment, client.PipelineOptions{})
}

func bufferOf[T byte | uint16 | uint32 | float32](t *testing.T, c *client.Conn, values ...T) *client.Buffer {
	t.Helper()
	buffer, err := c.NewBuffer(client.Bytes(values), client.BufferOptions{})
	check.OK(t, err)
	t.Cleanup(buffer.Release)
	return buffer
}

func textureOf(t *testing.T, c *client.Conn, m image.Image, opts client.TextureOptions) *client.Texture {
	t.Helper()
	texture, err := c.NewTexture(m, opts)
	check.OK(t, err)
	t.Cleanup(texture.Release)
	return texture
}

// rendered is a new, transparent target after one pass.
func rendered(t *testing.T, c *client.Conn, w, h int, draw func(*client.Pass)) *client.Texture {
	return sketch(t, c, w, h, func(cv *client.Canvas) { cv.Render(client.PassOptions{}, draw) })
}

// strip is a picture one pixel high.
func strip(pixels ...color.RGBA) *image.RGBA {
	m := image.NewRGBA(image.Rect(0, 0, len(pixels), 1))
	for x, c := range pixels {
		m.SetRGBA(x, 0, c)
	}
	return m
}

// column keeps what follows to one pixel of a strip.
func column(p *client.Pass, x int) { p.SetScissor(image.Rect(x, 0, x+1, 1)) }

func setTint(p *client.Pass, c color.RGBA) {
	p.SetFloats("tint", float32(c.R)/255, float32(c.G)/255, float32(c.B)/255, float32(c.A)/255)
}

// refused stops the test unless err is of a kind and has some words in it.
func refused(t *testing.T, err, kind error, words string) {
	t.Helper()
	check.Is(t, err, kind)
	if !strings.Contains(err.Error(), words) {
		t.Fatalf("the error %q does not say %q", err, words)
	}
}
