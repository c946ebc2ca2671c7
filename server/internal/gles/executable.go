package gles

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/glstream"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server/internal/glsl"
)

// executable is a real program and its interface, which any number of clients' program objects hold. Its samplers and
// blocks are bound for good to the real units and binding points that have their own numbers.
type executable struct {
	dev    gpu.Device
	shader *gpu.Shader
	holder *linkedProgram // whose uniforms the real program has, or nil
	// variants has the hashes of those that a worker has compiled. It is nil until the program has had its trial.
	variants map[uint64]struct{}

	attributes, uniforms, blocks, varyings, fragments []variable

	uniformIndices map[string]int
	locations      []uniformLocation // those that programs are given, which are not the driver's
	words          int               // in the uniforms that have locations
	samplers       []programSampler
	inputs         uint32 // a bit for each location of an attribute
	outputs        uint8  // a bit for each draw buffer that is written
	strides        []int  // of a vertex in each transform feedback buffer
	sizesPoints    bool
	description    []byte // the result of DescribeProgram, after its head
}

// variable is an active resource of a program. An array's name ends in "[0]".
type variable struct {
	name     string
	kind     uint32
	size     int
	location int // the driver's, or -1
	first    int // of a uniform: the place of its value among the words
	// properties has what glGetActiveUniformsiv and glGetActiveUniformBlockiv give as the driver does.
	properties map[uint32]int
}

type uniformLocation struct{ uniform, element int }

// programSampler is one element of a sampler uniform.
type programSampler struct {
	kind, target uint32
	word         int // that has its unit
}

// Free implements resources.GLObject.
func (e *executable) Free() { e.dev.FreeShader(e.shader) }

func (v *variable) isArray() bool { return strings.HasSuffix(v.name, "[0]") }

func longestName(list []variable) (bytes int) {
	for i := range list {
		bytes = max(bytes, terminated(list[i].name))
	}
	return bytes
}

// list returns the resources of one of a program's interfaces. It keeps each of some properties under another name.
func (e *executable) list(kind uint32, properties map[uint32]uint32) (all []variable) {
	var count int32
	gl.GetProgramInterfaceiv(e.shader.ID, kind, gl.ACTIVE_RESOURCES, &count)
	for i := range uint32(count) {
		get := func(property uint32) int {
			var value int32
			gl.GetProgramResourceiv(e.shader.ID, kind, i, 1, &property, 1, nil, &value)
			return int(value)
		}
		name, length := make([]byte, get(gl.NAME_LENGTH)+1), int32(0)
		gl.GetProgramResourceName(e.shader.ID, kind, i, int32(len(name)), &length, &name[0])
		v := variable{name: glsl.OriginalNames(string(name[:length])), location: -1, properties: make(map[uint32]int, len(properties))}
		if kind != gl.UNIFORM_BLOCK {
			v.kind, v.size = uint32(get(gl.TYPE)), max(get(gl.ARRAY_SIZE), 1)
		}
		if kind != gl.UNIFORM_BLOCK && kind != gl.TRANSFORM_FEEDBACK_VARYING && !strings.HasPrefix(v.name, "gl_") {
			v.location = get(gl.LOCATION)
		}
		for name, property := range properties {
			v.properties[name] = get(property)
		}
		all = append(all, v)
	}
	return all
}

// reflect reads a linked program's interface, and refuses one that is past the limits that programs are told.
func (e *executable) reflect(separate bool) error {
	e.attributes, e.fragments, e.varyings = e.list(gl.PROGRAM_INPUT, nil), e.list(gl.PROGRAM_OUTPUT, nil), e.list(gl.TRANSFORM_FEEDBACK_VARYING, nil)
	e.uniforms = e.list(gl.UNIFORM, map[uint32]uint32{
		gl.UNIFORM_BLOCK_INDEX: gl.BLOCK_INDEX, gl.UNIFORM_OFFSET: gl.OFFSET, gl.UNIFORM_ARRAY_STRIDE: gl.ARRAY_STRIDE,
		gl.UNIFORM_MATRIX_STRIDE: gl.MATRIX_STRIDE, gl.UNIFORM_IS_ROW_MAJOR: gl.IS_ROW_MAJOR,
	})
	e.blocks = e.list(gl.UNIFORM_BLOCK, map[uint32]uint32{
		gl.UNIFORM_BLOCK_DATA_SIZE:                     gl.BUFFER_DATA_SIZE,
		gl.UNIFORM_BLOCK_REFERENCED_BY_VERTEX_SHADER:   gl.REFERENCED_BY_VERTEX_SHADER,
		gl.UNIFORM_BLOCK_REFERENCED_BY_FRAGMENT_SHADER: gl.REFERENCED_BY_FRAGMENT_SHADER,
	})
	if err := e.checkResources(); err != nil {
		return err
	}
	e.placeUniforms()
	attributes := e.placeInputsAndOutputs()
	for i, v := range e.varyings {
		if i == 0 || separate {
			e.strides = append(e.strides, 0)
		}
		e.strides[len(e.strides)-1] += 4 * v.size * typeOf(v.kind).words()
	}
	for i := range e.blocks {
		e.describe(glstream.BlockEntry, e.blocks[i].name, i, 0)
	}
	if err := cmp.Or(
		wire.CheckLimit("attribute locations", int64(attributes), glstream.Attributes),
		wire.CheckLimit("samplers", int64(len(e.samplers)), glstream.TextureUnits),
		wire.CheckLimit("uniform blocks", int64(len(e.blocks)), glstream.BlockBindings),
		wire.CheckLimit("transform feedback buffers", int64(len(e.strides)), glstream.FeedbackBuffers),
	); err != nil {
		return err
	}
	e.bindForGood()
	return e.dev.Err()
}

