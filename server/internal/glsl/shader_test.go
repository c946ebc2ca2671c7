package glsl_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/server/internal/glsl"
)

func newTarget() *glsl.Target {
	return glsl.NewTarget(gpu.Info{
		Extensions:      []string{"GL_ARB_gpu_shader5", "GL_ARB_bindless_texture"},
		ShaderConstants: map[string]int{"gl_MaxDrawBuffers": 8, "gl_MaxPatchVertices": 32},
		Compute:         protocol.Limits{SharedBytes: 32 << 10, Invocations: 1024},
	})
}

func rewrite(stage glsl.Stage, text string, opts glsl.Options) (string, error) {
	s, err := newTarget().Parse(glsl.Source{Stage: stage, Text: text})
	if err != nil {
		return "", err
	}
	return s.Rewrite(opts)
}

// has checks that the text for the driver contains some parts, whatever its spaces.
func has(t *testing.T, stage glsl.Stage, text string, parts ...string) {
	t.Helper()
	out, err := rewrite(stage, text, glsl.Options{})
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(out), ""), strings.ReplaceAll(part, " ", "")) {
			t.Errorf("%s\ngives no %q in:\n%s%v", text, part, out, err)
		}
	}
}

func TestIndicesAreClamped(t *testing.T) {
	const head = "uniform int i; uniform uint u; uniform float a[5], aa[2][3]; uniform mat3x2 m; uniform sampler2D s[4]; struct S { vec3 v[6]; };" +
		"uniform B { S s; } b[7]; float[9] f(int x); float[2] f(float x); const float table[] = { 1, 2, 3, }; const int n = 3;"
	for statement, want := range map[string]string{
		"a[i];":                                                "a[gpusrv_clamp((i), 4)]",
		"a[u];":                                                "a[gpusrv_clamp((u), 4u)]",
		"aa[i][u];":                                            "aa[gpusrv_clamp((i), 1)][gpusrv_clamp((u), 2u)]",
		"m[i][i];":                                             "((i), 2)][gpusrv_clamp((i), 1)]",
		"(m * m[0].xyx)[i];":                                   "((i), 1)]",
		"transpose(m)[0][i];":                                  "((i), 2)]",
		"textureSize(s[i], 0)[i];":                             "((i), 3)], 0)[gpusrv_clamp((i), 1)]",
		"b[i].s.v[i].zy[i];":                                   "((i), 6)].s.v[gpusrv_clamp((i), 5)].zy[gpusrv_clamp((i), 1)]",
		"f(1)[i] + f(1.0)[i] + f(u)[u];":                       "((i), 8)] + f(1.0)[gpusrv_clamp((i), 1)] + f(u)[gpusrv_clamp((u), 1u)]",
		"table[i];":                                            "((i), 2)]",
		"int[](1, 2)[i];":                                      "((i), 1)]",
		"gl_SampleMaskIn[i];":                                  "((i), 0)]",
		"float a[2] = { a[i], 0 }; a[i];":                      "((i), 4)], 0 }; a[gpusrv_clamp((i), 1)]",
		"{ vec2 a; } a[0, i];":                                 "((0, i), 4)]",
		"a[n + 1];":                                            "a[n + 1]",
		"a[int(sqrt(16.0))];":                                  "a[int((int(sqrt(16.0)))) * 0 + 4]",
		"bool c[gl_MaxDrawBuffers]; c[i];":                     "((i), 7)]",
		"a[u % 5u] + a[i & 3] + a[i % 5];":                     "a[u % 5u] + a[i & 3] + a[gpusrv_clamp((i % 5), 4)]",
		"int k = i & 1; a[k + n];":                             "a[k + n]",
		"int k = 1; a[k]; k--;":                                "a[gpusrv_clamp((k), 4)]",
		"for (int k = 0; k < 5; k++) a[k];":                    "a[k]",
		"for (int k = 0; k <= 5; k++) a[k];":                   "a[gpusrv_clamp(",
		"for (int k = 0; k < 5; k--) a[k];":                    "a[gpusrv_clamp(",
		"for (int k = 0; k < 5; k++) a[k++];":                  "a[gpusrv_clamp(",
		"for (int k = 0; k < 5; k++) a[k-1];":                  "a[gpusrv_clamp(",
		"for (int k = 0; a[k] < 5; k++);":                      "a[gpusrv_clamp(",
		"for (int k=0; k<5 || i>0; k++) a[k];":                 "a[gpusrv_clamp(",
		"switch (i) { case 0: int k = 1; case 1: a[k]; }":      "a[gpusrv_clamp(",
		"for (int k = 0; k < 5; k++) { a[k]; frexp(1.0, k); }": "a[gpusrv_clamp(",
	} {
		has(t, glsl.Fragment, head+"void main() { "+statement+" }", want)
	}
	const overloads = "int[2] f(float a, float b); int[3] f(uint a, int b); uniform int i; void main() { f(1, 1)[i]; }"
	has(t, glsl.Vertex, "#version 330\n"+overloads, "((i), 1)]")
	has(t, glsl.Vertex, "#version 400\n"+overloads, "((i), 2)]")
	has(t, glsl.Geometry, "layout(triangles) in; uniform int i; void main() { gl_in[i].gl_Position[i]; }", "((i), 2)].gl_Position[gpusrv_clamp((i), 3)]")
	has(t, glsl.TessControl, "layout(vertices = 4) out; in int a[]; out int b[]; void main() { b[gl_InvocationID] = b[a[gl_PrimitiveID]]; }",
		"b[gl_InvocationID] = b[gpusrv_clamp((a[gpusrv_clamp((gl_PrimitiveID), 31)]), 3)]")
	has(t, glsl.Compute, "layout(local_size_x = 8, local_size_y = 4) in; shared int t[4][4]; void main() { t[gl_LocalInvocationID.y][gl_LocalInvocationID.x]; }",
		"t[gl_LocalInvocationID.y][gpusrv_clamp(")
	has(t, glsl.Vertex, "#version 100\nuniform int i; void main() { gl_Position[i]; }", "[int(clamp(float((i)), 0.0, 3.0))]")
	has(t, glsl.Vertex, "uniform int i; buffer B { int n, v[]; } b[2]; void main() { b[1].v[i] = b[i].v[7]; }",
		"return uint(0 | b[1].v.length());", "return uint(0 | b[0].v.length() | b[1].v.length());", "v[gpusrv_clamp(uint((7)), gpusrv_length1())]")
}

