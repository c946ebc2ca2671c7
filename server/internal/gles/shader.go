package gles

import (
	"errors"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/glstream"
	"github.com/gpusrv/gpusrv/server/internal/compiler"
	"github.com/gpusrv/gpusrv/server/internal/glsl"
)

// shader is a shader object. The driver has none: a worker compiles a stage only if the program asks whether it compiles.
type shader struct {
	object
	group    *shareGroup
	deleted  bool
	source   *translation // or nil
	compiled *translation // the source as it was at the last glCompileShader, or nil
}

// free takes the name too, which a deleted shader keeps while it is attached.
func (sh *shader) free(*Session) { delete(sh.group.shaders, sh.name) }

// stage is 0 for a vertex shader, and 1 for a fragment shader.
func (sh *shader) stage() int { return int(sh.name%glstream.NameClasses) - glstream.VertexShaderName }

func (c *context) newShaderOrProgram(name uint32) {
	if name%glstream.NameClasses == glstream.ProgramName {
		c.group.programs.add(c.Session, name, &program{group: c.group}, objectBytes)
	} else {
		c.group.shaders.add(c.Session, name, &shader{group: c.group}, objectBytes)
	}
}

func (c *context) namedShader(name uint32) *shader {
	require(c.group.programs[name] == nil, invalidOperation)
	require(c.group.shaders[name] != nil, invalidValue)
	return c.group.shaders[name]
}

func (c *context) isShader(name uint32) bool { return c.group.shaders[name] != nil }

func (c *context) deleteShader(name uint32) {
	if name == 0 {
		return
	}
	if sh := c.namedShader(name); !sh.deleted {
		sh.deleted = true
		release(c.Session, sh)
	}
}

func (c *context) setSource(name uint32) {
	t := c.batch.sources[0]
	c.batch.sources = c.batch.sources[1:]
	sh := c.namedShader(name)
	require(t != nil, outOfMemory)
	c.setTexts(sh, t, sh.compiled)
}

func (c *context) compileShader(name uint32) {
	sh := c.namedShader(name)
	c.setTexts(sh, sh.source, sh.source)
}

func (s *Session) setTexts(sh *shader, source, compiled *translation) {
	bytes := objectBytes
	if source != nil {
		bytes += source.bytes()
	}
	if compiled != nil && compiled != source {
		bytes += compiled.bytes()
	}
	s.recharge(&sh.object, bytes)
	sh.source, sh.compiled = source, compiled
}

// releaseShaderCompiler has nothing to release, since a worker exits when it is idle.
func (*context) releaseShaderCompiler() {}

// compileLog returns why a shader does not compile, or "". It asks a worker the first time.
func (s *Session) compileLog(t *translation) string {
	if t.judged {
		return t.log
	}
	request := compiler.Request{Source: gpu.Source{OpenGL: new(gpu.LinkState)}, Private: s.client.Resources.Private}
	if t.stage == glsl.Vertex {
		request.Vertex = t.text
	} else {
		request.Fragment = t.text
	}
	var err error
	s.outside(func() { err = s.client.Compiler.Check(s.client.Account.Context(), request) })
	if err == nil {
		t.judged = true
		return ""
	}
	log := logOf(err)
	if _, mistake := errors.AsType[*gpu.CompileError](err); mistake || errors.Is(err, protocol.CodeShader) { // Any other may pass.
		t.judged, t.log = true, log
	}
	return log
}

func (s *Session) shaderLog(sh *shader) string {
	if sh.compiled == nil {
		return ""
	}
	return s.compileLog(sh.compiled)
}

func (sh *shader) sourceText() string {
	if sh.source == nil {
		return ""
	}
	return sh.source.source
}

func (c *context) getShaderiv(shader, name uint32) {
	switch sh := c.namedShader(shader); name {
	case gl.SHADER_TYPE:
		c.result.integers([...]int{gl.VERTEX_SHADER, gl.FRAGMENT_SHADER}[sh.stage()])
	case gl.DELETE_STATUS:
		c.result.integers(btoi(sh.deleted))
	case gl.COMPILE_STATUS:
		c.result.integers(btoi(sh.compiled != nil && c.shaderLog(sh) == ""))
	case gl.INFO_LOG_LENGTH:
		c.result.integers(terminated(c.shaderLog(sh)))
	case gl.SHADER_SOURCE_LENGTH:
		c.result.integers(len(sh.sourceText()) + btoi(sh.source != nil))
	default:
		panic(invalidEnum)
	}
}

func (c *context) getShaderInfoLog(name uint32, room int) {
	c.result.text(c.shaderLog(c.namedShader(name)), room)
}

func (c *context) getShaderSource(name uint32, room int) {
	c.result.text(c.namedShader(name).sourceText(), room)
}

// getShaderPrecisionFormat asks the driver, since some lower mediump to 16 bits.
func (c *context) getShaderPrecisionFormat(stage, precision uint32) {
	var limits [2]int32
	var bits int32
	gl.GetShaderPrecisionFormat(stage, precision, &limits[0], &bits)
	c.result.integers(int(limits[0]), int(limits[1]), int(bits))
	c.result.lasting = true
}
