package glsl

import (
	"maps"
	"slices"
	"strings"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/server/internal/glsl/preprocess"
)

// These are the extensions that a shader may use. None of them can reach memory that is not bound.
const (
	desktopExtensions = `GL_ARB_separate_shader_objects GL_ARB_shading_language_420pack GL_ARB_explicit_attrib_location
		GL_ARB_explicit_uniform_location GL_ARB_enhanced_layouts GL_ARB_shader_storage_buffer_object GL_ARB_uniform_buffer_object
		GL_ARB_gpu_shader5 GL_ARB_gpu_shader_fp64 GL_ARB_shader_draw_parameters GL_ARB_shader_texture_lod GL_ARB_texture_gather
		GL_ARB_texture_query_lod GL_ARB_derivative_control GL_ARB_shader_bit_encoding GL_ARB_shading_language_packing GL_ARB_compute_shader
		GL_ARB_shader_ballot GL_ARB_shader_group_vote GL_ARB_gpu_shader_int64`
	esExtensions = `GL_OES_standard_derivatives GL_EXT_shader_texture_lod`
)

// Target is what shaders are prepared for. It is safe for concurrent use.
type Target struct {
	Dialects   preprocess.Dialects
	Constants  map[string]int // as in gpu.Info.ShaderConstants
	Limits     protocol.Limits
	StackBytes int64 // as in gpu.Info
	reserve    func(bytes int64) error
}

// Reserving returns a target that calls reserve before it takes memory, and refuses the shader if that fails.
func (t Target) Reserving(reserve func(bytes int64) error) *Target {
	t.reserve = reserve
	return &t
}

// NewTarget describes a device to the programs and kernels of the client library.
func NewTarget(info gpu.Info) *Target {
	supported := func(names string) map[string]bool {
		extensions := make(map[string]bool)
		for name := range strings.FieldsSeq(names) {
			// A desktop context does not list the extensions of ES, and always has derivatives.
			extensions[name] = slices.Contains(info.Extensions, name) || name == "GL_OES_standard_derivatives"
		}
		return extensions
	}
	return &Target{
		Dialects:   preprocess.Dialects{Default: preprocess.Version{Number: 430, Profile: "core"}, Desktop: supported(desktopExtensions), ES: supported(esExtensions)},
		Constants:  info.ShaderConstants,
		Limits:     info.Compute,
		StackBytes: info.StackBytes,
	}
}

// NewESTarget describes a device to OpenGL ES programs, which are told other values for some of its constants.
func NewESTarget(info gpu.Info, constants map[string]int) *Target {
	t := NewTarget(info)
	t.Dialects = preprocess.Dialects{Default: preprocess.Version{Number: 100}, ES: map[string]bool{"GL_OES_standard_derivatives": true, "GL_EXT_clip_cull_distance": true}}
	t.Constants = maps.Clone(t.Constants)
	maps.Copy(t.Constants, constants)
	return t
}
