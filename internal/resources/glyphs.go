package resources

import (
	"image"

	"github.com/gpusrv/gpusrv/internal/driver"
)

// MaxGlyphSide is the largest picture that a GlyphAtlas takes.
const MaxGlyphSide = 256

// Glyph is a picture of a glyph, for one atlas. Its exported fields never change.
type Glyph struct {
	page *GlyphPage // where it was last put; first, since a draw reads little else
	spot Spot

	Rect  image.Rectangle // around the glyph's origin
	Color bool
	Pix   []byte // coverage, or premultiplied RGBA if Color
}

// Spot is a size, and a corner on a page.
type Spot struct{ W, H, U, V uint16 }

// GlyphPage is a texture full of glyphs, from its making until it is full.
type GlyphPage struct {
	View    View
	shelves map[int]image.Point // by height: the next free corner
	free    int                 // the first row that has no shelf
}

// GlyphAtlas keeps glyphs on the device: one page of coverage and one of colour.
// A full page is replaced by an empty one, larger up to a bound, and the glyphs
// that are still wanted come again. No glyph is ever overwritten where it lies,
// so what one client draws cannot change another's text.
type GlyphAtlas struct {
	store *Store
	pages [2]*GlyphPage // by Glyph.Color
}

// NewGlyphAtlas returns an atlas with no pages yet. Any goroutine may call it.
func (s *Store) NewGlyphAtlas() *GlyphAtlas { return &GlyphAtlas{store: s} }

// Page returns the one that g is on, or nil if it is not on the device.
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
// the caller to draw what it has found on the old one.
func (a *GlyphAtlas) Add(g *Glyph, flush func()) error {
	page := &a.pages[flag(g.Color)]
	for *page == nil || !(*page).place(g) {
		flush()
		shape, most := driver.TextureDesc{Format: driver.R8, Size: image.Pt(MaxGlyphSide, MaxGlyphSide), Levels: 1}, 2048
		if g.Color {
			shape.Format, most = driver.RGBA8, 1024
		}
		if *page != nil {
			side := min(2*(*page).View.Size.X, most)
			shape.Size = image.Pt(side, side)
		}
		a.drop(page)
		t, err := a.store.newTexture(shape)
		if err != nil {
			return err
		}
		a.store.glyphs += t.Bytes()
		a.store.lettered[a] = struct{}{}
		*page = &GlyphPage{View: View{Mask: !g.Color, Levels: 1, Size: t.Size, Body: t}, shelves: make(map[int]image.Point)}
	}
	body, at := g.page.View.Body, image.Pt(int(g.spot.U), int(g.spot.V))
	a.store.dev.Upload(driver.Surface{Texture: body}, image.Rectangle{Min: at, Max: at.Add(g.Rect.Size())}, g.Pix, g.Rect.Dx()*body.Format.Bytes())
	a.store.counters.UploadedBytes += int64(len(g.Pix))
	return nil
}

func (p *GlyphPage) place(g *Glyph) bool {
	size := g.Rect.Size()
	height := (size.Y + shelfStep - 1) / shelfStep * shelfStep
	at, ok := p.shelves[height]
	if !ok || at.X+size.X > p.View.Size.X {
		if p.free+height > p.View.Size.Y {
			return false
		}
		at, p.free = image.Pt(0, p.free), p.free+height
	}
	g.page, g.spot, p.shelves[height] = p, Spot{uint16(size.X), uint16(size.Y), uint16(at.X), uint16(at.Y)}, at.Add(image.Pt(size.X, 0))
	return true
}

// Clear frees the pages.
func (a *GlyphAtlas) Clear() {
	for i := range a.pages {
		a.drop(&a.pages[i])
	}
	delete(a.store.lettered, a)
}

// dropGlyphs is the last way to make room, since most frames need their glyphs again.
func (s *Store) dropGlyphs() {
	for a := range s.lettered {
		a.Clear()
	}
	s.Trim()
}

func (a *GlyphAtlas) drop(page **GlyphPage) {
	if p := *page; p != nil {
		a.store.glyphs -= p.View.Body.Bytes()
		a.store.freeTexture(p.View.Body)
		p.shelves, *page = nil, nil
	}
}
