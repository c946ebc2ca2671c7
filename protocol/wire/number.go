package wire

import (
	"math"

	"github.com/gpusrv/gpusrv/protocol"
)

// Abs is math.Abs for the float32s of draw lists, without the two conversions.
func Abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

// IsInteger reports whether e is a whole number.
func IsInteger(e protocol.Elem) bool { return e >= protocol.ElemInt32 }

// IsComplex reports whether e has two parts.
func IsComplex(e protocol.Elem) bool {
	return e == protocol.ElemComplex64 || e == protocol.ElemComplex128
}

// ComponentBytes is the size of one, or 0 if it is unknown.
func ComponentBytes(c protocol.Component) int {
	return [...]int{4, 2, 1, 1, 2, 2, 1, 1, 2, 2, 4, 4, 0}[min(c, protocol.Int32+1)]
}
