package gpu

import (
	"encoding/binary"

	"github.com/gpusrv/gpusrv/protocol/wire"
)

// LoopCheck names a GLSL function, bool(), which a device with a limit on loops links into each
// stage of a Shader that declares it. The function raises the LoopFlag of the pass or dispatch
// if the invocation has reached the limit, so that a loop may have been ended early. It returns true.
const LoopCheck = "gpusrv_check_loops"

// IsActive names a GLSL function that is linked together with LoopCheck. It returns false in a fragment shader's helper
// invocation, and in a SIMD lane that has no invocation.
const IsActive = "gpusrv_is_active"

// LoopFlag is where shaders report that they have reached the limit on loops. Shaders are
// shared between clients, so each pass or run of a kernel has a flag of its own. Zero is none.
type LoopFlag Buffer

// NewLoopFlag returns a flag that is not raised.
func NewLoopFlag(dev Device) (LoopFlag, error) {
	counters := binary.NativeEndian.AppendUint32(make([]byte, 4), 1) // the flag, and a constant for IsActive
	b, err := dev.NewBuffer(len(counters))
	if err == nil {
		dev.WriteBuffer(Range{Buffer: b}, counters)
	}
	return LoopFlag(b), err
}

// Check waits for the GPU, and returns an error that names the limit if f has been raised.
func (f LoopFlag) Check(dev Device) error {
	var count [4]byte
	dev.Barrier()
	dev.ReadBuffer(Range{Buffer: Buffer(f), Size: len(count)}, count[:])
	if count == [4]byte{} {
		return nil
	}
	allowed := int64(dev.Info().Compute.LoopIterations)
	err := wire.AsError(wire.CheckLimit("loop iterations", allowed+1, allowed), 0)
	err.Message += ": llvmpipe ends a shader's loops there, counting all loops of the invocations that run together, so the result is wrong"
	return err
}

// Free deletes f's buffer.
func (f LoopFlag) Free(dev Device) { dev.FreeBuffer(Buffer(f)) }
