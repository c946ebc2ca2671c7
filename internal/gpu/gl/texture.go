package gl

import (
	"image"
	"sync"
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

// layout is a format's internal format, pixel format and pixel type in GL.
type layout struct{ internal, channels, scalar uint32 }

func layoutOf(f gpu.Format) layout {
	return [...]layout{
		gpu.RGBA8:   {gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE},
		gpu.R8:      {gl.R8, gl.RED, gl.UNSIGNED_BYTE},
		gpu.RGBA16:  {gl.RGBA16, gl.RGBA, gl.UNSIGNED_SHORT},
		gpu.RGBA16F: {gl.RGBA16F, gl.RGBA, gl.HALF_FLOAT},
		gpu.R32F:    {gl.R32F, gl.RED, gl.FLOAT},
		gpu.Depth:   {gl.DEPTH24_STENCIL8, gl.DEPTH_STENCIL, gl.UNSIGNED_INT_24_8},
		gpu.RG8:     {gl.RG8, gl.RG, gl.UNSIGNED_BYTE},
	}[f]
}

func targetOf(t *gpu.Texture) uint32 {
	switch {
	case t.Samples > 0:
		return gl.TEXTURE_2D_MULTISAMPLE
	case t.Cube:
		return gl.TEXTURE_CUBE_MAP
	case t.Layers > 0:
		return gl.TEXTURE_2D_ARRAY
	}
	return gl.TEXTURE_2D
}

// imageTarget returns the target with which GL's image calls name a surface.
func imageTarget(s gpu.Surface) uint32 {
	if s.Texture.Cube {
		return gl.TEXTURE_CUBE_MAP_POSITIVE_X + uint32(s.Layer)
	}
	return targetOf(s.Texture)
}

func (d *device) NewTexture(desc gpu.TextureDesc) (*gpu.Texture, error) {
	t := &gpu.Texture{TextureDesc: desc}
	d.allocate(t)
	d.commitMemory(t)
	if err := d.Err(); err != nil {
		d.FreeTexture(t)
		return nil, err
	}
	return t, nil
}

// allocate gives t its name and its storage.
func (d *device) allocate(t *gpu.Texture) {
	desc := t.TextureDesc
	target, l := targetOf(t), layoutOf(desc.Format)
	gl.GenTextures(1, &t.ID)
	gl.BindTexture(target, t.ID)
	switch w, h := int32(desc.Size.X), int32(desc.Size.Y); target {
	case gl.TEXTURE_2D_MULTISAMPLE:
		gl.TexStorage2DMultisample(target, int32(desc.Samples), l.internal, w, h, true)
	case gl.TEXTURE_2D_ARRAY:
		setSampling(t)
		gl.TexStorage3D(target, int32(desc.Levels), l.internal, w, h, int32(desc.Layers))
	default:
		setSampling(t)
		if d.isBGRA(t) {
			gl.TexImage2D(target, 0, gl.RGBA, w, h, 0, gl.BGRA, gl.UNSIGNED_BYTE, nil)
		} else {
			gl.TexStorage2D(target, int32(desc.Levels), l.internal, w, h)
		}
	}
}

// isBGRA reports whether t stores blue first, as X's windows do. Mesa then shows it with a plain copy, where llvmpipe
// would otherwise shade every pixel again. Only an unsized format lets Mesa choose that order.
func (d *device) isBGRA(t *gpu.Texture) bool { return t.Frame && d.info.Software }

// commitMemory draws into a large new texture, unless a pass is open. NVIDIA's driver otherwise allocates its memory at
// the first upload, which then takes half a millisecond for each MiB.
func (d *device) commitMemory(t *gpu.Texture) {
	const large = 1 << 20
	if !d.info.Software && t.Bytes() >= large && t.Format != gpu.Depth && t.Samples == 0 && d.pass.Color.Texture == nil {
		d.Clear(gpu.Surface{Texture: t}, image.Rect(0, 0, 1, 1), [4]float32{})
	}
}

func setSampling(t *gpu.Texture) {
	target := targetOf(t)
	gl.TexParameteri(target, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE)
	gl.TexParameteri(target, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE)
	if t.Levels > 1 {
		gl.TexParameteri(target, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_NEAREST)
	} else {
		gl.TexParameteri(target, gl.TEXTURE_MIN_FILTER, gl.LINEAR)
	}
	if layoutOf(t.Format).channels == gl.RED {
		gl.TexParameteri(target, gl.TEXTURE_SWIZZLE_G, gl.RED)
		gl.TexParameteri(target, gl.TEXTURE_SWIZZLE_B, gl.RED)
	}
}

func (d *device) SRGBView(t *gpu.Texture) *gpu.Texture {
	view := d.srgbViews[t]
	if view == nil {
		view = &gpu.Texture{TextureDesc: t.TextureDesc}
		gl.GenTextures(1, &view.ID)
		gl.TextureView(view.ID, gl.TEXTURE_2D, t.ID, gl.SRGB8_ALPHA8, 0, uint32(t.Levels), 0, 1)
		d.srgbViews[t] = view
	}
	return view
}

func (d *device) FreeTexture(t *gpu.Texture) {
	if view, ok := d.srgbViews[t]; ok {
		gl.DeleteTextures(1, &view.ID)
		delete(d.srgbViews, t)
	}
	if f, ok := d.framebuffers[t]; ok { // the framebuffer would keep the texture's memory alive
		gl.DeleteFramebuffers(1, &f.id)
		delete(d.framebuffers, t)
	}
	gl.DeleteTextures(1, &t.ID)
	d.dummy.due = true
}

// Upload goes through the ring on a real GPU, where an upload from ordinary
// memory stalls behind a copy. In software that would only be one more copy.
func (d *device) Upload(dst gpu.Surface, r image.Rectangle, pix []byte, stride int) {
	d.pass.batch.run() // its draws may read the ring
	gl.BindTexture(targetOf(dst.Texture), dst.Texture.ID)
	texel := dst.Texture.Format.Bytes()
	if d.info.Software {
		gl.PixelStorei(gl.UNPACK_ROW_LENGTH, int32(stride/texel))
		_ = pix[(r.Dy()-1)*stride+r.Dx()*texel-1]
		subImage(dst, r, unsafe.Pointer(&pix[0]), 0)
		return
	}
	row := r.Dx() * texel
	rows := min(d.stream.segmentBytes()/row, r.Dy())
	for top := r.Min.Y; top < r.Max.Y; top += rows {
		band := image.Rect(r.Min.X, top, r.Max.X, min(top+rows, r.Max.Y))
		mem, src := d.stream.take(row * band.Dy())
		pack(mem, pix[(top-r.Min.Y)*stride:], row, stride)
		subImage(dst, band, nil, src.Offset)
	}
}

// pack fills dst with rows of src. It divides a large copy among threads, since one core cannot keep the bus busy, and
// every client waits for the device's thread.
func pack(dst, src []byte, row, stride int) {
	const maxSerial = 1 << 20
	if rows := len(dst) / row; len(dst) > maxSerial && rows > 1 {
		var other sync.WaitGroup
		other.Go(func() { pack(dst[rows/2*row:], src[rows/2*stride:], row, stride) })
		pack(dst[:rows/2*row], src, row, stride)
		other.Wait()
		return
	}
	if stride == row {
		copy(dst, src[:len(dst)])
		return
	}
	for y := range len(dst) / row {
		copy(dst[y*row:], src[y*stride:][:row])
	}
}

func (d *device) Read(src gpu.Surface, r image.Rectangle, pix []byte, stride int) {
	d.hasRead = true
	d.pass.batch.run()
	defer d.pass.rebind()
	d.bindTarget(src)
	texel, l := src.Texture.Format.Bytes(), layoutOf(src.Texture.Format)
	_ = pix[(r.Dy()-1)*stride+r.Dx()*texel-1]
	gl.PixelStorei(gl.PACK_ROW_LENGTH, int32(stride/texel))
	x, y, w, h := box(r)
	gl.ReadPixels(x, y, w, h, l.channels, l.scalar, unsafe.Pointer(&pix[0]))
}

func (d *device) Copy(dst gpu.Surface, at image.Point, src gpu.Surface, r image.Rectangle) {
	d.pass.batch.run()
	// llvmpipe copies on this thread, and does not always wait for its other threads
	// to finish drawing into a source that they have also sampled.
	if f := d.framebuffers[src.Texture]; d.info.Software && f != nil && f.drawn {
		f.drawn = false
		gl.Finish()
	}
	x, y, w, h := box(r)
	if d.isBGRA(src.Texture) || d.isBGRA(dst.Texture) { // an unsized format is compatible with no other
		d.bindTarget(src)
		gl.BindTexture(gl.TEXTURE_2D, dst.Texture.ID)
		gl.CopyTexSubImage2D(gl.TEXTURE_2D, int32(dst.Level), int32(at.X), int32(at.Y), x, y, w, h)
		return
	}
	gl.CopyImageSubData(
		src.Texture.ID, targetOf(src.Texture), int32(src.Level), x, y, int32(src.Layer),
		dst.Texture.ID, targetOf(dst.Texture), int32(dst.Level), int32(at.X), int32(at.Y), int32(dst.Layer), w, h, 1)
}

func (d *device) Clear(dst gpu.Surface, r image.Rectangle, rgba [4]float32) {
	d.bindTarget(dst)
	d.setScissor(r)
	gl.ClearColor(rgba[0], rgba[1], rgba[2], rgba[3])
	gl.Clear(gl.COLOR_BUFFER_BIT)
}

func (d *device) ResetDepth(t *gpu.Texture) {
	d.bindTarget(gpu.Surface{Texture: t})
	d.setScissor(image.Rectangle{Max: t.Size})
	setMasks(true, true, 0xff)
	gl.ClearBufferfi(gl.DEPTH_STENCIL, 0, 1, 0)
}

// framebuffer belongs to one texture, so that the driver need not validate it again when the target changes.
type framebuffer struct {
	id       uint32
	attached gpu.Surface
	drawn    bool // it has been bound since the last copy from its texture
}

func (d *device) bindTarget(s gpu.Surface) {
	f := d.framebuffers[s.Texture]
	if f == nil {
		f = new(framebuffer)
		gl.GenFramebuffers(1, &f.id)
		d.framebuffers[s.Texture] = f
	}
	d.throttleScenes(d.bound.framebuffer != f)
	if d.bound.framebuffer != f {
		d.bound.framebuffer = f
		gl.BindFramebuffer(gl.FRAMEBUFFER, f.id)
	}
	f.drawn = true
	if f.attached == s {
		return
	}
	f.attached = s
	if s.Texture.Format == gpu.Depth {
		gl.FramebufferTexture(gl.FRAMEBUFFER, gl.DEPTH_STENCIL_ATTACHMENT, s.Texture.ID, 0)
	} else if s.Texture.Layers > 0 && !s.Texture.Cube {
		gl.FramebufferTextureLayer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, s.Texture.ID, int32(s.Level), int32(s.Layer))
	} else {
		gl.FramebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, imageTarget(s), s.Texture.ID, int32(s.Level))
	}
}

func box(r image.Rectangle) (x, y, w, h int32) {
	return int32(r.Min.X), int32(r.Min.Y), int32(r.Dx()), int32(r.Dy())
}
