// Package pipeline checks what clients ask of their own shaders, and has the device do it.
package pipeline

import (
	"math"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// Pipeline is a pinned program with its state.
type Pipeline struct {
	resources.Entry
	gpu.Pipeline
	reach  []int // for each slot, the bytes of a record that are read; 0 if none is
	writes bool
	// Rate is for a client's own pipeline, in draws and hundreds of vertices.
	Rate sched.Rate
}

func invalid(format string, args ...any) error {
	return wire.Errorf(protocol.CodeInvalid, format, args...)
}

// New checks state against a finished shader.
func New(shader *gpu.Shader, state protocol.PipelineOptions) (*Pipeline, error) {
	if err := checkState(&state); err != nil {
		return nil, err
	}
	p := &Pipeline{Pipeline: gpu.Pipeline{Shader: shader, State: state}, reach: make([]int, len(state.Vertices))}
	for i := range shader.Info.Attributes {
		if err := p.feed(&shader.Info.Attributes[i], shader.Locations[i]); err != nil {
			return nil, err
		}
	}
	for _, b := range shader.Info.Bindings {
		p.writes = p.writes || b.Writes
	}
	return p, nil
}

func checkState(s *protocol.PipelineOptions) error {
	if err := wire.CheckLimit("vertex buffers", int64(len(s.Vertices)), wire.MaxAttributes); err != nil {
		return err
	}
	for slot, layout := range s.Vertices {
		if layout.Stride <= 0 {
			return invalid("vertex buffer %d has a stride of %d", slot, layout.Stride)
		}
		if err := wire.CheckLimit("vertex stride", int64(layout.Stride), wire.MaxStride); err != nil {
			return err
		}
	}
	if s.Topology > protocol.Points || s.Cull > protocol.CullFront || s.DepthTest > protocol.CompareGreater || !(math.Abs(float64(s.DepthBias))+math.Abs(float64(s.SlopeBias)) < math.MaxFloat32) {
		return invalid("there is no topology %d with culling %d, depth test %d and biases %v and %v", s.Topology, s.Cull, s.DepthTest, s.DepthBias, s.SlopeBias)
	}
	if s.Stencil != nil {
		for _, f := range [...]protocol.StencilFace{s.Stencil.Front, s.Stencil.Back} {
			if f.Test > protocol.CompareGreater || max(f.Fail, f.DepthFail, f.Pass) > protocol.StencilDecrementWrap {
				return invalid("there is no stencil state %s", wire.Fields(f))
			}
		}
	}
	if s.Blend != nil {
		for _, e := range [...]protocol.Equation{s.Blend.Color, s.Blend.Alpha} {
			if max(e.Src, e.Dst) > protocol.FactorOneMinusDstAlpha || e.Combine > protocol.CombineMax {
				return invalid("there is no blend equation %+v", e)
			}
		}
	}
	return nil
}

// feed adds the columns of one of the shader's inputs.
func (p *Pipeline) feed(input *wire.Variable, location int) error {
	fed := 0
	for slot, layout := range p.State.Vertices {
		for _, a := range layout.Attributes {
			if a.Name != input.Name {
				continue
			}
			fed++
			if a.Count == 0 {
				a.Count = input.Rows
			}
			columns, each := input.Columns*input.Count, wire.ComponentBytes(a.Type)
			switch {
			case each == 0 || a.Count < 1 || a.Count > 4:
				return invalid("the attribute %q cannot be %d of type %d", a.Name, a.Count, a.Type)
			case input.Scalar != wire.Float && (a.Type < protocol.Uint8 || (input.Scalar == wire.Uint) != (a.Type%2 == protocol.Uint8%2)):
				return invalid("the input %q is of %v, and its attribute is not", a.Name, input.Scalar)
			case a.Offset < 0 || a.Offset > layout.Stride-columns*a.Count*each:
				return invalid("the attribute %q is %d bytes from %d, which do not fit in a stride of %d", a.Name, columns*a.Count*each, a.Offset, layout.Stride)
			case (a.Offset|layout.Stride)%each != 0:
				return invalid("the attribute %q needs an offset and a stride that are multiples of %d", a.Name, each)
			}
			if err := wire.CheckLimit("attribute locations", int64(location+columns), wire.MaxAttributes); err != nil {
				return err
			}
			for i := range columns {
				p.Columns = append(p.Columns, gpu.Column{
					Location: location + i, Slot: slot, Offset: a.Offset + i*a.Count*each, Count: a.Count, Type: a.Type, Integer: input.Scalar != wire.Float,
				})
			}
			p.reach[slot] = max(p.reach[slot], a.Offset+columns*a.Count*each)
		}
	}
	if fed != 1 {
		return invalid("the vertex shader's input %q has %d attributes, and needs one", input.Name, fed)
	}
	return nil
}
