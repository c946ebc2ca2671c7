package resources

import (
	"image"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// textureHandles is the part of a Client that makes, reads, writes and draws into textures and windows.
type textureHandles struct {
	*handleTable
	textures *textureStore
}

// Picture is a texture's pixels on their way in.
type Picture struct {
	Desc    wire.TextureDesc // checked
	Pix     []byte           // packed, and in memory that no client can change
	Private bool
	Digest  Digest
	File    dedupe.Key // of the file that the picture was decoded from, if any
}

// CreateTexture gives h the picture, by sharing what is stored where it can.
func (c *textureHandles) CreateTexture(h wire.Handle, p *Picture) error {
	return c.create(h, wire.KindTexture, func(sl *slot) error {
		err := c.findOrStore(sl, p.Digest, c.textures.bodyShape(p.Desc).Bytes(), func() (content, error) { return c.storePicture(p) })
		if err == nil && p.File != (dedupe.Key{}) {
			c.index.keys.AddKey(sl.content.head().entry, p.File)
		}
		return err
	})
}

func (c *textureHandles) storePicture(p *Picture) (*texture, error) {
	if t := c.storeAsPatches(p); t != nil {
		return t, nil
	}
	s := c.textures
	t, err := s.newTexture(kindTexture, p.Desc, p.Private, false, mayPause)
	if err != nil {
		return nil, err
	}
	defer c.index.markBusy(t).end()
	w, err := s.newMipScratch(p.Desc, damageTo(p.Desc, p.Desc.Bounds()), false)
	if err != nil {
		c.index.release(t)
		return nil, err
	}
	defer w.close()
	c.countUpload(s.upload(t, w, p.Desc.Bounds(), p.Pix), len(p.Pix) < MinSharedBytes && p.File == (dedupe.Key{}))
	c.index.setLeaves(t, p.Digest.leaves)
	return t, nil
}

// OpenFile gives h the texture that a file was decoded to, if that is still
// stored. Otherwise it returns the zero description, and leaves h free.
func (c *textureHandles) OpenFile(h wire.Handle, file dedupe.Key) (wire.TextureDesc, error) {
	found := c.index.keys.Find(file)
	if found == nil {
		return wire.TextureDesc{}, nil
	}
	c.counters.Hits++
	return found.Value.(*texture).desc, c.create(h, wire.KindTexture, func(sl *slot) error { return c.shareSupplied(sl, found.Value) })
}

// ExpectTexture refuses a texture that would not fit beside the others that are expected, before its
// pixels are made. Otherwise it charges for the texture until done is called, on the device's thread,
// in the operation that creates it. It may pause.
func (c *textureHandles) ExpectTexture(desc wire.TextureDesc) (done func(), err error) {
	bytes, memory := c.textures.bodyShape(desc).Bytes(), c.textures.pool.memory
	if err := c.quota.check(c.quota.incoming + bytes); err != nil {
		return nil, err
	}
	c.quota.incoming += bytes
	done = func() { c.quota.incoming -= bytes }
	if bytes > smallApp { // a smaller one may fit in an atlas, or in the reserve
		c.Unbind()
		memory.makeRoomAhead(allocation{bytes: bytes}, mayPause)
		if err := memory.makeRoom(allocation{bytes: bytes}); err != nil {
			done()
			return nil, err
		}
	}
	return done, nil
}

// CreateTarget gives h a texture of zeros. The description has been checked.
func (c *textureHandles) CreateTarget(h wire.Handle, desc wire.TextureDesc, private bool) error {
	s := c.textures
	return c.create(h, wire.KindTexture, func(sl *slot) error {
		sl.target = true
		return c.findOrStore(sl, Digest{}, s.bodyShape(desc).Bytes(), func() (content, error) {
			t, err := s.newTexture(kindTarget, desc, private, true, mayPause)
			if err != nil {
				return nil, err
			}
			defer c.index.lockOnDevice(t).end()
			for surface, bounds := range surfacesOf(t.body.texture) {
				for area := range c.clock.rectBands(mayPause, bounds, desc.Format.Bytes()) {
					s.dev.Clear(surface, area, [4]float32{})
				}
			}
			t.writer = c.handleTable
			return t, nil
		})
	})
}

// ReadTexture fills pix, which is exactly the size, with a region's pixels.
func (c *textureHandles) ReadTexture(h wire.Handle, region image.Rectangle, pix []byte) error {
	sl, err := c.lookupImage(h, true)
	if err != nil {
		return err
	}
	t := sl.texture()
	if err := t.desc.CheckRegion(region); err != nil {
		return err
	}
	top, texel := t.levels()[0], t.desc.Format.Bytes()
	if want := texels(region) * texel; len(pix) != want {
		return wire.Errorf(protocol.CodeInvalid, "%v of an %v texture is %d bytes, not %d", region, t.desc.Format, want, len(pix))
	}
	defer c.index.markBusy(t).end()
	for area := range c.clock.rectBands(mayPause, region, texel) {
		for p := range t.piecesToRead(top, area) {
			rows, stride := rowsOf(pix, region, p.part, texel)
			c.textures.readPixels(p.surface, p.stored(), rows, stride)
		}
	}
	return nil
}

// rowsOf returns the rows of part, given the packed pixels of region.
func rowsOf(pix []byte, region, part image.Rectangle, texel int) (rows []byte, stride int) {
	corner := part.Min.Sub(region.Min)
	return pix[(corner.Y*region.Dx()+corner.X)*texel:], region.Dx() * texel
}

// Describe returns what a texture is, and whether it is private.
func (c *textureHandles) Describe(h wire.Handle) (wire.TextureDesc, bool, error) {
	sl, err := c.lookup(h, wire.KindTexture)
	if err != nil {
		return wire.TextureDesc{}, false, err
	}
	return sl.texture().desc, sl.texture().private, nil
}

// IsSpilled reports whether a texture is in host memory. A pin, if there is one, is used in place of h.
func (c *textureHandles) IsSpilled(h wire.Handle, pin *Pin) bool {
	return c.spilledTexture(h, pin) != nil
}

// Prefetch restores a spilled texture in bands, ahead of a View. It may pause, and it unbinds.
func (c *textureHandles) Prefetch(h wire.Handle, pin *Pin) {
	if t := c.spilledTexture(h, pin); t != nil {
		c.Unbind()
		c.textures.spiller.prefetch(t)
	}
}

func (c *textureHandles) spilledTexture(h wire.Handle, pin *Pin) (t *texture) {
	switch {
	case c.textures.host.bytes == 0:
	case pin != nil:
		t = pin.texture
	case h != 0:
		if sl, err := c.lookupSource(h, wire.KindTexture); err == nil { // View reports the error
			t = sl.texture()
		}
	}
	if t == nil || !c.textures.spiller.isSpilled(t) {
		return nil
	}
	return t
}
