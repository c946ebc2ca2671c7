package resources

import (
	"image"

	"github.com/gpusrv/gpusrv/dedupe"
	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// layeredTexture is an array texture or a cube. It never changes.
type layeredTexture struct {
	header
	spiller *spiller
	texture *gpu.Texture
}

func (l *layeredTexture) free() { l.spiller.pool.put(l.texture) }

func (l *layeredTexture) residency() residency { return residencyOf(l.texture) }

func (l *layeredTexture) relocate(m move) error {
	_, err := m.texture(&l.texture)
	return err
}

func (l *layeredTexture) sampled() (*gpu.Texture, error) {
	if err := l.spiller.makeResident(l, false); err != nil {
		return nil, err
	}
	return l.texture, nil
}

// CreateLayers gives h an array or a cube of copies of textures.
func (c *Client) CreateLayers(h wire.Handle, layers []wire.Handle, cube bool) error {
	s := c.textures
	return c.create(h, wire.KindLayers, func(sl *slot) error {
		sources, err := c.lookupLayers(layers, cube)
		if err != nil {
			return err
		}
		shape := textureShape(sources[0].desc)
		shape.Layers, shape.Cube = len(sources), cube
		digest, private := Digest{small: shape.Bytes() < MinSharedBytes}, false
		for _, t := range sources {
			defer c.index.markBusy(t).end()
			private = private || t.private
			if key, ok := t.entry.Key(); ok {
				digest.leaves = append(digest.leaves, key)
			}
		}
		digest.key = dedupe.Root(describe('L', len(sources), btoi(cube)), digest.leaves...)
		if len(digest.leaves) < len(sources) {
			digest = Digest{}
		}
		return c.findOrStore(sl, digest, shape.Bytes(), func() (content, error) {
			s.pool.memory.makeRoomAhead(allocation{bytes: shape.Bytes()}, mayPause)
			whole, err := s.pool.take(shape, allocation{})
			if err != nil {
				return nil, err
			}
			made := &layeredTexture{header{kind: kindTexture, private: private, logical: shape.Bytes()}, s.spiller, whole}
			c.index.add(made)
			defer c.index.markBusy(made).end()
			for layer, t := range sources {
				for _, l := range t.levels() {
					s.copyLevel(mayPause, t, l, func(area image.Rectangle) piece {
						return piece{surface: gpu.Surface{Texture: made.texture, Level: l.index, Layer: layer}, part: area}
					})
				}
			}
			return made, nil
		})
	})
}

func (c *Client) lookupLayers(layers []wire.Handle, cube bool) (sources []*texture, _ error) {
	if err := wire.CheckLimit("layers", int64(len(layers)), wire.MaxLayers); err != nil {
		return nil, err
	}
	for i, layer := range layers {
		sl, err := c.lookup(layer, wire.KindTexture)
		if err != nil {
			return nil, err
		}
		sources = append(sources, sl.texture())
		if sources[i].desc != sources[0].desc {
			return nil, wire.Errorf(protocol.CodeInvalid, "layer %d is %+v, but layer 0 is %+v", i, sources[i].desc, sources[0].desc)
		}
	}
	if len(sources) == 0 || cube && (len(sources) != 6 || sources[0].desc.Width != sources[0].desc.Height) {
		return nil, wire.Errorf(protocol.CodeInvalid, "an array needs a layer, and a cube six square ones")
	}
	return sources, c.textures.checkSide(sources[0].desc)
}
