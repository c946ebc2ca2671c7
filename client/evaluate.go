package client

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Progress is told now and then how many of an operation's elements are done, and at the
// end that all are. It is called by the goroutine that waits. It may be nil.
type Progress func(done, total int64)

// formula is an expression as it goes on the wire.
type formula struct {
	terms  []wire.Term
	arrays []*array
	places map[*term]int
}

// add returns the index of t, which comes once however often it is used.
func (f *formula) add(t *term, depth int) (int, error) {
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

// formulaOf returns one whose first array is dst, unless that is nil.
func formulaOf(t *term, dst *array) (*formula, error) {
	f := &formula{places: make(map[*term]int)}
	if dst != nil {
		f.arrays = append(f.arrays, dst)
	}
	_, err := f.add(t, 0)
	if err == nil && len(f.arrays) == 0 {
		err = wire.Errorf(ErrInvalid, "an expression with no array in it has no shape: Assign it to one")
	}
	return f, err
}

func (f *formula) conn() *Conn { return f.arrays[0].res.conn }

// check runs under mu.
func (f *formula) check() error {
	for _, a := range f.arrays {
		if err := a.res.usable(f.conn()); err != nil {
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
	f, err := formulaOf(e.term, nil)
	if err != nil {
		return nil, err
	}
	a := &array{elem: TypeOf[T](), dims: f.arrays[0].shape()}
	private := slices.ContainsFunc(f.arrays, func(a *array) bool { return a.res.private })
	return makeArray[T](f.conn(), a, private, func(h wire.Handle) error {
		if err := f.check(); err != nil {
			return err
		}
		return f.conn().send(&wire.Evaluate{Terms: f.terms, Dst: h, Len: new(int64(a.dims.Len()))})
	})
}

// Assign replaces each element with x's, which may use a itself. That takes no memory. If a
// overlaps one of x's arrays in a file, x is of the elements as they were. Where a lies between two
// such arrays that is impossible, and the error is ErrInvalid.
func (a *Array[T]) Assign(x Operand[T]) error {
	a = a.orPlaceholder()
	f, err := formulaOf(termOf(x), a.array)
	if err != nil {
		return err
	}
	return a.res.use(func() error {
		if err := f.check(); err != nil {
			return err
		}
		a.changed()
		return a.res.conn.send(&wire.Evaluate{Terms: f.terms, Dst: a.res.handle})
	})
}

// AssignContext is Assign, and waits as Sync does. If ctx ends first, the work stops, and a is
// either unchanged or lost until it is overwritten: see [Array].
func (a *Array[T]) AssignContext(ctx context.Context, x Operand[T], progress Progress) error {
	a = a.orPlaceholder()
	f, err := formulaOf(termOf(x), a.array)
	if err != nil {
		return err
	}
	return f.conn().follow(ctx, 1, progress, func() (wire.Message, int, error) {
		err := cmp.Or(f.check(), context.Cause(ctx))
		if err == nil {
			a.changed()
		}
		return &wire.Evaluate{Terms: f.terms, Dst: a.res.handle}, a.dims.Len(), err
	}, nil)
}

// Fill sets every element.
func (a *Array[T]) Fill(v T) error { return a.Assign(Const(v)) }

// follow sends what request returns, under mu, and sees it through. That gives the total too.
func (c *Conn) follow(ctx context.Context, tries int, progress Progress, request func() (wire.Message, int, error), result wire.Message) error {
	sent := false
	err := c.attempt(tries, func() error { return c.followOnce(ctx, progress, request, result, &sent) })
	if !sent {
		return err
	}
	return c.firstError(err)
}

func (c *Conn) followOnce(ctx context.Context, progress Progress, request func() (wire.Message, int, error), result wire.Message, sent *bool) error {
	c.mu.Lock()
	m, total, err := request()
	err = cmp.Or(err, context.Cause(ctx))
	if err != nil {
		c.mu.Unlock()
		return err
	}
	p := c.ask(m, result)
	seq := c.seq
	*sent = true
	c.mu.Unlock()
	defer context.AfterFunc(ctx, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.out.Encode(&wire.Cancel{Request: seq}, 0, 0)
		_ = c.write() // a failure reaches whoever waits
	})()
	for told, answered := int64(0), progress == nil; !answered; {
		var done int64
		if c.replies.await(func() bool {
			done, answered = p.progress.Done, p.answered
			return answered || done > told
		}) != nil {
			break
		}
		told = done
		if !answered {
			progress(done, int64(total))
		}
	}
	err = p.wait()
	if errors.Is(err, wire.CodeCancelled) || errors.Is(err, ErrDevice) || errors.Is(err, ErrFile) {
		c.markUnfinished(seq)
	}
	if errors.Is(err, wire.CodeCancelled) {
		err = context.Cause(ctx)
	} else if err == nil && progress != nil {
		progress(int64(total), int64(total))
	}
	return err
}

// markUnfinished makes a recovery lose the arrays in files that a failed request was writing. Their
// bytes outlast the server, and the next one would not know that they are half changed.
func (c *Conn) markUnfinished(request uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, b := range c.backings {
		if b.written == request {
			b.written = math.MaxUint64
		}
	}
}
