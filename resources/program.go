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
	// A kernel has these instead. Probe, if set, is compiled only for Finish to look at.
	Kernel, Probe string
	Args          []protocol.KernelArg

	// Finish adds facts from the text to those that the compiler has found, and returns the error
	// to report. A probe that has not compiled has no Info.
	Finish func(shader, probe *gpu.Shader, failure error) error

	Digest  Digest
	Private bool
}

// program is a program or a kernel that is compiled, or being compiled.
type program struct {
	header
	memory *deviceMemory
	shader *gpu.Shader
	probe  *gpu.Shader
	probed bool
	source *ProgramSource // nil once the compiler is done
	args   []protocol.KernelArg
	err    error
}

func (p *program) free() {
	p.memory.dev.FreeShader(p.shader)
	p.dropProbe()
	p.memory.count(p.kind, -p.logical)
}

func (p *program) residency() residency { return residency{device: p.logical} }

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
	// A driver does not say what a program takes. This is the order of magnitude.
	size := int64(32<<10 + 2*len(source.Vertex) + 2*len(source.Fragment) + 2*len(source.Kernel))
	kind := wire.KindProgram
	if source.Kernel != "" {
		kind = wire.KindKernel
	}
	return c.create(h, kind, func(sl *slot) error {
		return c.findOrStore(sl, source.Digest, size, func() (content, error) {
			if err := c.quota.checkUnspillable(size); err != nil {
				return nil, err
			}
			p := &program{header: header{kind: KindProgram, private: source.Private, logical: size}, memory: c.store.memory, source: source, args: source.Args}
			if err := p.memory.allocate(allocation{kind: p.kind, bytes: size}, p.start); err != nil {
				return nil, err
			}
			c.counters.Compilations++
			return c.index.add(p), nil
		})
	})
}

// start never fails, since finish reports the compiler's errors.
func (p *program) start() error {
	dev, source := p.memory.dev, p.source
	if source.Kernel == "" {
		p.shader = dev.StartShader(source.Vertex, source.Fragment)
		return nil
	}
	p.shader = dev.StartKernel(source.Kernel)
	if source.Probe != "" {
		p.probe = dev.StartKernel(source.Probe)
	}
	return nil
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
	p := sl.content.(*program)
	if p.source != nil && !p.finish() {
		return nil, nil
	}
	if p.err != nil { // a failure is not worth caching
		c.index.dropKeys(p)
	}
	return p.shader, p.err
}

// finish reports whether the compiler is done.
func (p *program) finish() (done bool) {
	if p.probe != nil && !p.probed {
		var err error
		p.probed, err = p.memory.dev.FinishShader(p.probe)
		if !p.probed {
			return false
		} else if err != nil {
			p.probe.Info = wire.ProgramInfo{}
		}
	}
	done, p.err = p.memory.dev.FinishShader(p.shader)
	if !done {
		return false
	}
	p.err = p.source.Finish(p.shader, p.probe, p.err)
	p.dropProbe()
	p.source = nil
	return true
}

func (p *program) dropProbe() {
	if p.probe != nil {
		p.memory.dev.FreeShader(p.probe)
		p.probe = nil
	}
}

// Kernel returns a compiled kernel and its arguments.
func (c *Client) Kernel(h wire.Handle) (*gpu.Shader, []protocol.KernelArg, error) {
	sl, err := c.lookup(h, wire.KindKernel)
	if err != nil {
		return nil, nil, err
	}
	shader, err := c.Program(h)
	if shader == nil && err == nil {
		err = wire.Errorf(protocol.CodeInvalid, "the kernel is still being compiled")
	}
	return shader, sl.content.(*program).args, err
}
