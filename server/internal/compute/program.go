package compute

import (
	"fmt"
	"time"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/shm"
)

// maxPrograms is how many built-in kernels and fused expressions are kept.
const maxPrograms = 256

type program struct {
	shader   *gpu.Shader
	finished bool
	err      error
	blocks   []int // for each of the shader's bindings, its number in the source
	users    int
	used     int64
}

func (t *Task) program(source string) (*program, error) {
	return t.keyedProgram(source, func() string { return source })
}

// keyedProgram waits for the compiler without holding the thread.
func (t *Task) keyedProgram(key string, source func() string) (*program, error) {
	p := t.programs[key]
	if p == nil {
		t.keepPrograms(maxPrograms - 1)
		p = &program{shader: t.dev.StartKernel(source())}
		t.programs[key] = p
	}
	t.programUses++
	p.users, p.used, t.using = p.users+1, t.programUses, append(t.using, p)
	for !p.finished {
		p.finished, p.err = t.dev.FinishShader(p.shader)
		if !p.finished {
			time.AfterFunc(time.Millisecond, t.wake)
			t.scheduler.Wait()
		} else if p.err == nil {
			p.blocks, p.err = numbers(p.shader, "b")
		}
	}
	return p, p.err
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
