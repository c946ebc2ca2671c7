package pipeline

import (
	"unsafe"

	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/resources"
)

// Pass is steps whose structure has been checked. What they bind is checked as they run.
type Pass struct {
	head      protocol.Pass
	steps     []byte
	Pipelines []*Pipeline // of each StepUse in turn
	// SamplesTarget says that it binds the texture that it draws into.
	SamplesTarget bool
}

const stepBytes = int(unsafe.Sizeof(protocol.Step{}))

// record returns the start of data, which is long enough, as a T.
func record[T any](data []byte) *T { return (*T)(unsafe.Pointer(&data[0])) }

// recordBytes returns the size of a step's record, or -1 if there is no such step.
func recordBytes(s protocol.Step, using *Pipeline) int {
	switch s.Op {
	case protocol.StepDraw:
		return int(unsafe.Sizeof(protocol.Call{}))
	case protocol.StepUniform:
		if using != nil && int(s.Index) < len(using.Shader.Info.Uniforms) {
			return using.Shader.Info.Uniforms[s.Index].Bytes()
		}
	case protocol.StepVertices, protocol.StepIndices, protocol.StepBind:
		return int(unsafe.Sizeof(protocol.Bound{}))
	case protocol.StepViewport, protocol.StepScissor:
		return int(unsafe.Sizeof(protocol.Rect{}))
	case protocol.StepUse, protocol.StepClearDepth:
		return 4
	case protocol.StepStencil:
		return 0
	}
	return -1
}

// Parse goes on using steps, which no client can change. Any goroutine may call it.
func Parse(head protocol.Pass, steps []byte, target protocol.Handle, find func(protocol.Handle, protocol.Kind) (resources.Item, error)) (*Pass, error) {
	p := &Pass{head: head, steps: steps}
	var using *Pipeline
	for len(steps) >= stepBytes {
		s := *record[protocol.Step](steps)
		size := recordBytes(s, using)
		if steps = steps[stepBytes:]; size < 0 || size > len(steps) {
			return nil, invalid("a pass has step %d with index %d, which is unknown or cut short", s.Op, s.Index)
		}
		switch s.Op {
		case protocol.StepUse:
			item, err := find(*record[protocol.Handle](steps), protocol.KindPipeline)
			if err != nil {
				return nil, err
			}
			using = item.(*Pipeline)
			p.Pipelines = append(p.Pipelines, using)
		case protocol.StepBind:
			p.SamplesTarget = p.SamplesTarget || record[protocol.Bound](steps).Handle == target
		}
		steps = steps[size:]
	}
	if len(steps) > 0 {
		return nil, invalid("a pass ends inside a step")
	}
	return p, nil
}
