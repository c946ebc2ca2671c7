package server_test

import (
	"bytes"
	"testing"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/client"
	"github.com/gpusrv/gpusrv/internal/test/check"
	"github.com/gpusrv/gpusrv/protocol/glstream"
	"github.com/gpusrv/gpusrv/server"
)

const atlasBytes = 4 * atlasSide * atlasSide

// settled returns the bytes that a kind takes once all that can be merged has been.
func (d *desktop) settled(kind string) int64 {
	check.Must(d.watcher.GC())
	return d.stats().Kinds[kind].PhysicalBytes
}

func TestGLAtlasesMergeInTheBackgroundAndAreCopiedOnAWrite(t *testing.T) {
	d, orange, blue := newDesktop(t, server.Options{}), [4]byte{255, 128, 0, 255}, [4]byte{0, 0, 255, 255}
	a, b := d.openGL(t), d.openGL(t)
	for _, p := range []glPeer{a, b} {
		p.atlas(1, 0, orange)
		p.useProgram("texelFetch(a, ivec2(0), 0) + vec4(0.0, texelFetch(a, ivec2(200), 0).g, 0.0, 0.0) / 2.0")
	}
	check.Stats(t, d.watcher, func(s client.Stats) bool { return s.Kinds["texture"].PhysicalBytes == atlasBytes })
	check.Equal(t, "programs", d.stats().Kinds["program"].Resources, 1)

	a.fill(0, 1, 1, blue)
	check.Equal(t, "the writer's pixel", a.drawn(), [4]byte{0, 64, 255, 255})
	check.Equal(t, "the other's pixel", b.drawn(), [4]byte{255, 192, 0, 255})
	check.Equal(t, "bytes that differ", d.settled("texture"), 2*atlasBytes)
	b.fill(0, 1, 1, blue)
	check.Equal(t, "bytes that are equal again", d.settled("texture"), atlasBytes)
}

func TestAWriteCopiesASettledGLTextureWhetherOrNotItIsShared(t *testing.T) {
	d := newDesktop(t, server.Options{})
	p := d.openGL(t)
	p.atlas(1, 0, [4]byte{1, 2, 3, 4})
	d.settled("texture")
	p.fill(0, 1, 1, [4]byte{})
	check.Equal(t, "copied bytes", d.stats().Counters.CopiedBytes, atlasBytes)
}

func TestSmallGLTexturesMergeOnlyInWholePages(t *testing.T) {
	const side, tiles = 32, 200
	const tileBytes = 4 * side * side
	d := newDesktop(t, server.Options{})
	load := func(from, to int) {
		p := d.openGL(t)
		for i := from; i < to; i++ {
			p.do(glCommand(glstream.OpBindTexture, gl.TEXTURE_2D, uint32(1+i)), glCommand(glstream.OpDefineStorage, 2, gl.TEXTURE_2D, 1, gl.RGBA8, side, side, 1))
			p.fill(0, side, side, [4]byte{byte(i)})
		}
	}
	load(0, tiles)
	load(0, 15)
	check.Equal(t, "bytes after a right guess of less than a page", d.settled("texture"), (tiles+15)*tileBytes)
	load(1, tiles)
	if more := d.settled("texture")/tileBytes - (tiles + 15); more > tiles/2 {
		t.Errorf("a second program that lacks one tile has added %d", more)
	}
}

func TestGLContentIsNotSharedWithoutDedup(t *testing.T) {
	d := newDesktop(t, server.Options{NoDedup: true})
	for range 2 {
		p := d.openGL(t)
		p.atlas(1, 0, [4]byte{1, 2, 3, 4})
		p.useProgram("vec4(1.0)")
	}
	check.Equal(t, "bytes", d.settled("texture"), 2*atlasBytes)
	check.Equal(t, "programs", d.stats().Kinds["program"].Resources, 2)
}

func TestMergedGLTexturesKeepTheirOwnParameters(t *testing.T) {
	d := newDesktop(t, server.Options{})
	p := d.openGL(t)
	p.atlas(1, 0, [4]byte{10, 20, 30, 40})
	p.atlas(2, 1, [4]byte{10, 20, 30, 40})
	p.do(glCommand(glstream.OpTexParameteri, gl.TEXTURE_2D, gl.TEXTURE_SWIZZLE_R, gl.BLUE))
	p.useProgram("vec4(texelFetch(a, ivec2(0), 0).r, texelFetch(b, ivec2(0), 0).r, 0.0, 0.0)")
	check.Equal(t, "bytes", d.settled("texture"), atlasBytes)
	check.Equal(t, "the pixel", p.drawn(), [4]byte{10, 30})
}

func TestDrawingIntoAMergedGLTextureChangesNoOther(t *testing.T) {
	d, color := newDesktop(t, server.Options{}), [4]byte{10, 20, 30, 40}
	a, b := d.openGL(t), d.openGL(t)
	a.atlas(1, 0, color)
	b.atlas(1, 0, color)
	check.Equal(t, "bytes", d.settled("texture"), atlasBytes)
	a.do(glCommand(glstream.OpBindFramebuffer, gl.FRAMEBUFFER, 1),
		glCommand(glstream.OpFramebufferTexture2D, gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, 1), glCommand(glstream.OpClear, gl.COLOR_BUFFER_BIT))
	b.useProgram("texelFetch(a, ivec2(0), 0)")
	check.Equal(t, "the other's pixel", b.drawn(), color)
}

