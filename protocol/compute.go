package protocol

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
