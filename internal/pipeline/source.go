package pipeline

import (
	"cmp"
	"strings"

	"github.com/gpusrv/gpusrv/internal/driver"
	"github.com/gpusrv/gpusrv/internal/glsl"
	"github.com/gpusrv/gpusrv/internal/resources"
)

// NewSource makes a client's shaders ready for the compiler.
func NewSource(definesText, vertexText, fragmentText []byte) (*resources.ProgramSource, error) {
	defines, err0 := glsl.CleanPart("defines", definesText)
	vertex, err1 := glsl.CleanPart("vertex shader", vertexText)
	fragment, err2 := glsl.CleanPart("fragment shader", fragmentText)
	if err := cmp.Or(err0, err1, err2); err != nil {
		return nil, err
	}
	source := &resources.ProgramSource{Vertex: vertex.Upright(defines.String()), Fragment: fragment.Whole(defines.String())}
	writable, sizesPoints := glsl.Writable(defines, vertex, fragment), strings.Contains(source.Vertex, "gl_PointSize")
	source.Finish = func(shader, _ *driver.Shader, failure error) error {
		shader.SizesPoints = sizesPoints
		for i, b := range shader.Info.Bindings {
			shader.Info.Bindings[i].Writes = b.Writes && writable(b.Name)
		}
		return glsl.Explain("vertex shader", failure)
	}
	return source, nil
}
