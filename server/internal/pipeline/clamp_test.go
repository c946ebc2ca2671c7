package pipeline_test

import (
	"fmt"
	"image/color"
	"math"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// Each condition holds if the indices low and high are clamped, or if what is unset is zero.
func TestIndicesStayInsideTheirArrays(t *testing.T) {
	c := gpusrvtest.Connect(t)
	const vertex = "out float passed[2]; void main() { passed[0] = 1.0; passed[1] = 2.0;" +
		"gl_Position = vec4(vec2(gl_VertexID % 2, gl_VertexID / 2) * 4.0 - 1.0, 0.0, 1.0); }"
	for name, test := range map[string]struct{ declarations, statements, condition string }{
		"local":            {"", "int a[3] = int[](1, 2, 3); a[high] = 7;", "a[low] == 1 && a[2] == 7 && a[uint(low)] == 7"},
		"global":           {"int a[2][40];", "a[high][high] = 7;", "a[1][39] == 7 && a[low][high] == 0"},
		"out argument":     {"void set(out int v) { v = 7; } int last(int a[2]) { return a[high]; }", "int a[2]; set(a[high]);", "last(a) == 7 && a[0] == 0"},
		"vector, matrix":   {"", "mat2 m = mat2(1, 2, 3, 4); m[high][low] = 7.0;", "m[1] == vec2(7, 4) && m[low][high] == 2.0"},
		"uniform":          {"uniform int a[3] = int[](1, 2, 3);", "", "a[low] == 1 && a[high] == 3"},
		"input":            {"in float passed[2];", "", "abs(passed[low] - 1.0) + abs(passed[high] - 2.0) < 0.01"},
		"built-in":         {"", "", "gl_FragCoord[high] == gl_FragCoord.w"},
		"side effects":     {"int calls; int[2] pair() { calls++; return int[](1, 2); }", "int i = high; int got = pair()[i--];", "got == 2 && calls == 1 && i == high - 1"},
		"hidden functions": {"int clamp(int a, int b, int c) { return a; }", "int min = 1, a[2] = int[](1, 2);", "a[high] == 2 && a[uint(high)] == 2 && clamp(min, 5, 5) == 1"},
		"reserved names":   {"int gpusrv_clamp(int a, int b) { return a; }", "int GL_a[2] = int[](1, 2);", "GL_a[gpusrv_clamp(high, 0)] == 2"},
	} {
		t.Run(name, func(t *testing.T) {
			fragment := fmt.Sprintf("uniform int low, high; out vec4 colour; %s void main() { %s colour.ga = vec2(%s); }", test.declarations, test.statements, test.condition)
			drawsGreen(t, c, client.ProgramOptions{Vertex: vertex, Fragment: fragment}, client.PipelineOptions{}, setIndices)
		})
	}
}

func setIndices(p *client.Pass) {
	p.SetInts("low", math.MinInt32)
	p.SetInts("high", 1<<30)
}

func TestIndicesOfBlocksAndSamplersAreClamped(t *testing.T) {
	c := gpusrvtest.Connect(t)
	first, second := check.BufferOf[uint32](t, c, 1, 2, 3, 4), check.BufferOf[uint32](t, c, 5, 6, 7, 8)
	black, white := check.Texture(c, check.Filled(1, 1, color.Black)), check.Texture(c, check.Filled(1, 1, color.White))
	defer black.Release()
	defer white.Release()
	drawsGreen(t, c, client.ProgramOptions{Vertex: fullScreen, Fragment: `uniform int low, high; out vec4 colour;
		layout(std140) uniform U { ivec2 v; int after; } u[2]; layout(std430) readonly buffer S { int a[2], rest[]; } s[2]; uniform sampler2D pictures[2];
		void main() {
			colour.ga = vec2(u[high].v[high] == 6 && u[low].v[low] == 1 && s[high].a[high] == 6 && s[high].rest[1] == 8 && s[low].rest[high] == 0 &&
				texture(pictures[high], vec2(0.5)).r == 1.0 && texture(pictures[low], vec2(0.5)).r == 0.0);
		}`}, client.PipelineOptions{}, func(p *client.Pass) {
		setIndices(p)
		for _, block := range []string{"U", "S"} {
			p.SetBuffer(block+"[0]", first.All())
			p.SetBuffer(block+"[1]", second.All())
		}
		p.SetTexture("pictures[0]", black, client.Sampler{})
		p.SetTexture("pictures[1]", white, client.Sampler{})
	})
}

func TestIndicesAreClampedInOldVersions(t *testing.T) {
	c := gpusrvtest.Connect(t)
	places := check.BufferOf[float32](t, c, -1, -1, 3, -1, -1, 3)
	for _, test := range [][2]string{{"100", ""}, {"100", "float clamp = 1.0;"}, {"100", "for (int i = 0; i < low; i++) discard;"}, {"110", ""}, {"120", ""}} {
		head := "#version " + test[0] + "\n#ifdef GL_ES\nprecision highp float; precision highp int;\n#endif\n"
		drawsGreen(t, c, client.ProgramOptions{
			Vertex: head + "attribute vec2 place; void main() { gl_Position = vec4(place, 0.0, 1.0); }",
			Fragment: head + "uniform int low, high; void main() { " + test[1] +
				"float a[40]; a[high] = 0.75; a[low] = 0.25; gl_FragColor.ga = vec2(a[0] + a[20] + a[39]); }",
		}, check.PlaceInput, func(p *client.Pass) {
			setIndices(p)
			p.SetVertices(0, places.All())
		})
	}
}
