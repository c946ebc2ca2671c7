package protocol

import "fmt"

// Reduction is a way to make one value of many.
type Reduction uint8

// The reductions.
const (
	ReduceSum Reduction = iota
	ReduceProduct
	ReduceMin
	ReduceMax
)

// KernelArg declares an array that a kernel takes.
type KernelArg struct {
	_ struct{}

	Name    string `msgpack:"name"`              // in the source
	Type    Elem   `msgpack:"type,omitempty"`    // of its elements
	Written bool   `msgpack:"written,omitempty"` // as well as read
	// Chunked has the kernel run for one piece of the array at a time, and see only that.
	// Such an array may have any size, and be in a file or in host memory.
	Chunked bool `msgpack:"chunked,omitempty"`
}

// Limits are what the device can do.
type Limits struct {
	_ struct{}

	Renderer     string `json:"renderer" msgpack:"renderer"` // the driver's name for the device
	Driver       string `json:"driver" msgpack:"driver"`
	Software     bool   `json:"software" msgpack:"software"`             // the device is the CPU
	MemoryBytes  int64  `json:"memory_bytes" msgpack:"memory"`           // 0 if the driver does not say
	BudgetBytes  int64  `json:"budget_bytes" msgpack:"budget"`           // of content on the device, for all clients
	QuotaBytes   int64  `json:"quota_bytes" msgpack:"quota"`             // logical bytes, for each client
	TextureSide  int    `json:"texture_side" msgpack:"side"`             // a longer texture is kept in pieces
	Samples      int    `json:"samples" msgpack:"samples"`               // the most for each pixel of a pass
	ChunkBytes   int64  `json:"chunk_bytes" msgpack:"chunk"`             // an array lies in pieces of this size
	StorageBytes int64  `json:"storage_block_bytes" msgpack:"storage"`   // in one block
	Arguments    int    `json:"kernel_arguments" msgpack:"arguments"`    // of a kernel
	SharedBytes  int    `json:"shared_bytes" msgpack:"shared"`           // in a work group
	GroupSize    [3]int `json:"group_size" msgpack:"group"`              // of a work group, along each axis
	Invocations  int    `json:"group_invocations" msgpack:"invocations"` // in a work group
	Groups       [3]int `json:"groups" msgpack:"groups"`                 // in one run

	// LoopIterations is where the device ends a shader's loops, or 0 if it never does. It counts all
	// loops of the invocations that run together. Work that reaches it fails with CodeLimit.
	LoopIterations int `json:"loop_iterations" msgpack:"loops"`

	// These are 0 unless the device tells.
	Processors int `json:"processors" msgpack:"processors"`
	WarpSize   int `json:"warp_size" msgpack:"warp"`
	Warps      int `json:"warps_per_processor" msgpack:"warps"`
}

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
