package glsl_test

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/server/internal/glsl"
)

func seeds() []string {
	return []string{
		"#version 330 core\r\n#extension GL_ARB_gpu_shader5 : enable\n#pragma debug(on)\nvoid main() { /* a\n b */ } // c\\\n d\n",
		"#define F(x, y) a[x] /\\\n* c *\\\n/ + x ## y\n#if defined F && 1 << 2 > 3\n#line 7\n#endif\nint a[3], i, ii; void main() { F(i, i); }",
		"layout(local_size_x = 4) in; struct S { int a[2]; mat2 m; }; shared S s[3], t; void main() { s[gl_LocalInvocationID.x].a[t.a[1]] = ivec3(gl_WorkGroupSize).x; }",
		"layout(std430) readonly buffer B { vec4 v[]; } b[2]; buffer C { int n, w[]; }; void main() { for (int i = 0; i < 2; i++) atomicAdd(w[n], int(b[i].v[n][i])); }",
		"#version 100\nprecision mediump float; varying vec2 smooth; void main() { float a[40]; int i; while (i < 3) { if (a[i++] > smooth[i]) discard; } gl_FragData[0] = vec4(1e2); }",
		"const mat2 m = mat2(1, 2.5, 3u, 4.lf); const int n[][2] = { { 1, 2 }, int[](3, 0x4) }; float a[int(inverse(m * m)[0].yx.x + dot(m[0], vec2(1))) + n[1][0] % 2 + int(1ul << 3)];",
		"const uint p = packHalf2x16(mix(vec2(1), refract(vec2(1), vec2(0), 2.), bvec2(true))) + bitfieldInsert(1u, 2u, 3, 4) + uint(transpose(outerProduct(vec2(1), vec3(2)))[1].z);",
		"layout(triangles) in; in V { vec2 p; } v[]; out float o[2]; int f(out int a[2], inout float b) { switch (a[0]) { case 1: return 2; default: break; } } void main() { int a[2]; do o[f(a, o[0])] = gl_in[a[1]].gl_PointSize; while (false); }",
		"subroutine vec2 T(int i); subroutine(T) vec2 f(int i) { return vec2(i); } subroutine uniform T u[2]; uniform sampler2D s; void main() { int i; precise i; texture(s, u[i](1))[i > 0 ? i : -i]; }",
	}
}

// checkRewrite checks that a text is refused clearly, or gives the same text each time, in which a preprocessor has
// nothing left to do and which is still GLSL.
func checkRewrite(t *testing.T, text string, choice uint8) {
	t.Helper()
	stage := glsl.Stage(choice % 6)
	opts := glsl.Options{FlipY: stage == glsl.Vertex, CheckLoops: choice >= 128}
	out, err := rewrite(stage, text, opts)
	if err != nil {
		if !errors.Is(err, protocol.CodeShader) && !errors.Is(err, protocol.CodeLimit) || strings.ContainsFunc(err.Error(), unicode.IsControl) {
			t.Fatalf("%q gives the error %q", text, err)
		}
		return
	}
	check.Equal(t, "the text, a second time", check.Must(rewrite(stage, text, opts)), out)
	for line := range strings.Lines(out) {
		word, _, _ := strings.Cut(line, " ")
		if slices.Contains([]string{"#version", "#extension", "#pragma", "#line"}, word) {
			continue
		}
		for _, hiding := range []string{"#", "//", "/*", "\\", "\r", "$", " GL_", " __"} {
			if strings.Contains(" "+line, hiding) {
				t.Fatalf("%q gives %q, which has %q", text, line, hiding)
			}
		}
	}
	if open, closed := strings.Count(out, "(")+strings.Count(out, "{"), strings.Count(out, ")")+strings.Count(out, "}"); open != closed {
		t.Fatalf("%q gives %q, whose brackets do not match", text, out)
	}
}

func FuzzShader(f *testing.F) {
	for _, seed := range seeds() {
		for stage := range uint8(6) {
			f.Add(seed, stage)
			f.Add(seed, 132+stage)
		}
	}
	f.Fuzz(checkRewrite)
}

