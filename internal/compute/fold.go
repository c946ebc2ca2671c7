package compute

import (
	"math"
	"unsafe"

	"github.com/gpusrv/gpusrv/internal/wire"
	"github.com/gpusrv/gpusrv/protocol"
)

// fold reduces values on the host. Whole numbers wrap, as they do in Go.
type fold struct {
	elem      protocol.Elem
	reduction protocol.Reduction
	total     complex128
}

func newFold(e protocol.Elem, r protocol.Reduction) *fold {
	least, most := math.Inf(-1), math.Inf(1)
	if e == protocol.ElemInt32 {
		least, most = math.MinInt32, math.MaxInt32
	} else if wire.IsInteger(e) {
		least, most = 0, math.MaxUint32
	}
	return &fold{elem: e, reduction: r, total: complex([...]float64{0, 1, most, least}[r], 0)}
}

func as[T any](v *wire.Value) *T { return (*T)(unsafe.Pointer(v)) }

func (f *fold) add(values []wire.Value) {
	if f.elem == protocol.ElemFloat32 && f.reduction == protocol.ReduceSum { // the usual one, while the GPU stands idle
		sum := real(f.total)
		for i := range values {
			sum += float64(*as[float32](&values[i]))
		}
		f.total = complex(sum, 0)
		return
	}
	for i := range values {
		switch v := f.decode(&values[i]); {
		case f.reduction == protocol.ReduceMin:
			f.total = complex(min(real(f.total), real(v)), 0)
		case f.reduction == protocol.ReduceMax:
			f.total = complex(max(real(f.total), real(v)), 0)
		case wire.IsInteger(f.elem) && f.reduction == protocol.ReduceSum:
			f.total = complex(float64(word(f.total)+word(v)), 0)
		case wire.IsInteger(f.elem):
			f.total = complex(float64(word(f.total)*word(v)), 0)
		case f.reduction == protocol.ReduceSum:
			f.total += v
		case wire.IsComplex(f.elem):
			f.total *= v
		default:
			f.total = complex(real(f.total)*real(v), 0)
		}
	}
}

func word(v complex128) uint32 { return uint32(int64(real(v))) }

func (f *fold) decode(v *wire.Value) complex128 {
	switch f.elem {
	case protocol.ElemFloat32, protocol.ElemComplex64: // the kernel leaves the rest zero
		return complex128(*as[complex64](v))
	case protocol.ElemFloat64, protocol.ElemComplex128:
		return *as[complex128](v)
	case protocol.ElemInt32:
		return complex(float64(*as[int32](v)), 0)
	}
	return complex(float64(*as[uint32](v)), 0)
}

func (f *fold) value() wire.Value {
	var aligned complex128
	v := (*wire.Value)(unsafe.Pointer(&aligned))
	switch {
	case f.elem == protocol.ElemUint8:
		v[0] = uint8(word(f.total))
	case wire.IsInteger(f.elem):
		*as[uint32](v) = word(f.total)
	case f.elem == protocol.ElemFloat32 || f.elem == protocol.ElemComplex64:
		*as[complex64](v) = complex64(f.total)
	default:
		aligned = f.total
	}
	return *v
}
