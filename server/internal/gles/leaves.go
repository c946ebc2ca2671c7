package gles

import (
	"crypto/rand"
	"fmt"
	"slices"
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/resources"
)

// This file lets package resources hash and copy real textures and buffers, a leaf at a time.

const leafBytes = 256 << 10

var (
	_ resources.GLData = (*realTexture)(nil)
	_ resources.GLData = (*realBuffer)(nil)
)

// withContext lends the real context to a call that belongs to no session.
func (h *Host) withContext(f func()) {
	h.dev.Lend()
	h.real.enter()
	f()
	h.real.leave()
	h.dev.Reclaim()
}

// Shape implements resources.GLData.
func (b *realBuffer) Shape() []byte { return fmt.Append(nil, "buffer", b.size) }

// Leaves implements resources.GLData.
func (b *realBuffer) Leaves() int { return alignUp(b.size, leafBytes) / leafBytes }

func (b *realBuffer) leaf(i int) (offset, size int) {
	return i * leafBytes, min(leafBytes, b.size-i*leafBytes)
}

// ReadLeaf implements resources.GLData.
func (b *realBuffer) ReadLeaf(i int) []byte {
	offset, size := b.leaf(i)
	data := make([]byte, size)
	b.host.withContext(func() {
		gl.BindBuffer(gl.COPY_READ_BUFFER, b.id)
		gl.GetBufferSubData(gl.COPY_READ_BUFFER, offset, size, unsafe.Pointer(&data[0]))
	})
	return data
}

// NewLike implements resources.GLData.
func (b *realBuffer) NewLike() (resources.GLData, error) { return newRealBuffer(b.host, b.size) }

// CopyLeaf implements resources.GLData.
func (b *realBuffer) CopyLeaf(from resources.GLData, i int) int {
	offset, size := b.leaf(i)
	gl.BindBuffer(gl.COPY_READ_BUFFER, from.(*realBuffer).id)
	gl.BindBuffer(gl.COPY_WRITE_BUFFER, b.id)
	gl.CopyBufferSubData(gl.COPY_READ_BUFFER, gl.COPY_WRITE_BUFFER, offset, offset, size)
	return size
}

// Unbind implements resources.GLData.
func (b *realBuffer) Unbind() { b.host.withContext(func() { b.host.real.forgetBuffer(b) }) }

// textureLeaf is some whole rows, or whole layers, of one level. A cube map's faces count as its layers.
type textureLeaf struct {
	level    int
	at, size extent
}

// exactPixels returns how a texture's texels are read with no loss.
func (s shape) exactPixels() pixelFormat {
	if s.format.compressed() {
		return pixelFormat{layout: s.format.real}
	}
	return s.format.readFormat()
}

func (s shape) leaves(yield func(textureLeaf) bool) {
	f := s.exactPixels()
	_, down := f.block()
	for level := range s.levels {
		size := s.size.level(s.target, level)
		size.depth *= faces(s.target)
		rows, layers := max(leafBytes/f.work(size.width, down), 1)*down, max(leafBytes/f.work(size.width, alignUp(size.height, down)), 1)
		for z := 0; z < size.depth; z += layers {
			for y := 0; y < size.height; y += rows {
				if !yield(textureLeaf{level, extent{0, y, z}, extent{size.width, min(rows, size.height-y), min(layers, size.depth-z)}}) {
					return
				}
			}
		}
	}
}

// Shape implements resources.GLData.
func (t *realTexture) Shape() []byte {
	return fmt.Append(nil, "texture", t.target, t.format.real, t.exactPixels(), t.size, t.levels)
}

// Leaves implements resources.GLData.
func (t *realTexture) Leaves() int { return len(t.leafList()) }

func (t *realTexture) leafList() []textureLeaf {
	if t.listed == nil {
		t.listed = slices.Collect(t.leaves)
	}
	return t.listed
}

// ReadLeaf implements resources.GLData.
func (t *realTexture) ReadLeaf(i int) []byte {
	l, f := t.leafList()[i], t.exactPixels()
	data := make([]byte, packedPixels(f, l.size).imageBytes*l.size.depth)
	level, y, z := int32(l.level), int32(l.at.height), int32(l.at.depth)
	width, height, depth := int32(l.size.width), int32(l.size.height), int32(l.size.depth)
	t.host.withContext(func() {
		gl.PixelStorei(gl.PACK_ROW_LENGTH, 0)
		if t.format.compressed() {
			gl.GetCompressedTextureSubImage(t.id, level, 0, y, z, width, height, depth, int32(len(data)), unsafe.Pointer(&data[0]))
		} else {
			gl.GetTextureSubImage(t.id, level, 0, y, z, width, height, depth, f.layout, f.kind, int32(len(data)), unsafe.Pointer(&data[0]))
		}
		if gl.GetError() != gl.NO_ERROR { // What has not been read must equal nothing else.
			data = []byte(rand.Text())
		}
	})
	return data
}

// NewLike implements resources.GLData.
func (t *realTexture) NewLike() (resources.GLData, error) { return newRealTexture(t.host, t.shape) }

// CopyLeaf implements resources.GLData.
func (t *realTexture) CopyLeaf(from resources.GLData, i int) int {
	l := t.leafList()[i]
	level, y, z := int32(l.level), int32(l.at.height), int32(l.at.depth)
	gl.CopyImageSubData(from.(*realTexture).id, t.target, level, 0, y, z, t.id, t.target, level, 0, y, z,
		int32(l.size.width), int32(l.size.height), int32(l.size.depth))
	return l.size.texels() * t.format.bytes
}

// Unbind implements resources.GLData.
func (t *realTexture) Unbind() { t.host.withContext(func() { t.host.real.forgetTexture(t) }) }
