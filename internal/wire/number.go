package wire

import "github.com/gpusrv/gpusrv/protocol"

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
