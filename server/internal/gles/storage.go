package gles

import (
	"bytes"
	"math/bits"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
	"github.com/gpusrv/gpusrv/resources"
)

// extent is a size in texels, or an offset.
type extent struct{ width, height, depth int }

func (e extent) texels() int { return e.width * e.height * e.depth }

func (e extent) isEmpty() bool { return e.width == 0 || e.height == 0 || e.depth == 0 }

// within reports whether each of e's sides is from 0 to that of another.
func (e extent) within(most extent) bool {
	return uint(e.width) <= uint(most.width) && uint(e.height) <= uint(most.height) && uint(e.depth) <= uint(most.depth)
}

// level returns the size of a mip level of a texture.
func (e extent) level(target uint32, level int) extent {
	if target == gl.TEXTURE_3D {
		e.depth = max(e.depth>>level, 1)
	}
	return extent{max(e.width>>level, 1), max(e.height>>level, 1), e.depth}
}

// levels returns how many mip levels a texture can have.
func (e extent) levels(target uint32) int {
	return bits.Len(uint(max(e.width, e.height, btoi(target == gl.TEXTURE_3D)*e.depth)))
}

// shape describes a real texture.
type shape struct {
	target          uint32
	format          *format
	size            extent
	levels, samples int
}

func faces(target uint32) int { return 1 + 5*btoi(target == gl.TEXTURE_CUBE_MAP) }

// bytes allows for the padding of rows, which is most of a thin texture.
func (s shape) bytes() (total int64) {
	const rowAlignment, rowsAlignment = 64, 4
	for level := range s.levels {
		size := s.size.level(s.target, level)
		total += int64(alignUp(size.width*s.format.bytes, rowAlignment) * alignUp(size.height, rowsAlignment) * size.depth)
	}
	return total * int64(faces(s.target)*max(s.samples, 1))
}

func alignUp(n, alignment int) int { return (n + alignment - 1) / alignment * alignment }

// realTexture is an immutable texture of the driver's. Renderbuffers and surfaces are such textures too.
type realTexture struct {
	shape
	host   *Host
	id     uint32
	view   textureView   // the parameters that it has now
	drawn  bool          // it has been drawn into since it was last copied
	listed []textureLeaf // nil until its leaves are asked for
	alias  *realTexture  // a texture view of all of it, or nil
}

// textureView is the parameters of a texture that a sampler object does not override.
type textureView struct {
	base, last int
	swizzle    [4]uint32
}

// Free implements resources.GLObject.
func (t *realTexture) Free() {
	for ; t != nil; t = t.alias {
		t.host.dev.FreeTexture(&gpu.Texture{ID: t.id})
	}
}

// name returns 0 for nil.
func (t *realTexture) name() uint32 {
	if t == nil {
		return 0
	}
	return t.id
}

// imageTarget returns the target with which GL's image calls name a layer or a face.
func (t *realTexture) imageTarget(face int) uint32 {
	if t.target == gl.TEXTURE_CUBE_MAP {
		return gl.TEXTURE_CUBE_MAP_POSITIVE_X + uint32(face)
	}
	return t.target
}

// setView is called before each use of t's parameters, so that those are no part of its content.
func (t *realTexture) setView(view textureView) {
	if t.view == view {
		return
	}
	t.view = view
	gl.BindTexture(t.target, t.id)
	gl.TexParameteri(t.target, gl.TEXTURE_BASE_LEVEL, int32(view.base))
	gl.TexParameteri(t.target, gl.TEXTURE_MAX_LEVEL, int32(view.last))
	for i, channel := range view.swizzle {
		gl.TexParameteri(t.target, gl.TEXTURE_SWIZZLE_R+uint32(i), int32(channel))
	}
}

// newRealTexture returns a texture of zeros, unless it is compressed. The context is not lent.
func newRealTexture(h *Host, s shape) (*realTexture, error) {
	t := &realTexture{shape: s, host: h, view: textureView{last: s.levels - 1, swizzle: noSwizzle()}}
	width, height := int32(s.size.width), int32(s.size.height)
	gl.GenTextures(1, &t.id)
	gl.BindTexture(s.target, t.id)
	switch s.target {
	case gl.TEXTURE_2D_MULTISAMPLE:
		gl.TexStorage2DMultisample(s.target, int32(s.samples), s.format.real, width, height, true)
	case gl.TEXTURE_3D, gl.TEXTURE_2D_ARRAY:
		gl.TexStorage3D(s.target, int32(s.levels), s.format.real, width, height, int32(s.size.depth))
	default:
		gl.TexStorage2D(s.target, int32(s.levels), s.format.real, width, height)
	}
	if s.samples == 0 { // A copy needs a texture that is complete without a sampler object.
		gl.TexParameteri(s.target, gl.TEXTURE_MIN_FILTER, gl.NEAREST)
		gl.TexParameteri(s.target, gl.TEXTURE_MAG_FILTER, gl.NEAREST)
	}
	err := h.dev.Err()
	if err == nil && !s.format.compressed() {
		for level := range s.levels {
			gl.ClearTexImage(t.id, int32(level), realLayout(s.format.layout), s.format.kinds[0], nil)
		}
		err = h.dev.Err()
	}
	if err != nil {
		t.Free()
		return nil, err
	}
	return t, nil
}

