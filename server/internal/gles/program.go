package gles

import (
	"bytes"
	"strings"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/glstream"
)

// program is a program object.
type program struct {
	object
	group    *shareGroup
	deleted  bool
	shaders  [2]*shader // by stage
	users    int        // contexts whose current program it is
	captures int        // transform feedback objects that are active with it

	// These take effect at the next link.
	locations     map[string]uint32
	locationBytes int
	varyings      string // each with a terminator
	separate      bool
	retrievable   bool

	// linked is nil unless the last link has succeeded, or the program has been in use since one did.
	linked    *linkedProgram
	succeeded bool // the last link has
	valid     bool // at the last glValidateProgram
	log       string
	id        gpu.ProgramID // of the last link
}

// free takes the name too, which a deleted program keeps while it is in use.
func (p *program) free(s *Session) {
	delete(p.group.programs, p.name)
	assign(s, &p.linked, nil)
	assignAll(s, nil, &p.shaders[0], &p.shaders[1])
}

// rechargeProgram charges a program for the texts that it is about to have.
func (s *Session) rechargeProgram(p *program, locationBytes, varyingBytes, logBytes int) {
	s.recharge(&p.object, objectBytes+locationBytes+varyingBytes+logBytes)
}

func (c *context) namedProgram(name uint32) *program {
	require(c.group.shaders[name] == nil, invalidOperation)
	require(c.group.programs[name] != nil, invalidValue)
	return c.group.programs[name]
}

// linkedOrEmpty returns what the queries of a program's interface are about.
func (c *context) linkedOrEmpty(name uint32) *linkedProgram {
	if p := c.namedProgram(name); p.succeeded {
		return p.linked
	}
	return &linkedProgram{executable: new(executable)}
}

func (c *context) linkedProgram(name uint32) *linkedProgram {
	p := c.namedProgram(name)
	require(p.succeeded, invalidOperation)
	return p.linked
}

func (c *context) checkLinked(name uint32) { c.linkedProgram(name) }

func (c *context) isProgram(name uint32) bool { return c.group.programs[name] != nil }

func (c *context) deleteProgram(name uint32) {
	if name == 0 {
		return
	}
	if p := c.namedProgram(name); !p.deleted {
		p.deleted = true
		release(c.Session, p)
	}
}

func (c *context) attachShader(name, shader uint32) {
	p, sh := c.namedProgram(name), c.namedShader(shader)
	require(p.shaders[sh.stage()] == nil, invalidOperation)
	assign(c.Session, &p.shaders[sh.stage()], sh)
}

func (c *context) detachShader(name, shader uint32) {
	p, sh := c.namedProgram(name), c.namedShader(shader)
	require(p.shaders[sh.stage()] == sh, invalidOperation)
	assign(c.Session, &p.shaders[sh.stage()], nil)
}

func (p *program) attached() (names []int) {
	for _, sh := range p.shaders {
		if sh != nil {
			names = append(names, int(sh.name))
		}
	}
	return names
}

func (c *context) getAttachedShaders(name uint32, room int) {
	names := c.namedProgram(name).attached()
	names = names[:min(len(names), room)]
	c.result.integers(len(names))
	c.result.integers(names...)
}

func (c *context) bindAttribLocation(name, location uint32, attribute string) {
	const entryBytes = 64
	p := c.namedProgram(name)
	expect(!strings.Contains(attribute, "\x00"), "a name with a terminator in it")
	require(!strings.HasPrefix(attribute, "gl_"), invalidOperation)
	if _, bound := p.locations[attribute]; !bound {
		c.rechargeProgram(p, p.locationBytes+len(attribute)+entryBytes, len(p.varyings), len(p.log))
		p.locationBytes += len(attribute) + entryBytes
	}
	if p.locations == nil {
		p.locations = make(map[string]uint32)
	}
	p.locations[attribute] = location
}

func (c *context) setVaryings(name, mode uint32, varyings []byte) {
	p := c.namedProgram(name)
	require(mode != gl.SEPARATE_ATTRIBS || bytes.Count(varyings, []byte{0}) <= glstream.FeedbackBuffers, invalidValue)
	c.rechargeProgram(p, p.locationBytes, len(varyings), len(p.log))
	p.varyings, p.separate = string(varyings), mode == gl.SEPARATE_ATTRIBS
}

func (c *context) programParameteri(name, parameter uint32, value int) {
	p := c.namedProgram(name)
	require(parameter == gl.PROGRAM_BINARY_RETRIEVABLE_HINT, invalidEnum)
	require(value == gl.TRUE || value == gl.FALSE, invalidValue)
	p.retrievable = value == gl.TRUE
}

// getProgramBinary fails as the specification says for an implementation that has no binary format.
func (c *context) getProgramBinary(name uint32, _ int) {
	c.namedProgram(name)
	panic(invalidOperation)
}

func (c *context) useProgram(name uint32) {
	require(!c.feedback.capturing(), invalidOperation)
	if name != 0 {
		c.checkLinked(name)
	}
	c.setProgram(c.group.programs[name])
}

func (c *context) setProgram(p *program) {
	if c.program != nil {
		c.program.users--
	}
	if p != nil {
		p.users++
	}
	assign(c.Session, &c.program, p)
}

func (c *context) validateProgram(name uint32) {
	p := c.namedProgram(name)
	p.valid = p.succeeded && p.linked.samplersAgree()
	if p.succeeded {
		p.log = ""
	}
	if p.succeeded && !p.valid {
		p.log = "samplers of different types name the same texture unit\n"
	}
}

func (c *context) getProgramInfoLog(name uint32, room int) {
	c.result.text(c.namedProgram(name).log, room)
}

func (c *context) getProgramiv(name, parameter uint32) {
	p, e := c.namedProgram(name), c.linkedOrEmpty(name)
	v, known := map[uint32]int{
		gl.DELETE_STATUS: btoi(p.deleted), gl.LINK_STATUS: btoi(p.succeeded), gl.VALIDATE_STATUS: btoi(p.valid),
		gl.INFO_LOG_LENGTH: terminated(p.log), gl.ATTACHED_SHADERS: len(p.attached()),
		gl.PROGRAM_BINARY_LENGTH: 0, gl.PROGRAM_BINARY_RETRIEVABLE_HINT: btoi(p.retrievable),
		gl.ACTIVE_ATTRIBUTES: len(e.attributes), gl.ACTIVE_ATTRIBUTE_MAX_LENGTH: longestName(e.attributes),
		gl.ACTIVE_UNIFORMS: len(e.uniforms), gl.ACTIVE_UNIFORM_MAX_LENGTH: longestName(e.uniforms),
		gl.ACTIVE_UNIFORM_BLOCKS: len(e.blocks), gl.ACTIVE_UNIFORM_BLOCK_MAX_NAME_LENGTH: longestName(e.blocks),
		gl.TRANSFORM_FEEDBACK_VARYINGS: len(e.varyings), gl.TRANSFORM_FEEDBACK_VARYING_MAX_LENGTH: longestName(e.varyings),
		gl.TRANSFORM_FEEDBACK_BUFFER_MODE: gl.INTERLEAVED_ATTRIBS + btoi(p.separate),
	}[parameter]
	require(known, invalidEnum)
	c.result.integers(v)
}
