package kernel

import (
	"fmt"
	"strings"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// componentType returns the type of a complex type's two parts, or e for any other type.
func componentType(e protocol.Elem) protocol.Elem {
	if wire.IsComplex(e) {
		return e - protocol.ElemComplex64
	}
	return e
}

// templates returns how an operation is written for integers, reals and complex numbers, or "" where it
// has no meaning. $t is the type, and $a, $b and $c are the operands. A complex form with no $t is for complex128.
func templates(op wire.TermOp) [3]string {
	return map[wire.TermOp][3]string{
		wire.TermNeg:     {"-$a", "negated($a)", "$t(negated($a.x), negated($a.y))"},
		wire.TermAbs:     {"$a < $t(0) ? -$a : $a", "magnitude($a)", "dvec2(modulus($a), 0)"},
		wire.TermFloor:   {"$a", "floor_($a)", ""},
		wire.TermConj:    {"$a", "$a", "$t($a.x, negated($a.y))"},
		wire.TermImag:    {"$t(0)", "$t(0)", "$t($a.y, 0)"},
		wire.TermSqrt:    {"", "sqrt_($a)", "sqrt_($a)"},
		wire.TermExp:     {"", "exp_($a)", "exp_($a)"},
		wire.TermLog:     {"", "log_($a)", "log_($a)"},
		wire.TermSin:     {"", "cosSin($a).y", "sin_($a)"},
		wire.TermCos:     {"", "cosSin($a).x", "cos_($a)"},
		wire.TermTanh:    {"", "tanh_($a)", "tanh_($a)"},
		wire.TermAdd:     {"$a + $b", "add($a, $b)", "$t(add($a.x, $b.x), add($a.y, $b.y))"},
		wire.TermSub:     {"$a - $b", "add($a, negated($b))", "$t(add($a.x, negated($b.x)), add($a.y, negated($b.y)))"},
		wire.TermMul:     {"$a * $b", "multiply($a, $b)", "product($a, $b)"},
		wire.TermDiv:     {"quotient($a, $b)", "quotient($a, $b)", "quotient($a, $b)"},
		wire.TermRem:     {"$a - $b * quotient($a, $b)", "rem_($a, $b)", ""},
		wire.TermPow:     {"", "pow_($a, $b)", "pow_($a, $b)"},
		wire.TermMin:     {"min($a, $b)", "min_($a, $b)", ""},
		wire.TermMax:     {"max($a, $b)", "max_($a, $b)", ""},
		wire.TermLess:    {"$t($a < $b)", "$t(less($a, $b))", ""},
		wire.TermEqual:   {"$t($a == $b)", "$t(equal_($a, $b))", "$t(equal_($a.x, $b.x) && equal_($a.y, $b.y), 0)"},
		wire.TermComplex: {"", "", "$t($a.x, $b.x)"},
		wire.TermSelect:  {"$a != $t(0) ? $b : $c", "isZero($a) ? $c : $b", "isZero($a.x) && isZero($a.y) ? $c : $b"},
	}[op]
}

// transcendental reports whether a term calls functions.glsl.
func transcendental(op wire.TermOp) bool {
	return op == wire.TermNormal || op == wire.TermPow || op >= wire.TermExp && op <= wire.TermTanh
}

// loopIterations returns the most loop iterations that a term makes for one element. Each iteration of rem_ covers
// twice REMAINDER_BITS of the difference between two exponents.
func loopIterations(t wire.Term) int {
	switch {
	case t.Op == wire.TermRem && t.Elem == protocol.ElemFloat32:
		return 276/22 + 2
	case t.Op == wire.TermRem && t.Elem == protocol.ElemFloat64:
		return 2097/50 + 2
	}
	return 0
}

// apply returns the GLSL for an operation on named operands, or "" if the type does not have the operation.
func apply(op wire.TermOp, e protocol.Elem, operands ...string) string {
	form := templates(op)[1]
	if wire.IsInteger(e) {
		form = templates(op)[0]
	} else if wire.IsComplex(e) {
		form = templates(op)[2]
	}
	if form == "" {
		return ""
	}
	working := e
	if wire.IsComplex(e) && !strings.Contains(form, "$t") {
		working = protocol.ElemComplex128
	}
	pairs := []string{"$t", scalar(e)}
	for i, name := range operands {
		pairs = append(pairs, "$"+string(rune('a'+i)), convert(e, working, name))
	}
	return wrapUint8(e, convert(working, e, "("+strings.NewReplacer(pairs...).Replace(form)+")"))
}

func wrapUint8(e protocol.Elem, value string) string {
	if e == protocol.ElemUint8 {
		return "(" + value + " & 255u)"
	}
	return value
}

// convert returns the GLSL for a conversion. A complex number is converted to a real one by taking its real part.
func convert(from, to protocol.Elem, value string) string {
	switch {
	case from == to:
		return value
	case wire.IsComplex(from) && !wire.IsComplex(to):
		return convert(componentType(from), to, value+".x")
	case wire.IsComplex(to) && !wire.IsComplex(from):
		return fmt.Sprintf("%s(%s, 0)", scalar(to), convert(from, componentType(to), value))
	case wire.IsInteger(from):
		return wrapUint8(to, scalar(to)+"("+value+")")
	case componentType(to) == protocol.ElemFloat64:
		return "widened(" + value + ")"
	case componentType(to) == protocol.ElemFloat32:
		return "narrowed(" + value + ")"
	case to == protocol.ElemInt32:
		return "toInt(" + value + ")"
	case to == protocol.ElemUint8:
		return "min(toUint(" + value + "), 255u)"
	}
	return "toUint(" + value + ")"
}

// generate returns the GLSL for a term that depends only on the index, a uvec2, and a seed.
func generate(op wire.TermOp, e protocol.Elem, seed string) string {
	stream := "0u"
	if op == wire.TermNormal {
		stream = "1u"
	}
	random, scalarPart := "philox("+seed+".xy, index, "+stream+")", scalar(componentType(e))
	fractions, pick := "fractions_"+scalarPart+"("+random+")", ".x"
	if wire.IsComplex(e) {
		pick = ""
	}
	switch {
	case op == wire.TermIndex && wire.IsInteger(e):
		return convert(protocol.ElemUint32, e, "index.x")
	case op == wire.TermIndex:
		return convert(componentType(e), e, fmt.Sprintf("(%[1]s(index.y) * 4294967296.0 + %[1]s(index.x))", scalarPart))
	case op == wire.TermUniform && wire.IsInteger(e):
		return convert(protocol.ElemUint32, e, random+".x")
	case op == wire.TermUniform:
		return fractions + pick
	case op == wire.TermNormal && !wire.IsInteger(e):
		return "normals(" + fractions + ")" + pick
	}
	return ""
}

// decode returns the GLSL that makes an element from words, where word(i) is the GLSL for its i-th word.
func decode(e protocol.Elem, word func(int) string) string {
	switch e {
	case protocol.ElemFloat32:
		return "uintBitsToFloat(" + word(0) + ")"
	case protocol.ElemFloat64:
		return "packDouble2x32(uvec2(" + word(0) + ", " + word(1) + "))"
	case protocol.ElemComplex64, protocol.ElemComplex128:
		second := func(i int) string { return word(i + int(e.Bytes()/8)) }
		return scalar(e) + "(" + decode(componentType(e), word) + ", " + decode(componentType(e), second) + ")"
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
		return append(encode(componentType(e), value+".x"), encode(componentType(e), value+".y")...)
	}
	return []string{"uint(" + value + ")"}
}
