package pipeline

import (
	"image"
	"math"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// runner is a pass being drawn.
type runner struct {
	gpu.Pass
	client      *resources.Client
	target      gpu.Attachments
	mostStorage int64
	mostSide    int64
	calls       int64
	err         error
	meter       *sched.Meter
	clearing    *sched.Rate
	inUse

	// These are set again after a pause.
	viewport, scissor image.Rectangle
	stencil           uint8
	uniforms          [][]byte // by index; nil for one that is not set
}

// inUse is what a change of pipeline forgets.
type inUse struct {
	using    *Pipeline
	vertices [wire.MaxAttributes]binding
	bindings [wire.MaxSamplers + 2*wire.MaxBlocks]binding
	indices  binding
	each     int // bytes in an index

	// These hold from the first draw after a change to what is bound.
	checked                     bool
	mostVertices, mostInstances int64
}

// binding is what the client has asked for, and what that has come to.
type binding struct {
	wire.Bound
	applied bool
	buffer  *resources.Mesh
	bytes   gpu.Range
}

// Run draws on the device's thread, and returns the number of draw calls. A draw that
// cannot be made is left out, and the first such error is returned. It may pause between two.
// It is an error too if the device has ended a shader's loops early.
func (p *Pass) Run(dev gpu.Device, meter *sched.Meter, clearing *sched.Rate, client *resources.Client, target gpu.Surface) (int64, error) {
	attachments := gpu.Attachments{Color: target, Size: target.Texture.Size}
	if !p.checksLoops() {
		return p.run(dev, meter, clearing, client, attachments)
	}
	flag, err := gpu.NewLoopFlag(dev)
	if err != nil {
		return 0, err
	}
	defer flag.Free(dev)
	attachments.LoopFlag = flag
	calls, err := p.run(dev, meter, clearing, client, attachments)
	if err == nil && calls > 0 {
		err = awaitLoopFlag(dev, meter, flag)
	}
	return calls, err
}

func (p *Pass) run(dev gpu.Device, meter *sched.Meter, clearing *sched.Rate, client *resources.Client, target gpu.Attachments) (int64, error) {
	all := image.Rectangle{Max: target.Size}
	r := runner{
		client: client, meter: meter, clearing: clearing, mostStorage: dev.Info().MaxStorage, mostSide: int64(dev.Info().MaxSide),
		target: target, viewport: all, scissor: all, uniforms: p.uniforms[:0],
	}
	if err := r.begin(dev, p.head.Depth, p.head.Resumed != 0); err != nil {
		return 0, err
	}
	for steps, pipelines := p.steps, p.Pipelines; len(steps) > 0; {
		if meter.Due() {
			r.End()
			meter.Pause()
			if err := r.resume(dev, p.head.Depth); err != nil {
				return r.calls, err
			}
		}
		s, err := *record[wire.Step](steps), error(nil)
		data := steps[stepBytes:][:recordBytes(s, r.using)]
		switch steps = steps[stepBytes+len(data):]; s.Op {
		case wire.StepDraw:
			err = r.draw(record[wire.Call](data), s.Index != 0)
		case wire.StepUniform:
			r.uniforms[s.Index] = data
			r.SetUniform(int(s.Index), data)
		case wire.StepUse:
			r.inUse = inUse{using: pipelines[0]}
			r.uniforms = append(r.uniforms[:0], make([][]byte, len(r.using.Shader.Info.Uniforms))...)
			p.uniforms = r.uniforms
			r.Use(&r.using.Pipeline)
			pipelines = pipelines[1:]
		default:
			err = r.set(s, data)
		}
		if err != nil && r.err == nil {
			r.err = err
		}
	}
	r.End()
	return r.calls, r.err
}

func (r *runner) begin(dev gpu.Device, depth wire.Handle, resumed bool) error {
	if depth != 0 {
		if err := r.client.Attach(&r.target, depth, resumed); err != nil {
			return err
		}
	}
	r.Pass = dev.BeginPass(r.target)
	return nil
}

// resume begins again with all that was in force. What is bound may have moved, so the next draw looks it up.
func (r *runner) resume(dev gpu.Device, depth wire.Handle) error {
	if err := r.begin(dev, depth, true); err != nil {
		return err
	}
	r.SetViewport(r.viewport)
	r.SetScissor(r.scissor)
	r.SetStencil(r.stencil)
	if r.using == nil {
		return nil
	}
	r.Use(&r.using.Pipeline)
	for i, data := range r.uniforms {
		if data != nil {
			r.SetUniform(i, data)
		}
	}
	r.forgetApplied()
	return nil
}

func (r *runner) set(s wire.Step, data []byte) error {
	switch i := int(s.Index); {
	case s.Op == wire.StepViewport:
		return r.setViewport(record[wire.Rect](data).Rectangle())
	case s.Op == wire.StepScissor:
		r.scissor = record[wire.Rect](data).Rectangle().Intersect(image.Rectangle{Max: r.target.Size})
		r.SetScissor(r.scissor)
	case s.Op == wire.StepStencil:
		r.stencil = uint8(i)
		r.SetStencil(r.stencil)
	case s.Op == wire.StepClearDepth:
		depth := *record[float32](data)
		if !(depth >= 0 && depth <= 1) || r.target.Depth == nil {
			return invalid("depth cannot be cleared to %v, or the pass has none", depth)
		}
		r.meter.Spend(r.clearing, int64(r.scissor.Dx()*r.scissor.Dy()))
		r.ClearDepth(depth, uint8(i))
	case r.using == nil:
		return errNoPipeline()
	case s.Op == wire.StepVertices && i < len(r.using.reach):
		r.vertices[i], r.checked = binding{Bound: *record[wire.Bound](data)}, false
	case s.Op == wire.StepBind && i < len(r.using.Shader.Info.Bindings):
		r.bindings[i], r.checked = binding{Bound: *record[wire.Bound](data)}, false
	case s.Op == wire.StepIndices && (i == 2 || i == 4):
		r.indices, r.each = binding{Bound: *record[wire.Bound](data)}, i
	default:
		return invalid("the pipeline has no vertex slot, binding or size of index %d", i)
	}
	return nil
}

// setViewport refuses what the driver would shrink or move without a word. Nothing is
// drawn until there is another.
func (r *runner) setViewport(to image.Rectangle) (err error) {
	r.viewport = (image.Rectangle{})
	if to.Overlaps(image.Rectangle{Max: r.target.Size}) {
		err = wire.CheckLimit("the side of a viewport", int64(max(to.Dx(), to.Dy())), r.mostSide)
		if err == nil {
			r.viewport = to
		}
	}
	r.SetViewport(r.viewport)
	return err
}

func errNoPipeline() error { return invalid("the pass has no pipeline") }

func (r *runner) draw(call *wire.Call, indexed bool) error {
	if !r.checked {
		if err := r.check(); err != nil {
			return err
		}
	}
	if call.Count == 0 || call.Instances == 0 {
		return nil
	}
	if total := uint64(call.Count) * uint64(call.Instances); total > wire.MaxDrawVertices {
		return wire.CheckLimit("vertices in a draw", int64(min(total, math.MaxInt64)), wire.MaxDrawVertices)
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
	if r.meter.Abandoned() {
		return nil
	}
	r.meter.Spend(&r.using.Rate, 1+int64(call.Count)*int64(call.Instances)/100)
	r.Draw(call, indexed)
	r.calls++
	if r.using.writes {
		r.Barrier()
		r.checked = false
	}
	return nil
}

func (r *runner) checkIndices(call *wire.Call) error {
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
