package gles

import (
	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/gpusrv/gpusrv/protocol/glstream"
)

// texture is a texture object. A program may define each of its images with any size and format, and a real texture is
// immutable. So an image starts in storage of its own, and gather moves the images that a shader needs into one.
type texture struct {
	object
	target          uint32
	images          []mipImage // by level, and then by face
	immutableLevels int        // 0 unless glTexStorage has made it
	sampling        sampling
	baseLevel       int
	maxLevel        int
	swizzle         [4]uint32

	run   levelRun
	fresh bool // run is up to date
}

// levelRun is the levels from the base level on whose images are consistent with one another.
type levelRun struct {
	base, last int
	exists     bool // the base level has texels, on all faces alike
	whole      bool // the texture is mipmap complete
	gathered   bool // the run lies in one real texture
}

type textureUnit struct {
	textures [4]*texture // by enumTextureTarget
	sampler  *sampler
}

func textureTargets() [4]uint32 {
	return [...]uint32{gl.TEXTURE_2D, gl.TEXTURE_CUBE_MAP, gl.TEXTURE_3D, gl.TEXTURE_2D_ARRAY}
}

func newTexture(target uint32) *texture {
	return &texture{target: target, images: make([]mipImage, maxLevels*faces(target)), sampling: defaultSampling(), maxLevel: 1000, swizzle: noSwizzle()}
}

func (t *texture) free(s *Session) {
	for i := range t.images {
		s.place(&t.images[i], mipImage{})
	}
}

func (t *texture) image(face, level int) *mipImage { return &t.images[level*faces(t.target)+face] }

func (c *context) activeTexture(unit uint32) {
	require(unit-gl.TEXTURE0 < glstream.TextureUnits, invalidEnum)
	c.unit = int(unit - gl.TEXTURE0)
}

func (c *context) bindTexture(target, name uint32) {
	i := enumTextureTarget(target) - 1
	t := c.group.textures.bind(c.Session, name, objectBytes+1024*faces(target), func() *texture { return newTexture(target) })
	if t == nil {
		t = c.defaultTextures[i]
	}
	require(t.target == target, invalidOperation)
	assign(c.Session, &c.units[c.unit].textures[i], t)
}

func (c *context) boundTexture(target uint32) *texture {
	return c.units[c.unit].textures[enumTextureTarget(target)-1]
}

func (c *context) unbindTexture(t *texture) {
	i := enumTextureTarget(t.target) - 1
	for unit := range c.units {
		unbind(c.Session, t, c.defaultTextures[i], &c.units[unit].textures[i])
	}
	c.detach(func(a *attachment) bool { return a.texture == t })
}

// levelRange returns the base level and the greatest level, as an immutable texture clamps them.
func (t *texture) levelRange() (base, most int) {
	if t.immutableLevels == 0 {
		return t.baseLevel, t.maxLevel
	}
	base = min(t.baseLevel, t.immutableLevels-1)
	return base, min(max(t.maxLevel, base), t.immutableLevels-1)
}

// lastLevel returns the level at which the mipmaps of a base level that exists end.
func (t *texture) lastLevel() int {
	base, most := t.levelRange()
	return min(base+t.image(0, base).size.levels(t.target)-1, most)
}

// continues reports whether a level's images are what those of the base level call for.
func (t *texture) continues(base, level int) bool {
	first := t.image(0, base)
	for face := range faces(t.target) {
		if level >= maxLevels || first.store == nil || !t.image(face, level).has(first.format, first.size.level(t.target, level-base)) {
			return false
		}
	}
	return true
}

func (t *texture) levels() levelRun {
	if t.fresh {
		return t.run
	}
	base, _ := t.levelRange()
	t.run, t.fresh = levelRun{base: base, last: base, exists: base < maxLevels && t.continues(base, base)}, true
	if run := &t.run; run.exists {
		for run.last < t.lastLevel() && t.continues(base, run.last+1) {
			run.last++
		}
		run.whole, run.gathered = run.last == t.lastLevel(), t.isGathered(base, run.last)
	}
	return t.run
}

func (t *texture) isGathered(base, last int) bool {
	store := t.image(0, base).store
	for _, im := range t.images[base*faces(t.target) : (last+1)*faces(t.target)] {
		if im.store != store {
			return false
		}
	}
	return store.real().target == t.target
}

