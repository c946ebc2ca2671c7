package resources

import (
	"bytes"
	"hash/maphash"
	"image"
	"math/rand/v2"

	"github.com/gpusrv/gpusrv/internal/gpu"
)

// MaxGlyphSide is the largest picture that a GlyphAtlas takes.
const MaxGlyphSide = 256

// WholePages rounds the bytes that one connection's text or shapes take down to a multiple of the
// smallest page. No finer figure is reported.
func WholePages(bytes int64) int64 { return bytes - bytes%(MaxGlyphSide*MaxGlyphSide) }

// Glyph is one connection's picture of a glyph, or of a part of a shape, for one atlas.
// Its exported fields never change.
type Glyph struct {
	page *GlyphPage // where it was last put; first, since a draw reads little else
	spot Spot

	Rect  image.Rectangle // around the glyph's origin
	Color bool

	merges bool   // the glyph shares the place and the pixels of an equal picture
	pix    []byte // coverage, or premultiplied RGBA if Color; once it is added, only the device's thread uses it
}

// NewGlyph returns a picture that the atlas merges with equal ones. It takes over pix.
func NewGlyph(r image.Rectangle, color bool, pix []byte) *Glyph {
	return &Glyph{Rect: r, Color: color, pix: pix, merges: true}
}

// NewCoverage returns a picture that is never merged. It takes over pix.
func NewCoverage(size image.Point, pix []byte) *Glyph {
	return &Glyph{Rect: image.Rectangle{Max: size}, pix: pix}
}

// Bytes is the size of g's pixels.
func (g *Glyph) Bytes() int64 { return int64(texels(g.Rect) * (1 + 3*btoi(g.Color))) }

// Spot is a size, and a corner on a page.
type Spot struct{ W, H, U, V uint16 }

// GlyphPage is a texture full of glyphs, from its making until it is full.
type GlyphPage struct {
	View    View
	shelves map[int]image.Point // by height: the next free corner
	free    int                 // the first row that has no shelf
	stored  map[uint64]*Glyph   // the first with each hash of its pixels
	seed    maphash.Seed
}

const maxUnusedRows = 64

// newGlyphPage leaves a random number of rows unused, and place a random part of the first shelf
// of each height. Otherwise a client could count how much fits, and learn which of its own
// glyphs another client had put there.
func newGlyphPage(t *gpu.Texture) *GlyphPage {
	return &GlyphPage{
		View:    View{Mask: t.Format == gpu.R8, Levels: 1, Size: t.Size, Body: t},
		shelves: make(map[int]image.Point), free: rand.IntN(maxUnusedRows), stored: make(map[uint64]*Glyph), seed: maphash.MakeSeed(),
	}
}

// GlyphAtlas keeps glyphs on the device: one page of coverage and one of colour.
// A full page is replaced by an empty one, larger up to a bound, and the glyphs
// that are still needed are added again. A place is only ever written with the
// same pixels, so what one client draws cannot change another's text.
type GlyphAtlas struct {
	pool  *texturePool
	all   glyphAtlases
	pages [2]*GlyphPage // by Glyph.Color
}

// glyphAtlases is every GlyphAtlas that has pages, so that all pages can be freed when memory is short.
type glyphAtlases map[*GlyphAtlas]struct{}

// NewGlyphAtlas returns an atlas with no pages yet. Any goroutine may call it.
func (s *Store) NewGlyphAtlas() *GlyphAtlas {
	return &GlyphAtlas{pool: s.pool, all: s.reclaimer.glyphs}
}

// Page returns the page that g is on, or nil if g is not on the device.
func (g *Glyph) Page() *GlyphPage {
	if g.page == nil || g.page.shelves == nil {
		return nil
	}
	return g.page
}

// On reports whether g is on a page, which has not been replaced.
func (g *Glyph) On(page *GlyphPage) bool { return g.page == page }

// Spot is where g is on its page.
func (g *Glyph) Spot() Spot { return g.spot }

// Add puts g on the device. If that takes a new page it calls flush first, for
// the caller to draw what it has found on the old one. It uploads g even if an equal picture
// is there, so that the time taken does not reveal that picture.
func (a *GlyphAtlas) Add(g *Glyph, flush func()) error {
	page := &a.pages[btoi(g.Color)]
	for *page == nil || !(*page).place(g) {
		flush()
		shape, most := gpu.TextureDesc{Format: gpu.R8, Size: image.Pt(MaxGlyphSide, MaxGlyphSide), Levels: 1}, 2048
		if g.Color {
			shape.Format, most = gpu.RGBA8, 1024
		}
		if *page != nil {
			side := min(2*(*page).View.Size.X, most)
			shape.Size = image.Pt(side, side+maxUnusedRows)
		}
		a.drop(page)
		t, err := a.pool.take(shape, allocation{purpose: forDrawing})
		if err != nil {
			return err
		}
		a.pool.memory.recount(kindTexture, KindGlyph, t.Bytes())
		a.all[a] = struct{}{}
		*page = newGlyphPage(t)
	}
	body, at := g.page.View.Body, image.Pt(int(g.spot.U), int(g.spot.V))
	a.pool.memory.dev.Upload(gpu.Surface{Texture: body}, image.Rectangle{Min: at, Max: at.Add(g.Rect.Size())}, g.pix, g.Rect.Dx()*body.Format.Bytes())
	return nil
}

// place gives g the spot and the pixels of an equal picture, or else a spot of its own.
func (p *GlyphPage) place(g *Glyph) bool {
	var hash uint64
	if g.merges {
		hash = maphash.Bytes(p.seed, g.pix)
		if equal := p.stored[hash]; equal != nil && equal.Rect.Size() == g.Rect.Size() && bytes.Equal(equal.pix, g.pix) {
			g.page, g.spot, g.pix = p, equal.spot, equal.pix
			return true
		}
	}
	spot, ok := p.allocate(g.Rect.Size())
	if !ok {
		return false
	}
	g.page, g.spot = p, spot
	if g.merges {
		p.stored[hash] = g
	}
	return true
}

func (p *GlyphPage) allocate(size image.Point) (Spot, bool) {
	height := (size.Y + shelfStep - 1) / shelfStep * shelfStep
	at, ok := p.shelves[height]
	if !ok || at.X+size.X > p.View.Size.X {
		if p.free+height > p.View.Size.Y {
			return Spot{}, false
		}
		at, p.free = image.Pt(0, p.free), p.free+height
		if !ok {
			at.X = rand.IntN(min(p.View.Size.X-size.X, MaxGlyphSide) + 1)
		}
	}
	p.shelves[height] = at.Add(image.Pt(size.X, 0))
	return Spot{uint16(size.X), uint16(size.Y), uint16(at.X), uint16(at.Y)}, true
}

// Clear frees the pages.
func (a *GlyphAtlas) Clear() {
	for i := range a.pages {
		a.drop(&a.pages[i])
	}
	delete(a.all, a)
}

func (a *GlyphAtlas) drop(page **GlyphPage) {
	if p := *page; p != nil {
		a.pool.memory.recount(KindGlyph, kindTexture, p.View.Body.Bytes())
		a.pool.put(p.View.Body)
		p.shelves, p.stored, *page = nil, nil, nil
	}
}