// Exchanging whole tokens gets further into the parser than changing bytes does.
func TestShadersWithTokensExchanged(t *testing.T) {
	random, token := rand.New(rand.NewPCG(1, 2)), regexp.MustCompile(`\w+ ?|(?s).`)
	all := token.FindAllString(strings.Join(seeds(), ""), -1)
	for _, seed := range seeds() {
		original := token.FindAllString(seed, -1)
		for range 1500 {
			tokens := slices.Clone(original)
			for range 1 + random.IntN(2) {
				tokens[random.IntN(len(tokens))] = all[random.IntN(len(all))]
			}
			checkRewrite(t, strings.Join(tokens, ""), uint8(random.Uint32()))
		}
	}
}

// randomIndex returns an expression of the counter k and the uniform i, and a function that computes it.
func randomIndex(random *rand.Rand, depth int) (string, func(k, i int32) int32) {
	if depth == 0 {
		switch n := random.Int32N(12); n {
		case 9, 10:
			return "k", func(k, _ int32) int32 { return k }
		case 11:
			return "i", func(_, i int32) int32 { return i }
		default:
			return fmt.Sprint(n), func(_, _ int32) int32 { return n }
		}
	}
	left, a := randomIndex(random, random.IntN(depth))
	right, b := randomIndex(random, random.IntN(depth))
	operator := []string{"+", "-", "*", "/", "%", "&", "<<", ">>"}[random.IntN(8)]
	return "(" + left + operator + right + ")", func(k, i int32) int32 {
		x, y := a(k, i), b(k, i)
		if operator == "%" && (x < 0 || y <= 0) || operator == "/" && y == 0 || len(operator) == 2 && (y < 0 || y > 31) {
			return -1 // GLSL leaves it undefined
		}
		return map[string]int32{"+": x + y, "-": x - y, "*": x * y, "/": x / cmp.Or(y, 1), "%": x % cmp.Or(y, 1), "&": x & y, "<<": x << (y & 31), ">>": x >> (y & 31)}[operator]
	}
}

func TestAnIndexWithNoClampIsInRange(t *testing.T) {
	random, proved := rand.New(rand.NewPCG(3, 4)), 0
	for range 4000 {
		index, value := randomIndex(random, 3)
		first, end, length := random.Int32N(3), random.Int32N(9), 1+random.Int32N(20)
		text := fmt.Sprintf("uniform int i, a[%d]; void main() { for (int k = %d; k < %d; k++) a[k + %s]; }", length, first, end, index)
		if strings.Contains(check.Must(rewrite(glsl.Vertex, text, glsl.Options{})), "gpusrv_clamp") {
			continue
		}
		proved++
		for k := first; k < end; k++ {
			for _, i := range []int32{math.MinInt32, -1, 0, 7, math.MaxInt32} {
				if at := k + value(k, i); at < 0 || at >= length {
					t.Fatalf("%s\nhas no clamp, and the index is %d when k is %d and i is %d", text, at, k, i)
				}
			}
		}
	}
	check.Equal(t, "whether many are proved", proved > 400, true)
}

func BenchmarkTypicalShader(b *testing.B) {
	var text strings.Builder
	text.WriteString("#define SATURATE(x) clamp(x, 0.0, 1.0)\nstruct Light { vec3 place, colour; }; uniform Light lights[8]; uniform int count;\n")
	for i := 0; text.Len() < 5<<10; i++ {
		fmt.Fprintf(&text, `vec3 shade%d(vec3 place, vec3 normal) { // the sum over all lights
	vec3 sum = vec3(0.0);
	for (int i = 0; i < count; i++) sum += lights[i].colour * SATURATE(dot(normal, normalize(lights[i].place - place)));
	return pow(sum, vec3(1.0 / 2.2));
}
`, i)
	}
	target := newTarget()
	for b.Loop() {
		check.Must(check.Must(target.Parse(glsl.Source{Stage: glsl.Fragment, Text: text.String()})).Rewrite(glsl.Options{CheckLoops: true}))
	}
}
