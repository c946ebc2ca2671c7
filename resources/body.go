package resources

import (
	"image"
	"iter"
	"math"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// body is where a texture's pixels lie: in a device texture of their own, in a part of
// an atlas page or, if they are too large for the device, tile by tile in a grid.
type body struct {
	texture *gpu.Texture
	slot    atlasSlot // if slot.shelf is set, texture is an atlas page
	small   bool      // the pixels belong in an atlas, and are in one unless they are spilled
	tiled   bool
}

func (t *texture) inAtlas() bool { return t.body.slot.shelf != nil }

// standsAlone reports whether t is all of an ordinary device texture.
func (t *texture) standsAlone() bool { return t.base == nil && !t.body.tiled && !t.body.small }

// bodyShape is the device texture that holds a whole picture.
func (s *textureStore) bodyShape(desc wire.TextureDesc) gpu.TextureDesc {
	shape := textureShape(desc)
	if max(desc.Width, desc.Height) > s.dev.Info().MaxSide {
		return gridShape(shape.Format, tileCount(levelsOf(shape)))
	}
	return shape
}

// blank returns the record of a texture that has no pixels, and is not in the index yet.
func (s *textureStore) blank(kind Kind, desc wire.TextureDesc, private bool) texture {
	return texture{header: header{kind: kind, private: private, logical: s.bodyShape(desc).Bytes()}, store: s, desc: desc}
}

// newTexture returns a reference to a texture with undefined pixels. One that will be drawn into must be alone.
func (s *textureStore) newTexture(kind Kind, desc wire.TextureDesc, private, alone bool, mode pauseMode) (_ *texture, err error) {
	t := new(s.blank(kind, desc, private))
	if shape := s.bodyShape(desc); !alone && !private && fitsAtlas(shape) {
		err = s.atlases.of(desc).place(t, allocation{})
	} else {
		s.pool.memory.makeRoomAhead(allocation{bytes: shape.Bytes()}, mode)
		t.body.tiled = shape.Layers > 0
		t.body.texture, err = s.pool.take(shape, allocation{})
	}
	if err != nil {
		return nil, err
	}
	s.index.add(t)
	return t, nil
}

func (t *texture) freeBody() {
	if t.inAtlas() {
		t.store.atlases.of(t.desc).remove(t)
	} else {
		t.store.pool.put(t.body.texture)
	}
	t.body = body{}
}

// gridShape is an array texture with room for n tiles, and few more.
func gridShape(format gpu.Format, n int) gpu.TextureDesc {
	const most = 128 // tiles along a side: half of GL 4.3's least maximum
	layers := (n + most*most - 1) / (most * most)
	each := (n + layers - 1) / layers
	columns := int(math.Ceil(math.Sqrt(float64(each))))
	size := image.Pt(columns, (each+columns-1)/columns)
	return gpu.TextureDesc{Format: format, Size: size.Mul(tileSide), Levels: 1, Layers: layers}
}

// gridPlace returns the layer and corner of a slot.
func gridPlace(grid *gpu.Texture, slot int) (gpu.Surface, image.Point) {
	columns, rows := grid.Size.X/tileSide, grid.Size.Y/tileSide
	return gpu.Surface{Texture: grid, Layer: slot / (columns * rows)}, image.Pt(slot%columns, slot/columns%rows).Mul(tileSide)
}

// piece says that a part of a texture lies on a surface, moved by an offset.
type piece struct {
	surface gpu.Surface
	part    image.Rectangle
	offset  image.Point
}

// stored is the piece's rectangle on its surface.
func (p piece) stored() image.Rectangle { return p.part.Add(p.offset) }

func gridPiece(grid *gpu.Texture, slot int, l level, tile int, part image.Rectangle) piece {
	surface, corner := gridPlace(grid, slot)
	return piece{surface, part, corner.Sub(l.extent(tile).Min)}
}

// piece returns where t keeps a part of one tile.
func (t *texture) piece(l level, tile int, part image.Rectangle) piece {
	root := t.root()
	if cell := t.patches[tile]; cell != nil {
		return gridPiece(root.patchSet.sheet, cell.slot, l, tile, part)
	}
	if root.body.tiled {
		return gridPiece(root.body.texture, tile, l, tile, part)
	}
	return piece{gpu.Surface{Texture: root.body.texture, Level: l.index}, part, root.body.slot.at}
}

func (t *texture) wholeTile(l level, tile int) piece { return t.piece(l, tile, l.extent(tile)) }

// piecesToRead yields pieces that make up r, later ones over earlier ones.
func (t *texture) piecesToRead(l level, r image.Rectangle) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		root := t.root()
		if !root.body.tiled && (!yield(root.piece(l, 0, r)) || t.base == nil) {
			return
		}
		for tile, part := range l.tiles(r) {
			if (root.body.tiled || t.patches[tile] != nil) && !yield(t.piece(l, tile, part)) {
				return
			}
		}
	}
}

// piecesToWrite yields the pieces that a change to g must write. If t is patches, it must own those tiles.
func (t *texture) piecesToWrite(d damage, g tileGroup) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		if t.base == nil && !t.body.tiled {
			yield(t.piece(d.level, 0, g.bounds))
			return
		}
		for _, tile := range g.tiles {
			if !yield(t.piece(d.level, tile, d.parts[tile])) {
				return
			}
		}
	}
}

// copyPiece copies the part that two pieces have in common.
func (c copier) copyPiece(dst, src piece) {
	part := dst.part.Intersect(src.part)
	c.copyPixels(dst.surface, part.Min.Add(dst.offset), src.surface, part.Add(src.offset))
}

// copyBody copies a picture that has one level and is not tiled.
func (c copier) copyBody(dst, src body, desc wire.TextureDesc) {
	c.copyPixels(gpu.Surface{Texture: dst.texture}, dst.slot.at, gpu.Surface{Texture: src.texture}, desc.Bounds().Add(src.slot.at))
}

// copyLevel copies a level of t, band by band, to the piece that dst returns for each band.
func (s *textureStore) copyLevel(mode pauseMode, t *texture, l level, dst func(image.Rectangle) piece) {
	for area := range s.clock.rectBands(mode, l.bounds(), t.desc.Format.Bytes()) {
		for src := range t.piecesToRead(l, area) {
			s.copyPiece(dst(area), src)
		}
	}
}
