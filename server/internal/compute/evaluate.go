package compute

import (
	"cmp"
	"math"
	"math/big"
	"math/cmplx"
	"slices"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/compute/kernel"
)

// fused is an expression that is ready to run.
type fused struct {
	*Task
	program   *program
	operands  []operand
	length    int64 // of each of those, or -1
	private   bool
	numbers   [][4]uint32
	cost      int64 // of an element
	eachGroup int64
}

func fuse(t *Task, x *kernel.Expression) (*fused, error) {
	if err := wire.CheckLimit("arrays in an expression", int64(len(x.Arrays)), int64(t.dev.Info().Compute.Arguments-1)); err != nil {
		return nil, err
	}
	f := &fused{Task: t, length: -1, eachGroup: x.GroupElements, numbers: make([][4]uint32, 1+len(x.Values)), cost: x.Result.Bytes() + x.Work}
	copy(shm.Bytes(f.numbers[1:]), shm.Bytes(x.Values))
	for i, h := range x.Arrays {
		a, err := t.array(h)
		if err == nil {
			err = f.admit(a, x.Elems[i])
		}
		if err != nil {
			return nil, err
		}
		f.operands, f.private, f.cost = append(f.operands, operand{array: a, reads: true}), f.private || a.Private, f.cost+a.Elem.Bytes()
	}
	var err error
	f.program, err = t.expressionProgram(x)
	return f, err
}

func (f *fused) admit(a *resources.Array, elem protocol.Elem) error {
	if a.Elem != elem || f.length >= 0 && a.Len != f.length {
		return invalid("an array of %d %v is used as one of %d %v", a.Len, a.Elem, max(f.length, a.Len), elem)
	}
	f.length = a.Len
	return nil
}

// each calls body with the blocks of each piece, and with the kernel's numbers set for it.
// The blocks reach on to a whole quad.
func (f *fused) each(body func(count int64, blocks []gpu.Range) error) error {
	const most = 4 * kernel.GroupSize << 15 // in a dispatch
	return f.stream(f.operands, f.length, min(f.slice/f.cost, most), false, func(first, count int64, blocks []gpu.Range) error {
		f.numbers[0] = [4]uint32{uint32(first), uint32(first >> 32), uint32(count)}
		for i := range blocks {
			blocks[i].Size = (blocks[i].Size + 63) &^ 63
		}
		if err := body(count, blocks); err != nil {
			return err
		}
		return f.spend(count * f.cost)
	})
}

// Assign stores an expression in an array, which is new if it has a length.
func Assign(t *Task, x *kernel.Expression, h wire.Handle, length *int64, private bool) error {
	f, err := fuse(t, x)
	if length == nil {
		dst, missing := t.destination(h)
		err = cmp.Or(err, missing)
		if err == nil {
			err = f.admit(dst, x.Result)
		}
		if err == nil {
			err = t.own(dst, 0, dst.Bytes(), true)
		}
		if err != nil {
			return err
		}
		return f.store(dst)
	}
	dst := &resources.Array{Elem: x.Result, Len: *length}
	if err == nil {
		dst.Private, err = private || f.private, f.admit(dst, x.Result)
	}
	if err != nil {
		return t.client.Poison(h, err)
	}
	return t.derive(h, dst, func() error { return f.store(dst) })
}

func (f *fused) store(dst *resources.Array) error {
	inputs := len(f.operands)
	out := slices.IndexFunc(f.operands, func(o operand) bool { return o.array == dst })
	if out < 0 {
		out, f.operands = inputs, append(f.operands, operand{array: dst})
	}
	f.operands[out].writes, f.operands[out].anyOrder = true, true
	return f.each(func(count int64, blocks []gpu.Range) error {
		f.run(f.program, [3]int{groupsFor(count, f.eachGroup), 1, 1}, f.numbers, append(blocks[:inputs:inputs], blocks[out])...)
		return nil
	})
}

// Reduce has each work group leave an accumulator, and folds those on the host. With wide, which is
// only for a sum, the result is an int64, a float64 or a complex128.
func Reduce(t *Task, x *kernel.Expression, wide bool) (wire.Value, error) {
	const room = 256 << 10
	r := x.Accumulator.Reduction
	if wide && r != protocol.ReduceSum {
		return wire.Value{}, invalid("only a sum has a wide result")
	}
	f, err := fuse(t, x)
	if err == nil && f.length < 0 {
		err = invalid("an expression with no array in it has no length to reduce")
	} else if err == nil && f.length == 0 && r >= protocol.ReduceMin {
		err = invalid("an empty array has no least or greatest element")
	}
	if err != nil {
		return wire.Value{}, err
	}
	partials, err := t.borrow(room, false) // a dispatch that writes to host memory ends slowly
	if err != nil {
		return wire.Value{}, err
	}
	fetched, err := t.borrow(room, true)
	if err != nil {
		return wire.Value{}, err
	}
	total, used := newFold(*x.Accumulator), 0
	var written []gpu.Range
	collect := func() {
		if used > 0 {
			t.dev.Barrier()
			t.dev.CopyBuffer(fetched.Range, gpu.Range{Buffer: partials.Buffer, Size: used})
			t.waitForGPU()
		}
		for _, w := range written {
			total.add(fetched.Mem[w.Offset:][:w.Size])
		}
		used, written = 0, written[:0]
	}
	err = f.each(func(count int64, blocks []gpu.Range) error {
		groups := groupsFor(count, x.GroupElements)
		into := gpu.Range{Buffer: partials.Buffer, Offset: used, Size: groups * int(x.Accumulator.Bytes())}
		t.run(f.program, [3]int{groups, 1, 1}, f.numbers, append(slices.Clip(blocks), into)...)
		used, written = (used+into.Size+wire.BlockAlignment-1)&^(wire.BlockAlignment-1), append(written, into)
		if used+into.Size > room { // no later piece is larger, and the next is looked up after the pause
			collect()
		}
		return nil
	})
	collect()
	switch {
	case err != nil:
		return wire.Value{}, err
	case wide:
		return total.wideSum()
	}
	return total.value()
}