// checkResources refuses what a lenient driver may allow beyond OpenGL ES 3.0, since that would read the server's own bindings.
func (e *executable) checkResources() error {
	var storage, counters int32
	gl.GetProgramInterfaceiv(e.shader.ID, gl.SHADER_STORAGE_BLOCK, gl.ACTIVE_RESOURCES, &storage)
	gl.GetProgramInterfaceiv(e.shader.ID, gl.ATOMIC_COUNTER_BUFFER, gl.ACTIVE_RESOURCES, &counters)
	if storage+counters > 0 || slices.ContainsFunc(e.uniforms, func(u variable) bool { return typeOf(u.kind).scalar == 0 }) {
		return errors.New("the program has a uniform or a block of a kind that OpenGL ES 3.0 lacks")
	}
	return nil
}

// placeUniforms gives the uniforms outside blocks their locations and their words. The samplers come first.
func (e *executable) placeUniforms() {
	e.uniformIndices = make(map[string]int, len(e.uniforms))
	for _, samplers := range [...]bool{true, false} {
		for i := range e.uniforms {
			u := &e.uniforms[i]
			t := typeOf(u.kind)
			e.uniformIndices[u.name], e.uniformIndices[strings.TrimSuffix(u.name, "[0]")] = i, i
			if u.location < 0 || (t.target != 0) != samplers {
				continue
			}
			e.describeVariable(glstream.UniformEntry, u, len(e.locations))
			u.first = e.words
			for element := range u.size {
				if samplers {
					e.samplers = append(e.samplers, programSampler{u.kind, t.target, e.words})
				}
				e.locations, e.words = append(e.locations, uniformLocation{i, element}), e.words+t.words()
			}
		}
	}
}

// placeInputsAndOutputs returns the number of locations up to the last attribute's.
func (e *executable) placeInputsAndOutputs() (locations int) {
	for i := range e.attributes {
		if v := &e.attributes[i]; v.location >= 0 {
			columns := typeOf(v.kind).columns * v.size
			e.inputs, locations = e.inputs|(1<<columns-1)<<v.location, max(locations, v.location+columns)
			e.describeVariable(glstream.AttributeEntry, v, v.location)
		}
	}
	for _, v := range e.fragments {
		if v.location >= 0 {
			e.outputs |= (1<<v.size - 1) << v.location
		}
	}
	return locations
}

func (e *executable) bindForGood() {
	unit := int32(gpu.FirstLentUnit)
	for _, u := range e.uniforms {
		if u.location < 0 || typeOf(u.kind).target == 0 {
			continue
		}
		units := make([]int32, u.size)
		for i := range units {
			units[i], unit = unit, unit+1
		}
		gl.ProgramUniform1iv(e.shader.ID, int32(u.location), int32(u.size), &units[0])
	}
	for i := range uint32(len(e.blocks)) {
		gl.UniformBlockBinding(e.shader.ID, i, i)
	}
}

func (e *executable) describeVariable(class uint32, v *variable, location int) {
	e.describe(class, strings.TrimSuffix(v.name, "[0]"), location, v.size*btoi(v.isArray()))
}

func (e *executable) describe(class uint32, name string, location, elements int) {
	padded := make([]byte, alignUp(len(name)+1, 4))
	copy(padded, name)
	entry := glstream.ProgramEntry{Class: class, Location: uint32(location), Elements: uint32(elements), NameBytes: uint32(len(padded))}
	e.description = append(append(e.description, shm.BytesOf(&entry)...), padded...)
}
