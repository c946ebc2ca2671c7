package compute

import (
	"math"
	"math/big"
	"math/cmplx"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/compute/kernel"
)

// fold combines the accumulators of a reduction's work groups, on the host.
type fold struct {
	kernel.Accumulator
	whole    big.Int    // of a WholeSum, which a file can take past 64 bits
	total    complex128 // of any other kind
	exponent float64    // the power of two that a ScaledProduct's total is multiplied by
}

func newFold(a kernel.Accumulator) *fold {
	return &fold{Accumulator: a, total: complex([...]float64{0, 1, math.Inf(1), math.Inf(-1)}[a.Reduction], 0)}
}

// add takes the accumulators of one dispatch.
func (f *fold) add(partials []byte) {
	switch f.Kind {
	case kernel.WholeSum:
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
	if f.Kind != kernel.WholeSum {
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
	if f.Kind == kernel.WholeSum {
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
	case f.Kind == kernel.WholeSum:
		return value, wire.Errorf(protocol.CodeOverflow, "the sum, %v, does not fit in %v: use WideSum", &f.whole, f.Elem)
	case f.Kind == kernel.ScaledProduct:
		return value, wire.Errorf(protocol.CodeOverflow, "the product does not fit in %v: Convert the elements to a wider type", f.Elem)
	}
	return value, wire.Errorf(protocol.CodeOverflow, "the sum does not fit in %v: use WideSum", f.Elem)
}
