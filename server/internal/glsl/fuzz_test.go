package glsl_test

import (
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/server/internal/glsl"
)

// A cleaned source hides nothing: a compiler finds no comment or continuation in it, so
// cleaning it again changes nothing. What rewrites it keeps its lines' numbers.
func FuzzSource(f *testing.F) {
	for _, seed := range []string{
		"#version 330 core\r\n#extension GL_ARB_gpu_shader5 : enable\nvoid main() { /* a\n b */ } // c\\\n d\n",
		"#define F(x) a[x] /\\\n* c *\\\n/ ## b\n#pragma optionNV(x)\n",
		"shared float s[64], t;\nvoid main() { s[0] = a[a[1]] + float(a.length()); }",
		"layout(std430) readonly buffer B { vec4 v[]; } b[2];\nbuffer C { int n; };",
		"\ufeff#extension GL_NV_shader_buffer_load : enable\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := glsl.Clean(text)
		if err != nil {
			check.Is(t, err, protocol.CodeShader)
			return
		}
		clean := s.String()
		for _, hiding := range []string{"//", "/*", "\\", "\r", "\x00"} {
			check.Equal(t, "it has "+hiding, strings.Contains(clean, hiding), false)
		}
		again, err := glsl.Clean(strings.TrimSuffix(clean, "\n"))
		check.OK(t, err)
		check.Equal(t, "cleaned again", again.String(), clean)

		unshared, _ := s.SharedAsBlocks()
		for _, rewritten := range []glsl.Source{s.IndexAsCall("a", "_at"), unshared} {
			check.Equal(t, "lines", strings.Count(rewritten.String(), "\n"), strings.Count(clean, "\n"))
		}
		glsl.Writable(s)("B")
		for _, whole := range []string{s.Assemble(""), s.AssembleVertex(""), s.AssembleKernel(""), s.ForDesktop().WithLoopCheck(glsl.Source{}).Assemble("")} {
			_, err := glsl.Clean(whole)
			check.OK(t, err)
		}
	})
}