func TestConstantsGiveSizes(t *testing.T) {
	const head = "struct S { int a[2]; vec2 v; }; const S s = S(int[](3, 4), vec2(5, 6)); const mat2 m = mat2(1, 2, 3, 4);"
	for expression, want := range map[string]int{
		"010 + 0x10 + 7 / 2 % 2":                           25,
		"s.a[1] * int(s.v.y) + s.a.length()":               26,
		"s == s && m != m * m ? 2 : 3":                     2,
		"0xffffffffu >> 30":                                3,
		"-(-8 >> 1) + ~-2":                                 5,
		"int((m * vec2(1, 1)).y + (vec2(1, 1) * m).y)":     13,
		"int(-determinant(m) * inverse(m)[0][1])":          2,
		"int(length(cross(vec3(2, 0, 0), vec3(0, 3, 0))))": 6,
		"int(mat3(m)[2][2] + mat2(7)[1][1])":               8,
		"clamp(9, 1, 4) + bitCount(7) + findMSB(9)":        10,
		"packHalf2x16(vec2(1, 0))":                         0x3c00,
		"int(unpackUnorm4x8(0xff00u).y)":                   1,
		"int(0xfffffffffffffffful % 10ul)":                 5,
	} {
		has(t, glsl.Vertex, head+"uniform int i; uniform int a["+expression+"]; void main() { a[i]; }", fmt.Sprintf("((i), %d)]", want-1))
	}
}

