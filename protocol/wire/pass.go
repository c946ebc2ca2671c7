package wire

import "github.com/gpusrv/gpusrv/protocol"

// Pass is the record of DrawPass. The command's Count is the bytes of Steps that
// follow. A pass starts with no pipeline, and with the target as its viewport and scissor.
type Pass struct {
	Depth Handle // the size of the target; 0 for none
	// Resumed is 1 if nothing has changed the target since the last pass with Depth, so that the pass keeps the
	// multisampled colour that Depth holds.
	Resumed uint32
}

// Step is the head of one step of a pass.
type Step struct {
	Op    StepOp
	Index uint16
}

// StepOp says what a Step does, and which record follows it.
type StepOp uint16

// The steps.
const (
	StepUse        StepOp = 1 + iota // a pipeline's Handle; all bindings and uniforms are forgotten
	StepVertices                     // a Bound, for the slot Index
	StepIndices                      // a Bound; Index is the bytes in each, 2 or 4
	StepBind                         // a Bound, for the program's binding Index
	StepUniform                      // all bytes of the program's uniform Index
	StepViewport                     // a Rect
	StepScissor                      // a Rect
	StepStencil                      // none; Index is the reference value
	StepClearDepth                   // a float32; Index is the stencil value
	StepDraw                         // a Call; Index is 1 if it counts indices
)

// Bound is a range of a buffer, or a texture with its sampler.
type Bound struct {
	Handle       Handle
	Offset, Size uint32 // a Size of 0 is all the rest
	Sampler      protocol.Sampler
}

// Call is one draw.
type Call struct {
	First, Count             uint32 // vertices or indices
	FirstInstance, Instances uint32
	BaseVertex               int32 // added to each index; not negative
}

// CheckSampler refuses a sampler with a field that is out of range.
func CheckSampler(s protocol.Sampler) error {
	if max(s.Mag, s.Min) > protocol.FilterNearest || s.Mip > protocol.FilterNone || max(s.WrapU, s.WrapV) > protocol.WrapMirror || s.Anisotropy > 16 || s.Compare > protocol.CompareGreater {
		return Errorf(protocol.CodeInvalid, "there is no sampler %s", FormatStruct(s))
	}
	return nil
}

// ComponentBytes returns the size of a vertex component, or 0 if c is unknown.
func ComponentBytes(c protocol.Component) int {
	return [...]int{4, 2, 1, 1, 2, 2, 1, 1, 2, 2, 4, 4, 0}[min(c, protocol.Int32+1)]
}

// UsesDepth reports whether a pass needs a depth buffer for s.
func UsesDepth(s *protocol.PipelineOptions) bool {
	return s.DepthTest != protocol.CompareAlways || s.DepthWrite || s.Stencil != nil
}
