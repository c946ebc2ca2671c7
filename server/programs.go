package server

import (
	"slices"
	"time"
	"unsafe"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/compute/kernel"
	"github.com/gpusrv/gpusrv/server/internal/glsl"
	"github.com/gpusrv/gpusrv/server/internal/pipeline"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

func programHandlers() []handler[*conn] {
	return servedBy(func(c *conn) *compiler { return &c.programs },
		on((*compiler).createProgram), on((*compiler).createKernel), on((*compiler).awaitProgram))
}

// compiler starts one client's programs and kernels, and bounds how many of them the driver has at once.
type compiler struct {
	*requestPath
	target    *glsl.Target
	compiling []wire.Handle // belongs to the GPU's thread
}

func (c *compiler) createProgram(_ uint64, m *wire.CreateProgram) error {
	return c.compile(m.Handle, m.Data, int(m.Defines)+int(m.Vertex)+int(m.Fragment), m.Private, func(text []byte) (*resources.ProgramSource, error) {
		return pipeline.NewSource(text[:m.Defines], text[m.Defines:][:m.Vertex], text[m.Defines+m.Vertex:], c.target)
	})
}

// compile receives the text of a program or a kernel. It leaves a failure for AwaitProgram to report, rather than Sync.
func (c *compiler) compile(h wire.Handle, first wire.Span, size int, private bool, prepare func(text []byte) (*resources.ProgramSource, error)) error {
	if err := wire.CheckLimit("shader bytes", int64(size), wire.MaxShaderBytes); err != nil {
		return err
	}
	return c.in.withPayload(h, first, size, c.poisonQuietly, func(text []byte) (work, error) {
		source, err := prepare(text)
		if err != nil {
			return work{}, err
		}
		source.Private = c.isPrivate(private)
		if c.shares(private) {
			source.Digest = c.hasher.Program(source)
		}
		return work{blame: h, cooperative: true, run: func() error { return c.start(h, source) }}, nil
	})
}

// start runs on the GPU's thread. It waits while the client has the most programs that it may have
// in the driver's own threads.
func (c *compiler) start(h wire.Handle, source *resources.ProgramSource) error {
	const most = 8
	for len(c.compiling) == most {
		c.compiling = slices.DeleteFunc(c.compiling, func(earlier wire.Handle) bool {
			shader, err := c.client.Program(earlier)
			return shader != nil || err != nil
		})
		if len(c.compiling) == most {
			time.AfterFunc(time.Millisecond, c.jobs.queue.Wake)
			c.jobs.scheduler.Wait()
		}
	}
	_ = c.client.CreateProgram(h, source)
	c.compiling = append(c.compiling, h)
	return nil
}

func (c *compiler) poisonQuietly(h wire.Handle, cause error) {
	c.jobs.do(h, func() error {
		_ = c.client.Poison(h, cause)
		return nil
	})
}

// awaitProgram polls the driver, which cannot signal that a program is ready.
func (c *compiler) awaitProgram(seq uint64, m *wire.AwaitProgram) error {
	c.jobs.runAsync(func() {
		var shader *gpu.Shader
		var err error
		for pause := 200 * time.Microsecond; !c.jobs.account.Abandoned(); pause = min(pause*5/4, 10*time.Millisecond) {
			c.jobs.queue.CallAs(sched.Job{Blame: m.Handle}, func() { shader, err = c.client.Program(m.Handle) })
			if err != nil {
				refusal := c.out.errorFor(err)
				refusal.Object = "" // the client never had the program
				c.out.reply(seq, refusal, nil)
				return
			}
			if shader != nil {
				c.out.reply(seq, &shader.Info, nil)
				return
			}
			time.Sleep(pause)
		}
	})
	return nil
}

func (c *compiler) createKernel(_ uint64, m *wire.CreateKernel) error {
	return c.compile(m.Handle, m.Data, int(m.Defines)+int(m.Source), m.Private, func(text []byte) (*resources.ProgramSource, error) {
		return kernel.NewSource(text[:m.Defines], text[m.Defines:], m.Args, m.Group, c.target)
	})
}

func pipelineHandlers() []handler[*conn] {
	return servedBy(itemsOf, onQuery(createPipeline), onRelease(wire.KindPipeline, (*itemTable).release))
}

func createPipeline(t *itemTable, m *wire.CreatePipeline) (_ *wire.Done, err error) {
	if err := t.checkVacant(m.Handle, wire.KindPipeline); err != nil {
		return nil, err
	}
	var shader *gpu.Shader
	var pin *resources.Pin
	t.jobs.queue.Call(func() {
		shader, err = t.client.Program(m.Program)
		if err == nil && shader == nil {
			err = wire.Errorf(protocol.CodeInvalid, "the program is still being compiled")
		}
		if err == nil {
			pin, err = t.client.Pin(m.Program, wire.KindProgram)
		}
	})
	if err != nil {
		return nil, err
	}
	defer t.store.Release(pin)
	p, err := pipeline.New(shader, m.State)
	if err != nil {
		return nil, err
	}
	p.Rate = sched.ShaderRate(m.Handle)
	bytes := int(unsafe.Sizeof(*p)) + len(p.Columns)*int(unsafe.Sizeof(gpu.Column{}))
	p = resources.Intern(t.store, p, resources.Listing{Kind: resources.KindProgram, Bytes: int64(bytes), Parts: []resources.Item{pin}})
	return &wire.Done{}, t.add(m.Handle, p)
}
