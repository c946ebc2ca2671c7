package glsl_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/server/internal/glsl"
)

func clean(t *testing.T, text string) glsl.Source {
	t.Helper()
	source, err := glsl.Clean(text)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func TestCleanKeepsLines(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeffa\r\nb\rc":           "a\nb\nc",
		"a // é /*\nb":              "a  \nb",
		"a/*\n//*/b":                "a \nb",
		"a/*/b*/c":                  "a c",
		"a\\\nb\nc":                 "ab\n\nc",
		"// a \\\nb\nc":             " \n\nc",
		"a/\\\n* b *\\\n/c\nd":      "a c\n\n\nd",
		" #define A /*\n*/ 1\nb":    " #define A   1\n\nb",
		"#pragma optionNV(fast)\na": "\na",
	} {
		if got := clean(t, text).String(); got != want+"\n" {
			t.Errorf("%q: got %q, want %q", text, got, want+"\n")
		}
	}
}

func TestCleanRefuses(t *testing.T) {
	for text, words := range map[string]string{
		"a\n\x00":               "line 2: there is a NUL",
		"a\\\nb\\ \nc":          "line 2: a backslash",
		"\n\n/* a\n":            "line 3: a comment",
		"#extension all : warn": "line 1: the extension all",
		"\n/**/ # exten\\\nsion GL_NV_gpu_shader5:enable": "line 2: the extension GL_NV_gpu_shader5",
	} {
		if _, err := glsl.Clean(text); !errors.Is(err, protocol.CodeShader) || !strings.Contains(err.Error(), words) {
			t.Errorf("%q: got %v, want %q", text, err, words)
		}
	}
}

func TestAssemblePutsTheHeadAfterTheVersion(t *testing.T) {
	for text, want := range map[string]string{
		"a":                    "#version 430 core\nHEAD\n#line 1\na\n",
		"\n#version 300 es\na": "#version 300 es\nHEAD\n#line 1\n\n\na\n",
		"#version 150\na":      "#version 150\nHEAD\n#line 0\n\na\n",
	} {
		if got := clean(t, text).Assemble("HEAD"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAssembleVertexAddsNoLineOfItsOwn(t *testing.T) {
	if got := clean(t, "\nvoid main() {\n\n").AssembleVertex(""); !strings.Contains(got, "#undef main\n#line 2\n") {
		t.Errorf("got %q", got)
	}
}

func TestMessagesHaveOneForm(t *testing.T) {
	got := glsl.Explain("stage", &gpu.CompileError{Vertex: "0:12(5): error: a\n0(13) : error C1008: b\n\nERROR: 0:14: gpusrv_main\nno place\n"})
	const want = "stage, line 12: error: a\nstage, line 13: error C1008: b\nstage, line 14: main\nstage: no place"
	if !errors.Is(got, protocol.CodeShader) || !strings.HasSuffix(got.Error(), want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
