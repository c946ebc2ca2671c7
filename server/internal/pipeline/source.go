package pipeline

import (
	"cmp"
	"strings"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/glsl"
)

// NewSource checks a client's shaders, and prepares them for the compiler of a device with the given limits.
func NewSource(definesText, vertexText, fragmentText []byte, limits *protocol.Limits) (*resources.ProgramSource, error) {
	defines, err0 := glsl.CleanPart("defines", definesText)
	vertex, err1 := glsl.CleanPart("vertex shader", vertexText)
	fragment, err2 := glsl.CleanPart("fragment shader", fragmentText)
	if err := cmp.Or(err0, err1, err2); err != nil {
		return nil, err
	}
	writable := glsl.Writable(defines, vertex, fragment)
	if limits.LoopIterations > 0 {
		vertex, fragment = addLoopChecks(defines, vertex, fragment)
	}
	source := &resources.ProgramSource{Source: gpu.Source{Vertex: vertex.AssembleVertex(defines.String()), Fragment: fragment.Assemble(defines.String())}}
	sizesPoints := strings.Contains(source.Vertex, "gl_PointSize")
	source.Finish = func(shader *gpu.Shader, failure error) error {
		glsl.RestoreNames(&shader.Info)
		shader.SizesPoints = sizesPoints
		for i, b := range shader.Info.Bindings {
			shader.Info.Bindings[i].Writes = b.Writes && writable(b.Name)
		}
		return glsl.Explain("vertex shader", failure)
	}
	return source, nil
}

// addLoopChecks adds gpu.LoopCheck to each stage that has a loop.
func addLoopChecks(defines, vertex, fragment glsl.Source) (_, _ glsl.Source) {
	vertexLoops, fragmentLoops := glsl.HasLoops(defines, vertex), glsl.HasLoops(defines, fragment)
	if vertexLoops || fragmentLoops { // GLSL ES and desktop GLSL cannot be linked together
		vertex, fragment = vertex.ForDesktop(), fragment.ForDesktop()
	}
	if vertexLoops {
		vertex = vertex.WithLoopCheck(defines).SkipInactiveLanes(defines)
	}
	if fragmentLoops {
		fragment = fragment.WithLoopCheck(defines)
		if !glsl.TakesDerivatives(defines, fragment) {
			fragment = fragment.SkipInactiveLanes(defines)
		}
	}
	return vertex, fragment
}
