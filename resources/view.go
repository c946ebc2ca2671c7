package resources

import (
	"image"
	"maps"
	"slices"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// tableWidth is the number of entries in a row of a View's Table.
const tableWidth = 256

// View says how to sample a texture. It is good until the store next changes.
type View struct {
	fresh    bool
	Straight bool
	Space    protocol.Space
	Mask     bool         // its one channel is coverage
	Tiled    bool         // Body is a grid of tiles
	Levels   int          // of mipmaps
	Size     image.Point  // of the picture
	At       image.Point  // the picture's corner in Body, if that is not tiled
	Body     *gpu.Texture // the pixels, but for those that Table sends elsewhere

	// Table is set if the texture is tiled or patched. It has an RGBA8 entry for
	// each tile, 256 to a row: column, row and layer in a grid, and 1 if the grid
	// is Sheet.
	Table   *gpu.Texture
	Sheet   *gpu.Texture
	First   []int             // for each level, the number of its first tile
	Patched []image.Rectangle // the extents of the patched tiles of level 0
}

// ReadyView is View for the usual case, small enough to be inlined in a loop over
// quads. It returns nil if View is needed.
func (c *Client) ReadyView(h wire.Handle) *View {
	if i := uint(h % wire.MaxHandles / pageSlots); i < uint(len(c.slots)) && h != c.before.handle && c.slots[i] != nil {
		if sl := &c.slots[i][h%pageSlots]; sl.handle == h && sl.content != nil && sl.content.view.fresh {
			sl.content.used = c.store.clock
			return &sl.content.view
		}
	}
	return nil
}

// View returns how to sample h.
func (c *Client) View(h wire.Handle) (*View, error) {
	t, err := c.source(h, wire.KindTexture)
	if err != nil {
		return nil, err
	}
	return c.store.view(t)
}

func (s *Store) view(t *content) (*View, error) {
	s.use(t)
	if !t.view.fresh { // which it never is while it is spilled
		if err := s.bring(t, false); err != nil {
			return nil, err
		}
		if err := s.refreshView(t); err != nil {
			return nil, err
		}
	}
	return &t.view, nil
}

func (s *Store) refreshView(c *content) error {
	shape, root := textureShape(c.desc), c.root()
	v := View{
		fresh: true, Straight: c.desc.Straight, Space: c.desc.Space, Tiled: root.body.tiled, Levels: shape.Levels,
		Size: shape.Size, At: root.body.spot.at, Body: root.body.texture, Table: c.view.Table,
	}
	if !v.Tiled && len(c.patches) == 0 {
		s.freeTexture(v.Table)
		v.Table = nil
		c.view = v
		return nil
	}

	levels := levelsOf(shape)
	tiles := tileCount(levels)
	size := image.Pt(min(tiles, tableWidth), (tiles+tableWidth-1)/tableWidth)
	if v.Table == nil {
		var err error
		v.Table, err = s.newWorkingTexture(gpu.TextureDesc{Size: size, Levels: 1})
		if err != nil {
			return err
		}
	}
	entries := make([]byte, 4*size.X*size.Y)
	enter := func(tile int, grid *gpu.Texture, slot int, patched byte) {
		surface, corner := gridPlace(grid, slot)
		copy(entries[4*tile:], []byte{byte(corner.X / tileSide), byte(corner.Y / tileSide), byte(surface.Layer), patched})
	}
	if v.Tiled {
		for tile := range tiles {
			enter(tile, v.Body, tile, 0)
		}
	}
	for _, tile := range slices.Sorted(maps.Keys(c.patches)) {
		v.Sheet = root.family.sheet
		enter(tile, v.Sheet, c.patches[tile].slot, 0xff)
		if tile < levels[0].count() {
			v.Patched = append(v.Patched, levels[0].extent(tile))
		}
	}
	for _, l := range levels {
		v.First = append(v.First, l.first)
	}
	s.dev.Upload(gpu.Surface{Texture: v.Table}, image.Rectangle{Max: size}, entries, 4*size.X)
	c.view = v
	return nil
}
