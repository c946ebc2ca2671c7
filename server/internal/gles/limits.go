package gles

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/glstream"
)

// maxLevels is the levels of the largest texture. One row of that fits in the ring.
const maxLevels = 15

// limits is the state that depends on the implementation.
type limits struct {
	// The sides are powers of two, which the library's keys rely on.
	side, cubeSide, volumeSide, layers int
	viewport                           int
	samples                            []int // that a renderbuffer can have, the most first
	blockAlignment, blockBytes         int
	extensions                         []string
	values                             map[uint32]value // for the Get commands
}

func realInteger(name uint32) int {
	var v [2]int32
	gl.GetIntegerv(name, &v[0])
	return int(v[0])
}

func realPair(name uint32) value {
	var v [2]float32
	gl.GetFloatv(name, &v[0])
	return valueOf(v[:]...)
}

func realSide(name uint32, most int) int { return min(1<<(bits.Len(uint(realInteger(name)))-1), most) }

func queryLimits(info gpu.Info, all formats) limits {
	const side, stageUnits, stageBlocks = 1 << (maxLevels - 1), glstream.TextureUnits / 2, glstream.BlockBindings / 2
	l := limits{
		side: realSide(gl.MAX_TEXTURE_SIZE, side), cubeSide: realSide(gl.MAX_CUBE_MAP_TEXTURE_SIZE, side),
		volumeSide: realSide(gl.MAX_3D_TEXTURE_SIZE, 2048), layers: realSide(gl.MAX_ARRAY_TEXTURE_LAYERS, 2048),
		viewport:       realSide(gl.MAX_VIEWPORT_DIMS, 2*side),
		blockAlignment: realInteger(gl.UNIFORM_BUFFER_OFFSET_ALIGNMENT), blockBytes: min(realInteger(gl.MAX_UNIFORM_BLOCK_SIZE), 64<<10),
		values:     make(map[uint32]value),
		extensions: slices.DeleteFunc(strings.Fields(glstream.Extensions), func(name string) bool { return all.lacking[name] }),
	}
	for samples := info.Samples(info.MaxSamples); samples >= 4; samples /= 2 {
		l.samples = append(l.samples, samples)
	}
	for _, name := range []uint32{
		gl.SUBPIXEL_BITS, gl.MAX_ELEMENTS_INDICES, gl.MAX_ELEMENTS_VERTICES, gl.MAX_VERTEX_UNIFORM_COMPONENTS, gl.MAX_VERTEX_UNIFORM_VECTORS,
		gl.MAX_FRAGMENT_UNIFORM_COMPONENTS, gl.MAX_FRAGMENT_UNIFORM_VECTORS, gl.MAX_VERTEX_OUTPUT_COMPONENTS, gl.MAX_FRAGMENT_INPUT_COMPONENTS,
		gl.MAX_CLIP_DISTANCES, gl.MAX_CULL_DISTANCES, gl.MAX_COMBINED_CLIP_AND_CULL_DISTANCES,
		gl.MAX_VARYING_VECTORS, gl.MIN_PROGRAM_TEXEL_OFFSET, gl.MAX_PROGRAM_TEXEL_OFFSET,
		gl.MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS, gl.MAX_TRANSFORM_FEEDBACK_SEPARATE_COMPONENTS,
	} {
		l.values[name] = valueOf(realInteger(name))
	}
	for name, n := range map[uint32]int{
		gl.MAJOR_VERSION: 3, gl.MINOR_VERSION: 0, gl.NUM_EXTENSIONS: len(l.extensions), gl.SHADER_COMPILER: gl.TRUE,
		gl.NUM_SHADER_BINARY_FORMATS: 0, gl.NUM_PROGRAM_BINARY_FORMATS: 0, gl.NUM_COMPRESSED_TEXTURE_FORMATS: len(all.compressed),
		gl.MAX_TEXTURE_SIZE: l.side, gl.MAX_RENDERBUFFER_SIZE: l.side, gl.MAX_CUBE_MAP_TEXTURE_SIZE: l.cubeSide,
		gl.MAX_3D_TEXTURE_SIZE: l.volumeSide, gl.MAX_ARRAY_TEXTURE_LAYERS: l.layers, gl.MAX_SAMPLES: l.mostSamples(),
		gl.MAX_DRAW_BUFFERS: glstream.DrawBuffers, gl.MAX_COLOR_ATTACHMENTS: glstream.DrawBuffers,
		gl.MAX_VERTEX_ATTRIBS: glstream.Attributes, gl.MAX_ELEMENT_INDEX: math.MaxUint32, gl.MAX_SERVER_WAIT_TIMEOUT: 0,
		gl.MAX_TEXTURE_IMAGE_UNITS: stageUnits, gl.MAX_VERTEX_TEXTURE_IMAGE_UNITS: stageUnits, gl.MAX_COMBINED_TEXTURE_IMAGE_UNITS: glstream.TextureUnits,
		gl.MAX_VERTEX_UNIFORM_BLOCKS: stageBlocks, gl.MAX_FRAGMENT_UNIFORM_BLOCKS: stageBlocks, gl.MAX_COMBINED_UNIFORM_BLOCKS: glstream.BlockBindings,
		gl.MAX_UNIFORM_BUFFER_BINDINGS: glstream.BlockBindings, gl.MAX_UNIFORM_BLOCK_SIZE: l.blockBytes, gl.UNIFORM_BUFFER_OFFSET_ALIGNMENT: l.blockAlignment,
		gl.MAX_COMBINED_VERTEX_UNIFORM_COMPONENTS:   stageBlocks*l.blockBytes/4 + realInteger(gl.MAX_VERTEX_UNIFORM_COMPONENTS),
		gl.MAX_COMBINED_FRAGMENT_UNIFORM_COMPONENTS: stageBlocks*l.blockBytes/4 + realInteger(gl.MAX_FRAGMENT_UNIFORM_COMPONENTS),
		gl.MAX_VARYING_COMPONENTS:                   4 * realInteger(gl.MAX_VARYING_VECTORS),
		gl.MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS:  glstream.FeedbackBuffers,
	} {
		l.values[name] = valueOf(n)
	}
	l.values[gl.MAX_VIEWPORT_DIMS] = valueOf(l.viewport, l.viewport)
	l.values[gl.MAX_TEXTURE_LOD_BIAS] = valueOf(realPair(gl.MAX_TEXTURE_LOD_BIAS).numbers[0])
	l.values[gl.ALIASED_LINE_WIDTH_RANGE], l.values[aliasedPointSizeRange] = realPair(gl.ALIASED_LINE_WIDTH_RANGE), realPair(gl.POINT_SIZE_RANGE)
	l.values[gl.SHADER_BINARY_FORMATS], l.values[gl.PROGRAM_BINARY_FORMATS] = value{}, value{}
	l.values[gl.COMPRESSED_TEXTURE_FORMATS] = valueOf(all.compressed...)
	return l
}

