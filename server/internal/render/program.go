package render

import (
	_ "embed"
	"unsafe"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

var (
	//go:embed common.glsl
	commonShader string
	//go:embed quad.glsl
	quadShader string
	//go:embed blit.glsl
	blitShader string
	//go:embed sample.glsl
	sampleShader string
	//go:embed color.glsl
	colorShader string
	//go:embed paint.glsl
	paintShader string
	//go:embed blend.glsl
	blendShader string
	//go:embed fragment.glsl
	fragmentShader string
)

// features select a variant of the canvas's shader, so that a draw pays only for what it uses. All variants give the
// same pixels. common.glsl describes each feature.
type features uint32

const (
	withMesh features = 1 << iota
	withBlits
	withPieces
	withFilter
	withSoftEdges
	withTint
	withOneTint
	withSolids
	withClips
	withTexture
	withNearest
	withMipmaps
	withMask
	withStraight
	withPrecision
	withTable
	withSheet
	withTiledBody
	withGradient // this feature and the later ones use the uniforms from uniformPaint on
	withRadial
	withPattern
	withClipMask
	withBlendMode
	withConvert
	withShift
)

func (f features) defines() []string {
	var defines []string
	for bit, name := range [...]string{
		"MESH", "BLITS", "PIECES", "FILTER", "SOFT_EDGES", "TINT", "ONE_TINT", "SOLIDS", "CLIPS",
		"TEXTURE", "NEAREST", "MIPMAPS", "MASK", "STRAIGHT", "PRECISION", "TABLE", "SHEET", "TILED_BODY",
		"GRADIENT", "RADIAL", "PATTERN", "CLIP_MASK", "BLEND_MODE", "CONVERT", "SHIFT",
	} {
		if f&(1<<bit) != 0 {
			defines = append(defines, name)
		}
	}
	return defines
}

// program compiles a variant when it is first needed.
func (r *Renderer) program(f features) (gpu.Program, error) {
	if f&(withFilter|withPattern) == 0 { // one texel is fetched from level 0
		f &^= withNearest | withMipmaps | withPrecision
	}
	if p, ok := r.programs[f]; ok {
		return p, nil
	}
	desc := gpu.ProgramDesc{
		Vertex:   "#define VARYING out\n" + commonShader + quadShader,
		Fragment: "#define VARYING in\n" + commonShader + sampleShader + colorShader + paintShader + blendShader + fragmentShader,
		Defines:  f.defines(),
	}
	if r.dev.Info().Software {
		desc.Defines = append(desc.Defines, "SOFTWARE")
	}
	if f&withBlits != 0 {
		desc.Vertex = "#define VARYING out\n" + commonShader + blitShader
	}
	if f&withMesh != 0 {
		var v wire.Vertex
		desc.Stride, desc.Attributes = wire.VertexBytes, []gpu.Attribute{
			{Location: 0, Offset: int(unsafe.Offsetof(v.X)), Count: 4, Type: gpu.Float32},
			{Location: 1, Offset: int(unsafe.Offsetof(v.Color)), Count: 4, Type: gpu.Unorm8},
		}
	}
	p, err := r.dev.NewProgram(desc)
	if err == nil {
		r.programs[f] = p
	}
	return p, err
}
