package glsl_test

import (
	"testing"

	"github.com/gpusrv/gpusrv/internal/check"
	"github.com/gpusrv/gpusrv/internal/glsl"
)

func TestCalling(t *testing.T) {
	for source, want := range map[string]string{
		"x[i] + x [j]":          "x_at(uint(i)) + x_at(uint(j))",
		"y[x[x[y[0]]]]":         "y[x_at(uint(x_at(uint(y[0]))))]",
		"x[i +\n\tj].y":         "x_at(uint(i +\n\tj)).y",
		"x . length ( ) - 1":    "int(x_len) - 1",
		"xx[0] v.x[0] x_get(0)": "xx[0] v.x[0] x_get(0)",
		"#define AT(i) x[i]":    "#define AT(i) x_at(uint(i))",
		"x/* [ */[0] // x[1]":   "x_at(uint(0))  ",
		"] x[":                  "] x_at(uint(",
	} {
		check.Equal(t, source, check.Must(glsl.Clean(source)).Calling("x", "_at").String(), want+"\n")
	}
}
