package resources

import (
	"fmt"
	"time"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// ProgramSource is a program on its way in.
type ProgramSource struct {
	Vertex, Fragment string // whole
	// A kernel has these instead. Probe, if it is set, is compiled only for Finish to look at.
	Kernel, Probe string
	Args          []protocol.KernelArg

	// Finish adds what only the text tells to what the compiler has found, and has the last word
	// on its failure. A probe that has not compiled has no Info.
	Finish func(shader, probe *gpu.Shader, failure error) error

	Digest  Digest
	Private bool
}

// program is compiled, or being compiled.
type program struct {
	shader *gpu.Shader
	probe  *gpu.Shader
	probed bool
	source *ProgramSource // nil once it is finished
	args   []protocol.KernelArg
	err    error
}

// Program hashes the two stages, or a kernel and its arguments.
func (h *Hasher) Program(source *ProgramSource) Digest {
	first, second := source.Vertex, source.Fragment
	if source.Kernel != "" {
		first, second = source.Kernel, fmt.Sprint("kernel ", source.Args)
	}
	defer h.count(len(first)+len(second), time.Now())
	leaves := []dedupe.Key{dedupe.Sum([]byte(first)), dedupe.Sum([]byte(second))}
	return Digest{key: dedupe.Root(describe('P'), leaves...), leaves: leaves}
}

// CreateProgram gives h a program, and starts compiling it unless that has been done.
func (c *Client) CreateProgram(h wire.Handle, source *ProgramSource) error {
	s := c.store
	// A driver does not say what a program takes. This is the order of it.
	size := int64(32<<10 + 2*len(source.Vertex) + 2*len(source.Fragment) + 2*len(source.Kernel))
	kind := wire.KindProgram
	if source.Kernel != "" {
		kind = wire.KindKernel
	}
	return c.create(h, kind, func(sl *slot) error {
		return c.findOrStore(sl, source.Digest, size, func() (*content, error) {
			if err := c.checkAnchored(size); err != nil {
				return nil, err
			}
			if err := s.makeRoom(claim{bytes: size}); err != nil {
				return nil, err
			}
			s.physical += size
			s.programBytes += size
			s.counters.Compilations++
			p := s.startProgram(source)
			return s.enter(&content{kind: KindProgram, private: source.Private, logical: size, program: p}), nil
		})
	})
}

func (s *Store) startProgram(source *ProgramSource) *program {
	p := &program{source: source, args: source.Args}
	if source.Kernel == "" {
		p.shader = s.dev.StartShader(source.Vertex, source.Fragment)
		return p
	}
	p.shader = s.dev.StartKernel(source.Kernel)
	if source.Probe != "" {
		p.probe = s.dev.StartKernel(source.Probe)
	}
	return p
}

// Program returns the shader of a program or a kernel, or nil while it is being compiled.
func (c *Client) Program(h wire.Handle) (*gpu.Shader, error) {
	kind := wire.KindProgram
	if h.Kind() == wire.KindKernel {
		kind = wire.KindKernel
	}
	sl, err := c.lookup(h, kind)
	if err != nil {
		return nil, err
	}
	p := sl.content.program
	if p.source != nil && !p.finish(c.store.dev) {
		return nil, nil
	}
	if p.err != nil { // it is not worth caching
		c.store.index.Forget(sl.content.entry)
	}
	return p.shader, p.err
}

// finish reports whether the compiler is done.
func (p *program) finish(dev gpu.Device) (done bool) {
	if p.probe != nil && !p.probed {
		var err error
		p.probed, err = dev.FinishShader(p.probe)
		if !p.probed {
			return false
		} else if err != nil {
			p.probe.Info = wire.ProgramInfo{}
		}
	}
	done, p.err = dev.FinishShader(p.shader)
	if !done {
		return false
	}
	p.err = p.source.Finish(p.shader, p.probe, p.err)
	p.dropProbe(dev)
	p.source = nil
	return true
}

func (p *program) dropProbe(dev gpu.Device) {
	if p.probe != nil {
		dev.FreeShader(p.probe)
		p.probe = nil
	}
}

// Kernel returns one that has been compiled, and its arguments.
func (c *Client) Kernel(h wire.Handle) (*gpu.Shader, []protocol.KernelArg, error) {
	sl, err := c.lookup(h, wire.KindKernel)
	if err != nil {
		return nil, nil, err
	}
	shader, err := c.Program(h)
	if shader == nil && err == nil {
		err = wire.Errorf(protocol.CodeInvalid, "the kernel is still being compiled")
	}
	return shader, sl.content.program.args, err
}

func (s *Store) freeProgram(c *content) {
	s.dev.FreeShader(c.program.shader)
	c.program.dropProbe(s.dev)
	s.physical -= c.logical
	s.programBytes -= c.logical
}
