package gl

import (
	"fmt"
	"image"
	"strings"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// program is the vertex array of one of the server's own programs, and the buffers that are attached to it.
type program struct {
	array    uint32
	stride   int32
	vertices gpu.Range
	indices  gpu.Buffer
}

func (d *device) NewProgram(desc gpu.ProgramDesc) (gpu.Program, error) {
	var head strings.Builder
	head.WriteString("#version 430 core\n")
	for _, define := range desc.Defines {
		fmt.Fprintf(&head, "#define %s\n", define)
	}
	id := gl.CreateProgram()
	vertex, fragment := compile(id, gl.VERTEX_SHADER, head.String()+desc.Vertex), compile(id, gl.FRAGMENT_SHADER, head.String()+desc.Fragment)
	gl.LinkProgram(id)
	if programValue(id, gl.LINK_STATUS) == gl.FALSE {
		defer gl.DeleteProgram(id)
		return 0, fmt.Errorf("compiling a program: %s%s%s", compileLog(vertex), compileLog(fragment), infoLog(id, gl.GetProgramInfoLog))
	}
	d.programs[gpu.Program(id)] = describeVertices(desc)
	d.bound.program = 0 // that changed the vertex array
	return gpu.Program(id), nil
}

func describeVertices(desc gpu.ProgramDesc) *program {
	p := &program{stride: int32(desc.Stride)}
	gl.GenVertexArrays(1, &p.array)
	gl.BindVertexArray(p.array)
	for _, a := range desc.Attributes {
		scalar := [...]uint32{gpu.Float32: gl.FLOAT, gpu.Unorm8: gl.UNSIGNED_BYTE}[a.Type]
		gl.EnableVertexAttribArray(uint32(a.Location))
		gl.VertexAttribFormat(uint32(a.Location), int32(a.Count), scalar, a.Type == gpu.Unorm8, uint32(a.Offset))
		gl.VertexAttribBinding(uint32(a.Location), 0)
	}
	return p
}

// boundState caches the context's state, so that a draw sets only what differs.
type boundState struct {
	framebuffer *framebuffer
	viewport    image.Point
	scissor     image.Rectangle
	blend       gpu.Blend
	program     gpu.Program
	textures    gpu.Textures
}

// editUnit is the active texture unit between draws. No shader reads it.
const editUnit = gl.TEXTURE0 + gpu.EditUnit

func (d *device) Draw(call *gpu.Draw) {
	now := &d.bound
	d.bindTarget(call.Target)
	d.setScissor(call.Scissor)
	if size := call.Target.Texture.LevelSize(call.Target.Level); now.viewport != size {
		now.viewport = size
		gl.Viewport(0, 0, int32(size.X), int32(size.Y))
	}
	if now.blend != call.Blend {
		now.blend = call.Blend
		setBlend(call.Blend)
	}
	for unit, t := range call.Textures {
		if t != nil && now.textures[unit] != t {
			now.textures[unit] = t
			gl.ActiveTexture(gl.TEXTURE0 + uint32(unit))
			gl.BindTexture(targetOf(t), t.ID)
			gl.ActiveTexture(editUnit)
		}
	}

	p := d.programs[call.Program]
	if now.program != call.Program {
		now.program = call.Program
		gl.UseProgram(uint32(call.Program))
		gl.BindVertexArray(p.array)
	}
	if len(call.Uniforms) > 0 {
		gl.Uniform4fv(0, int32(len(call.Uniforms)), &call.Uniforms[0][0])
	}
	p.bind(call.Vertices, call.Indices)
	if call.Indices == 0 {
		gl.DrawArraysInstanced(gl.TRIANGLES, int32(call.First), int32(call.Count), int32(call.Instances))
	} else {
		d.pass.batch.elements(gl.TRIANGLES, &wire.Call{Count: uint32(call.Count), Instances: uint32(call.Instances)}, uint32(4*call.First), gl.UNSIGNED_INT)
		d.pass.batch.run() // go-gl takes no offset here
	}
}

// bind attaches buffers to p's vertex array, which is current.
func (p *program) bind(vertices gpu.Range, indices gpu.Buffer) {
	if p.vertices != vertices {
		p.vertices = vertices
		gl.BindVertexBuffer(0, uint32(vertices.Buffer), vertices.Offset, p.stride)
	}
	if p.indices != indices {
		p.indices = indices
		gl.BindBuffer(gl.ELEMENT_ARRAY_BUFFER, uint32(indices))
	}
}

// detach takes a buffer out of every vertex array, which would keep it alive.
func (d *device) detach(b gpu.Buffer) {
	for _, p := range d.programs {
		if p.vertices.Buffer == b || p.indices == b {
			gl.BindVertexArray(p.array)
			p.bind(gpu.Range{}, 0)
			d.bound.program = 0
		}
	}
	if d.pass.Color.Texture != nil { // a buffer was evicted in the middle of a pass
		gl.BindVertexArray(d.pass.array)
	}
}

func (d *device) setScissor(r image.Rectangle) {
	if d.bound.scissor != r {
		d.bound.scissor = r
		gl.Scissor(box(r))
	}
}

func setBlend(blend gpu.Blend) {
	switch blend {
	case gpu.Replace:
		gl.Disable(gl.BLEND)
		return
	case gpu.Over:
		gl.BlendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA)
	case gpu.Erase:
		gl.BlendFunc(gl.ZERO, gl.ONE_MINUS_SRC_ALPHA)
	case gpu.Add:
		gl.BlendFunc(gl.ONE, gl.ONE)
	}
	gl.Enable(gl.BLEND)
}
