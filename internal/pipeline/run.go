package pipeline

import (
	"image"
	"math"

	"github.com/gpusrv/gpusrv/internal/driver"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/resources"
)

// runner is a pass being drawn.
type runner struct {
	driver.Pass
	client      *resources.Client
	target      driver.Attachments
	mostStorage int64
	mostSide    int64
	calls       int64
	err         error
	inUse
}

// inUse is what a change of pipeline forgets.
type inUse struct {
	using    *Pipeline
	vertices [protocol.MaxAttributes]binding
	bindings [protocol.MaxSamplers + 2*protocol.MaxBlocks]binding
	indices  binding
	each     int // bytes in an index

	// These hold from the first draw after a change to what is bound.
	checked                     bool
	mostVertices, mostInstances int64
}

// binding is what the client has asked for, and what that has come to.
type binding struct {
	protocol.Bound
	applied bool
	buffer  *resources.Mesh
	bytes   driver.Range
}

// Run draws on the device's thread, and returns the number of draw calls. A draw that
// cannot be made is left out, and the first such error is returned.
func (p *Pass) Run(dev driver.Device, client *resources.Client, target driver.Surface) (int64, error) {
	r := runner{client: client, mostStorage: dev.Info().MaxStorage, mostSide: int64(dev.Info().MaxSide), target: driver.Attachments{Color: target, Size: target.Texture.Size}}
	if p.head.Depth != 0 {
		if err := client.Attach(&r.target, p.head.Depth, p.head.Resumed != 0); err != nil {
			return 0, err
		}
	}
	r.Pass = dev.BeginPass(r.target)
	defer r.End()
	for steps, pipelines := p.steps, p.Pipelines; len(steps) > 0; {
		s, err := *record[protocol.Step](steps), error(nil)
		data := steps[stepBytes:][:recordBytes(s, r.using)]
		switch steps = steps[stepBytes+len(data):]; s.Op {
		case protocol.StepDraw:
			err = r.draw(record[protocol.Call](data), s.Index != 0)
		case protocol.StepUniform:
			r.SetUniform(int(s.Index), data)
		case protocol.StepUse:
			r.inUse = inUse{using: pipelines[0]}
			r.Use(&pipelines[0].Pipeline)
			pipelines = pipelines[1:]
		default:
			err = r.set(s, data)
		}
		if err != nil && r.err == nil {
			r.err = err
		}
	}
	return r.calls, r.err
}

func (r *runner) set(s protocol.Step, data []byte) error {
	switch i := int(s.Index); {
	case s.Op == protocol.StepViewport:
		return r.setViewport(record[protocol.Rect](data).Rectangle())
	case s.Op == protocol.StepScissor:
		r.SetScissor(record[protocol.Rect](data).Rectangle().Intersect(image.Rectangle{Max: r.target.Size}))
	case s.Op == protocol.StepStencil:
		r.SetStencil(uint8(i))
	case s.Op == protocol.StepClearDepth:
		depth := *record[float32](data)
		if !(depth >= 0 && depth <= 1) || r.target.Depth == nil {
			return invalid("depth cannot be cleared to %v, or the pass has none", depth)
		}
		r.ClearDepth(depth, uint8(i))
	case r.using == nil:
		return errNoPipeline()
	case s.Op == protocol.StepVertices && i < len(r.using.reach):
		r.vertices[i], r.checked = binding{Bound: *record[protocol.Bound](data)}, false
	case s.Op == protocol.StepBind && i < len(r.using.Shader.Info.Bindings):
		r.bindings[i], r.checked = binding{Bound: *record[protocol.Bound](data)}, false
	case s.Op == protocol.StepIndices && (i == 2 || i == 4):
		r.indices, r.each = binding{Bound: *record[protocol.Bound](data)}, i
	default:
		return invalid("the pipeline has no vertex slot, binding or size of index %d", i)
	}
	return nil
}

// setViewport refuses what the driver would shrink or move without a word. Nothing is
// drawn until there is another.
func (r *runner) setViewport(to image.Rectangle) error {
	if to.Empty() || !to.Overlaps(image.Rectangle{Max: r.target.Size}) {
		r.SetViewport(image.Rectangle{})
		return nil
	}
	err := protocol.CheckLimit("the side of a viewport", int64(max(to.Dx(), to.Dy())), r.mostSide)
	if err != nil {
		to = image.Rectangle{}
	}
	r.SetViewport(to)
	return err
}

func errNoPipeline() error { return invalid("the pass has no pipeline") }

func (r *runner) draw(call *protocol.Call, indexed bool) error {
	if !r.checked {
		if err := r.check(); err != nil {
			return err
		}
	}
	if call.Count == 0 || call.Instances == 0 {
		return nil
	}
	if total := uint64(call.Count) * uint64(call.Instances); total > protocol.MaxDrawVertices {
		return protocol.CheckLimit("vertices in a draw", int64(min(total, math.MaxInt64)), protocol.MaxDrawVertices)
	}
	if int64(call.FirstInstance)+int64(call.Instances) > r.mostInstances {
		return invalid("%d instances from %d are more than the %d in the buffers", call.Instances, call.FirstInstance, r.mostInstances)
	}
	if indexed {
		if err := r.checkIndices(call); err != nil {
			return err
		}
	} else if int64(call.First)+int64(call.Count) > r.mostVertices {
		return invalid("%d vertices from %d are more than the %d in the buffers", call.Count, call.First, r.mostVertices)
	}
	r.Draw(call, indexed)
	if r.calls++; r.using.writes {
		r.Barrier()
		r.checked = false
	}
	return nil
}

func (r *runner) checkIndices(call *protocol.Call) error {
	b := &r.indices
	if !b.applied {
		if b.Handle == 0 {
			return invalid("a draw lacks its indices")
		}
		if int(b.Offset)%r.each != 0 {
			return misaligned("the indices", b.Offset, r.each)
		}
		if err := r.resolve(b); err != nil {
			return err
		}
		r.SetIndices(b.bytes, r.each)
		b.applied = true
	}
	if have := b.bytes.Size / r.each; int64(call.First)+int64(call.Count) > int64(have) {
		return invalid("%d indices from %d are more than the %d in the buffer", call.Count, call.First, have)
	}
	if call.BaseVertex < 0 {
		return invalid("the base vertex is %d, and cannot be negative", call.BaseVertex)
	}
	return r.client.CheckIndices(b.buffer, b.bytes.Offset+int(call.First)*r.each, int(call.Count), r.each, r.mostVertices-int64(call.BaseVertex))
}
