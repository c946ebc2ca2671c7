package gl

import (
	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/protocol"
)

// shaderConstants returns gpu.Info.ShaderConstants.
func shaderConstants(compute *protocol.Limits) map[string]int {
	// A core context cannot be asked for the limits of the fixed functions.
	constants := map[string]int{"gl_MaxLights": 8, "gl_MaxClipPlanes": 8, "gl_MaxTextureUnits": 8, "gl_MaxTextureCoords": 8}
	for i, axis := range [...]string{".x", ".y", ".z"} {
		constants["gl_MaxComputeWorkGroupSize"+axis], constants["gl_MaxComputeWorkGroupCount"+axis] = compute.GroupSize[i], compute.Groups[i]
	}
	for name, parameter := range map[string]uint32{
		"MaxAtomicCounterBindings":                  gl.MAX_ATOMIC_COUNTER_BUFFER_BINDINGS,
		"MaxAtomicCounterBufferSize":                gl.MAX_ATOMIC_COUNTER_BUFFER_SIZE,
		"MaxClipDistances":                          gl.MAX_CLIP_DISTANCES,
		"MaxCombinedAtomicCounterBuffers":           gl.MAX_COMBINED_ATOMIC_COUNTER_BUFFERS,
		"MaxCombinedAtomicCounters":                 gl.MAX_COMBINED_ATOMIC_COUNTERS,
		"MaxCombinedClipAndCullDistances":           gl.MAX_COMBINED_CLIP_AND_CULL_DISTANCES,
		"MaxCombinedImageUniforms":                  gl.MAX_COMBINED_IMAGE_UNIFORMS,
		"MaxCombinedImageUnitsAndFragmentOutputs":   gl.MAX_COMBINED_IMAGE_UNITS_AND_FRAGMENT_OUTPUTS,
		"MaxCombinedShaderOutputResources":          gl.MAX_COMBINED_SHADER_OUTPUT_RESOURCES,
		"MaxCombinedTextureImageUnits":              gl.MAX_COMBINED_TEXTURE_IMAGE_UNITS,
		"MaxComputeAtomicCounterBuffers":            gl.MAX_COMPUTE_ATOMIC_COUNTER_BUFFERS,
		"MaxComputeAtomicCounters":                  gl.MAX_COMPUTE_ATOMIC_COUNTERS,
		"MaxComputeImageUniforms":                   gl.MAX_COMPUTE_IMAGE_UNIFORMS,
		"MaxComputeTextureImageUnits":               gl.MAX_COMPUTE_TEXTURE_IMAGE_UNITS,
		"MaxComputeUniformComponents":               gl.MAX_COMPUTE_UNIFORM_COMPONENTS,
		"MaxCullDistances":                          gl.MAX_CULL_DISTANCES,
		"MaxDrawBuffers":                            gl.MAX_DRAW_BUFFERS,
		"MaxFragmentAtomicCounterBuffers":           gl.MAX_FRAGMENT_ATOMIC_COUNTER_BUFFERS,
		"MaxFragmentAtomicCounters":                 gl.MAX_FRAGMENT_ATOMIC_COUNTERS,
		"MaxFragmentImageUniforms":                  gl.MAX_FRAGMENT_IMAGE_UNIFORMS,
		"MaxFragmentInputComponents":                gl.MAX_FRAGMENT_INPUT_COMPONENTS,
		"MaxFragmentUniformComponents":              gl.MAX_FRAGMENT_UNIFORM_COMPONENTS,
		"MaxFragmentUniformVectors":                 gl.MAX_FRAGMENT_UNIFORM_VECTORS,
		"MaxGeometryAtomicCounterBuffers":           gl.MAX_GEOMETRY_ATOMIC_COUNTER_BUFFERS,
		"MaxGeometryAtomicCounters":                 gl.MAX_GEOMETRY_ATOMIC_COUNTERS,
		"MaxGeometryImageUniforms":                  gl.MAX_GEOMETRY_IMAGE_UNIFORMS,
		"MaxGeometryInputComponents":                gl.MAX_GEOMETRY_INPUT_COMPONENTS,
		"MaxGeometryOutputComponents":               gl.MAX_GEOMETRY_OUTPUT_COMPONENTS,
		"MaxGeometryOutputVertices":                 gl.MAX_GEOMETRY_OUTPUT_VERTICES,
		"MaxGeometryTextureImageUnits":              gl.MAX_GEOMETRY_TEXTURE_IMAGE_UNITS,
		"MaxGeometryTotalOutputComponents":          gl.MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS,
		"MaxGeometryUniformComponents":              gl.MAX_GEOMETRY_UNIFORM_COMPONENTS,
		"MaxGeometryVaryingComponents":              gl.MAX_GEOMETRY_OUTPUT_COMPONENTS,
		"MaxImageSamples":                           gl.MAX_IMAGE_SAMPLES,
		"MaxImageUnits":                             gl.MAX_IMAGE_UNITS,
		"MaxPatchVertices":                          gl.MAX_PATCH_VERTICES,
		"MaxProgramTexelOffset":                     gl.MAX_PROGRAM_TEXEL_OFFSET,
		"MaxSamples":                                gl.MAX_SAMPLES,
		"MaxTessControlAtomicCounterBuffers":        gl.MAX_TESS_CONTROL_ATOMIC_COUNTER_BUFFERS,
		"MaxTessControlAtomicCounters":              gl.MAX_TESS_CONTROL_ATOMIC_COUNTERS,
		"MaxTessControlImageUniforms":               gl.MAX_TESS_CONTROL_IMAGE_UNIFORMS,
		"MaxTessControlInputComponents":             gl.MAX_TESS_CONTROL_INPUT_COMPONENTS,
		"MaxTessControlOutputComponents":            gl.MAX_TESS_CONTROL_OUTPUT_COMPONENTS,
		"MaxTessControlTextureImageUnits":           gl.MAX_TESS_CONTROL_TEXTURE_IMAGE_UNITS,
		"MaxTessControlTotalOutputComponents":       gl.MAX_TESS_CONTROL_TOTAL_OUTPUT_COMPONENTS,
		"MaxTessControlUniformComponents":           gl.MAX_TESS_CONTROL_UNIFORM_COMPONENTS,
		"MaxTessEvaluationAtomicCounterBuffers":     gl.MAX_TESS_EVALUATION_ATOMIC_COUNTER_BUFFERS,
		"MaxTessEvaluationAtomicCounters":           gl.MAX_TESS_EVALUATION_ATOMIC_COUNTERS,
		"MaxTessEvaluationImageUniforms":            gl.MAX_TESS_EVALUATION_IMAGE_UNIFORMS,
		"MaxTessEvaluationInputComponents":          gl.MAX_TESS_EVALUATION_INPUT_COMPONENTS,
		"MaxTessEvaluationOutputComponents":         gl.MAX_TESS_EVALUATION_OUTPUT_COMPONENTS,
		"MaxTessEvaluationTextureImageUnits":        gl.MAX_TESS_EVALUATION_TEXTURE_IMAGE_UNITS,
		"MaxTessEvaluationUniformComponents":        gl.MAX_TESS_EVALUATION_UNIFORM_COMPONENTS,
		"MaxTessGenLevel":                           gl.MAX_TESS_GEN_LEVEL,
		"MaxTessPatchComponents":                    gl.MAX_TESS_PATCH_COMPONENTS,
		"MaxTextureImageUnits":                      gl.MAX_TEXTURE_IMAGE_UNITS,
		"MaxTransformFeedbackBuffers":               gl.MAX_TRANSFORM_FEEDBACK_BUFFERS,
		"MaxTransformFeedbackInterleavedComponents": gl.MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS,
		"MaxVaryingComponents":                      gl.MAX_VARYING_COMPONENTS,
		"MaxVaryingFloats":                          gl.MAX_VARYING_FLOATS,
		"MaxVaryingVectors":                         gl.MAX_VARYING_VECTORS,
		"MaxVertexAtomicCounterBuffers":             gl.MAX_VERTEX_ATOMIC_COUNTER_BUFFERS,
		"MaxVertexAtomicCounters":                   gl.MAX_VERTEX_ATOMIC_COUNTERS,
		"MaxVertexAttribs":                          gl.MAX_VERTEX_ATTRIBS,
		"MaxVertexImageUniforms":                    gl.MAX_VERTEX_IMAGE_UNIFORMS,
		"MaxVertexOutputComponents":                 gl.MAX_VERTEX_OUTPUT_COMPONENTS,
		"MaxVertexTextureImageUnits":                gl.MAX_VERTEX_TEXTURE_IMAGE_UNITS,
		"MaxVertexUniformComponents":                gl.MAX_VERTEX_UNIFORM_COMPONENTS,
		"MaxVertexUniformVectors":                   gl.MAX_VERTEX_UNIFORM_VECTORS,
		"MaxViewports":                              gl.MAX_VIEWPORTS,
		"MinProgramTexelOffset":                     gl.MIN_PROGRAM_TEXEL_OFFSET,
	} {
		constants["gl_"+name] = getInteger(parameter)
	}
	constants["gl_MaxVertexOutputVectors"] = constants["gl_MaxVertexOutputComponents"] / 4
	constants["gl_MaxFragmentInputVectors"] = constants["gl_MaxFragmentInputComponents"] / 4
	gl.GetError() // a driver before 4.5 lacks some of them, and its compiler does too
	return constants
}
