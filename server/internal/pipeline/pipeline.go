// Package pipeline checks clients' pipelines and passes, and runs them on the device.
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
	vertexEnd []int // for each slot, where the last attribute ends in a vertex; 0 if the shader reads none
	writes    bool
	variants  variants
	// Rate is the measured speed of a client's pipeline, in draws and hundreds of vertices.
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
	p := &Pipeline{Pipeline: gpu.Pipeline{Shader: shader, State: state}, vertexEnd: make([]int, len(state.Vertices))}
	for i := range shader.Info.Attributes {
		if err := p.addAttribute(&shader.Info.Attributes[i], shader.Locations[i]); err != nil {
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
				return invalid("there is no stencil state %s", wire.FormatStruct(f))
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

// addAttribute adds the columns of one of the vertex shader's inputs.
func (p *Pipeline) addAttribute(input *wire.Variable, location int) error {
	matches := 0
	for slot, layout := range p.State.Vertices {
		for _, a := range layout.Attributes {
			if a.Name != input.Name {
				continue
			}
			matches++
			if a.Count == 0 {
				a.Count = input.Rows
			}
			columns, size := input.Columns*input.Count, wire.ComponentBytes(a.Type)
			switch {
			case size == 0 || a.Count < 1 || a.Count > 4:
				return invalid("the attribute %q cannot be %d of type %d", a.Name, a.Count, a.Type)
			case input.Scalar != wire.Float && (a.Type < protocol.Uint8 || (input.Scalar == wire.Uint) != (a.Type%2 == protocol.Uint8%2)):
				return invalid("the input %q is of %v, and its attribute is not", a.Name, input.Scalar)
			case a.Offset < 0 || a.Offset > layout.Stride-columns*a.Count*size:
				return invalid("the attribute %q is %d bytes from %d, which do not fit in a stride of %d", a.Name, columns*a.Count*size, a.Offset, layout.Stride)
			case (a.Offset|layout.Stride)%size != 0:
				return invalid("the attribute %q needs an offset and a stride that are multiples of %d", a.Name, size)
			}
			if err := wire.CheckLimit("attribute locations", int64(location+columns), wire.MaxAttributes); err != nil {
				return err
			}
			for i := range columns {
				p.Columns = append(p.Columns, gpu.Column{
					Location: location + i, Slot: slot, Offset: a.Offset + i*a.Count*size, Count: a.Count, Type: a.Type, Integer: input.Scalar != wire.Float,
				})
			}
			p.vertexEnd[slot] = max(p.vertexEnd[slot], a.Offset+columns*a.Count*size)
		}
	}
	if matches != 1 {
		return invalid("the vertex shader's input %q has %d attributes, and needs one", input.Name, matches)
	}
	return nil
}
