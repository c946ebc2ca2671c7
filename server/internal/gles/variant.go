package gles

import (
	"hash/maphash"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/glstream"
	"github.com/gpusrv/gpusrv/protocol/shm"
)

// variant is the state that llvmpipe compiles into a program, in the first draw that has it. Where that is slow, a worker
// draws first, and the driver's cache hands the code over. It has no pointers, so its bytes can be sent.
type variant struct {
	separate, sizesPoints, counts bool
	drawn                         uint8
	mode                          uint32
	raster                        rasterState
	targets                       [attachments]variantTexture
	textures                      [glstream.TextureUnits]variantTexture
	attributes                    [glstream.Attributes]variantAttribute
}

// variantTexture is a small texture that is compiled as some other is. The zero value is none.
type variantTexture struct {
	target, format  uint32
	size            extent
	levels, samples int
	view            textureView
	sampling        sampling
}

type variantAttribute struct {
	arrayFormat
	offset, stride int
	divisor        uint32
	buffer         int // the first attribute that has the same one
}

// likeness keeps whether each side is a power of two, and whether there are mipmaps.
func (t *realTexture) likeness() variantTexture {
	if t == nil {
		return variantTexture{}
	}
	side := func(n int) int { return 4 + 8*btoi(bits.OnesCount(uint(n)) > 1) }
	like := variantTexture{target: t.target, format: t.format.real, size: extent{side(t.size.width), side(t.size.height), 1}, levels: min(t.levels, 3), samples: t.samples}
	if t.size.depth > 1 {
		like.size.depth = side(t.size.depth)
	}
	like.view = textureView{base: min(t.view.base, 1), swizzle: t.view.swizzle}
	like.view.last = min(like.view.base+btoi(t.view.last > t.view.base), like.levels-1)
	return like
}

// variant describes the draw that the real context has been prepared for.
func (r *realContext) variant(mode uint32) *variant {
	e := r.executable
	v := &variant{separate: len(e.strides) > 1, sizesPoints: e.sizesPoints, counts: r.query != nil, drawn: r.draw.drawn, mode: mode, raster: r.raster}
	v.raster.viewport, v.raster.scissor, v.raster.blendColor = [4]int32{0, 0, 4, 4}, [4]int32{}, [4]float32{}
	v.raster.stencil[0].reference, v.raster.stencil[1].reference = 0, 0
	if v.raster.polygonOffset != [2]float32{} { // Only that there is one is compiled in, and a NaN would not equal itself.
		v.raster.polygonOffset = [2]float32{1, 1}
	}
	v.raster.enabled |= capability(gl.SCISSOR_TEST)
	for i, im := range r.draw.attached {
		v.targets[i] = im.texture.likeness()
	}
	for i, unit := range r.units[:len(e.samplers)] {
		v.textures[i] = unit.texture.likeness()
		v.textures[i].target, v.textures[i].sampling = unit.target, unit.sampling
	}
	for i, a := range r.attributes {
		if a.buffer != nil { // Mesa puts arrays that are interleaved into one binding, with offsets from the first.
			first := slices.IndexFunc(r.attributes[:], func(b realAttribute) bool {
				return b.buffer == a.buffer && b.stride == a.stride && max(a.offset-b.offset, b.offset-a.offset) < glstream.AttributeStride
			})
			v.attributes[i] = variantAttribute{a.arrayFormat, glstream.AttributeStride + a.offset - r.attributes[first].offset, a.stride, a.divisor, first}
		}
	}
	return v
}

// slowest makes v about the slowest of its program's to compile. Random masks keep the driver's cache from making it look quick.
func (v variant) slowest() *variant {
	v.raster.enabled = capability(gl.SCISSOR_TEST) | capability(gl.BLEND) | capability(gl.DEPTH_TEST) | capability(gl.STENCIL_TEST)
	v.raster.colorMask, v.raster.depthFunc, v.drawn, v.mode = [4]bool{true, true, true, true}, gl.LESS, math.MaxUint8, gl.TRIANGLES
	face := stencilFace{function: gl.LESS, valueMask: rand.Uint32(), writeMask: rand.Uint32(), ops: [3]uint32{gl.KEEP, gl.KEEP, gl.INVERT}}
	v.raster.stencil = [2]stencilFace{face, face}
	v.targets = [attachments]variantTexture{0: {target: gl.TEXTURE_2D, format: gl.RGBA8, size: extent{4, 4, 1}, levels: 1}}
	v.targets[depthAttachment] = variantTexture{target: gl.TEXTURE_2D, format: gl.DEPTH24_STENCIL8, size: extent{4, 4, 1}, levels: 1}
	v.targets[stencilAttachment] = v.targets[depthAttachment]
	return &v
}

// compileVariant precedes a draw on llvmpipe, once the real context is prepared. It reports whether it has paused, and so
// has lost that.
func (c *context) compileVariant(p *linkedProgram, mode uint32) bool {
	if p.shader.SlowVariants == nil {
		return false
	}
	v := c.real.variant(mode)
	hash := maphash.Comparable(c.variantSeed, *v)
	if _, compiled := p.variants[hash]; compiled {
		return false
	}
	var err error
	c.outside(func() {
		ctx, compiler := c.client.Account.Context(), c.client.Compiler
		if p.variants == nil {
			err = compiler.Try(ctx, p.shader, &gpu.Variant{OpenGL: shm.BytesOf(v.slowest())})
		}
		if err == nil && p.shader.SlowVariants != nil {
			err = compiler.Precompile(ctx, p.shader, &gpu.Variant{OpenGL: shm.BytesOf(v)})
		}
	})
	require(err == nil, outOfMemory)
	const remembered = 256
	if p.variants == nil || len(p.variants) == remembered {
		p.variants = make(map[uint64]struct{})
	}
	p.variants[hash] = struct{}{}
	return true
}
