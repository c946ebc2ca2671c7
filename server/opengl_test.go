package server_test

import (
	"math/rand/v2"
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/glstream"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/server"
)

func glCommand(op glstream.Op, args ...uint32) glstream.Command {
	return glstream.Command{Op: op, Args: args}
}

func glBatch(commands ...glstream.Command) []byte {
	var words []uint32
	for _, command := range commands {
		words = command.Append(words)
	}
	return shm.Bytes(words)
}

func (p *peer) runGL(batch []byte) error {
	return p.ask(&wire.RunGL{Commands: wire.Span{Offset: glstream.StagingBytes, Length: copy(p.staging[glstream.StagingBytes:], batch)}})
}

// withContext returns a peer that has a current context, and a surface of 8×8 pixels.
func (d *desktop) withContext(t *testing.T) *peer {
	const rgba8 = 0x8058
	p := d.greeted(t)
	check.OK(t, p.ask(&wire.OpenGL{Table: glstream.Fingerprint}))
	check.OK(t, p.runGL(glBatch(glCommand(glstream.OpCreateContext, 1, 0, 0, 0), glCommand(glstream.OpUseContext, 1),
		glCommand(glstream.OpDefineSurface, 1, 8, 8, rgba8, 0, 0), glCommand(glstream.OpBindSurfaces, 1, 1))))
	return p
}

func TestALibraryOfAnotherBuildIsRefused(t *testing.T) {
	p := newDesktop(t, server.Options{}).greeted(t)
	check.Is(t, p.ask(&wire.OpenGL{Table: "other"}), protocol.CodeUnsupported)
	check.Is(t, p.runGL(nil), errHungUp)
}

func TestAMalformedOpenGLStreamEndsOnlyItsConnection(t *testing.T) {
	d := newDesktop(t, server.Options{})
	bystander := d.withContext(t)
	for name, batch := range map[string][]byte{
		"part of a word":         {1, 0},
		"an unknown command":     shm.Bytes([]uint32{1 << 20}),
		"too few arguments":      glBatch(glCommand(glstream.OpViewport, 1)),
		"data past the end":      shm.Bytes([]uint32{uint32(glstream.OpSourceText), 5, 0}),
		"an unknown context":     glBatch(glCommand(glstream.OpUseContext, 2)),
		"no context":             glBatch(glCommand(glstream.OpDestroyContext, 1), glCommand(glstream.OpGetError)),
		"a name that is in use":  glBatch(glCommand(glstream.OpNewShaderOrProgram, 3), glCommand(glstream.OpNewShaderOrProgram, 3)),
		"a frame with no memory": glBatch(glCommand(glstream.OpReadSurface, 1, 0, 0, 8, 8, 1, 0, 0, 32, 1)),
	} {
		t.Run(name, func(t *testing.T) {
			err := d.withContext(t).runGL(batch)
			check.Is(t, err, protocol.CodeMalformed)
			check.Is(t, err, errHungUp)
			check.OK(t, bystander.runGL(glBatch(glCommand(glstream.OpGetError))))
		})
	}
}

func TestNativeRequestsCannotReachOpenGLObjects(t *testing.T) {
	p, color := newDesktop(t, server.Options{}).withContext(t), wire.NewHandle(wire.KindGLTexture, 0, 0)
	check.Is(t, p.try(&wire.Release{Handle: color}), protocol.CodeHandle)
	check.Is(t, p.try(&wire.Clone{Handle: wire.NewHandle(wire.KindGLTexture, 0, 9), Source: color}), protocol.CodeHandle)
	check.Is(t, p.try(&wire.CreateTarget{Handle: wire.NewHandle(wire.KindTexture, 0, 0), Desc: tiny}), protocol.CodeHandle)
}

// Commands of every kind get arguments from a few that are often valid, and a few that are extreme.
func TestRandomOpenGLCommandsHarmNobody(t *testing.T) {
	values := []uint32{
		0, 0, 0, 0, 1, 1, 1, 2, 3, 4, 8, 1<<31 - 1, 1 << 31, 1<<32 - 1,
		0x0de1, 0x8513, 0x8515, 0x806f, 0x1908, 0x1401, 0x1406, 0x8058, 0x9274, 0x8892, 0x8893, 0x88ec, 0x88e4, 0x8d40, 0x8d41, 0x8ce0, 0x4000,
	}
	d, random := newDesktop(t, server.Options{Quota: 32 * mib}), rand.New(rand.NewPCG(1, 2))
	p, survived := d.withContext(t), 0
	for range 1000 {
		var batch []byte
		for range 100 {
			// The first few commands are the session's, which would mostly end the connection.
			words := make([]uint32, 32)
			words[0] = uint32(glstream.OpIsName) + random.Uint32N(uint32(glstream.OpGetUniform-glstream.OpIsName)+1)
			var command glstream.Command
			command.Next(words)
			for i := range command.Args {
				command.Args[i] = values[random.IntN(len(values))]
			}
			command.Data = []byte("0123456789abcdef")
			if command.Op != glstream.OpNewShaderOrProgram || random.IntN(8) == 0 {
				batch = append(batch, glBatch(command)...)
			}
		}
		if err := p.runGL(batch); err != nil {
			check.Is(t, err, protocol.CodeMalformed)
			p = d.withContext(t)
		} else {
			survived++
		}
	}
	if survived < 500 {
		t.Errorf("only %d batches have run to their ends", survived)
	}
}

func TestOpenGLLimits(t *testing.T) {
	d := newDesktop(t, server.Options{})
	p, filler := d.withContext(t), glCommand(glstream.OpSourceText)
	filler.Data = make([]byte, wire.MaxGLBatch-8)
	check.OK(t, p.runGL(glBatch(filler)))
	check.Past(t, p.runGL(glBatch(filler, glCommand(glstream.OpGetError))), wire.MaxGLBatch)

	attach := func(p *peer, id uint32, size int) error {
		memory, file, err := shm.Create("test", size)
		check.OK(t, err)
		memory.Unmap()
		defer wire.CloseFiles([]int{file})
		return p.try(&wire.AttachGL{Memory: id}, file)
	}
	p = d.withContext(t)
	check.OK(t, attach(p, 0, wire.MaxGLMemoryBytes))
	for id := uint32(1); id < wire.MaxGLMemories; id++ {
		check.OK(t, attach(p, id, 4096))
	}
	check.JustPast(t, attach(p, wire.MaxGLMemories, 4096), wire.MaxGLMemories)
	check.Is(t, attach(d.withContext(t), 0, wire.MaxGLMemoryBytes+1), errHungUp)
}
