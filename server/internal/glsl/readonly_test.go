package glsl_test

import (
	"testing"

	"github.com/gpusrv/gpusrv/server/internal/glsl"
)

const (
	block  = "readonly buffer B { uint n; uint list[]; };\n"
	setter = "void set(out uint v) { v = 1u; }\n"
)

func TestBlocksThatAreOnlyRead(t *testing.T) {
	for _, text := range []string{
		block,
		"layout(std430, binding = 1) readonly restrict buffer B\n{ uint n; } b[2];",
		"readonly layout(std430)\nbuffer\nB { uint n; };",
		"buffer readonly B { uint n; };",
		"layout(std430) buffer;\nbuffer Other { uint m; };\n" + block,
		"#define N 4\nlayout(binding = N) readonly buffer B { uint n[N]; };",
		"#define TWICE(x) (2 * (x))\n#ifdef A\n" + block + "#endif\nout vec4 colour; void main() { colour = vec4(TWICE(n)); }",
		block + "void main() { atomicAdd(counts[list[n]], n); }",
		block + setter + "void main() { uint local; set(local); set(locals[n]); f(n, uint(1)); }",
	} {
		if writable := glsl.Writable(clean(t, text)); writable("B") || writable("B[1]") || !writable("Other") {
			t.Errorf("B is not the only block that is read-only in:\n%s", text)
		}
	}
}

func TestBlocksThatMayBeWritten(t *testing.T) {
	for _, text := range []string{
		"buffer B { readonly uint n; uint m; };",
		"/* readonly */ buffer B { uint n; };",
		"readonly buffer A { uint m; }; buffer B { uint n; };",
		"#define readonly\n" + block,
		"#if 0\nreadonly\n#endif\nbuffer B { uint n; };",
		"#define DROP(x)\nDROP(readonly) buffer B { uint n; };",
		"#if 0\n" + block + "#else\nbuffer B { uint n; };\n#endif",
		"#if 0\n" + block + "#endif\n#define C B\nbuffer C { uint n; };",
		"#if 0\n" + block + "#endif\n#define KIND buffer\nKIND B { uint n; };",
		"#if 0\n" + block + "#endif\n#define JOIN(a, b) a##b\nJOIN(buf, fer) B { uint n; };",

		"readonly buffer B { writeonly uint n; };",
		"#version 310 es\n#define rOW_MAJOR n\n" + block + "void main() { for (;;) atomicAdd(row_major, 1u); }",
		"#define HASH #\nHASH pragma readonly\nbuffer B { uint n; };",
		"\x1a readonly buffer B { uint n; };",
		block + "void gpusrv_main(out uint v) { v = 1u; } void main() { main(n); }",

		block + "void main() { atomicAdd(n, 1u); }",
		block + "void main() { atomicOr((list[0]), 1u); }",
		block + "void main() { uaddCarry(1u, 2u, n); }",
		block + setter + "void main() { set(n); }",
		block + "void atomicSet(uint a, inout uint v) { v = a; } void main() { atomicSet(1u, n); }",
		block + "void main() { f(list[atomicAdd(n, 1u)]); }",
		"readonly buffer B { uint n; } b; void main() { atomicAdd(b.n, 1u); }",
		"#define MEMBERS uint n;\nreadonly buffer B { MEMBERS }; void main() { atomicAdd(n, 1u); }",
		"#define NOTHING\nreadonly buffer B { uint n NOTHING; }; void main() { atomicAdd(n, 1u); }",
		"#define ALIAS n\n" + block + "void main() { atomicAdd(ALIAS, 1u); }",
		"#define BUMP(x) atomicAdd(x, 1u)\n" + block + "void main() { BUMP(n); }",
		"#define CALL(f, x) f(x)\n" + block + setter + "void main() { CALL(set, n); }",
		"#define OUT out\n" + block + "void set(OUT uint v) { v = 1u; } void main() { set(n); }",
		"#define SAME(x) x\n" + block + "void set(SAME(out) uint v) { v = 1u; } void main() { set(n); }",
		"#define OPEN (\n#define SHUT )\n" + block + "void set OPEN out uint v SHUT { v = 1u; } void main() { set(n); }",
		block + "void main() { atomicAdd(\n#if 0\nm,\n#endif\nn, 1u); }",
	} {
		if !glsl.Writable(clean(t, text))("B") {
			t.Errorf("B counts as read-only in:\n%s", text)
		}
	}
	if !glsl.Writable(clean(t, block), clean(t, "buffer B { uint n; };"))("B") {
		t.Error("B counts as read-only although the second stage may write it")
	}
}

func FuzzAnyText(f *testing.F) {
	for _, text := range []string{block + setter, "buffer", "buffer B {", "( ] ) out", "#define\n#", "atomicAdd", "#define A )\n/*", "struct S { S s[2]; }; shared S a[2], b;"} {
		f.Add(text)
	}
	f.Fuzz(func(_ *testing.T, text string) {
		if source, err := glsl.Clean(text); err == nil {
			source.AssembleVertex("")
			glsl.Writable(source)("B")
			_, _, _ = source.ZeroShared(glsl.Source{})
		}
	})
}
