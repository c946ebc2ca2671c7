package gles

import (
	"strconv"
	"strings"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/protocol/glstream"
	"github.com/gpusrv/gpusrv/protocol/shm"
)

// describeProgram gives the library all of a program's locations at once.
func (c *context) describeProgram(name uint32) {
	p := c.group.programs[name]
	if p == nil || p.linked == nil {
		c.result.bytes(shm.BytesOf(&glstream.ProgramHead{}))
		return
	}
	c.result.bytes(shm.BytesOf(&glstream.ProgramHead{Linked: uint32(btoi(p.succeeded)), Attributes: p.linked.inputs, Samplers: uint32(len(p.linked.samplers))}))
	c.result.bytes(p.linked.description)
}

func element(list []variable, index uint32) *variable {
	require(int(index) < len(list), invalidValue)
	return &list[index]
}

func (r *result) variable(v *variable, room int) { r.text(v.name, room, v.size, int(v.kind)) }

func (c *context) getActiveAttrib(name, index uint32, room int) {
	c.result.variable(element(c.linkedOrEmpty(name).attributes, index), room)
}

func (c *context) getActiveUniform(name, index uint32, room int) {
	c.result.variable(element(c.linkedOrEmpty(name).uniforms, index), room)
}

func (c *context) getTransformFeedbackVarying(name, index uint32, room int) {
	c.result.variable(element(c.linkedOrEmpty(name).varyings, index), room)
}

func (c *context) getActiveUniformBlockName(name, index uint32, room int) {
	c.result.text(element(c.linkedOrEmpty(name).blocks, index).name, room)
}

func (c *context) uniformIndex(name uint32, uniform string) uint32 {
	if i, found := c.linkedOrEmpty(name).uniformIndices[uniform]; found {
		return uint32(i)
	}
	return gl.INVALID_INDEX
}

func (c *context) getActiveUniformsiv(name uint32, _ int, indices []uint32, property uint32) {
	p := c.linkedOrEmpty(name)
	require(property >= gl.UNIFORM_TYPE && property <= gl.UNIFORM_IS_ROW_MAJOR, invalidEnum)
	for _, index := range indices {
		switch u := element(p.uniforms, index); property {
		case gl.UNIFORM_TYPE:
			c.result.integers(int(u.kind))
		case gl.UNIFORM_SIZE:
			c.result.integers(u.size)
		case gl.UNIFORM_NAME_LENGTH:
			c.result.integers(terminated(u.name))
		default:
			c.result.integers(u.properties[property])
		}
	}
}

func (c *context) getActiveUniformBlockiv(name, index, property uint32) {
	p := c.linkedOrEmpty(name)
	block := element(p.blocks, index)
	var members []int
	for i := range p.uniforms {
		if p.uniforms[i].properties[gl.UNIFORM_BLOCK_INDEX] == int(index) {
			members = append(members, i)
		}
	}
	switch property {
	case gl.UNIFORM_BLOCK_BINDING:
		c.result.integers(int(p.blockBindings[index]))
	case gl.UNIFORM_BLOCK_NAME_LENGTH:
		c.result.integers(terminated(block.name))
	case gl.UNIFORM_BLOCK_ACTIVE_UNIFORMS:
		c.result.integers(len(members))
	case gl.UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES:
		c.result.integers(members...)
	default:
		v, known := block.properties[property]
		require(known, invalidEnum)
		c.result.integers(v)
	}
}

func (c *context) uniformBlockBinding(name, index, binding uint32) {
	p := c.linkedOrEmpty(name)
	require(int(index) < len(p.blocks), invalidValue)
	p.blockBindings[index] = binding
}

func (c *context) getFragDataLocation(name uint32, output string) int {
	for _, v := range c.linkedProgram(name).fragments {
		base := strings.TrimSuffix(v.name, "[0]")
		for i := range v.size {
			if v.location >= 0 && (output == base || v.isArray() && output == base+"["+strconv.Itoa(i)+"]") {
				return v.location + i
			}
		}
	}
	return -1
}
