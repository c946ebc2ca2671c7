package client

import (
	"slices"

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

// NewPipeline checks opts against a program, which must have each of its inputs fed.
func (c *Conn) NewPipeline(program *Program, opts PipelineOptions) (*Pipeline, error) {
	if program == nil {
		return nil, wire.Errorf(ErrHandle, "the program is nil")
	}
	if err := program.checkNames(opts.Vertices); err != nil {
		return nil, err
	}
	state := copyState(opts)
	ask := func(h, program wire.Handle) *pending {
		return c.ask(&wire.CreatePipeline{Handle: h, Program: program, State: state}, nil)
	}
	res, err := c.createWaiting(wire.KindPipeline, func(h wire.Handle) error {
		if err := program.res.usable(c); err != nil {
			return err
		}
		c.remember(h, func(h wire.Handle, parts []wire.Handle) (func() error, error) {
			return ask(h, parts[0]).wait, nil
		}, c.capture(program.res.handle))
		return ask(h, program.res.handle).wait()
	})
	if err != nil {
		return nil, err
	}
	return &Pipeline{res, program, wire.UsesDepth(&opts), len(opts.Vertices)}, nil
}

// copyState returns what the application cannot change.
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
				if err := p.dropped("input", a.Name); err != nil {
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

// Release gives the pipeline up. Releasing it again does nothing.
func (p *Pipeline) Release() { p.orPlaceholder().res.release() }
