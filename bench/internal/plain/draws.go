package plain

import (
	"image"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/bench/internal/work"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/internal/test/check"
)

// Draws opens a context that makes a call for each item, after binding the next picture if there are any.
func Draws(t work.T, fragment string, items [][4]float32, pictures []*image.RGBA) (frame func()) {
	program := uint32(check.Must(OpenFrame(t).NewProgram(gpu.ProgramDesc{Vertex: work.TriangleVertex, Fragment: fragment, Defines: []string{"DOWN 1"}})))
	var array, buffer uint32
	var textures []uint32
	for _, m := range pictures {
		textures = append(textures, Texture(m.Rect.Size(), gl.NEAREST))
		Upload(m.Rect.Size(), gl.Ptr(m.Pix))
	}
	gl.GenVertexArrays(1, &array)
	gl.BindVertexArray(array)
	gl.GenBuffers(1, &buffer)
	gl.BindBuffer(gl.ARRAY_BUFFER, buffer)
	gl.BufferData(gl.ARRAY_BUFFER, 24, gl.Ptr(work.TriangleCorners()), gl.STATIC_DRAW)
	gl.EnableVertexAttribArray(0)
	gl.VertexAttribPointerWithOffset(0, 2, gl.FLOAT, false, 8, 0)
	gl.UseProgram(program)
	location := gl.GetUniformLocation(program, gl.Str("item\x00"))
	return func() {
		gl.Clear(gl.COLOR_BUFFER_BIT)
		for i := range items {
			if textures != nil {
				gl.BindTexture(gl.TEXTURE_2D, textures[i%len(textures)])
			}
			v := &items[i]
			gl.Uniform4f(location, v[0], v[1], v[2], v[3])
			gl.DrawArrays(gl.TRIANGLES, 0, 3)
		}
	}
}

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
