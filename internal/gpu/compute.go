package gpu

import "image"

// Compute is the part of a Device that runs compute shaders.
type Compute interface {
	// Dispatch runs a compute shader. Until a Barrier, its writes are not visible, and it may overlap the next
	// dispatch.
	Dispatch(*Dispatch)
	// DispatchNothing makes llvmpipe compile a kernel's machine code, and runs no work group.
	DispatchNothing(*Shader)
	Barrier()

	// NewBlock allocates a buffer of exactly size bytes, with undefined contents. A mapped buffer is in host memory,
	// which any goroutine may use while the GPU does not.
	NewBlock(size int, mapped bool) (Buffer, []byte, error)
	ZeroRange(Range)
	// UploadFrom and ReadInto are like Upload and Read, for packed rows in a buffer, with a byte or a float for each
	// channel. Neither waits.
	UploadFrom(dst Surface, r image.Rectangle, src Buffer, floats bool)
	ReadInto(src Surface, r image.Rectangle, dst Buffer, floats bool)

	// StartTimer starts a query for the time at which the GPU finishes the work issued so far. Once a later fence has
	// passed, TimerResult returns that time in nanoseconds, and deletes the query.
	StartTimer() TimerQuery
	TimerResult(TimerQuery) int64
}

// TimerQuery names a timer query.
type TimerQuery uint32

// Dispatch is one run of a kernel. Indexes are those in the shader's Info.
type Dispatch struct {
	Shader   *Shader
	Blocks   []Range
	Uniforms [][]byte // an empty value selects the shader's default
	Groups   [3]int
	LoopFlag LoopFlag
}
