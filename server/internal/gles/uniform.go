package gles

import (
	"math"
	"slices"
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/protocol/glstream"
)

// variableType is a type of GLSL ES that a uniform, an attribute or a varying can have.
type variableType struct {
	scalar        uint32 // GL_FLOAT, GL_INT, GL_UNSIGNED_INT or GL_BOOL
	columns, rows int
	target        uint32 // of the textures that a sampler reads; else 0
}

func (t variableType) words() int { return t.columns * t.rows }

func typeOf(kind uint32) variableType {
	switch kind {
	case gl.FLOAT, gl.INT, gl.UNSIGNED_INT, gl.BOOL:
		return variableType{kind, 1, 1, 0}
	case gl.FLOAT_VEC2, gl.FLOAT_VEC3, gl.FLOAT_VEC4:
		return variableType{gl.FLOAT, 1, int(kind-gl.FLOAT_VEC2) + 2, 0}
	case gl.INT_VEC2, gl.INT_VEC3, gl.INT_VEC4:
		return variableType{gl.INT, 1, int(kind-gl.INT_VEC2) + 2, 0}
	case gl.UNSIGNED_INT_VEC2, gl.UNSIGNED_INT_VEC3, gl.UNSIGNED_INT_VEC4:
		return variableType{gl.UNSIGNED_INT, 1, int(kind-gl.UNSIGNED_INT_VEC2) + 2, 0}
	case gl.BOOL_VEC2, gl.BOOL_VEC3, gl.BOOL_VEC4:
		return variableType{gl.BOOL, 1, int(kind-gl.BOOL_VEC2) + 2, 0}
	case gl.FLOAT_MAT2, gl.FLOAT_MAT3, gl.FLOAT_MAT4:
		return variableType{gl.FLOAT, int(kind-gl.FLOAT_MAT2) + 2, int(kind-gl.FLOAT_MAT2) + 2, 0}
	case gl.FLOAT_MAT2x3, gl.FLOAT_MAT2x4, gl.FLOAT_MAT3x2, gl.FLOAT_MAT3x4, gl.FLOAT_MAT4x2, gl.FLOAT_MAT4x3:
		i := kind - gl.FLOAT_MAT2x3
		return variableType{gl.FLOAT, int(i/2) + 2, [...]int{3, 4, 2, 4, 2, 3}[i], 0}
	case gl.SAMPLER_2D, gl.SAMPLER_2D_SHADOW, gl.INT_SAMPLER_2D, gl.UNSIGNED_INT_SAMPLER_2D:
		return variableType{gl.INT, 1, 1, gl.TEXTURE_2D}
	case gl.SAMPLER_CUBE, gl.SAMPLER_CUBE_SHADOW, gl.INT_SAMPLER_CUBE, gl.UNSIGNED_INT_SAMPLER_CUBE:
		return variableType{gl.INT, 1, 1, gl.TEXTURE_CUBE_MAP}
	case gl.SAMPLER_3D, gl.INT_SAMPLER_3D, gl.UNSIGNED_INT_SAMPLER_3D:
		return variableType{gl.INT, 1, 1, gl.TEXTURE_3D}
	case gl.SAMPLER_2D_ARRAY, gl.SAMPLER_2D_ARRAY_SHADOW, gl.INT_SAMPLER_2D_ARRAY, gl.UNSIGNED_INT_SAMPLER_2D_ARRAY:
		return variableType{gl.INT, 1, 1, gl.TEXTURE_2D_ARRAY}
	}
	return variableType{}
}

// at returns a location's uniform, and its words from that element on.
func (p *linkedProgram) at(location int) (index int, t variableType, words []uint32) {
	require(location >= 0 && location < len(p.locations), invalidOperation)
	l := p.locations[location]
	u := &p.uniforms[l.uniform]
	t = typeOf(u.kind)
	return l.uniform, t, p.values[u.first+l.element*t.words() : u.first+u.size*t.words()]
}

