package pipeline_test

import (
	"image/color"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/server"
)

// On llvmpipe, a GLSL ES shader with a loop is compiled as desktop GLSL.
const (
	loop       = "precision highp float; uniform int n; float looped() { int i = 0; while (i < n) i++; return 1.0; }\n"
	fullScreen = "void main() { gl_Position = vec4(vec2(gl_VertexID % 2, gl_VertexID / 2) * 4.0 - 1.0, 0.0, 1.0); }"
)

// connectSoftware is for names and overloads that the ES specification allows and NVIDIA's compiler refuses.
func connectSoftware(t *testing.T) *client.Conn {
	t.Helper()
	return gpusrvtest.NewServer(t, server.Options{Device: "software"}).Connect(t, client.Options{})
}

// drawsGreen draws a triangle over a target, and checks that every pixel is green.
func drawsGreen(t *testing.T, c *client.Conn, opts client.ProgramOptions, state client.PipelineOptions, bind func(*client.Pass)) {
	t.Helper()
	program, err := c.NewProgram(opts)
	check.OK(t, err)
	defer program.Release()
	pipeline, err := c.NewPipeline(program, state)
	check.OK(t, err)
	defer pipeline.Release()
	target := check.Target(c, 4, 4)
	defer target.Release()
	target.Canvas().Render(client.PassOptions{}, func(p *client.Pass) {
		p.SetPipeline(pipeline)
		bind(p)
		p.Draw(client.DrawOptions{Count: 3})
	})
	check.Shows(t, target, check.Filled(4, 4, color.RGBA{G: 255, A: 255}), 0)
}

func TestESMayUseDesktopKeywordsAsNames(t *testing.T) {
	const all = "row_major image1DShadow image2DShadow image1DArrayShadow image2DArrayShadow "
	in100 := all + `active case centroid common filter noperspective partition smooth uint uvec2 uvec3 uvec4
		mat2x2 mat2x3 mat2x4 mat3x2 mat3x3 mat3x4 mat4x2 mat4x3 mat4x4 samplerBuffer samplerCubeShadow
		sampler1DArray sampler2DArray sampler1DArrayShadow sampler2DArrayShadow`
	for _, shape := range strings.Fields("1D 2D 3D Cube 1DArray 2DArray") {
		in100 += " isampler" + shape + " usampler" + shape
	}
	for _, shape := range strings.Fields("1D 2D 3D Cube 1DArray 2DArray CubeArray 2DRect 2DMS 2DMSArray Buffer") {
		in100 += " image" + shape + " iimage" + shape + " uimage" + shape
	}
	c := connectSoftware(t)
	for version, names := range map[string]string{
		"100":    in100,
		"300 es": all + "precise samplerCubeArray isamplerCubeArray usamplerCubeArray samplerCubeArrayShadow",
		"310 es": all,
		"320 es": all,
	} {
		head := "#version " + version + "\n" + loop
		program, err := c.NewProgram(client.ProgramOptions{
			Vertex:   head + "uniform float " + strings.Join(strings.Fields(names), ", ") + "; void main() { gl_Position = vec4(looped()); }",
			Fragment: head + "void main() {}",
		})
		check.OK(t, err)
		program.Release()
	}
}

func TestES100KeepsItsNamesAndItsOwnFunctions(t *testing.T) {
	c := connectSoftware(t)
	positions := check.Must(c.NewBuffer(client.Bytes([]float32{-1, -1, 3, -1, -1, 3}), client.BufferOptions{}))
	defer positions.Release()
	white := check.Texture(c, check.Filled(1, 1, color.White))
	defer white.Release()
	drawsGreen(t, c, client.ProgramOptions{
		Defines: map[string]string{"GREEN": "(smooth * case.active * float(__VERSION__ / 100))"},
		Vertex:  "#version 100\nattribute vec2 centroid; varying vec2 common; void main() { common = centroid; gl_Position = vec4(centroid, 0.0, 1.0); }",
		Fragment: "#version 100\n" + loop + `struct S { float active; };
			uniform S case; uniform float smooth; uniform sampler2D filter; varying vec2 common;
			float round(float x) { return x * 4.0; }
			vec4 texture(sampler2D s, vec2 p) { return texture2D(s, p) * vec4(0.0, 1.0, 0.0, 1.0); }
			float max(float a, float b, float c) { return max(max(a, b), c); }
			void main() { gl_FragColor = texture(filter, common) * round(GREEN) * max(0.0, 0.0, looped()); }`,
	}, client.PipelineOptions{Vertices: []client.VertexLayout{{Stride: 8, Attributes: []client.Attribute{{Name: "centroid"}}}}}, func(p *client.Pass) {
		p.SetVertices(0, positions.All())
		p.SetTexture("filter", white, client.Sampler{})
		p.SetFloats("smooth", 0.5)
		p.SetFloats("case.active", 0.5)
	})
}

func TestES300MayUseRowMajorAsANameAndAsALayout(t *testing.T) {
	c := connectSoftware(t)
	rows := check.Must(c.NewBuffer(client.Bytes([]float32{0, 0, 0, 0, 1, 0, 0, 0}), client.BufferOptions{}))
	defer rows.Release()
	drawsGreen(t, c, client.ProgramOptions{
		Vertex: "#version 300 es\n" + fullScreen,
		Fragment: "#version 300 es\n" + loop + `layout(std140, row_major) uniform precise { mat2 m; };
			uniform float row_major; out vec4 colour;
			void main() { colour = vec4(m[0] * row_major, 0.0, looped()); }`,
	}, client.PipelineOptions{}, func(p *client.Pass) {
		p.SetBuffer("precise", rows.All())
		p.SetFloats("row_major", 1)
	})
}

func TestAnESKernelKeepsItsNames(t *testing.T) {
	c := connectSoftware(t)
	k, err := c.NewKernel(client.KernelOptions{
		Source: "#version 310 es\n" + loop + "uniform int row_major; void main() { result[0] = row_major * int(looped()); }",
		Group:  [3]int{1}, Args: []client.KernelArg{{Name: "result", Type: client.TypeOf[int32](), Written: true}},
	})
	check.OK(t, err)
	defer k.Release()
	result := check.Must(client.NewArray[int32](c, client.Dims{1}, client.ArrayOptions{}))
	defer result.Release()
	check.OK(t, k.Run(client.RunOptions{Args: []client.AnyArray{result}, Ints: map[string][]int32{"row_major": {7}}}))
	check.Equal(t, "the result", check.Must(result.Values())[0], 7)
}

func TestErrorsInESHaveOnlyTheUsersNames(t *testing.T) {
	c := gpusrvtest.Connect(t)
	for _, body := range []string{
		"out vec4 colour; void main() { colour = vec4(looped() * precise); }",
		"uniform highp isampler2D precise; out vec4 colour; void main() { colour = vec4(texture(precise, vec2(looped()))); }",
	} {
		_, err := c.NewProgram(client.ProgramOptions{Vertex: "#version 300 es\n" + fullScreen, Fragment: "#version 300 es\n" + loop + body})
		check.Is(t, err, client.ErrShader)
		if text := err.Error(); !strings.Contains(text, "precise") || strings.Contains(text, "gpusrv_") || strings.Contains(text, "__") {
			t.Errorf("the error should name only the user's variable: %v", err)
		}
	}
}
