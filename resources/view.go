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

// View says how to sample a texture. It is valid until the store next changes.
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
func (c *handleTable) ReadyView(h wire.Handle) *View {
	if i := uint(h % wire.MaxHandles / pageSlots); i < uint(len(c.slots)) && h != c.drawSource.handle && c.slots[i] != nil {
		sl := &c.slots[i][h%pageSlots]
		if t, ok := sl.content.(*texture); ok && sl.handle == h && t.view.fresh {
			t.used = c.clock.now
			return &t.view
		}
	}
	return nil
}

// View returns how to sample h.
func (c *textureHandles) View(h wire.Handle) (*View, error) {
	sl, err := c.lookupSource(h, wire.KindTexture)
	if err != nil {
		return nil, err
	}
	return sl.texture().currentView()
}

func (t *texture) currentView() (*View, error) {
	t.store.clock.use(&t.header)
	if !t.view.fresh { // a spilled texture's view is never fresh
		if err := t.store.spiller.makeResident(t, false); err != nil {
			return nil, err
		}
		if err := t.store.refreshView(t); err != nil {
			return nil, err
		}
	}
	return &t.view, nil
}

func (t *texture) dropView() {
	t.store.pool.put(t.view.Table)
	t.view = View{}
}

// tableBytes is the size of the tables that spilling t would free.
func (t *texture) tableBytes() (bytes int64) {
	for viewer := range t.withPatches {
		bytes += residencyOf(viewer.view.Table).device
	}
	return bytes
}

func (s *textureStore) refreshView(t *texture) error {
	shape, root := textureShape(t.desc), t.root()
	v := View{
		fresh: true, Straight: t.desc.Straight, Space: t.desc.Space, Tiled: root.body.tiled, Levels: shape.Levels,
		Size: shape.Size, At: root.body.slot.at, Body: root.body.texture, Table: t.view.Table,
	}
	if !v.Tiled && len(t.patches) == 0 {
		s.pool.put(v.Table)
		v.Table = nil
		t.view = v
		return nil
	}

	levels := levelsOf(shape)
	tiles := tileCount(levels)
	size := image.Pt(min(tiles, tableWidth), (tiles+tableWidth-1)/tableWidth)
	if v.Table == nil {
		var err error
		v.Table, err = s.pool.take(gpu.TextureDesc{Size: size, Levels: 1}, allocation{working: true})
		if err != nil {
			return err
		}
	}
	entries := make([]byte, 4*size.X*size.Y)
	setEntry := func(tile int, grid *gpu.Texture, slot int, patched byte) {
		surface, corner := gridPlace(grid, slot)
		copy(entries[4*tile:], []byte{byte(corner.X / tileSide), byte(corner.Y / tileSide), byte(surface.Layer), patched})
	}
	if v.Tiled {
		for tile := range tiles {
			setEntry(tile, v.Body, tile, 0)
		}
	}
	for _, tile := range slices.Sorted(maps.Keys(t.patches)) {
		v.Sheet = root.sheet()
		setEntry(tile, v.Sheet, t.patches[tile].slot, 0xff)
		if tile < levels[0].count() {
			v.Patched = append(v.Patched, levels[0].extent(tile))
		}
	}
	for _, l := range levels {
		v.First = append(v.First, l.first)
	}
	s.dev.Upload(gpu.Surface{Texture: v.Table}, image.Rectangle{Max: size}, entries, 4*size.X)
	t.view = v
	return nil
}

// sampleable is content that a client's shader can sample.
type sampleable interface {
	// sampled returns a device texture with nothing else in it.
	sampled() (*gpu.Texture, error)
}

// Sampled returns h as a whole device texture, for a shader that is not the canvas's.
func (c *textureHandles) Sampled(h wire.Handle) (*gpu.Texture, error) {
	kind := wire.KindTexture
	if h.Kind() == wire.KindLayers || h.Kind() == wire.KindDepth {
		kind = h.Kind()
	}
	sl, err := c.lookupSource(h, kind)
	if err != nil {
		return nil, err
	}
	return sl.content.(sampleable).sampled()
}

// sampled moves t out of its atlas page, or flattens it, for all of its holders.
func (t *texture) sampled() (*gpu.Texture, error) {
	s := t.store
	if t.root().body.tiled {
		return nil, s.checkSide(t.desc)
	}
	if !t.standsAlone() {
		flat, err := s.flatCopy(t, textureWrite{draws: true, mode: noPause})
		if err != nil {
			return nil, err
		}
		t.takeBody(flat, flat.leaves)
		s.index.release(flat)
	}
	if err := s.spiller.makeResident(t, false); err != nil {
		return nil, err
	}
	return t.body.texture, nil
}

func (s *textureStore) checkSide(desc wire.TextureDesc) error {
	return wire.CheckLimit("the side of a texture in a pass", int64(max(desc.Width, desc.Height)), int64(s.dev.Info().MaxSide))
}
