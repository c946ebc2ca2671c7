package server_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/glstream"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// glPeer sends OpenGL commands as the library does. It has one context, with a surface of 4×4 pixels.
type glPeer struct{ *peer }

func (d *desktop) openGL(t testing.TB) glPeer {
	p := glPeer{d.greeted(t)}
	check.OK(t, p.ask(&wire.OpenGL{Table: glstream.Fingerprint}))
	p.do(glCommand(glstream.OpCreateContext, 1), glCommand(glstream.OpUseContext, 1), glCommand(glstream.OpDefineSurface, 1, 4, 4, gl.RGBA8),
		glCommand(glstream.OpBindSurfaces, 1, 1), glCommand(glstream.OpViewport, 0, 0, 4, 4))
	return p
}

// glCommand returns a command whose arguments after the given ones are 0.
func glCommand(op glstream.Op, args ...uint32) (c glstream.Command) {
	c.Next(append([]uint32{uint32(op)}, make([]uint32, 32)...))
	copy(c.Args, args)
	return c
}

func glData(op glstream.Op, data []byte, args ...uint32) glstream.Command {
	c := glCommand(op, args...)
	c.Data = data
	return c
}

func glBatch(commands ...glstream.Command) []byte {
	var words []uint32
	for _, c := range commands {
		words = c.Append(words)
	}
	return shm.Bytes(words)
}

func (p glPeer) runBatch(batch []byte) error {
	return p.ask(&wire.RunGL{Commands: wire.Span{Offset: glstream.RingOffset, Length: copy(p.staging[glstream.RingOffset:], batch)}})
}

func (p glPeer) status() *glstream.Status {
	return &shm.View[glstream.Status](p.staging[glstream.StatusOffset:])[0]
}

// do runs commands that must raise no error, and returns the last one's result.
func (p glPeer) do(commands ...glstream.Command) []byte {
	p.t.Helper()
	errors := p.status().Errors.Load()
	check.OK(p.t, p.runBatch(glBatch(commands...)))
	check.Equal(p.t, "GL errors", p.status().Errors.Load(), errors)
	return bytes.Clone(p.staging[glstream.RingOffset:][:p.status().ResultBytes])
}

// atlasSide makes a texture large enough to share.
const atlasSide = 256

// atlas binds a new texture to a unit, and fills it with one colour in several writes.
func (p glPeer) atlas(name, unit uint32, color [4]byte) {
	const rows = 64
	p.do(glCommand(glstream.OpActiveTexture, gl.TEXTURE0+unit), glCommand(glstream.OpBindTexture, gl.TEXTURE_2D, name),
		glCommand(glstream.OpDefineImage, 2, gl.TEXTURE_2D, 0, gl.RGBA, atlasSide, atlasSide, 1, 0, gl.RGBA, gl.UNSIGNED_BYTE),
		glCommand(glstream.OpTexParameteri, gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST))
	for y := uint32(0); y < atlasSide; y += rows {
		p.fill(y, atlasSide, rows, color)
	}
}

// fill writes a rectangle at the left edge of the bound texture.
func (p glPeer) fill(y, width, height uint32, color [4]byte) {
	p.do(glData(glstream.OpWritePixels, bytes.Repeat(color[:], int(width*height)), gl.TEXTURE_2D, 0, 0, y, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE))
}

// useProgram links a program that covers the surface. Its fragment shader has the samplers a, b and cube, on units 0, 1 and 2.
func (p glPeer) useProgram(color string) {
	const program, vertex, fragment = glstream.NameClasses, glstream.NameClasses + glstream.VertexShaderName, glstream.NameClasses + glstream.FragmentShaderName
	p.do(glCommand(glstream.OpNewShaderOrProgram, program))
	for name, text := range map[uint32]string{
		vertex:   "#version 300 es\nvoid main() { gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0); }",
		fragment: "#version 300 es\nprecision highp float; uniform sampler2D a, b; uniform samplerCube cube; out vec4 c; void main() { c = " + color + "; }",
	} {
		p.do(glCommand(glstream.OpNewShaderOrProgram, name), glData(glstream.OpSourceText, []byte(text)), glCommand(glstream.OpSetSource, name),
			glCommand(glstream.OpCompileShader, name), glCommand(glstream.OpAttachShader, program, name))
	}
	described := p.do(glCommand(glstream.OpLinkProgram, program), glCommand(glstream.OpUseProgram, program), glCommand(glstream.OpDescribeProgram, program))
	for rest := described[len(shm.BytesOf(new(glstream.ProgramHead))):]; len(rest) > 0; {
		var entry glstream.ProgramEntry
		rest = rest[copy(shm.BytesOf(&entry), rest):]
		unit := slices.Index([]string{"a", "b", "cube"}, string(bytes.TrimRight(rest[:entry.NameBytes], "\x00")))
		p.do(glData(glstream.OpUniform, record(int32(unit)), entry.Location, gl.INT, 1))
		rest = rest[entry.NameBytes:]
	}
}

// drawn draws with the program, and returns the first pixel.
func (p glPeer) drawn() [4]byte {
	rows := p.do(glCommand(glstream.OpDrawVertices, gl.TRIANGLES, 0, 3, 1), glCommand(glstream.OpReadRows, 0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE))
	return [4]byte(rows[len(rows)-4:])
}
