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

// painter has the pipelines that all clients' meshes are drawn with. Each is made when
// it is first needed, and kept.
type painter struct {
	dev     gpu.Device
	shaders map[variant]*gpu.Shader
	styles  map[styleKey]*style
}

func newPainter(dev gpu.Device) painter {
	return painter{dev, make(map[variant]*gpu.Shader), make(map[styleKey]*style)}
}

// variant is what the shader is compiled for.
type variant struct {
	maps        [wire.MapCount]bool
	unlit, mask bool
}

type styleKey struct {
	variant
	topology                       protocol.Topology
	doubleSided, clockwise, blends bool
}

// style is a pipeline with the indices of its uniforms and maps, each -1 if it has no use for it.
type style struct {
	pipeline                              *gpu.Pipeline
	projection, lights, setting, material int
	maps                                  [wire.MapCount]int
	rate                                  sched.Rate
}

func mapNames() [wire.MapCount]string {
	return [...]string{"colorMap", "metalMap", "normalMap", "occlusionMap", "emissiveMap"}
}

func (p *painter) style(b *batch, mirrored bool) (*style, error) {
	t := &b.mesh.Material
	key := styleKey{variant{unlit: t.Unlit != 0, mask: t.Alpha == protocol.AlphaMask}, b.mesh.Topology, t.DoubleSided != 0, b.mirrored != mirrored, b.blends}
	for i, pin := range b.mesh.maps {
		key.maps[i] = pin != nil
	}
	if s := p.styles[key]; s != nil {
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
	s := &style{
		pipeline: &made.Pipeline, rate: sched.PixelRate(p.dev.Info().Software),
		projection: uniform("projection"), lights: uniform("lights"), setting: uniform("setting"), material: uniform("material"),
	}
	for i, name := range mapNames() {
		s.maps[i] = slices.IndexFunc(shader.Info.Bindings, func(b wire.Binding) bool { return b.Name == name })
	}
	p.styles[key] = s
	return s, nil
}

func (k styleKey) state() protocol.PipelineOptions {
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

func (p *painter) shader(v variant) (*gpu.Shader, error) {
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
	s := p.dev.StartShader(head+meshShader, head+materialShader)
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
