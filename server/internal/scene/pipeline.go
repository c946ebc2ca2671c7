package scene

import (
	_ "embed"
	"slices"
	"time"
	"unsafe"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/pipeline"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

var (
	//go:embed mesh.glsl
	meshShader string
	//go:embed material.glsl
	materialShader string
)

// pipelineCache holds the pipelines that all clients' meshes are drawn with. Each is made when it is first needed.
type pipelineCache struct {
	dev     gpu.Device
	shaders map[variant]*gpu.Shader
	byKey   map[pipelineKey]*meshPipeline
}

// variant selects the defines that the shader is compiled with.
type variant struct {
	maps        [wire.MapCount]bool
	unlit, mask bool
}

type pipelineKey struct {
	variant
	topology                       protocol.Topology
	doubleSided, clockwise, blends bool
}

// meshPipeline is a pipeline with the indices of its uniforms and maps. An index is -1 if the shader does not use it.
type meshPipeline struct {
	pipeline                              *gpu.Pipeline
	projection, lights, setting, material int
	maps                                  [wire.MapCount]int
	rate                                  sched.Rate
}

func mapNames() [wire.MapCount]string {
	return [...]string{"colorMap", "metalMap", "normalMap", "occlusionMap", "emissiveMap"}
}

func (p *pipelineCache) get(b *batch, mirrored bool) (*meshPipeline, error) {
	t := &b.mesh.Material
	key := pipelineKey{variant{unlit: t.Unlit != 0, mask: t.Alpha == protocol.AlphaMask}, b.mesh.Topology, t.DoubleSided != 0, b.mirrored != mirrored, b.blends}
	for i, pin := range b.mesh.maps {
		key.maps[i] = pin != nil
	}
	if s := p.byKey[key]; s != nil {
		return s, nil
	}
	shader, err := p.shader(key.variant)
	if err != nil {
		return nil, err
	}
	made, err := pipeline.New(shader, key.state())
	if err != nil {
		return nil, err
	}
	uniform := func(name string) int {
		return slices.IndexFunc(shader.Info.Uniforms, func(u wire.Variable) bool { return u.Name == name })
	}
	s := &meshPipeline{
		pipeline: &made.Pipeline, rate: sched.PixelRate(p.dev.Info().Software),
		projection: uniform("projection"), lights: uniform("lights"), setting: uniform("setting"), material: uniform("material"),
	}
	for i, name := range mapNames() {
		s.maps[i] = slices.IndexFunc(shader.Info.Bindings, func(b wire.Binding) bool { return b.Name == name })
	}
	p.byKey[key] = s
	return s, nil
}

func (k pipelineKey) state() protocol.PipelineOptions {
	var v wire.Vertex3
	s := protocol.PipelineOptions{
		Topology: k.topology, Clockwise: k.clockwise, DepthTest: protocol.CompareLessEqual, DepthWrite: !k.blends,
		Vertices: []protocol.VertexLayout{
			{Stride: vertexBytes, Attributes: []protocol.Attribute{
				{Name: "position"}, {Name: "normal", Offset: int(unsafe.Offsetof(v.Normal))}, {Name: "coordinates", Offset: int(unsafe.Offsetof(v.UV))},
				{Name: "color", Offset: int(unsafe.Offsetof(v.Color)), Type: protocol.Unorm16},
			}},
			{Stride: int(unsafe.Sizeof(instance{})), PerInstance: true, Attributes: []protocol.Attribute{
				{Name: "toView"}, {Name: "opacity", Offset: int(unsafe.Offsetof(instance{}.opacity))},
			}},
		},
	}
	if !k.doubleSided {
		s.Cull = protocol.CullBack
	}
	if over := (protocol.Equation{Src: protocol.FactorOne, Dst: protocol.FactorOneMinusSrcAlpha}); k.blends {
		s.Blend = &protocol.BlendState{Color: over, Alpha: over}
	}
	return s
}

func (p *pipelineCache) shader(v variant) (*gpu.Shader, error) {
	if s := p.shaders[v]; s != nil {
		return s, nil
	}
	head := "#version 430 core\n"
	for i, name := range mapNames() {
		if v.maps[i] {
			head += "#define HAS_" + name + "\n"
		}
	}
	if v.unlit {
		head += "#define UNLIT\n"
	}
	if v.mask {
		head += "#define MASK\n"
	}
	s := p.dev.StartShader(&gpu.Source{Vertex: head + meshShader, Fragment: head + materialShader})
	done, err := p.dev.FinishShader(s)
	for ; !done; done, err = p.dev.FinishShader(s) {
		time.Sleep(200 * time.Microsecond)
	}
	if err != nil {
		p.dev.FreeShader(s)
		return nil, err
	}
	p.shaders[v] = s
	return s, nil
}
