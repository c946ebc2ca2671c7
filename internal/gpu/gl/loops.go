package gl

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

// gpu.LoopCheck is a shader object of its own, so that it can use an atomic counter whatever
// version of GLSL the client's text has. A counter, unlike a storage block, takes none of the
// bindings that a client may use.

//go:embed loops.glsl
var loopCheckShader string

// isLoopCheckUniform reports whether a uniform belongs to loops.glsl. No client may set one.
func isLoopCheckUniform(name string) bool {
	return name == "gpusrv_loops_zero" || name == "gpusrv_loops_flag" || name == "gpusrv_loops_one"
}

// loopLimit is Mesa's LP_MAX_TGSI_LOOP_ITERATIONS for llvmpipe, also under zink or virgl, and 0 for any other renderer.
func loopLimit(renderer string) int {
	if strings.Contains(strings.ToLower(renderer), "llvmpipe") {
		return 65535
	}
	return 0
}

// checksLoops reports whether a stage's text declares gpu.LoopCheck, on a device that needs it.
func (d *device) checksLoops(text string) bool {
	return d.info.Compute.LoopIterations > 0 && strings.Contains(text, "bool "+gpu.LoopCheck+"(")
}

// loopCheckFor returns the shader that defines gpu.LoopCheck and gpu.IsActive for a stage with the given source.
func loopCheckFor(stage uint32, source string) string {
	head := "#version 450 core\n#extension GL_ARB_shader_atomic_counter_ops : require\n"
	if stage == gl.FRAGMENT_SHADER {
		head += "#define FRAGMENT\n"
		if allowsEarlyTests(source) { // otherwise the atomic counter would make the driver shade hidden fragments
			head += "layout(early_fragment_tests) in;\n"
		}
	}
	return head + loopCheckShader
}

// allowsEarlyTests reports whether testing depth and stencil before the fragment shader runs gives the same result.
func allowsEarlyTests(source string) bool {
	return !slices.ContainsFunc([]string{"discard", "gl_FragDepth", "gl_SampleMask", "buffer", "##"}, func(word string) bool {
		return strings.Contains(source, word)
	})
}

func bindLoopFlag(f gpu.LoopFlag) {
	if f != 0 {
		gl.BindBufferBase(gl.ATOMIC_COUNTER_BUFFER, 0, uint32(f))
	}
}
