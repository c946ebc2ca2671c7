package client

import (
	"context"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Reduction is a way to make one value of many.
type Reduction = protocol.Reduction

// The reductions. Sums and products are worked out in 64 bits or more. One that does not fit in the
// elements' type is an ErrOverflow, except that double precision overflows to infinity, as in Go.
const (
	ReduceSum     = protocol.ReduceSum
	ReduceProduct = protocol.ReduceProduct
	ReduceMin     = protocol.ReduceMin
	ReduceMax     = protocol.ReduceMax
)

// Reduce makes one value of all of e's, and waits as Sync does.
func (e Expr[T]) Reduce(r Reduction) (T, error) { return e.ReduceContext(context.Background(), r, nil) }

// ReduceContext is Reduce for long work, which stops if ctx ends first.
func (e Expr[T]) ReduceContext(ctx context.Context, r Reduction, progress Progress) (T, error) {
	return reduce[T](ctx, e.term, wire.Evaluate{Reduction: r}, progress)
}

// Sum is Reduce with ReduceSum. It returns ErrOverflow if the sum does not fit in T: see [WideSum].
func (e Expr[T]) Sum() (T, error) { return e.Reduce(ReduceSum) }

// Sum adds all elements. It returns ErrOverflow if the sum does not fit in T: see [WideSum].
func (a *Array[T]) Sum() (T, error) { return a.Expr().Sum() }

// Wide is the types of a [WideSum].
type Wide interface{ int64 | float64 | complex128 }

// WideSum is Sum with a wider result, as in WideSum[int64](bytes). W must be int64 for whole
// numbers, float64 for real ones and complex128 for complex ones.
func WideSum[W Wide, T Number](x Operand[T]) (W, error) {
	return WideSumContext[W](context.Background(), x, nil)
}

// WideSumContext is WideSum for long work, which stops if ctx ends first.
func WideSumContext[W Wide, T Number](ctx context.Context, x Operand[T], progress Progress) (W, error) {
	var need any = float64(0)
	if elem := TypeOf[T](); wire.IsInteger(elem) {
		need = int64(0)
	} else if wire.IsComplex(elem) {
		need = complex128(0)
	}
	if zero, ok := need.(W); !ok {
		return zero, wire.Errorf(ErrInvalid, "the wide sum of %v is %T, not %T", TypeOf[T](), need, zero)
	}
	return reduce[W](ctx, termOf(x), wire.Evaluate{Reduction: ReduceSum, Wide: true}, progress)
}

// reduce sends m with the terms of an expression, and takes the reply to be a V.
func reduce[V any](ctx context.Context, t *term, m wire.Evaluate, progress Progress) (value V, err error) {
	f, err := formulaOf(t, nil)
	if err != nil {
		return value, err
	}
	m.Terms = f.terms
	var reply wire.Reduced
	err = f.conn().follow(ctx, maxTries, progress, func() (wire.Message, int, error) { return &m, f.arrays[0].dims.Len(), f.check() }, &reply)
	if err == nil {
		copy(shm.BytesOf(&value), reply.Value[:])
	}
	return value, err
}
