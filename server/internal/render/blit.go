package render

import (
	"image"

	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/glyph"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// stamp is a rectangle of a texture, put on whole pixels. Nearly all text, every shape and
// all sprites are made of these, which are a third the size of a quad.
type stamp struct {
	x, y  int16 // on the surface, but for the shift of sprites
	spot  resources.Spot
	color [4]uint8
}

// solid is the U of a stamp that takes nothing from the page.
const solid = 0xffff

// stamper gathers the stamps or quads of runs, and makes one call of those on the same page.
type stamper struct {
	*pass
	like    batch
	page    *resources.GlyphPage
	slanted bool // it has quads rather than stamps
	n       int
	notes   note
	first   [4]uint8 // the colour of the first

	rate       *sched.Rate
	cost, room int64 // in pixels: of those that it has, and what they may come to
	stopped    bool
}

func (p *pass) drawRuns(runs []run) { p.drawRunsAs(batch{}, runs) }

func (p *pass) drawRunsAs(like batch, runs []run) {
	s := stamper{pass: p, like: like, rate: p.rate(like.features() | withStamps)}
	s.room = p.meter.Room(s.rate)
	before := p.list.calls
	for i := 0; i < len(runs) && !s.stopped; i++ {
		r := &runs[i]
		if s.slanted == r.onGrid {
			s.flush()
			s.slanted = !r.onGrid
		}
		switch {
		case r.shape != nil:
			s.addShape(r)
		case r.onGrid:
			s.addGlyphs(r)
		default:
			s.addSlanted(r)
		}
	}
	s.flush()
	p.list.runCalls += p.list.calls - before
}

func (s *stamper) flush() {
	if s.n == 0 {
		return
	}
	b := s.like
	b.notes, b.tint = s.notes, s.first
	if s.page != nil && b.paint != nil {
		b.backdrop = s.page.View.Body
	} else if s.page != nil {
		b.view = &s.page.View
	}
	s.meter.Spend(s.rate, s.cost)
	if s.slanted {
		s.submit(&b, s.slants[:s.n])
	} else {
		s.issue(&b, b.features()|withStamps, shm.Bytes(s.stamps[:s.n]), nil, s.n)
	}
	s.n, s.notes, s.room, s.cost = 0, 0, s.room-s.cost, 0
}

// takeTurns draws what fills a slice, after which the page and the pattern may move.
func (s *stamper) takeTurns() {
	if s.n > 0 {
		s.flush()
		s.list.calls--
	}
	s.stopped = !s.goOn() || !s.findPattern(&s.like)
	s.page, s.room = nil, s.meter.Room(s.rate)
}

// ready makes room for one more of a colour, on the page that g is on, if g is not nil.
func (s *stamper) ready(g *resources.Glyph, color [4]uint8) bool {
	if s.cost >= s.room && !s.stopped {
		s.takeTurns()
	}
	if s.stopped {
		return false
	}
	if g != nil && g.Page() == nil {
		if err := s.list.env.Rasterizer.Atlas.Add(g, s.flush); err != nil {
			s.fail(err)
			s.page = nil
			return false
		}
	}
	if s.n == maxBatch || g != nil && s.page != nil && g.Page() != s.page {
		s.flush()
	}
	if g != nil {
		s.page = g.Page()
	}
	if s.n == 0 {
		s.first = color
	}
	if color != s.first || color == [4]uint8{} {
		s.notes |= noteTinted
	}
	return true
}

// colorOf leaves a colour glyph its own colours.
func (r *run) colorOf(g *resources.Glyph) [4]uint8 {
	if alpha := r.color[3]; g.Color {
		return [4]uint8{alpha, alpha, alpha, alpha}
	}
	return r.color
}

func (s *stamper) addGlyphs(r *run) {
	dx, dy := int32(r.toTarget[4])+int32(s.offset.X), int32(r.toTarget[5])+int32(s.offset.Y)
	for glyphs := r.glyphs; len(glyphs) > 0; {
		color := r.colorOf(glyphs[0].Glyph)
		if !s.ready(glyphs[0].Glyph, color) {
			return
		}
		// The glyphs of a run are of about one size.
		each := int64(pixels(glyphs[0].Glyph.Rect)) + quadPixels
		some := glyphs[:min(int64(len(glyphs)), max(s.room-s.cost, 0)/each+1)]
		made, taken := stampOnPage(s.stamps[s.n:], some, s.page, dx, dy, color)
		s.n, s.cost, glyphs = s.n+made, s.cost+int64(made)*each, glyphs[taken:]
	}
}

// stampOnPage is the inner loop of all text. It stops at a glyph that is not on the page. Each
// field is stored by itself: a whole stamp would be put together on the stack, and wait there.
func stampOnPage(room []stamp, glyphs []glyph.Placed, page *resources.GlyphPage, dx, dy int32, color [4]uint8) (made, taken int) {
	for ; taken < len(glyphs) && made < len(room) && glyphs[taken].Glyph.On(page); taken++ {
		g, s := &glyphs[taken], &room[made]
		if x, y := g.X+dx, g.Y+dy; x == int32(int16(x)) && y == int32(int16(y)) { // no surface reaches further
			s.x, s.y, s.spot, s.color = int16(x), int16(y), g.Glyph.Spot(), color
			made++
		}
	}
	return made, taken
}

func (s *stamper) addSlanted(r *run) {
	// Its pictures have transparent margins, or meet the next part of a large glyph.
	const kind = noteFiltered | noteSlanted
	if s.slants == nil {
		s.slants = make([]quad, maxBatch)
	}
	for i := range r.glyphs {
		g := &r.glyphs[i]
		color := r.colorOf(g.Glyph)
		if !s.ready(g.Glyph, color) {
			return
		}
		q, spot := &s.slants[s.n], g.Glyph.Spot()
		r.set(q, g)
		s.cost += s.costOf(q, nil)
		q.Color, q.note, s.notes, s.n = color, kind|note(spot.U)|note(spot.V)<<12, s.notes|kind, s.n+1
	}
}

func (s *stamper) addShape(r *run) {
	for _, p := range r.shape.Pieces {
		whole := image.Rect(int(p.X), int(p.Y), int(p.X+p.W), int(p.Y+p.H)).Add(r.origin)
		var sheet *resources.Glyph
		if p.Sheet >= 0 {
			sheet = r.shape.Sheets[p.Sheet]
		}
		for rest := whole.Intersect(s.clip); !rest.Empty(); {
			if !s.ready(sheet, r.color) {
				return
			}
			seen := rest
			if int64(pixels(seen)) > s.room {
				seen = firstRows(rest, s.room)
			}
			spot, at := resources.Spot{W: uint16(seen.Dx()), H: uint16(seen.Dy()), U: solid}, seen.Min.Add(s.offset)
			if cut := seen.Min.Sub(whole.Min); sheet != nil {
				spot.U, spot.V = sheet.Spot().U+uint16(int(p.U)+cut.X), sheet.Spot().V+uint16(int(p.V)+cut.Y)
			} else {
				s.notes |= noteSolid
			}
			s.stamps[s.n] = stamp{int16(at.X), int16(at.Y), spot, r.color}
			s.n, s.cost, rest.Min.Y = s.n+1, s.cost+int64(pixels(seen))+quadPixels, seen.Max.Y
		}
	}
}
