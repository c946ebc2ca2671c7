package render

import (
	"github.com/gpusrv/gpusrv/protocol/shm"
	"github.com/gpusrv/gpusrv/resources"
	"github.com/gpusrv/gpusrv/server/internal/glyph"
	"github.com/gpusrv/gpusrv/server/internal/sched"
)

// blit copies a rectangle of a texture, unscaled, to whole pixels. It is a third the size of a quad. Nearly all text,
// every shape and all sprites are drawn as blits.
type blit struct {
	x, y  int16 // on the surface; sprites add their shift
	spot  resources.Spot
	color [4]uint8
}

// solidU is the U of a blit that samples no texture.
const solidU = 0xffff

// runBatcher collects the blits or quads of runs, and draws those on the same atlas page in one call.
type runBatcher struct {
	*painter
	template batch
	page     *resources.GlyphPage
	slanted  bool // it has collected quads rather than blits
	n        int
	flags    quadFlags
	first    [4]uint8 // the colour of the first blit or quad

	rate            *sched.Rate
	cost, remaining int64 // in pixels: the cost of what it has collected, and what is left of the time slice
	stopped         bool
}

func (p *painter) drawRuns(template batch, runs []run) {
	s := runBatcher{painter: p, template: template, rate: p.rate(template.features() | withBlits)}
	s.remaining = p.meter.Room(s.rate)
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

func (s *runBatcher) flush() {
	if s.n == 0 {
		return
	}
	b := s.template
	b.flags, b.tint = s.flags, s.first
	if s.page != nil && b.paint != nil {
		b.backdrop = s.page.View.Body
	} else if s.page != nil {
		b.view = &s.page.View
	}
	s.meter.Spend(s.rate, s.cost)
	if s.slanted {
		s.submit(&b, s.slantedQuads[:s.n])
	} else {
		s.issue(&b, b.features()|withBlits, shm.Bytes(s.blits[:s.n]), nil, s.n)
	}
	s.n, s.flags, s.remaining, s.cost = 0, 0, s.remaining-s.cost, 0
}

// endSlice draws what has been collected, and pauses if another client is due. The page and the pattern may move
// meanwhile.
func (s *runBatcher) endSlice() {
	if s.n > 0 {
		s.flush()
		s.list.calls--
	}
	s.stopped = !s.checkpoint() || !s.findPattern(&s.template)
	s.page, s.remaining = nil, s.meter.Room(s.rate)
}

// reserve prepares to add one blit or quad of a colour, from g's page if g is not nil. It reports whether the caller
// can add it.
func (s *runBatcher) reserve(g *resources.Glyph, color [4]uint8) bool {
	if s.cost >= s.remaining && !s.stopped {
		s.endSlice()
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
		s.flags |= flagTinted
	}
	return true
}

// colorOf returns a glyph's tint. For a colour glyph that is only the run's opacity.
func (r *run) colorOf(g *resources.Glyph) [4]uint8 {
	if alpha := r.color[3]; g.Color {
		return [4]uint8{alpha, alpha, alpha, alpha}
	}
	return r.color
}

func (s *runBatcher) addGlyphs(r *run) {
	dx, dy := int32(r.toTarget[4])+int32(s.offset.X), int32(r.toTarget[5])+int32(s.offset.Y)
	for glyphs := r.glyphs; len(glyphs) > 0; {
		color := r.colorOf(glyphs[0].Glyph)
		if !s.reserve(glyphs[0].Glyph, color) {
			return
		}
		// The glyphs of a run are of about one size.
		each := int64(pixels(glyphs[0].Glyph.Rect)) + quadPixels
		some := glyphs[:min(int64(len(glyphs)), max(s.remaining-s.cost, 0)/each+1)]
		made, taken := glyphsToBlits(s.blits[s.n:], some, s.page, dx, dy, color)
		s.n, s.cost, glyphs = s.n+made, s.cost+int64(made)*each, glyphs[taken:]
	}
}

// glyphsToBlits is the inner loop of all text. It stops at a glyph that is not on the page. It stores each field
// separately, because a whole blit would be assembled on the stack, and reloading it stalls.
func glyphsToBlits(dst []blit, glyphs []glyph.Placed, page *resources.GlyphPage, dx, dy int32, color [4]uint8) (made, taken int) {
	for ; taken < len(glyphs) && made < len(dst) && glyphs[taken].Glyph.On(page); taken++ {
		g, s := &glyphs[taken], &dst[made]
		if x, y := g.X+dx, g.Y+dy; x == int32(int16(x)) && y == int32(int16(y)) { // no surface reaches further
			s.x, s.y, s.spot, s.color = int16(x), int16(y), g.Glyph.Spot(), color
			made++
		}
	}
	return made, taken
}

func (s *runBatcher) addSlanted(r *run) {
	// The pictures need no soft edges: they have transparent margins, or meet the next part of a large glyph.
	const kind = flagFiltered | flagSlanted
	if s.slantedQuads == nil {
		s.slantedQuads = make([]quad, maxBatch)
	}
	for i := range r.glyphs {
		g := &r.glyphs[i]
		color := r.colorOf(g.Glyph)
		if !s.reserve(g.Glyph, color) {
			return
		}
		q, spot := &s.slantedQuads[s.n], g.Glyph.Spot()
		r.setGeometry(q, g)
		s.cost += s.costOf(q, nil)
		q.Color, q.flags, s.flags, s.n = color, kind|quadFlags(spot.U)|quadFlags(spot.V)<<12, s.flags|kind, s.n+1
	}
}

func (s *runBatcher) addShape(r *run) {
	for _, p := range r.shape.Pieces {
		whole := p.Rect().Add(r.origin)
		var sheet *resources.Glyph
		if p.Sheet >= 0 {
			sheet = r.shape.Sheets[p.Sheet]
		}
		for rest := whole.Intersect(s.clip); !rest.Empty(); {
			if !s.reserve(sheet, r.color) {
				return
			}
			seen := rest
			if int64(pixels(seen)) > s.remaining {
				seen = firstRows(rest, s.remaining)
			}
			spot, at := resources.Spot{W: uint16(seen.Dx()), H: uint16(seen.Dy()), U: solidU}, seen.Min.Add(s.offset)
			if cut := seen.Min.Sub(whole.Min); sheet != nil {
				spot.U, spot.V = sheet.Spot().U+uint16(int(p.U)+cut.X), sheet.Spot().V+uint16(int(p.V)+cut.Y)
			} else {
				s.flags |= flagSolid
			}
			s.blits[s.n] = blit{int16(at.X), int16(at.Y), spot, r.color}
			s.n, s.cost, rest.Min.Y = s.n+1, s.cost+int64(pixels(seen))+quadPixels, seen.Max.Y
		}
	}
}
