package glsl_test

import (
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/server/internal/glsl"
)

func TestSharedAsBlocks(t *testing.T) {
	for source, want := range map[string]string{
		"shared float a[N], b;":             "@0 { float a[N], b; };",
		"shared int a; int b; shared T c;":  "@0 { int a; }; int b; @1 { T c; };",
		"shared\nvec4 a[\n#if A\n2\n];":     "@0 {\nvec4 a[\n#if A\n2\n]; };",
		"layout(shared, binding = 0) x;":    "",
		"layout(row_major, shared ) x;":     "",
		"int shared_sum, unshared;":         "",
		"// shared int a;":                  "",
		"#define S shared int a;":           "",
		strings.Repeat("shared int a;", 65): "",
	} {
		got, found := check.Must(glsl.Clean(source)).SharedAsBlocks()
		check.Equal(t, "whether any is found in "+source, found, want != "")
		if found {
			check.Equal(t, source, got.String(), strings.ReplaceAll(want, "@", "layout(std430) buffer "+glsl.SharedPrefix)+"\n")
		}
	}
}
