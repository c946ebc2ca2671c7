package resources

import (
	"image"
	"slices"
	"time"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

const (
	// A driver takes about 100 µs to make a texture and its framebuffer, however small the
	// texture is. So a few small ones are kept as spares.
	maxSpares     = 16
	maxSpareBytes = 128 << 10

	// Layers, clip masks and unfinished frames need a large texture briefly, and again in
	// the next frame. Such a transient texture waits that long for reuse.
	maxTransient = 8
	transientFor = 400 * time.Millisecond

	// A software device clears a new texture in one call, which from this size on delays every
	// client. So a freed texture of this size is kept as a transient one, unless memory is short.
	slowBytes = 16 << 20
)

// texturePool allocates all textures, and keeps some freed ones for reuse until trim. A texture that
// it hands out may have any client's texels, so the caller overwrites all that can be sampled or read.
type texturePool struct {
	memory            *deviceMemory
	spares, transient idleTextures
	scratch           map[scratchKey]*gpu.Texture
	borrowed          int64 // bytes of the transient and scratch textures that operations are using
}

// idleTextures wait for reuse, the oldest first.
type idleTextures []idleTexture

type idleTexture struct {
	*gpu.Texture
	since time.Time
}

// take removes and returns the newest texture that has a description, or returns nil.
func (list *idleTextures) take(desc gpu.TextureDesc) *gpu.Texture {
	for i, idle := range slices.Backward(*list) {
		if idle.TextureDesc == desc {
			*list = slices.Delete(*list, i, i+1)
			return idle.Texture
		}
	}
	return nil
}

func newTexturePool(memory *deviceMemory) *texturePool {
	return &texturePool{memory: memory, scratch: make(map[scratchKey]*gpu.Texture)}
}

// take returns a texture. It sets the kind and the bytes of a.
func (p *texturePool) take(desc gpu.TextureDesc, a allocation) (t *gpu.Texture, err error) {
	a.kind, a.bytes = kindTexture, desc.Bytes()
	t = p.spares.take(desc)
	if t == nil && a.bytes >= slowBytes {
		t = p.transient.take(desc)
	}
	if t != nil {
		return t, nil
	}
	err = p.memory.allocate(a, func() (err error) {
		t, err = p.memory.dev.NewTexture(desc)
		return err
	})
	return t, err
}

// put takes back a texture, which may be nil or in host memory.
func (p *texturePool) put(t *gpu.Texture) {
	switch m := p.memory; {
	case t == nil:
	case t.Bytes() <= maxSpareBytes && !onHost(t):
		p.spares = append(p.spares, idleTexture{Texture: t})
		p.shorten(&p.spares, maxSpares)
	case t.Bytes() >= slowBytes && !onHost(t) && m.dev.Info().Software && m.used <= m.budget/4:
		p.putTransient(t)
	default:
		p.destroy(t)
	}
}

// shorten frees all but the newest textures of a list.
func (p *texturePool) shorten(list *idleTextures, keep int) {
	for len(*list) > keep {
		p.destroy((*list)[0].Texture)
		*list = slices.Delete(*list, 0, 1)
	}
}

func (p *texturePool) destroy(t *gpu.Texture) {
	if onHost(t) {
		p.memory.host.freeTexture(t)
		return
	}
	p.memory.count(kindTexture, -t.Bytes())
	p.memory.dev.FreeTexture(t)
}

func (p *texturePool) takeTransient(desc gpu.TextureDesc, why purpose) (*gpu.Texture, error) {
	if t := p.transient.take(desc); t != nil {
		return t, nil
	}
	return p.take(desc, allocation{purpose: why})
}

func (p *texturePool) putTransient(t *gpu.Texture) {
	if t != nil {
		p.transient = append(p.transient, idleTexture{t, time.Now()})
		p.shorten(&p.transient, maxTransient)
		p.expire()
	}
}

// expire frees the transient textures that have waited too long.
func (p *texturePool) expire() {
	for len(p.transient) > 0 && time.Since(p.transient[0].since) > transientFor {
		p.shorten(&p.transient, len(p.transient)-1)
	}
}

// Borrow returns a working texture for one operation. It may have any client's texels.
func (c *Client) Borrow(desc gpu.TextureDesc) (*gpu.Texture, error) {
	t, err := c.store.pool.takeTransient(desc, forDrawing)
	if err == nil {
		c.store.pool.borrowed += t.Bytes()
	}
	return t, err
}

// Return takes back a texture from Borrow, and ignores nil.
func (c *Client) Return(t *gpu.Texture) {
	if t != nil {
		c.store.pool.borrowed -= t.Bytes()
		c.store.pool.putTransient(t)
	}
}

// scratchKey names a scratch texture. A pass can use two of a format.
type scratchKey struct {
	format gpu.Format
	second bool
}

// scratch is a working texture that one operation has to itself.
type scratch struct {
	gpu.Surface
	key scratchKey
}

// takeScratch returns a texture of at least the given size, or no texture for a size of zero.
func (p *texturePool) takeScratch(key scratchKey, size image.Point) (_ scratch, err error) {
	if size == (image.Point{}) {
		return scratch{}, nil
	}
	t := p.scratch[key]
	delete(p.scratch, key)
	if t == nil || t.Size.X < size.X || t.Size.Y < size.Y {
		if t != nil { // the new texture covers the old size too, unless one is wide and the other tall
			if both := larger(size, t.Size); both.X*both.Y <= max(2*size.X*size.Y, 1<<20) {
				size = both
			}
		}
		p.put(t)
		size = size.Add(image.Pt(tileSide-1, tileSide-1)).Div(tileSide).Mul(tileSide)
		t, err = p.take(gpu.TextureDesc{Format: key.format, Size: size, Levels: 1}, allocation{working: true})
		if err != nil {
			return scratch{}, err
		}
	}
	p.borrowed += t.Bytes()
	return scratch{gpu.Surface{Texture: t}, key}, nil
}

func (p *texturePool) putScratch(all ...scratch) {
	for _, s := range all {
		if s.Texture != nil {
			p.borrowed -= s.Texture.Bytes()
			p.put(p.scratch[s.key])
			p.scratch[s.key] = s.Texture
		}
	}
}

// trim frees every texture that is not in use.
func (p *texturePool) trim() {
	for _, t := range p.scratch {
		p.put(t)
	}
	clear(p.scratch)
	p.shorten(&p.transient, 0)
	p.shorten(&p.spares, 0)
}

// workingBytes is the size of the textures that hold no content.
func (p *texturePool) workingBytes() int64 {
	bytes := p.borrowed
	for _, t := range p.scratch {
		bytes += t.Bytes()
	}
	for _, t := range slices.Concat(p.spares, p.transient) {
		bytes += t.Bytes()
	}
	return bytes
}

func larger(a, b image.Point) image.Point { return image.Pt(max(a.X, b.X), max(a.Y, b.Y)) }
