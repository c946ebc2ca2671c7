package gles

import (
	"math"

	"github.com/go-gl/gl/v4.3-core/gl"
)

// sampling is the parameters of a sampler object, which a texture has too.
type sampling struct {
	minFilter, magFilter     uint32
	wrapS, wrapT, wrapR      uint32
	compareMode, compareFunc uint32
	minLOD, maxLOD           uint32 // the bits of floats, so that a NaN equals itself
}

func defaultSampling() sampling {
	return sampling{
		minFilter: gl.NEAREST_MIPMAP_LINEAR, magFilter: gl.LINEAR, wrapS: gl.REPEAT, wrapT: gl.REPEAT, wrapR: gl.REPEAT,
		compareFunc: gl.LEQUAL, minLOD: math.Float32bits(-1000), maxLOD: math.Float32bits(1000),
	}
}

// field returns a parameter's place, and whether it can have a value.
func (s *sampling) field(name, value uint32) (place *uint32, valid bool) {
	switch name {
	case gl.TEXTURE_MIN_FILTER:
		return &s.minFilter, enumMagFilter(value)+enumMipmapFilter(value) != 0
	case gl.TEXTURE_MAG_FILTER:
		return &s.magFilter, enumMagFilter(value) != 0
	case gl.TEXTURE_WRAP_S:
		return &s.wrapS, enumWrap(value) != 0
	case gl.TEXTURE_WRAP_T:
		return &s.wrapT, enumWrap(value) != 0
	case gl.TEXTURE_WRAP_R:
		return &s.wrapR, enumWrap(value) != 0
	case gl.TEXTURE_COMPARE_MODE:
		return &s.compareMode, value == gl.NONE || value == gl.COMPARE_REF_TO_TEXTURE
	case gl.TEXTURE_COMPARE_FUNC:
		return &s.compareFunc, enumComparison(value) != 0
	case gl.TEXTURE_MIN_LOD:
		return &s.minLOD, true
	case gl.TEXTURE_MAX_LOD:
		return &s.maxLOD, true
	}
	panic(invalidEnum)
}

func isLOD(name uint32) bool { return name == gl.TEXTURE_MIN_LOD || name == gl.TEXTURE_MAX_LOD }

func (s *sampling) set(name uint32, value float64) {
	word := uint32(round(value, 32))
	if isLOD(name) {
		word = math.Float32bits(float32(value))
	}
	place, valid := s.field(name, word)
	require(valid, invalidEnum)
	*place = word
}

func (s *sampling) get(name uint32) value {
	place, _ := s.field(name, 0)
	if isLOD(name) {
		return valueOf(math.Float32frombits(*place))
	}
	return valueOf(*place)
}

// sampler is a sampler object.
type sampler struct {
	object
	sampling sampling
}

func (*sampler) free(*Session) {}

func (c *context) bindSampler(unit, name uint32) {
	var s *sampler
	if name != 0 {
		s = c.group.samplers.generated(name)
	}
	assign(c.Session, &c.units[unit].sampler, s)
}

func (c *context) unbindSampler(s *sampler) {
	for unit := range c.units {
		unbind(c.Session, s, nil, &c.units[unit].sampler)
	}
}

func (c *context) samplerParameterf(sampler, name uint32, value float32) {
	c.group.samplers.generated(sampler).sampling.set(name, float64(value))
}

func (c *context) samplerParameteri(sampler, name uint32, value int) {
	c.group.samplers.generated(sampler).sampling.set(name, float64(value))
}

func (c *context) getSamplerParameterfv(sampler, name uint32) {
	c.result.asFloats(c.group.samplers.generated(sampler).sampling.get(name))
}

func (c *context) getSamplerParameteriv(sampler, name uint32) {
	c.result.asIntegers(c.group.samplers.generated(sampler).sampling.get(name))
}

// sampler returns the real sampler object that has some parameters.
func (r *realContext) sampler(s sampling) uint32 {
	id, found := r.samplers[s]
	if found {
		return id
	}
	gl.GenSamplers(1, &id)
	r.samplers[s] = id
	for _, name := range [...]uint32{
		gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER, gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T, gl.TEXTURE_WRAP_R,
		gl.TEXTURE_COMPARE_MODE, gl.TEXTURE_COMPARE_FUNC, gl.TEXTURE_MIN_LOD, gl.TEXTURE_MAX_LOD,
	} {
		gl.SamplerParameterf(id, name, float32(s.get(name).numbers[0]))
	}
	return id
}

// trimSamplers precedes the bindings of a draw. A program that animates a level of detail would make samplers without end.
func (r *realContext) trimSamplers() {
	const most = 1024
	if len(r.samplers) < most {
		return
	}
	for _, id := range r.samplers {
		gl.DeleteSamplers(1, &id)
	}
	clear(r.samplers)
	for i := range r.units {
		r.units[i].sampling = sampling{}
	}
}
