package glsl_test

import (
	"strings"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/server/internal/glsl"
)

func TestIndexAsCall(t *testing.T) {
	calls := strings.NewReplacer("<", "(-(-x_at(uint(", ">", "))))")
	for source, want := range map[string]string{
		"x[i] + x [j]":          "<i> + <j>",
		"y[x[x[y[0]]]]":         "y[<<y[0]>>]",
		"x[i +\n\tj].y":         "<i +\n\tj>.y",
		"x . length ( ) - 1":    "int(x_len) - 1",
		"xx[0] v.x[0] x_get(0)": "xx[0] v.x[0] x_get(0)",
		"#define AT(i) x[i]":    "#define AT(i) <i>",
		"x/* [ */[0] // x[1]":   "<0>  ",
		"] x[":                  "] <",
	} {
		check.Equal(t, source, check.Must(glsl.Clean(source)).IndexAsCall("x", "_at").String(), calls.Replace(want)+"\n")
	}
}
