package glsl_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/glsl"
)

// doubling returns n lines, each of which has its own number and twice the one before.
func doubling(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format+"\n", i+1, i)
	}
	return text.String()
}

func nested(open, inside, closing string, n int) string {
	return strings.Repeat(open, n) + inside + strings.Repeat(closing, n)
}

func TestLimitsOnAShader(t *testing.T) {
	const macros, functions = "#define M%d M%[2]d M%[2]d", "void f%d() { f%[2]d(); f%[2]d(); }"
	for name, limit := range map[string]struct {
		allowed    int64
		fits, over int
		text       func(n int) string
	}{
		"tokens": {wire.MaxShaderTokens, wire.MaxShaderTokens, wire.MaxShaderTokens + 1, func(n int) string { return strings.Repeat(";", n) }},
		"long tokens": {wire.MaxExpandedShader, 7, 9, func(n int) string {
			return fmt.Sprintf("#define M0 %s.0;\n%svoid main() { M%d }", strings.Repeat("1", 1<<15), doubling(macros, n), n)
		}},
		"zeroing": {wire.MaxExpandedShader, 10, 25, func(n int) string {
			return fmt.Sprintf("struct S0 { int a; }; %svoid main() { S%d s; s; }", doubling("struct S%d { S%d a, b; };", n), n)
		}},
		"empty macros": {wire.MaxShaderSteps, 16, 60, func(n int) string { return fmt.Sprintf("#define M0\n%sM%d", doubling(macros, n), n) }},
		"overloads":    {wire.MaxShaderSteps, 1000, 10000, func(n int) string { return doubling("void f(int[%d]); // %d", n) }},
		"macro arguments": {wire.MaxShaderNesting, 1024, 1025, func(n int) string {
			return fmt.Sprintf("#define F(a) a\n#define M0\n%sM%d", doubling("#define M%d F(M%d)", n), n)
		}},
		"conditions":  {wire.MaxShaderNesting, 1023, 200000, func(n int) string { return "#if " + nested("(", "1", ")", n) + "\n#endif" }},
		"parentheses": {wire.MaxShaderNesting, 1023, 200000, func(n int) string { return "int a = " + nested("(", "1", ")", n) + ";" }},
		"signs":       {wire.MaxShaderNesting, 1023, 200000, func(n int) string { return "int a = " + nested("- ", "1;", "", n) }},
		"statements":  {wire.MaxShaderNesting, 1024, 200000, func(n int) string { return "void main() {" + nested("{", "", "}", n) + "}" }},
		"dimensions":  {wire.MaxShaderNesting, 1024, 100000, func(n int) string { return "uniform int a" + strings.Repeat("[1]", n) + ";" }},
		"calls": {wire.MaxInlinedTokens, 15, 22, func(n int) string {
			return fmt.Sprintf("void f0() {} %svoid main() { f%d(); }", doubling(functions, n), n)
		}},
		"a local array": {wire.MaxPrivateBytes, wire.MaxPrivateBytes / 4, wire.MaxPrivateBytes/4 + 1, func(n int) string {
			return fmt.Sprintf("void main() { float a[%d]; a[gl_LocalInvocationIndex]++; }", n)
		}},
		"arrays in calls": {wire.MaxPrivateBytes, 7, 8, func(n int) string {
			return fmt.Sprintf("void f0() { float a[1024]; a[gl_LocalInvocationIndex]++; } %svoid main() { f%d(); }", doubling(functions, n), n)
		}},
		"a work group's arrays": {wire.MaxGroupPrivateBytes, 8192, 8193, func(n int) string {
			return fmt.Sprintf("layout(local_size_x = 1024) in; void main() { float a[%d]; barrier(); a[gl_LocalInvocationIndex]++; }", n)
		}},
		"a type": {wire.MaxBufferBytes, 1 << 28, 1 << 30, func(n int) string { return fmt.Sprintf("buffer B { float a[%d]; };", n) }},
	} {
		t.Run(name, func(t *testing.T) {
			check.OK(t, check.ErrorOf(rewrite(glsl.Compute, limit.text(limit.fits), glsl.Options{})))
			_, err := rewrite(glsl.Compute, limit.text(limit.over), glsl.Options{})
			check.Mentions(t, err, protocol.CodeLimit, "kernel, ", fmt.Sprintf(" %d allowed", limit.allowed))
		})
	}
}

func TestLongChainsAreNoNesting(t *testing.T) {
	for _, body := range []string{
		"x = x" + strings.Repeat("+x", 200000) + ";",
		strings.Repeat("if (x > 0.0) x--; else ", 10000) + ";",
		strings.Repeat("x = sin(x);", 500),
	} {
		check.OK(t, check.ErrorOf(rewrite(glsl.Fragment, "float x; void main() { "+body+" }", glsl.Options{})))
	}
}

func TestMemoryIsReservedBeforeItIsTaken(t *testing.T) {
	doubling := "#define A0 v += 1.0;\n"
	for i := range 16 {
		doubling += fmt.Sprintf("#define A%d A%d A%[2]d\n", i+1, i)
	}
	for name, text := range map[string]string{
		"macros":    doubling + "out float v; void main() { A16 }",
		"long text": "out float v; uniform float a[4]; uniform int i; void main() {" + strings.Repeat("v+=a[i];", 40_000) + "}",
	} {
		var reserved int64
		reserving := glsl.NewTarget(gpu.Info{}).Reserving(func(bytes int64) error {
			reserved += bytes
			return wire.CheckLimit("memory", reserved, 4<<20)
		})
		check.Allocates(t, 4<<20, func() {
			_, err := reserving.Parse(glsl.Source{Stage: glsl.Fragment, Text: text})
			check.Mentions(t, err, protocol.CodeLimit, "memory")
		})
		if t.Failed() {
			t.Fatal("with", name)
		}
	}
}

func TestPrivateArraysMustFitASmallStack(t *testing.T) {
	_, err := glsl.NewTarget(gpu.Info{StackBytes: 2 << 20}).Parse(glsl.Source{
		Stage: glsl.Fragment, Text: "out float v; uniform int i; void main() { float a[100000]; a[i] = 1.0; v = a[i / 2]; }",
	})
	check.Mentions(t, err, protocol.CodeLimit, "ulimit -s")
}
