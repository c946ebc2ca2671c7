package pipeline

import (
	"cmp"
	"image"
	"math"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// runner holds the state of a pass while it is drawn.
type runner struct {
	gpu.Pass
	dev         gpu.Device
	depth       wire.Handle
	broken      error // why the pass could not begin again; it is then not open
	notCompiled error // why a worker has failed to compile a variant
	endsTurn    bool  // the last draw makes the driver compile, which the meter has not counted
	client      *resources.Client
	target      gpu.Attachments
	maxStorage  int64
	maxSide     int64
	calls       int64
	err         error
	meter       *sched.Meter
	clearRate   *sched.Rate
	pipelineState

	// These are set again after a pause.
	viewport, scissor image.Rectangle
	stencil           uint8
	uniforms          [][]byte // by index; nil for one that is not set
}

// pipelineState is the state that a change of pipeline resets.
type pipelineState struct {
	pipeline  *Pipeline
	vertices  [wire.MaxAttributes]binding
	bindings  [wire.MaxSamplers + 2*wire.MaxBlocks]binding
	indices   binding
	indexSize int // bytes in an index

	sampled      [wire.MaxSamplers]gpu.Sampling
	variantReady bool // prepareVariant has passed the pipeline with that sampling

	// bindAll sets these at the first draw after a binding has changed.
	bound                     bool
	maxVertices, maxInstances int64
}

// binding is a client's request, and the buffer range that it resolves to.
type binding struct {
	wire.Bound
	applied bool
	buffer  *resources.Mesh
	bytes   gpu.Range
}

// Run draws on the device's thread, and returns the number of draw calls. It may pause between draws. It leaves out
// each draw that fails, and returns the first error. It also fails if the device has ended a shader's loops early.
func (p *Pass) Run(dev gpu.Device, meter *sched.Meter, clearRate *sched.Rate, client *resources.Client, target gpu.Surface) (int64, error) {
	attachments := gpu.Attachments{Color: target, Size: target.Texture.Size}
	if !p.checksLoops() {
		return p.run(dev, meter, clearRate, client, attachments)
	}
	flag, err := gpu.NewLoopFlag(dev)
	if err != nil {
		return 0, err
	}
	defer flag.Free(dev)
	attachments.LoopFlag = flag
	calls, err := p.run(dev, meter, clearRate, client, attachments)
	if err == nil && calls > 0 {
		err = awaitLoopFlag(dev, meter, flag)
	}
	return calls, err
}

func (p *Pass) run(dev gpu.Device, meter *sched.Meter, clearRate *sched.Rate, client *resources.Client, target gpu.Attachments) (int64, error) {
	all := image.Rectangle{Max: target.Size}
	r := runner{
		dev: dev, depth: p.head.Depth, client: client, meter: meter, clearRate: clearRate, maxStorage: dev.Info().MaxStorage, maxSide: int64(dev.Info().MaxSide),
		target: target, viewport: all, scissor: all, uniforms: p.uniforms[:0],
	}
	if err := r.begin(p.head.Resumed != 0); err != nil {
		return 0, err
	}
	for steps, pipelines := p.steps, p.Pipelines; len(steps) > 0; {
		if r.isDue() {
			r.End()
			meter.Pause()
			r.resume()
		}
		if r.broken != nil {
			return r.calls, r.broken
		}
		s, err := *record[wire.Step](steps), error(nil)
		data := steps[stepBytes:][:recordBytes(s, r.pipeline)]
		switch steps = steps[stepBytes+len(data):]; s.Op {
		case wire.StepDraw:
			err = r.draw(record[wire.Call](data), s.Index != 0)
		case wire.StepUniform:
			r.uniforms[s.Index] = data
			r.SetUniform(int(s.Index), data)
		case wire.StepUse:
			r.pipelineState = pipelineState{pipeline: pipelines[0]}
			r.uniforms = append(r.uniforms[:0], make([][]byte, len(r.pipeline.Shader.Info.Uniforms))...)
			p.uniforms = r.uniforms
			r.Use(&r.pipeline.Pipeline)
			pipelines = pipelines[1:]
		default:
			err = r.set(s, data)
		}
		if err != nil && r.err == nil {
			r.err = err
		}
	}
	if r.broken == nil {
		r.End()
	}
	if r.endsTurn && r.isDue() {
		meter.Pause()
	}
	return r.calls, cmp.Or(r.broken, r.err)
}

// isDue reports whether the pass should pause.
func (r *runner) isDue() bool {
	if r.endsTurn {
		r.endsTurn = false
		return r.meter.Cut()
	}
	return r.broken == nil && r.meter.Due()
}

func (r *runner) begin(resumed bool) error {
	if r.depth != 0 {
		if err := r.client.Attach(&r.target, r.depth, resumed); err != nil {
			return err
		}
	}
	r.Pass = r.dev.BeginPass(r.target)
	return nil
}

// resume restores the pass's state after a pause. Bound resources may have moved, so the next draw looks them up.
func (r *runner) resume() {
	r.broken = r.begin(true)
	if r.broken != nil {
		return
	}
	r.SetViewport(r.viewport)
	r.SetScissor(r.scissor)
	r.SetStencil(r.stencil)
	if r.pipeline == nil {
		return
	}
	r.Use(&r.pipeline.Pipeline)
	for i, data := range r.uniforms {
		if data != nil {
			r.SetUniform(i, data)
		}
	}
	r.invalidateBindings()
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
		r.meter.Spend(r.clearRate, int64(r.scissor.Dx()*r.scissor.Dy()))
		r.ClearDepth(depth, uint8(i))
	case r.pipeline == nil:
		return errNoPipeline()
	case s.Op == wire.StepVertices && i < len(r.pipeline.vertexEnd):
		r.vertices[i], r.bound = binding{Bound: *record[wire.Bound](data)}, false
	case s.Op == wire.StepBind && i < len(r.pipeline.Shader.Info.Bindings):
		r.bindings[i], r.bound = binding{Bound: *record[wire.Bound](data)}, false
	case s.Op == wire.StepIndices && (i == 2 || i == 4):
		r.indices, r.indexSize = binding{Bound: *record[wire.Bound](data)}, i
	default:
		return invalid("the pipeline has no vertex slot, binding or size of index %d", i)
	}
	return nil
}

