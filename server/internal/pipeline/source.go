package pipeline

import (
	"cmp"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/glsl"
)

// NewSource checks a client's shaders, and prepares them for the target's compiler.
func NewSource(definesText, vertexText, fragmentText []byte, target *glsl.Target) (*resources.ProgramSource, error) {
	defines := string(definesText)
	vertex, err0 := target.Parse(glsl.Source{Stage: glsl.Vertex, Defines: defines, Text: string(vertexText)})
	fragment, err1 := target.Parse(glsl.Source{Stage: glsl.Fragment, Defines: defines, Text: string(fragmentText)})
	if err := cmp.Or(err0, err1); err != nil {
		return nil, err
	}
	checksLoops := target.Limits.LoopIterations > 0 && (vertex.HasLoops() || fragment.HasLoops())
	source := new(resources.ProgramSource)
	source.Vertex, err0 = vertex.Rewrite(glsl.Options{FlipY: true, CheckLoops: checksLoops})
	source.Fragment, err1 = fragment.Rewrite(glsl.Options{CheckLoops: checksLoops})
	if err := cmp.Or(err0, err1); err != nil {
		return nil, err
	}
	writable, sizesPoints := glsl.Writable(vertex, fragment), vertex.Writes("gl_PointSize")
	source.Finish = func(shader *gpu.Shader, failure error) error {
		glsl.RestoreNames(&shader.Info)
		shader.SizesPoints = sizesPoints
		for i, b := range shader.Info.Bindings {
			shader.Info.Bindings[i].Writes = b.Writes && writable(b.Name)
		}
		return glsl.Explain(glsl.Vertex, failure)
	}
	return source, nil
}
