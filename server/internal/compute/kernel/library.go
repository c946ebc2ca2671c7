package kernel

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

var (
	//go:embed integer.glsl
	integerSource string
	//go:embed single.glsl
	singleSource string
	//go:embed double.glsl
	doubleSource string
	//go:embed real.glsl
	realSource string
	//go:embed subnormal.glsl
	subnormalSource string
	//go:embed functions.glsl
	functionsSource string
	//go:embed complex.glsl
	complexSource string
)

// library says which GLSL functions a kernel needs. The rest are left out, since even unused functions take time to
// compile.
type library struct {
	doubles, complexes bool
	functions          bool // the transcendental ones
	software           bool // the device keeps subnormal numbers, divides and takes square roots as IEEE 754 says
}

// include adds the arithmetic of an element type.
func (l *library) include(e protocol.Elem) {
	l.complexes = l.complexes || wire.IsComplex(e)
	l.doubles = l.doubles || l.complexes || e == protocol.ElemFloat64
}

func (l library) source() string {
	generic := realSource
	if l.functions {
		generic += functionsSource
	}
	text := define("FUNCTIONS", l.functions) + define("SOFTWARE", l.software) + integerSource + singleSource + generic + subnormalSource
	if l.doubles {
		text += undefine(singleSource) + doubleSource + generic
	}
	if l.complexes {
		text += complexSource
	}
	return text
}

func define(name string, on bool) string {
	if on {
		return "#define " + name + " 1\n"
	}
	return "#define " + name + " 0\n"
}

// undefine returns the lines that remove the macros of some source.
func undefine(source string) string {
	var w strings.Builder
	for line := range strings.Lines(source) {
		if strings.HasPrefix(line, "#define ") {
			fmt.Fprintf(&w, "#undef %s\n", strings.Fields(line)[1])
		}
	}
	return w.String()
}