// setViewport refuses a viewport that the driver would silently shrink or move. Nothing is then drawn until the next
// one.
func (r *runner) setViewport(to image.Rectangle) (err error) {
	r.viewport = image.Rectangle{}
	if to.Overlaps(image.Rectangle{Max: r.target.Size}) {
		err = wire.CheckLimit("the side of a viewport", int64(max(to.Dx(), to.Dy())), r.maxSide)
		if err == nil {
			r.viewport = to
		}
	}
	r.SetViewport(r.viewport)
	return err
}

func errNoPipeline() error { return invalid("the pass has no pipeline") }

func (r *runner) draw(call *wire.Call, indexed bool) error {
	if !r.bound {
		if err := r.bindAll(); err != nil {
			return err
		}
	}
	if call.Count == 0 || call.Instances == 0 {
		return nil
	}
	if total := uint64(call.Count) * uint64(call.Instances); total > wire.MaxDrawVertices {
		return wire.CheckLimit("vertices in a draw", int64(min(total, math.MaxInt64)), wire.MaxDrawVertices)
	}
	if int64(call.FirstInstance)+int64(call.Instances) > r.maxInstances {
		return invalid("%d instances from %d are more than the %d in the buffers", call.Instances, call.FirstInstance, r.maxInstances)
	}
	if indexed {
		if err := r.checkIndices(call); err != nil {
			return err
		}
	} else if int64(call.First)+int64(call.Count) > r.maxVertices {
		return invalid("%d vertices from %d are more than the %d in the buffers", call.Count, call.First, r.maxVertices)
	}
	if r.meter.Abandoned() {
		return nil
	}
	if !r.variantReady && r.pipeline.variants.precompile != nil {
		if err := r.prepareVariant(); err != nil {
			return err
		}
		return r.draw(call, indexed) // The pass may have begun again, with nothing bound.
	}
	r.meter.Spend(&r.pipeline.Rate, 1+int64(call.Count)*int64(call.Instances)/100)
	r.Draw(call, indexed)
	r.calls++
	if r.pipeline.writes {
		r.Barrier()
		r.bound = false
	}
	return nil
}

func (r *runner) checkIndices(call *wire.Call) error {
	b := &r.indices
	if !b.applied {
		if b.Handle == 0 {
			return invalid("a draw lacks its indices")
		}
		if int(b.Offset)%r.indexSize != 0 {
			return misaligned("the indices", b.Offset, r.indexSize)
		}
		if err := r.resolve(b); err != nil {
			return err
		}
		r.SetIndices(b.bytes, r.indexSize)
		b.applied = true
	}
	if have := b.bytes.Size / r.indexSize; int64(call.First)+int64(call.Count) > int64(have) {
		return invalid("%d indices from %d are more than the %d in the buffer", call.Count, call.First, have)
	}
	if call.BaseVertex < 0 {
		return invalid("the base vertex is %d, and cannot be negative", call.BaseVertex)
	}
	return r.client.CheckIndices(b.buffer, b.bytes.Offset+int(call.First)*r.indexSize, int(call.Count), r.indexSize, r.maxVertices-int64(call.BaseVertex))
}
