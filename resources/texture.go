package resources

import (
	"image"
	"iter"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Picture is a texture's pixels on their way in.
type Picture struct {
	Desc    wire.TextureDesc // checked
	Pix     []byte           // packed, and in memory that no client can change
	Private bool
	Digest  Digest
	File    dedupe.Key // of the file that it was decoded from, if any
}

// CreateTexture gives h the picture, by sharing what is stored where it can.
func (c *Client) CreateTexture(h wire.Handle, p *Picture) error {
	s := c.store
	return c.create(h, wire.KindTexture, func(sl *slot) error {
		err := c.findOrStore(sl, p.Digest, s.bodyShape(p.Desc).Bytes(), func() (*content, error) { return c.storePicture(p) })
		if err == nil && p.File != (dedupe.Key{}) {
			s.index.Name(sl.content.entry, p.File)
		}
		return err
	})
}

// findOrStore points sl at the content that has the digest, or at new content. Nobody can
// find that until it is whole, so another client may have come first by then.
func (c *Client) findOrStore(sl *slot, d Digest, logical int64, store func() (*content, error)) error {
	s := c.store
	if found := c.hit(d); found != nil {
		return c.shareWhole(sl, found)
	}
	if err := c.checkQuota(logical); err != nil {
		return err
	}
	made, err := store()
	if err != nil {
		return err
	}
	c.hold(sl, made)
	if d.leaves == nil {
		return nil
	}
	if found := c.hit(d); found != nil {
		s.index.Retain(found.entry)
		c.hold(sl, found)
	} else {
		s.counters.Misses++
		made.confined = d.small
		c.publish(made, d.key)
	}
	c.sample(sl.content)
	return nil
}

// hit returns the content that has a digest, if c may share it, and counts that.
func (c *Client) hit(d Digest) *content {
	if d.leaves == nil {
		return nil
	}
	found := c.find(d.key, d.small)
	c.store.counters.Hits += int64(flag(found != nil))
	return found
}

// shareWhole is share for content all of which c has just supplied.
func (c *Client) shareWhole(sl *slot, to *content) error {
	err := c.share(sl, to)
	if err == nil {
		c.sample(to)
	}
	return err
}

func (c *Client) storePicture(p *Picture) (*content, error) {
	if t := c.storeAsPatches(p); t != nil {
		return t, nil
	}
	s := c.store
	t, err := s.newBody(&content{kind: kindTexture, private: p.Private, desc: p.Desc}, false, pausing)
	if err != nil {
		return nil, err
	}
	defer s.leave(s.occupy(t))
	w, err := s.openWorkshop(p.Desc, t.damageTo(p.Desc.Bounds()), false)
	if err != nil {
		s.release(t)
		return nil, err
	}
	defer s.closeWorkshop(w)
	c.countUpload(s.upload(t, w, p.Desc.Bounds(), p.Pix), len(p.Pix) < MinSharedBytes && p.File == (dedupe.Key{}))
	s.setLeaves(t, p.Digest.leaves)
	return t, nil
}

// OpenFile gives h the texture that a file was decoded to, if that is still
// stored. Otherwise it returns the zero description, and leaves h free.
func (c *Client) OpenFile(h wire.Handle, file dedupe.Key) (wire.TextureDesc, error) {
	found := c.store.index.Find(file)
	if found == nil {
		return wire.TextureDesc{}, nil
	}
	c.store.counters.Hits++
	return found.Value.desc, c.create(h, wire.KindTexture, func(sl *slot) error { return c.shareWhole(sl, found.Value) })
}

// Abandon frees h if its creation failed.
func (c *Client) Abandon(h wire.Handle) {
	if sl, err := c.slot(h); err == nil && sl.poison != nil {
		c.vacate(sl)
	}
}

// CreateTarget gives h a texture of zeros. The description has been checked.
func (c *Client) CreateTarget(h wire.Handle, desc wire.TextureDesc, private bool) error {
	s := c.store
	return c.create(h, wire.KindTexture, func(sl *slot) error {
		sl.target = true
		return c.findOrStore(sl, Digest{}, s.bodyShape(desc).Bytes(), func() (*content, error) {
			t, err := s.newBody(&content{kind: kindTarget, private: private, desc: desc}, true, pausing)
			if err != nil {
				return nil, err
			}
			s.zero(t)
			t.writer = c
			return t, nil
		})
	})
}

func (s *Store) zero(c *content) {
	defer s.unfix(s.fix(c))
	t := c.body.texture
	for surface, bounds := range surfacesOf(t) {
		for area := range s.areas(pausing, bounds, t.Format.Bytes()) {
			s.dev.Clear(surface, area, [4]float32{})
		}
	}
}

// surfacesOf yields each level of each layer, with its bounds.
func surfacesOf(t *gpu.Texture) iter.Seq2[gpu.Surface, image.Rectangle] {
	return func(yield func(gpu.Surface, image.Rectangle) bool) {
		for level := range t.Levels {
			for layer := range max(t.Layers, 1) {
				if !yield(gpu.Surface{Texture: t, Level: level, Layer: layer}, image.Rectangle{Max: t.LevelSize(level)}) {
					return
				}
			}
		}
	}
}

// ReadTexture fills pix, which is exactly the size, with a region's pixels.
func (c *Client) ReadTexture(h wire.Handle, region image.Rectangle, pix []byte) error {
	sl, err := c.lookupImage(h, true)
	if err != nil {
		return err
	}
	desc := sl.content.desc
	if err := desc.CheckRegion(region); err != nil {
		return err
	}
	if want := region.Dx() * region.Dy() * desc.Format.Bytes(); len(pix) != want {
		return wire.Errorf(protocol.CodeInvalid, "%v of an %v texture is %d bytes, not %d", region, desc.Format, want, len(pix))
	}
	s, t, top := c.store, sl.content, levelsOf(textureShape(desc))[0]
	defer s.leave(s.occupy(t))
	for area := range s.areas(pausing, region, desc.Format.Bytes()) {
		for p := range t.sources(top, area) {
			rows, stride := within(pix, region, p.part, desc.Format.Bytes())
			s.readPixels(p.surface, p.stored(), rows, stride)
		}
	}
	return nil
}

// within returns the rows of part, given the packed pixels of region.
func within(pix []byte, region, part image.Rectangle, texel int) (rows []byte, stride int) {
	corner := part.Min.Sub(region.Min)
	return pix[(corner.Y*region.Dx()+corner.X)*texel:], region.Dx() * texel
}

// damageTo returns the damage, level by level, of writing r.
func (c *content) damageTo(r image.Rectangle) []damage {
	levels := levelsOf(textureShape(c.desc))
	top := newDamage(levels[0])
	top.add(r)
	return spread(top, levels)
}

// upload writes the damaged tiles of c, which is busy, from the packed pixels of region,
// and returns their bytes.
func (s *Store) upload(c *content, w workshop, region image.Rectangle, pix []byte) (bytes int) {
	top, texel := w.plan[0], c.desc.Format.Bytes()
	write := func(p piece) {
		rows, stride := within(pix, region, p.part, texel)
		s.writePixels(p.surface, p.stored(), rows, stride)
		bytes += texels(p.part) * texel
	}
	if c.base == nil && !c.body.tiled {
		for area := range s.areas(pausing, region, texel) {
			write(c.piece(top.level, 0, area))
		}
	} else {
		for tile, part := range top.parts {
			write(c.piece(top.level, tile, part))
			s.moved(pausing, texels(part)*texel)
		}
	}
	s.refreshMipmaps(c, w)
	return bytes
}

// Describe returns what a texture is, and whether it is private.
func (c *Client) Describe(h wire.Handle) (wire.TextureDesc, bool, error) {
	sl, err := c.lookup(h, wire.KindTexture)
	if err != nil {
		return wire.TextureDesc{}, false, err
	}
	return sl.content.desc, sl.content.private, nil
}