// storage is a session's hold on a real texture. It lasts while an image lies in it.
type storage struct {
	object
	handle resources.GLHandle
}

// real returns the texture, for a command that reads it before the next pause.
func (st *storage) real() *realTexture { return st.handle.Object().(*realTexture) }

// writeTexture returns the texture, for a command that changes it before the next pause. Every change goes through here.
// It may pause itself, so it comes before the command binds anything.
func (s *Session) writeTexture(st *storage) *realTexture {
	s.unsettle(st.handle)
	return s.client.Resources.ChangeGL(st.handle).(*realTexture)
}

func (st *storage) free(s *Session) {
	s.real.forgetTexture(st.real())
	s.unreleased = append(s.unreleased, st.handle)
}

// allocate makes content, or fails with GL_OUT_OF_MEMORY past the quota or the budget.
func (s *Session) allocate(desc resources.GLDesc, create func() (resources.GLObject, error)) (handle resources.GLHandle) {
	var err error
	s.outside(func() { handle, err = s.client.Resources.CreateGL(desc, create) })
	require(err == nil, outOfMemory)
	s.spend(&s.byteRate, int(desc.Bytes))
	return handle
}

// withStorage calls use with new storage that reads as zeros, and then frees that unless an image lies in it.
func (s *Session) withStorage(sh shape, target bool, use func(*storage)) {
	desc := resources.GLDesc{Kind: wire.KindGLTexture, Bytes: sh.bytes(), Target: target}
	st := &storage{object{refs: 1}, s.allocate(desc, func() (resources.GLObject, error) { return newRealTexture(s.Host, sh) })}
	defer release(s, st)
	if sh.format.compressed() {
		for level := range sh.levels {
			for face := range faces(sh.target) {
				s.zero(&mipImage{format: sh.format, size: sh.size.level(sh.target, level), store: st, level: level, face: face})
			}
		}
	}
	use(st)
}

// mipImage is one level of one face of a texture, or a renderbuffer's image.
type mipImage struct {
	format      *format // nil if it has never been defined
	size        extent
	store       *storage // nil if it is empty
	level, face int      // within the storage
	siblings    *int     // counts an EGL image and all that share its texels; or nil
}

func (im *mipImage) isSibling() bool { return im.siblings != nil && *im.siblings > 1 }

func (im *mipImage) has(f *format, size extent) bool {
	return im.store != nil && im.format.storesAs(f) && im.size == size
}

func (im *mipImage) samples() int {
	if im.store == nil {
		return 0
	}
	return im.store.real().samples
}

// place makes an image a part of some storage, or empty.
func (s *Session) place(im *mipImage, to mipImage) {
	if im.siblings != nil {
		*im.siblings--
	}
	if to.siblings != nil {
		*to.siblings++
	}
	assign(s, &im.store, to.store)
	*im = to
}

// define gives an image zeros in storage of its own, unless it has such storage of that shape already. It reports whether it has.
func (s *Session) define(im *mipImage, sh shape, target bool) (kept bool) {
	if im.has(sh.format, sh.size) && im.samples() == sh.samples && !im.isSibling() {
		im.format = sh.format
		return true
	}
	s.place(im, mipImage{}) // first, so that the quota has room
	if sh.size.isEmpty() {
		im.format, im.size = sh.format, sh.size
		return false
	}
	s.withStorage(sh, target, func(st *storage) { s.place(im, mipImage{format: sh.format, size: sh.size, store: st}) })
	return false
}

func (s *Session) zero(im *mipImage) {
	f := im.format
	if f.compressed() {
		source := packedPixels(pixelFormat{layout: f.name}, im.size)
		source.data, source.repeats = bytes.Repeat([]byte(f.blank), min(source.imageBytes, bandBytes)/len(f.blank)), true
		s.upload(im, extent{}, im.size, source)
		return
	}
	s.spend(&s.byteRate, im.size.texels()*f.bytes)
	gl.ClearTexSubImage(s.writeTexture(im.store).id, int32(im.level), 0, 0, int32(im.face),
		int32(im.size.width), int32(im.size.height), int32(im.size.depth), realLayout(f.layout), f.kinds[0], nil)
	s.checkDriver()
}

// copyImage copies between images of one format and size.
func (s *Session) copyImage(to, from *mipImage) {
	s.spend(&s.byteRate, from.size.texels()*from.format.bytes)
	target := s.writeTexture(to.store)
	source := from.store.real()
	if source.drawn && s.info.Software { // llvmpipe does not always wait for its other threads before it copies
		source.drawn = false
		gl.Finish()
	}
	gl.CopyImageSubData(source.id, source.target, int32(from.level), 0, 0, int32(from.face),
		target.id, target.target, int32(to.level), 0, 0, int32(to.face), int32(from.size.width), int32(from.size.height), int32(from.size.depth))
	s.endBand()
}
