package protocol

import "fmt"

// Reduction is an operation that combines many values into one.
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

	Name    string `msgpack:"name"`              // the array's name in the kernel's source
	Type    Elem   `msgpack:"type,omitempty"`    // the type of the array's elements
	Written bool   `msgpack:"written,omitempty"` // the kernel writes the array as well as reading it
	// Chunked has the kernel run for one piece of the array at a time, and see only that.
	// Such an array may have any size, and be in a file or in host memory.
	Chunked bool `msgpack:"chunked,omitempty"`
}

// Limits describes the capabilities of the device.
type Limits struct {
	_ struct{}

	Renderer     string `json:"renderer" msgpack:"renderer"` // the driver's name for the device
	Driver       string `json:"driver" msgpack:"driver"`
	Software     bool   `json:"software" msgpack:"software"`             // the device is the CPU
	MemoryBytes  int64  `json:"memory_bytes" msgpack:"memory"`           // 0 if the driver does not say
	BudgetBytes  int64  `json:"budget_bytes" msgpack:"budget"`           // the limit on all clients' content on the device
	QuotaBytes   int64  `json:"quota_bytes" msgpack:"quota"`             // logical bytes, for each client
	TextureSide  int    `json:"texture_side" msgpack:"side"`             // a texture with a longer side is stored in tiles
	Samples      int    `json:"samples" msgpack:"samples"`               // the largest sample count of a pass
	ChunkBytes   int64  `json:"chunk_bytes" msgpack:"chunk"`             // an array is stored in chunks of this size
	StorageBytes int64  `json:"storage_block_bytes" msgpack:"storage"`   // the size of the largest storage block
	Arguments    int    `json:"kernel_arguments" msgpack:"arguments"`    // the most arguments that a kernel can take
	SharedBytes  int    `json:"shared_bytes" msgpack:"shared"`           // in a work group
	GroupSize    [3]int `json:"group_size" msgpack:"group"`              // the largest work group size along each axis
	Invocations  int    `json:"group_invocations" msgpack:"invocations"` // in a work group
	Groups       [3]int `json:"groups" msgpack:"groups"`                 // the most work groups in one run, along each axis

	// LoopIterations is where the device ends a shader's loops, or 0 if it never does. It counts all
	// loops of the invocations that run together. Work that reaches it fails with CodeLimit.
	LoopIterations int `json:"loop_iterations" msgpack:"loops"`

	// These are 0 unless the driver reports them.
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

// Bytes returns the size of one element, or 0 if the type is unknown.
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

	InUseBytes  int64 `json:"in_use_bytes" msgpack:"in_use"` // held by arrays, and by operations in progress
	CachedBytes int64 `json:"cached_bytes" msgpack:"cached"` // content that nobody holds, kept in case it is supplied again
	PooledBytes int64 `json:"pooled_bytes" msgpack:"pooled"` // free, for reuse
	PeakBytes   int64 `json:"peak_bytes" msgpack:"peak"`     // the largest sum of the three fields above since the last GC
	// Blocks lists up to 65,536 allocations, the largest first.
	Blocks []Block `json:"blocks" msgpack:"blocks"`
}

// Block is one allocation on the device.
type Block struct {
	_ struct{}

	Bytes   int64  `json:"bytes" msgpack:"bytes"`
	State   string `json:"state" msgpack:"state"`     // "held", "working", "cached" or "pooled"
	Holders int    `json:"holders" msgpack:"holders"` // the number of arrays, of any client, that use the block
	Yours   bool   `json:"yours" msgpack:"yours"`     // an array of the asking client uses the block
}
