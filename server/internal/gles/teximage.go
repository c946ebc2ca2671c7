package gles

import (
	"github.com/go-gl/gl/v4.3-core/gl"
)

// targetImage returns the image that a command of two or three dimensions names, and its texture.
func (c *context) targetImage(dimensions int, target uint32, level int) (*texture, *mipImage) {
	face := enumCubeFace(target)
	if dimensions == 2 {
		require(target == gl.TEXTURE_2D || face != 0, invalidEnum)
	} else {
		require(target == gl.TEXTURE_3D || target == gl.TEXTURE_2D_ARRAY, invalidEnum)
	}
	if face != 0 {
		target = gl.TEXTURE_CUBE_MAP
	}
	require(level >= 0 && level < c.limits.largest(target).levels(target), invalidValue)
	t := c.boundTexture(target)
	return t, t.image(max(face-1, 0), level)
}

func (c *context) checkSize(t *texture, level int, size extent, border int) {
	require(size.within(c.limits.largest(t.target).level(t.target, level)) && border == 0, invalidValue)
	require(t.target != gl.TEXTURE_CUBE_MAP || size.width == size.height, invalidValue)
}

// checkRedefinition refuses a format that a texture's target cannot have, and any for an immutable texture.
func checkRedefinition(t *texture, f *format) {
	require(t.immutableLevels == 0 && (t.target != gl.TEXTURE_3D || f.isColor() && !f.compressed()), invalidOperation)
}

// checkBox refuses a box that is not inside an image.
func checkBox(im *mipImage, at, size extent) {
	require(min(at.width, at.height, at.depth, size.width, size.height, size.depth) >= 0, invalidValue)
	require(im.format != nil, invalidOperation)
	require(extent{at.width + size.width, at.height + size.height, at.depth + size.depth}.within(im.size), invalidValue)
}

// redefine gives an image a format and a size. It is zeros, unless the caller is about to fill it.
func (s *Session) redefine(t *texture, im *mipImage, f *format, size extent, fills bool) {
	target := t.target
	if target == gl.TEXTURE_CUBE_MAP { // a face has no room for the others
		target = gl.TEXTURE_2D
	}
	t.fresh = false
	if s.define(im, shape{target: target, format: f, size: size, levels: 1}, false) && !fills {
		s.zero(im)
	}
}

// unpackBuffer returns the pixels of a transfer if they lie in a buffer. Otherwise the library sends them later.
func (c *context) unpackBuffer(offset int, f pixelFormat, size extent, dimensions int) (source pixels, bound bool) {
	b := *c.binding(gl.PIXEL_UNPACK_BUFFER)
	switch {
	case b == nil:
		return source, false
	case f.kind != 0:
		return c.unpack.inBuffer(b, offset, f, size, dimensions), true
	}
	source = packedPixels(f, size)
	source.buffer, source.offset = b, offset
	require(!b.mapped() && b.holds(offset, source.imageBytes*size.depth), invalidOperation)
	return source, true
}

// fill redefines an image. Without an unpack buffer, an offset other than 0 says that pixels will follow.
func (c *context) fill(t *texture, im *mipImage, f *format, size extent, from pixelFormat, offset, dimensions int) {
	checkRedefinition(t, f)
	source, bound := c.unpackBuffer(offset, from, size, dimensions)
	c.redefine(t, im, f, size, bound || offset != 0)
	if bound {
		c.upload(im, extent{}, size, source)
	}
}

func (c *context) defineImage(dimensions int, target uint32, level int, name uint32, width, height, depth, border int, layout, kind uint32, offset int) {
	t, im := c.targetImage(dimensions, target, level)
	from, size := checkedPixelFormat(layout, kind), extent{width, height, depth}
	c.checkSize(t, level, size, border)
	c.fill(t, im, c.formats.forImage(name, from), size, from, offset, dimensions)
}

func (c *context) defineCompressed(dimensions int, target uint32, level int, name uint32, width, height, depth, border, bytes, offset int) {
	require(c.formats.sized[name] != nil, invalidEnum)
	t, im := c.targetImage(dimensions, target, level)
	from, size := pixelFormat{layout: name}, extent{width, height, depth}
	c.checkSize(t, level, size, border)
	require(name != etc1 || dimensions == 2, invalidOperation)
	require(bytes == packedPixels(from, size).imageBytes*depth, invalidValue)
	c.fill(t, im, c.formats.sized[name], size, from, offset, dimensions)
}

// checkUpdate refuses pixels that do not suit a box of an image.
func (c *context) checkUpdate(im *mipImage, at, size extent, from pixelFormat) {
	checkBox(im, at, size)
	require(c.formats.accepts(im.format, from), invalidOperation)
	across, down := from.block()
	require(at.width%across == 0 && (size.width%across == 0 || at.width+size.width == im.size.width), invalidOperation)
	require(at.height%down == 0 && (size.height%down == 0 || at.height+size.height == im.size.height), invalidOperation)
}

func (c *context) updateImage(dimensions int, target uint32, level, x, y, z, width, height, depth int, layout, kind uint32, offset int) {
	_, im := c.targetImage(dimensions, target, level)
	from, at, size := checkedPixelFormat(layout, kind), extent{x, y, z}, extent{width, height, depth}
	c.checkUpdate(im, at, size, from)
	if source, bound := c.unpackBuffer(offset, from, size, dimensions); bound {
		c.upload(im, at, size, source)
	}
}

func (c *context) updateCompressed(dimensions int, target uint32, level, x, y, z, width, height, depth int, name uint32, bytes, offset int) {
	require(c.formats.sized[name] != nil, invalidEnum)
	_, im := c.targetImage(dimensions, target, level)
	from, at, size := pixelFormat{layout: name}, extent{x, y, z}, extent{width, height, depth}
	require(name != etc1 && target != gl.TEXTURE_3D, invalidOperation)
	c.checkUpdate(im, at, size, from)
	require(bytes == packedPixels(from, size).imageBytes*depth, invalidValue)
	if source, bound := c.unpackBuffer(offset, from, size, dimensions); bound {
		c.upload(im, at, size, source)
	}
}

// writePixels takes packed pixels, or with no type compressed blocks, for a rectangle of one layer.
func (c *context) writePixels(target uint32, level, x, y, z, width, height int, layout, kind uint32, data []byte) {
	_, im := c.targetImage(2+btoi(target == gl.TEXTURE_3D || target == gl.TEXTURE_2D_ARRAY), target, level)
	from, at, size := pixelFormat{layout, realType(kind)}, extent{x, y, z}, extent{width, height, 1}
	c.checkUpdate(im, at, size, from)
	source := packedPixels(from, size)
	expect(len(data) == source.imageBytes, "pixels that do not fill their rectangle")
	source.data = data
	c.upload(im, at, size, source)
}

func (c *context) defineStorage(dimensions int, target uint32, levels int, name uint32, width, height, depth int) {
	t, f, size := c.boundTexture(target), c.formats.sized[name], extent{width, height, depth}
	require((dimensions == 2) == (target == gl.TEXTURE_2D || target == gl.TEXTURE_CUBE_MAP), invalidEnum)
	require(f != nil && !f.is(renderbufferOnly) && name != etc1, invalidEnum)
	require(min(levels, width, height, depth) >= 1, invalidValue)
	c.checkSize(t, 0, size, 0)
	require(t.name != 0 && levels <= size.levels(target), invalidOperation)
	checkRedefinition(t, f)
	t.free(c.Session)
	c.gather(t, f, size, 0, levels-1)
	t.immutableLevels = levels
}
