package client

import (
	"slices"

	"github.com/gpusrv/gpusrv/client/internal/transport"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// PipelineOptions are how a program draws. The zero value draws both sides of triangles that have no
// attributes, with no tests and no blending. See [protocol.PipelineOptions] for its fields.
type PipelineOptions = protocol.PipelineOptions

// Pipeline is a program with all the state that it draws with. It never changes.
type Pipeline struct {
	res       *resource
	program   *Program
	usesDepth bool
	slots     int // for vertex buffers
}

// NewPipeline makes a pipeline of a program and the state in opts, which must feed each of the program's inputs.
func (c *Conn) NewPipeline(program *Program, opts PipelineOptions) (*Pipeline, error) {
	if orZero(program).res == nil {
		return nil, errNilHandle("program")
	}
	if err := program.checkNames(opts.Vertices); err != nil {
		return nil, err
	}
	state := copyState(opts)
	ask := func(h, program wire.Handle) *transport.Pending {
		return c.out.Ask(&wire.CreatePipeline{Handle: h, Program: program, State: state}, nil)
	}
	res, err := createWaiting(c, wire.KindPipeline, func(h wire.Handle) error {
		if err := program.res.checkUsable(c); err != nil {
			return err
		}
		c.handles.SetRecipe(h, func(h wire.Handle, parts []wire.Handle) (func() error, error) {
			return ask(h, parts[0]).Wait, nil
		}, c.handles.Capture(program.res.handle))
		return ask(h, program.res.handle).Wait()
	})
	return unlessError(&Pipeline{res, program, wire.UsesDepth(&opts), len(opts.Vertices)}, err)
}

// copyState returns a deep copy, which the application cannot change.
func copyState(s PipelineOptions) PipelineOptions {
	s.Vertices = slices.Clone(s.Vertices)
	for i := range s.Vertices {
		s.Vertices[i].Attributes = slices.Clone(s.Vertices[i].Attributes)
	}
	if s.Blend != nil {
		s.Blend = new(*s.Blend)
	}
	if s.Stencil != nil {
		s.Stencil = new(*s.Stencil)
	}
	return s
}

func (p *Program) checkNames(layouts []VertexLayout) error {
	size := len(layouts)
	for _, layout := range layouts {
		for _, a := range layout.Attributes {
			size += 64 + len(a.Name)
			if !slices.ContainsFunc(p.info.Attributes, func(v wire.Variable) bool { return v.Name == a.Name }) {
				if err := p.checkUnused("input", a.Name); err != nil {
					return err
				}
			}
		}
	}
	if err := wire.CheckLimit("vertex buffers", int64(len(layouts)), wire.MaxAttributes); err != nil {
		return err
	}
	return wire.CheckLimit("bytes that describe vertices", int64(size), wire.MaxLayoutBytes)
}

// Release frees the pipeline. Releasing it again does nothing.
func (p *Pipeline) Release() { p.resource().release() }

// Lost returns why a recovery has lost the pipeline, or nil: see [Texture.Lost].
func (p *Pipeline) Lost() error { return p.resource().lost() }

// SetLabel names the pipeline in statistics: see [Texture.SetLabel].
func (p *Pipeline) SetLabel(label string) error { return p.resource().setLabel(label) }

func (p *Pipeline) resource() *resource { return orZero(p).res.orPlaceholder("pipeline") }
