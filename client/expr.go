package client

import (
	"encoding/binary"

	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Expr is a formula for each element. Making one does no work: all of it becomes one kernel when it is evaluated,
// assigned or reduced, with no array for any step between. Its arrays have one shape.
//
// Each term is rounded as in Go, and docs/compute.md gives the accuracy of the functions. The
// arithmetic of whole numbers wraps, as in Go, and their division by zero gives 0. Comparisons give 1
// or 0. Functions such as Sqrt are not for whole numbers, nor those that need an order for complex ones.
type Expr[T Number] struct{ term *term }

// Operand is an Expr or an *Array.
type Operand[T Number] interface{ Expr() Expr[T] }

type term struct {
	op       wire.TermOp
	elem     Elem
	operands []*term
	array    *array
	value    *wire.Value
}

// Expr returns e.
func (e Expr[T]) Expr() Expr[T] { return e }

// Expr returns a's elements, as they are when the expression is evaluated.
func (a *Array[T]) Expr() Expr[T] {
	if a.untyped() == nil {
		return Expr[T]{}
	}
	return Expr[T]{&term{op: wire.TermArray, elem: a.elem, array: a.array}}
}

func valued[T Number](op wire.TermOp, value []byte) Expr[T] {
	t := &term{op: op, elem: TypeOf[T](), value: new(wire.Value)}
	copy(t.value[:], value)
	return Expr[T]{t}
}

// Const returns an expression that is v for every element. Expressions that differ only in constants share a kernel.
func Const[T Number](v T) Expr[T] { return valued[T](wire.TermConst, shm.BytesOf(&v)) }

// Index returns each element's own index, counted in row-major order.
func Index[T Number]() Expr[T] { return Expr[T]{&term{op: wire.TermIndex, elem: TypeOf[T]()}} }

// Random returns an expression whose values are uniform from 0 up to 1 in each part, or over all values of a
// whole number. They depend only on the seed and the index.
func Random[T Number](seed uint64) Expr[T] {
	return valued[T](wire.TermUniform, binary.LittleEndian.AppendUint64(nil, seed))
}

// RandomNormal returns an expression whose values are normally distributed, with a mean of 0 and a standard
// deviation of 1. It is independent of Random with the same seed.
func RandomNormal[T Number](seed uint64) Expr[T] {
	return valued[T](wire.TermNormal, binary.LittleEndian.AppendUint64(nil, seed))
}

// Convert changes the type. A float goes towards zero and stops at the ends of a whole
// number's range; a complex number gives its real part.
func Convert[To, From Number](x Operand[From]) Expr[To] {
	return Expr[To]{&term{op: wire.TermConvert, elem: TypeOf[To](), operands: []*term{termOf(x)}}}
}

func termOf[T Number](x Operand[T]) *term {
	if x == nil {
		return nil
	}
	return x.Expr().term
}

func (e Expr[T]) with(op wire.TermOp, others ...Operand[T]) Expr[T] {
	t := &term{op: op, elem: TypeOf[T](), operands: []*term{e.term}}
	for _, x := range others {
		t.operands = append(t.operands, termOf(x))
	}
	return Expr[T]{t}
}

// Scale returns e times a constant.
func (e Expr[T]) Scale(v T) Expr[T] { return e.Mul(Const(v)) }

// Offset returns e plus a constant.
func (e Expr[T]) Offset(v T) Expr[T] { return e.Add(Const(v)) }

// Select returns x where e is not zero, and otherwise y.
func (e Expr[T]) Select(x, y Operand[T]) Expr[T] { return e.with(wire.TermSelect, x, y) }

// Add returns e + x.
func (e Expr[T]) Add(x Operand[T]) Expr[T] { return e.with(wire.TermAdd, x) }

// Sub returns e - x.
func (e Expr[T]) Sub(x Operand[T]) Expr[T] { return e.with(wire.TermSub, x) }

// Mul returns e × x.
func (e Expr[T]) Mul(x Operand[T]) Expr[T] { return e.with(wire.TermMul, x) }

// Div returns e / x.
func (e Expr[T]) Div(x Operand[T]) Expr[T] { return e.with(wire.TermDiv, x) }

// Rem returns the exact remainder of e / x, with e's sign. For whole numbers that is e if x is 0.
func (e Expr[T]) Rem(x Operand[T]) Expr[T] { return e.with(wire.TermRem, x) }

// Pow returns e to the power x. A real result is exact if T can hold it.
func (e Expr[T]) Pow(x Operand[T]) Expr[T] { return e.with(wire.TermPow, x) }

// Min returns the lesser, or NaN if either is.
func (e Expr[T]) Min(x Operand[T]) Expr[T] { return e.with(wire.TermMin, x) }

// Max returns the greater, or NaN if either is.
func (e Expr[T]) Max(x Operand[T]) Expr[T] { return e.with(wire.TermMax, x) }

// Less returns e < x.
func (e Expr[T]) Less(x Operand[T]) Expr[T] { return e.with(wire.TermLess, x) }

// Equal returns e == x.
func (e Expr[T]) Equal(x Operand[T]) Expr[T] { return e.with(wire.TermEqual, x) }

// Complex returns a number with e's real part, and x's real part as its imaginary part.
func (e Expr[T]) Complex(x Operand[T]) Expr[T] { return e.with(wire.TermComplex, x) }

// Neg returns -e.
func (e Expr[T]) Neg() Expr[T] { return e.with(wire.TermNeg) }

// Abs returns the distance from zero.
func (e Expr[T]) Abs() Expr[T] { return e.with(wire.TermAbs) }

// Floor returns e rounded down.
func (e Expr[T]) Floor() Expr[T] { return e.with(wire.TermFloor) }

// Conj returns the complex conjugate.
func (e Expr[T]) Conj() Expr[T] { return e.with(wire.TermConj) }

// Imag returns the imaginary part, as a real one.
func (e Expr[T]) Imag() Expr[T] { return e.with(wire.TermImag) }

// Sqrt returns the square root.
func (e Expr[T]) Sqrt() Expr[T] { return e.with(wire.TermSqrt) }

// Exp returns the exponential.
func (e Expr[T]) Exp() Expr[T] { return e.with(wire.TermExp) }

// Log returns the natural logarithm.
func (e Expr[T]) Log() Expr[T] { return e.with(wire.TermLog) }

// Sin returns the sine.
func (e Expr[T]) Sin() Expr[T] { return e.with(wire.TermSin) }

// Cos returns the cosine.
func (e Expr[T]) Cos() Expr[T] { return e.with(wire.TermCos) }

// Tanh returns the hyperbolic tangent.
func (e Expr[T]) Tanh() Expr[T] { return e.with(wire.TermTanh) }
