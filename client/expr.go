package client

import (
	"encoding/binary"

	"github.com/gpusrv/gpusrv/internal/shm"
	"github.com/gpusrv/gpusrv/protocol"
)

// Expr is a formula for each element. Making one does no work: all of it becomes one kernel
// when it is evaluated, assigned or reduced, with no array for any step between. Its arrays
// have one shape.
//
// Whole numbers wrap, and division by zero gives 0. Comparisons give 1 or 0. Functions such
// as Sqrt are not for whole numbers, nor those that need an order for complex ones.
type Expr[T Number] struct{ term *term }

// Operand is an Expr or an *Array.
type Operand[T Number] interface{ Expr() Expr[T] }

type term struct {
	op       protocol.TermOp
	elem     Elem
	operands []*term
	array    *array
	value    *protocol.Value
}

// Expr returns e.
func (e Expr[T]) Expr() Expr[T] { return e }

// Expr returns a's elements, as they are when the expression is evaluated.
func (a *Array[T]) Expr() Expr[T] {
	if a == nil {
		return Expr[T]{}
	}
	return Expr[T]{&term{op: protocol.TermArray, elem: a.elem, array: a.array}}
}

func valued[T Number](op protocol.TermOp, value []byte) Expr[T] {
	t := &term{op: op, elem: TypeOf[T](), value: new(protocol.Value)}
	copy(t.value[:], value)
	return Expr[T]{t}
}

// Const is the same for every element. Expressions that differ only in constants share a kernel.
func Const[T Number](v T) Expr[T] { return valued[T](protocol.TermConst, shm.BytesOf(&v)) }

// Index is each element's own, counted in row-major order.
func Index[T Number]() Expr[T] { return Expr[T]{&term{op: protocol.TermIndex, elem: TypeOf[T]()}} }

// Random is uniform from 0 up to 1 in each part, or over all values of a whole number. It
// depends only on the seed and the index.
func Random[T Number](seed uint64) Expr[T] {
	return valued[T](protocol.TermUniform, binary.LittleEndian.AppendUint64(nil, seed))
}

// Normal is Random with a mean of 0 and a standard deviation of 1.
func Normal[T Number](seed uint64) Expr[T] {
	return valued[T](protocol.TermNormal, binary.LittleEndian.AppendUint64(nil, seed))
}

// Convert changes the type. A float goes towards zero and stops at the ends of a whole
// number's range; a complex number gives its real part.
func Convert[To, From Number](x Operand[From]) Expr[To] {
	return Expr[To]{&term{op: protocol.TermConvert, elem: TypeOf[To](), operands: []*term{termOf(x)}}}
}

func termOf[T Number](x Operand[T]) *term {
	if x == nil {
		return nil
	}
	return x.Expr().term
}

func (e Expr[T]) with(op protocol.TermOp, others ...Operand[T]) Expr[T] {
	t := &term{op: op, elem: TypeOf[T](), operands: []*term{e.term}}
	for _, x := range others {
		t.operands = append(t.operands, termOf(x))
	}
	return Expr[T]{t}
}

// Scale is e times a constant.
func (e Expr[T]) Scale(v T) Expr[T] { return e.Mul(Const(v)) }

// Offset is e plus a constant.
func (e Expr[T]) Offset(v T) Expr[T] { return e.Add(Const(v)) }

// Select is x where e is not zero, and otherwise y.
func (e Expr[T]) Select(x, y Operand[T]) Expr[T] { return e.with(protocol.TermSelect, x, y) }

// Add is e + x.
func (e Expr[T]) Add(x Operand[T]) Expr[T] { return e.with(protocol.TermAdd, x) }

// Sub is e - x.
func (e Expr[T]) Sub(x Operand[T]) Expr[T] { return e.with(protocol.TermSub, x) }

// Mul is e × x.
func (e Expr[T]) Mul(x Operand[T]) Expr[T] { return e.with(protocol.TermMul, x) }

// Div is e / x.
func (e Expr[T]) Div(x Operand[T]) Expr[T] { return e.with(protocol.TermDiv, x) }

// Rem is what is left of e / x, with e's sign. For whole numbers that is e if x is 0.
func (e Expr[T]) Rem(x Operand[T]) Expr[T] { return e.with(protocol.TermRem, x) }

// Pow is e to the power x.
func (e Expr[T]) Pow(x Operand[T]) Expr[T] { return e.with(protocol.TermPow, x) }

// Min is the lesser, or NaN if either is.
func (e Expr[T]) Min(x Operand[T]) Expr[T] { return e.with(protocol.TermMin, x) }

// Max is the greater, or NaN if either is.
func (e Expr[T]) Max(x Operand[T]) Expr[T] { return e.with(protocol.TermMax, x) }

// Less is e < x.
func (e Expr[T]) Less(x Operand[T]) Expr[T] { return e.with(protocol.TermLess, x) }

// Equal is e == x.
func (e Expr[T]) Equal(x Operand[T]) Expr[T] { return e.with(protocol.TermEqual, x) }

// Complex has e's real part, and x's real part for its imaginary one.
func (e Expr[T]) Complex(x Operand[T]) Expr[T] { return e.with(protocol.TermComplex, x) }

// Neg is -e.
func (e Expr[T]) Neg() Expr[T] { return e.with(protocol.TermNeg) }

// Abs is the distance from zero.
func (e Expr[T]) Abs() Expr[T] { return e.with(protocol.TermAbs) }

// Floor rounds down.
func (e Expr[T]) Floor() Expr[T] { return e.with(protocol.TermFloor) }

// Conj is the complex conjugate.
func (e Expr[T]) Conj() Expr[T] { return e.with(protocol.TermConj) }

// Imag is the imaginary part, as a real one.
func (e Expr[T]) Imag() Expr[T] { return e.with(protocol.TermImag) }

// Sqrt is the square root.
func (e Expr[T]) Sqrt() Expr[T] { return e.with(protocol.TermSqrt) }

// Exp is the exponential.
func (e Expr[T]) Exp() Expr[T] { return e.with(protocol.TermExp) }

// Log is the natural logarithm.
func (e Expr[T]) Log() Expr[T] { return e.with(protocol.TermLog) }

// Sin is the sine.
func (e Expr[T]) Sin() Expr[T] { return e.with(protocol.TermSin) }

// Cos is the cosine.
func (e Expr[T]) Cos() Expr[T] { return e.with(protocol.TermCos) }

// Tanh is the hyperbolic tangent.
func (e Expr[T]) Tanh() Expr[T] { return e.with(protocol.TermTanh) }
