package protocol

import "fmt"

// Elem is the type of an array's elements, which are little-endian.
type Elem uint8

// The element types. A complex number is its real part and then its imaginary one.
const (
	ElemFloat32 Elem = iota
	ElemFloat64
	ElemComplex64
	ElemComplex128
	ElemInt32
	ElemUint32
	ElemUint8
)

// Bytes is the size of one, or 0 if it is unknown.
func (e Elem) Bytes() int64 { return [...]int64{4, 8, 8, 16, 4, 4, 1, 0}[min(e, ElemUint8+1)] }

// String returns the name of the Go type.
func (e Elem) String() string {
	if e.Bytes() == 0 {
		return fmt.Sprintf("type %d", uint8(e))
	}
	return [...]string{"float32", "float64", "complex64", "complex128", "int32", "uint32", "uint8"}[e]
}

// MemInfo accounts for the memory of all clients' arrays, in bytes.
type MemInfo struct {
	_ struct{}

	InUseBytes  int64 `json:"in_use_bytes" msgpack:"in_use"` // by arrays, and by operations under way
	CachedBytes int64 `json:"cached_bytes" msgpack:"cached"` // content that nobody holds, in case it is supplied again
	PooledBytes int64 `json:"pooled_bytes" msgpack:"pooled"` // free, for reuse
	PeakBytes   int64 `json:"peak_bytes" msgpack:"peak"`     // the most that those three have come to since the last GC
	// Blocks lists up to 65,536 of them, the largest first.
	Blocks []Block `json:"blocks" msgpack:"blocks"`
}

// Block is one allocation on the device.
type Block struct {
	_ struct{}

	Bytes   int64  `json:"bytes" msgpack:"bytes"`
	State   string `json:"state" msgpack:"state"`     // "held", "working", "cached" or "pooled"
	Holders int    `json:"holders" msgpack:"holders"` // arrays, of any client
	Yours   bool   `json:"yours" msgpack:"yours"`     // one of them is the asking client's
}
