package resources

import (
	"image"
	"slices"

	"github.com/gpusrv/gpusrv/internal/gpu"
	"github.com/gpusrv/gpusrv/protocol/wire"
)

// Small textures share pages, so that draws of different ones can merge. They
// lie edge to edge: the canvas clamps each sample to its source rectangle.
const (
	maxAtlasSide  = 128
	firstPageSide = 256 // a few icons cost little
	maxPageSide   = 1024
	shelfStep     = 4 // shelves' heights are multiples of this
)

// atlas packs small textures of one format onto pages. No two slots overlap. Each change of page is a draw call, so
// a full page is replaced by one of twice the side, and only pages of the largest side are used together.
type atlas struct {
	pool                   *texturePool
	format                 gpu.Format
	pages                  []*page // those that are not closing
	mustMove               bool    // pages have been closed since textures were last moved
	textures               map[*texture]struct{}
	used, area             int              // texels that the textures take on their shelves, and in all pages
	packedUsed, packedArea int              // as they were after the last compact
	open                   map[int][]*shelf // by height: the shelves that may have room
}

// atlases has an atlas for RGBA8 and one for R8, by format.
type atlases [2]*atlas

func newAtlases(pool *texturePool) (all atlases) {
	for format := range all {
		all[format] = &atlas{pool: pool, format: gpu.Format(format), textures: make(map[*texture]struct{}), open: make(map[int][]*shelf)}
	}
	return all
}

func (all atlases) of(desc wire.TextureDesc) *atlas { return all[textureShape(desc).Format] }

func (all atlases) bytes() (bytes int64) {
	for _, a := range all {
		bytes += int64(a.area * a.format.Bytes())
	}
	return bytes
}

type page struct {
	texture *gpu.Texture
	rows    freeList
	shelves int
	closing bool // its textures are moving out
}

// shelf is a strip across a page, for textures of about its height.
type shelf struct {
	page      *page
	y, height int
	columns   freeList
	slots     int
	open      bool
}

// atlasSlot is a texture's place on a shelf.
type atlasSlot struct {
	shelf *shelf
	at    image.Point
	width int
}

func fitsAtlas(shape gpu.TextureDesc) bool {
	return (shape.Format == gpu.RGBA8 || shape.Format == gpu.R8) &&
		shape.Levels == 1 && max(shape.Size.X, shape.Size.Y) <= maxAtlasSide
}

// place gives t a body in the atlas. If that takes a new page, it is allocated as newPage says.
func (a *atlas) place(t *texture, newPage allocation) error {
	height := (t.desc.Height + shelfStep - 1) / shelfStep * shelfStep
	at, ok := a.takeSlot(t.desc.Width, height)
	if !ok {
		side := firstPageSide
		if len(a.pages) > 0 {
			side = min(2*a.pages[0].texture.Size.X, maxPageSide)
		}
		made, err := a.pool.take(gpu.TextureDesc{Format: a.format, Size: image.Pt(side, side), Levels: 1}, newPage)
		if err == nil {
			a.addPage(made)
		}
		// Even without a new page, evicting the cache for one may have made room on the others.
		at, ok = a.takeSlot(t.desc.Width, height)
		if !ok {
			return err
		}
	}
	t.body, t.view.fresh = body{texture: at.shelf.page.texture, slot: at, small: true}, false
	a.textures[t], a.used = struct{}{}, a.used+at.width*height
	return nil
}

// compact moves textures out of closed pages. It repacks a sparse atlas, so that a few icons cannot keep much memory.
func (a *atlas) compact() {
	a.moveOutOfClosedPages()
	if a.isSparse() {
		a.closePages()
		a.moveOutOfClosedPages()
		a.packedUsed, a.packedArea = a.used, a.area
	}
}

func (a *atlas) isSparse() bool {
	ratio := 3
	if len(a.pages) == 1 { // a page that has just replaced a smaller one is a quarter full at most
		ratio = 16
	}
	triedAlready := a.area <= a.packedArea && 2*a.used > a.packedUsed // a few textures of many heights pack no better
	return a.area > firstPageSide*firstPageSide && ratio*a.used <= a.area && !triedAlready
}

