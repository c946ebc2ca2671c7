package pipeline

import (
	"unsafe"

	"github.com/gpusrv/gpusrv/internal/resources"
	"github.com/gpusrv/gpusrv/internal/wire"
)

// Pass is steps whose structure has been checked. What they bind is checked as they run.
type Pass struct {
	head      wire.Pass
	steps     []byte
	Pipelines []*Pipeline // of each StepUse in turn
	// SamplesTarget says that it binds the texture that it draws into.
	SamplesTarget bool
}

const stepBytes = int(unsafe.Sizeof(wire.Step{}))

// record returns the start of data, which is long enough, as a T.
func record[T any](data []byte) *T { return (*T)(unsafe.Pointer(&data[0])) }

// recordBytes returns the size of a step's record, or -1 if there is no such step.
func recordBytes(s wire.Step, using *Pipeline) int {
	switch s.Op {
	case wire.StepDraw:
		return int(unsafe.Sizeof(wire.Call{}))
	case wire.StepUniform:
		if using != nil && int(s.Index) < len(using.Shader.Info.Uniforms) {
			return using.Shader.Info.Uniforms[s.Index].Bytes()
		}
	case wire.StepVertices, wire.StepIndices, wire.StepBind:
		return int(unsafe.Sizeof(wire.Bound{}))
	case wire.StepViewport, wire.StepScissor:
		return int(unsafe.Sizeof(wire.Rect{}))
	case wire.StepUse, wire.StepClearDepth:
		return 4
	case wire.StepStencil:
		return 0
	}
	return -1
}

// Parse goes on using steps, which no client can change. Any goroutine may call it.
func Parse(head wire.Pass, steps []byte, target wire.Handle, find func(wire.Handle, wire.Kind) (resources.Item, error)) (*Pass, error) {
	p := &Pass{head: head, steps: steps}
	var using *Pipeline
	for len(steps) >= stepBytes {
		s := *record[wire.Step](steps)
		size := recordBytes(s, using)
		if steps = steps[stepBytes:]; size < 0 || size > len(steps) {
			return nil, invalid("a pass has step %d with index %d, which is unknown or cut short", s.Op, s.Index)
		}
		switch s.Op {
		case wire.StepUse:
			item, err := find(*record[wire.Handle](steps), wire.KindPipeline)
			if err != nil {
				return nil, err
			}
			using = item.(*Pipeline)
			p.Pipelines = append(p.Pipelines, using)
		case wire.StepBind:
			p.SamplesTarget = p.SamplesTarget || record[wire.Bound](steps).Handle == target
		}
		steps = steps[size:]
	}
	if len(steps) > 0 {
		return nil, invalid("a pass ends inside a step")
	}
	return p, nil
}
