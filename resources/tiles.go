package resources

import (
	"image"
	"iter"
	"maps"
	"slices"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Tiles overlap: each repeats the first row and column of the next. So the four
// texels of any bilinear sample lie in one tile, wherever that tile is kept, and
// filtering shows no seam. The canvas's shader has the same two numbers.
const (
	tileSide  = 64
	tilePitch = tileSide - 1
)

// level is the tiling of one mip level. Tiles are numbered row by row, and on
// through the levels.
type level struct {
	index         int
	size          image.Point
	columns, rows int
	first         int // the number of its first tile
}

func levelsOf(shape gpu.TextureDesc) []level {
	across := func(texels int) int { return max((texels-1+tilePitch-1)/tilePitch, 1) }
	levels := make([]level, shape.Levels)
	first := 0
	for i := range levels {
		size := shape.LevelSize(i)
		levels[i] = level{i, size, across(size.X), across(size.Y), first}
		first += levels[i].count()
	}
	return levels
}

func tileCount(levels []level) int {
	last := levels[len(levels)-1]
	return last.first + last.count()
}

// levelOf returns the level that has the tile.
func levelOf(levels []level, tile int) level {
	return levels[slices.IndexFunc(levels, func(l level) bool { return tile < l.first+l.count() })]
}

func texels(r image.Rectangle) int { return r.Dx() * r.Dy() }

func (l level) count() int { return l.columns * l.rows }

func (l level) bounds() image.Rectangle { return image.Rectangle{Max: l.size} }

// extent is the texels that a tile holds.
func (l level) extent(tile int) image.Rectangle {
	x, y := (tile-l.first)%l.columns*tilePitch, (tile-l.first)/l.columns*tilePitch
	return image.Rect(x, y, min(x+tileSide, l.size.X), min(y+tileSide, l.size.Y))
}

// tiles yields each tile that holds a part of r, with that part.
func (l level) tiles(r image.Rectangle) iter.Seq2[int, image.Rectangle] {
	return func(yield func(int, image.Rectangle) bool) {
		r = r.Intersect(l.bounds())
		if r.Empty() {
			return
		}
		for y := max(r.Min.Y-1, 0) / tilePitch; y <= min((r.Max.Y-1)/tilePitch, l.rows-1); y++ {
			for x := max(r.Min.X-1, 0) / tilePitch; x <= min((r.Max.X-1)/tilePitch, l.columns-1); x++ {
				tile := l.first + y*l.columns + x
				if !yield(tile, r.Intersect(l.extent(tile))) {
					return
				}
			}
		}
	}
}

// damage is the part of each tile of one level that is about to change.
type damage struct {
	level
	parts map[int]image.Rectangle
}

func newDamage(l level) damage { return damage{l, make(map[int]image.Rectangle)} }

func (d damage) add(r image.Rectangle) {
	for tile, part := range d.tiles(r) {
		d.parts[tile] = d.parts[tile].Union(part)
	}
}

// union is the least rectangle that has all of the damage.
func (d damage) union() (r image.Rectangle) {
	for _, part := range d.parts {
		r = r.Union(part)
	}
	return r
}

// withMipmaps returns d, the damage to the first level, and the damage that it causes in each smaller level.
func (d damage) withMipmaps(levels []level) []damage {
	all := []damage{d}
	for _, l := range levels[1:] {
		above, next := all[len(all)-1], newDamage(l)
		for _, part := range above.parts {
			next.add(reduced(part, above.size))
		}
		all = append(all, next)
	}
	return all
}

// damageTo returns the damage, level by level, of writing r.
func damageTo(desc wire.TextureDesc, r image.Rectangle) []damage {
	levels := levelsOf(textureShape(desc))
	top := newDamage(levels[0])
	top.add(r)
	return top.withMipmaps(levels)
}

// damagedTiles yields each tile of a plan, with its level.
func damagedTiles(plan []damage) iter.Seq2[level, int] {
	return func(yield func(level, int) bool) {
		for _, d := range plan {
			for tile := range d.parts {
				if !yield(d.level, tile) {
					return
				}
			}
		}
	}
}

// tileGroup is some neighbouring damaged tiles, which one pass can draw.
type tileGroup struct {
	tiles  []int
	bounds image.Rectangle
}

// groups divides the damage into areas of at most 512 texels square.
func (d damage) groups() []tileGroup {
	const span = 8 // tiles
	var groups []tileGroup
	at := make(map[image.Point]int)
	for _, tile := range slices.Sorted(maps.Keys(d.parts)) {
		key := d.extent(tile).Min.Div(span * tilePitch)
		i, ok := at[key]
		if !ok {
			i, at[key], groups = len(groups), len(groups), append(groups, tileGroup{})
		}
		groups[i] = tileGroup{append(groups[i].tiles, tile), groups[i].bounds.Union(d.parts[tile])}
	}
	return groups
}
