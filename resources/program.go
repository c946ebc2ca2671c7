package resources

import (
	"cmp"
	"fmt"
	"time"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// ProgramSource is a program or a kernel on its way in.
type ProgramSource struct {
	gpu.Source
	Args []protocol.KernelArg // of a kernel

	// Finish adds facts from the text to those that the compiler has found, and returns the error
	// to report. After a failure, the shader is an empty one.
	Finish func(shader *gpu.Shader, failure error) error

	Digest  Digest
	Private bool
}

func (s *ProgramSource) kind() wire.Kind {
	if s.Kernel != "" {
		return wire.KindKernel
	}
	return wire.KindProgram
}

// bytes is the order of magnitude of what the program takes, which a driver does not say.
func (s *ProgramSource) bytes() int64 {
	return int64(32<<10 + 2*len(s.Vertex) + 2*len(s.Fragment) + 2*len(s.Kernel))
}

// program is a compiled program or kernel.
type program struct {
	header
	memory *deviceMemory
	shader *gpu.Shader
	args   []protocol.KernelArg
}

func (p *program) free() {
	p.memory.dev.FreeShader(p.shader)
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

// CheckProgram refuses a program that the client has no room for, before it is compiled.
func (c *Client) CheckProgram(source *ProgramSource) error {
	return cmp.Or(c.quota.check(source.bytes()), c.quota.checkUnspillable(source.bytes()))
}

// HasProgram reports whether the client can share a stored program.
func (c *Client) HasProgram(source *ProgramSource) bool {
	return source.Digest.leaves != nil && c.find(source.Digest.key, false) != nil
}

// CreateProgram gives h a program, and takes over the shader. That may be nil if HasProgram has just been true.
func (c *Client) CreateProgram(h wire.Handle, source *ProgramSource, shader *gpu.Shader) error {
	memory, size := c.store.memory, source.bytes()
	err := c.create(h, source.kind(), func(sl *slot) error {
		return c.findOrStore(sl, source.Digest, size, func() (content, error) {
			if err := cmp.Or(source.Finish(shader, nil), c.quota.checkUnspillable(size)); err != nil {
				return nil, err
			}
			p := &program{header: header{kind: KindProgram, private: source.Private, logical: size}, memory: memory, shader: shader, args: source.Args}
			if err := memory.allocate(allocation{kind: p.kind, bytes: size}, func() error { return nil }); err != nil {
				return nil, err
			}
			shader = nil
			c.counters.Compilations++
			return c.index.add(p), nil
		})
	})
	if shader != nil {
		memory.dev.FreeShader(shader)
	}
	return err
}

// Program returns the shader of a program or a kernel.
func (c *Client) Program(h wire.Handle) (*gpu.Shader, error) {
	kind := wire.KindProgram
	if h.Kind() == wire.KindKernel {
		kind = wire.KindKernel
	}
	sl, err := c.lookup(h, kind)
	if err != nil {
		return nil, err
	}
	return sl.content.(*program).shader, nil
}

// Kernel returns a kernel and its arguments.
func (c *Client) Kernel(h wire.Handle) (*gpu.Shader, []protocol.KernelArg, error) {
	sl, err := c.lookup(h, wire.KindKernel)
	if err != nil {
		return nil, nil, err
	}
	p := sl.content.(*program)
	return p.shader, p.args, nil
}
