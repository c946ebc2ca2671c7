package compute

import (
	"fmt"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/server/internal/compiler"
	"github.com/gpusrv/gpusrv/server/internal/compute/kernel"
)

// maxPrograms is how many built-in kernels and fused expressions are kept.
const maxPrograms = 256

type program struct {
	shader *gpu.Shader
	blocks []int // for each of the shader's bindings, its number in the source
	users  int
	used   int64
}

// program returns a built-in kernel.
func (t *Task) program(source string) (*program, error) {
	return t.keyedProgram(source, func() (*gpu.Shader, error) { return t.compiler.Load(&gpu.Source{Kernel: source}) })
}

// expressionProgram has a worker compile a long expression, as it does a client's own kernel.
func (t *Task) expressionProgram(x *kernel.Expression) (*program, error) {
	return t.keyedProgram(x.Key, func() (*gpu.Shader, error) {
		source := gpu.Source{Kernel: x.Source()}
		if x.IsShort() {
			return t.compiler.Load(&source)
		}
		return t.compiler.Build(t.account.Context(), compiler.Request{Source: source, Private: t.client.Private, Generated: true})
	})
}

func (t *Task) keyedProgram(key string, build func() (*gpu.Shader, error)) (*program, error) {
	if t.programs[key] == nil {
		shader, err := build()
		if err != nil {
			return nil, err
		}
		if err := t.addProgram(key, shader); err != nil {
			return nil, err
		}
	}
	p := t.programs[key]
	t.programUses++
	p.users, p.used, t.using = p.users+1, t.programUses, append(t.using, p)
	return p, nil
}

// addProgram takes over the shader. Another client may have built the same one meanwhile.
func (e *Engine) addProgram(key string, shader *gpu.Shader) error {
	blocks, err := numbers(shader, "b")
	if err != nil || e.programs[key] != nil {
		e.dev.FreeShader(shader)
		return err
	}
	e.keepPrograms(maxPrograms - 1)
	e.programs[key] = &program{shader: shader, blocks: blocks}
	return nil
}

// numbers returns what follows a prefix in the name of each binding.
func numbers(shader *gpu.Shader, prefix string) ([]int, error) {
	list := make([]int, len(shader.Info.Bindings))
	for i, b := range shader.Info.Bindings {
		if _, err := fmt.Sscanf(b.Name, prefix+"%d", &list[i]); err != nil {
			return nil, fmt.Errorf("a kernel has the binding %q: %w", b.Name, err)
		}
	}
	return list, nil
}

// keepPrograms frees all but n, the least recently used first, unless they are in use.
func (e *Engine) keepPrograms(n int) {
	for len(e.programs) > n {
		var oldest *program
		var key string
		for k, p := range e.programs {
			if p.users == 0 && (oldest == nil || p.used < oldest.used) {
				oldest, key = p, k
			}
		}
		if oldest == nil {
			return
		}
		e.dev.FreeShader(oldest.shader)
		delete(e.programs, key)
	}
}

// EmptyCaches frees the programs that no task is using.
func (e *Engine) EmptyCaches() { e.keepPrograms(0) }

// run dispatches a built-in kernel, with its blocks in the order of their numbers.
func (t *Task) run(p *program, groups [3]int, numbers [][4]uint32, blocks ...gpu.Range) {
	call := gpu.Dispatch{Shader: p.shader, Groups: groups, Blocks: make([]gpu.Range, len(p.blocks)), Uniforms: [][]byte{shm.Bytes(numbers)}}
	for i, n := range p.blocks {
		call.Blocks[i] = blocks[n]
	}
	t.dispatch(&call)
}

func (t *Task) dispatch(call *gpu.Dispatch) {
	t.dev.Dispatch(call)
	t.store.Counters().Dispatches++
}

func groupsFor(n, each int64) int { return int((n + each - 1) / each) }
