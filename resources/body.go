package resources

import (
	"image"
	"iter"
	"math"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// body is where a texture's pixels lie: in a texture of their own, in a part of
// an atlas page or, if they are too large for the device, tile by tile in a grid.
type body struct {
	texture *gpu.Texture
	spot    spot // if spot.shelf is set, texture is an atlas page
	small   bool // it belongs in an atlas, and is in one unless it is spilled
	tiled   bool
}

// bodyShape is the texture that holds a whole picture.
func (s *Store) bodyShape(desc wire.TextureDesc) gpu.TextureDesc {
	shape := textureShape(desc)
	if max(desc.Width, desc.Height) > s.dev.Info().MaxSide {
		return gridShape(shape.Format, tileCount(levelsOf(shape)))
	}
	return shape
}

// newBody returns content with undefined pixels and one reference. A texture
// that is drawn into stands alone.
func (s *Store) newBody(like *content, alone bool, p pace) (*content, error) {
	c := &content{kind: like.kind, private: like.private, desc: like.desc}
	shape := s.bodyShape(c.desc)
	var err error
	switch {
	case !alone && !c.private && fitsAtlas(shape):
		err = s.placeInAtlas(c, s.newTexture)
	default:
		s.clearWay(claim{bytes: shape.Bytes()}, p)
		c.body.tiled = shape.Layers > 0
		c.body.texture, err = s.newTexture(shape)
	}
	if err != nil {
		return nil, err
	}
	return s.enter(c), nil
}

func (s *Store) freeBody(c *content) {
	if c.body.spot.shelf != nil {
		s.leaveAtlas(c, c.body.spot)
	} else {
		s.freeTexture(c.body.texture)
	}
	c.body = body{}
}

// standsAlone reports whether c is all of an ordinary texture.
func (c *content) standsAlone() bool {
	return c.base == nil && !c.body.tiled && !c.body.small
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

func gridSlots(grid *gpu.Texture) int {
	if grid == nil {
		return 0
	}
	return grid.Size.X / tileSide * (grid.Size.Y / tileSide) * grid.Layers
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

// piece returns where c keeps a part of one tile.
func (c *content) piece(l level, tile int, part image.Rectangle) piece {
	root := c.root()
	if cell := c.patches[tile]; cell != nil {
		return gridPiece(root.family.sheet, cell.slot, l, tile, part)
	}
	if root.body.tiled {
		return gridPiece(root.body.texture, tile, l, tile, part)
	}
	return piece{gpu.Surface{Texture: root.body.texture, Level: l.index}, part, root.body.spot.at}
}

// sources yields pieces that make up r, later ones over earlier ones.
func (c *content) sources(l level, r image.Rectangle) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		root := c.root()
		if !root.body.tiled && (!yield(root.piece(l, 0, r)) || c.base == nil) {
			return
		}
		for tile, part := range l.tiles(r) {
			if (root.body.tiled || c.patches[tile] != nil) && !yield(c.piece(l, tile, part)) {
				return
			}
		}
	}
}

// sinks yields the pieces to write in order to change b. If c is patches, it
// must own those tiles.
func (c *content) sinks(d damage, b block) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		if c.base == nil && !c.body.tiled {
			yield(c.piece(d.level, 0, b.bounds))
			return
		}
		for _, tile := range b.tiles {
			if !yield(c.piece(d.level, tile, d.parts[tile])) {
				return
			}
		}
	}
}

// copyPiece copies the part that two pieces have in common.
func (s *Store) copyPiece(dst, src piece) {
	part := dst.part.Intersect(src.part)
	s.copyPixels(dst.surface, part.Min.Add(dst.offset), src.surface, part.Add(src.offset))
}

// copyLevel copies a level of c, band by band, to wherever dst then says.
func (s *Store) copyLevel(p pace, c *content, l level, dst func(image.Rectangle) piece) {
	for area := range s.areas(p, l.bounds(), c.desc.Format.Bytes()) {
		for src := range c.sources(l, area) {
			s.copyPiece(dst(area), src)
		}
	}
}
