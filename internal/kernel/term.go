package kernel

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/gpusrv/gpusrv/internal/wire"
	"github.com/gpusrv/gpusrv/protocol"
)

var (
	//go:embed number.glsl
	numberSource string
	//go:embed double.glsl
	doubleSource string
	//go:embed real.glsl
	realSource string
	//go:embed complex.glsl
	complexSource string
)

// library returns the functions that terms are made of.
func library(complexes, doubles bool) string {
	generic := realSource
	if complexes {
		generic += complexSource
	}
	const undefine = "#undef R\n#undef C\n#undef TURN\n"
	text := numberSource + "#define R float\n#define C vec2\n#define TURN 6.2831853\n" + generic + undefine
	if doubles {
		text += doubleSource + "#define R double\n#define C dvec2\n#define TURN 6.283185307179586lf\n" + generic + undefine
	}
	return text
}

// part is the type of each of a complex type's two, or else e.
func part(e protocol.Elem) protocol.Elem {
	if wire.IsComplex(e) {
		return e - protocol.ElemComplex64
	}
	return e
}

// forms returns how an operation is written for integers, reals and complex numbers, or ""
// where it has no meaning. T is the type, and A, B and C are the operands.
func forms(op wire.TermOp) [3]string {
	same := func(form string) [3]string { return [3]string{form, form, form} }
	return map[wire.TermOp][3]string{
		wire.TermNeg:     same("-A"),
		wire.TermAbs:     {"(A < T(0) ? -A : A)", "abs(A)", "T(modulus(A), 0)"},
		wire.TermFloor:   {"A", "floor(A)", ""},
		wire.TermConj:    {"A", "A", "T(A.x, -A.y)"},
		wire.TermImag:    {"T(0)", "T(0)", "T(A.y, 0)"},
		wire.TermSqrt:    {"", "sqrt_(A)", "sqrt_(A)"},
		wire.TermExp:     {"", "exp_(A)", "exp_(A)"},
		wire.TermLog:     {"", "log_(A)", "log_(A)"},
		wire.TermSin:     {"", "circle(A).y", "sin_(A)"},
		wire.TermCos:     {"", "circle(A).x", "cos_(A)"},
		wire.TermTanh:    {"", "tanh_(A)", "tanh_(A)"},
		wire.TermAdd:     same("A + B"),
		wire.TermSub:     same("A - B"),
		wire.TermMul:     {"A * B", "A * B", "product(A, B)"},
		wire.TermDiv:     {"quotient(A, B)", "A / B", "quotient(A, B)"},
		wire.TermRem:     {"A - B * quotient(A, B)", "rem_(A, B)", ""},
		wire.TermPow:     {"", "pow_(A, B)", "pow_(A, B)"},
		wire.TermMin:     {"min(A, B)", "least(A, B)", ""},
		wire.TermMax:     {"max(A, B)", "most(A, B)", ""},
		wire.TermLess:    {"T(A < B)", "T(A < B)", ""},
		wire.TermEqual:   {"T(A == B)", "T(A == B)", "T(A == B, 0)"},
		wire.TermComplex: {"", "", "T(A.x, B.x)"},
		wire.TermSelect:  same("(A != T(0) ? B : C)"),
	}[op]
}

// apply writes an operation on named operands, or returns "" if the type has none such.
func apply(op wire.TermOp, e protocol.Elem, operands ...string) string {
	form := forms(op)[1]
	if wire.IsInteger(e) {
		form = forms(op)[0]
	} else if wire.IsComplex(e) {
		form = forms(op)[2]
	}
	if form == "" {
		return ""
	}
	pairs := []string{"T", scalar(e)}
	for i, name := range operands {
		pairs = append(pairs, string(rune('A'+i)), name)
	}
	return wrapped(e, "("+strings.NewReplacer(pairs...).Replace(form)+")")
}

func wrapped(e protocol.Elem, value string) string {
	if e == protocol.ElemUint8 {
		return "(" + value + " & 255u)"
	}
	return value
}

// convert writes a conversion. A complex number gives its real part to a real one.
func convert(from, to protocol.Elem, value string) string {
	switch {
	case wire.IsComplex(from) && !wire.IsComplex(to):
		return convert(part(from), to, value+".x")
	case wire.IsComplex(to) && !wire.IsComplex(from):
		return fmt.Sprintf("%s(%s, 0)", scalar(to), value)
	case wire.IsInteger(from) || !wire.IsInteger(to):
		return wrapped(to, scalar(to)+"("+value+")")
	case to == protocol.ElemInt32:
		return "toInt(" + value + ")"
	case to == protocol.ElemUint8:
		return "min(toUint(" + value + "), 255u)"
	}
	return "toUint(" + value + ")"
}

// generate writes a term that depends only on the index, a uvec2, and a seed.
func generate(op wire.TermOp, e protocol.Elem, seed string) string {
	random, scalarPart := "mixed("+seed+".xy, index)", scalar(part(e))
	fractions, pick := "fractions_"+scalarPart+"("+random+")", ".x"
	if wire.IsComplex(e) {
		pick = ""
	}
	switch {
	case op == wire.TermIndex && wire.IsInteger(e):
		return convert(protocol.ElemUint32, e, "index.x")
	case op == wire.TermIndex:
		return convert(part(e), e, fmt.Sprintf("(%[1]s(index.y) * 4294967296.0 + %[1]s(index.x))", scalarPart))
	case op == wire.TermUniform && wire.IsInteger(e):
		return convert(protocol.ElemUint32, e, random+".x")
	case op == wire.TermUniform:
		return fractions + pick
	case op == wire.TermNormal && !wire.IsInteger(e):
		return "normals(" + fractions + ")" + pick
	}
	return ""
}

// decode writes the element whose bytes start at one of some words.
func decode(e protocol.Elem, word func(int) string) string {
	switch e {
	case protocol.ElemFloat32:
		return "uintBitsToFloat(" + word(0) + ")"
	case protocol.ElemFloat64:
		return "packDouble2x32(uvec2(" + word(0) + ", " + word(1) + "))"
	case protocol.ElemComplex64, protocol.ElemComplex128:
		second := func(i int) string { return word(i + int(e.Bytes()/8)) }
		return scalar(e) + "(" + decode(part(e), word) + ", " + decode(part(e), second) + ")"
	}
	return scalar(e) + "(" + word(0) + ")"
}

// encode returns an element's words.
func encode(e protocol.Elem, value string) []string {
	switch e {
	case protocol.ElemFloat32:
		return []string{"floatBitsToUint(" + value + ")"}
	case protocol.ElemFloat64:
		return []string{"unpackDouble2x32(" + value + ").x", "unpackDouble2x32(" + value + ").y"}
	case protocol.ElemComplex64, protocol.ElemComplex128:
		return append(encode(part(e), value+".x"), encode(part(e), value+".y")...)
	}
	return []string{"uint(" + value + ")"}
}
