package client

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/gpusrv/gpusrv/client/internal/recovery"
	"github.com/gpusrv/gpusrv/client/internal/transport"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Progress is called periodically with how many of an operation's elements are done, and at the end with all
// of them. The goroutine that waits calls it. It may be nil.
type Progress func(done, total int64)

// flatExpr is an expression as it goes on the wire: a list of terms.
type flatExpr struct {
	terms  []wire.Term
	arrays []*array
	places map[*term]int
}

// add returns the index of t, which comes once however often it is used.
func (f *flatExpr) add(t *term, depth int) (int, error) {
	if i, ok := f.places[t]; ok {
		return i, nil
	}
	if t == nil {
		return 0, wire.Errorf(ErrHandle, "an expression has an operand that is nil")
	}
	if err := wire.CheckLimit("terms in an expression", int64(max(len(f.terms), depth))+1, wire.MaxTerms); err != nil {
		return 0, err
	}
	sent := wire.Term{Op: t.op, Elem: t.elem, Value: t.value}
	for _, operand := range t.operands {
		i, err := f.add(operand, depth+1)
		if err != nil {
			return 0, err
		}
		sent.Operands = append(sent.Operands, i)
	}
	if t.array != nil {
		sent.Array, f.arrays = t.array.res.handle, append(f.arrays, t.array)
	}
	f.places[t], f.terms = len(f.terms), append(f.terms, sent)
	return len(f.terms) - 1, nil
}

// flatten returns the terms of t. The first array of the result is dst, unless that is nil.
func flatten(t *term, dst *array) (*flatExpr, error) {
	f := &flatExpr{places: make(map[*term]int)}
	if dst != nil {
		f.arrays = append(f.arrays, dst)
	}
	_, err := f.add(t, 0)
	if err == nil && len(f.arrays) == 0 {
		err = wire.Errorf(ErrInvalid, "an expression with no array in it has no shape: Assign it to one")
	}
	return f, err
}

func (f *flatExpr) conn() *Conn { return f.arrays[0].res.conn }

// check fails unless all arrays are usable and have one shape. The caller holds mu.
func (f *flatExpr) check() error {
	for _, a := range f.arrays {
		if err := a.res.checkUsable(f.conn()); err != nil {
			return err
		}
		if first := f.arrays[0]; !slices.Equal(a.dims, first.dims) {
			return wire.Errorf(ErrInvalid, "the shapes %v and %v do not match", first.dims, a.dims)
		}
	}
	return nil
}

// Eval returns a new array of e's values, on the GPU.
func (e Expr[T]) Eval() (*Array[T], error) {
	f, err := flatten(e.term, nil)
	if err != nil {
		return nil, err
	}
	a := &array{elem: TypeOf[T](), dims: f.arrays[0].shape()}
	private := slices.ContainsFunc(f.arrays, func(a *array) bool { return a.res.private })
	return makeArray[T](f.conn(), a, private, func(h wire.Handle) error {
		if err := f.check(); err != nil {
			return err
		}
		return f.conn().out.Send(&wire.Evaluate{Terms: f.terms, Dst: h, Len: new(int64(a.dims.Len()))})
	})
}

// Assign replaces each element with x's, which may use a itself. That takes no memory. If a
// overlaps one of x's arrays in a file, x is of the elements as they were. Where a lies between two
// such arrays that is impossible, and the error is ErrInvalid.
func (a *Array[T]) Assign(x Operand[T]) error {
	a = a.orPlaceholder()
	f, err := flatten(termOf(x), a.array)
	if err != nil {
		return err
	}
	return a.res.use(func() error {
		if err := f.check(); err != nil {
			return err
		}
		a.changed()
		return a.res.conn.out.Send(&wire.Evaluate{Terms: f.terms, Dst: a.res.handle})
	})
}

// AssignContext assigns as Assign does, and waits as Sync does. If ctx ends first, the work stops, and a is
// either unchanged or lost until it is overwritten: see [Array].
func (a *Array[T]) AssignContext(ctx context.Context, x Operand[T], progress Progress) error {
	a = a.orPlaceholder()
	f, err := flatten(termOf(x), a.array)
	if err != nil {
		return err
	}
	return runCancellable(ctx, f.conn(), 1, progress, func() (wire.Message, int, error) {
		err := cmp.Or(f.check(), context.Cause(ctx))
		if err == nil {
			a.changed()
		}
		return &wire.Evaluate{Terms: f.terms, Dst: a.res.handle}, a.dims.Len(), err
	}, nil)
}

