package server_test

import (
	"bytes"
	"testing"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/glstream"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

func TestALibraryOfAnotherBuildIsRefused(t *testing.T) {
	p := glPeer{newDesktop(t, server.Options{}).greeted(t)}
	check.Is(t, p.ask(&wire.OpenGL{Table: "other"}), protocol.CodeUnsupported)
	check.Is(t, p.runBatch(nil), errHungUp)
}

func TestAMalformedOpenGLStreamEndsOnlyItsConnection(t *testing.T) {
	d := newDesktop(t, server.Options{})
	bystander := d.openGL(t)
	for name, batch := range map[string][]byte{
		"part of a word":         {1, 0},
		"an unknown command":     shm.Bytes([]uint32{1 << 20}),
		"too few arguments":      record(uint32(glstream.OpViewport), 1),
		"data past the end":      shm.Bytes([]uint32{uint32(glstream.OpSourceText), 5, 0}),
		"an unknown context":     glBatch(glCommand(glstream.OpUseContext, 2)),
		"no context":             glBatch(glCommand(glstream.OpDestroyContext, 1), glCommand(glstream.OpGetError)),
		"a name that is in use":  glBatch(glCommand(glstream.OpNewShaderOrProgram, 3), glCommand(glstream.OpNewShaderOrProgram, 3)),
		"a frame with no memory": glBatch(glCommand(glstream.OpReadSurface, 1, 0, 0, 4, 4, 1, 0, 0, 32, 1)),
	} {
		t.Run(name, func(t *testing.T) {
			err := d.openGL(t).runBatch(batch)
			check.Is(t, err, protocol.CodeMalformed)
			check.Is(t, err, errHungUp)
			check.OK(t, bystander.runBatch(glBatch(glCommand(glstream.OpGetError))))
		})
	}
}

func TestNativeRequestsCannotReachOpenGLObjects(t *testing.T) {
	p, color := newDesktop(t, server.Options{}).openGL(t), wire.NewHandle(wire.KindGLTexture, 0, 0)
	check.Is(t, p.try(&wire.Release{Handle: color}), protocol.CodeHandle)
	check.Is(t, p.try(&wire.Clone{Handle: wire.NewHandle(wire.KindGLTexture, 0, 9), Source: color}), protocol.CodeHandle)
	check.Is(t, p.try(&wire.CreateTarget{Handle: wire.NewHandle(wire.KindTexture, 0, 0), Desc: tiny}), protocol.CodeHandle)
}

func TestOpenGLLimits(t *testing.T) {
	d := newDesktop(t, server.Options{})
	p, filler := d.openGL(t), glCommand(glstream.OpSourceText)
	filler.Data = make([]byte, wire.MaxGLBatch-8)
	check.OK(t, p.runBatch(glBatch(filler)))
	check.Past(t, p.runBatch(glBatch(filler, glCommand(glstream.OpGetError))), wire.MaxGLBatch)

	attach := func(p glPeer, id uint32, size int) error {
		memory, file, err := shm.Create("test", size)
		check.OK(t, err)
		memory.Unmap()
		defer wire.CloseFiles([]int{file})
		return p.try(&wire.AttachGL{Memory: id}, file)
	}
	p = d.openGL(t)
	check.OK(t, attach(p, 0, wire.MaxGLMemoryBytes))
	for id := uint32(1); id < wire.MaxGLMemories; id++ {
		check.OK(t, attach(p, id, 4096))
	}
	check.JustPast(t, attach(p, wire.MaxGLMemories, 4096), wire.MaxGLMemories)
	check.Is(t, attach(d.openGL(t), 0, wire.MaxGLMemoryBytes+1), errHungUp)
}

func TestAVaryingOfDesktopOpenGLFailsTheLink(t *testing.T) {
	p := newDesktop(t, server.Options{}).openGL(t)
	p.useProgram("vec4(1.0)")
	for name, linked := range map[string]byte{"gl_Position": 1, "gl_SkipComponents1": 0, "gl_NextBuffer": 0} {
		status := p.do(glData(glstream.OpSetVaryings, []byte(name+"\x00"), glstream.NameClasses, gl.INTERLEAVED_ATTRIBS),
			glCommand(glstream.OpLinkProgram, glstream.NameClasses), glCommand(glstream.OpDescribeProgram, glstream.NameClasses))
		check.Equal(t, "the status with "+name, status[0], linked)
	}
}

// A new buffer is cleared, and a GPU must finish that first.
func TestAWriteToANewGLBufferIsKept(t *testing.T) {
	p := newDesktop(t, server.Options{}).openGL(t)
	for name := uint32(1); name <= 100; name++ {
		data := check.Bytes(int(name), 1000*int(name))
		size := uint32(len(data))
		read := p.do(glCommand(glstream.OpBindBuffer, gl.ARRAY_BUFFER, name), glCommand(glstream.OpDefineBuffer, gl.ARRAY_BUFFER, size, 0, gl.STATIC_DRAW, 1),
			glData(glstream.OpWriteBufferData, data, gl.ARRAY_BUFFER), glCommand(glstream.OpReadBufferData, gl.ARRAY_BUFFER, 0, 0, size))
		check.Equal(t, "whether the bytes are kept", bytes.Equal(read, data), true)
	}
}
