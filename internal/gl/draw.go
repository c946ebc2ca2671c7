package gl

import (
	"fmt"
	"strings"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/driver"
)

// program is what goes with a GL program: the vertex array with its layout.
type program struct {
	array  uint32
	stride int32
}

func (d *device) NewProgram(desc driver.ProgramDesc) (driver.Program, error) {
	var head strings.Builder
	head.WriteString("#version 430 core\n")
	for _, define := range desc.Defines {
		fmt.Fprintf(&head, "#define %s\n", define)
	}
	id := gl.CreateProgram()
	logs := attach(id, gl.VERTEX_SHADER, head.String()+desc.Vertex) + attach(id, gl.FRAGMENT_SHADER, head.String()+desc.Fragment)
	gl.LinkProgram(id)
	var linked int32
	if gl.GetProgramiv(id, gl.LINK_STATUS, &linked); linked == gl.FALSE {
		defer gl.DeleteProgram(id)
		return 0, fmt.Errorf("compiling a program: %s%s", logs, infoLog(id, gl.GetProgramInfoLog))
	}
	d.programs[driver.Program(id)] = describeVertices(desc)
	return driver.Program(id), nil
}

// attach returns the compiler's log.
func attach(program, stage uint32, source string) string {
	shader := gl.CreateShader(stage)
	defer gl.DeleteShader(shader) // it lasts while it is attached
	text, free := gl.Strs(source + "\x00")
	defer free()
	gl.ShaderSource(shader, 1, text, nil)
	gl.CompileShader(shader)
	gl.AttachShader(program, shader)
	return infoLog(shader, gl.GetShaderInfoLog)
}

func infoLog(id uint32, get func(id uint32, room int32, length *int32, log *uint8)) string {
	log := make([]byte, 4096)
	var length int32
	get(id, int32(len(log)), &length, &log[0])
	return string(log[:length])
}

func describeVertices(desc driver.ProgramDesc) program {
	p := program{stride: int32(desc.Stride)}
	gl.GenVertexArrays(1, &p.array)
	gl.BindVertexArray(p.array)
	for _, a := range desc.Attributes {
		scalar := [...]uint32{driver.Float32: gl.FLOAT, driver.Unorm8: gl.UNSIGNED_BYTE}[a.Type]
		gl.EnableVertexAttribArray(uint32(a.Location))
		gl.VertexAttribFormat(uint32(a.Location), int32(a.Count), scalar, a.Type == driver.Unorm8, uint32(a.Offset))
		gl.VertexAttribBinding(uint32(a.Location), 0)
	}
	return p
}

func (d *device) Draw(call *driver.Draw) {
	d.bindTarget(call.Target)
	size := call.Target.Texture.LevelSize(call.Target.Level)
	gl.Viewport(0, 0, int32(size.X), int32(size.Y))
	gl.Scissor(box(call.Scissor))
	setBlend(call.Blend)

	gl.UseProgram(uint32(call.Program))
	if len(call.Uniforms) > 0 {
		gl.Uniform4fv(0, int32(len(call.Uniforms)), &call.Uniforms[0][0])
	}
	for unit, t := range call.Textures {
		if t != nil {
			gl.ActiveTexture(gl.TEXTURE0 + uint32(unit))
			gl.BindTexture(targetOf(t), t.ID)
		}
	}

	p := d.programs[call.Program]
	gl.BindVertexArray(p.array)
	// The vertex array lets go of buffers afterwards, or it would keep a deleted
	// one's memory alive.
	if p.stride > 0 {
		gl.BindVertexBuffer(0, uint32(call.Vertices.Buffer), call.Vertices.Offset, p.stride)
		defer gl.BindVertexBuffer(0, 0, 0, 0)
	}
	if call.Indices == 0 {
		gl.DrawArraysInstanced(gl.TRIANGLES, 0, int32(call.Count), int32(call.Instances))
		return
	}
	gl.BindBuffer(gl.ELEMENT_ARRAY_BUFFER, uint32(call.Indices))
	gl.DrawElementsInstanced(gl.TRIANGLES, int32(call.Count), gl.UNSIGNED_INT, nil, int32(call.Instances))
	gl.BindBuffer(gl.ELEMENT_ARRAY_BUFFER, 0)
}

func setBlend(blend driver.Blend) {
	switch blend {
	case driver.Replace:
		gl.Disable(gl.BLEND)
		return
	case driver.Over:
		gl.BlendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA)
	case driver.Erase:
		gl.BlendFunc(gl.ZERO, gl.ONE_MINUS_SRC_ALPHA)
	case driver.Add:
		gl.BlendFunc(gl.ONE, gl.ONE)
	}
	gl.Enable(gl.BLEND)
}
