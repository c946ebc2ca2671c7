package compiler

import (
	"image"
	"math/rand/v2"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// drawNothing makes llvmpipe compile a variant, or the trial's if that is nil. It draws three vertices of zeros, with an
// empty scissor.
func drawNothing(dev gpu.Device, shader *gpu.Shader, v *gpu.Variant) error {
	if v == nil {
		v = trialVariant(shader)
	}
	r := rehearsal{dev: dev}
	defer r.free()
	target := v.Color.Example()
	attachments := gpu.Attachments{Color: gpu.Surface{Texture: r.texture(target)}, Size: target.Size}
	target.Frame, target.Samples = false, v.Samples
	if v.Samples > 0 {
		attachments.Samples = r.texture(target)
	}
	if v.Depth {
		target.Format = gpu.Depth
		attachments.Depth = r.texture(target)
	}
	textures := make([]*gpu.Texture, len(shader.Info.Bindings))
	for i, b := range shader.Info.Bindings {
		if b.Kind < wire.BindUniform {
			textures[i] = r.texture(v.Sampled[i].Texture.Example())
		}
	}
	zeros := r.zeros(wire.MaxUniformBytes)
	attachments.LoopFlag = gpu.LoopFlag(r.zeros(8).Buffer)
	if r.err != nil {
		return r.err
	}

	shader.SizesPoints = v.SizesPoints
	pass := dev.BeginPass(attachments)
	defer pass.End()
	pass.Use(&gpu.Pipeline{Shader: shader, State: v.State, Columns: v.Columns})
	pass.SetScissor(image.Rectangle{})
	for slot := range v.State.Vertices {
		pass.SetVertices(slot, zeros)
	}
	for i, t := range textures {
		if t != nil {
			pass.SetTexture(i, t, v.Sampled[i].Sampler)
		} else {
			pass.SetBlock(i, zeros)
		}
	}
	pass.Draw(&wire.Call{Count: 3, Instances: 1}, false)
	return nil
}

// trialVariant is about the slowest to compile: it uses all of a shader's inputs and outputs, and the costliest sampling.
// Its stencil masks and offsets are random, so that the driver's cache does not make it look quick.
func trialVariant(shader *gpu.Shader) *gpu.Variant {
	over := protocol.Equation{Src: protocol.FactorOne, Dst: protocol.FactorOneMinusSrcAlpha}
	v := &gpu.Variant{Images: gpu.Images{Depth: true}, SizesPoints: true, State: protocol.PipelineOptions{
		Vertices: []protocol.VertexLayout{{Stride: wire.MaxStride}}, DepthTest: protocol.CompareLess, DepthWrite: true, Blend: &protocol.BlendState{Color: over, Alpha: over},
		Stencil: &protocol.Stencil{Front: protocol.StencilFace{Test: protocol.CompareLess, Pass: protocol.StencilInvert}, Ignored: uint8(rand.Int()), Kept: uint8(rand.Int())},
	}}
	for i, input := range shader.Info.Attributes {
		column := gpu.Column{Location: shader.Locations[i], Offset: 4 * rand.IntN(wire.MaxStride/4-4), Count: 4}
		if input.Scalar != wire.Float {
			column.Type, column.Integer = protocol.Uint32, true
		}
		for range input.Columns * input.Count {
			v.Columns = append(v.Columns, column)
			column.Location++
		}
	}
	for i, b := range shader.Info.Bindings {
		if b.Kind >= wire.BindUniform {
			continue
		}
		class := gpu.TextureClass{Mipmapped: true, Cube: b.Kind == wire.BindCube, Layered: b.Kind == wire.BindCube || b.Kind == wire.BindArray}
		if b.Kind == wire.BindShadow {
			class = gpu.TextureClass{Format: gpu.Depth}
		}
		v.Sampled[i] = gpu.Sampling{Texture: class, Sampler: protocol.Sampler{WrapU: protocol.WrapMirror, WrapV: protocol.WrapMirror}}
	}
	return v
}

// rehearsal holds what one draw has allocated, and the first failure to allocate.
type rehearsal struct {
	dev      gpu.Device
	textures []*gpu.Texture
	buffers  []gpu.Buffer
	err      error
}

func (r *rehearsal) texture(desc gpu.TextureDesc) (t *gpu.Texture) {
	if r.err == nil {
		t, r.err = r.dev.NewTexture(desc)
	}
	if t != nil {
		r.textures = append(r.textures, t)
	}
	return t
}

func (r *rehearsal) zeros(size int) gpu.Range {
	all := gpu.Range{Size: size}
	if r.err == nil {
		all.Buffer, r.err = r.dev.NewBuffer(size)
	}
	if r.err == nil {
		r.dev.ZeroRange(all)
		r.buffers = append(r.buffers, all.Buffer)
	}
	return all
}

func (r *rehearsal) free() {
	for _, t := range r.textures {
		r.dev.FreeTexture(t)
	}
	for _, b := range r.buffers {
		r.dev.FreeBuffer(b)
	}
}