func (l *limits) mostSamples() int {
	if len(l.samples) == 0 {
		return 0
	}
	return l.samples[0]
}

// shaderConstants returns the constants of GLSL that stand for limits which are ours, and not the driver's.
func (l *limits) shaderConstants() map[string]int {
	constants := make(map[string]int)
	for constant, name := range map[string]uint32{
		"gl_MaxVertexAttribs": gl.MAX_VERTEX_ATTRIBS, "gl_MaxDrawBuffers": gl.MAX_DRAW_BUFFERS, "gl_MaxTextureImageUnits": gl.MAX_TEXTURE_IMAGE_UNITS,
		"gl_MaxVertexTextureImageUnits": gl.MAX_VERTEX_TEXTURE_IMAGE_UNITS, "gl_MaxCombinedTextureImageUnits": gl.MAX_COMBINED_TEXTURE_IMAGE_UNITS,
	} {
		constants[constant] = int(l.values[name].numbers[0])
	}
	return constants
}

// largest returns the greatest size of level 0 of a texture.
func (l *limits) largest(target uint32) extent {
	switch target {
	case gl.TEXTURE_CUBE_MAP:
		return extent{l.cubeSide, l.cubeSide, 1}
	case gl.TEXTURE_3D:
		return extent{l.volumeSide, l.volumeSide, l.volumeSide}
	case gl.TEXTURE_2D_ARRAY:
		return extent{l.side, l.side, l.layers}
	}
	return extent{l.side, l.side, 1}
}
