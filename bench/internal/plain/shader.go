package plain

import (
	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/bench/internal/work"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// Shade opens a context, and runs a fragment shader over its frame once.
func Shade(t work.T, fragment string) {
	const cover = "void main() { gl_Position = vec4(4 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1, 0, 1); }"
	gl.UseProgram(uint32(check.Must(OpenFrame(t).NewProgram(gpu.ProgramDesc{Vertex: cover, Fragment: fragment}))))
	var array uint32
	gl.GenVertexArrays(1, &array)
	gl.BindVertexArray(array)
	gl.DrawArrays(gl.TRIANGLES, 0, 3)
	gl.Finish()
}
