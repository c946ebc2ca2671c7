package resources

import (
	"cmp"
	"image"
	"slices"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Sampled returns h as a whole texture with nothing else in it, for a shader that is not
// the canvas's: a texture, layers or a depth buffer.
func (c *Client) Sampled(h wire.Handle) (*gpu.Texture, error) {
	kind := wire.KindTexture
	if h.Kind() == wire.KindLayers || h.Kind() == wire.KindDepth {
		kind = h.Kind()
	}
	t, err := c.source(h, kind)
	if err != nil {
		return nil, err
	}
	return c.store.sampled(t)
}

// Sampled is Client.Sampled for a pinned texture.
func (p *Pin) Sampled() (*gpu.Texture, error) { return p.store.sampled(p.content) }

func (s *Store) sampled(c *content) (*gpu.Texture, error) {
	if c.own[0] == nil && !c.standsAlone() {
		if err := s.isolate(c); err != nil {
			return nil, err
		}
	}
	if err := s.bring(c, false); err != nil {
		return nil, err
	}
	return cmp.Or(c.own[0], c.body.texture), nil
}

// isolate moves a texture out of its atlas page, or flattens it, for all of its holders.
func (s *Store) isolate(c *content) error {
	if c.root().body.tiled {
		return s.checkSide(c.desc.Bounds().Size())
	}
	flat, err := s.flatCopy(c, change{draws: true, pace: steady})
	if err != nil {
		return err
	}
	if c.base != nil {
		s.leaveFamily(c)
	} else {
		s.freeBody(c)
	}
	s.freeTexture(c.view.Table)
	c.body, flat.body, c.base, c.patches, c.view = flat.body, body{}, nil, nil, View{}
	c.version++
	s.setLeaves(c, flat.leaves)
	s.release(flat)
	return nil
}

func (s *Store) checkSide(size image.Point) error {
	return wire.CheckLimit("the side of a texture in a pass", int64(max(size.X, size.Y)), int64(s.dev.Info().MaxSide))
}

// CreateLayers gives h an array or a cube of copies of textures.
func (c *Client) CreateLayers(h wire.Handle, layers []wire.Handle, cube bool) error {
	s := c.store
	return c.create(h, wire.KindLayers, func(sl *slot) error {
		sources, err := c.lookupLayers(layers, cube)
		if err != nil {
			return err
		}
		shape, digest := textureShape(sources[0].desc), Digest{}
		shape.Layers, shape.Cube = len(sources), cube
		digest.small = shape.Bytes() < MinSharedBytes
		for _, t := range sources {
			defer s.leave(s.occupy(t))
			if key, ok := t.entry.Key(); ok {
				digest.leaves = append(digest.leaves, key)
			}
		}
		digest.key = dedupe.Root(describe('L', len(sources), flag(cube)), digest.leaves...)
		if len(digest.leaves) < len(sources) {
			digest = Digest{}
		}
		return c.findOrStore(sl, digest, shape.Bytes(), func() (*content, error) {
			s.clearWay(claim{bytes: shape.Bytes()}, pausing)
			whole, err := s.newTexture(shape)
			if err != nil {
				return nil, err
			}
			private := slices.ContainsFunc(sources, func(t *content) bool { return t.private })
			made := s.enter(&content{kind: kindTexture, private: private, logical: shape.Bytes(), own: [2]*gpu.Texture{whole}})
			defer s.leave(s.occupy(made))
			for layer, t := range sources {
				for _, l := range levelsOf(textureShape(t.desc)) {
					s.copyLevel(pausing, t, l, func(area image.Rectangle) piece {
						return piece{surface: gpu.Surface{Texture: made.own[0], Level: l.index, Layer: layer}, part: area}
					})
				}
			}
			return made, nil
		})
	})
}

func (c *Client) lookupLayers(layers []wire.Handle, cube bool) ([]*content, error) {
	if err := wire.CheckLimit("layers", int64(len(layers)), wire.MaxLayers); err != nil {
		return nil, err
	}
	var sources []*content
	for i, layer := range layers {
		sl, err := c.lookup(layer, wire.KindTexture)
		if err != nil {
			return nil, err
		}
		sources = append(sources, sl.content)
		if sl.content.desc != sources[0].desc {
			return nil, wire.Errorf(protocol.CodeInvalid, "layer %d is %+v, but layer 0 is %+v", i, sl.content.desc, sources[0].desc)
		}
	}
	if len(sources) == 0 || cube && (len(sources) != 6 || sources[0].desc.Width != sources[0].desc.Height) {
		return nil, wire.Errorf(protocol.CodeInvalid, "an array needs a layer, and a cube six square ones")
	}
	return sources, c.store.checkSide(sources[0].desc.Bounds().Size())
}

// CreateDepth gives h a cleared depth buffer. Its memory is borrowed, since most last one pass.
func (c *Client) CreateDepth(h wire.Handle, size image.Point, samples int) error {
	s := c.store
	return c.create(h, wire.KindDepth, func(sl *slot) error {
		desc := wire.TextureDesc{Width: size.X, Height: size.Y}
		if err := desc.Check(); err != nil {
			return err
		}
		if samples < 0 {
			return wire.Errorf(protocol.CodeInvalid, "a pixel cannot have %d samples", samples)
		}
		if err := s.checkSide(size); err != nil {
			return err
		}
		shape := gpu.TextureDesc{Format: gpu.Depth, Size: size, Levels: 1, Samples: s.dev.Info().Samples(samples)}
		logical := shape.Bytes() * int64(1+flag(shape.Samples > 0))
		return c.findOrStore(sl, Digest{}, logical, func() (*content, error) {
			if err := c.checkAnchored(logical); err != nil {
				return nil, err
			}
			t, err := c.store.returnedOrNew(shape)
			if err != nil {
				return nil, err
			}
			s.dev.ResetDepth(t)
			return s.enter(&content{kind: kindTarget, private: true, desc: desc, logical: logical, own: [2]*gpu.Texture{t}}), nil
		})
	})
}

// Attach adds a depth buffer, and its samples, to what a pass draws into. Those are loaded
// from the target unless the pass has been resumed.
func (c *Client) Attach(a *gpu.Attachments, h wire.Handle, resumed bool) error {
	sl, err := c.lookup(h, wire.KindDepth)
	if err != nil {
		return err
	}
	own := &sl.content.own
	a.Depth = own[0]
	if a.Depth.Size != a.Size {
		return wire.Errorf(protocol.CodeInvalid, "a depth buffer of %v does not fit a target of %v", a.Depth.Size, a.Size)
	}
	if a.Depth.Samples == 0 {
		return nil
	}
	shape := a.Depth.TextureDesc
	shape.Format = a.Color.Texture.Format
	if own[1] == nil || own[1].TextureDesc != shape {
		c.store.takeBack(own[1])
		own[1], err = c.store.returnedOrNew(shape)
		if err != nil {
			return err
		}
		resumed = false
	}
	a.Samples, a.Load = own[1], !resumed
	return nil
}

func (s *Store) freeOwn(c *content) {
	if c.kind == kindTexture {
		s.freeTexture(c.own[0])
		return
	}
	for _, t := range c.own {
		s.takeBack(t)
	}
}
