package wire

import (
	"github.com/gpusrv/gpusrv/protocol"
)

// The server sees an array as a flat sequence of elements. The client keeps its shape, and sends it with each request
// that depends on it. Counts and offsets are in elements.

// Value holds the bytes of one element, padded with zeros.
type Value [16]byte

// FileAccess is what the client does with the bytes of an AccessFile.
type FileAccess uint8

// The accesses. Each waits for the transfers that use the file.
const (
	WillRead    FileAccess = iota // fails if any of the bytes is lost
	WillWrite                     // fails if the file is too short or not open for writing
	HasWritten                    // the bytes are no longer lost
	WriteFailed                   // the bytes are lost
)

// Arrangement is one step of a Rearrange. It views an array as four dimensions, the last of which varies fastest, and
// exchanges the middle two or, with Flip, reverses the second.
type Arrangement struct {
	Dims [4]int64 `msgpack:"dims"`
	Flip bool     `msgpack:"flip,omitempty"`
}

// Slice takes Count indices of each dimension, Step apart, from Start.
type Slice struct {
	Dims  [4]int64 `msgpack:"dims"`
	Start [4]int64 `msgpack:"start"`
	Step  [4]int64 `msgpack:"step"`
	Count [4]int64 `msgpack:"count"`
}

// AxisReduction reduces the middle of three dimensions.
type AxisReduction struct {
	Dims      [3]int64           `msgpack:"dims"`
	Reduction protocol.Reduction `msgpack:"reduction"`
}

// MatMul is the product of an M×K matrix with a K×N one.
type MatMul struct {
	Right Handle `msgpack:"right"`
	M     int64  `msgpack:"m"`
	K     int64  `msgpack:"k"`
	N     int64  `msgpack:"n"`
}

// TexelType says what each channel of a texture is in an array: a uint8 or a float32.
type TexelType struct {
	Elem protocol.Elem `msgpack:"elem,omitempty"`
}

// IsInteger reports whether e is an integer type.
func IsInteger(e protocol.Elem) bool { return e >= protocol.ElemInt32 }

// IsComplex reports whether e is a complex type.
func IsComplex(e protocol.Elem) bool {
	return e == protocol.ElemComplex64 || e == protocol.ElemComplex128
}