// Each format and target is read back for its hash, and copied, in its own way.
func TestGLTexturesMergeOnlyIfEveryImageIsEqual(t *testing.T) {
	const side, etc2 = 256, gl.COMPRESSED_RGBA8_ETC2_EAC
	for name, c := range map[string]struct{ target, last, format, layers, layout, kind, blockBytes uint32 }{
		"cube map":   {gl.TEXTURE_CUBE_MAP, gl.TEXTURE_CUBE_MAP_NEGATIVE_Z, gl.RGBA8, 1, gl.RGBA, gl.UNSIGNED_BYTE, 64},
		"array":      {gl.TEXTURE_2D_ARRAY, gl.TEXTURE_2D_ARRAY, gl.R8UI, 5, gl.RED_INTEGER, gl.UNSIGNED_BYTE, 16},
		"3D":         {gl.TEXTURE_3D, gl.TEXTURE_3D, gl.RGB565, 2, gl.RGB, gl.UNSIGNED_SHORT_5_6_5, 32},
		"depth":      {gl.TEXTURE_2D, gl.TEXTURE_2D, gl.DEPTH_COMPONENT16, 1, gl.DEPTH_COMPONENT, gl.UNSIGNED_SHORT, 32},
		"compressed": {gl.TEXTURE_2D, gl.TEXTURE_2D, etc2, 1, etc2, 0, 16},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesktop(t, server.Options{})
			write := func(p glPeer, x uint32, value byte) {
				z := (c.layers - 1) >> btoi(c.target == gl.TEXTURE_3D)
				p.do(glData(glstream.OpWritePixels, bytes.Repeat([]byte{value}, int(c.blockBytes)), c.last, 1, x, side/2-4, z, 4, 4, c.layout, c.kind))
			}
			a, b := d.openGL(t), d.openGL(t)
			for i, p := range []glPeer{a, b} {
				p.do(glCommand(glstream.OpBindTexture, c.target, 1),
					glCommand(glstream.OpDefineStorage, 2+btoi(c.layers > 1), c.target, 2, c.format, side, side, c.layers))
				write(p, 0, 7)
				write(p, 4, byte(1+i))
			}
			both := d.settled("texture")
			write(b, 4, 1)
			check.Equal(t, "bytes once the copy is equal", d.settled("texture"), both/2)
		})
	}
}

// The texture has several leaves, and its last blocks are partly outside it.
func TestASTCTexturesMergeAndAreCopiedByWholeBlocks(t *testing.T) {
	const astc, width, height = gl.COMPRESSED_RGBA_ASTC_10x6_KHR, 995, 598
	d := newDesktop(t, server.Options{Device: "software"}) // A GPU may lack ASTC.
	write := func(p glPeer, x, y, columns, rows uint32, red byte) {
		block := append([]byte{0xfc, 0xfd, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, red, red}, make([]byte, 6)...)
		p.do(glData(glstream.OpWritePixels, block, gl.TEXTURE_2D, 0, x, y, 0, columns, rows, astc, 0))
	}
	a, b := d.openGL(t), d.openGL(t)
	for i, p := range []glPeer{a, b} {
		p.do(glCommand(glstream.OpBindTexture, gl.TEXTURE_2D, 1), glCommand(glstream.OpDefineStorage, 2, gl.TEXTURE_2D, 1, astc, width, height, 1))
		write(p, 990, 594, 5, 4, byte(7+i))
	}
	both := d.settled("texture")
	write(b, 990, 594, 5, 4, 7)
	check.Equal(t, "bytes once the copy is equal", d.settled("texture"), both/2)
	write(a, 0, 0, 10, 6, 9)
	a.useProgram("vec4(texelFetch(a, ivec2(0), 0).r, texelFetch(a, ivec2(994, 597), 0).r, 0.0, 0.0)")
	check.Equal(t, "the writer's pixel", a.drawn(), [4]byte{9, 7})
}

func btoi(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}

func TestGLBuffersMergeAndAreCopiedOnAWrite(t *testing.T) {
	const size = 600 << 10
	d := newDesktop(t, server.Options{})
	a, b := d.openGL(t), d.openGL(t)
	for _, p := range []glPeer{a, b} {
		p.do(glCommand(glstream.OpBindBuffer, gl.ARRAY_BUFFER, 1), glCommand(glstream.OpDefineBuffer, gl.ARRAY_BUFFER, size, 0, gl.STATIC_DRAW),
			glData(glstream.OpWriteBufferData, []byte("last"), gl.ARRAY_BUFFER, size-4))
	}
	check.Equal(t, "bytes", d.settled("geometry"), size)
	a.do(glData(glstream.OpWriteBufferData, []byte("p"), gl.ARRAY_BUFFER, size-4))
	read := glCommand(glstream.OpReadBufferData, gl.ARRAY_BUFFER, size-4, 0, 4)
	check.Equal(t, "the writer's bytes", string(a.do(read)), "past")
	check.Equal(t, "the other's bytes", string(b.do(read)), "last")
}
