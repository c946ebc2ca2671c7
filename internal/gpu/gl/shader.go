package gl

import (
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// shader is the device's private state for a gpu.Shader.
type shader struct {
	stages     [2]uint32 // attached until it is finished; a kernel has one
	loopChecks []uint32  // also attached until then
	maxBlocks  int
	uniforms   []uniform
	units      []uint32 // for each binding: a texture unit, or a block's binding point
}

type uniform struct {
	location int32
	typeCode uint32
	count    uint32
	initial  []uint32
	changed  bool // its value may differ from initial
}

func (u *uniform) words(data []byte) []uint32 {
	return unsafe.Slice((*uint32)(unsafe.Pointer(&data[0])), len(data)/4)[:len(u.initial)]
}

func (d *device) StartShader(vertex, fragment string) *gpu.Shader {
	s := &gpu.Shader{ID: gl.CreateProgram()}
	d.shaders[s] = &shader{stages: [2]uint32{compile(s.ID, gl.VERTEX_SHADER, vertex), compile(s.ID, gl.FRAGMENT_SHADER, fragment)}}
	d.attachLoopCheck(s, gl.VERTEX_SHADER, vertex)
	d.attachLoopCheck(s, gl.FRAGMENT_SHADER, fragment)
	gl.LinkProgram(s.ID)
	return s
}

// compile attaches a new shader object to a program. GL deletes the object when it is detached.
func compile(program, stage uint32, source string) uint32 {
	id := gl.CreateShader(stage)
	text, free := gl.Strs(source + "\x00")
	defer free()
	gl.ShaderSource(id, 1, text, nil)
	gl.CompileShader(id)
	gl.AttachShader(program, id)
	gl.DeleteShader(id)
	return id
}

func programValue(id, name uint32) int {
	var v int32
	gl.GetProgramiv(id, name, &v)
	return int(v)
}

func (d *device) FinishShader(s *gpu.Shader) (done bool, err error) {
	if d.parallel && programValue(s.ID, gl.COMPLETION_STATUS_ARB) == gl.FALSE {
		return false, nil
	}
	own := d.shaders[s]
	if programValue(s.ID, gl.LINK_STATUS) == gl.FALSE {
		return true, &gpu.CompileError{Vertex: compileLog(own.stages[0]), Fragment: compileLog(own.stages[1]), Link: infoLog(s.ID, gl.GetProgramInfoLog)}
	}
	own.maxBlocks = wire.MaxBlocks
	for _, id := range own.loopChecks {
		gl.DetachShader(s.ID, id)
	}
	gl.DetachShader(s.ID, own.stages[0])
	if own.stages[1] != 0 {
		gl.DetachShader(s.ID, own.stages[1])
	} else {
		var group [3]int32
		gl.GetProgramiv(s.ID, gl.COMPUTE_WORK_GROUP_SIZE, &group[0])
		s.Info.Group, own.maxBlocks = [3]int{int(group[0]), int(group[1]), int(group[2])}, d.info.Compute.Arguments
	}
	return true, own.reflect(s)
}

func compileLog(stage uint32) string {
	if stage == 0 {
		return ""
	}
	var compiled int32
	gl.GetShaderiv(stage, gl.COMPILE_STATUS, &compiled)
	if compiled == gl.TRUE {
		return ""
	}
	return infoLog(stage, gl.GetShaderInfoLog)
}

func (d *device) FreeShader(s *gpu.Shader) {
	gl.DeleteProgram(s.ID)
	delete(d.shaders, s)
	d.dummy.due = true
}

func infoLog(id uint32, get func(id uint32, room int32, length *int32, log *uint8)) string {
	log := make([]byte, 8192)
	var length int32
	get(id, int32(len(log)), &length, &log[0])
	return string(log[:length])
}