func TestUnsetVariablesStartAsZeros(t *testing.T) {
	has(t, glsl.Vertex, "out vec2 o; int g[2]; struct S { bool b; mat2 m; }; float f(out S s) { if (g[0] > 0) return 1.0; }"+
		"void main() { vec3 v, unused; float big[33]; S s; f(s); v[0] = big[0]; }",
		"vec3 v = vec3(0), unused;", "{ s.b = bool(0); s.m = mat2(0); if", "return float(0); }", "big[gpusrv_i0 + 15] = float(0); } big[32] = float(0);",
		"void main() { o = vec2(0); g[0] = int(0); g[1] = int(0); gpusrv_u_main(); }")
}

func TestInvalidShadersAreRefused(t *testing.T) {
	for text, words := range map[string]string{
		"void main() { vec3 v; v[3]; }":                          "the index 3 is out of range",
		"buffer B { int v[]; }; void main() { v[-1]; }":          "the index -1 is out of range",
		"uniform int i, a[]; void main() { a[i]; }":              "no size",
		"void main() { gl_Position[1.0]; }":                      "int or a uint",
		"void main() { gl_Unknown[0]; }":                         "gl_Unknown is not declared",
		"void main() { __intrinsic_atomic_add(1, 1); }":          "no function __intrinsic_atomic_add ",
		"uniform int n; int a[n];":                               "constant",
		"int a[0];":                                              "above 0",
		"void b(); void a() { b(); } void b() { a(); }":          "recursive",
		"int main() { return 1; }":                               "main must be void",
		"buffer B { int n; }; void main() { atomicOr(+n, 1); }":  "only a variable",
		"\n\nvoid main() {\n\n":                                  "line 3: syntax error",
		"int a = 1x;":                                            "not a number",
		"a\n\x00":                                                "line 2: there is a NUL",
		"\n\n/* a\n":                                             "line 3: a comment",
		"int $a;":                                                `"$" cannot`,
		"\n#version 431":                                         "line 2: GLSL has no version",
		"int a;\n#version 430":                                   "must come first",
		"#define A 1\n#define A 2":                               "already defined",
		"#define GL_A":                                           "reserved",
		"#undef __LINE__":                                        "reserved",
		"#define F(a, a)":                                        "twice",
		"#define F(a) a\nF(1, 2)":                                "takes only 1",
		"#define F(a) a\nF(1":                                    "never closed",
		"#define F(a) a##+\nF(x)":                                "not one token",
		"#if 1 / 0\n#endif":                                      "divides by zero",
		"#version 100\n#if A\n#endif":                            "not defined",
		"#if 1\n#else\n#elif 1\n#endif":                          "follows #else",
		"\n#ifdef A":                                             "line 2: #if has no #endif",
		"#line 40\n#error \x1b[2J":                               `line 40: #error "\x1b[2J"`,
		"#extension all : enable":                                "the extension all",
		"#version 300 es\nint a;\n#extension GL_A : enable":      "before any code",
		"\n/**/ # exten\\\nsion GL_ARB_bindless_texture:require": "line 2: the extension GL_ARB_bindless_texture is not allowed",
	} {
		if _, err := rewrite(glsl.Vertex, text, glsl.Options{}); !errors.Is(err, protocol.CodeShader) || !strings.Contains(err.Error(), words) {
			t.Errorf("%q: got %v, want %q", text, err, words)
		}
	}
}