// gather gives some levels one real texture, with the format and size that the first calls for. It copies the images
// that have those already.
func (s *Session) gather(t *texture, f *format, size extent, base, last int) {
	t.fresh = false
	s.withStorage(shape{target: t.target, format: f, size: size, levels: last - base + 1}, false, func(st *storage) {
		for level := base; level <= last; level++ {
			for face := range faces(t.target) {
				im, to := t.image(face, level), mipImage{format: f, size: size.level(t.target, level-base), store: st, level: level - base, face: face}
				if im.has(f, to.size) {
					to.format = im.format
					s.copyImage(&to, im)
				}
				s.place(im, to)
			}
		}
	})
}

// isComplete reports whether a shader can sample t with some parameters.
func (t *texture) isComplete(with *sampling) bool {
	run := t.levels()
	if !run.exists || !run.whole && enumMipmapFilter(with.minFilter) != 0 {
		return false
	}
	f := t.image(0, run.base).format
	nearest := with.magFilter == gl.NEAREST && (with.minFilter == gl.NEAREST || with.minFilter == gl.NEAREST_MIPMAP_NEAREST)
	return nearest || f.is(filters) || !f.isColor() && with.compareMode != gl.NONE
}

// view returns the parameters with which the storage of a gathered run shows the levels up to last.
func (t *texture) view(base, last int) textureView {
	first := t.image(0, base)
	view, stored := textureView{base: first.level, last: first.level + last - base, swizzle: t.swizzle}, first.format.swizzle()
	for i, channel := range view.swizzle {
		if channel >= gl.RED && channel <= gl.ALPHA {
			view.swizzle[i] = stored[channel-gl.RED]
		}
	}
	return view
}

func (c *context) generateMipmap(target uint32) {
	t := c.boundTexture(target)
	run := t.levels()
	require(run.base < maxLevels && (run.exists || target != gl.TEXTURE_CUBE_MAP), invalidOperation)
	first := *t.image(0, run.base)
	f := first.format
	require(f != nil && f.isColor() && (f.is(unsized) || f.is(renders) && f.is(filters)), invalidOperation)
	last := min(t.lastLevel(), maxLevels-1)
	if !run.exists || last <= run.base {
		return
	}
	if run.last < last || !run.gathered {
		c.gather(t, f, first.size, run.base, last)
	}
	c.spend(&c.pixelRate, first.size.texels()*faces(target))
	stored := c.writeTexture(t.image(0, run.base).store)
	stored.drawn = true
	gl.BindTexture(target, stored.viewed(t.view(run.base, last), nil).id)
	gl.GenerateMipmap(target)
	c.checkDriver()
}

func (c *context) texParameterf(target, name uint32, value float32) {
	c.boundTexture(target).setParameter(name, float64(value))
}

func (c *context) texParameteri(target, name uint32, value int) {
	c.boundTexture(target).setParameter(name, float64(value))
}

func (t *texture) setParameter(name uint32, value float64) {
	switch whole := round(value, 32); name {
	case gl.TEXTURE_BASE_LEVEL:
		require(whole >= 0, invalidValue)
		t.baseLevel, t.fresh = whole, false
	case gl.TEXTURE_MAX_LEVEL:
		require(whole >= 0, invalidValue)
		t.maxLevel, t.fresh = whole, false
	case gl.TEXTURE_SWIZZLE_R, gl.TEXTURE_SWIZZLE_G, gl.TEXTURE_SWIZZLE_B, gl.TEXTURE_SWIZZLE_A:
		require(enumSwizzle(uint32(whole)) != 0, invalidEnum)
		t.swizzle[name-gl.TEXTURE_SWIZZLE_R] = uint32(whole)
	default:
		t.sampling.set(name, value)
	}
}

func (c *context) getTexParameterfv(target, name uint32) {
	c.result.asFloats(c.boundTexture(target).parameter(name))
}

func (c *context) getTexParameteriv(target, name uint32) {
	c.result.asIntegers(c.boundTexture(target).parameter(name))
}

func (t *texture) parameter(name uint32) value {
	switch name {
	case gl.TEXTURE_BASE_LEVEL:
		return valueOf(t.baseLevel)
	case gl.TEXTURE_MAX_LEVEL:
		return valueOf(t.maxLevel)
	case gl.TEXTURE_SWIZZLE_R, gl.TEXTURE_SWIZZLE_G, gl.TEXTURE_SWIZZLE_B, gl.TEXTURE_SWIZZLE_A:
		return valueOf(t.swizzle[name-gl.TEXTURE_SWIZZLE_R])
	case gl.TEXTURE_IMMUTABLE_FORMAT:
		return truth(t.immutableLevels > 0)
	case gl.TEXTURE_IMMUTABLE_LEVELS:
		return valueOf(t.immutableLevels)
	}
	return t.sampling.get(name)
}
