package gl

import (
	"slices"
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// shader is the device's private state for a gpu.Shader.
type shader struct {
	kernel    bool
	opengl    bool      // as gpu.Source.OpenGL
	unlinked  bool      // it is one stage
	loaded    bool      // from a binary, so it has no stages
	stages    [2]uint32 // attached until it is finished; a kernel has one
	maxBlocks int
	uniforms  []uniform
	units     []uint32 // for each binding: a texture unit, or a block's binding point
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

func (d *device) StartShader(source *gpu.Source) *gpu.Shader {
	s, own := &gpu.Shader{ID: gl.CreateProgram()}, &shader{kernel: source.Kernel != "", loaded: len(source.Binary.Data) > 0}
	d.shaders[s], own.opengl, own.unlinked = own, source.OpenGL != nil, source.IsStage()
	s.ChecksLoops = d.checksLoops(source.Vertex) || d.checksLoops(source.Fragment) || d.checksLoops(source.Kernel)
	switch {
	case own.loaded:
		loadBinary(s.ID, source.Binary)
		return s
	case own.unlinked && source.Vertex != "":
		own.stages[0] = compile(s.ID, gl.VERTEX_SHADER, source.Vertex)
		return s
	case own.unlinked:
		own.stages[1] = compile(s.ID, gl.FRAGMENT_SHADER, source.Fragment)
		return s
	case own.kernel:
		own.stages[0] = d.compileStage(s, gl.COMPUTE_SHADER, source.Kernel)
	default:
		own.stages = [2]uint32{d.compileStage(s, gl.VERTEX_SHADER, source.Vertex), d.compileStage(s, gl.FRAGMENT_SHADER, source.Fragment)}
	}
	if own.opengl {
		setLinkState(s.ID, source.OpenGL)
	}
	if d.keepsBinaries {
		gl.ProgramParameteri(s.ID, gl.PROGRAM_BINARY_RETRIEVABLE_HINT, gl.TRUE)
	}
	gl.LinkProgram(s.ID)
	return s
}

func setLinkState(program uint32, state *gpu.LinkState) {
	for _, a := range state.Attributes {
		gl.BindAttribLocation(program, a.Location, gl.Str(a.Name+"\x00"))
	}
	if len(state.Varyings) == 0 {
		return
	}
	terminated, mode := make([]string, len(state.Varyings)), uint32(gl.INTERLEAVED_ATTRIBS)
	for i, name := range state.Varyings {
		terminated[i] = name + "\x00"
	}
	if state.Separate {
		mode = gl.SEPARATE_ATTRIBS
	}
	names, free := gl.Strs(terminated...)
	defer free()
	gl.TransformFeedbackVaryings(program, int32(len(terminated)), names, mode)
}

// loadBinary leaves the program unlinked if the driver does not know the format, which GL would report as an error.
func loadBinary(program uint32, b gpu.Binary) {
	formats := make([]int32, getInteger(gl.NUM_PROGRAM_BINARY_FORMATS)+1)
	gl.GetIntegerv(gl.PROGRAM_BINARY_FORMATS, &formats[0])
	if slices.Contains(formats[:len(formats)-1], int32(b.Format)) {
		gl.ProgramBinary(program, b.Format, unsafe.Pointer(&b.Data[0]), int32(len(b.Data)))
	}
}

func (d *device) compileStage(s *gpu.Shader, stage uint32, text string) uint32 {
	id := compile(s.ID, stage, text)
	if d.checksLoops(text) {
		compile(s.ID, stage, loopCheckFor(stage, text))
	}
	return id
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
	own := d.shaders[s]
	if own.unlinked {
		return true, own.compileError()
	}
	if d.parallel && programValue(s.ID, gl.COMPLETION_STATUS_ARB) == gl.FALSE {
		return false, nil
	}
	switch linked := programValue(s.ID, gl.LINK_STATUS) == gl.TRUE; {
	case !linked && own.loaded:
		return true, gpu.ErrForeignBinary
	case !linked:
		return true, &gpu.CompileError{Vertex: compileLog(own.stages[0]), Fragment: compileLog(own.stages[1]), Link: infoLog(s.ID, gl.GetProgramInfoLog)}
	}
	detachShaders(s.ID)
	if own.opengl {
		return true, nil
	}
	own.maxBlocks = wire.MaxBlocks
	if own.kernel {
		var group [3]int32
		gl.GetProgramiv(s.ID, gl.COMPUTE_WORK_GROUP_SIZE, &group[0])
		s.Info.Group, own.maxBlocks = [3]int{int(group[0]), int(group[1]), int(group[2])}, d.info.Compute.Arguments
	}
	return true, own.reflect(s)
}

// compileError returns why a stage has not compiled, or nil.
func (s *shader) compileError() error {
	if log := (&gpu.CompileError{Vertex: compileLog(s.stages[0]), Fragment: compileLog(s.stages[1])}); log.Error() != "" {
		return log
	}
	return nil
}

func detachShaders(program uint32) {
	var ids [4]uint32 // two stages, each with its loop check
	var count int32
	gl.GetAttachedShaders(program, int32(len(ids)), &count, &ids[0])
	for _, id := range ids[:count] {
		gl.DetachShader(program, id)
	}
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
