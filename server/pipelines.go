package server

import (
	"unsafe"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/pipeline"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

func pipelineHandlers() []handler[*conn] {
	return append(servedBy(itemsOf, onRelease(wire.KindPipeline, (*itemTable).release)), onQuery(createPipeline))
}

func createPipeline(c *conn, m *wire.CreatePipeline) (_ *wire.Done, err error) {
	t := &c.items
	if err := t.checkVacant(m.Handle, wire.KindPipeline); err != nil {
		return nil, err
	}
	var shader *gpu.Shader
	var pin *resources.Pin
	t.jobs.queue.Call(func() {
		shader, err = t.client.Program(m.Program)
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
	p.Rate = sched.ShaderRate(sched.Shader{Handle: m.Handle, Program: m.Program, ID: shader.Program})
	if c.service.limits.Software {
		session, ctx := c.programs.compiler, t.jobs.account.Context()
		p.WatchVariants(func(v *gpu.Variant) error { return session.Precompile(ctx, shader, v) })
	}
	bytes := int(unsafe.Sizeof(*p)) + len(p.Columns)*int(unsafe.Sizeof(gpu.Column{}))
	p = resources.Intern(t.store, p, resources.Listing{Kind: resources.KindProgram, Bytes: int64(bytes), Parts: []resources.Item{pin}})
	return &wire.Done{}, t.add(m.Handle, p)
}
