package server

import (
	"unsafe"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/pipeline"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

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