func TestPreprocessing(t *testing.T) {
	for text, want := range map[string]string{
		"#define A B\n#define B 1 + A\nint A0, B0 = 2;":                                                            "int A0, B0 = 2;",
		"int x;\n#define x x + 1\n#define TWICE(a) a * a\nint y = TWICE(x);":                                       "y = x + 1 * x + 1;",
		"#define F(a, b) a ## b\n#define G F\nint G(x, 1), G(, y), F(z,);":                                         "int x1, y, z;",
		"#define F(a) a\nint F, b = F\n((1, 2));":                                                                  "int F, b = (1, 2);",
		"\ufeffint/*\n*/a\\\nb = __LINE__;\r\n#line 90 4\rint c = __LINE__ + __FILE__;":                            "ab = 3; #line 90 int c = 90 + 4;",
		"#version 150\n#line 20\nint a = __LINE__ + __VERSION__ + GL_core_profile;":                                "#line 20 int a = 21 + 150 + 1;",
		"#if 0\n#nonsense '\n#if 1\n#endif\n#elif !defined(A) && (2 << 1 == 4 || 1 / 0)\nint a;\n#else\n?\n#endif": "int a;",
		"#if GL_ARB_gpu_shader5 && !GL_ARB_bindless_texture && !GL_ARB_shader_ballot && !GL_ES\nint a;\n#endif":    "int a;",
		"#extension GL_ARB_bindless_texture : enable\n#pragma optionNV(x)\n#extension GL_ARB_gpu_shader5 : warn":   "core #extension GL_ARB_gpu_shader5 : warn #line",
		"int GL_ARB_bindless_texture, __a, gpusrv_b;":                                                              "int gpusrv_u_GL_ARB_bindless_texture, gpusrv_u___a, gpusrv_u_gpusrv_b;",
	} {
		has(t, glsl.Vertex, text, want)
	}
}

func TestCommentsAndSpacesDoNotChangeTheText(t *testing.T) {
	plain := check.Must(rewrite(glsl.Vertex, "int a;\nvoid main(){a++;}", glsl.Options{}))
	check.Equal(t, "the text", check.Must(rewrite(glsl.Vertex, "int  a; // one\nvoid main() { /* two */ a++; }\n// three\n", glsl.Options{})), plain)
}

func TestWhichBlocksAreWritten(t *testing.T) {
	const block = "readonly buffer B { uint n, list[]; }; void set(out uint v) {} void get(uint v) {}\n"
	for text, want := range map[string]bool{
		block: false,
		"#define KIND readonly buffer\nKIND B { uint n; } b[2];":                      false,
		block + "void main() { uint a[2]; set(a[n]); get(n); atomicOr(a[n], n); }":    false,
		block + "void main() { uint n; set(n); }":                                     false,
		block + "#if 0\nvoid main() { set(n); }\n#endif":                              false,
		"buffer B { uint n; };":                                                       true,
		"#define readonly\n" + block:                                                  true,
		block + "void main() { set(n); }":                                             true,
		block + "void atomicOr(float a, float b) {} void main() { atomicOr(n, 1u); }": true,
		block + "void main() { n++; }":                                                true,
		block + "void main() { atomicOr((list[0]), 1u); }":                            true,
		block + "void main() { uaddCarry(1u, 2u, n); }":                               true,
		"readonly buffer B { writeonly vec2 v; } b[2]; void main() { b[1].v.x = 1; }": true,
	} {
		s, err := newTarget().Parse(glsl.Source{Text: text})
		check.OK(t, err)
		check.Equal(t, "whether it writes B in "+text, glsl.Writable(s)("B[1]"), want)
	}
	reader, writer := check.Must(newTarget().Parse(glsl.Source{Text: block})), check.Must(newTarget().Parse(glsl.Source{Text: "buffer B { uint n; };"}))
	check.Equal(t, "whether the first of two stages writes B", glsl.Writable(writer, reader)("B"), true)
}

func TestMessagesHaveOneForm(t *testing.T) {
	got := glsl.Explain(glsl.Compute, &gpu.CompileError{Vertex: "0:12(5): error: a\n0(13) : error C1008: gpusrv_r_b\n\nERROR: 0:14: gpusrv_u_main\ngpusrv_u_gpusrv_u_c\n"})
	check.Mentions(t, got, protocol.CodeShader, "kernel, line 12: error: a\nkernel, line 13: error C1008: b\nkernel, line 14: main\nkernel: gpusrv_u_c")
}
