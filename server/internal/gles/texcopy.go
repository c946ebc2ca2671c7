package gles

import (
	"image"
	"slices"

	"github.com/go-gl/gl/v4.3-core/gl"
)

// canCopy reports whether a colour buffer has all that an image of a format needs, in the same kind of number.
func canCopy(to, from *format) bool {
	for channel := range alphaChannel + 1 {
		if to.bits[channel] > 0 && from.bits[channel] == 0 {
			return false
		}
	}
	return to.isColor() && !to.compressed() && to.name != gl.RGB9_E5 && to.class == from.class && to.is(srgb) == from.is(srgb)
}

// forCopy returns the format that glCopyTexImage2D makes of an internal format and the colour buffer's.
func (all formats) forCopy(name uint32, from *format) *format {
	f := all.sized[name]
	if f == nil {
		require(all.isUnsized(name), invalidEnum)
		require(from.name != gl.RGB10_A2, invalidOperation)
		f = all.unsized[pixelFormat{name, from.kinds[0]}] // which keeps few bits few
		if f == nil {
			f = all.unsized[pixelFormat{name, gl.UNSIGNED_BYTE}]
		}
	}
	require(f != nil && canCopy(f, from), invalidOperation)
	for channel, bits := range f.bits {
		require(f.is(unsized) || bits == 0 || bits == from.bits[channel], invalidOperation)
	}
	return f
}

func (c *context) copyTexImage2D(target uint32, level int, name uint32, x, y, width, height, border int) {
	t, im := c.targetImage(2, target, level)
	size := extent{width, height, 1}
	c.checkSize(t, level, size, border)
	source := c.colorSource()
	f := c.formats.forCopy(name, source.format)
	checkRedefinition(t, f)

	held := *source.mipImage // The source may be the image that is redefined.
	source.mipImage = &held
	held.store.refs++
	defer release(c.Session, held.store)
	c.redefine(t, im, f, size, true)
	c.copyPixels(im, extent{}, source, image.Rect(x, y, x+width, y+height))
}

func (c *context) copyToImage(dimensions int, target uint32, level, xOffset, yOffset, zOffset, x, y, width, height int) {
	_, im := c.targetImage(dimensions, target, level)
	at := extent{xOffset, yOffset, zOffset}
	c.read.checkComplete()
	checkBox(im, at, extent{width, height, 1})
	source := c.colorSource()
	require(canCopy(im.format, source.format), invalidOperation)
	c.copyPixels(im, at, source, image.Rect(x, y, x+width, y+height))
}

// copyPixels leaves the texels whose pixels are outside the source as they are.
func (s *Session) copyPixels(im *mipImage, at extent, source attachedImage, r image.Rectangle) {
	inside := r.Intersect(source.bounds())
	if inside.Empty() {
		return
	}
	at.width, at.height = at.width+inside.Min.X-r.Min.X, at.height+inside.Min.Y-r.Min.Y
	if im.format.name == gl.ALPHA || im.format.name == luminanceAlpha {
		s.copyThroughMemory(im, at, source, inside)
		return
	}
	s.spend(&s.pixelRate, inside.Dx()*inside.Dy())
	t := s.writeTexture(im.store)
	t.drawn = true
	s.bindSource(source, attachedImage{}, attachedImage{})
	gl.BindTexture(t.target, t.id)
	x, y, width, height := int32(inside.Min.X), int32(inside.Min.Y), int32(inside.Dx()), int32(inside.Dy())
	if t.target == gl.TEXTURE_3D || t.target == gl.TEXTURE_2D_ARRAY {
		gl.CopyTexSubImage3D(t.target, int32(im.level), int32(at.width), int32(at.height), int32(at.depth), x, y, width, height)
	} else {
		gl.CopyTexSubImage2D(t.imageTarget(im.face), int32(im.level), int32(at.width), int32(at.height), x, y, width, height)
	}
	s.checkDriver()
}

// copyThroughMemory copies to a format whose alpha the driver keeps in another channel.
func (s *Session) copyThroughMemory(im *mipImage, at extent, source attachedImage, r image.Rectangle) {
	kind := uint32(gl.UNSIGNED_BYTE)
	if im.format.class == gl.FLOAT {
		kind = gl.FLOAT
	}
	channel, read := enumChannelType(kind), packedPixels(pixelFormat{gl.RGBA, kind}, extent{r.Dx(), r.Dy(), 1})
	read.data = make([]byte, min(read.imageBytes, bandBytes))
	s.awaitGPU()
	for band := range read.bands(r) {
		s.download(source, band, read)
		size := extent{band.Dx(), band.Dy(), 1}
		written := packedPixels(pixelFormat{im.format.layout, kind}, size)
		written.data = read.data[:0]
		for pixel := range slices.Chunk(read.data[:band.Dy()*read.rowBytes], 4*channel) {
			if im.format.name == luminanceAlpha {
				written.data = append(written.data, pixel[:channel]...)
			}
			written.data = append(written.data, pixel[3*channel:]...)
		}
		s.upload(im, extent{at.width, at.height + band.Min.Y - r.Min.Y, at.depth}, size, written)
	}
}
