package client

import (
	"image"
	"slices"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Reshape gives a another shape with as many elements, and moves none. One length may be -1, for whatever it takes.
func (a *Array[T]) Reshape(dims ...int) error {
	a = a.orPlaceholder()
	return a.res.use(func() error {
		next, n := Dims(slices.Clone(dims)), a.dims.Len()
		if i := slices.Index(next, -1); i >= 0 {
			next[i] = 1
			if next.check() == nil && next.Len() > 0 {
				next[i] = n / next.Len()
			}
		}
		if err := next.check(); err != nil {
			return err
		}
		if next.Len() != n {
			return wire.Errorf(ErrInvalid, "the shape %v has %d elements, so it cannot become %v", a.dims, n, dims)
		}
		a.dims = next
		return nil
	})
}

// resize makes a one-dimensional array on the GPU shorter, or adds zeros.
func (a *array) resize(n int) error {
	return a.res.use(func() error {
		if err := a.res.conn.out.Sync(); err != nil { // The next reply then carries only this request's error.
			return err
		}
		a.changed()
		if err := a.res.conn.out.Ask(&wire.ResizeArray{Handle: a.res.handle, Len: int64(n)}, nil).Wait(); err != nil {
			return err
		}
		a.dims = Dims{n}
		return nil
	})
}

// Flip reverses the order along an axis, in place.
func (a *Array[T]) Flip(axis int) error {
	a = a.orPlaceholder()
	return a.res.use(func() error {
		if err := a.dims.checkAxis(axis); err != nil {
			return err
		}
		if a.backing != nil {
			return errNotOnGPU()
		}
		d := a.dims.around(axis)
		a.changed()
		return a.res.conn.out.Send(&wire.Rearrange{Handle: a.res.handle, Steps: []wire.Arrangement{{Dims: [4]int64{d[0], d[1], d[2], 1}, Flip: true}}})
	})
}

// Transpose reorders the axes, in place: axis i becomes what axis axes[i] was. With no axes
// it reverses them. The elements really move, for any shape, with 8 MiB of extra memory at
// most. It waits for the server, so that a failure leaves the shape as it was.
func (a *Array[T]) Transpose(axes ...int) error {
	a = a.orPlaceholder()
	c := a.res.conn
	return c.firstError(c.attempt(1, func() error { return a.transpose(axes) }))
}

func (a *array) transpose(axes []int) error {
	c := a.res.conn
	return a.res.use(func() error {
		if a.backing != nil {
			return errNotOnGPU()
		}
		m := wire.Rearrange{Handle: a.res.handle}
		dims, err := planTranspose(a.dims, axes, &m.Steps)
		if err != nil {
			return err
		}
		if err := c.out.Sync(); err != nil { // The next reply then carries only this request's error.
			return err
		}
		a.changed()
		err = c.out.Ask(&m, nil).Wait()
		if err == nil {
			a.dims = dims
		}
		return err
	})
}

// planTranspose brings each run of axes that stays together to its place in turn, by
// exchanging it with all that lies between.
func planTranspose(dims Dims, axes []int, steps *[]wire.Arrangement) (Dims, error) {
	order := make([]int, len(dims))
	for i := range order {
		order[i] = i
	}
	if len(axes) == 0 {
		axes = slices.Clone(order)
		slices.Reverse(axes)
	}
	if !slices.Equal(slices.Sorted(slices.Values(axes)), order) {
		return nil, wire.Errorf(ErrInvalid, "%v is not an order of the axes of the shape %v", axes, dims)
	}
	dims = slices.Clone(dims)
	for i := range axes {
		from := slices.Index(order, axes[i])
		if from == i {
			continue
		}
		to := from + 1
		for to < len(order) && order[to] == axes[i+to-from] {
			to++
		}
		*steps = append(*steps, wire.Arrangement{Dims: [4]int64{int64(dims[:i].Len()), int64(dims[i:from].Len()), int64(dims[from:to].Len()), int64(dims[to:].Len())}})
		dims = slices.Concat(dims[:i], dims[from:to], dims[i:from], dims[to:])
		order = slices.Concat(order[:i], order[from:to], order[i:from], order[to:])
	}
	return dims, nil
}

// derive makes an array from one on the GPU, whose shape was seen to be from.
func derive[T Number](a *array, from, dims Dims, m wire.Derive, others ...*array) (*Array[T], error) {
	c, made := a.res.conn, &array{elem: a.elem, dims: dims}
	return makeArray[T](c, made, a.res.private || len(others) > 0 && others[0].res.private, func(h wire.Handle) error {
		for _, source := range append(others, a) {
			if err := source.res.checkUsable(c); err != nil {
				return err
			} else if source.backing != nil {
				return errNotOnGPU()
			}
		}
		if !slices.Equal(a.dims, from) {
			return wire.Errorf(ErrInvalid, "the shape has changed from %v to %v meanwhile", from, a.dims)
		}
		m.Handle, m.Source = h, a.res.handle
		return c.out.Send(&m)
	})
}

// Span is the indices along one dimension of an [Array], from From up to but not including To, Step apart.
// A Step of 0 is 1.
type Span struct{ From, To, Step int }

// End is, as a Span's To, the length of its dimension.
const End = -1

// Slice returns a copy of a part of a, with a span for each of its first dimensions.
func (a *Array[T]) Slice(spans ...Span) (*Array[T], error) {
	a = a.orPlaceholder()
	from := a.shape()
	if len(spans) > len(from) {
		return nil, wire.Errorf(ErrInvalid, "there are %d spans for the shape %v", len(spans), from)
	}
	ones := [4]int64{1, 1, 1, 1}
	s, dims := wire.Slice{Dims: ones, Step: ones, Count: ones}, slices.Clone(from)
	for i, length := range from {
		span := Span{To: End}
		if i < len(spans) {
			span = spans[i]
		}
		if span.To == End {
			span.To = length
		}
		if span.From < 0 || span.From > span.To || span.To > length || span.Step < 0 {
			return nil, wire.Errorf(ErrInvalid, "%+v does not fit in axis %d of the shape %v", span, i, from)
		}
		step, j := min(max(span.Step, 1), max(length, 1)), 4-len(from)+i
		dims[i] = (span.To - span.From + step - 1) / step
		s.Dims[j], s.Start[j], s.Step[j], s.Count[j] = int64(length), int64(span.From), int64(step), int64(dims[i])
	}
	return derive[T](a.array, from, dims, wire.Derive{Slice: &s})
}

// ReduceAxis returns an array that lacks an axis, with that reduced to one value. If a sum or a
// product does not fit in T, every use of the result gives ErrOverflow.
func (a *Array[T]) ReduceAxis(r Reduction, axis int) (*Array[T], error) {
	a = a.orPlaceholder()
	from := a.shape()
	if err := from.checkAxis(axis); err != nil {
		return nil, err
	}
	return derive[T](a.array, from, slices.Concat(from[:axis], from[axis+1:]), wire.Derive{AxisReduction: &wire.AxisReduction{Dims: from.around(axis), Reduction: r}})
}

// MatMul returns the product of two matrices. A vector on the left is a row, and on the right
// a column; the product then lacks that dimension. A product of whole numbers is exact: if an element
// does not fit in T, every use of the result gives ErrOverflow.
func (a *Array[T]) MatMul(b *Array[T]) (*Array[T], error) {
	a = a.orPlaceholder()
	if b.untyped() == nil {
		return nil, errNilHandle("array")
	}
	left, right := a.shape(), b.shape()
	if len(left) < 1 || len(left) > 2 || len(right) < 1 || len(right) > 2 || left[len(left)-1] != right[0] {
		return nil, wire.Errorf(ErrInvalid, "a matrix of shape %v cannot be multiplied by one of %v", left, right)
	}
	rows, columns := left[:len(left)-1], right[1:]
	times := wire.MatMul{Right: b.res.handle, M: int64(rows.Len()), K: int64(right[0]), N: int64(columns.Len())}
	return derive[T](a.array, left, slices.Concat(rows, columns), wire.Derive{MatMul: &times}, b.array)
}

// NewArrayFromTexture copies a texture, on the GPU, to an array of height×width×4, or of
// height×width if it has one channel. As float32, 8- and 16-bit channels are from 0 to 1.
func NewArrayFromTexture[T uint8 | float32](t *Texture) (*Array[T], error) {
	if t.sampled() == nil {
		return nil, errNilHandle("texture")
	}
	c, a := t.res.conn, &array{elem: TypeOf[T](), dims: Dims{t.desc.Height, t.desc.Width, 4}}
	if t.desc.Format == R8 || t.desc.Format == R32F {
		a.dims = a.dims[:2]
	}
	return makeArray[T](c, a, t.res.private, func(h wire.Handle) error {
		if err := t.res.checkUsable(c); err != nil {
			return err
		}
		return c.out.Send(&wire.Derive{Handle: h, Source: t.res.handle, Texels: &wire.TexelType{Elem: a.elem}})
	})
}

// Texture copies an array of uint8 or float32 to a new texture, on the GPU. It undoes
// [NewArrayFromTexture], so the shape must suit the format.
func (a *Array[T]) Texture(format Format, opts TextureOptions) (*Texture, error) {
	a = a.orPlaceholder()
	c, dims := a.res.conn, a.shape()
	channels := Dims{4}
	if format == R8 || format == R32F {
		channels = nil
	}
	if len(dims) < 2 || !slices.Equal(dims[2:], channels) || a.elem != protocol.ElemUint8 && a.elem != protocol.ElemFloat32 {
		return nil, wire.Errorf(ErrInvalid, "an array of %v of %v is not %v pixels: those are uint8 or float32, with the shape [height width] and then %v", dims, a.elem, format, channels)
	}
	desc := opts.describe(image.Pt(dims[1], dims[0]), format)
	return createTexture(c, desc, opts.Private || a.res.private, func(h wire.Handle) error {
		if err := a.res.checkUsable(c); err != nil {
			return err
		}
		return c.out.Send(&wire.ArrayToTexture{Handle: h, Source: a.res.handle, Desc: desc, Private: opts.Private})
	})
}
