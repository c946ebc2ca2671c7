package kernel

import (
	_ "embed"
	"fmt"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

var (
	//go:embed accumulator.glsl
	accumulatorSource string
	//go:embed finish.glsl
	finishSource string
)

// AccumulatorKind is the form in which a kernel keeps a partial result.
type AccumulatorKind uint8

// These are the kinds. No integer accumulator can overflow within 2³² elements.
const (
	IntegerSum AccumulatorKind = iota // a 64-bit integer
	RealSum                           // a float64
	ComplexSum                        // a complex128
	// ScaledProduct is a complex128, a float64 power of two that it is multiplied by, and 8 bytes of
	// padding. A product of some of the elements therefore never overflows or underflows. It is exact
	// for whole numbers up to 2⁵³.
	ScaledProduct
	IntegerDot // a 96-bit integer, and 4 bytes of padding
	FloatDot   // an element
	Extreme    // an element, with a uint8 widened to a uint32
)

// Accumulator is the partial result of a reduction, or of one element of a matrix product.
type Accumulator struct {
	Kind      AccumulatorKind
	Elem      protocol.Elem
	Reduction protocol.Reduction
}

// ReductionAccumulator returns the accumulator for a reduction, or an error if the type does not support it.
func ReductionAccumulator(e protocol.Elem, r protocol.Reduction) (Accumulator, error) {
	a := Accumulator{Kind: RealSum, Elem: e, Reduction: r}
	switch {
	case r > protocol.ReduceMax || r >= protocol.ReduceMin && wire.IsComplex(e):
		return a, wire.Errorf(protocol.CodeInvalid, "there is no reduction %d of %v: complex numbers have no order", r, e)
	case r >= protocol.ReduceMin:
		a.Kind = Extreme
	case r == protocol.ReduceProduct:
		a.Kind = ScaledProduct
	case wire.IsInteger(e):
		a.Kind = IntegerSum
	case wire.IsComplex(e):
		a.Kind = ComplexSum
	}
	return a, nil
}

// DotAccumulator returns the accumulator for a matrix product.
func DotAccumulator(e protocol.Elem) Accumulator {
	if wire.IsInteger(e) {
		return Accumulator{Kind: IntegerDot, Elem: e}
	}
	return Accumulator{Kind: FloatDot, Elem: e}
}

// Bytes returns the accumulator's size in a buffer.
func (a Accumulator) Bytes() int64 {
	element := max(a.Elem.Bytes(), 4)
	return [...]int64{8, 8, 16, 32, 16, element, element}[a.Kind]
}

// CanOverflow reports whether the accumulator can hold a value that its element type cannot.
func (a Accumulator) CanOverflow() bool {
	return a.Kind != FloatDot && a.Kind != Extreme && componentType(a.Elem) != protocol.ElemFloat64
}

// require adds the functions that the accumulator's source calls.
func (a Accumulator) require(l *library) {
	if a.Kind == FloatDot {
		return
	}
	l.include(a.Elem)
	if a.Kind == ScaledProduct {
		l.include(protocol.ElemComplex128)
	} else if a.Kind != Extreme {
		l.include(protocol.ElemFloat64)
	}
}

// source defines T, A, NEUTRAL and the functions of accumulator.glsl.
func (a Accumulator) source() string {
	e := a.Elem
	glslType := [...]string{"uvec2", "double", "dvec2", "dvec4", "uvec4", scalar(e), scalar(e)}[a.Kind]
	text := fmt.Sprintf("#define T %s\n#define A %s\n#define WIDE(v) %s\n#define ELEMENT(v) %s\n",
		scalar(e), glslType, convert(e, protocol.ElemComplex128, "v"), convert(protocol.ElemComplex128, e, "v"))
	for kind, name := range [...]string{"INTEGER_SUM", "REAL_SUM", "COMPLEX_SUM", "SCALED_PRODUCT", "INTEGER_DOT", "FLOAT_DOT", "EXTREME"} {
		text += define(name, a.Kind == AccumulatorKind(kind))
	}
	text += define("INTEGER", wire.IsInteger(e)) + define("SIGNED", e == protocol.ElemInt32) + define("COMPLEX", wire.IsComplex(e)) + define("NARROW", a.CanOverflow())
	if a.Kind == Extreme {
		text += a.extremeSource()
	}
	return text + accumulatorSource
}

func (a Accumulator) extremeSource() string {
	lowest, highest := "T(uintBitsToFloat(0xff800000u))", "T(uintBitsToFloat(0x7f800000u))"
	if a.Elem == protocol.ElemInt32 {
		lowest, highest = "int(0x80000000u)", "0x7fffffff"
	} else if wire.IsInteger(a.Elem) {
		lowest, highest = "0u", "0xffffffffu"
	}
	op, neutral := wire.TermMin, highest
	if a.Reduction == protocol.ReduceMax {
		op, neutral = wire.TermMax, lowest
	}
	return fmt.Sprintf("#define NEUTRAL %s\n#define CHOOSE(a, b) %s\n", neutral, apply(op, a.Elem, "a", "b"))
}

// preamble is the start of a built-in kernel that works with the accumulator.
func (a Accumulator) preamble() string {
	var l library
	a.require(&l)
	return version + l.source() + a.source()
}

// Finish returns the kernel that turns the accumulators in block 0 into elements in block 1. It sets
// the word in block 2 to 1 if a value does not fit.
func Finish(a Accumulator) string {
	return a.preamble() + declareBlock("b1", "to", a.Elem, true) + finishSource
}
