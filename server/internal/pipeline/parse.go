package pipeline

import (
	"unsafe"

	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// Pass is a list of steps whose structure has been checked. Their bindings are checked as they run.
type Pass struct {
	head      wire.Pass
	steps     []byte
	uniforms  [][]byte    // the buffer for runner.uniforms
	Pipelines []*Pipeline // of each StepUse in turn
	// SamplesTarget says that the pass binds the texture that it draws into.
	SamplesTarget bool
}

const stepBytes = int(unsafe.Sizeof(wire.Step{}))

// record returns the start of data, which is long enough, as a T.
func record[T any](data []byte) *T { return (*T)(unsafe.Pointer(&data[0])) }

// recordBytes returns the size of a step's record, or -1 if there is no such step.
func recordBytes(s wire.Step, pipeline *Pipeline) int {
	switch s.Op {
	case wire.StepDraw:
		return int(unsafe.Sizeof(wire.Call{}))
	case wire.StepUniform:
		if pipeline != nil && int(s.Index) < len(pipeline.Shader.Info.Uniforms) {
			return pipeline.Shader.Info.Uniforms[s.Index].Bytes()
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

// Parse fills an empty Pass from steps, which it keeps and which no client may be able to change. Any goroutine may
// call it.
func (p *Pass) Parse(head wire.Pass, steps []byte, target wire.Handle, find func(wire.Handle, wire.Kind) (resources.Item, error)) error {
	p.head, p.steps = head, steps
	var pipeline *Pipeline
	for len(steps) >= stepBytes {
		s := *record[wire.Step](steps)
		size := recordBytes(s, pipeline)
		steps = steps[stepBytes:]
		if size < 0 || size > len(steps) {
			return invalid("a pass has step %d with index %d, which is unknown or cut short", s.Op, s.Index)
		}
		switch s.Op {
		case wire.StepUse:
			item, err := find(*record[wire.Handle](steps), wire.KindPipeline)
			if err != nil {
				return err
			}
			pipeline = item.(*Pipeline)
			p.Pipelines = append(p.Pipelines, pipeline)
		case wire.StepBind:
			p.SamplesTarget = p.SamplesTarget || record[wire.Bound](steps).Handle == target
		}
		steps = steps[size:]
	}
	if len(steps) > 0 {
		return invalid("a pass ends inside a step")
	}
	return nil
}

// Reset empties p, and keeps its buffers.
func (p *Pass) Reset() {
	clear(p.Pipelines)
	clear(p.uniforms[:cap(p.uniforms)])
	*p = Pass{Pipelines: p.Pipelines[:0], uniforms: p.uniforms[:0]}
}
