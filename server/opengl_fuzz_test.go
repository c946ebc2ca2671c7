package server_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/glstream"
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// fuzzedGL returns a function that runs batches in a context with an object of most kinds, and checks that nobody is harmed.
func fuzzedGL(f *testing.F) func(t *testing.T, batches ...[]byte) {
	d, unharmed := fuzzedDesktop(f)
	return func(t *testing.T, batches ...[]byte) {
		p := d.openGL(t)
		p.atlas(1, 0, [4]byte{1, 2, 3, 4})
		p.useProgram("texture(a, vec2(0.5))")
		for _, target := range []uint32{gl.ARRAY_BUFFER, gl.ELEMENT_ARRAY_BUFFER, gl.UNIFORM_BUFFER} {
			p.do(glCommand(glstream.OpBindBuffer, target, 1), glCommand(glstream.OpDefineBuffer, target, 256, 0, gl.STATIC_DRAW))
		}
		for _, batch := range batches {
			if err := p.runBatch(batch); err != nil {
				check.Equal(t, "whether the stream is called malformed", errors.Is(err, protocol.CodeMalformed), true)
				break
			}
		}
		check.OK(t, p.socket.Close())
		unharmed(t)
	}
}

// plausibleCommands returns valid commands, with some arguments replaced by small numbers, enums and extremes.
func plausibleCommands(random *rand.Rand, count int) (batch []uint32) {
	values := []uint32{
		0, 0, 0, 1, 1, 2, 3, 4, 5, 16, 255, 256, 4096, math.MaxInt32, 1 << 31, math.MaxUint32, math.Float32bits(float32(math.NaN())),
		gl.TEXTURE_2D, gl.TEXTURE_3D, gl.TEXTURE_2D_ARRAY, gl.TEXTURE_CUBE_MAP, gl.TEXTURE_CUBE_MAP_NEGATIVE_Z, gl.RGBA, gl.RGBA8, gl.R8UI, gl.DEPTH24_STENCIL8,
		gl.COMPRESSED_RGB8_ETC2, gl.UNSIGNED_BYTE, gl.FLOAT, gl.ARRAY_BUFFER, gl.PIXEL_PACK_BUFFER, gl.PIXEL_UNPACK_BUFFER, gl.TRANSFORM_FEEDBACK_BUFFER,
		gl.FRAMEBUFFER, gl.READ_FRAMEBUFFER, gl.RENDERBUFFER, gl.DEPTH_STENCIL_ATTACHMENT, gl.TEXTURE_BASE_LEVEL, gl.TEXTURE_MAX_LEVEL, gl.UNPACK_ROW_LENGTH,
	}
	valid := [][]uint32{
		{uint32(glstream.OpDefineImage), 2, gl.TEXTURE_2D, 0, gl.RGBA, 16, 16, 1, 0, gl.RGBA, gl.UNSIGNED_BYTE},
		{uint32(glstream.OpUpdateImage), 2, gl.TEXTURE_2D, 0, 0, 0, 0, 4, 4, 1, gl.RGBA, gl.UNSIGNED_BYTE},
		{uint32(glstream.OpDefineStorage), 3, gl.TEXTURE_3D, 2, gl.RGBA8, 4, 4, 4},
		{uint32(glstream.OpCopyTexImage2D), gl.TEXTURE_2D, 0, gl.RGBA, 0, 0, 4, 4},
		{uint32(glstream.OpCopyToImage), 2, gl.TEXTURE_2D, 0, 0, 0, 0, 0, 0, 4, 4},
		{uint32(glstream.OpGenerateMipmap), gl.TEXTURE_2D},
		{uint32(glstream.OpTexParameteri), gl.TEXTURE_2D, gl.TEXTURE_BASE_LEVEL, 0},
		{uint32(glstream.OpBindTexture), gl.TEXTURE_2D, 1},
		{uint32(glstream.OpBindBuffer), gl.PIXEL_PACK_BUFFER, 1},
		{uint32(glstream.OpCopyBufferSubData), gl.ARRAY_BUFFER, gl.ARRAY_BUFFER, 0, 0, 16, 0, 16},
		{uint32(glstream.OpBindFramebuffer), gl.FRAMEBUFFER, 1},
		{uint32(glstream.OpBindRenderbuffer), gl.RENDERBUFFER, 1},
		{uint32(glstream.OpRenderbufferStorageMultisample), gl.RENDERBUFFER, 0, gl.RGBA8, 4, 4},
		{uint32(glstream.OpFramebufferRenderbuffer), gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, 1},
		{uint32(glstream.OpFramebufferTexture2D), gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, 1},
		{uint32(glstream.OpBlitFramebuffer), 0, 0, 4, 4, 0, 0, 4, 4, gl.COLOR_BUFFER_BIT, gl.NEAREST},
		{uint32(glstream.OpClear), gl.COLOR_BUFFER_BIT},
		{uint32(glstream.OpReadRows), 0, 0, 4, 4, gl.RGBA, gl.UNSIGNED_BYTE},
		{uint32(glstream.OpReadToBuffer), 0, 0, 4, 4, gl.RGBA, gl.UNSIGNED_BYTE},
		{uint32(glstream.OpDrawVertices), gl.TRIANGLES, 0, 3, 1},
		{uint32(glstream.OpDrawIndices), gl.TRIANGLES, 3, gl.UNSIGNED_BYTE, 0, 0, 1},
	}
	for range count {
		c := glCommand(glstream.OpRaise + glstream.Op(random.IntN(int(glstream.OpGetUniform-glstream.OpRaise+1))))
		changes := len(c.Args)
		if base := valid[random.IntN(len(valid))]; random.IntN(2) == 0 {
			c, changes = glCommand(glstream.Op(base[0]), base[1:]...), random.IntN(3)
		}
		switch c.Op {
		case glstream.OpGenName, glstream.OpDeleteName, glstream.OpNewShaderOrProgram, glstream.OpSetAttribute, glstream.OpWritePixels:
			if random.IntN(16) > 0 { // Most mistakes in these end the connection.
				continue
			}
		default:
		}
		for range changes {
			c.Args[random.IntN(len(c.Args))] = values[random.IntN(len(values))]
		}
		if last := len(c.Args) - 1; (c.Op == glstream.OpDrawVertices || c.Op == glstream.OpDrawIndices) && c.Args[last] <= wire.MaxDrawVertices {
			c.Args[last] %= 4 // Millions of instances are valid, and take longer than the fuzzer waits.
		}
		c.Data = make([]byte, 4*random.IntN(17))
		batch = c.Append(batch)
	}
	return batch
}

// Any bytes are refused or run. A panic would be answered with another code than CodeMalformed.
func FuzzGLBatch(f *testing.F) {
	for seed := range uint64(4) {
		f.Add(shm.Bytes(plausibleCommands(rand.New(rand.NewPCG(seed, 0)), 20)))
	}
	f.Add([]byte{1, 0, 0})
	run := fuzzedGL(f)
	f.Fuzz(func(t *testing.T, batch []byte) { run(t, batch[:min(len(batch), glstream.SegmentBytes)]) })
}

// Commands that mostly pass the table's checks reach the states that random bytes do not.
func FuzzGLCommands(f *testing.F) {
	for seed := range uint64(100) {
		f.Add(seed)
	}
	run := fuzzedGL(f)
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		run(t, shm.Bytes(plausibleCommands(random, 200)), shm.Bytes(plausibleCommands(random, 200)))
	})
}
