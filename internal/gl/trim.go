package gl

// #include <malloc.h>
import "C"

import (
	"image"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/driver"
)

// blank is a draw that uses nothing of any client's.
type blank struct {
	draw driver.Draw
	due  bool // something was freed since it last ran
}

func (d *device) Trim() {
	if d.blank.due {
		d.blank.due = false
		d.drawBlank()
	}
	gl.Finish()
	C.malloc_trim(0) // a software device's textures are malloc's
}

// drawBlank makes Mesa let go of what the last draw used: it keeps that alive,
// deleted or not, until another draw takes its place.
func (d *device) drawBlank() {
	call := &d.blank.draw
	if call.Program == 0 {
		target, err := d.NewTexture(driver.TextureDesc{Size: image.Pt(1, 1), Levels: 1})
		if err != nil {
			return
		}
		program, err := d.NewProgram(driver.ProgramDesc{
			Vertex:   "void main() { gl_Position = vec4(gl_VertexID & 1, gl_VertexID >> 1, 0, 0.25) - vec4(0.25, 0.25, 0, 0); }",
			Fragment: "out vec4 color; void main() { color = vec4(0); }",
		})
		if err != nil {
			d.FreeTexture(target)
			return
		}
		*call = driver.Draw{Program: program, Target: driver.Surface{Texture: target}, Scissor: image.Rect(0, 0, 1, 1), Count: 3, Instances: 1}
	}
	d.Draw(call)
}