// closePages ends placing on the current pages. Each is freed as its last texture leaves.
func (a *atlas) closePages() {
	for _, p := range a.pages {
		p.closing = true
	}
	clear(a.open)
	a.freeEmptyPages()
	a.pages, a.mustMove = nil, true
}

func (a *atlas) moveOutOfClosedPages() {
	for a.mustMove {
		a.mustMove = false
		for t := range a.textures {
			old := t.body
			if !old.slot.shelf.page.closing {
				continue
			}
			if a.place(t, allocation{working: true}) != nil {
				return // the device is out of memory, so the rest stay where they are
			}
			a.pool.memory.copyBody(t.body, old, t.desc)
			a.freeSlot(old.slot)
		}
	}
}

// addPage also closes the low shelves, which take long to fill. Textures that are
// made together are mostly drawn together.
func (a *atlas) addPage(t *gpu.Texture) {
	const low = 48
	if len(a.pages) > 0 && a.pages[0].texture.Size.X < t.Size.X {
		a.closePages()
	}
	a.pages, a.area = append(a.pages, &page{texture: t, rows: freeList{{0, t.Size.Y}}}), a.area+t.Size.X*t.Size.Y
	for height, open := range a.open {
		if height <= low {
			for _, sh := range open {
				sh.open = false
			}
			delete(a.open, height)
		}
	}
}

func (a *atlas) takeSlot(width, height int) (atlasSlot, bool) {
	for len(a.open[height]) > 0 || a.addShelf(height) {
		open := a.open[height]
		sh := open[len(open)-1]
		if x, ok := sh.columns.take(width); ok {
			sh.slots++
			return atlasSlot{sh, image.Pt(x, sh.y), width}, true
		}
		sh.open, a.open[height] = false, open[:len(open)-1]
	}
	return atlasSlot{}, false
}

func (a *atlas) addShelf(height int) bool {
	for _, p := range slices.Backward(a.pages) {
		if y, ok := p.rows.take(height); ok {
			p.shelves++
			a.reopen(&shelf{page: p, y: y, height: height, columns: freeList{{0, p.texture.Size.X}}})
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

func (a *atlas) remove(t *texture) {
	delete(a.textures, t)
	a.freeSlot(t.body.slot)
}

func (a *atlas) freeSlot(at atlasSlot) {
	sh, p := at.shelf, at.shelf.page
	a.used -= at.width * sh.height
	sh.columns.put(at.at.X, at.width)
	sh.slots--
	if sh.slots > 0 {
		a.reopen(sh)
		return
	}
	a.open[sh.height] = slices.DeleteFunc(a.open[sh.height], func(o *shelf) bool { return o == sh })
	p.rows.put(sh.y, sh.height)
	// A first page stays as a spare, for the next short-lived client.
	p.shelves--
	if p.shelves == 0 && (p.closing || p.texture.Size.X > firstPageSide) {
		a.freePage(p)
	}
}

func (a *atlas) freePage(p *page) {
	a.pages, a.area = slices.DeleteFunc(a.pages, func(o *page) bool { return o == p }), a.area-p.texture.Size.X*p.texture.Size.Y
	a.pool.put(p.texture)
}

func (a *atlas) freeEmptyPages() {
	for _, p := range slices.Clone(a.pages) {
		if p.shelves == 0 {
			a.freePage(p)
		}
	}
}

// freeList is the free runs along a line, in order and never touching.
type freeList []freeRun

type freeRun struct{ from, to int }

// take returns the start of the first run of n.
func (g *freeList) take(n int) (int, bool) {
	i := slices.IndexFunc(*g, func(r freeRun) bool { return r.to-r.from >= n })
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

// put returns the run that has become free, with its neighbours.
func (g *freeList) put(from, n int) freeRun {
	joined := freeRun{from, from + n}
	first, _ := slices.BinarySearchFunc(*g, from, func(r freeRun, from int) int { return r.to - from })
	last := first
	for ; last < len(*g) && (*g)[last].from <= joined.to; last++ {
		joined = freeRun{min(joined.from, (*g)[last].from), max(joined.to, (*g)[last].to)}
	}
	*g = slices.Replace(*g, first, last, joined)
	return joined
}