func (c *context) uniform(location int, kind uint32, count int, transpose bool, value []uint32) {
	require(c.program != nil, invalidOperation)
	if location == -1 {
		return
	}
	p, given := c.program.linked, typeOf(kind)
	index, t, words := p.at(location)
	require(given.columns == t.columns && given.rows == t.rows && (given.scalar == t.scalar || t.scalar == gl.BOOL), invalidOperation)
	require(count <= 1 || p.uniforms[index].isArray(), invalidOperation)
	value = value[:min(len(value)/t.words()*t.words(), len(words))]
	if t.target != 0 { // The real sampler keeps its unit.
		require(len(value) == 0 || slices.Max(value) < glstream.TextureUnits, invalidValue)
		copy(words, value)
		return
	}
	p.changed[index], p.anyChanged = true, true
	switch {
	case t.scalar == gl.BOOL:
		for i, v := range value {
			words[i] = uint32(btoi(v != 0 && (given.scalar != gl.FLOAT || math.Float32frombits(v) != 0)))
		}
	case transpose:
		for i, v := range value {
			within := i % t.words()
			words[i-within+within%t.columns*t.rows+within/t.columns] = v
		}
	default:
		copy(words, value)
	}
}

func (c *context) getUniform(name uint32, location int, kind uint32, room int) {
	_, t, words := c.linkedProgram(name).at(location)
	require(4*t.words() <= room, invalidOperation)
	switch v := wordsAs(t.scalar, words[:t.words()]); kind {
	case gl.FLOAT:
		c.result.asFloats(v)
	case gl.INT:
		c.result.asIntegers(v)
	default:
		for i := range v.numbers {
			c.result.integers(max(v.integer(i, 33), 0))
		}
	}
}

// samplersAgree reports whether no two samplers of different types name one texture unit.
func (p *linkedProgram) samplersAgree() bool {
	var kinds [glstream.TextureUnits]uint32
	for _, s := range p.samplers {
		kind := &kinds[p.values[s.word]]
		if *kind != 0 && *kind != s.kind {
			return false
		}
		*kind = s.kind
	}
	return true
}

// applyUniforms gives the real program, which is in use, p's values. After another holder it sets them all without
// comparing, so that the time tells nothing of that holder's.
func (p *linkedProgram) applyUniforms() {
	all := p.holder != p
	if !all && !p.anyChanged {
		return
	}
	p.holder, p.anyChanged = p, false
	for i := range p.uniforms {
		if u := &p.uniforms[i]; u.location >= 0 && (all || p.changed[i]) {
			setUniform(u, unsafe.Pointer(unsafe.SliceData(p.values[u.first:])))
			p.changed[i] = false
		}
	}
}

func setUniform(u *variable, words unsafe.Pointer) {
	location, count := int32(u.location), int32(u.size)
	switch t := typeOf(u.kind); {
	case t.target != 0:
	case t.columns > 1:
		[...][3]func(int32, int32, bool, *float32){
			{gl.UniformMatrix2fv, gl.UniformMatrix2x3fv, gl.UniformMatrix2x4fv},
			{gl.UniformMatrix3x2fv, gl.UniformMatrix3fv, gl.UniformMatrix3x4fv},
			{gl.UniformMatrix4x2fv, gl.UniformMatrix4x3fv, gl.UniformMatrix4fv},
		}[t.columns-2][t.rows-2](location, count, false, (*float32)(words))
	case t.scalar == gl.FLOAT:
		[...]func(int32, int32, *float32){gl.Uniform1fv, gl.Uniform2fv, gl.Uniform3fv, gl.Uniform4fv}[t.rows-1](location, count, (*float32)(words))
	case t.scalar == gl.UNSIGNED_INT:
		[...]func(int32, int32, *uint32){gl.Uniform1uiv, gl.Uniform2uiv, gl.Uniform3uiv, gl.Uniform4uiv}[t.rows-1](location, count, (*uint32)(words))
	default:
		[...]func(int32, int32, *int32){gl.Uniform1iv, gl.Uniform2iv, gl.Uniform3iv, gl.Uniform4iv}[t.rows-1](location, count, (*int32)(words))
	}
}