// Fill sets every element.
func (a *Array[T]) Fill(v T) error { return a.Assign(Const(v)) }

// runCancellable sends the message that request returns under mu, with the total of its elements, and waits
// for the result. It reports progress meanwhile, and cancels the request if ctx ends.
func runCancellable(ctx context.Context, c *Conn, tries int, progress Progress, request func() (wire.Message, int, error), result wire.Message) error {
	if ctx == nil {
		return errNilArgument("context")
	}
	sent := false
	err := c.attempt(tries, func() error {
		c.mu.Lock()
		m, total, err := request()
		err = cmp.Or(err, context.Cause(ctx))
		if err != nil {
			c.mu.Unlock()
			return err
		}
		p := c.out.AskBarrier(m, result)
		c.mu.Unlock()
		sent = true
		return awaitCancellable(ctx, c, p, progress, int64(total))
	})
	if !sent {
		return err
	}
	return c.firstError(err)
}

func awaitCancellable(ctx context.Context, c *Conn, p *transport.Pending, progress Progress, total int64) error {
	defer context.AfterFunc(ctx, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.out.Encode(&wire.Cancel{Request: p.Seq}, false)
		_ = c.out.Write() // A failure reaches whoever waits.
	})()
	if progress != nil {
		p.WatchProgress(func(done int64) { progress(done, total) })
	}
	err := p.Wait()
	if errors.Is(err, wire.CodeCancelled) || errors.Is(err, ErrDevice) || errors.Is(err, ErrFile) {
		markUnfinished(c, p.Seq)
	}
	if errors.Is(err, wire.CodeCancelled) {
		err = context.Cause(ctx)
	} else if err == nil && progress != nil {
		progress(total, total)
	}
	return err
}

// Reduction is an operation that combines many values into one.
type Reduction = protocol.Reduction

// These are the reductions. Sums and products are worked out in 64 bits or more. One that does not fit in the
// elements' type is an ErrOverflow, except that double precision overflows to infinity, as in Go.
const (
	ReduceSum     = protocol.ReduceSum
	ReduceProduct = protocol.ReduceProduct
	ReduceMin     = protocol.ReduceMin
	ReduceMax     = protocol.ReduceMax
)

// Reduce combines all of e's values into one, and waits as Sync does.
func (e Expr[T]) Reduce(r Reduction) (T, error) { return e.ReduceContext(context.Background(), r, nil) }

// ReduceContext reduces as Reduce does, reports progress, and stops if ctx ends first.
func (e Expr[T]) ReduceContext(ctx context.Context, r Reduction, progress Progress) (T, error) {
	return reduce[T](ctx, e.term, wire.Evaluate{Reduction: r}, progress)
}

// Sum adds all of e's values. It returns ErrOverflow if the sum does not fit in T: see [WideSum].
func (e Expr[T]) Sum() (T, error) { return e.Reduce(ReduceSum) }

// Sum adds all elements. It returns ErrOverflow if the sum does not fit in T: see [WideSum].
func (a *Array[T]) Sum() (T, error) { return a.Expr().Sum() }

// Wide is the set of types that [WideSum] can return.
type Wide interface{ int64 | float64 | complex128 }

// WideSum adds all of x's values into a wider type, as in WideSum[int64](bytes). W must be int64 for whole
// numbers, float64 for real ones and complex128 for complex ones.
func WideSum[W Wide, T Number](x Operand[T]) (W, error) {
	return WideSumContext[W](context.Background(), x, nil)
}

// WideSumContext adds as WideSum does, reports progress, and stops if ctx ends first.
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
	f, err := flatten(t, nil)
	if err != nil {
		return value, err
	}
	m.Terms = f.terms
	var reply wire.Reduced
	err = runCancellable(ctx, f.conn(), recovery.MaxTries, progress, func() (wire.Message, int, error) { return &m, f.arrays[0].dims.Len(), f.check() }, &reply)
	if err == nil {
		copy(shm.BytesOf(&value), reply.Value[:])
	}
	return value, err
}
