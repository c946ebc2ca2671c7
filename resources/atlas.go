package resources

import (
	"image"
	"slices"

	"github.com/gpusrv/gpusrv/internal/driver"
)

// Small textures share pages, so that draws of different ones can merge. They
// lie edge to edge: the canvas clamps each sample to its source rectangle.
const (
	maxAtlasSide  = 128
	firstPageSide = 256 // pages double from here, so that a few icons cost little
	maxPageSide   = 1024
	shelfStep     = 4 // shelves' heights are multiples of this
)

// atlas is the pages of one format.
type atlas struct {
	pages []*page
	open  map[int][]*shelf // by height: the shelves that may have room
}

type page struct {
	texture *driver.Texture
	rows    gaps
	shelves int
}

// shelf is a strip across a page, for textures of about its height.
type shelf struct {
	page      *page
	y, height int
	columns   gaps
	tenants   int
	open      bool
}

// spot is a texture's place on a shelf.
type spot struct {
	shelf *shelf
	at    image.Point
	width int
}

func fitsAtlas(shape driver.TextureDesc) bool {
	return (shape.Format == driver.RGBA8 || shape.Format == driver.R8) &&
		shape.Levels == 1 && max(shape.Size.X, shape.Size.Y) <= maxAtlasSide
}

func (s *Store) placeInAtlas(shape driver.TextureDesc) (spot, error) {
	a := s.atlases[shape.Format]
	if a == nil {
		a = &atlas{open: make(map[int][]*shelf)}
		s.atlases[shape.Format] = a
	}
	height := (shape.Size.Y + shelfStep - 1) / shelfStep * shelfStep
	for {
		if at, ok := a.place(shape.Size.X, height); ok {
			return at, nil
		}
		side := min(firstPageSide<<min(len(a.pages), 2), maxPageSide)
		t, err := s.newTexture(driver.TextureDesc{Format: shape.Format, Size: image.Pt(side, side), Levels: 1})
		if err != nil {
			// Evicting the cache for a page may have made room on the old ones.
			if at, ok := a.place(shape.Size.X, height); ok {
				return at, nil
			}
			return spot{}, err
		}
		a.addPage(t)
	}
}

// addPage also closes the low shelves, which take long to fill. Textures that are
// made together are mostly drawn together, and each change of page is a draw call.
func (a *atlas) addPage(t *driver.Texture) {
	const low = 48
	a.pages = append(a.pages, &page{texture: t, rows: gaps{{0, t.Size.Y}}})
	for height, open := range a.open {
		if height <= low {
			for _, sh := range open {
				sh.open = false
			}
			delete(a.open, height)
		}
	}
}

func (a *atlas) place(width, height int) (spot, bool) {
	for len(a.open[height]) > 0 || a.addShelf(height) {
		open := a.open[height]
		sh := open[len(open)-1]
		if x, ok := sh.columns.take(width); ok {
			sh.tenants++
			return spot{sh, image.Pt(x, sh.y), width}, true
		}
		sh.open, a.open[height] = false, open[:len(open)-1]
	}
	return spot{}, false
}

func (a *atlas) addShelf(height int) bool {
	for _, p := range slices.Backward(a.pages) {
		if y, ok := p.rows.take(height); ok {
			p.shelves++
			a.reopen(&shelf{page: p, y: y, height: height, columns: gaps{{0, p.texture.Size.X}}})
			return true
		}
	}
	return false
}

func (a *atlas) reopen(sh *shelf) {
	if !sh.open {
		sh.open, a.open[sh.height] = true, append(a.open[sh.height], sh)
	}
}

func (s *Store) leaveAtlas(at spot) {
	sh, p := at.shelf, at.shelf.page
	a := s.atlases[p.texture.Format]
	sh.columns.give(at.at.X, at.width)
	if sh.tenants--; sh.tenants > 0 {
		a.reopen(sh)
		return
	}
	a.open[sh.height] = slices.DeleteFunc(a.open[sh.height], func(o *shelf) bool { return o == sh })
	p.rows.give(sh.y, sh.height)
	// A first page stays as a spare, for the next short-lived client.
	if p.shelves--; p.shelves == 0 && p.texture.Size.X > firstPageSide {
		a.pages = slices.DeleteFunc(a.pages, func(o *page) bool { return o == p })
		s.freeTexture(p.texture)
	}
}

func (s *Store) freeSparePages() {
	for _, a := range s.atlases {
		a.pages = slices.DeleteFunc(a.pages, func(p *page) bool {
			if p.shelves == 0 {
				s.freeTexture(p.texture)
			}
			return p.shelves == 0
		})
	}
}

// gaps is the free runs along a line, in order and never touching.
type gaps []gap

type gap struct{ from, to int }

// take returns the start of the first run of n.
func (g *gaps) take(n int) (int, bool) {
	i := slices.IndexFunc(*g, func(r gap) bool { return r.to-r.from >= n })
	if i < 0 {
		return 0, false
	}
	r := &(*g)[i]
	from := r.from
	if r.from += n; r.from == r.to {
		*g = slices.Delete(*g, i, i+1)
	}
	return from, true
}

func (g *gaps) give(from, n int) {
	joined := gap{from, from + n}
	first, _ := slices.BinarySearchFunc(*g, from, func(r gap, from int) int { return r.to - from })
	last := first
	for ; last < len(*g) && (*g)[last].from <= joined.to; last++ {
		joined = gap{min(joined.from, (*g)[last].from), max(joined.to, (*g)[last].to)}
	}
	*g = slices.Replace(*g, first, last, joined)
}
