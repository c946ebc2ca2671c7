package gl

import (
	"cmp"
	"fmt"
	"iter"
	"strings"
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// firstUnit is the first texture unit of a gpu.Shader. The lower units are for Draw.
const firstUnit = 8

// resource is one of a program's inputs, uniforms or blocks.
type resource struct {
	program, kind, index uint32
	name                 string
}

func resourcesOf(program, kind uint32) iter.Seq[resource] {
	return func(yield func(resource) bool) {
		var count int32
		gl.GetProgramInterfaceiv(program, kind, gl.ACTIVE_RESOURCES, &count)
		for i := range uint32(count) {
			r := resource{program: program, kind: kind, index: i}
			name := make([]byte, r.value(gl.NAME_LENGTH)+1)
			var length int32
			gl.GetProgramResourceName(program, kind, i, int32(len(name)), &length, &name[0])
			r.name = string(name[:length])
			if !strings.HasPrefix(r.name, "gl_") && !yield(r) {
				return
			}
		}
	}
}

func (r resource) value(property uint32) int {
	var v int32
	gl.GetProgramResourceiv(r.program, r.kind, r.index, 1, &property, 1, nil, &v)
	return int(v)
}

// variable describes r. Rows is 0 if r does not consist of 32-bit numbers.
func (r resource) variable() wire.Variable {
	v := wire.Variable{Name: strings.TrimSuffix(r.name, "[0]"), Count: max(r.value(gl.ARRAY_SIZE), 1), Array: strings.HasSuffix(r.name, "[0]")}
	for _, family := range [...]struct {
		scalar  wire.Scalar
		columns int
		byRows  [4]int
	}{
		{wire.Float, 1, [4]int{gl.FLOAT, gl.FLOAT_VEC2, gl.FLOAT_VEC3, gl.FLOAT_VEC4}},
		{wire.Int, 1, [4]int{gl.INT, gl.INT_VEC2, gl.INT_VEC3, gl.INT_VEC4}},
		{wire.Int, 1, [4]int{gl.BOOL, gl.BOOL_VEC2, gl.BOOL_VEC3, gl.BOOL_VEC4}},
		{wire.Uint, 1, [4]int{gl.UNSIGNED_INT, gl.UNSIGNED_INT_VEC2, gl.UNSIGNED_INT_VEC3, gl.UNSIGNED_INT_VEC4}},
		{wire.Float, 2, [4]int{1: gl.FLOAT_MAT2, gl.FLOAT_MAT2x3, gl.FLOAT_MAT2x4}},
		{wire.Float, 3, [4]int{1: gl.FLOAT_MAT3x2, gl.FLOAT_MAT3, gl.FLOAT_MAT3x4}},
		{wire.Float, 4, [4]int{1: gl.FLOAT_MAT4x2, gl.FLOAT_MAT4x3, gl.FLOAT_MAT4}},
	} {
		for i, name := range family.byRows {
			if name == r.value(gl.TYPE) {
				v.Scalar, v.Rows, v.Columns = family.scalar, i+1, family.columns
			}
		}
	}
	return v
}

func (r resource) refuse() error {
	return wire.Errorf(protocol.CodeShader, "%q has a type that gpusrv does not take: there are no doubles, images, atomic counters or subroutines, "+
		"and no samplers but sampler2D, sampler2DArray, samplerCube and sampler2DShadow", r.name)
}

// reflect lists a linked program's inputs, and gives each binding its own unit, whatever the source says. It refuses
// any input that could not be reset for each client.
func (s *shader) reflect(out *gpu.Shader) error {
	info := &out.Info
	out.BlockBytes = make(map[int]int)
	for r := range resourcesOf(out.ID, gl.PROGRAM_INPUT) {
		v := r.variable()
		if v.Rows == 0 {
			return r.refuse()
		}
		info.Attributes, out.Locations = append(info.Attributes, v), append(out.Locations, r.value(gl.LOCATION))
	}
	for _, kind := range []uint32{gl.VERTEX_SUBROUTINE_UNIFORM, gl.FRAGMENT_SUBROUTINE_UNIFORM, gl.COMPUTE_SUBROUTINE_UNIFORM} {
		for r := range resourcesOf(out.ID, kind) {
			return r.refuse()
		}
	}
	return cmp.Or(
		s.reflectUniforms(out),
		refuseCounters(out),
		s.reflectBlocks(out, gl.UNIFORM_BLOCK, wire.BindUniform, gl.UniformBlockBinding),
		s.reflectBlocks(out, gl.SHADER_STORAGE_BLOCK, wire.BindStorage, gl.ShaderStorageBlockBinding),
	)
}

func (s *shader) reflectUniforms(out *gpu.Shader) error {
	samplers := map[int]wire.BindingKind{
		gl.SAMPLER_2D: wire.BindTexture, gl.SAMPLER_2D_ARRAY: wire.BindArray, gl.SAMPLER_CUBE: wire.BindCube, gl.SAMPLER_2D_SHADOW: wire.BindShadow,
	}
	bytes := 0
	for r := range resourcesOf(out.ID, gl.UNIFORM) {
		if r.value(gl.BLOCK_INDEX) >= 0 && r.value(gl.TYPE) != gl.UNSIGNED_INT_ATOMIC_COUNTER {
			continue
		}
		if out.ChecksLoops && isLoopCheckUniform(r.name) {
			continue
		}
		v := r.variable()
		kind, isSampler := samplers[r.value(gl.TYPE)]
		bytes += v.Bytes()
		if v.Rows == 0 && !isSampler {
			return r.refuse()
		}
		if err := wire.CheckLimit("bytes of uniforms", int64(bytes), wire.MaxUniformBytes); err != nil {
			return err
		}
		u := uniform{location: int32(r.value(gl.LOCATION)), typeCode: typeCode(&v), count: uint32(v.Count), initial: make([]uint32, v.Bytes()/4)}
		for i := range v.Count {
			name := v.Name
			if name != r.name {
				name = fmt.Sprintf("%s[%d]", v.Name, i)
			}
			location := gl.GetUniformLocation(out.ID, gl.Str(name+"\x00"))
			if !isSampler {
				readUniform(out.ID, location, v.Scalar, &u.initial[i*v.Rows*v.Columns])
				continue
			}
			if err := wire.CheckLimit("samplers", int64(len(s.units))+1, wire.MaxSamplers); err != nil {
				return err
			}
			gl.ProgramUniform1i(out.ID, location, int32(firstUnit+len(s.units)))
			out.Info.Bindings, s.units = append(out.Info.Bindings, wire.Binding{Name: name, Kind: kind}), append(s.units, uint32(firstUnit+len(s.units)))
		}
		if !isSampler {
			out.Info.Uniforms, s.uniforms = append(out.Info.Uniforms, v), append(s.uniforms, u)
		}
	}
	return nil
}

// refuseCounters refuses atomic counters, which some drivers do not list among the uniforms.
func refuseCounters(out *gpu.Shader) error {
	buffers := programValue(out.ID, gl.ACTIVE_ATOMIC_COUNTER_BUFFERS)
	if out.ChecksLoops {
		buffers--
	}
	if buffers > 0 {
		return resource{name: "atomic_uint"}.refuse()
	}
	return nil
}

func readUniform(program uint32, location int32, scalar wire.Scalar, into *uint32) {
	switch {
	case location < 0:
	case scalar == wire.Float:
		gl.GetUniformfv(program, location, (*float32)(unsafe.Pointer(into)))
	case scalar == wire.Int:
		gl.GetUniformiv(program, location, (*int32)(unsafe.Pointer(into)))
	default:
		gl.GetUniformuiv(program, location, into)
	}
}

func (s *shader) reflectBlocks(out *gpu.Shader, kind uint32, as wire.BindingKind, assign func(program, block, point uint32)) error {
	for r := range resourcesOf(out.ID, kind) {
		if err := wire.CheckLimit(as.String()+"s", int64(r.index)+1, int64(s.maxBlocks)); err != nil {
			return err
		}
		assign(out.ID, r.index, r.index)
		binding := wire.Binding{Name: r.name, Kind: as, Bytes: r.value(gl.BUFFER_DATA_SIZE), Writes: as == wire.BindStorage}
		out.BlockBytes[len(out.Info.Bindings)] = r.blockBytes()
		out.Info.Bindings, s.units = append(out.Info.Bindings, binding), append(s.units, r.index)
	}
	return nil
}
