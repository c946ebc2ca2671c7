package resources

import (
	"image"
	"maps"
	"slices"

	"github.com/gpusrv/gpusrv/internal/gpu"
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
	pages                  []*page
	tenants                map[*content]struct{}
	used, area             int              // texels that tenants take on their shelves, and in all pages
	packedUsed, packedArea int              // as they were after the last compact
	open                   map[int][]*shelf // by height: the shelves that may have room
}

func newAtlas() *atlas {
	return &atlas{tenants: make(map[*content]struct{}), open: make(map[int][]*shelf)}
}

type page struct {
	texture *gpu.Texture
	rows    gaps
	shelves int
	closing bool // its tenants are moving out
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

func fitsAtlas(shape gpu.TextureDesc) bool {
	return (shape.Format == gpu.RGBA8 || shape.Format == gpu.R8) &&
		shape.Levels == 1 && max(shape.Size.X, shape.Size.Y) <= maxAtlasSide
}

// placeInAtlas gives c a spot, on a page from newPage if there is none.
func (s *Store) placeInAtlas(c *content, newPage func(gpu.TextureDesc) (*gpu.Texture, error)) error {
	format := textureShape(c.desc).Format
	a, height := s.atlases[format], (c.desc.Height+shelfStep-1)/shelfStep*shelfStep
	at, ok := a.place(c.desc.Width, height)
	if !ok {
		side := min(firstPageSide<<min(len(a.pages), 2), maxPageSide)
		t, err := newPage(gpu.TextureDesc{Format: format, Size: image.Pt(side, side), Levels: 1})
		if err == nil {
			a.addPage(t)
		}
		// Without a page, evicting the cache for one may have made room on the others.
		at, ok = a.place(c.desc.Width, height)
		if !ok {
			return err
		}
	}
	c.body, c.view.fresh = body{texture: at.shelf.page.texture, spot: at, small: true}, false
	a.tenants[c], a.used = struct{}{}, a.used+at.width*height
	return nil
}

// compact moves every tenant to new pages once two thirds of the old ones are
// empty, so that a few icons cannot pin many pages.
func (s *Store) compact(a *atlas) {
	const worthIt = 2 * maxPageSide * maxPageSide
	if a.area <= worthIt || 3*a.used > a.area {
		return
	}
	if a.area <= a.packedArea && 2*a.used > a.packedUsed { // a few tenants of many heights pack no better
		return
	}
	defer func() { a.packedUsed, a.packedArea = a.used, a.area }()
	for _, p := range a.pages {
		p.closing = true
	}
	clear(a.open)
	s.freeEmptyPages(a)
	a.pages = nil // each is freed as its last tenant leaves
	for _, c := range slices.Collect(maps.Keys(a.tenants)) {
		bounds, old := c.desc.Bounds(), c.body
		if s.placeInAtlas(c, s.newWorkingTexture) != nil {
			return // the device is out of memory; the rest stay where they are
		}
		s.dev.Copy(gpu.Surface{Texture: c.body.texture}, c.body.spot.at, gpu.Surface{Texture: old.texture}, bounds.Add(old.spot.at))
		s.leaveAtlas(nil, old.spot)
	}
}

// addPage also closes the low shelves, which take long to fill. Textures that are
// made together are mostly drawn together, and each change of page is a draw call.
func (a *atlas) addPage(t *gpu.Texture) {
	const low = 48
	a.pages, a.area = append(a.pages, &page{texture: t, rows: gaps{{0, t.Size.Y}}}), a.area+t.Size.X*t.Size.Y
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
	if !sh.open && !sh.page.closing {
		sh.open, a.open[sh.height] = true, append(a.open[sh.height], sh)
	}
}

// leaveAtlas frees a spot, and forgets its tenant unless that is nil.
func (s *Store) leaveAtlas(tenant *content, at spot) {
	sh, p := at.shelf, at.shelf.page
	a := s.atlases[p.texture.Format]
	delete(a.tenants, tenant)
	a.used -= at.width * sh.height
	sh.columns.give(at.at.X, at.width)
	sh.tenants--
	if sh.tenants > 0 {
		a.reopen(sh)
		return
	}
	a.open[sh.height] = slices.DeleteFunc(a.open[sh.height], func(o *shelf) bool { return o == sh })
	p.rows.give(sh.y, sh.height)
	// A first page stays as a spare, for the next short-lived client.
	p.shelves--
	if p.shelves == 0 && (p.closing || p.texture.Size.X > firstPageSide) {
		s.freePage(a, p)
	}
}

func (s *Store) freePage(a *atlas, p *page) {
	a.pages, a.area = slices.DeleteFunc(a.pages, func(o *page) bool { return o == p }), a.area-p.texture.Size.X*p.texture.Size.Y
	s.freeTexture(p.texture)
}

func (s *Store) freeEmptyPages(a *atlas) {
	for _, p := range slices.Clone(a.pages) {
		if p.shelves == 0 {
			s.freePage(a, p)
		}
	}
}

func (s *Store) pageBytes() (bytes int64) {
	for format, a := range s.atlases {
		bytes += int64(a.area * gpu.Format(format).Bytes())
	}
	return bytes
}

func (s *Store) freeSparePages() {
	for _, a := range s.atlases {
		s.freeEmptyPages(a)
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
	r.from += n
	if r.from == r.to {
		*g = slices.Delete(*g, i, i+1)
	}
	return from, true
}

// give returns the run that has become free, with its neighbours.
func (g *gaps) give(from, n int) gap {
	joined := gap{from, from + n}
	first, _ := slices.BinarySearchFunc(*g, from, func(r gap, from int) int { return r.to - from })
	last := first
	for ; last < len(*g) && (*g)[last].from <= joined.to; last++ {
		joined = gap{min(joined.from, (*g)[last].from), max(joined.to, (*g)[last].to)}
	}
	*g = slices.Replace(*g, first, last, joined)
	return joined
}