// fold combines the accumulators of a reduction's work groups, on the host.
type fold struct {
	kernel.Accumulator
	whole    big.Int    // of a IntegerSum, which a file can take past 64 bits
	total    complex128 // of any other kind
	exponent float64    // the power of two that a ScaledProduct's total is multiplied by
}

func newFold(a kernel.Accumulator) *fold {
	return &fold{Accumulator: a, total: complex([...]float64{0, 1, math.Inf(1), math.Inf(-1)}[a.Reduction], 0)}
}

// add takes the accumulators of one dispatch.
func (f *fold) add(partials []byte) {
	switch f.Kind {
	case kernel.IntegerSum:
		var sum int64 // a dispatch has far fewer than 2³¹ elements
		for _, v := range shm.View[int64](partials) {
			sum += v
		}
		f.whole.Add(&f.whole, big.NewInt(sum))
	case kernel.RealSum:
		var sum float64
		for _, v := range shm.View[float64](partials) {
			sum += v
		}
		f.total += complex(sum, 0)
	case kernel.ComplexSum:
		for _, v := range shm.View[complex128](partials) {
			f.total += v
		}
	case kernel.ScaledProduct:
		for _, v := range shm.View[[2]complex128](partials) {
			f.multiply(v[0], real(v[1]))
		}
	default:
		f.addExtremes(partials)
	}
}

func (f *fold) multiply(factor complex128, exponent float64) {
	if wire.IsComplex(f.Elem) {
		f.total *= factor
	} else {
		f.total = complex(real(f.total)*real(factor), 0)
	}
	_, shift := math.Frexp(max(math.Abs(real(f.total)), math.Abs(imag(f.total))))
	f.total, f.exponent = scaled(f.total, -shift), f.exponent+exponent+float64(shift)
}

func scaled(z complex128, n int) complex128 {
	return complex(math.Ldexp(real(z), n), math.Ldexp(imag(z), n))
}

func (f *fold) addExtremes(partials []byte) {
	switch f.Elem {
	case protocol.ElemFloat32:
		foldExtremes(f, shm.View[float32](partials))
	case protocol.ElemFloat64:
		foldExtremes(f, shm.View[float64](partials))
	case protocol.ElemInt32:
		foldExtremes(f, shm.View[int32](partials))
	default:
		foldExtremes(f, shm.View[uint32](partials))
	}
}

func foldExtremes[T float32 | float64 | int32 | uint32](f *fold, values []T) {
	for _, v := range values {
		if f.Reduction == protocol.ReduceMin {
			f.total = complex(min(real(f.total), float64(v)), 0)
		} else {
			f.total = complex(max(real(f.total), float64(v)), 0)
		}
	}
}

func valueOf[T any](v T) (value wire.Value) {
	copy(value[:], shm.BytesOf(&v))
	return value
}

// wideSum returns a sum as an int64, a float64 or a complex128.
func (f *fold) wideSum() (wire.Value, error) {
	if f.Kind != kernel.IntegerSum {
		return valueOf(f.total), nil
	}
	if !f.whole.IsInt64() {
		return wire.Value{}, wire.Errorf(protocol.CodeOverflow, "the sum, %v, does not fit in int64", &f.whole)
	}
	return valueOf(f.whole.Int64()), nil
}

// value returns the result as an element, or an error if it does not fit in one.
func (f *fold) value() (wire.Value, error) {
	total := scaled(f.total, int(f.exponent))
	if f.Kind == kernel.IntegerSum {
		sum, _ := f.whole.Float64() // it is rounded only where it fits in no element
		total = complex(sum, 0)
	}
	var value wire.Value
	fits := true
	switch v := real(total); f.Elem {
	case protocol.ElemUint8:
		value, fits = valueOf(uint8(v)), v <= math.MaxUint8
	case protocol.ElemUint32:
		value, fits = valueOf(uint32(v)), v <= math.MaxUint32
	case protocol.ElemInt32:
		value, fits = valueOf(int32(v)), math.MinInt32 <= v && v <= math.MaxInt32
	case protocol.ElemFloat32, protocol.ElemComplex64:
		value, fits = valueOf(complex64(total)), cmplx.IsInf(f.total) || !cmplx.IsInf(complex128(complex64(total)))
	default:
		value = valueOf(total)
	}
	switch {
	case fits:
		return value, nil
	case f.Kind == kernel.IntegerSum:
		return value, wire.Errorf(protocol.CodeOverflow, "the sum, %v, does not fit in %v: use WideSum", &f.whole, f.Elem)
	case f.Kind == kernel.ScaledProduct:
		return value, wire.Errorf(protocol.CodeOverflow, "the product does not fit in %v: Convert the elements to a wider type", f.Elem)
	}
	return value, wire.Errorf(protocol.CodeOverflow, "the sum does not fit in %v: use WideSum", f.Elem)
}
