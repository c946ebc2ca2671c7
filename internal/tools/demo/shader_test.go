package demo

import (
	"errors"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/gpusrvtest"
)

func shaderOf(t *testing.T, c *client.Conn, source string) (*Shader, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a.frag")
	must(t, os.WriteFile(path, []byte(source), 0o600))
	return NewShader(c, path)
}

func TestShaderDialects(t *testing.T) {
	top, bottom := image.Rect(0, 0, 400, 300), image.Rect(0, 300, 400, 600)
	for source, want := range map[string]image.Rectangle{
		"#version 330 core\nuniform vec2 resolution, mouse; uniform float time; out vec4 c;\n" +
			"void main() { c = vec4(all(lessThan(gl_FragCoord.xy, resolution / 2.0 + mouse)), time, 0, 0); }": top,
		"\ufeff#version 450\r\nin vec2 uv; out vec4 c; // mainImage\r\nvoid main() { c = vec4(uv.x < 0.5 && uv.y < 0.5, 0, 0, 1); }": top,
		"#extension GL_OES_standard_derivatives : enable\nprecision mediump float; uniform highp vec3 resolution; /* uniform vec2 time; */\n" +
			"void main() { float time = 0.0; gl_FragColor = vec4(all(lessThan(gl_FragCoord.xy, resolution.xy / 2.0)), time, 0, 1); }": top,
		"void mainImage(out vec4 c, in vec2 p) { c = vec4(all(lessThan(p, iResolution.xy / 2.0 + iMouse.xy)), iTime, iFrame, 0); } // end":              bottom,
		"#version 300 es\nuniform vec3 iResolution;\nvoid mainImage(out vec4 c, vec2 p) { c = vec4(all(lessThan(p, iResolution.xy / 2.0)), 0, 0, 1); }": bottom,
	} {
		c := gpusrvtest.Connect(t)
		shader, err := shaderOf(t, c, source)
		must(t, err)
		if got := extent(firstFrame(t, c, shader), color.RGBA{R: 255, A: 255}); got != want {
			t.Errorf("%q: %v is red, want %v", source, got, want)
		}
	}
}

func TestShaderFollowsThePointer(t *testing.T) {
	c := gpusrvtest.Connect(t)
	shader, err := shaderOf(t, c, "void mainImage(out vec4 c, vec2 p) { c = vec4(all(lessThan(p, iMouse.xy)) && iMouse.z == 10.0, 0, 0, 1); }")
	must(t, err)
	shader.Handle(nil, client.ButtonEvent{Pos: client.Pt(10, 10), Button: client.ButtonLeft, Down: true})
	shader.Handle(nil, client.MoveEvent{Pos: client.Pt(100, 200)})
	if got, want := extent(firstFrame(t, c, shader), color.RGBA{R: 255, A: 255}), image.Rect(0, 200, 100, 600); got != want {
		t.Errorf("%v is red, want %v", got, want)
	}
}

func TestShaderErrorsKeepTheirLines(t *testing.T) {
	for _, source := range []string{
		"#version 330\n/* two\nlines */ out vec4 c;\nvoid main() {\n c = missing;\n}",
		"// a comment\n#extension GL_ARB_gpu_shader5 : enable\n\nvoid mainImage(out vec4 c, vec2 p) {\n c = missing;\n}",
	} {
		_, err := shaderOf(t, gpusrvtest.Connect(t), source)
		if !errors.Is(err, client.ErrShader) || !regexp.MustCompile(`(?s)a\.frag.*[:( ]5[:()][^\n]*missing`).MatchString(err.Error()) {
			t.Errorf("got %v, want the file, and line 5", err)
		}
	}
}
